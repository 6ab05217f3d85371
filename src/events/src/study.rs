//! The whole study of one series.

use visiplex_runtime::{Result, Run, collected};
use visiplex_visibility::Direction;

use crate::baseline::{Baseline, Components};
use crate::classical::{Classical, Threshold};
use crate::graph::Graph;
use crate::grouping::{Events, Peaks};
use crate::leaders::{Listed, Listing};
use crate::record::Record;
use crate::returns::{Obstacle, Tail};
use crate::rows::{EventRow, add_ranks, describe};
use crate::significance::{Outlier, Significance};
use crate::stats::mean;
use crate::{Input, Options, push, scores};

/// What is kept of the study of a series.
#[derive(Default)]
pub struct Summary {
    /// The listed events and, if asked for, the others that a classical rule catches.
    pub events: Vec<EventRow>,
    /// Mean + nσ, the abnormality index, the percentile, and block maxima.
    pub thresholds: [Threshold; 4],
    /// What was taken out before the graph was built, if anything.
    pub baseline: Option<Components>,
    /// Why there are no return periods.
    pub obstacle: Option<Obstacle>,
    /// The rows without a value.
    pub missing: usize,
    /// The rows that a regular record should have and has not.
    pub absent: usize,
}

/// Finds, ranks and judges the events of a series.
pub fn study(input: &Input, options: &Options, run: Run) -> Result<Summary> {
    let record = Record::new(input, input.series.len(), run)?;
    let (baseline, classical) = both(
        &record,
        run,
        || fit_baseline(&record, options, run),
        || Classical::new(&record, options),
    )?;
    let levelled = levelled(&record, baseline.as_ref(), options)?;
    let graph = Graph::new(&record, levelled.as_deref())?;
    let mut summary = Summary {
        thresholds: classical.thresholds,
        baseline: baseline.as_ref().filter(|_| graph.is_levelled).map(|fit| fit.components.clone()),
        missing: input.series.len() - record.len(),
        absent: record.absent,
        ..Summary::default()
    };
    let judge = || {
        let test = baseline.as_ref().map(|fit| Significance::new(&record, fit)).transpose()?;
        let favoured =
            test.as_ref().filter(|_| !options.plain).map(Significance::outliers).transpose()?;
        Ok((test, favoured.unwrap_or_default(), Tail::fit(&record, baseline.as_ref())?))
    };
    let prepare = || {
        let peaks = || Peaks::new(graph.heights, &record.timeline, graph.sight(run)?);
        let is_flat = record.bounds.0 == record.bounds.1;
        both(&record, run, || graph.degrees(options, run), || (!is_flat).then(peaks).transpose())
    };
    let ((degrees, peaks), (test, outliers, tail)) = both(&record, run, prepare, judge)?;
    summary.obstacle =
        tail.as_ref().err().copied().filter(|_| options.direction != Direction::Past);
    let Some(peaks) = peaks else { return Ok(summary) };

    let given = input.scores.map(|scores| collected(scores.iter().copied())).transpose()?;
    let given = given.map(|scores| record.by_sample(scores));
    let scores = collected(given.as_ref().unwrap_or(&degrees).iter().copied())?;
    let wanders = baseline.as_ref().is_some_and(|fit| fit.wanders);
    let listed = list(&classical, &peaks, scores, (&outliers, wanders), options, run)?;
    summary.events = describe(&listed, &graph, &peaks, &classical)?;
    add_ranks(&mut summary.events, &listed, &graph, &degrees, given.as_deref(), run)?;
    let heights = collected(listed.iter().map(|listed| record.heights[listed.event.peak]))?;
    let periods = tail.ok().map(|tail| tail.periods(&heights)).transpose()?;
    for (number, (row, Listed { event, .. })) in summary.events.iter_mut().zip(&listed).enumerate()
    {
        run.check()?;
        (row.p_value, row.return_period) = match options.direction {
            Direction::Past => judge_so_far(input, row.peak, run)?,
            _ => (
                test.as_ref().map(|test| test.p_value(event.span.clone(), event.peak)),
                periods.as_ref().map(|periods| periods[number]),
            ),
        };
    }
    Ok(summary)
}

