//! The whole study of one series.

use visiplex_runtime::{Result, Run, collected};
use visiplex_visibility::Direction;

use crate::baseline::{Baseline, Components};
use crate::classical::{Classical, Threshold};
use crate::graph::Graph;
use crate::grouping::{Event, Events, Peaks, RangeTree};
use crate::leaders::{Listed, Listing};
use crate::record::Record;
use crate::returns::{Obstacle, Tail};
use crate::significance::Significance;
use crate::stats::mean;
use crate::{Input, Options, Ranking, push, scores};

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

/// One event. Its places are rows.
pub struct EventRow {
    /// Its highest sample above the baseline.
    pub peak: usize,
    /// Its first sample.
    pub start: usize,
    /// Its last sample.
    pub end: usize,
    /// The last earlier sample that is at least as high.
    pub highest_since: Option<usize>,
    /// Its window, or none if it is not listed.
    pub window: Option<usize>,
    /// The degree of its best-connected node, and that node's rank.
    pub degree: Option<(i32, u32)>,
    /// Its best node by the caller's scores, and that node's rank.
    pub central: Option<(usize, u32)>,
    /// The rank of its peak by real height.
    pub height_rank: Option<u32>,
    /// Whether it is one of the `top` by real height.
    pub is_global: bool,
    /// Whether it touches an end or a long gap.
    pub is_truncated: bool,
    /// A bit for each classical rule that catches it.
    pub caught: u8,
    /// The chance of such an event anywhere in an ordinary record.
    pub p_value: Option<f64>,
    /// In years, or in samples if there are no dates.
    pub return_period: Option<f64>,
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
    let (degrees, (test, outliers, tail)) =
        both(&record, run, || graph.degrees(options, run), judge)?;
    summary.obstacle =
        tail.as_ref().err().copied().filter(|_| options.direction != Direction::Past);
    if record.bounds.0 == record.bounds.1 {
        return Ok(summary);
    }

    let peaks = Peaks::new(graph.heights, &record.timeline, graph.sight(run)?)?;
    // A walk has no level to stand above, so its spikes would be lost on the flanks of its hills.
    let wanders = baseline.as_ref().is_some_and(|fit| fit.wanders);
    let apart = collected(outliers.iter().filter(|it| wanders && it.is_spike).map(|it| it.at))?;
    let mut events = Events::new(&peaks, &apart, run)?;
    let given = input.scores.map(|scores| collected(scores.iter().copied())).transpose()?;
    let given = given.map(|scores| record.by_sample(scores));
    let mut scores = collected(given.as_ref().unwrap_or(&degrees).iter().copied())?;
    let well_linked = scores::well_linked(&scores)?;
    if !options.plain && given.is_none() {
        scores::allow_for_flat_tops(&peaks, &mut scores);
        if options.direction == Direction::Both {
            scores::allow_for_edges(&peaks, &mut scores, well_linked, run)?;
        }
    }
    let (outliers, top) = (&outliers[..], options.top);
    let listing = Listing {
        record: &record,
        events: &mut events,
        scores: &scores,
        well_linked,
        outliers,
        wanders,
        top,
        mean: mean(graph.heights),
    };
    let mut listed = listing.list()?;
    if options.compare {
        add_caught(&mut listed, &mut events, &classical)?;
    }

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

/// The rows of the events, without their ranks and their chances.
fn describe(
    listed: &[Listed],
    graph: &Graph,
    peaks: &Peaks,
    classical: &Classical,
) -> Result<Vec<EventRow>> {
    let record = graph.record;
    let real = graph.is_levelled.then(|| RangeTree::new(&record.heights)).transpose()?;
    let row = |Listed { event: Event { span, peak }, window, is_global }: &Listed| {
        let unbroken = record.timeline.unbroken(*peak);
        EventRow {
            peak: record.row(*peak),
            start: record.row(span.start),
            end: record.row(span.end - 1),
            highest_since: real
                .as_ref()
                .unwrap_or(&peaks.tree)
                .highest_since(*peak)
                .map(|at| record.row(at)),
            window: *window,
            is_global: *is_global,
            is_truncated: span.start == unbroken.start || span.end == unbroken.end,
            caught: classical.catching(span.clone()),
            degree: None,
            central: None,
            height_rank: None,
            p_value: None,
            return_period: None,
        }
    };
    collected(listed.iter().map(row))
}

fn add_ranks(
    rows: &mut [EventRow],
    listed: &[Listed],
    graph: &Graph,
    degrees: &[i32],
    scores: Option<&[i32]>,
    run: Run,
) -> Result<()> {
    // The best node of each event among some of its samples, with its rank.
    let ranked = |ranking: Ranking, samples: fn(&Event) -> crate::Span| {
        let best = collected(listed.iter().map(|listed| ranking.best(samples(&listed.event))))?;
        let mut ranks =
            ranking.ranks(&collected(best.iter().flatten().copied())?, run)?.into_iter();
        collected(best.into_iter().map(|at| Some((at?, ranks.next()?))))
    };
    let by = |scores| {
        ranked(Ranking { heights: graph.heights, scores: Some(scores) }, |event| event.span.clone())
    };
    let has_hidden = degrees.iter().any(|&degree| degree < 0);
    let nodes =
        has_hidden.then(|| collected(degrees.iter().map(|&degree| degree.min(0)))).transpose()?;
    let by_height = Ranking { heights: &graph.record.heights, scores: nodes.as_deref() };
    let (by_degree, by_height) =
        (by(degrees)?, ranked(by_height, |event| event.peak..event.peak + 1)?);
    let by_score = scores.map(by).transpose()?;
    for (number, row) in rows.iter_mut().enumerate() {
        row.degree = by_degree[number].map(|(at, rank)| (degrees[at], rank));
        row.height_rank = by_height[number].map(|(_, rank)| rank);
        row.central = by_score
            .as_ref()
            .and_then(|best| best[number])
            .map(|(at, rank)| (graph.record.row(at), rank));
    }
    Ok(())
}
