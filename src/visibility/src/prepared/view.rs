//! A prepared series, read a leaf at a time as vectors.

use std::ops::Range;

use fearless_simd::{SimdInto, f64x8, i64x8, prelude::*, u64x8};

use super::margin::Margin;
use crate::series::{Clock, EXACT_BELOW, Series};

/// Rows that are read together, one to a vector lane.
pub(crate) const LEAF: usize = 8;

/// How far apart rows are.
#[derive(Clone, Copy)]
pub(crate) enum Axis<'a> {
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
pub(crate) type Stamp = f64;

impl<'a> Axis<'a> {
    /// The axis of a snapped clock, which has two or more times unless it counts rows.
    pub(crate) fn uneven(clock: &'a Clock) -> Self {
        match clock {
            Clock::Rows => Self::Even,
            Clock::Ticks(ticks) | Clock::Dates { ticks, .. } => {
                let narrow = clock.between(0, ticks.len() - 1) < NARROW;
                if narrow { Self::Ticks(ticks) } else { Self::WideTicks(ticks) }
            }
            Clock::Real(times) => {
                let exponent = (clock.between(0, 1).to_bits() >> 52).clamp(1, 2045);
                Self::Real(times, f64::from_bits((2046 - exponent) << 52))
            }
        }
    }

    #[inline(always)]
    pub(crate) fn stamps<S: Simd>(self, simd: S, leaf: usize) -> f64x8<S> {
        match self {
            Self::Level | Self::Even => lanes(simd) + (leaf * LEAF) as i64 as f64,
            Self::Real(times, scale) => f64x8::load_array(simd, padded(times, leaf)) * scale,
            Self::Ticks(ticks) => {
                let shift = (NARROW.to_bits() as i64).wrapping_sub(ticks[0]);
                (i64x8::load_array(simd, padded(ticks, leaf)) + shift).bitcast()
            }
            Self::WideTicks(ticks) => i64x8::load_array(simd, padded(ticks, leaf)).bitcast(),
        }
    }

    /// The time from `earlier` to each of `later`.
    #[inline(always)]
    pub(crate) fn distance<S: Simd>(
        self,
        earlier: impl SimdInto<f64x8<S>, S>,
        later: f64x8<S>,
    ) -> f64x8<S> {
        let earlier: f64x8<S> = earlier.simd_into(later.simd);
        match self {
            Self::WideTicks(_) => {
                (later.bitcast::<u64x8<S>>() - earlier.bitcast::<u64x8<S>>()).to_float()
            }
            _ => later - earlier,
        }
    }
}

/// Everything that a ray can meet.
pub(crate) struct Prepared<'a> {
    pub(crate) series: &'a Series<'a>,
    /// NaN where a value is missing.
    pub(crate) heights: &'a [f64],
    /// What the rounding of float times adds to each top. Empty at other times.
    pub(crate) time_error: &'a [f64],
    pub(crate) axis: Axis<'a>,
    pub(crate) margin: Margin,
    /// The greatest magnitude of a height.
    pub(crate) largest: f64,
    /// The heights and time errors that fill no leaf, padded with missing rows.
    pub(super) last_leaf: [[f64; LEAF]; 2],
}

