//! Bounding lines. One lies above a set of samples, so a ray that clears both its ends sees none.

use fearless_simd::{f64x2, f64x8, prelude::*};

use crate::predicate::SLACK;

/// A slope is estimated from this many pairs of leaves. A poor one costs only time.
const SAMPLE: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Point {
    pub time: f64,
    pub height: f64,
}

impl Point {
    /// Whether this lies above the line through two others, the earlier one first.
    #[inline(always)]
    pub(super) fn is_above(self, [a, b]: [Self; 2]) -> bool {
        (self.height - a.height) * (b.time - a.time) > (b.height - a.height) * (self.time - a.time)
    }
}

/// Gives the times and heights of a leaf of eight samples. Missing samples are at minus infinity.
pub(super) trait Leaves<S: Simd>: Fn(usize) -> [f64x8<S>; 2] {}
impl<S: Simd, F: Fn(usize) -> [f64x8<S>; 2]> Leaves<S> for F {}

/// The slope from the first half of `count` leaves to the second.
#[inline(always)]
pub(super) fn trend<S: Simd>(simd: S, count: usize, leaves: &impl Leaves<S>) -> f64 {
    let zero = f64x8::splat(simd, 0.0);
    let (mut rise, mut run, mut leaf) = (zero, zero, 0);
    while leaf < count / 2 {
        let ([before, low], [after, high]) = (leaves(leaf), leaves(leaf + count.div_ceil(2)));
        let present = (high - low).abs().simd_lt(f64::INFINITY);
        rise += present.select(high - low, zero);
        run += present.select(after - before, zero);
        leaf += count.div_ceil(2 * SAMPLE);
    }
    rise.reduce_sum() / higher(run.reduce_sum(), f64::MIN_POSITIVE)
}

/// The trend, or zero if that fits as well. Many series keep returning to one ceiling,
/// and a line that is not quite level lets all rays along it through.
#[inline(always)]
pub(super) fn best_slope<S: Simd>(simd: S, count: usize, leaves: &impl Leaves<S>) -> f64 {
    if count < 2 {
        return 0.0;
    }
    let (slope, step) = (trend(simd, count, leaves), count.div_ceil(2 * SAMPLE));
    let (start, end) = (leaves(0)[0][0], leaves(count - 1)[0][0]);
    let mut highest = [f64x8::splat(simd, f64::NEG_INFINITY); 2];
    for leaf in (0..count).step_by(step) {
        let [times, heights] = leaves(leaf);
        let tilted = heights - (times - start.midpoint(end)) * slope;
        highest = [highest[0].max(heights), highest[1].max(tilted)];
    }
    if highest[1].reduce_max() < highest[0].reduce_max() { slope } else { 0.0 }
}

/// The height at `start` of the lowest line with this slope over `count` leaves.
#[inline(always)]
pub(super) fn intercept<S: Simd>(
    simd: S,
    start: f64,
    slope: f64,
    count: usize,
    leaves: &impl Leaves<S>,
) -> f64 {
    let mut highest = f64x8::splat(simd, f64::NEG_INFINITY);
    for leaf in 0..count {
        let [times, heights] = leaves(leaf);
        highest = highest.max(heights - (times - start) * slope);
    }
    highest.reduce_max()
}

/// A line, by its ends. It tilts with the samples, so a trend hides as much as a level stretch.
/// Over no sample its heights are NaN.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BoundingLine(pub [Point; 2]);

impl BoundingLine {
    /// The part within `span` of the line from `origin`, raised past any error of rounding.
    #[inline(always)]
    pub(super) fn along<S: Simd>(simd: S, span: [f64; 2], origin: Point, slope: f64) -> Self {
        let rises = (f64x2::load_array(simd, span) - origin.time) * slope;
        let slack = SLACK / 2.0 * (origin.height.abs() + rises[1].abs());
        Self::of(span, rises + (origin.height + slack))
    }

    /// A line over `count` leaves, whose times lie within `span`.
    #[inline(always)]
    pub(super) fn over<S: Simd>(
        simd: S,
        span: [f64; 2],
        count: usize,
        leaves: impl Leaves<S>,
    ) -> Self {
        let slope = best_slope(simd, count, &leaves);
        let height = intercept(simd, span[0], slope, count, &leaves);
        Self::along(simd, span, Point { time: span[0], height }, slope)
    }

    /// A line over this one and a later one, with the slope that joins their middles.
    #[inline(always)]
    pub(super) fn and<S: Simd>(self, simd: S, later: Self) -> Self {
        if self.is_empty() || later.is_empty() {
            return if self.is_empty() { later } else { self };
        }
        let ([a, b], [c, d]) = (self.0, later.0);
        let slope =
            (c.height - a.height + (d.height - b.height)) / (c.time - a.time + (d.time - b.time));
        let residual = |point: Point| point.height - (point.time - a.time) * slope;
        let height = higher(higher(a.height, residual(b)), higher(residual(c), residual(d)));
        Self::along(simd, [a.time, d.time], Point { height, ..a }, slope)
    }

    /// This line or, if it is lower on average, the one from `origin` over the same samples.
    #[inline(always)]
    pub(super) fn or<S: Simd>(self, simd: S, origin: Point, slope: f64) -> Self {
        let span = self.0.map(|end| end.time);
        let own = f64x2::load_array(simd, self.0.map(|end| end.height));
        let other =
            f64x2::load_array(simd, Self::along(simd, span, origin, slope).0.map(|end| end.height));
        let gain = own - other;
        Self::of(span, (gain + gain.reverse()).simd_gt(0.0).select(other, own))
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.0[0].height.is_nan()
    }

    #[inline(always)]
    fn of<S: Simd>(span: [f64; 2], heights: f64x2<S>) -> Self {
        Self([0, 1].map(|end| Point { time: span[end], height: heights[end] }))
    }
}

#[inline(always)]
pub(super) fn higher(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
