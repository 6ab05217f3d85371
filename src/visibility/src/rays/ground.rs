//! A prepared series, read a leaf at a time as vectors.

use fearless_simd::{f64x8, i64x8, prelude::*, u64x8};

use super::LEAF;
use super::margin::Margin;
use super::tree::Tree;
use crate::series::Series;

/// How far apart rows are.
#[derive(Clone, Copy)]
pub(super) enum Axis<'a> {
    /// Distance plays no part: the graph is horizontal.
    Level,
    Even,
    Ticks(&'a [i64]),
    /// Times, and a power of two that brings their steps near 1.
    Real(&'a [f64], f64),
}

/// The time of a row. Ticks travel in the bits of a float, and only [`Axis::distance`] reads them.
pub(super) type Stamp = f64;

impl<'a> Axis<'a> {
    pub(super) fn real(times: &'a [f64]) -> Self {
        let exponent = ((times[1] - times[0]).to_bits() >> 52).clamp(1, 2045);
        Self::Real(times, f64::from_bits((2046 - exponent) << 52))
    }

    #[inline(always)]
    pub(super) fn stamp(self, row: usize) -> Stamp {
        match self {
            Self::Level | Self::Even => row as i64 as f64,
            Self::Ticks(ticks) => f64::from_bits(ticks[row] as u64),
            Self::Real(times, _) => times[row],
        }
    }

    #[inline(always)]
    pub(super) fn stamps<S: Simd>(self, simd: S, leaf: usize) -> f64x8<S> {
        match self {
            Self::Level | Self::Even => lanes(simd) + self.stamp(leaf * LEAF),
            Self::Ticks(ticks) => i64x8::load_array(simd, padded(ticks, leaf, 0)).bitcast(),
            Self::Real(times, _) => f64x8::load_array(simd, padded(times, leaf, 0.0)),
        }
    }

    /// The time from `earlier` to each of `later`.
    #[inline(always)]
    pub(super) fn distance<S: Simd>(self, earlier: Stamp, later: f64x8<S>) -> f64x8<S> {
        match self {
            Self::Level | Self::Even => later - earlier,
            Self::Ticks(_) => (later.bitcast::<u64x8<S>>() - earlier.to_bits()).to_float(),
            Self::Real(_, scale) => (later - earlier) * scale,
        }
    }
}

/// Everything that a ray can meet.
pub(crate) struct Ground<'a> {
    pub(super) series: &'a Series<'a>,
    /// NaN where a value is missing.
    pub(super) heights: &'a [f64],
    pub(super) lift: &'a [f64],
    pub(super) axis: Axis<'a>,
    pub(super) margin: Margin,
    pub(super) tree: &'a Tree,
}

impl Ground<'_> {
    /// The bottoms and tops of a leaf, without the absolute margin, which the viewer adds.
    /// A missing row has a bottom of NaN and a top of minus infinity.
    #[inline(always)]
    pub(super) fn intervals<S: Simd>(&self, simd: S, leaf: usize) -> (f64x8<S>, f64x8<S>) {
        let heights = f64x8::load_array(simd, padded(self.heights, leaf, f64::NAN));
        let blur = heights.abs() * self.margin.relative;
        let mut tops = heights + blur;
        if !self.lift.is_empty() {
            tops += f64x8::load_array(simd, padded(self.lift, leaf, 0.0));
        }
        (heights - blur, heights.is_nan().select(f64x8::splat(simd, f64::NEG_INFINITY), tops))
    }
}

/// The number of each lane.
#[inline(always)]
pub(super) fn lanes<S: Simd>(simd: S) -> f64x8<S> {
    f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])
}

#[inline(always)]
fn padded<T: Copy>(items: &[T], leaf: usize, padding: T) -> [T; LEAF] {
    #[cold]
    fn last_leaf<T: Copy>(items: &[T], padding: T) -> [T; LEAF] {
        std::array::from_fn(|lane| items.get(lane).copied().unwrap_or(padding))
    }
    let (leaves, rest) = items.as_chunks();
    if leaf < leaves.len() { leaves[leaf] } else { last_leaf(rest, padding) }
}
