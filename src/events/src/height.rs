//! The arithmetic of the halfway level, for exact integers and for rounded floats.

/// A sample's value. Floats must be finite.
pub trait Height: Copy + PartialOrd + Send + Sync {
    /// The middle of two values, rounded down, which keeps `value > middle` exact.
    fn middle(self, other: Self) -> Self;

    /// The error that any of these values may carry, however close to zero it is.
    fn blur(heights: &[Self]) -> Self;

    /// This level, raised past `blur` and the rounding of the `parts` that it was computed from.
    fn past_rounding(self, parts: [Self; 3], blur: Self) -> Self;
}

impl Height for i64 {
    fn middle(self, other: Self) -> Self {
        (self & other) + ((self ^ other) >> 1)
    }

    fn blur(_: &[Self]) -> Self {
        0
    }

    fn past_rounding(self, _: [Self; 3], _: Self) -> Self {
        self
    }
}

impl Height for f64 {
    fn middle(self, other: Self) -> Self {
        let nearest = self.midpoint(other);
        if nearest - self > other - nearest { nearest.next_down() } else { nearest }
    }

    // Values that were centred, as by a z-score, keep the rounding of their former size.
    fn blur(heights: &[Self]) -> Self {
        let steps = heights.windows(2).map(|pair| (pair[1] - pair[0]).abs());
        let least = |least: f64, step: f64| if step < least && step > 0.0 { step } else { least };
        let resolution = steps.fold(f64::INFINITY, least);
        if resolution.is_finite() { 1e-8 * resolution } else { 0.0 }
    }

    // 0.3 must lie on the level between 0.1 and 0.5, as 3 does between 1 and 5.
    fn past_rounding(self, parts: [Self; 3], blur: Self) -> Self {
        self + blur + 4.0 * f64::EPSILON * parts.map(f64::abs).into_iter().fold(0.0, f64::max)
    }
}
