//! The outline of the whole series, which tells a sample when there is no more for it to see.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use visiplex_runtime::{Result, Run, pieces};

use super::roof::{Corner, Roof};
use super::{EARLY, LATE};
use crate::prepared::{LEAF, Prepared};

/// The corners of the roofs over all blocks.
pub(super) struct Landmarks<'a> {
    prepared: &'a Prepared<'a>,
    /// Rows and heights, in order.
    corners: Vec<(usize, f64)>,
    /// For lookers on each side: the next corner on the convex hull of one and all beyond it.
    onward: [Vec<Option<usize>>; 2],
}

impl<'a> Landmarks<'a> {
    /// Over the rows from `start`. `corners` lie above all the rows before.
    pub(super) fn survey(
        prepared: &'a Prepared,
        start: usize,
        block: usize,
        mut corners: Vec<(usize, f64)>,
        run: Run,
    ) -> Result<Self> {
        // A lone block has nothing beyond it.
        let rows = if start == 0 && prepared.heights.len() <= block {
            0
        } else {
            prepared.heights.len() - start
        };
        let roofs = run.map(pieces(0..rows, block), |rows| {
            let ends = [start + rows.start, start + rows.end - 1];
            Ok(dispatch!(run.level, simd => roof_corners(simd, prepared, ends)))
        })?;
        corners.extend(roofs.as_flattened());
        corners.retain(|(_, height)| height.is_finite());
        let mut landmarks = Self { prepared, corners, onward: Default::default() };
        landmarks.onward = [EARLY, LATE].map(|side| landmarks.chain(side));
        Ok(landmarks)
    }

    fn corner(&self, origin: usize, number: usize) -> Corner {
        let (row, height) = self.corners[number];
        Corner { time: self.prepared.time(origin, row), height }
    }

    fn chain(&self, side: usize) -> Vec<Option<usize>> {
        let count = self.corners.len();
        let (mut onward, mut next) = (vec![None; count], None);
        for own in (0..count).map(|step| if side == EARLY { count - 1 - step } else { step }) {
            let corner = |number| self.corner(self.corners[own].0, number);
            while let Some(middle) = next
                && let Some(far) = onward[middle]
                && !corner(middle).is_above([corner(own.min(far)), corner(own.max(far))])
            {
                next = Some(far);
            }
            onward[own] = next.replace(own);
        }
        onward
    }

    fn first_from(&self, row: usize) -> usize {
        self.corners.partition_point(|&(own, _)| own < row)
    }

    /// The corners over some whole blocks, at times from `origin`.
    pub(super) fn within(&self, rows: &Range<usize>, origin: usize) -> Vec<Corner> {
        (self.first_from(rows.start)..self.first_from(rows.end))
            .map(|number| self.corner(origin, number))
            .collect()
    }

    /// The corners past `rows` that a ray from under `roof` could graze, at times from `origin`.
    pub(super) fn beyond(
        &self,
        rows: &Range<usize>,
        side: usize,
        origin: usize,
        roof: &[Corner],
    ) -> Vec<Corner> {
        let nearest = if side == EARLY {
            Some(self.first_from(rows.end))
        } else {
            self.first_from(rows.start).checked_sub(1)
        };
        let hull = std::iter::successors(
            nearest.filter(|&number| number < self.corners.len()),
            |&number| self.onward[side][number],
        );
        let mut corners = Vec::<Corner>::new();
        for corner in hull.map(|number| self.corner(origin, number)) {
            // From below the line through two corners, the nearer hides the farther.
            let hidden = corners.last().is_some_and(|&last| {
                let line = if side == EARLY { [last, corner] } else { [corner, last] };
                last.time != corner.time && !roof.iter().any(|end| end.is_above(line))
            });
            if hidden {
                break;
            }
            corners.push(corner);
        }
        corners
    }
}

/// The roof from one row, which starts a leaf, to another.
#[inline(always)]
fn roof_corners<S: Simd>(simd: S, prepared: &Prepared, ends: [usize; 2]) -> [(usize, f64); 2] {
    let (first, span) = (ends[0] / LEAF, ends.map(|row| prepared.time(ends[0], row)));
    let roof = Roof::over(
        simd,
        span,
        ends[1] / LEAF + 1 - first,
        #[inline(always)]
        |leaf: usize| {
            [prepared.times(simd, ends[0], first + leaf), prepared.intervals(simd, first + leaf).1]
        },
    );
    [0, 1].map(|end| (ends[end], roof.0[end].height))
}
