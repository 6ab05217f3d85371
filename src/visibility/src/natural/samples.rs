//! The samples of a block or a join, and what each has seen so far.

use fearless_simd::{f64x2, f64x8, i32x8, i64x8, prelude::*, u8x64};
use visiplex_runtime::{Result, extend, mask_bits, resize, vectorized};

use super::candidates::{Candidates, Shortlist};
use super::columns::Columns;
use super::doubt::Doubt;
use super::found::{EdgeMask, Found};
use super::pairs::{Batch, Word};
use super::selection::{GROUP, Selection, is_consecutive};
use super::{EARLY, LATE, Task};
use crate::predicate::lowered;
use crate::prepared::{LEAF, Prepared, load};

/// A *place* is an index into these columns.
#[derive(Default)]
pub(super) struct Samples {
    /// Times, bottoms, tops, and the horizons towards the future and towards the past.
    pub columns: Columns<5>,
    pub rows: Vec<u32>,
    pub degrees: Vec<i32>,
    pub doubt: Doubt,
    /// The long edges, if they are wanted.
    pub found: Found,
    /// Buffers for `lists`.
    pub spare: Vec<Shortlist>,
    /// 0, 1, 2 and so on.
    places: Vec<u32>,
    words: Vec<Word>,
    selection: Selection,
}

impl Samples {
    /// Loads some leaves, with times measured from row `origin`. Those outside the series are
    /// missing. Degrees and horizons are left to the caller.
    #[inline(always)]
    pub(super) fn load<S: Simd>(
        &mut self,
        simd: S,
        prepared: &Prepared,
        origin: usize,
        leaves: impl Iterator<Item = usize> + Clone,
    ) -> Result<()> {
        let (known, len) = (self.places.len(), leaves.size_hint().0 * LEAF);
        extend(&mut self.places, known as u32..len as u32)?;
        resize(&mut self.rows, len, 0)?;
        resize(&mut self.degrees, len, 0)?;
        self.found = Found::default();
        let [times, bottoms, tops, ..] =
            self.columns.reset(len)?.map(|column| column[..len].as_chunks_mut().0);
        let (last_leaf, mut latest) =
            ((prepared.heights.len() - 1) / LEAF, prepared.time(origin, origin));
        let rows = self.rows.as_chunks_mut::<LEAF>().0;
        for ((rows, times), leaf) in rows.iter_mut().zip(times).zip(leaves.clone()) {
            *rows =
                std::array::from_fn(|lane| (leaf as u32).wrapping_mul(LEAF as u32) + lane as u32);
            *times =
                if leaf > last_leaf { [latest; LEAF] } else { *prepared.times(simd, origin, leaf) };
            latest = times[LEAF - 1];
        }
        for ((bottoms, tops), leaf) in bottoms.iter_mut().zip(tops).zip(leaves) {
            (*bottoms, *tops) = if leaf > last_leaf {
                ([f64::NAN; LEAF], [f64::NEG_INFINITY; LEAF])
            } else {
                let (bottoms, tops) = prepared.intervals(simd, leaf);
                (*bottoms, *tops)
            };
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn times(&self) -> &[f64] {
        self.columns.get(0)
    }

    #[inline(always)]
    pub(super) fn bottoms(&self) -> &[f64] {
        self.columns.get(1)
    }

    #[inline(always)]
    pub(super) fn tops(&self) -> &[f64] {
        self.columns.get(2)
    }

    /// All the samples, with the horizons of one side.
    #[inline(always)]
    pub(super) fn candidates(&self, side: usize) -> Candidates<'_> {
        let (places, horizons) = (&self.places[..self.rows.len()], self.columns.get(3 + side));
        Candidates { places, times: self.times(), bottoms: self.bottoms(), horizons }
    }

    /// Finds and counts the edges of the joins whose lists are short.
    pub(super) fn link<S: Simd>(&mut self, simd: S, task: &Task, batch: Batch) -> Result<()> {
        let (mut words, mut selection) =
            (std::mem::take(&mut self.words), std::mem::take(&mut self.selection));
        words.clear();
        resize(&mut words, batch.first_word(LATE) + batch.lists[LATE].len() + GROUP, [0; 8])?;
        batch.test(simd, task, self, &mut words)?;
        self.count::<S, EARLY>(simd, task, batch, &words, &mut selection)?;
        self.count::<S, LATE>(simd, task, batch, &words[batch.first_word(LATE)..], &mut selection)?;
        if let Some(admit) = task.admit {
            admit(vectorized!(simd, { self.keep(simd, batch, &words, &mut selection) })?)?;
        }
        (self.words, self.selection) = (words, selection);
        Ok(())
    }

    /// Counts an edge between every early place and every late one.
    #[inline(always)]
    pub(super) fn link_all<S: Simd>(&mut self, simd: S, task: &Task, early: &[u32], late: &[u32]) {
        if let (Some(&first), Some(&last)) = (early.first(), late.last()) {
            let mut side = self.side::<EARLY>(task);
            early.iter().for_each(|&place| side.credit(simd, place, late.len() as u32, last));
            let mut side = self.side::<LATE>(task);
            late.iter().for_each(|&place| side.credit(simd, place, early.len() as u32, first));
        }
    }

    /// Adds what the candidates of one side have seen to their degrees and horizons.
    #[inline(never)]
    fn count<S: Simd, const SIDE: usize>(
        &mut self,
        simd: S,
        task: &Task,
        batch: Batch,
        words: &[Word],
        selection: &mut Selection,
    ) -> Result<()> {
        let (own, others) = (batch.lists[SIDE].places, batch.lists[1 - SIDE].places);
        vectorized!(simd, {
            let farthest = |place: u32, bits: u64| {
                let bit = if SIDE == EARLY { bits.ilog2() } else { bits.trailing_zeros() };
                others[batch.start(place, 1 - SIDE) + bit as usize]
            };
            let mut side = self.side::<SIDE>(task);
            let mut seeing = list_nonzero(simd, words, own.len(), selection)?;
            while let [index, rest @ ..] = seeing {
                let index = *index as usize;
                let (place, bits) = (own[index], u64::from_le_bytes(words[index]));
                // Neighbours often see just the same, such as one spike.
                if words[index + LEAF - 1] == words[index]
                    && own[index..].first_chunk().is_some_and(is_consecutive)
                    && load_words(simd, words, index).simd_eq(bits as i64).all_true()
                {
                    side.credit_leaf(simd, place, bits.count_ones(), farthest(place, bits));
                    seeing = &seeing[LEAF..];
                } else {
                    side.credit(simd, place, bits.count_ones(), farthest(place, bits));
                    seeing = rest;
                }
            }
            Ok(())
        })
    }

    /// Keeps the words of the early candidates as edges, and returns how many those are.
    #[inline(always)]
    fn keep<S: Simd>(
        &mut self,
        simd: S,
        batch: Batch,
        words: &[Word],
        selection: &mut Selection,
    ) -> Result<usize> {
        let (Self { found, rows, .. }, [early, late]) = (self, batch.lists);
        let (start, mut edges) = (found.later_rows.len(), 0);
        let mask = |&index: &u32| {
            let (place, bits) = (early.places[index as usize], words[index as usize]);
            let (first, bits) = (start + batch.start(place, LATE), u64::from_le_bytes(bits));
            edges += bits.count_ones() as usize;
            EdgeMask { earlier: rows[place as usize], first, bits }
        };
        extend(
            &mut found.masks,
            list_nonzero(simd, words, early.len(), selection)?.iter().map(mask),
        )?;
        if edges > 0 {
            extend(&mut found.later_rows, late.places.iter().map(|&place| rows[place as usize]))?;
        }
        Ok(edges)
    }

    #[inline(always)]
    fn side<const SIDE: usize>(&mut self, task: &Task) -> Side<'_, SIDE> {
        let (degrees, increment) = (&mut self.degrees[..], task.increments[SIDE]);
        let [times, bottoms, tops, ahead, behind] =
            self.columns.all_mut().map(|column| &mut column[..degrees.len()]);
        let horizons = if SIDE == EARLY { ahead } else { behind };
        Side { times, bottoms, tops, horizons, degrees, increment }
    }
}

