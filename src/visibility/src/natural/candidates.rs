//! Lists of samples that look one way, and the means to shorten them.

use std::ops::Range;

use fearless_simd::{f64x8, mask64x8, prelude::*};
use visiplex_runtime::{Result, mask_bits};

use super::columns::Columns;
use super::line::{BoundingLine, Point};
use super::selection::{GROUP, Selection, is_consecutive};
use crate::predicate::clearance;
use crate::prepared::{LEAF, lanes, load};

/// Samples in order of time. The float columns go on for at least a group past the last one.
#[derive(Clone, Copy)]
pub(super) struct Candidates<'a> {
    /// The index of each in [`Samples`](super::samples::Samples).
    pub places: &'a [u32],
    pub times: &'a [f64],
    pub bottoms: &'a [f64],
    /// As slopes in forward time, whichever way the samples look.
    pub horizons: &'a [f64],
}

impl<'a> Candidates<'a> {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.places.len()
    }

    #[inline(always)]
    pub(super) fn slice(self, range: Range<usize>) -> Self {
        Self {
            times: &self.times[range.start..],
            bottoms: &self.bottoms[range.start..],
            horizons: &self.horizons[range.start..],
            places: &self.places[range],
        }
    }

    /// Times, bottoms and horizons, cut to one length so that one bounds check serves all.
    #[inline(always)]
    pub(super) fn columns(&self, len: usize) -> [&'a [f64]; 3] {
        [&self.times[..len], &self.bottoms[..len], &self.horizons[..len]]
    }

    /// The ends of a line above all the bottoms.
    #[inline(always)]
    pub(super) fn upper_bound<S: Simd>(&self, simd: S) -> [Point; 2] {
        self.bound(simd, 1.0)
    }

    /// The ends of a line at least `margin` below all the bottoms.
    #[inline(always)]
    pub(super) fn lower_bound<S: Simd>(&self, simd: S, margin: f64) -> [Point; 2] {
        self.bound(simd, -1.0).map(|end| Point { height: -end.height - margin, ..end })
    }

    #[inline(always)]
    fn bound<S: Simd>(&self, simd: S, sign: f64) -> [Point; 2] {
        let ([times, bottoms, _], len) = (self.columns(self.len().max(LEAF)), self.len());
        let (span, listed) = ([times[0], times[len.max(1) - 1]], lanes(simd).simd_lt(len as f64));
        let line = BoundingLine::over(
            simd,
            span,
            len.div_ceil(LEAF),
            #[inline(always)]
            |leaf: usize| {
                // The last leaf overlaps the one before it.
                let first = (leaf * LEAF).min(times.len() - LEAF);
                let (times, heights) =
                    (load(simd, times, first), load(simd, bottoms, first) * sign);
                if len >= LEAF {
                    return [times, heights];
                }
                [
                    listed.select(times, f64x8::splat(simd, span[0])),
                    listed.select(heights, f64x8::splat(simd, f64::NEG_INFINITY)),
                ]
            },
        );
        line.0
    }

    /// Which rays of the leaf from `first` pass under a point.
    #[inline(always)]
    pub(super) fn pass_under<S: Simd>(&self, simd: S, first: usize, point: Point) -> mask64x8<S> {
        let run = point.time - load(simd, self.times, first);
        let rise = point.height - load(simd, self.bottoms, first);
        clearance(load(simd, self.horizons, first), run, rise).simd_gt(0.0)
    }

    /// A bit for each ray of the group from `first` that passes under any of the points.
    #[inline(always)]
    pub(super) fn pass_under_any<S: Simd>(&self, simd: S, first: usize, points: &[Point]) -> u16 {
        let [times, bottoms, horizons] =
            [self.times, self.bottoms, self.horizons].map(|column| &column[first..first + GROUP]);
        let (group, mut bits) = (Candidates { times, bottoms, horizons, places: &[] }, 0);
        for start in [0, LEAF] {
            let mut any = mask64x8::splat(simd, false);
            for &point in points {
                any |= group.pass_under(simd, start, point);
            }
            bits |= u16::from(mask_bits(simd, any)) << start;
        }
        bits
    }
}

/// Holds a copy of some candidates.
#[derive(Default)]
pub(super) struct Shortlist {
    pub selection: Selection,
    columns: Columns<3>,
}

impl Shortlist {
    /// Copies the candidates whose rays pass under any of the points.
    #[inline(always)]
    pub(super) fn of_those_under<S: Simd>(
        &mut self,
        simd: S,
        from: Candidates,
        points: &[Point],
    ) -> Result<Candidates<'_>> {
        self.selection.mark(
            from.len(),
            #[inline(always)]
            |first| from.pass_under_any(simd, first, points),
        )?;
        self.of_marked(simd, from)
    }

    /// Copies the candidates that are marked in the selection.
    #[inline(always)]
    pub(super) fn of_marked<S: Simd>(
        &mut self,
        simd: S,
        from: Candidates,
    ) -> Result<Candidates<'_>> {
        let len = self.selection.list(simd, |first| first)?.len();
        self.copy_listed(simd, from)?;
        for index in &mut self.selection.indices[..len] {
            *index = from.places[*index as usize];
        }
        Ok(self.candidates())
    }

    /// Copies the columns of the candidates that are listed in the selection.
    #[inline(always)]
    pub(super) fn copy_listed<S: Simd>(&mut self, simd: S, from: Candidates) -> Result<()> {
        let len = self.selection.listed().len();
        let [times, bottoms, horizons] =
            self.columns.reset(len)?.map(|column| column.as_chunks_mut::<LEAF>().0);
        self.selection.indices[len..len + LEAF].fill(0);
        let leaves = self.selection.indices[..len.next_multiple_of(LEAF)].as_chunks::<LEAF>().0;
        let columns = from.columns(from.len());
        for (((indices, times), bottoms), horizons) in
            leaves.iter().zip(times).zip(bottoms).zip(horizons)
        {
            let pairs = columns.into_iter().zip([times, bottoms, horizons]);
            if is_consecutive(indices) {
                for (from, to) in pairs {
                    *to = *load(simd, from, indices[0] as usize);
                }
            } else {
                for (from, to) in pairs {
                    // Adding zero makes the compiler store whole vectors, which are loaded next.
                    *to = *(f64x8::load_array(simd, indices.map(|at| from[at as usize])) + 0.0);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn candidates(&self) -> Candidates<'_> {
        let [times, bottoms, horizons] = [0, 1, 2].map(|column| self.columns.get(column));
        Candidates { places: self.selection.listed(), times, bottoms, horizons }
    }
}
