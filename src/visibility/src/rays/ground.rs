//! A prepared series, read a leaf at a time as vectors.

use fearless_simd::{f64x8, i64x8, prelude::*, u64x8};

use super::LEAF;
use super::margin::Margin;
use super::tree::Tree;
use crate::series::{Clock, Series};

/// How far apart rows are.
#[derive(Clone, Copy)]
pub(super) enum Axis<'a> {
    /// Distance plays no part: the graph is horizontal.
    Level,
    Even,
    /// Times, and a power of two that brings their steps near 1.
    Real(&'a [f64], f64),
    /// Whole times, all within [`NARROW`] of the first.
    Ticks(&'a [i64]),
    /// Whole times that floats cannot hold, such as nanoseconds over a year.
    WideTicks(&'a [i64]),
}

/// A float of this size has a last bit worth 1, so smaller integers convert by way of its bits.
const NARROW: f64 = (1u64 << 52) as f64;

/// The time of a row. Wide ticks travel in the bits of a float, for [`Axis::distance`] to read.
pub(super) type Stamp = f64;

impl<'a> Axis<'a> {
    /// The axis of two or more uneven times.
    pub(super) fn uneven(clock: &'a Clock) -> Self {
        match clock {
            Clock::Rows => Self::Even,
            Clock::Ticks(ticks) if clock.between(0, ticks.len() - 1) < NARROW => Self::Ticks(ticks),
            Clock::Ticks(ticks) => Self::WideTicks(ticks),
            Clock::Real(times) => {
                let exponent = (clock.between(0, 1).to_bits() >> 52).clamp(1, 2045);
                Self::Real(times, f64::from_bits((2046 - exponent) << 52))
            }
        }
    }

    #[inline(always)]
    pub(super) fn stamps<S: Simd>(self, simd: S, leaf: usize) -> f64x8<S> {
        match self {
            Self::Level | Self::Even => lanes(simd) + (leaf * LEAF) as i64 as f64,
            Self::Real(times, scale) => f64x8::load_array(simd, padded(times, leaf, None)) * scale,
            Self::Ticks(ticks) => {
                let shift = (NARROW.to_bits() as i64).wrapping_sub(ticks[0]);
                (i64x8::load_array(simd, padded(ticks, leaf, None)) + shift).bitcast()
            }
            Self::WideTicks(ticks) => i64x8::load_array(simd, padded(ticks, leaf, None)).bitcast(),
        }
    }

    /// The time from `earlier` to each of `later`.
    #[inline(always)]
    pub(super) fn distance<S: Simd>(self, earlier: Stamp, later: f64x8<S>) -> f64x8<S> {
        match self {
            Self::WideTicks(_) => (later.bitcast::<u64x8<S>>() - earlier.to_bits()).to_float(),
            _ => later - earlier,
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
        let heights = f64x8::load_array(simd, padded(self.heights, leaf, Some(f64::NAN)));
        let blur = heights.abs() * self.margin.relative;
        let mut tops = heights + blur;
        if !self.lift.is_empty() {
            tops += f64x8::load_array(simd, padded(self.lift, leaf, None));
        }
        (heights - blur, heights.is_nan().select(f64x8::splat(simd, f64::NEG_INFINITY), tops))
    }
}

/// The number of each lane.
#[inline(always)]
pub(super) fn lanes<S: Simd>(simd: S) -> f64x8<S> {
    f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])
}

/// The items of a leaf. Past the end comes `padding` or else the last item, which as a time keeps
/// the distance to every earlier leaf above zero.
#[inline(always)]
fn padded<T: Copy>(items: &[T], leaf: usize, padding: Option<T>) -> [T; LEAF] {
    #[cold]
    fn last_leaf<T: Copy>(items: &[T], padding: Option<T>) -> [T; LEAF] {
        std::array::from_fn(|lane| {
            items.get(lane).copied().or(padding).unwrap_or(items[items.len() - 1])
        })
    }
    let (leaves, rest) = items.as_chunks();
    let last;
    *if leaf < leaves.len() {
        &leaves[leaf]
    } else {
        last = last_leaf(rest, padding);
        &last
    }
}
