//! Lattices of any step: the greatest common divisor of the differences, up to rounding.

use serde::{Deserialize, Serialize};

use super::Lattice;
use super::bits::{greatest, inherited_rounding, least, single};
use super::scan::{Guess, Outcome};

/// No value within reach moves by more than this share of a step.
const MOST_MOVED: f64 = 1.0 / 12.0;
/// A step is divided only if a value at random would fit the result this rarely.
const CHANCE: f64 = 1.0 / 64.0;
const MOST_PARTS: f64 = 65536.0;
/// Dividing a smaller step could overflow the steps in one unit.
const LEAST_STEP: f64 = 1e-280;
/// More steps could overflow, once the step is divided.
const MOST_STEPS: f64 = 1e200;
/// A value this many steps away may be an outlier.
pub(super) const FAR: f64 = 1024.0;
/// From this many steps on, half a step is less than the rounding of a 32-bit float.
const VERY_FAR: f64 = (1 << 22) as f64;

/// A common divisor of the values' distances from one of them.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct CommonStep {
    origin: f64,
    /// Steps in one unit.
    scale: f64,
    /// The step was measured over this many, and is trusted to twice as far.
    reach: f64,
    /// Values too far away to tell whether they are on the lattice.
    outliers: usize,
}

impl CommonStep {
    pub(super) fn new(origin: f64, step: f64, reach: f64) -> Option<Self> {
        let scale = step.recip();
        (scale.is_normal() && step > LEAST_STEP).then_some(Self {
            origin,
            scale,
            reach,
            outliers: 0,
        })
    }

    pub(super) fn lattice(&self) -> Lattice {
        Lattice { origin: self.origin, scale: self.scale, base: 0.0 }
    }

    /// Whether the value is within reach, and no more than `error` from the lattice.
    #[inline(always)]
    pub(super) fn holds(&self, value: f64, error: f64) -> bool {
        let steps = (value - self.origin) * self.scale;
        let whole = steps.round_ties_even();
        ((steps - whole).abs() <= least(error * self.scale, MOST_MOVED))
            & (whole.abs() <= 2.0 * self.reach)
    }

    /// Measures the step anew, or divides it, so that the lattice holds the value.
    #[inline(always)]
    pub(super) fn admit(&mut self, value: f64, error: f64, row: usize) -> Outcome {
        let distance = value - self.origin;
        let steps = (distance * self.scale).abs();
        if steps.is_nan() || steps > MOST_STEPS {
            return Outcome::Refuted;
        }
        let doubt = error * self.scale * greatest(steps / (2.0 * self.reach), 1.0);
        let fits = (steps - steps.round_ties_even()).abs() <= least(doubt, MOST_MOVED);
        let beyond_telling = doubt > 0.25 || (!fits && steps >= VERY_FAR);
        if beyond_telling && steps >= greatest(FAR, 16.0 * self.reach) {
            self.outliers += 1;
            return if self.outliers <= 2 + row / 64 { Outcome::Kept } else { Outcome::Refuted };
        }
        let Some(parts) = (if fits { Some(1.0) } else { denominator(steps, doubt) }) else {
            return Outcome::Refuted;
        };
        let whole = (steps * parts).round_ties_even();
        (self.scale, self.reach) = (self.scale * parts, self.reach * parts);
        if whole > self.reach {
            (self.scale, self.reach) = (whole / distance.abs(), whole);
        }
        // A better step may count an outlier differently.
        if fits && self.outliers == 0 { Outcome::Kept } else { Outcome::Changed }
    }
}

/// The denominator of the simplest fraction within `doubt` of `ratio`, by Euclid's algorithm.
#[inline(always)]
fn denominator(ratio: f64, doubt: f64) -> Option<f64> {
    let (mut larger, mut remainder) = (1.0, ratio - ratio.floor());
    let (mut before, mut parts) = (0.0, 1.0);
    loop {
        let quotient = (larger / remainder).floor();
        (larger, remainder) = (remainder, larger - quotient * remainder);
        (before, parts) = (parts, before + quotient * parts);
        if !(parts <= MOST_PARTS && parts * parts * doubt <= CHANCE) {
            return None;
        }
        if remainder <= parts * doubt {
            return Some(parts);
        }
    }
}

/// A divisor that values miss by no more than their own bits show they were rounded. Noise on a
/// steep line fills all bits, and so is kept.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Rounded(pub CommonStep);

impl Rounded {
    pub(super) fn new([first, second]: [f64; 2]) -> Option<Self> {
        // An outlier as the origin would lend its rounding to all other values.
        let (origin, other) =
            if first.abs() <= second.abs() { (first, second) } else { (second, first) };
        let rounded = Self(CommonStep::new(origin, (other - origin).abs(), 1.0)?);
        (rounded.error(other) * rounded.0.scale < 0.5).then_some(rounded)
    }

    /// Allows for the value, the origin and the step.
    #[inline(always)]
    fn error(&self, value: f64) -> f64 {
        let origin = self.0.origin;
        let singles = (single(value) == value) & (single(origin) == origin);
        let precision = if singles { f32::EPSILON.into() } else { f64::EPSILON };
        let own = precision * greatest(value.abs(), origin.abs());
        4.0 * greatest(own, inherited_rounding(value - origin))
    }
}

impl Guess for Rounded {
    #[inline(always)]
    fn agrees(&self, value: f64) -> bool {
        self.0.holds(value, self.error(value))
    }

    #[inline(always)]
    fn revise(&mut self, value: f64, row: usize) -> Outcome {
        self.0.admit(value, self.error(value), row)
    }
}
