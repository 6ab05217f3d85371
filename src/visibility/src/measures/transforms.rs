//! Series that are derived from another, since their graphs show what its own does not.

use std::ops::Range;

use visiplex_runtime::{Result, Run, collected, filled};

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
    pub(super) fn apply<'a>(
        self,
        series: &'a Series,
        run: Run,
    ) -> Result<(Series<'a>, Range<usize>)> {
        let mut rows = 0..series.len();
        if self == Self::Identity {
            return Ok((series.slice(rows.clone()), rows));
        }
        // Subtraction would blur a lattice that 32-bit floats only just resolve.
        let mut values = if series.is_whole() { heights(series)? } else { series.restored(run)? };
        if self == Self::Negative {
            values.iter_mut().for_each(|value| *value = -*value);
        } else {
            let mut last = rows.by_ref().map(|row| values[row]).find(|value| !value.is_nan());
            let step = |&value: &f64| match (&mut last, value.is_nan()) {
                (Some(last), false) => value - std::mem::replace(last, value),
                _ => f64::NAN,
            };
            values = collected(values[rows.clone()].iter().map(step))?;
        }
        let clock = series.clock.slice(rows.clone());
        Ok((Series { clock, ..Values::Doubles(values.into()).into() }, rows))
    }
}

/// The values as floats, NaN where missing. Integers count from the first, so large ones stay apart.
pub(super) fn heights(series: &Series) -> Result<Vec<f64>> {
    let mut heights = filled(series.len(), 0.0)?;
    series.write_heights(0, series.origin().unwrap_or(0), &mut heights);
    Ok(heights)
}
