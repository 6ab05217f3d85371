//! What the bits of a float tell of the rounding that made it.

/// Halves, quarters and so on down to this size are taken as meant, and not as rounding.
const FINEST_FRACTION: f64 = 1.0 / 1024.0;

/// The worth of the lowest bit that is set.
#[inline(always)]
pub(super) fn lowest_bit(value: f64) -> f64 {
    let bits = value.abs().to_bits();
    value.abs() - f64::from_bits(bits & bits.wrapping_sub(1))
}

/// The rounding that a value may carry. A difference of larger numbers ends in zeros, from the
/// place of their last bit down, and so does a widened 32-bit float.
#[inline(always)]
pub(super) fn inherited_rounding(value: f64) -> f64 {
    least(lowest_bit(value), FINEST_FRACTION)
}

/// The nearest 32-bit float.
#[inline(always)]
pub(super) fn single(value: f64) -> f64 {
    f64::from(value as f32)
}

/// The distance to the next float of the narrowest type that holds the value.
pub(super) fn spacing(value: f64) -> f64 {
    let power_of_two = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
    power_of_two * if single(value) == value { f32::EPSILON.into() } else { f64::EPSILON }
}

/// Like `f64::min`, in one instruction.
#[inline(always)]
pub(super) fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// Like `f64::max`, in one instruction.
#[inline(always)]
pub(super) fn greatest(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
