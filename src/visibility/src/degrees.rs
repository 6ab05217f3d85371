//! Degrees, counted without ever holding the edges.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use fearless_simd::{dispatch, i32x8, prelude::*};
use visiplex_runtime::{Result, Run, collected, pieces};

use crate::horizontal;
use crate::kernel::{self, Collector, Source};
use crate::natural::{self, NEAR};
use crate::prepared::{LEAF, Prepared};
use crate::rule::{Direction, Rule};
use crate::series::Series;
use crate::sweep::{self, Tile, Tree};

/// Writes the degree of each row into `out`. That of a missing row is zero.
pub fn degrees(
    series: &Series,
    rule: &Rule,
    direction: Direction,
    run: Run,
    out: &mut [i32],
) -> Result<()> {
    assert_eq!(series.len(), out.len(), "one degree a row");
    let mut counter = Counter { rule, direction, run, tree: None, start: 0, out };
    kernel::build(Source::Whole(series), rule, run, &mut counter)
}

/// Writes the past degrees of the rows from `start`. `tree` must cover the whole series.
pub(crate) fn past_degrees_from(
    prepared: &Prepared,
    tree: &Tree,
    rule: &Rule,
    start: usize,
    run: Run,
    out: &mut [i32],
) -> Result<()> {
    let (direction, tree) = (Direction::Past, Some(tree));
    let mut counter = Counter { rule, direction, run, tree, start, out };
    kernel::build(Source::Added(prepared, start), rule, run, &mut counter)
}

struct Counter<'a> {
    rule: &'a Rule<'a>,
    direction: Direction,
    run: Run<'a>,
    /// A stream brings its own. Only then may `start` be above zero.
    tree: Option<&'a Tree>,
    /// The first row of `out`.
    start: usize,
    out: &'a mut [i32],
}

impl Collector for Counter<'_> {
    fn by_stack(&mut self, series: &Series) -> Result<()> {
        let Self { direction, run, .. } = *self;
        let mut slots = collected(self.out.chunks_mut(horizontal::BLOCK))?;
        let between = horizontal::solve(series, &mut slots, run, &|block, out| {
            dispatch!(run.level, simd => block.count(simd, direction, out));
            Ok(())
        })?;
        horizontal::count_links(&between, direction, self.out);
        Ok(())
    }

    fn by_halves(&mut self, prepared: &Prepared) -> Result<bool> {
        let (start, end) = (self.start, prepared.heights.len());
        let first = start.next_multiple_of(NEAR);
        let before = self.tree.map_or(Vec::new(), |tree| tree.outline(first / LEAF));
        let out = &mut self.out[first - start..];
        let Some(unfinished) = natural::degrees(prepared, before, self.direction, self.run, out)?
        else {
            return Ok(false);
        };
        if let Some(tree) = self.tree {
            // The few leaves that may see earlier pushes are counted again, by the sweep.
            let leaves = collected((start / LEAF..first / LEAF).chain(unfinished))?;
            let rows = |leaf: &usize| start.max(leaf * LEAF)..end.min((leaf + 1) * LEAF);
            let tasks = leaves.chunks(sweep::TASK / LEAF).map(|leaves| leaves.iter().map(rows));
            self.sweep(prepared, tree, tasks)?;
        }
        Ok(true)
    }

    fn by_sweep(&mut self, prepared: &Prepared) -> Result<()> {
        let own;
        let tree = match self.tree {
            Some(tree) => tree,
            None => {
                own = Tree::over(prepared, self.run)?;
                &own
            }
        };
        let tasks = pieces(self.start..prepared.heights.len(), sweep::TASK);
        self.sweep(prepared, tree, tasks.map(|rows| pieces(rows, LEAF)))
    }
}

impl Counter<'_> {
    /// Counts afresh what some packets see, with one task for each group of them.
    fn sweep(
        &mut self,
        prepared: &Prepared,
        tree: &Tree,
        tasks: impl Iterator<Item = impl Iterator<Item = Range<usize>> + Clone + Send> + Clone,
    ) -> Result<()> {
        let Self { rule, direction, run, start, .. } = *self;
        for rows in tasks.clone().flatten() {
            self.out[rows.start - start..rows.end - start].fill(0);
        }
        // A ray may land anywhere in the past, so threads share all of `out`. They hold the lock
        // for a small share of their time.
        let out = Mutex::new(&mut *self.out);
        let count = |tiles: &[Tile]| {
            let mut out = out.lock().unwrap_or_else(PoisonError::into_inner);
            dispatch!(run.level, simd => for tile in tiles {
                let (of_viewers, of_seen) = tile.count(simd);
                if direction != Direction::Future {
                    add(simd, &mut out, (tile.packet as usize * LEAF).wrapping_sub(start), of_viewers);
                }
                if direction != Direction::Past {
                    add(simd, &mut out, tile.leaf as usize * LEAF, of_seen);
                }
            });
            Ok(())
        };
        run.each(tasks, |packets| sweep::cast(prepared, tree, rule, packets, run, &count))
    }
}

/// Adds a leaf's counts from `first` on. The leaf may stick out of `out` at either end.
#[inline(always)]
fn add<S: Simd>(simd: S, out: &mut [i32], first: usize, counts: i32x8<S>) {
    #[cold]
    fn add_some(out: &mut [i32], first: usize, counts: [i32; LEAF]) {
        for (lane, count) in counts.into_iter().enumerate() {
            if let Some(out) = out.get_mut(first.wrapping_add(lane)) {
                *out += count;
            }
        }
    }
    match out.get_mut(first..).and_then(|rest| rest.first_chunk_mut::<LEAF>()) {
        Some(whole) => *whole = *(i32x8::load_array(simd, *whole) + counts),
        None => add_some(out, first, *counts),
    }
}
