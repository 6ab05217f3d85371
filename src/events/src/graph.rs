//! The visibility graph of a record, in terms of its samples.

use visiplex_runtime::{Result, Run, filled};
use visiplex_visibility::{Rule, Series, Values, degrees};

use crate::grouping::inner_peaks;
use crate::record::Record;
use crate::sight::Sight;
use crate::{Options, zeros};

pub(crate) struct Graph<'a> {
    pub record: &'a Record<'a>,
    /// The height of each sample: levelled, or the record's own.
    pub heights: &'a [f64],
    pub is_levelled: bool,
    /// The same by row. Missing rows stay, so that the others keep their exact spacing.
    series: Series<'a>,
}

impl<'a> Graph<'a> {
    pub fn new(record: &'a Record<'a>, levelled: Option<&'a [f64]>) -> Result<Self> {
        let mut series = record.input.series.slice(0..record.input.series.len());
        if let Some(levelled) = levelled {
            let is_whole = levelled.len() == series.len();
            let by_row =
                if is_whole { levelled.into() } else { record.by_row(levelled, f64::NAN)?.into() };
            (series.values, series.masked) = (Values::Doubles(by_row), None);
        }
        Ok(Self {
            record,
            heights: levelled.unwrap_or(&record.heights),
            is_levelled: levelled.is_some(),
            series,
        })
    }

    /// The degree of each sample, or -1 if it is no node.
    pub fn degrees(&self, options: &Options, run: Run) -> Result<Vec<i32>> {
        let mut series = self.series.slice(0..self.series.len());
        if options.peaks {
            let mut hidden = filled(series.len(), true)?;
            for peak in inner_peaks(self.heights)? {
                hidden[self.record.row(peak as usize)] = false;
            }
            series.masked = Some(hidden.into());
        }
        let mut found = zeros(series.len())?;
        degrees(&series, &Rule::plain(options.kind), options.direction, run, &mut found)?;
        for (degree, &hidden) in found.iter_mut().zip(series.masked.as_deref().unwrap_or_default())
        {
            *degree = if hidden { -1 } else { *degree };
        }
        Ok(self.record.by_sample(found))
    }

    /// Events take their extent from the natural graph, whichever graph ranks them. In the
    /// horizontal one a smooth peak sees only its two neighbours, and a storm falls to pieces.
    pub fn sight(&self, run: Run) -> Result<Sight<'_>> {
        Sight::new(self.record, &self.series, run)
    }
}
