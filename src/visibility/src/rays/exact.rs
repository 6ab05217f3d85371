//! Settles doubtful edges between large integers, in 128-bit arithmetic.

use super::ground::{Axis, Ground};
use super::{LEAF, Tile};

/// A slope as an exact fraction.
#[derive(Clone, Copy)]
struct Slope {
    rise: i128,
    run: u64,
}

impl Slope {
    fn is_steeper_than(self, other: Self) -> bool {
        // Each product may fill all 128 bits, so signs are kept apart.
        let ours = self.rise.unsigned_abs() as u64 as u128 * u128::from(other.run);
        let theirs = other.rise.unsigned_abs() as u64 as u128 * u128::from(self.run);
        let (falls, other_falls) = (self.rise < 0, other.rise < 0);
        (!falls & (other_falls | (ours > theirs))) | (falls & other_falls & (ours < theirs))
    }
}

/// Clears the edges that are blocked after all.
///
/// The steepest blockers of a viewer are always among the rows that it sees, so the candidates
/// need only be tested against each other.
pub(super) fn sift(ground: &Ground, penetrable: usize, tiles: &mut [Tile]) {
    let value = |row| i128::from(ground.series.whole(row).unwrap_or_default());
    let run = |earlier: usize, later: usize| match ground.axis {
        Axis::Ticks(ticks) => ticks[later].abs_diff(ticks[earlier]),
        _ => (later - earlier) as u64,
    };
    let mut steepest: [Vec<Slope>; LEAF] = Default::default();
    for packet in tiles.chunk_by_mut(|a, b| a.packet == b.packet) {
        steepest.iter_mut().for_each(Vec::clear);
        for tile in packet {
            for bit in visiplex_runtime::ones(tile.bits.reverse_bits()).map(|bit| 63 - bit) {
                let seen = tile.leaf as usize * LEAF + bit / LEAF;
                let viewer = tile.packet as usize * LEAF + bit % LEAF;
                let slope = Slope { rise: value(seen) - value(viewer), run: run(seen, viewer) };
                let blockers = &mut steepest[bit % LEAF];
                let blocking = blockers.iter().filter(|&&b| !slope.is_steeper_than(b)).count();
                if blocking > penetrable {
                    tile.bits &= !(1 << bit);
                } else {
                    blockers.truncate(penetrable);
                    blockers.insert(blocking, slope);
                }
            }
        }
    }
}
