//! Who sees whom in the natural graph. Every kernel takes its arithmetic from here.
//!
//! Each sample is a tiny interval from a *bottom* to a *top* (see `prepared`). A sample looks
//! back from its bottom. Its *horizon* is the steepest slope to a top so far, and **it sees an
//! earlier sample if the slope to that one's bottom [`clears`] the horizon of all between them**.
//! [`sees_past`] spells this out for one pair of rows and eight blockers.
//!
//! The roundings of [`slope`] and [`clears`] are part of the definition. A kernel that looks back
//! with them repeats it bit for bit. One that works with [`clearance`] only proposes edges, and
//! leaves the close calls to [`sees_past`].

use fearless_simd::{f64x8, mask64x8, prelude::*};

use crate::prepared::{LEAF, Prepared, ROUNDING, lanes};

/// A share of a slope that exceeds the rounding of any two slopes, so that rounding never opens a
/// line of sight. It is a power of two, so a fused multiply-add gives the same bits as a plain one.
pub(crate) const SLACK: f64 = 4.0 * ROUNDING;

/// The slope from `eye` up to `height`. `nearness` is one over the time between them.
#[inline(always)]
pub(crate) fn slope<S: Simd>(eye: f64x8<S>, height: f64x8<S>, nearness: f64x8<S>) -> f64x8<S> {
    (height - eye) * nearness
}

/// Whether a sample at this slope is seen.
#[inline(always)]
pub(crate) fn clears<S: Simd>(slope: f64x8<S>, horizon: f64x8<S>) -> mask64x8<S> {
    lowered(slope).simd_gt(horizon)
}

/// A slope less its [`SLACK`].
#[inline(always)]
pub(crate) fn lowered<S: Simd, V: SimdFloat<S, Element = f64>>(slope: V) -> V {
    slope.abs().mul_add(V::splat(slope.token(), -SLACK), slope)
}

/// The highest ray that all which [`clears`] a horizon still lie above. No sample that has raised
/// the horizon lies above it, so none is found twice.
#[inline(always)]
pub(crate) fn ray_of<S: Simd>(horizon: f64x8<S>) -> f64x8<S> {
    (horizon * (1.0 + SLACK / 2.0)).max(horizon * (1.0 - SLACK / 2.0))
}

/// How far a point lies above a ray, given its `run` and `rise` from where the ray starts.
/// Every sample that is seen lies above the [`lowered`] slope to any blocker, from either end.
#[inline(always)]
pub(crate) fn clearance<S: Simd>(ray: f64x8<S>, run: f64x8<S>, rise: f64x8<S>) -> f64x8<S> {
    (-ray).mul_add(run, rise)
}

/// Whether no row of a leaf blocks the sight between two rows that are present.
#[inline(always)]
pub(crate) fn sees_past<S: Simd>(
    simd: S,
    prepared: &Prepared,
    [earlier, later]: [usize; 2],
    leaf: usize,
) -> bool {
    let (axis, splat) = (prepared.axis, |value| f64x8::splat(simd, value));
    let eye = splat(prepared.interval(later).0);
    let now = splat(axis.stamps(simd, later / LEAF)[later % LEAF]);
    let then = axis.stamps(simd, earlier / LEAF)[earlier % LEAF];
    let sight = slope(eye, splat(prepared.interval(earlier).0), axis.distance(then, now).recip());
    let rows = lanes(simd) + (leaf * LEAF) as f64;
    let between = rows.simd_gt(earlier as f64) & rows.simd_lt(later as f64);
    let nearness = axis.distance(axis.stamps(simd, leaf), now).recip();
    let blockers = slope(eye, prepared.intervals(simd, leaf).1, nearness);
    (!between | clears(sight, blockers)).all_true()
}

/// A slope between integers that are too large for floats to settle their ties.
#[derive(Clone, Copy)]
pub(crate) struct ExactSlope {
    pub rise: i128,
    pub run: u64,
}

impl ExactSlope {
    /// The horizon before any blocker.
    pub(crate) const STRAIGHT_DOWN: Self = Self { rise: -1, run: 0 };

    pub(crate) fn clears(self, horizon: Self) -> bool {
        // Each product may fill all 128 bits, so signs are kept apart.
        let ours = self.rise.unsigned_abs() as u64 as u128 * u128::from(horizon.run);
        let theirs = horizon.rise.unsigned_abs() as u64 as u128 * u128::from(self.run);
        let (falls, horizon_falls) = (self.rise < 0, horizon.rise < 0);
        (!falls & (horizon_falls | (ours > theirs))) | (falls & horizon_falls & (ours < theirs))
    }
}
