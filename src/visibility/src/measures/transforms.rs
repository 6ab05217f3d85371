//! Series that are derived from another, since their graphs show what its own does not.

use visiplex_runtime::{Result, Run, collected, filled};

use crate::clock::Clock;
use crate::rule::{Rule, Span};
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
    /// The mean of each block of so many rows, at the time of the block's first row.
    Means(usize),
}

impl Transform {
    /// The new series, and the rule for its rows.
    pub(super) fn apply<'a>(
        self,
        series: &'a Series,
        rule: &Rule,
        run: Run,
    ) -> Result<(Series<'a>, Rule<'static>)> {
        let mut rows = 0..series.len();
        // Arithmetic would blur a lattice that 32-bit floats only just resolve.
        let restored = || if series.is_whole() { heights(series) } else { series.restored(run) };
        let values = match self {
            Self::Identity => return Ok((series.slice(rows.clone()), rule.within(rows)?)),
            Self::Means(size) => return block_means(&restored()?, size, &series.clock, rule),
            Self::Negative => collected(restored()?.into_iter().map(|value| -value))?,
            Self::Steps => {
                let values = restored()?;
                let mut last = rows.by_ref().map(|row| values[row]).find(|value| !value.is_nan());
                let step = |&value: &f64| match (&mut last, value.is_nan()) {
                    (Some(last), false) => value - std::mem::replace(last, value),
                    _ => f64::NAN,
                };
                collected(values[rows.clone()].iter().map(step))?
            }
        };
        Ok((at_times(values, series.clock.slice(rows.clone())), rule.within(rows)?))
    }
}

fn block_means(
    values: &[f64],
    size: usize,
    clock: &Clock,
    rule: &Rule,
) -> Result<(Series<'static>, Rule<'static>)> {
    let mean = |block: &[f64]| {
        let present = || block.iter().filter(|value| !value.is_nan());
        present().sum::<f64>() / present().count() as f64
    };
    let firsts = collected((0..values.len()).step_by(size))?;
    let earliest = firsts.iter().map(|&row| rule.span.earliest(row).div_ceil(size) as i64);
    let span = match rule.span {
        Span::Any => Span::Any,
        _ => Span::Since(collected(earliest)?.into()),
    };
    let series = at_times(collected(values.chunks(size).map(mean))?, clock.gather(&firsts)?);
    Ok((series, Rule { kind: rule.kind, penetrable: rule.penetrable, span }))
}

fn at_times(values: Vec<f64>, clock: Clock) -> Series {
    Series { clock, ..Values::Doubles(values.into()).into() }
}

/// The values as floats, NaN where missing. Integers count from the first, so large ones stay apart.
pub(super) fn heights(series: &Series) -> Result<Vec<f64>> {
    let mut heights = filled(series.len(), 0.0)?;
    series.write_heights(0, series.origin().unwrap_or(0), &mut heights);
    Ok(heights)
}