/// The samples, as they look one way.
struct Side<'a, const SIDE: usize> {
    times: &'a [f64],
    bottoms: &'a [f64],
    tops: &'a [f64],
    horizons: &'a mut [f64],
    degrees: &'a mut [i32],
    increment: i32,
}

impl<const SIDE: usize> Side<'_, SIDE> {
    /// Records that a place sees `count` more. The farthest of them is its steepest blocker.
    #[inline(always)]
    fn credit<S: Simd>(&mut self, simd: S, place: u32, count: u32, farthest: u32) {
        let (place, farthest) = (place as usize, farthest as usize);
        self.degrees[place] += self.increment * count as i32;
        let rise = self.tops[farthest] - self.bottoms[place];
        let slope = f64x2::splat(simd, rise / (self.times[farthest] - self.times[place]));
        self.horizons[place] = raised(SIDE, f64x2::splat(simd, self.horizons[place]), slope)[0];
    }

    /// Like [`Self::credit`], for the eight places from `first`.
    #[inline(always)]
    fn credit_leaf<S: Simd>(&mut self, simd: S, first: u32, count: u32, farthest: u32) {
        let (first, farthest) = (first as usize, farthest as usize);
        let degrees = &mut self.degrees[first..first + LEAF];
        (i32x8::from_slice(simd, degrees) + self.increment * count as i32).store_slice(degrees);
        let rise = self.tops[farthest] - load(simd, self.bottoms, first);
        let slopes = rise / (self.times[farthest] - load(simd, self.times, first));
        let horizons = &mut self.horizons[first..first + LEAF];
        raised(SIDE, f64x8::from_slice(simd, horizons), slopes).store_slice(horizons);
    }
}

/// Slopes run forwards in time, so a horizon towards the past rises as its slope falls.
#[inline(always)]
pub(super) fn raised<S: Simd, V>(side: usize, horizon: V, blocker: V) -> V
where
    V: SimdFloat<S, Element = f64> + std::ops::Neg<Output = V>,
{
    if side == EARLY { horizon.max(lowered(blocker)) } else { horizon.min(-lowered(-blocker)) }
}

#[inline(always)]
fn load_words<S: Simd>(simd: S, words: &[Word], first: usize) -> i64x8<S> {
    u8x64::from_slice(simd, words[first..first + LEAF].as_flattened()).bitcast()
}

/// Lists which of the first `len` words are not zero.
#[inline(always)]
fn list_nonzero<'a, S: Simd>(
    simd: S,
    words: &[Word],
    len: usize,
    selection: &'a mut Selection,
) -> Result<&'a [u32]> {
    selection.mark(
        len,
        #[inline(always)]
        |first| {
            let low = mask_bits(simd, load_words(simd, words, first).simd_eq(0));
            let high = mask_bits(simd, load_words(simd, words, first + LEAF).simd_eq(0));
            !u16::from_le_bytes([low, high])
        },
    )?;
    selection.list(simd, |first| first)
}
