//! Lists of samples that look one way, and the means to shorten them.

use std::ops::Range;

use fearless_simd::{f64x4, f64x8, mask64x8, prelude::*};
use visiplex_runtime::{Result, mask_bits};

use super::columns::Columns;
use super::picks::{GROUP, Picks};
use super::roof::{Corner, Roof};
use crate::prepared::{LEAF, lanes, load};

/// Samples in order of time. The float columns go on for at least a group past the last one.
#[derive(Clone, Copy)]
pub(super) struct Lookers<'a> {
    /// Where each stands on the stage.
    pub places: &'a [u32],
    pub times: &'a [f64],
    pub eyes: &'a [f64],
    /// The slope of the ray that grazes the steepest blocker so far.
    pub horizons: &'a [f64],
}

impl<'a> Lookers<'a> {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.places.len()
    }

    #[inline(always)]
    pub(super) fn slice(self, range: Range<usize>) -> Self {
        Self {
            times: &self.times[range.start..],
            eyes: &self.eyes[range.start..],
            horizons: &self.horizons[range.start..],
            places: &self.places[range],
        }
    }

    /// Times, eyes and horizons, all of one length.
    #[inline(always)]
    pub(super) fn columns(&self, len: usize) -> [&'a [f64]; 3] {
        [&self.times[..len], &self.eyes[..len], &self.horizons[..len]]
    }

    /// A line above all the eyes.
    #[inline(always)]
    pub(super) fn roof<S: Simd>(&self, simd: S) -> Roof {
        self.bound(simd, 1.0)
    }

    /// The ends of a line below all the eyes.
    #[inline(always)]
    pub(super) fn floor<S: Simd>(&self, simd: S) -> [Corner; 2] {
        self.bound(simd, -1.0).0.map(|end| Corner { height: -end.height, ..end })
    }

    #[inline(always)]
    fn bound<S: Simd>(&self, simd: S, sign: f64) -> Roof {
        let ([times, eyes, _], len) = (self.columns(self.len().max(LEAF)), self.len());
        let listed = lanes(simd).simd_lt(len as f64);
        let (span, missing) =
            ([times[0], times[len.max(1) - 1]], f64x8::splat(simd, f64::NEG_INFINITY));
        Roof::over(
            simd,
            span,
            len.div_ceil(LEAF),
            #[inline(always)]
            |leaf: usize| {
                let first = (leaf * LEAF).min(times.len() - LEAF);
                let (times, heights) = (load(simd, times, first), load(simd, eyes, first) * sign);
                if len >= LEAF {
                    [times, heights]
                } else {
                    [
                        listed.select(times, f64x8::splat(simd, span[0])),
                        listed.select(heights, missing),
                    ]
                }
            },
        )
    }

    /// Marks those whose ray passes under a corner.
    #[inline(always)]
    fn mark<S: Simd>(&self, simd: S, corners: &[Corner], picks: &mut Picks) {
        picks.mark(
            self.len(),
            #[inline(always)]
            |first| self.under(simd, first, corners),
        );
    }

    /// The numbers of the same.
    #[inline(always)]
    pub(super) fn pick<'p, S: Simd>(
        &self,
        simd: S,
        corners: &[Corner],
        picks: &'p mut Picks,
    ) -> &'p [u32] {
        self.mark(simd, corners, picks);
        picks.list(simd, |first| first);
        picks.listed()
    }

    /// A bit for each of the group from `first` whose ray passes under a corner.
    #[inline(always)]
    pub(super) fn under<S: Simd>(&self, simd: S, first: usize, corners: &[Corner]) -> u16 {
        let group = first..first + GROUP;
        let (times, eyes, horizons) =
            (&self.times[group.clone()], &self.eyes[group.clone()], &self.horizons[group]);
        let mut bits = 0;
        for start in [0, LEAF] {
            let mut any = mask64x8::splat(simd, false);
            for corner in corners {
                let (run, rise) = (
                    corner.time - load(simd, times, start),
                    corner.height - load(simd, eyes, start),
                );
                any |= rise.simd_gt(load(simd, horizons, start) * run);
            }
            bits |= u16::from(mask_bits(simd, any)) << start;
        }
        bits
    }
}

/// Holds a copy of some lookers.
#[derive(Default)]
pub(super) struct Shortlist {
    pub picks: Picks,
    columns: Columns<3>,
}

impl Shortlist {
    /// Copies the lookers that are marked. `SAME` says that their places are their numbers.
    #[inline(always)]
    pub(super) fn gather<S: Simd, const SAME: bool>(
        &mut self,
        simd: S,
        from: Lookers,
        renumber: impl Fn(usize) -> usize,
    ) -> Result<()> {
        self.picks.list(simd, renumber);
        let len = self.picks.listed().len();
        let [times, eyes, horizons] =
            self.columns.reset(len)?.map(|column| column.as_chunks_mut::<4>().0);
        let picks = &mut self.picks.numbers[..len.next_multiple_of(4)];
        picks[len..].fill(0);
        let columns = from.columns(from.len());
        for (((picks, times), eyes), horizons) in
            picks.as_chunks_mut::<4>().0.iter_mut().zip(times).zip(eyes).zip(horizons)
        {
            let numbers = picks.map(|pick| pick as usize);
            for (column, to) in columns.into_iter().zip([times, eyes, horizons]) {
                // Adding zero makes the compiler store one vector, and not four floats.
                *to = *(f64x4::load_array(simd, numbers.map(|number| column[number])) + 0.0);
            }
            if !SAME {
                *picks = numbers.map(|number| from.places[number]);
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn lookers(&self) -> Lookers<'_> {
        let Self { picks, columns } = self;
        Lookers {
            places: picks.listed(),
            times: columns.get(0),
            eyes: columns.get(1),
            horizons: columns.get(2),
        }
    }

    /// The lookers whose ray passes under a corner.
    #[inline(always)]
    pub(super) fn under<S: Simd>(
        &mut self,
        simd: S,
        from: Lookers,
        corners: &[Corner],
    ) -> Result<Lookers<'_>> {
        from.mark(simd, corners, &mut self.picks);
        self.gather::<S, false>(simd, from, |first| first)?;
        Ok(self.lookers())
    }
}
