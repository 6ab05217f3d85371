//! Edges: found once in a compact form, counted, and then written out in order.

mod find;
mod outgoing;

use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, collected, filled, pieces};

use crate::horizontal::BLOCK;
use crate::kernel::{self, Source};
use crate::rule::Rule;
use crate::series::Series;
use find::Finder;
use outgoing::Outgoing;

/// The edges of a graph, in a few bits each.
pub struct Links {
    blocks: Vec<Outgoing>,
    /// The rows that the bits of all edge masks stand for.
    later_rows: Vec<u32>,
}

impl Links {
    /// Finds the edges, or gives up as soon as there are more than `most`.
    pub fn find(series: &Series, rule: &Rule, most: usize, run: Run) -> Result<Self> {
        let series = series.snapped(rule.kind, run)?;
        let blocks = collected(pieces(0..series.len(), BLOCK).map(Outgoing::new))?;
        let mut links = Self { blocks, later_rows: Vec::new() };
        let mut finder = Finder { rule, most, run, links: &mut links };
        kernel::build(Source::Whole(&series), rule, run, &mut finder)?;
        run.each(&mut links.blocks, |block| block.count_edges(run))?;
        find::limit(most)(links.count())?;
        Ok(links)
    }

    /// The number of edges.
    pub fn count(&self) -> usize {
        self.blocks.iter().map(|block| block.count).sum()
    }

    /// Writes `[earlier, later]` for each edge, sorted.
    pub fn write(&self, run: Run, out: &mut [[i64; 2]]) -> Result<()> {
        self.sort(run, out, |earlier, later| [earlier as i64, later as i64])
    }

    pub(crate) fn adjacency(&self, run: Run) -> Result<Adjacency> {
        let mut ends = filled(self.count(), 0)?;
        self.sort(run, &mut ends, |_, later| later as u32)?;
        let rows = self.blocks.last().map_or(0, |block| block.rows.end);
        let (mut starts, mut total) = (filled(rows + 1, 0)?, 0);
        for block in &self.blocks {
            for (next, &degree) in starts[block.rows.start + 1..].iter_mut().zip(&block.degrees) {
                total += degree as usize;
                *next = total;
            }
        }
        Ok(Adjacency { starts, ends })
    }

    /// Writes `entry(earlier, later)` for each edge in order, by a counting sort of each block.
    fn sort<T: Send>(
        &self,
        run: Run,
        mut out: &mut [T],
        entry: impl Fn(usize, usize) -> T + Sync,
    ) -> Result<()> {
        let shares = self.blocks.iter().filter_map(|block| out.split_off_mut(..block.count));
        run.each(self.blocks.iter().zip(shares), |(block, out)| {
            let (first, mut total) = (block.rows.start, 0);
            let mut next = collected(block.degrees.iter().map(|&degree| {
                total += degree as usize;
                total - degree as usize
            }))?;
            dispatch!(run.level, _simd => block.for_each(&self.later_rows, #[inline(always)] |earlier, later| {
                let place = &mut next[earlier - first];
                out[*place] = entry(earlier, later);
                *place += 1;
            }));
            Ok(())
        })
    }
}

/// The later neighbours of each row, in compressed sparse rows.
pub(crate) struct Adjacency {
    pub(crate) starts: Vec<usize>,
    pub(crate) ends: Vec<u32>,
}

impl Adjacency {
    /// The later rows that `row` sees, rising.
    #[inline(always)]
    pub(crate) fn after(&self, row: usize) -> &[u32] {
        &self.ends[self.starts[row]..self.starts[row + 1]]
    }
}