/// The events of the report. `wanders` says whether the series is like a random walk.
fn list(
    classical: &Classical,
    peaks: &Peaks,
    mut scores: Vec<i32>,
    (outliers, wanders): (&[Outlier], bool),
    options: &Options,
    run: Run,
) -> Result<Vec<Listed>> {
    let (record, well_linked) = (classical.record, scores::well_linked(&scores)?);
    if !options.plain && record.input.scores.is_none() {
        scores::allow_for_flat_tops(peaks, &mut scores);
        if options.direction == Direction::Both {
            scores::allow_for_edges(peaks, &mut scores, well_linked, run)?;
        }
    }
    // A walk has no level to stand above, so its spikes would be lost on the flanks of its hills.
    let apart = collected(outliers.iter().filter(|it| wanders && it.is_spike).map(|it| it.at))?;
    let mut events = Events::new(peaks, &apart, run)?;
    let (scores, top, mean) = (&scores[..], options.top, mean(peaks.heights));
    let mut listed =
        Listing { record, events: &mut events, scores, well_linked, outliers, wanders, top, mean }
            .list()?;
    if options.compare {
        add_caught(&mut listed, &mut events, classical)?;
    }
    Ok(listed)
}

/// Runs two tasks, side by side if the record is long enough to gain by it.
fn both<A: Send, B: Send>(
    record: &Record,
    run: Run,
    a: impl FnOnce() -> Result<A> + Send,
    b: impl FnOnce() -> Result<B> + Send,
) -> Result<(A, B)> {
    if record.len() > 20_000 { run.both(a, b) } else { Ok((a()?, b()?)) }
}

/// A baseline is fitted to the whole record, so there is none if nothing may look ahead.
pub(crate) fn fit_baseline(
    record: &Record,
    options: &Options,
    run: Run,
) -> Result<Option<Baseline>> {
    if options.direction == Direction::Past { Ok(None) } else { Baseline::fit(record, run) }
}

pub(crate) fn levelled(
    record: &Record,
    baseline: Option<&Baseline>,
    options: &Options,
) -> Result<Option<Vec<f64>>> {
    baseline.filter(|_| !options.plain).map_or(Ok(None), |fit| fit.levelled(&record.heights))
}

/// The p-value and the return period of a row, from the rows up to it.
fn judge_so_far(input: &Input, row: usize, run: Run) -> Result<(Option<f64>, Option<f64>)> {
    let record = Record::new(input, row + 1, run)?;
    let Some(baseline) = Baseline::fit(&record, run)? else { return Ok((None, None)) };
    let period = match Tail::fit(&record, Some(&baseline))? {
        Ok(tail) => Some(tail.periods(&record.heights[record.len() - 1..])?[0]),
        Err(_) => None,
    };
    Ok((Some(Significance::new(&record, &baseline)?.p_value_so_far()), period))
}

/// Appends the events that hold a caught sample and are not listed.
fn add_caught(listed: &mut Vec<Listed>, events: &mut Events, classical: &Classical) -> Result<()> {
    let mut spans = collected(listed.iter().map(|listed| listed.event.span.clone()))?;
    spans.sort_unstable_by_key(|span| span.start);
    let is_listed = |at: usize| {
        spans.get(spans.partition_point(|span| span.end <= at)).is_some_and(|span| span.start <= at)
    };
    let mut done = 0;
    for at in 0..events.peaks.heights.len() {
        events.run.check()?;
        if at >= done && classical.catching(at..at + 1) != 0 && !is_listed(at) {
            let (span, event) = events.around(at)?;
            done = span.end;
            if let Some(event) = event {
                push(listed, Listed { event, window: None, is_global: false })?;
            }
        }
    }
    Ok(())
}
