//! What a study does not keep, and works out again on demand.

use visiplex_runtime::{Result, Run, collected};

use crate::baseline::Baseline;
use crate::classical::Classical;
use crate::graph::Graph;
use crate::record::Record;
use crate::returns::{ReturnLevel, Tail};
use crate::study::{fit_baseline, levelled};
use crate::{Input, Options};

/// The figures of each row. Those of a missing row are NaN.
pub struct Detail {
    /// -1 for a row that is no node.
    pub degrees: Vec<i32>,
    /// What ranks by height.
    pub heights: Vec<f64>,
    /// What the graph is built on, if not the heights.
    pub levelled: Option<Vec<f64>>,
    /// What was subtracted, in the user's units.
    pub centre: Option<Vec<f64>>,
    /// The standard deviation that was divided out, in the same units.
    pub spread: Option<Vec<f64>>,
    /// A bit for each classical rule that catches the row.
    pub caught: Vec<u8>,
}

/// The degree, baseline and classical rules of each row.
pub fn detail(input: &Input, options: &Options, run: Run) -> Result<Detail> {
    let record = Record::new(input, input.series.len(), run)?;
    let baseline = if options.plain { None } else { fit_baseline(&record, options, run)? };
    let levelled = levelled(&record, baseline.as_ref(), options)?;
    let degrees = Graph::new(&record, levelled.as_deref())?.degrees(options, run)?;
    let classical = Classical::new(&record, options)?;
    let caught = collected((0..record.len()).map(|at| classical.catching(at..at + 1)))?;
    let (mut centre, mut spread) = (None, None);
    if let Some(fit @ Baseline { centre: Some(heights), .. }) = &baseline {
        let (origin, unit) = (record.value_of(heights[0]), record.unit());
        let values = collected(heights.iter().map(|height| origin + (height - heights[0]) * unit))?;
        centre = Some(record.by_row(&values, f64::NAN)?);
        if let Some(factors) = fit.factors() {
            let values = collected(factors.iter().map(|factor| factor * fit.scale * unit.abs()))?;
            spread = Some(record.by_row(&values, f64::NAN)?);
        }
    }
    Ok(Detail {
        degrees: record.by_row(&degrees, -1)?,
        heights: record.by_row(&record.heights, f64::NAN)?,
        levelled: levelled.map(|heights| record.by_row(&heights, f64::NAN)).transpose()?,
        centre,
        spread,
        caught: record.by_row(&caught, 0)?,
    })
}

/// The fit of a series' upper tail.
pub struct ReturnLevels {
    /// One for each period.
    pub levels: Vec<ReturnLevel>,
    /// The rows of the peaks that the law was fitted to.
    pub peaks: Vec<usize>,
    /// The threshold that they exceed, in the user's units.
    pub threshold: f64,
    /// The length of the record without what is missing, in the unit of the periods.
    pub duration: f64,
}

/// The level that is reached once in each period: of years, or of samples if there are no dates.
pub fn return_levels(input: &Input, periods: &[f64], run: Run) -> Result<ReturnLevels> {
    let record = Record::new(input, input.series.len(), run)?;
    let tail = Tail::fit(&record, Baseline::fit(&record, run)?.as_ref())?;
    let level = |&period: &f64| {
        run.check().map(|()| tail.as_ref().map_err(|&obstacle| obstacle)?.level(period))
    };
    let peaks = tail.iter().flat_map(|tail| &tail.peaks).map(|&at| record.row(at));
    Ok(ReturnLevels {
        levels: periods.iter().map(level).collect::<Result<_>>()?,
        peaks: collected(peaks)?,
        threshold: tail.as_ref().map_or(f64::NAN, |tail| record.value_of(tail.threshold)),
        duration: tail.as_ref().map_or(f64::NAN, Tail::duration),
    })
}
