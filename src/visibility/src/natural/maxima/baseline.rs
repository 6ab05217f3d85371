//! The line from which heights are compared. Any slope gives the right edges.

use std::ops::{Mul, Sub};

use crate::natural::line::Point;
use crate::predicate::SLACK;
use crate::prepared::Prepared;

#[derive(Clone, Copy)]
pub(super) struct Baseline {
    start: f64,
    slope: f64,
    /// A key that is higher than another by this much is higher in spite of rounding.
    pub margin: f64,
}

impl Baseline {
    pub(super) fn new(prepared: &Prepared, slope: f64) -> Self {
        let [start, end] = [0, prepared.heights.len() - 1].map(|row| prepared.time(0, row));
        let rise = (slope * (end - start)).abs();
        Self {
            start,
            slope,
            margin: if slope == 0.0 { 0.0 } else { 4.0 * SLACK * (prepared.largest + rise) },
        }
    }

    /// A point that is at least `key` over the baseline.
    #[inline(always)]
    pub(super) fn over(self, time: f64, key: f64) -> Point {
        Point { time, height: key + self.margin + (time - self.start) * self.slope }
    }

    /// The *key* of a height, which is how far it lies over the baseline.
    #[inline(always)]
    pub(super) fn key<T>(self, time: T, height: T) -> T
    where
        T: Sub<f64, Output = T> + Mul<f64, Output = T> + Sub<Output = T>,
    {
        height - (time - self.start) * self.slope
    }
}