impl Prepared<'_> {
    /// The time of a row, on a scale where times near row `origin` subtract with no loss.
    #[inline(always)]
    pub(crate) fn time(&self, origin: usize, row: usize) -> f64 {
        match self.axis {
            Axis::Level | Axis::Even => row as i64 as f64,
            Axis::Real(times, scale) => times[row] * scale,
            Axis::Ticks(ticks) => NARROW + (ticks[row] - ticks[0]) as f64,
            Axis::WideTicks(_) => self.series.clock.between(origin, row),
        }
    }

    /// [`Self::time`] for the rows of a leaf, where `origin` starts a leaf.
    #[inline(always)]
    pub(crate) fn times<S: Simd>(&self, simd: S, origin: usize, leaf: usize) -> f64x8<S> {
        let stamps = self.axis.stamps(simd, leaf);
        match self.axis {
            Axis::WideTicks(ticks) => {
                let start = f64x8::splat(simd, f64::from_bits(ticks[origin] as u64));
                if leaf * LEAF < origin {
                    -self.axis.distance(stamps, start)
                } else {
                    self.axis.distance(start, stamps)
                }
            }
            _ => stamps,
        }
    }

    /// Whether [`Self::time`] is exact up to so many rows after any origin from `start` on.
    pub(crate) fn floats_hold_times(&self, start: usize, rows: usize) -> bool {
        let Axis::WideTicks(ticks) = self.axis else { return true };
        let ticks = &ticks[start..];
        let digits = ticks.iter().fold(0, |digits, tick| digits | tick.wrapping_sub(ticks[0]));
        let ends = &ticks[rows.min(ticks.len() - 1)..];
        let longest = ticks.iter().zip(ends).map(|(start, end)| end.abs_diff(*start)).max();
        longest.unwrap_or(0) >> digits.trailing_zeros() < EXACT_BELOW as u64
    }

    /// The bottom and the top of a row that is present.
    #[inline(always)]
    pub(crate) fn interval(&self, row: usize) -> (f64, f64) {
        let (height, error) = (self.heights[row], self.time_error.get(row).unwrap_or(&0.0));
        let blur = height.abs() * self.margin.relative;
        (height - blur, height + blur + error + self.margin.absolute)
    }

    /// The greatest width of an interval among some rows, less its relative part.
    #[inline(always)]
    pub(crate) fn widest_fixed_margin(&self, rows: Range<usize>) -> f64 {
        // Floats that are not negative sort as their bits do.
        let widest =
            self.time_error.get(rows).unwrap_or_default().iter().map(|error| error.to_bits()).max();
        f64::from_bits(widest.unwrap_or(0)) + self.margin.absolute
    }

    /// [`Self::interval`] for a leaf. A missing row has a bottom of NaN and a top of minus infinity.
    #[inline(always)]
    pub(crate) fn intervals<S: Simd>(&self, simd: S, leaf: usize) -> (f64x8<S>, f64x8<S>) {
        let (bottoms, tops) = self.own_intervals(simd, leaf);
        (bottoms, tops + self.margin.absolute)
    }

    /// The tops of a leaf without the absolute margin. No bottom is higher.
    #[inline(always)]
    pub(crate) fn tops<S: Simd>(&self, simd: S, leaf: usize) -> f64x8<S> {
        self.own_intervals(simd, leaf).1
    }

    #[inline(always)]
    fn own_intervals<S: Simd>(&self, simd: S, leaf: usize) -> (f64x8<S>, f64x8<S>) {
        let (heights, errors) = (self.heights.as_chunks().0, self.time_error.as_chunks().0);
        let heights = f64x8::load_array(simd, *heights.get(leaf).unwrap_or(&self.last_leaf[0]));
        let blur = heights.abs() * self.margin.relative;
        let mut tops = heights + blur;
        if !self.time_error.is_empty() {
            tops += f64x8::load_array(simd, *errors.get(leaf).unwrap_or(&self.last_leaf[1]));
        }
        (heights - blur, heights.is_nan().select(f64x8::splat(simd, f64::NEG_INFINITY), tops))
    }
}

/// A leaf of a column, from any place in it.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, column: &[f64], first: usize) -> f64x8<S> {
    f64x8::from_slice(simd, &column[first..first + LEAF])
}

/// The number of each lane.
#[inline(always)]
pub(crate) fn lanes<S: Simd>(simd: S) -> f64x8<S> {
    f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])
}

/// The times of a leaf. Past the end comes the last time, which keeps the distance to every earlier
/// leaf above zero.
#[inline(always)]
fn padded<T: Copy>(times: &[T], leaf: usize) -> [T; LEAF] {
    match times.as_chunks().0.get(leaf) {
        Some(&whole) => whole,
        None => last_leaf(times, times[times.len() - 1]),
    }
}

/// The items that fill no leaf, followed by `padding`.
#[inline(always)]
pub(super) fn last_leaf<T: Copy>(items: &[T], padding: T) -> [T; LEAF] {
    let rest = items.as_chunks::<LEAF>().1;
    std::array::from_fn(|lane| *rest.get(lane).unwrap_or(&padding))
}
