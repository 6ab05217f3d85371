//! The joint ranking: the leaders by score, then those by height.

use std::collections::{BTreeMap, BinaryHeap, HashSet};

use visiplex_runtime::{Result, pieces};

use crate::echoes::Views;
use crate::ranking::Key;
use crate::{Event, Events, Height, Ranking, Span};

/// A leader by height is listed if fewer than one node in this many outscores it.
const WELL_LINKED: usize = 20;
const SAMPLES_PER_PIECE: usize = 128;

/// An event of the report.
pub struct Listed {
    /// Where it lies.
    pub event: Event,
    /// Whether it is one of the `top` by height.
    pub is_global: bool,
}

/// Lists the leading events of each window. `starts` holds the rising first samples of the windows,
/// and an event belongs to the window of its peak.
pub fn leaders<H: Height>(
    events: &mut Events<H>,
    scores: &[i32],
    starts: &[usize],
    top: usize,
) -> Result<Vec<Listed>> {
    let heights = events.terrain.heights;
    let by_score = Ranking { heights, scores: Some(scores) };
    let well_linked = well_linked_score(scores);
    let mut views = Views::new(heights.len())?;
    let mut report = Vec::new();

    for window in whole_events(events, starts)?.windows(2) {
        let window = window[0]..window[1];
        let mut listed = Vec::new();
        let mut queue = Queue::new(by_score, window.clone());
        while listed.len() < top
            && let Some(event) = queue.next(events)?
        {
            let view = events.terrain.views(&[event.peak])?.concat();
            let echoes = |&other: &usize| events.terrain.may_echo(event.peak, other);
            if !views.overlooking(&view).iter().any(echoes) {
                views.add(event.peak, &view)?;
                listed.push(event);
            }
        }
        views.clear();

        let by_score_peaks: HashSet<_> = listed.iter().map(|event| event.peak).collect();
        let mut highest = HashSet::new();
        let mut queue = Queue::new(Ranking::by_height(heights), window);
        while highest.len() < top
            && let Some(event) = queue.next(events)?
        {
            highest.insert(event.peak);
            let is_record = highest.len() == 1;
            let is_well_linked =
                scores[event.span.clone()].iter().any(|&score| score >= well_linked);
            if (is_record || is_well_linked) && !by_score_peaks.contains(&event.peak) {
                listed.push(event);
            }
        }
        report.extend(
            listed
                .into_iter()
                .map(|event| Listed { is_global: highest.contains(&event.peak), event }),
        );
    }
    Ok(report)
}

/// The bounds of the windows, each moved so that it cuts no event.
fn whole_events<H: Height>(events: &mut Events<H>, starts: &[usize]) -> Result<Vec<usize>> {
    let len = events.terrain.heights.len();
    let (mut bounds, mut met) = (Vec::new(), (0..0, None));
    for &start in starts.iter().filter(|&&start| start < len) {
        if !met.0.contains(&start) {
            met = events.around(start)?;
        }
        bounds.push(match &met.1 {
            Some(event) if event.peak < start => event.span.end,
            Some(event) => event.span.start,
            None => start,
        });
    }
    bounds.push(len);
    Ok(bounds)
}

fn well_linked_score(scores: &[i32]) -> i32 {
    let most = scores.iter().copied().max().unwrap_or(0).max(0);
    let mut counts = vec![0; most as usize + 1];
    scores.iter().filter(|&&score| score >= 0).for_each(|&score| counts[score as usize] += 1);
    let (nodes, mut better) = (counts.iter().sum::<usize>(), 0);
    let least = counts.iter().rposition(|count| {
        better += count;
        WELL_LINKED * better >= nodes
    });
    least.unwrap_or(0) as i32
}

/// Yields the events of a window in the order of their best samples, sorting nothing.
struct Queue<'a, H> {
    ranking: Ranking<'a, H>,
    /// Short pieces of the window, each under the key of its best sample.
    pieces: BinaryHeap<(Key<H>, usize, usize)>,
    /// The start and end of each span that has been dealt with.
    done: BTreeMap<usize, usize>,
}

impl<'a, H: Height> Queue<'a, H> {
    fn new(ranking: Ranking<'a, H>, window: Span) -> Self {
        let mut queue = Self { ranking, pieces: BinaryHeap::new(), done: BTreeMap::new() };
        pieces(window, SAMPLES_PER_PIECE).for_each(|piece| queue.push(piece));
        queue
    }

    fn push(&mut self, piece: Span) {
        let best = self.ranking.best(piece.clone());
        self.pieces.extend(best.map(|at| (self.ranking.key(at), piece.start, piece.end)));
    }

    fn next(&mut self, events: &mut Events<H>) -> Result<Option<Event>> {
        while let Some((best, start, end)) = self.pieces.pop() {
            events.run.check()?;
            let at = best.sample();
            let (span, event) = match self.done.range(..=at).next_back() {
                Some((&first, &past)) if at < past => (first..past, None),
                _ => events.around(at)?,
            };
            self.push(start..span.start);
            self.push(span.end..end);
            if span.start < start || end < span.end {
                self.done.insert(span.start, span.end);
            }
            if event.is_some() {
                return Ok(event);
            }
        }
        Ok(None)
    }
}
