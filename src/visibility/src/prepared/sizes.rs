//! The largest height and the smallest step, which set the margin of floats.

use fearless_simd::{dispatch, f64x8, prelude::*};
use serde::{Deserialize, Serialize};
use visiplex_runtime::{Result, Run, pieces};

use crate::lattice::Held;

/// The resolution is rounded down to a multiple of this many bits, so that it seldom changes.
const BITS_A_LEVEL: i32 = 4;
/// A step this many bits below the largest height is too fine to call for a margin of its own.
const FINEST_BITS: i32 = 32;
/// Rows that [`Resolution`] measures together.
const TOGETHER: usize = 4 * 64 + 1;

/// The sizes in a stretch of heights. NaN is passed over.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) struct Sizes {
    /// The largest magnitude.
    pub largest: f64,
    /// The smallest step between neighbours that is not zero.
    smallest_step: f64,
    first: f64,
    last: f64,
}

impl Default for Sizes {
    fn default() -> Self {
        Self { largest: 0.0, smallest_step: f64::INFINITY, first: f64::NAN, last: f64::NAN }
    }
}

impl Sizes {
    #[inline(always)]
    pub(super) fn of<S: Simd>(simd: S, heights: &[f64]) -> Self {
        let mut sizes = Self::default();
        // Groups overlap by one height, so each step lies within one.
        let mut rest = heights;
        while let Some(group) = rest.first_chunk::<65>() {
            sizes = sizes.then(Self::of_full(simd, group).unwrap_or_else(|| Self::of_any(group)));
            rest = &rest[64..];
        }
        while let Some(group) = rest.first_chunk::<9>() {
            sizes = sizes.then(Self::of_full(simd, group).unwrap_or_else(|| Self::of_any(group)));
            rest = &rest[8..];
        }
        sizes.then(Self::of_any(rest))
    }

    /// `None` if a height is missing or infinite.
    #[inline(always)]
    fn of_full<S: Simd, const N: usize>(simd: S, group: &[f64; N]) -> Option<Self> {
        let none = f64x8::splat(simd, f64::INFINITY);
        let (mut smallest, mut largest) = (none, f64x8::splat(simd, group[0].abs()));
        let mut total = f64x8::splat(simd, 0.0);
        for start in (0..N - 1).step_by(8) {
            let later = f64x8::from_slice(simd, &group[start + 1..start + 9]);
            let step = (later - f64x8::from_slice(simd, &group[start..start + 8])).abs();
            smallest = smallest.min(step.simd_eq(0.0).select(none, step));
            largest = largest.max(later.abs());
            total += step;
        }
        total.simd_lt(none).all_true().then_some(Self {
            largest: largest.reduce_max(),
            smallest_step: smallest.reduce_min(),
            first: group[0],
            last: group[N - 1],
        })
    }

    #[inline(always)]
    fn of_any(heights: &[f64]) -> Self {
        heights.iter().fold(Self::default(), |sizes, &height| sizes.and(height))
    }

    #[inline(always)]
    fn and(self, height: f64) -> Self {
        if height.is_nan() {
            return self;
        }
        self.then(Self { largest: height.abs(), first: height, last: height, ..Self::default() })
    }

    /// The sizes of this stretch followed by another.
    #[inline(always)]
    pub(super) fn then(self, next: Self) -> Self {
        let least = |a: f64, b: f64| if b < a { b } else { a };
        let step = (next.first - self.last).abs();
        let step = if step > 0.0 { step } else { f64::INFINITY };
        Self {
            largest: if next.largest > self.largest { next.largest } else { self.largest },
            smallest_step: least(self.smallest_step, least(next.smallest_step, step)),
            first: if self.first.is_nan() { next.first } else { self.first },
            last: if next.last.is_nan() { self.last } else { next.last },
        }
    }

    /// A power of two within 16 times of the smallest step, as its exponent. It only ever falls,
    /// and at most eight times before it is `None` for good.
    #[inline(always)]
    pub(super) fn resolution(&self) -> Option<i32> {
        let coarse = self.smallest_step > self.largest * 2f64.powi(-FINEST_BITS);
        let exponent = match (self.smallest_step.to_bits() >> 52) as i32 {
            0 => self.smallest_step.to_bits().ilog2() as i32 - 1074,
            biased => biased - 1023,
        };
        coarse.then_some(exponent - exponent.rem_euclid(BITS_A_LEVEL))
    }

    /// The power of two by which to scale, so that no slope overflows and no margin underflows.
    pub(super) fn rescaling(&self) -> i32 {
        const HUGE: f64 = 1e270;
        const TINY: f64 = 1e-240;
        if self.largest > HUGE || (self.smallest_step < TINY && self.largest < HUGE / 1e30) {
            let exponent = (((HUGE / 1e15).log2() - self.largest.log2()) as i32).min(1000);
            exponent - exponent.rem_euclid(BITS_A_LEVEL)
        } else {
            0
        }
    }
}

/// Follows the resolution of values as they arrive.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Resolution {
    pub(super) sizes: Sizes,
    rows: usize,
    changed: usize,
}

impl Resolution {
    /// Reads the rows that are new. Returns the last row that changed the resolution.
    pub(crate) fn read(&mut self, held: Held, run: Run) -> Result<usize> {
        let (mut buffer, mut last_change) = ([0.0; TOGETHER], None);
        for rows in pieces(self.rows..held.end(), TOGETHER) {
            run.check()?;
            let before = self.sizes;
            self.sizes = before.then(dispatch!(run.level, simd => Sizes::of(simd, held.floats(rows.clone(), &mut buffer))));
            if self.sizes.resolution() != before.resolution() {
                last_change = Some((before, rows));
            }
        }
        if let Some((mut sizes, rows)) = last_change {
            let last = self.sizes.resolution();
            let place = held.floats(rows.clone(), &mut buffer).iter().position(|&value| {
                sizes = sizes.and(value);
                sizes.resolution() == last
            });
            self.changed = rows.start + place.unwrap_or(0);
        }
        self.rows = held.end();
        Ok(self.changed)
    }
}
