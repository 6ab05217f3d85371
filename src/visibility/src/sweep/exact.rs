//! Between large integers, floats only propose edges. This settles them in 128-bit arithmetic.

use std::ops::Range;

use visiplex_runtime::{Result, collected, filled, ones};

use super::Tile;
use crate::predicate::ExactSlope;
use crate::prepared::{Axis, LEAF, Prepared};

/// The steepest blockers of a viewer are always among the rows that it sees, so its proposed edges
/// need only be tested against each other.
pub(super) struct ExactCheck<'a> {
    prepared: &'a Prepared<'a>,
    /// The leaves that look, rising.
    packets: Vec<u32>,
    depth: usize,
    /// For each of their rows, its `depth` steepest blockers, steepest first.
    steepest: Vec<ExactSlope>,
}

impl<'a> ExactCheck<'a> {
    pub(super) fn new(
        prepared: &'a Prepared<'a>,
        packets: impl Iterator<Item = Range<usize>>,
        penetrable: usize,
    ) -> Result<Self> {
        let (packets, depth) =
            (collected(packets.map(|rows| (rows.start / LEAF) as u32))?, penetrable + 1);
        let steepest = filled(packets.len() * LEAF * depth, ExactSlope::STRAIGHT_DOWN)?;
        Ok(Self { prepared, packets, depth, steepest })
    }

    /// The tiles of each packet must come from near to far.
    pub(super) fn drop_blocked(&mut self, tile: &mut Tile) {
        let first = self.packets.partition_point(|&packet| packet < tile.packet) * LEAF;
        for bit in ones(tile.bits.reverse_bits()).map(|bit| 63 - bit) {
            let seen = tile.leaf as usize * LEAF + bit / LEAF;
            let viewer = tile.packet as usize * LEAF + bit % LEAF;
            let (mut slope, mut linked) = (slope_between(self.prepared, viewer, seen), false);
            for kept in &mut self.steepest[(first + bit % LEAF) * self.depth..][..self.depth] {
                linked = linked || slope.clears(*kept);
                if linked {
                    std::mem::swap(kept, &mut slope);
                }
            }
            tile.bits ^= u64::from(!linked) << bit;
        }
    }
}

/// The slope from one row of integers up to another, on either side of it.
#[inline(always)]
pub(super) fn slope_between(prepared: &Prepared, viewer: usize, seen: usize) -> ExactSlope {
    let value = |row| i128::from(prepared.series.whole(row).unwrap_or_default());
    let run = match prepared.axis {
        Axis::Ticks(ticks) | Axis::WideTicks(ticks) => ticks[viewer].abs_diff(ticks[seen]),
        _ => viewer.abs_diff(seen) as u64,
    };
    ExactSlope { rise: value(seen) - value(viewer), run }
}
