//! The edges within one block of rows, and the short ones that leave it.
//!
//! Its joins are too small to be worth a call each, so all those of one width form a batch.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::{f64x8, prelude::*};
use visiplex_runtime::{Result, extend, resize, vectorized};

use super::candidates::Shortlist;
use super::doubt::Doubt;
use super::line::{BoundingLine, Leaves, Point, best_slope, higher, intercept, trend};
use super::near::{self, NEAR};
use super::pairs::{Batch, WORD};
use super::samples::Samples;
use super::selection::GROUP;
use super::{BLOCK, EARLY, LATE, Task, lists, maxima};
use crate::prepared::{Axis, LEAF, load};

/// The buffers of a thread.
#[derive(Default)]
pub(super) struct Scratch {
    /// A block starts at place `NEAR`, and is followed by at least as many places.
    pub samples: Samples,
    pub shortlists: [Shortlist; 2],
    /// The short edges from each row of the block to later ones.
    pub near: Vec<u16>,
    pub maxima: Option<Box<maxima::Room>>,
    /// For each solved stretch: its bounding line, and its intercept under the slope of the whole
    /// block. The stretch's own slope fits a walk better, and the block's fits noise.
    stretches: Vec<(BoundingLine, f64)>,
    bounds: Vec<[u32; 2]>,
}

