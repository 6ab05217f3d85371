//! Settles doubtful edges between large integers, in 128-bit arithmetic.

use std::ops::Range;

use visiplex_runtime::ones;

use super::Tile;
use crate::prepared::{Axis, LEAF, Prepared};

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
/// The steepest blockers of a viewer are always among the rows that it sees, so its candidates
/// need only be tested against each other.
pub(super) struct Sieve<'a> {
    prepared: &'a Prepared<'a>,
    first_viewer: usize,
    depth: usize,
    /// For each viewer its `depth` steepest blockers, steepest first.
    steepest: Vec<Slope>,
}

impl<'a> Sieve<'a> {
    pub(super) fn new(
        prepared: &'a Prepared<'a>,
        viewers: &Range<usize>,
        penetrable: usize,
    ) -> Self {
        let (depth, straight_down) = (penetrable + 1, Slope { rise: -1, run: 0 });
        let steepest = vec![straight_down; viewers.len() * depth];
        Self { prepared, first_viewer: viewers.start, depth, steepest }
    }

    pub(super) fn sift(&mut self, tile: &mut Tile) {
        let value = |row| i128::from(self.prepared.series.whole(row).unwrap_or_default());
        for bit in ones(tile.bits.reverse_bits()).map(|bit| 63 - bit) {
            let seen = tile.leaf as usize * LEAF + bit / LEAF;
            let viewer = tile.packet as usize * LEAF + bit % LEAF;
            let run = match self.prepared.axis {
                Axis::Ticks(ticks) | Axis::WideTicks(ticks) => ticks[viewer].abs_diff(ticks[seen]),
                _ => (viewer - seen) as u64,
            };
            let mut slope = Slope { rise: value(seen) - value(viewer), run };
            let mut clear = false;
            for kept in
                &mut self.steepest[(viewer - self.first_viewer) * self.depth..][..self.depth]
            {
                clear = clear || slope.is_steeper_than(*kept);
                if clear {
                    std::mem::swap(kept, &mut slope);
                }
            }
            tile.bits ^= u64::from(!clear) << bit;
        }
    }
}
