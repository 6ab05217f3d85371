//! The arithmetic of the halfway level, for exact integers and for rounded floats.

/// A sample's value. Floats must be finite.
pub trait Height: Copy + PartialOrd + Send + Sync {
    /// The middle of two values. Integers round down, which keeps `value > middle` exact.
    fn middle(self, other: Self) -> Self;

    /// This level, raised past the rounding that the `parts` it was computed from may carry.
    fn past_rounding(self, parts: [Self; 3]) -> Self;
}

impl Height for i64 {
    fn middle(self, other: Self) -> Self {
        (self & other) + ((self ^ other) >> 1)
    }

    fn past_rounding(self, _: [Self; 3]) -> Self {
        self
    }
}

impl Height for f64 {
    fn middle(self, other: Self) -> Self {
        self.midpoint(other)
    }

    // 0.3 must lie on the level between 0.1 and 0.5, as 3 does between 1 and 5. The second term
    // covers data that was centred, whose rounding is large beside its values.
    fn past_rounding(self, parts: [Self; 3]) -> Self {
        let size = parts.map(f64::abs).into_iter().fold(0.0, f64::max);
        self + 4.0 * f64::EPSILON * size + 1e-8 * (parts[0] - self).abs()
    }
}
