//! Tests every pair between two short lists: each sample must lie above the ray of the other.

use std::ops::Range;

use fearless_simd::{f64x8, i64x8, prelude::*, u8x64, u32x16};
use visiplex_runtime::{Result, mask_bits, ones, vectorized};

use super::candidates::Candidates;
use super::samples::Samples;
use super::{EARLY, LATE, Task};
use crate::predicate::clearance;
use crate::prepared::{LEAF, lanes, load};

/// The longest list whose edges to one sample fit a [`Word`].
pub(super) const WORD: usize = 64;
/// A bit for each candidate in the other list, lowest byte first.
pub(super) type Word = [u8; 8];

/// Several joins whose early lists lie end to end, as do their late ones.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub lists: [Candidates<'a>; 2],
    /// Where each join starts in both lists, and where the last ends.
    pub bounds: &'a [[u32; 2]],
    /// The joins cover `2^scale` places each, from this one on.
    pub first_place: u32,
    pub scale: u32,
}

impl<'a> Batch<'a> {
    /// Where the join that covers a place starts in the list of one side.
    #[inline(always)]
    pub(super) fn start(&self, place: u32, side: usize) -> usize {
        self.bounds[((place - self.first_place) >> self.scale) as usize][side] as usize
    }

    /// Where the words of one side start. A vector may be stored past the end of either list.
    #[inline(always)]
    pub(super) fn first_word(&self, side: usize) -> usize {
        side * (self.lists[EARLY].len() + LEAF)
    }

    #[inline(always)]
    fn ranges(self) -> impl Iterator<Item = [Range<usize>; 2]> {
        self.bounds
            .windows(2)
            .map(|ends| [EARLY, LATE].map(|side| ends[0][side] as usize..ends[1][side] as usize))
    }

    /// The joins that [`Self::test`] leaves out, as a list is longer than a word.
    pub(super) fn long_lists(self) -> impl Iterator<Item = [Candidates<'a>; 2]> {
        let lists = move |[early, late]: [Range<usize>; 2]| {
            [self.lists[EARLY].slice(early), self.lists[LATE].slice(late)]
        };
        self.ranges().filter(|[early, late]| early.len().max(late.len()) > WORD).map(lists)
    }

    /// Writes what each candidate sees into `words`, which must hold zeros.
    #[inline(never)]
    pub(super) fn test<S: Simd>(
        self,
        simd: S,
        task: &Task,
        samples: &Samples,
        words: &mut [Word],
    ) -> Result<()> {
        vectorized!(simd, {
            let columns = self.lists.map(|list| list.columns(list.len() + LEAF));
            let error = samples.doubt.slope();
            for ranges in self.ranges() {
                // The test is symmetric, so the longer list fills the lanes.
                let long = usize::from(ranges[LATE].len() > ranges[EARLY].len());
                let (many, few) = (ranges[long].clone(), ranges[1 - long].clone());
                if many.len() > WORD || few.is_empty() {
                    continue;
                }
                let others = columns[1 - long].map(|column| &column[few.clone()]);
                let mut least: u32x16<S> = f64x8::splat(simd, f64::INFINITY).bitcast();
                for (byte, first) in many.clone().step_by(LEAF).enumerate() {
                    let own = leaf(simd, columns[long], first..many.end);
                    let their_words = &mut words[self.first_word(1 - long)..][few.clone()];
                    let mut seen = i64x8::splat(simd, 0);
                    for (other, word) in their_words.iter_mut().enumerate().rev() {
                        let clearances = lesser_clearance(own, others.map(|column| column[other]));
                        // Read as unsigned integers, negative floats and NaN exceed all others.
                        least = least.min(clearances.bitcast::<u32x16<S>>());
                        let linked = clearances.simd_gt(0.0);
                        seen = seen + seen - linked.to_vector();
                        word[byte % 8] = mask_bits(simd, linked);
                    }
                    let own_words = &mut words[self.first_word(long) + first..][..LEAF];
                    seen.bitcast::<u8x64<S>>().store_slice(own_words.as_flattened_mut());
                }
                let span =
                    columns[LATE][0][ranges[LATE].end - 1] - columns[EARLY][0][ranges[EARLY].start];
                if least.bitcast::<f64x8<S>>().simd_lt(error * span).any_true() {
                    self.settle_doubts(simd, task, samples, ranges, error * span, words)?;
                }
            }
            Ok(())
        })
    }

    /// Checks the edges of one join whose clearance is below `safe`, and clears the false ones.
    #[cold]
    #[inline(never)]
    fn settle_doubts<S: Simd>(
        self,
        simd: S,
        task: &Task,
        samples: &Samples,
        [early, late]: [Range<usize>; 2],
        safe: f64,
        words: &mut [Word],
    ) -> Result<()> {
        let columns = self.lists.map(|list| list.columns(list.len() + LEAF));
        let row =
            |side: usize, at: usize| samples.rows[self.lists[side].places[at] as usize] as usize;
        let mut clear = |word: usize, bit: usize| words[word][bit / 8] &= !(1 << (bit % 8));
        vectorized!(simd, {
            for first in early.clone().step_by(LEAF) {
                let own = leaf(simd, columns[EARLY], first..early.end);
                for b in late.clone() {
                    let clearances = lesser_clearance(own, columns[LATE].map(|column| column[b]));
                    for lane in
                        ones((clearances.simd_gt(0.0) & clearances.simd_lt(safe)).to_bitmask())
                    {
                        let (a, rows) = (first + lane, [row(EARLY, first + lane), row(LATE, b)]);
                        if !samples.doubt.settle(simd, task, rows, clearances[lane])? {
                            clear(a, b - late.start);
                            clear(self.first_word(LATE) + b, a - early.start);
                        }
                    }
                }
            }
            Ok(())
        })
    }
}

/// The times, bottoms and horizons of the first eight of some candidates. Lanes past them are missing.
#[inline(always)]
fn leaf<S: Simd>(simd: S, columns: [&[f64]; 3], some: Range<usize>) -> [f64x8<S>; 3] {
    let ([times, bottoms, horizons], first) = (columns, some.start);
    let listed = lanes(simd).simd_lt(some.len() as i64 as f64);
    let bottoms = listed.select(load(simd, bottoms, first), f64x8::splat(simd, f64::NAN));
    [load(simd, times, first), bottoms, load(simd, horizons, first)]
}

/// For each of eight samples and one other, the lesser of their heights over each other's ray.
#[inline(always)]
pub(super) fn lesser_clearance<S: Simd>(
    own: [f64x8<S>; 3],
    [time, bottom, horizon]: [f64; 3],
) -> f64x8<S> {
    let [times, bottoms, horizons] = own;
    let (run, rise) = (time - times, bottom - bottoms);
    clearance(horizons, run, rise).min(clearance(f64x8::splat(run.simd, horizon), -run, -rise))
}
