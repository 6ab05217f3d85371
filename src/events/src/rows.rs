//! Events as rows of the caller's table.

use visiplex_runtime::{Result, Run, collected};

use crate::Ranking;
use crate::classical::Classical;
use crate::graph::Graph;
use crate::grouping::{Event, Peaks, RangeTree};
use crate::leaders::Listed;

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

/// The rows of the events, without their ranks and their chances.
pub(crate) fn describe(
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

pub(crate) fn add_ranks(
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
