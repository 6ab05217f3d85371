//! One pass over a block, which counts the long edges that rise from its rows to one side.

use std::iter::once;
use std::ops::Range;

use fearless_simd::Simd;
use visiplex_runtime::{Error, Result, ones, resize, vectorized};

use super::baseline::Baseline;
use super::keys::Keys;
use super::packet::Packet;
use super::stack::{Maximum, Stack};
use crate::natural::doubt::Doubt;
use crate::natural::line::Point;
use crate::natural::samples::Samples;
use crate::natural::{EARLY, NEAR, Task};
use crate::prepared::LEAF;

/// If an average packet has more maxima than this to test, joining halves is quicker.
const MOST_TESTS: usize = 48;

/// A block whose short edges are counted.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub task: &'a Task<'a>,
    pub baseline: Baseline,
    pub rows: &'a Range<usize>,
    pub keys: Keys<'a>,
}

/// `SIDE` is that of the viewers, so an early pass goes from the last packet to the first.
struct Pass<'a, const SIDE: usize> {
    block: Block<'a>,
    stack: &'a mut Stack,
    times: &'a [f64],
    bottoms: &'a [f64],
    tops: &'a [f64],
    /// Those of the viewers, and those of the maxima.
    horizons: [&'a [f64]; 2],
    degrees: &'a mut [i32],
    doubt: Doubt,
    /// The time of the viewer that comes last.
    end: f64,
}

impl Block<'_> {
    /// Adds to the degrees of the samples. `outside` is the stack at the border where the pass
    /// starts. Returns what its rows gain.
    #[inline(never)]
    pub(super) fn pass<S: Simd, const SIDE: usize>(
        self,
        simd: S,
        samples: &mut Samples,
        stack: &mut Stack,
        outside: &[u32],
    ) -> Result<Vec<i32>> {
        let (prepared, places) = (self.task.prepared, samples.rows.len());
        resize(&mut samples.degrees, places + outside.len(), 0)?;
        let [times, bottoms, tops, ahead, behind] =
            samples.columns.all_mut().map(|column| &column[..places]);
        let horizons = if SIDE == EARLY { [ahead, behind] } else { [behind, ahead] };
        let end = prepared.time(0, if SIDE == EARLY { self.rows.start } else { self.rows.end - 1 });
        // Only the step that follows the earlier end of an edge bears on its doubt.
        let doubt =
            samples.doubt.with_steps_after(prepared, if SIDE == EARLY { &[] } else { outside });
        let degrees = &mut samples.degrees[..];
        vectorized!(simd, {
            let mut pass = Pass::<SIDE> {
                block: self,
                stack,
                times,
                bottoms,
                tops,
                horizons,
                degrees,
                doubt,
                end,
            };
            pass.start(simd, outside)?;
            let (packets, mut tests) = (self.rows.len().div_ceil(NEAR), 0);
            for step in 0..packets {
                let first = NEAR * if SIDE == EARLY { packets - step } else { 1 + step };
                let reached = pass.link(simd, first, &mut tests)?;
                pass.push(simd, first, reached)?;
                if tests > MOST_TESTS * packets {
                    return Err(Error::Stopped);
                }
            }
            Ok(())
        })?;
        Ok(samples.degrees.split_off(places))
    }

    /// The ends of a line above the packet at `first`, which has these times.
    #[inline(always)]
    fn over_packet(self, times: &[f64], first: usize) -> [Point; 2] {
        [times[0], times[NEAR - 1]].map(|time| self.baseline.over(time, self.keys.highest(first)))
    }

    /// The row at a place of the samples.
    #[inline(always)]
    fn row(self, place: usize) -> usize {
        (self.rows.start + place).wrapping_sub(NEAR)
    }
}