impl Scratch {
    /// Lends buffers for so many samples. A thread keeps only those of a few blocks.
    pub(super) fn lend<T>(samples: usize, task: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static OWN: RefCell<Scratch> = RefCell::default());
        if samples <= 4 * BLOCK { OWN.with_borrow_mut(task) } else { task(&mut Self::default()) }
    }

    /// Loads a block, with times measured from row `origin`, and counts its short edges.
    #[inline(always)]
    pub(super) fn look_near<S: Simd>(
        &mut self,
        simd: S,
        task: &Task,
        rows: &Range<usize>,
        origin: usize,
    ) -> Result<()> {
        let (prepared, len) = (task.prepared, rows.len().next_multiple_of(NEAR));
        let leaves = rows.start / LEAF..(rows.start + len + 2 * NEAR) / LEAF;
        self.samples.load(
            simd,
            prepared,
            origin,
            leaves.map(|leaf| leaf.wrapping_sub(NEAR / LEAF)),
        )?;
        self.samples.doubt = Doubt::of(simd, prepared, rows, &self.samples, NEAR..NEAR + len);
        resize(&mut self.near, len + NEAR, 0)?;
        match prepared.axis {
            Axis::Even => near::look::<S, true>(simd, &mut self.samples, &mut self.near),
            _ => near::look::<S, false>(simd, &mut self.samples, &mut self.near),
        }
        near::count(simd, task.increments, &mut self.near, &mut self.samples.degrees);
        Ok(())
    }

    /// Finds the long edges among the `rows` that were loaded.
    #[inline(always)]
    pub(super) fn join_all<S: Simd>(&mut self, simd: S, task: &Task, rows: usize) -> Result<()> {
        let len = rows.next_multiple_of(NEAR);
        if len == NEAR || self.is_concave(simd, len) {
            return Ok(());
        }
        let (time, slope) = self.bound_first_stretches(simd, len)?;
        let mut width = NEAR;
        while width < len {
            self.join_stretches(simd, task, len, width)?;
            let stretches = &mut self.stretches;
            for pair in 0..stretches.len().div_ceil(2) {
                stretches[pair] = match stretches[2 * pair..] {
                    [(first, low), (second, high), ..] => {
                        let height = higher(low, high);
                        (first.and(simd, second).or(simd, Point { time, height }, slope), height)
                    }
                    _ => stretches[2 * pair],
                };
            }
            stretches.truncate(stretches.len().div_ceil(2));
            width *= 2;
        }
        Ok(())
    }

    /// Whether no horizon towards the past has a greater slope than an earlier one towards the
    /// future. The slope of a long edge would lie between two such.
    #[inline(always)]
    fn is_concave<S: Simd>(&self, simd: S, len: usize) -> bool {
        let [ahead, behind] = [EARLY, LATE].map(|side| self.samples.candidates(side).horizons);
        let mut lowest = f64x8::splat(simd, f64::INFINITY);
        for first in (NEAR..NEAR + len).step_by(LEAF) {
            if load(simd, behind, first).simd_gt(lowest.reduce_min()).any_true() {
                return false;
            }
            // The horizon of a missing row is NaN, or else makes no difference.
            lowest = load(simd, ahead, first).min_precise(lowest);
        }
        true
    }

    /// Bounds each stretch of `NEAR` rows. Returns the first time and the slope of the block.
    #[inline(always)]
    fn bound_first_stretches<S: Simd>(&mut self, simd: S, len: usize) -> Result<(f64, f64)> {
        let [times, tops] = [self.samples.times(), self.samples.tops()]
            .map(|column| column[NEAR..NEAR + len].as_chunks().0);
        let (time, slope) =
            (times[0][0], best_slope(simd, times.len(), &leaves(simd, times, tops)));
        resize(&mut self.stretches, len / NEAR, Default::default())?;
        let groups = || times.as_chunks::<2>().0.iter().zip(tops.as_chunks::<2>().0);
        // The slopes get a pass of their own, so that nothing waits for a division.
        for ((_, own_slope), (times, tops)) in self.stretches.iter_mut().zip(groups()) {
            *own_slope = trend(simd, 2, &leaves(simd, times, tops));
        }
        for (stretch, (times, tops)) in self.stretches.iter_mut().zip(groups()) {
            let (span, leaves) = ([times[0][0], times[1][LEAF - 1]], leaves(simd, times, tops));
            let (own_slope, height) = (stretch.1, intercept(simd, time, slope, 2, &leaves));
            let own =
                Point { time: span[0], height: intercept(simd, span[0], own_slope, 2, &leaves) };
            let line = BoundingLine::along(simd, span, own, own_slope);
            *stretch = (line.or(simd, Point { time, height }, slope), height);
        }
        Ok((time, slope))
    }

    /// Joins each two neighbouring stretches of this width.
    #[inline(never)]
    fn join_stretches<S: Simd>(
        &mut self,
        simd: S,
        task: &Task,
        len: usize,
        width: usize,
    ) -> Result<()> {
        let Self { samples, shortlists, stretches, bounds, .. } = self;
        let (pairs, scale) = (stretches.as_chunks::<2>().0, width.trailing_zeros());
        let early = pairs.len() * width;
        vectorized!(simd, {
            for (side, (shortlist, count)) in
                shortlists.iter_mut().zip([early, early.min(len - early)]).enumerate()
            {
                let all = samples.candidates(side);
                // A side has every second stretch.
                let place = |index: usize| NEAR + index + (index >> scale << scale) + side * width;
                shortlist.selection.mark(
                    count,
                    #[inline(always)]
                    |first| {
                        let (BoundingLine(ends), _) = &pairs[first >> scale][1 - side];
                        all.pass_under_any(simd, place(first), ends)
                    },
                )?;
                shortlist.selection.list(simd, place)?;
                shortlist.copy_listed(simd, all)?;
            }
            Ok(())
        })?;
        let before = shortlists.each_ref().map(|shortlist| &shortlist.selection.before[..]);
        let start =
            |pair: usize| before.map(|before| before[(pair * width / GROUP).min(before.len() - 1)]);
        bounds.clear();
        extend(bounds, (0..pairs.len() + 1).map(start))?;
        let lists = shortlists.each_ref().map(Shortlist::candidates);
        let batch = Batch { lists, bounds, first_place: NEAR as u32, scale: scale + 1 };
        samples.link(simd, task, batch)?;
        if width > WORD {
            batch.long_lists().try_for_each(|lists| lists::link(simd, task, lists, samples))?;
        }
        Ok(())
    }
}

#[inline(always)]
fn leaves<S: Simd>(simd: S, times: &[[f64; LEAF]], tops: &[[f64; LEAF]]) -> impl Leaves<S> {
    #[inline(always)]
    move |leaf: usize| [f64x8::load_array(simd, times[leaf]), f64x8::load_array(simd, tops[leaf])]
}
