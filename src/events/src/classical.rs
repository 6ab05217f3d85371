//! The rules that are commonly used to call a value extreme.

use visiplex_runtime::{Result, collected};
use visiplex_visibility::Values;

use crate::grouping::inner_peaks;
use crate::record::Record;
use crate::stats::{deviation, highest, mean, quantile};
use crate::{Options, Ranking, Span};

/// What one rule makes of a series.
#[derive(Clone, Copy, Default)]
pub struct Threshold {
    /// In the user's units. The rule of block maxima has none.
    pub value: Option<f64>,
    /// How many samples it catches, or none if it cannot be applied.
    pub caught: Option<usize>,
}

/// Mean + nσ, the abnormality index, the percentile, and block maxima, in that order.
pub(crate) struct Classical<'a> {
    pub record: &'a Record<'a>,
    /// The samples that the thresholds look at, unless they look at all.
    nodes: Option<Vec<u32>>,
    levels: [Option<f64>; 3],
    maxima: Vec<usize>,
    pub thresholds: [Threshold; 4],
}

impl<'a> Classical<'a> {
    /// With a graph of peaks, the mean, the deviation and the percentile are those of the peaks.
    pub fn new(record: &'a Record<'a>, options: &Options) -> Result<Self> {
        let (heights, peaks) = (&record.heights[..], inner_peaks(&record.heights)?);
        let crests = collected(peaks.iter().map(|&peak| heights[peak as usize]))?;
        let (pool, nodes) =
            if options.peaks { (&crests[..], Some(peaks)) } else { (heights, None) };
        let sigma = (!pool.is_empty()).then(|| mean(pool) + options.sigmas * deviation(pool));
        let percentile = match options.floor {
            None => quantile(pool, options.quantile)?,
            Some(floor) => {
                // Widened, a 32-bit 0.1 would lie above a floor of 0.1.
                let is_single = matches!(record.input.series.values, Values::Singles(_));
                let floor = if is_single { f64::from(floor as f32) } else { floor };
                let sample =
                    |node: usize| nodes.as_ref().map_or(node, |nodes| nodes[node] as usize);
                let above = (0..pool.len()).filter(|&node| record.value(sample(node)) > floor);
                quantile(&collected(above.map(|node| pool[node]))?, options.quantile)?
            }
        };
        let levels = [sigma, abnormality(record, &crests)?, percentile];

        let blocks = record.input.calendar.blocks;
        let start =
            |block: usize| blocks.get(block).map_or(record.len(), |&row| record.sample_from(row));
        let maximum =
            |block: usize| Ranking::by_height(heights).best(start(block)..start(block + 1));
        let maxima = collected((0..blocks.len()).filter_map(maximum))?;

        let mut thresholds = [Threshold { value: None, caught: Some(maxima.len()) }; 4];
        for (threshold, level) in thresholds.iter_mut().zip(levels) {
            threshold.value = level.map(|level| record.value_of(level));
            threshold.caught =
                level.map(|level| pool.iter().filter(|&&height| height > level).count());
        }
        Ok(Self { record, nodes, levels, maxima, thresholds })
    }

    /// A bit for each rule that catches a sample of `span`.
    pub fn catching(&self, span: Span) -> u8 {
        let heights = &self.record.heights;
        let top = match &self.nodes {
            None => heights[span.clone()].iter().copied().reduce(f64::max),
            Some(nodes) => {
                let from = nodes.partition_point(|&node| (node as usize) < span.start);
                let inside = nodes[from..].iter().take_while(|&&node| (node as usize) < span.end);
                inside.map(|&node| heights[node as usize]).reduce(f64::max)
            }
        };
        let [sigma, abnormality, percentile] =
            self.levels.map(|level| u8::from(level.is_some() && top > level));
        let next = self.maxima.get(self.maxima.partition_point(|&at| at < span.start));
        sigma
            | abnormality << 1
            | percentile << 2
            | u8::from(next.is_some_and(|&at| at < span.end)) << 3
    }
}

/// Twice the mean of the highest third of the peaks. They count from zero, so must lie above it.
fn abnormality(record: &Record, crests: &[f64]) -> Result<Option<f64>> {
    if crests.is_empty() {
        return Ok(None);
    }
    let (significant, zero) = (mean(&highest(crests, crests.len().div_ceil(3))?), record.zero());
    Ok((significant > zero).then_some(2.0 * significant - zero))
}
