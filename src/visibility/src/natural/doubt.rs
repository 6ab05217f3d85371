//! Finds the proposed edges that the definition might reject, and asks it.
//!
//! A horizon is raised only by samples that are seen. But the top of a hidden sample may stand
//! above the ray, by at most its width, and hide a next one whose top stands higher still. Over
//! such a chain the horizon is too low by at most the sum of width / distance. An edge whose
//! clearance exceeds that is certain. Others are rare, unless steps are as small as the rounding.

use std::ops::Range;
use std::sync::atomic::Ordering;

use fearless_simd::{f64x8, prelude::*};
use visiplex_runtime::{Error, Result};

use super::Task;
use super::samples::Samples;
use crate::predicate::{self, SLACK};
use crate::prepared::{Axis, LEAF, Prepared, ROUNDING, load};

/// Rows that may be read to settle doubts, for each row. Past that, the sweep is the quicker.
pub(super) const BUDGET: isize = 128;
/// What it costs to bound the error of one pair, in rows read.
const BOUND_COST: usize = 64;

/// The extremes of a stretch, which bound the error of any horizon in it.
#[derive(Clone, Copy, Default)]
pub(super) struct Doubt {
    /// The greatest magnitude of a height. Zero for integers, which are never in doubt.
    largest: f64,
    /// The greatest width of an interval, less the part that grows with its height.
    width: f64,
    /// One over the shortest step of time.
    nearness: f64,
}

impl Doubt {
    /// Of some rows, which fill these places of `samples`.
    #[inline(always)]
    pub(super) fn of<S: Simd>(
        simd: S,
        prepared: &Prepared,
        rows: &Range<usize>,
        samples: &Samples,
        places: Range<usize>,
    ) -> Self {
        if prepared.margin.relative == 0.0 {
            return Self::default();
        }
        let (times, bottoms) = (samples.times(), samples.bottoms());
        let (mut largest, none) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, f64::INFINITY));
        for leaf in bottoms[places.clone()].as_chunks::<LEAF>().0 {
            let magnitudes = f64x8::load_array(simd, *leaf).abs();
            largest = magnitudes.simd_gt(largest).select(magnitudes, largest);
        }
        let mut shortest = f64x8::splat(simd, 1.0);
        if !matches!(prepared.axis, Axis::Even) {
            shortest = none;
            for first in places.step_by(LEAF) {
                let steps = load(simd, times, first + 1) - load(simd, times, first);
                shortest = shortest.min(steps.simd_gt(0.0).select(steps, none));
            }
        }
        let width = prepared.widest_fixed_margin(rows.clone());
        Self { largest: largest.reduce_max(), width, nearness: shortest.reduce_min().recip() }
    }

    /// Of two stretches together.
    pub(super) fn and(self, other: Self) -> Self {
        Self {
            largest: self.largest.max(other.largest),
            width: self.width.max(other.width),
            nearness: self.nearness.max(other.nearness),
        }
    }

    /// A slope that exceeds the error of every horizon. No harmonic sum over rows reaches 24.
    #[inline(always)]
    pub(super) fn slope(self) -> f64 {
        24.0 * self.nearness * self.link(self.largest, 2.0 * self.largest)
    }

    /// The height that one link of a chain may hide, under a line of this magnitude and rise.
    #[inline(always)]
    fn link(self, magnitude: f64, rise: f64) -> f64 {
        self.width + 3.0 * ROUNDING * magnitude + 4.0 * SLACK * rise
    }

    /// Whether two rows are linked, given the lesser clearance of each over the other's ray.
    /// Stops the task once its budget is spent.
    #[inline(always)]
    pub(super) fn settle<S: Simd>(
        self,
        simd: S,
        task: &Task,
        [earlier, later]: [usize; 2],
        clearance: f64,
    ) -> Result<bool> {
        let (prepared, apart) = (task.prepared, later - earlier);
        let time = |from, to| prepared.time(from, to) - prepared.time(from, from);
        // The 2ᵏ rows from the 2ᵏth on are each at least as far away as that one.
        let harmonic: f64 = (0..=apart.ilog2())
            .map(|k| 1 << k)
            .map(|rows| rows as f64 / time(earlier, earlier + rows).min(time(later - rows, later)))
            .sum();
        let [a, b] = [earlier, later].map(|row| prepared.heights[row]);
        let link = self.link(a.abs().max(b.abs()), (a - b).abs());
        let certain = clearance > time(earlier, later) * harmonic * link;
        let cost = BOUND_COST + if certain { 0 } else { apart };
        if task.budget.fetch_sub(cost as isize, Ordering::Relaxed) < 0 {
            return Err(Error::Stopped);
        }
        task.run.check()?;
        Ok(certain || predicate::sees(simd, prepared, earlier, later))
    }
}
