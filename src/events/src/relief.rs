//! Finds where a stretch of similar heights ends, without visiting its samples.

use visiplex_runtime::{Result, collected};

use crate::{Height, Side, Span};

/// A block holds 2^4 blocks of the level below.
const BLOCK_BITS: usize = 4;

/// The heights, under levels of blocks that each know their lowest and highest.
pub(crate) struct Relief<'a, H> {
    heights: &'a [H],
    levels: Vec<Vec<(H, H)>>,
}

impl<'a, H: Height> Relief<'a, H> {
    pub fn new(heights: &'a [H]) -> Result<Self> {
        let mut levels = vec![blocks(heights, |height| (height, height))?];
        while let Some(level) = levels.last().filter(|level| level.len() > 1) {
            levels.push(blocks(level, |bounds| bounds)?);
        }
        Ok(Self { heights, levels })
    }

    /// The lowest height of a series that is not empty.
    pub fn lowest(&self) -> H {
        self.levels[self.levels.len() - 1][0].0
    }

    /// The nearest sample on one side of `at` that is not `within` an interval of heights.
    pub fn first_outside(
        &self,
        mut at: usize,
        side: Side,
        within: impl Fn(H) -> bool,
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
    pub fn stretch(&self, at: usize, within: impl Fn(H) -> bool + Copy) -> Span {
        let before = self.first_outside(at, Side::Before, within);
        let after = self.first_outside(at, Side::After, within);
        before.map_or(0, |outside| outside + 1)..after.unwrap_or(self.heights.len())
    }
}

fn blocks<T: Copy, H: Height>(items: &[T], bounds: impl Fn(T) -> (H, H)) -> Result<Vec<(H, H)>> {
    let widen = |(lowest, highest): (H, H), &item: &T| {
        let (low, high) = bounds(item);
        (if low < lowest { low } else { lowest }, if high > highest { high } else { highest })
    };
    let of_block = |block: &[T]| block.iter().fold(bounds(block[0]), widen);
    collected(items.chunks(1 << BLOCK_BITS).map(of_block))
}
