//! Finds the proposed edges that the definition might reject, and asks it.
//!
//! In a join, a horizon is raised only by samples that are seen. But the top of a hidden sample may
//! stand above the ray, by at most its width, and hide a next one whose top stands higher still.
//! Over such a chain the horizon is too low by at most the sum of width / distance. An edge whose
//! clearance exceeds that is certain. Others are rare, unless steps are as small as the rounding.

use std::ops::Range;
use std::sync::atomic::Ordering;

use fearless_simd::{f64x8, prelude::*};
use visiplex_runtime::{Error, Result};

use super::Task;
use super::hull::Outline;
use super::line::higher;
use super::samples::Samples;
use crate::predicate::{SLACK, clearance, sees_past};
use crate::prepared::{Axis, LEAF, Prepared, ROUNDING, load};

/// Rows that may be read to settle doubts, for each row. Past that, the sweep is the quicker.
pub(super) const BUDGET: isize = 256;
/// What it costs to bound the error of one pair, in rows read.
const BOUND_COST: usize = 64;

/// The extremes of a stretch, which bound the error of any horizon in it.
#[derive(Clone, Copy)]
pub(super) struct Doubt {
    /// The greatest height, and the greatest of minus the heights.
    extremes: [f64; 2],
    /// The greatest width of an interval, less the part that grows with its height.
    width: f64,
    /// One over the shortest step of time. Zero for integers, which are never in doubt.
    nearness: f64,
}

impl Default for Doubt {
    fn default() -> Self {
        Self { extremes: [f64::NEG_INFINITY; 2], width: 0.0, nearness: 0.0 }
    }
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
        let none = f64x8::splat(simd, f64::INFINITY);
        let (mut highest, mut lowest) = (-none, none);
        for (bottoms, tops) in bottoms[places.clone()]
            .as_chunks()
            .0
            .iter()
            .zip(samples.tops()[places.clone()].as_chunks().0)
        {
            highest = highest.max(f64x8::load_array(simd, *tops));
            lowest = lowest.min_precise(f64x8::load_array(simd, *bottoms));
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
        Self {
            extremes: [highest.reduce_max(), -lowest.reduce_min()],
            width,
            nearness: shortest.reduce_min().recip(),
        }
    }

    /// Of two stretches together.
    pub(super) fn and(self, other: Self) -> Self {
        Self {
            extremes: [0, 1].map(|end| self.extremes[end].max(other.extremes[end])),
            width: self.width.max(other.width),
            nearness: self.nearness.max(other.nearness),
        }
    }

    /// A slope that exceeds the error of every horizon. No harmonic sum over rows reaches 24.
    #[inline(always)]
    pub(super) fn slope(self) -> f64 {
        let [high, low] = self.extremes;
        24.0 * self.nearness * self.link(high.max(low).max(0.0), (high + low).max(0.0))
    }

    /// The same, if edges may also start at these rows.
    #[inline(always)]
    pub(super) fn with_steps_after(self, prepared: &Prepared, rows: &[u32]) -> Self {
        if self.nearness == 0.0 || matches!(prepared.axis, Axis::Even) {
            return self;
        }
        let step = |&row: &u32| prepared.time(0, row as usize + 1) - prepared.time(0, row as usize);
        let shortest = rows.iter().map(step).fold(f64::INFINITY, f64::min);
        Self { nearness: self.nearness.max(shortest.recip()), ..self }
    }

    /// A slope that exceeds the error of horizons that allow for hidden samples too, on an edge from
    /// the stretch to this height. That error is only rounding.
    #[inline(always)]
    pub(super) fn rounding(self, height: f64) -> f64 {
        let [high, low] = self.extremes;
        4.0 * SLACK * self.nearness * higher(higher(high - height, height + low), 0.0)
    }

    /// The height that one link of a chain may hide, under a line of this magnitude and rise.
    #[inline(always)]
    fn link(self, magnitude: f64, rise: f64) -> f64 {
        self.width + 3.0 * ROUNDING * magnitude + 2.0 * SLACK * rise
    }

    /// Whether two rows are linked, given the lesser clearance of each over the other's ray.
    #[inline(always)]
    pub(super) fn settle<S: Simd>(
        self,
        simd: S,
        task: &Task,
        [earlier, later]: [usize; 2],
        lesser_clearance: f64,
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
        task.spend(BOUND_COST)?;
        if lesser_clearance > time(earlier, later) * harmonic * link {
            return Ok(true);
        }
        // Only a block, and then only a leaf, that comes near the line of sight can block it.
        let slope = (b - a) / time(earlier, later);
        let height = |row| a + slope * time(earlier, row);
        let first = task.outlines.partition_point(|outline| outline.rows.end <= earlier);
        for Outline { rows, vertices } in
            task.outlines[first..].iter().take_while(|outline| outline.rows.start < later)
        {
            let inside = earlier < rows.start && rows.end <= later;
            task.spend(LEAF)?;
            if inside && vertices.iter().all(|&(row, top)| top + link < height(row)) {
                continue;
            }
            let leaves = earlier.max(rows.start) / LEAF..later.min(rows.end).div_ceil(LEAF);
            task.spend(leaves.len() * LEAF)?;
            let start = prepared.time(rows.start, earlier);
            for leaf in leaves {
                let (run, tops) =
                    (prepared.times(simd, rows.start, leaf) - start, prepared.tops(simd, leaf));
                let is_near =
                    clearance(f64x8::splat(simd, slope), run, tops - a).simd_gt(-link).any_true();
                if is_near && !sees_past(simd, prepared, [earlier, later], leaf) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

impl Task<'_> {
    /// Whether two rows are linked by the definition, if only these leaves can block them.
    #[inline(always)]
    pub(super) fn sees<S: Simd>(
        &self,
        simd: S,
        rows: [usize; 2],
        leaves: impl Iterator<Item = usize>,
    ) -> Result<bool> {
        for leaf in leaves {
            self.spend(LEAF)?;
            if !sees_past(simd, self.prepared, rows, leaf) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Spends the whole budget.
    pub(super) fn give_up(&self) {
        self.budget.store(-1, Ordering::Relaxed);
    }

    /// Takes so many rows from the budget, and stops the task once that is spent.
    pub(super) fn spend(&self, rows: usize) -> Result<()> {
        let left = self.budget.fetch_sub(rows as isize, Ordering::Relaxed);
        if left < 0 { Err(Error::Stopped) } else { self.run.check() }
    }
}
