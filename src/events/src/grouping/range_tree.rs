//! Finds where a stretch of similar heights ends, without visiting its samples.

use visiplex_runtime::{Result, collected};

use super::Side;
use crate::Span;

/// A block holds 2^4 blocks of the level below.
const BLOCK_BITS: usize = 4;

/// The heights, under levels of blocks that each know their lowest and highest.
pub(crate) struct RangeTree<'a> {
    heights: &'a [f64],
    levels: Vec<Vec<(f64, f64)>>,
}

impl<'a> RangeTree<'a> {
    pub fn new(heights: &'a [f64]) -> Result<Self> {
        let mut levels = vec![blocks(heights, |height| (height, height))?];
        while let Some(level) = levels.last().filter(|level| level.len() > 1) {
            levels.push(blocks(level, |bounds| bounds)?);
        }
        Ok(Self { heights, levels })
    }

    /// The last earlier sample that is at least as high.
    pub fn highest_since(&self, at: usize) -> Option<usize> {
        self.first_outside(at, Side::Before, |height| height < self.heights[at])
    }

    /// The lowest height of a series that is not empty.
    pub fn lowest(&self) -> f64 {
        self.levels[self.levels.len() - 1][0].0
    }

    /// The lowest height in a span.
    pub fn lowest_in(&self, span: Span) -> f64 {
        let (mut at, mut lowest) = (span.start, f64::INFINITY);
        while at < span.end {
            // The largest block that starts here and ends within the span.
            let bits = (at.trailing_zeros().min((span.end - at).ilog2()) as usize) / BLOCK_BITS;
            let low = bits
                .checked_sub(1)
                .map_or(self.heights[at], |level| self.levels[level][at >> (bits * BLOCK_BITS)].0);
            (at, lowest) =
                (at + (1 << (bits * BLOCK_BITS)), if low < lowest { low } else { lowest });
        }
        lowest
    }

    /// The nearest sample on one side of `at` that is not `within` an interval of heights.
    pub fn first_outside(
        &self,
        mut at: usize,
        side: Side,
        within: impl Fn(f64) -> bool,
    ) -> Option<usize> {
        loop {
            at = match side {
                Side::Before => at.checked_sub(1)?,
                Side::After => at + 1,
            };
            if !within(*self.heights.get(at)?) {
                return Some(at);
            }
            for (level, bits) in self.levels.iter().zip((BLOCK_BITS..).step_by(BLOCK_BITS)) {
                let (lowest, highest) = level[at >> bits];
                if !(within(lowest) && within(highest)) {
                    break;
                }
                at = match side {
                    Side::Before => at >> bits << bits,
                    Side::After => at | ((1 << bits) - 1),
                };
            }
        }
    }

    /// The unbroken stretch around `at` whose heights are `within` an interval.
    pub fn stretch(&self, at: usize, within: impl Fn(f64) -> bool + Copy) -> Span {
        let before = self.first_outside(at, Side::Before, within);
        let after = self.first_outside(at, Side::After, within);
        before.map_or(0, |outside| outside + 1)..after.unwrap_or(self.heights.len())
    }
}

fn blocks<T: Copy>(items: &[T], bounds: impl Fn(T) -> (f64, f64)) -> Result<Vec<(f64, f64)>> {
    let widen = |(lowest, highest): (f64, f64), &item: &T| {
        let (low, high) = bounds(item);
        (if low < lowest { low } else { lowest }, if high > highest { high } else { highest })
    };
    let of_block = |block: &[T]| block.iter().fold(bounds(block[0]), widen);
    collected(items.chunks(1 << BLOCK_BITS).map(of_block))
}
