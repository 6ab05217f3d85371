//! What single samples see in the natural graph.

use visiplex_runtime::{Error, Result, Run, collected, reserve};
use visiplex_visibility::{Direction, Kind, Links, Rule, Series, Views};

use crate::record::Record;
use crate::{Span, zeros};

/// Up to so many rows, with so many edges a row, listing all edges is quicker than sweeping from
/// the few dozen peaks that matter.
const SHORT: usize = 4096;
const SPARSE: usize = 32;

pub(crate) struct Sight<'a> {
    record: &'a Record<'a>,
    source: Source<'a>,
}

enum Source<'a> {
    Lists(Lists),
    Sweep(Box<Views<'a>>),
}

/// The neighbours of all rows, one row after another, and in order of time.
struct Lists {
    starts: Vec<u32>,
    neighbours: Vec<u32>,
}

impl Lists {
    fn new(links: &Links, rows: usize, run: Run) -> Result<Self> {
        let (mut edges, mut starts) = (zeros(links.count())?, zeros::<u32>(rows + 2)?);
        links.write(run, &mut edges)?;
        // Counted two places on and advanced one place on, `starts` ends up right.
        edges.as_flattened().iter().for_each(|&row| starts[row as usize + 2] += 1);
        (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let mut neighbours = zeros(2 * edges.len())?;
        for [earlier, later] in edges {
            for (row, other) in [(earlier, later), (later, earlier)] {
                let next = &mut starts[row as usize + 1];
                neighbours[*next as usize] = other as u32;
                *next += 1;
            }
        }
        Ok(Self { starts, neighbours })
    }

    fn of(&self, row: usize) -> impl DoubleEndedIterator<Item = usize> {
        let own = &self.neighbours[self.starts[row] as usize..self.starts[row + 1] as usize];
        own.iter().map(|&other| other as usize)
    }
}

impl<'a> Sight<'a> {
    /// `series` has a row for each of the record's.
    pub fn new(record: &'a Record<'a>, series: &'a Series<'a>, run: Run) -> Result<Self> {
        let rows = series.len();
        let lists = match rows <= SHORT {
            // The only input error left is that of too many edges.
            true => match Links::find(series, &Rule::plain(Kind::Natural), SPARSE * rows, run) {
                Err(Error::Input(_)) => None,
                links => Some(Lists::new(&links?, rows, run)?),
            },
            false => None,
        };
        let source = match lists {
            Some(lists) => Source::Lists(lists),
            None => Source::Sweep(Box::new(Views::new(series, Kind::Natural, run)?)),
        };
        Ok(Self { record, source })
    }

    /// For each of a few spans, what its first sample sees before it and its last after it.
    pub fn seen_from(&self, spans: &[Span], run: Run) -> Result<Vec<Vec<usize>>> {
        let firsts: Vec<_> = spans.iter().map(|span| self.record.row(span.start)).collect();
        let lasts: Vec<_> = spans.iter().map(|span| self.record.row(span.end - 1)).collect();
        let mut views = match &self.source {
            Source::Lists(lists) => {
                let view = |(&first, &last): (&usize, &usize)| {
                    let before = lists.of(first).take_while(|&other| other < first);
                    collected(before.chain(lists.of(last).rev().take_while(|&other| other > last)))
                };
                firsts.iter().zip(&lasts).map(view).collect::<Result<_>>()?
            }
            Source::Sweep(sweep) => {
                let mut views = sweep.views(&firsts, Direction::Past, run)?;
                for (view, more) in
                    views.iter_mut().zip(sweep.views(&lasts, Direction::Future, run)?)
                {
                    reserve(view, more.len())?;
                    view.extend(more);
                }
                views
            }
        };
        views.iter_mut().flatten().for_each(|seen| *seen = self.record.sample_from(*seen));
        Ok(views)
    }
}
