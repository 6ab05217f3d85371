//! Yields the events of a window in the order of their best samples, sorting nothing.

use std::collections::{BTreeMap, BinaryHeap};

use visiplex_runtime::{Result, collected, pieces};

use crate::grouping::{Event, Events};
use crate::ranking::Key;
use crate::{Ranking, Span};

const SAMPLES_PER_PIECE: usize = 64;

pub(crate) struct Queue<'a> {
    ranking: Ranking<'a>,
    /// Short pieces of the window, each under the key of its best sample.
    pieces: BinaryHeap<(Key, usize, usize)>,
    /// The start and end of each span that has been dealt with.
    done: BTreeMap<usize, usize>,
}

impl<'a> Queue<'a> {
    pub fn new(ranking: Ranking<'a>, window: Span) -> Result<Self> {
        let entries =
            collected(pieces(window, SAMPLES_PER_PIECE).filter_map(|piece| entry(ranking, piece)))?;
        Ok(Self { ranking, pieces: entries.into(), done: BTreeMap::new() })
    }

    pub fn next(&mut self, events: &mut Events) -> Result<Option<Event>> {
        while let Some((best, start, end)) = self.pieces.pop() {
            events.run.check()?;
            let at = best.sample();
            let (span, event) = match self.done.range(..=at).next_back() {
                Some((&first, &past)) if at < past => (first..past, None),
                _ => events.around(at)?,
            };
            self.pieces.extend(entry(self.ranking, start..span.start));
            self.pieces.extend(entry(self.ranking, span.end..end));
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

fn entry(ranking: Ranking, piece: Span) -> Option<(Key, usize, usize)> {
    ranking.best(piece.clone()).map(|at| (ranking.key(at), piece.start, piece.end))
}
