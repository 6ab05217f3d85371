//! The running maxima on one side of a packet, with their horizons towards it.

use fearless_simd::{f64x8, prelude::*};
use visiplex_runtime::{Error, Result, mask_bits, ones};

use crate::natural::line::Point;
use crate::natural::samples::raised;
use crate::predicate::clearance;
use crate::prepared::LEAF;

/// The most maxima on a stack.
pub(super) const DEEPEST: usize = 256;
const LEAVES: usize = DEEPEST / LEAF;
const WORD: usize = u64::BITS as usize;

/// The maxima come farthest first. A *slot* is an index into each of the columns.
#[repr(C, align(64))]
pub(super) struct Stack {
    /// Times, bottoms, and horizons as slopes in forward time.
    columns: [[[f64; LEAF]; LEAVES]; 3],
    maxima: [Maximum; DEEPEST],
    len: usize,
}

impl Default for Stack {
    fn default() -> Self {
        Self { columns: Default::default(), maxima: [Maximum::default(); DEEPEST], len: 0 }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Maximum {
    /// Its top and its bottom over the baseline.
    pub top_key: f64,
    pub bottom_key: f64,
    /// An edge to it is certain if its clearance exceeds this.
    pub safe: f64,
    pub row: u32,
    /// Where its degree is counted.
    pub place: u32,
}

impl Stack {
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// The ray in a slot, as its time, bottom and horizon, and the rest of that maximum.
    #[inline(always)]
    pub(super) fn get(&self, slot: usize) -> ([f64; 3], &Maximum) {
        let ([times, bottoms, horizons], slot) = (&self.columns, slot % DEEPEST);
        (
            [
                times.as_flattened()[slot],
                bottoms.as_flattened()[slot],
                horizons.as_flattened()[slot],
            ],
            &self.maxima[slot],
        )
    }

    /// The rows of the maxima that are nearer than the one in a slot.
    #[inline(always)]
    pub(super) fn rows_after(&self, slot: usize) -> impl Iterator<Item = usize> {
        self.maxima[slot + 1..self.len].iter().map(|maximum| maximum.row as usize)
    }

    /// Stops the task if the stack is full.
    #[inline(always)]
    pub(super) fn push(&mut self, ray: [f64; 3], maximum: Maximum) -> Result<()> {
        *self.maxima.get_mut(self.len).ok_or(Error::Stopped)? = maximum;
        for (column, value) in self.columns.iter_mut().zip(ray) {
            column.as_flattened_mut()[self.len] = value;
        }
        self.len += 1;
        Ok(())
    }

    /// Drops the nearest maxima, as long as their tops do not exceed `key`.
    #[inline(always)]
    pub(super) fn pop_up_to(&mut self, key: f64) {
        let mut len = self.len;
        while len > 0 && self.maxima[(len - 1) % DEEPEST].top_key <= key {
            len -= 1;
        }
        self.len = len;
    }

    /// The slots come in this many words of 64.
    #[inline(always)]
    pub(super) fn words(&self) -> usize {
        self.len.div_ceil(WORD)
    }

    /// The maxima in one word whose rays pass under either point, as slots. Also gives a bit for
    /// each leaf of slots that may have one.
    #[inline(always)]
    pub(super) fn passing_under<S: Simd>(
        &self,
        simd: S,
        word: usize,
        points: [Point; 2],
    ) -> (impl ExactSizeIterator<Item = usize> + use<S>, u64) {
        let (mut slots, mut leaves, left) = (0, 0, self.len - WORD * word);
        for step in 0..left.min(WORD).div_ceil(LEAF) {
            let leaf = (WORD / LEAF * word + step) % LEAVES;
            let [times, bottoms, horizons] = self.leaf(simd, leaf);
            let first = clearance(horizons, points[0].time - times, points[0].height - bottoms);
            let last = clearance(horizons, points[1].time - times, points[1].height - bottoms);
            let byte = mask_bits(simd, first.max(last).simd_gt(0.0));
            slots |= u64::from(byte) << (LEAF * step);
            leaves |= u64::from(byte != 0) << leaf;
        }
        let in_use = u64::MAX >> WORD.saturating_sub(left);
        (ones(slots & in_use).map(move |bit| WORD * word + bit), leaves)
    }

    /// Lets some tops block the maxima in some leaves of slots. Those are on this `side` of them.
    #[inline(always)]
    pub(super) fn block<S: Simd>(
        &mut self,
        simd: S,
        side: usize,
        leaves: u64,
        tops: impl Iterator<Item = Point> + Clone,
    ) {
        let in_use = (1 << self.len.div_ceil(LEAF)) - 1;
        for leaf in ones(leaves & in_use).map(|leaf| leaf % LEAVES) {
            let [times, bottoms, mut horizons] = self.leaf(simd, leaf);
            for top in tops.clone() {
                horizons = raised(side, horizons, (top.height - bottoms) / (top.time - times));
            }
            self.columns[2][leaf] = *horizons;
        }
    }

    #[inline(always)]
    fn leaf<S: Simd>(&self, simd: S, leaf: usize) -> [f64x8<S>; 3] {
        let [times, bottoms, horizons] = &self.columns;
        [
            f64x8::load_array(simd, times[leaf]),
            f64x8::load_array(simd, bottoms[leaf]),
            f64x8::load_array(simd, horizons[leaf]),
        ]
    }
}
