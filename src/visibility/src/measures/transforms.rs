//! Series that are derived from another, since their graphs show what its own does not.

use std::ops::Range;

use visiplex_runtime::{Result, collected};

use crate::series::{Series, Values};

/// What is done to a series before its graph is built.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transform {
    /// Nothing.
    Identity,
    /// It is turned upside down, so that its troughs become the hubs.
    Negative,
    /// Each value less the last one that is present.
    Steps,
}

impl Transform {
    /// The new series, and which rows of the old one it covers.
    pub(super) fn apply<'a>(self, series: &'a Series) -> Result<(Series<'a>, Range<usize>)> {
        let mut rows = 0..series.len();
        let values = match self {
            Self::Identity => return Ok((series.slice(rows.clone()), rows)),
            Self::Negative => collected(heights(series).map(|height| -height))?,
            Self::Steps => {
                let mut last = rows.find(|&row| series.is_present(row)).unwrap_or(0);
                let step = |row| match series.is_present(row) {
                    true => series.rise(std::mem::replace(&mut last, row), row),
                    false => f64::NAN,
                };
                collected(rows.clone().map(step))?
            }
        };
        let clock = series.clock.slice(rows.clone());
        Ok((Series { clock, ..Values::Doubles(values.into()).into() }, rows))
    }
}

/// The values as floats, NaN where missing. Integers count from the first, so large ones stay apart.
pub(super) fn heights<'a>(series: &'a Series) -> impl Iterator<Item = f64> + 'a {
    let first = (0..series.len()).find(|&row| series.is_present(row)).unwrap_or(0);
    (0..series.len()).map(move |row| match series.whole(row) {
        _ if !series.is_present(row) => f64::NAN,
        Some(_) => series.rise(first, row),
        None => series.float(row),
    })
}