impl<const SIDE: usize> Pass<'_, SIDE> {
    /// Fills the stack with rows from outside the block. Their degrees follow those of the samples.
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, outside: &[u32]) -> Result<()> {
        self.stack.clear();
        let prepared = self.block.task.prepared;
        let open = if SIDE == EARLY { f64::INFINITY } else { f64::NEG_INFINITY };
        for (place, row) in (self.times.len()..).zip(outside.iter().map(|&row| row as usize)) {
            let (time, (bottom, top)) = (prepared.time(0, row), prepared.interval(row));
            // The horizon of a neighbour of the block rules out its short edges, which are counted.
            let horizon =
                *self.horizons[1].get(row.wrapping_sub(self.block.row(0))).unwrap_or(&open);
            self.stack.block(simd, 1 - SIDE, u64::MAX, once(Point { time, height: top }));
            let top_key = self.block.baseline.key(time, top);
            self.push_one([time, bottom, horizon], top_key, row, place)?;
        }
        Ok(())
    }

    /// Counts the edges of the packet at `first`, and adds to the `tests`. Returns a bit for each
    /// leaf of the stack that the packet may block.
    #[inline(always)]
    fn link<S: Simd>(&mut self, simd: S, first: usize, tests: &mut usize) -> Result<u64> {
        let Block { task, baseline, .. } = self.block;
        let own =
            [self.times, self.bottoms, self.horizons[0]].map(|column| &column[first..first + NEAR]);
        let above = self.block.over_packet(own[0], first);
        let (mut packet, mut reached) = (Packet::<S, SIDE>::new(simd, baseline, own), 0);
        let increment = task.increments[1 - SIDE];
        for word in 0..self.stack.words() {
            let (slots, leaves) = self.stack.passing_under(simd, word, above);
            (reached, *tests) = (reached | leaves, *tests + slots.len());
            for (ray, maximum) in slots.map(|slot| self.stack.get(slot)) {
                self.degrees[maximum.place as usize] +=
                    packet.link(ray, maximum) as i32 & -increment;
            }
        }
        packet.add_to(simd, &mut self.degrees[first..], task.increments[SIDE]);
        if packet.has_doubts() {
            Self::settle_doubts(simd, &self.block, self.stack, own, first, self.degrees)?;
        }
        Ok(reached)
    }

    /// Takes back those edges of a packet that were close calls, and that the definition rejects.
    #[cold]
    #[inline(never)]
    fn settle_doubts<S: Simd>(
        simd: S,
        block: &Block,
        stack: &Stack,
        own: [&[f64]; 3],
        first: usize,
        degrees: &mut [i32],
    ) -> Result<()> {
        vectorized!(simd, {
            let (task, packet) = (block.task, Packet::<S, SIDE>::new(simd, block.baseline, own));
            let above = block.over_packet(own[0], first);
            let mut slots = Vec::new();
            for word in 0..stack.words() {
                slots.extend(stack.passing_under(simd, word, above).0);
            }
            for slot in slots {
                let (ray, maximum) = stack.get(slot);
                for place in packet.doubts(ray, maximum).map(|lane| first + lane) {
                    let (viewer, other) = (block.row(place), maximum.row as usize);
                    // Any other blocker is hidden by a neighbour of the viewer, or by a nearer maximum.
                    let neighbours = [0, LEAF, NEAR].map(|apart| match SIDE {
                        EARLY => other.min(viewer + apart),
                        _ => other.max(viewer.saturating_sub(apart)),
                    });
                    let leaves =
                        neighbours.into_iter().chain(stack.rows_after(slot)).map(|row| row / LEAF);
                    if !task.sees(simd, [viewer.min(other), viewer.max(other)], leaves)? {
                        degrees[place] -= task.increments[SIDE];
                        degrees[maximum.place as usize] -= task.increments[1 - SIDE];
                    }
                }
            }
            Ok(())
        })
    }

    /// Adds the maxima in the packet at `first`. Their own horizons allow for each other already.
    #[inline(always)]
    fn push<S: Simd>(&mut self, simd: S, first: usize, reached: u64) -> Result<()> {
        let Block { baseline, keys, .. } = self.block;
        let marks = keys.marks::<SIDE>(first);
        if marks == 0 {
            return Ok(());
        }
        let lane = |bit| if SIDE == EARLY { NEAR - 1 - bit } else { bit } % NEAR;
        let [times, bottoms, tops, horizons, keys] =
            [self.times, self.bottoms, self.tops, self.horizons[1], keys.all]
                .map(|column| &column[first..first + NEAR]);
        let lanes = ones(marks.into()).map(lane);
        self.stack.pop_up_to(keys[lane(marks.trailing_zeros() as usize)] - baseline.margin);
        let blockers = lanes.clone().map(|lane| Point { time: times[lane], height: tops[lane] });
        self.stack.block(simd, 1 - SIDE, reached, blockers);
        for lane in lanes {
            let ray = [times[lane], bottoms[lane], horizons[lane]];
            self.push_one(ray, keys[lane], self.block.row(first + lane), first + lane)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn push_one(&mut self, ray: [f64; 3], top_key: f64, row: usize, place: usize) -> Result<()> {
        let [time, bottom, _] = ray;
        let bottom_key = self.block.baseline.key(time, bottom);
        let safe = self.doubt.rounding(bottom) * (self.end - time).abs();
        self.stack
            .push(ray, Maximum { top_key, bottom_key, safe, row: row as u32, place: place as u32 })
    }
}
