//! Who sees whom, in floating point.
//!
//! Rounding bends straight lines, so an exact test on binary values gets decimal data wrong, and a
//! fixed tolerance depends on units. Instead each sample is a tiny interval, and **a sees b when
//! the line between their bottoms passes strictly above every top between them**.

use fearless_simd::{f64x8, prelude::*};

use crate::series::EXACT_BELOW;

/// The rounding that a few operations leave in a float, as a share of its size.
pub(crate) const ROUNDING: f64 = 2.0 * f64::EPSILON;

/// Floats settle the ties of integers whose range times their duration is below this.
pub(super) const SETTLED_BELOW: f64 = EXACT_BELOW / 128.0;

/// The size of the intervals.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Margin {
    /// An interval reaches this share of its value above and below it.
    pub relative: f64,
    /// Its top lies this much higher still.
    pub absolute: f64,
    /// Blockers lose this share of their slope, so that doubtful edges come through.
    pub slack: f64,
    /// They then regain this height, or every two samples on a straight line would be in doubt.
    pub regained: f64,
}

impl Margin {
    /// For floats. The absolute part covers values that were shifted close to zero, as by a
    /// z-score, and still carry the rounding of their former size.
    pub(crate) fn of_floats(survey: &Survey) -> Self {
        let resolution = if survey.resolution.is_finite() { survey.resolution } else { 0.0 };
        Self { relative: ROUNDING, absolute: 1e-8 * resolution, ..Self::default() }
    }

    /// For integers, which lie on a line or miss it by at least `gap`. The result is exact at any size.
    pub(crate) fn of_integers(survey: &Survey, gap: f64) -> Self {
        // Half the gap settles every tie, as long as it dwarfs the rounding of the slopes.
        if survey.largest < gap * SETTLED_BELOW {
            return Self { absolute: gap / 2.0, ..Self::default() };
        }
        let rounded = if survey.largest < EXACT_BELOW { 0.0 } else { ROUNDING * survey.largest };
        Self { relative: 0.0, absolute: -4.0 * rounded, slack: 8.0 * ROUNDING, regained: gap / 2.0 }
    }

    /// Whether the edges found are only candidates, for integer arithmetic to settle.
    pub(crate) fn needs_sifting(&self) -> bool {
        self.slack > 0.0
    }
}

/// The sizes in a stretch of heights. NaN is passed over.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Survey {
    /// The largest magnitude.
    pub largest: f64,
    /// The smallest step between neighbours that is not zero.
    pub resolution: f64,
    first: f64,
    last: f64,
}

impl Default for Survey {
    fn default() -> Self {
        Self { largest: 0.0, resolution: f64::INFINITY, first: f64::NAN, last: f64::NAN }
    }
}

impl Survey {
    #[inline(always)]
    pub(crate) fn of<S: Simd>(simd: S, heights: &[f64]) -> Self {
        let mut survey = Self::default();
        // Blocks overlap by one height, so each step lies within one.
        for start in (0..heights.len()).step_by(64) {
            let block = &heights[start..heights.len().min(start + 65)];
            survey = match block.try_into().ok().and_then(|block| Self::of_full(simd, block)) {
                Some(full) => survey.then(full),
                None => block.iter().fold(survey, |so_far, &height| so_far.and(height)),
            };
        }
        survey
    }

    /// `None` if a height is missing or infinite.
    #[inline(always)]
    fn of_full<S: Simd>(simd: S, block: &[f64; 65]) -> Option<Self> {
        let none = f64x8::splat(simd, f64::INFINITY);
        let (mut resolution, mut largest) = (none, f64x8::splat(simd, block[0].abs()));
        let mut total = f64x8::splat(simd, 0.0);
        for start in (0..64).step_by(8) {
            let later = f64x8::from_slice(simd, &block[start + 1..start + 9]);
            let step = (later - f64x8::from_slice(simd, &block[start..start + 8])).abs();
            resolution = resolution.min(step.simd_eq(0.0).select(none, step));
            largest = largest.max(later.abs());
            total += step;
        }
        total.simd_lt(none).all_true().then_some(Self {
            largest: largest.reduce_max(),
            resolution: resolution.reduce_min(),
            first: block[0],
            last: block[64],
        })
    }

    #[inline(always)]
    fn and(self, height: f64) -> Self {
        if height.is_nan() {
            return self;
        }
        self.then(Self { largest: height.abs(), first: height, last: height, ..Self::default() })
    }

    /// The survey of this stretch followed by another.
    #[inline(always)]
    pub(crate) fn then(self, next: Self) -> Self {
        let least = |a: f64, b: f64| if b < a { b } else { a };
        let step = (next.first - self.last).abs();
        let step = if step > 0.0 { step } else { f64::INFINITY };
        Self {
            largest: if next.largest > self.largest { next.largest } else { self.largest },
            resolution: least(self.resolution, least(next.resolution, step)),
            first: if self.first.is_nan() { next.first } else { self.first },
            last: if next.last.is_nan() { self.last } else { next.last },
        }
    }

    /// The power of two by which to scale, so that no slope overflows and no margin underflows.
    pub(crate) fn rescaling(&self) -> i32 {
        const HUGE: f64 = 1e270;
        const TINY: f64 = 1e-240;
        if self.largest > HUGE || (self.resolution < TINY && self.largest < HUGE / 1e30) {
            (((HUGE / 1e15).log2() - self.largest.log2()) as i32).min(1000)
        } else {
            0
        }
    }
}
