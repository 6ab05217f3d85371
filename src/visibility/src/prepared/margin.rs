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
    /// z-score, and still carry the rounding of their former size. It is a small share of the
    /// resolution, which is given as a power of two.
    pub(super) fn of_floats(resolution: Option<i32>) -> Self {
        let step = resolution.map(|exponent| 2f64.powi(exponent)).filter(|step| step.is_finite());
        Self { relative: ROUNDING, absolute: 1e-8 * step.unwrap_or(0.0), ..Self::default() }
    }

    /// For integers, which lie on a line or miss it by at least `gap`. The result is exact at any size.
    pub(super) fn of_integers(largest: f64, gap: f64) -> Self {
        // Half the gap settles every tie, as long as it dwarfs the rounding of the slopes.
        if largest < gap * SETTLED_BELOW {
            return Self { absolute: gap / 2.0, ..Self::default() };
        }
        let rounded = if largest < EXACT_BELOW { 0.0 } else { ROUNDING * largest };
        Self { relative: 0.0, absolute: -4.0 * rounded, slack: 8.0 * ROUNDING, regained: gap / 2.0 }
    }

    /// How steeply a top at this slope blocks. `nearness` is one over the time to it.
    #[inline(always)]
    pub(crate) fn blocker<S: Simd>(&self, slope: f64x8<S>, nearness: f64x8<S>) -> f64x8<S> {
        if self.needs_sifting() {
            slope + (nearness * self.regained - slope.abs() * self.slack)
        } else {
            slope
        }
    }

    /// Whether the edges found are only candidates, for integer arithmetic to settle.
    pub(crate) fn needs_sifting(&self) -> bool {
        self.slack > 0.0
    }
}
