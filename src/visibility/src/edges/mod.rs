//! Edges: found once in a compact form, counted, and then written out in order.

mod find;
mod part;

use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::dispatch;
use visiplex_runtime::{Error, Result, Run, filled, pieces};

use crate::horizontal::BLOCK;
use crate::natural;
use crate::prepared::Preparation;
use crate::rule::Rule;
use crate::series::Series;
use part::Part;

/// The edges of a graph, in a few bits each.
pub struct Links {
    parts: Vec<Part>,
    /// The later ends of all fans.
    laters: Vec<u32>,
    /// For each part, the number of edges from each row to later ones.
    counts: Vec<Vec<i32>>,
    count: usize,
}

impl Links {
    /// Finds the edges, or gives up as soon as there are more than `most`.
    pub fn find(series: &Series, rule: &Rule, most: usize, run: Run) -> Result<Self> {
        let series = &series.snapped(rule.kind, run)?;
        let count = AtomicUsize::new(0);
        let admit = |more: usize| {
            if count.fetch_add(more, Ordering::Relaxed) + more <= most {
                return Ok(());
            }
            Err(Error::Input(format!(
                "the graph has more edges than the limit of {}. Ask only for degrees, which need \
                 no edge list, shorten the edges with max_span=, or raise max_edges=.",
                with_commas(most)
            )))
        };
        let mut parts = Vec::from_iter(pieces(0..series.len(), BLOCK).map(|_| Part::default()));
        let mut laters = Vec::new();
        if rule.is_plain_horizontal() {
            find::by_skyline(series, &admit, run, &mut parts)?;
        } else {
            let preparation = Preparation::new(series, rule.kind, run)?;
            let prepared = preparation.prepared(series);
            if natural::serves(&prepared, rule, 0) {
                laters = find::by_horizons(&prepared, &admit, run, &mut parts)?;
            } else {
                find::by_rays(&prepared, rule, &admit, run, &mut parts)?;
            }
        }
        let blocks = parts.iter().zip(pieces(0..series.len(), BLOCK));
        let counts = run.map(blocks, |(part, rows)| Ok(part.future_degrees(rows, run)))?;
        Ok(Self { parts, laters, counts, count: count.into_inner() })
    }

    /// The number of edges.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Writes `[earlier, later]` for each edge, sorted.
    pub fn write(&self, run: Run, out: &mut [[i64; 2]]) -> Result<()> {
        self.sort(run, out, |earlier, later| [earlier as i64, later as i64])
    }

    pub(crate) fn adjacency(&self, run: Run) -> Result<Adjacency> {
        let mut ends = filled(self.count, 0)?;
        self.sort(run, &mut ends, |_, later| later as u32)?;
        let mut starts = filled(self.counts.iter().map(Vec::len).sum::<usize>() + 1, 0)?;
        for (row, &count) in self.counts.iter().flatten().enumerate() {
            starts[row + 1] = starts[row] + count as usize;
        }
        Ok(Adjacency { starts, ends })
    }

    /// Writes `entry(earlier, later)` for each edge in order.
    fn sort<T: Send>(
        &self,
        run: Run,
        mut out: &mut [T],
        entry: impl Fn(usize, usize) -> T + Sync,
    ) -> Result<()> {
        let total = |counts: &Vec<i32>| counts.iter().map(|&count| count as usize).sum();
        let shares = self.counts.iter().filter_map(|counts| out.split_off_mut(..total(counts)));
        run.each(self.parts.iter().zip(&self.counts).zip(shares).enumerate(), |(number, ((part, counts), out))| {
            let (first, mut total) = (number * BLOCK, 0);
            let start = |&count: &i32| {
                total += count as usize;
                total - count as usize
            };
            let mut next = Vec::from_iter(counts.iter().map(start));
            dispatch!(run.level, _simd => part.for_each(first, &self.laters, #[inline(always)] |earlier, later| {
                let place = &mut next[earlier - first];
                out[*place] = entry(earlier, later);
                *place += 1;
            }));
            Ok(())
        })
    }
}

/// The later neighbours of each row.
pub(crate) struct Adjacency {
    starts: Vec<usize>,
    ends: Vec<u32>,
}

impl Adjacency {
    /// The later rows that `row` sees, rising.
    #[inline(always)]
    pub(crate) fn after(&self, row: usize) -> &[u32] {
        &self.ends[self.starts[row]..self.starts[row + 1]]
    }
}

fn with_commas(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}
