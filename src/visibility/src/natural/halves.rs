//! The long edges of any series, by divide and conquer.
//!
//! **Idea.** Solve both halves of a stretch, then join them. Each sample has a horizon on either
//! side: the ray that grazes its steepest blocker so far. Two samples in different halves see each
//! other just if each lies above the other's ray, which can be tested in any order. Few rays reach
//! the other half at all, so only short lists of *candidates* are tested.
//!
//! **Invariant.** Once a stretch is solved, its edges are found, and each sample's horizons account
//! for every blocker in it. A horizon rests on the farthest sample seen, so it may be too low by
//! the width of the intervals. `doubt` bounds that error and refers close calls to the definition.
//!
//! **Descent.** Lan et al. (2015), "Fast transformation from time series to visibility graphs",
//! split at the maximum, which is quadratic under a trend. This splits at the middle and tests
//! rays against rays, as Ben-Moshe et al. (2004), "Computing the visibility graph of points within
//! a polygon", do.
//!
//! **Example.** Joining the halves of `4 1 2 1 | 1 3 2 5`, each already solved:
//!
//! ```text
//! row        0    1    2    3  |   4    5    6    7
//! height     4    1    2    1  |   1    3    2    5
//! horizon   -1    1   -1   -∞  |   ∞    2   -1    1      as slopes in forward time
//! ```
//!
//! Rows `a` and `b` are linked if `horizon(a) < slope(a, b) < horizon(b)`. The ray of row 1 passes
//! over the later half, and that of row 6 over the earlier one, so they are no candidates. Each of
//! 0, 2 and 3 sees 5 and 7, but for 3–7, whose slope only equals the horizon of 7. Rows 0, 2 and 3
//! also see 4. The horizon of row 0 then rises to 1/7, its slope to row 7.
//!
//! This file cuts the series into blocks. `block` joins the halves within one, and `join` longer
//! ones. Both hand their candidates to `lists` and `pairs`.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use visiplex_runtime::{Result, collected, extend, pieces, push};

use super::block::Scratch;
use super::doubt::Doubt;
use super::hull::{Outline, PendingJoin, Targets, Vertex, point, upper_hull};
use super::join::Join;
use super::selection::GROUP;
use super::{EARLY, Found, LATE, NEAR, Task, block_size};
use crate::prepared::LEAF;

/// Some rows, and what later joins need to know of them.
#[derive(Default)]
pub(super) struct Block<'a> {
    /// Blocks are numbered in order of time.
    pub number: usize,
    pub rows: Range<usize>,
    /// Empty if only edges are wanted.
    pub degrees: &'a mut [i32],
    /// The leaves that may see past its end, and those that may see past its start.
    pub waiting: [Vec<Waiting>; 2],
    pub doubt: Doubt,
}

/// A leaf of samples that waits for a join. It stays in its block, however many joins it skips.
#[derive(Clone, Copy)]
pub(super) struct Waiting {
    pub leaf: u32,
    /// The number of that join, or 0 once there is nothing more to see.
    pub join: u8,
    pub horizons: [f64; LEAF],
}

pub(super) struct Solution {
    pub edges: Vec<Found>,
    /// The leaves that may have a long edge to a row before the start.
    pub unfinished: Vec<usize>,
}

impl Task<'_> {
    /// Solves the rows from `start`. `before` outlines all earlier rows. `out` takes the degrees,
    /// or is empty.
    pub(super) fn join_halves(
        mut self,
        start: usize,
        before: Vec<Vertex>,
        out: &mut [i32],
    ) -> Result<Solution> {
        let (prepared, run, len) = (self.prepared, self.run, self.prepared.heights.len() - start);
        let size = block_size(len);
        let mut shares = out.chunks_mut(size);
        let mut blocks = collected(pieces(0..len, size).enumerate().map(|(number, rows)| Block {
            number,
            rows: start + rows.start..start + rows.end,
            degrees: shares.next().unwrap_or_default(),
            ..Block::default()
        }))?;
        let outline = |block: &Block| Outline { rows: block.rows.clone(), ..Outline::default() };
        self.outlines = collected(blocks.iter().map(outline))?;
        // Nothing looks at a lone block from outside.
        if blocks.len() > 1 || start > 0 {
            run.each(&mut self.outlines, |outline| {
                dispatch!(run.level, simd => outline.fit(simd, prepared));
                Ok(())
            })?;
        }
        let hull = upper_hull(prepared, before.into_iter())?;
        let with_before = PendingJoin { number: 1, side: LATE, hull, outer: None };
        let edges = self.solve_blocks(&mut blocks, (start > 0).then_some(&with_before))?;
        let waiting = blocks.iter().flat_map(|block| &block.waiting[LATE]);
        let unfinished =
            collected(waiting.filter(|leaf| leaf.join != 0).map(|leaf| leaf.leaf as usize))?;
        Ok(Solution { edges, unfinished })
    }

    fn solve_blocks(
        &self,
        blocks: &mut [Block],
        outer: Option<&PendingJoin>,
    ) -> Result<Vec<Found>> {
        match blocks {
            [] => return Ok(Vec::new()),
            [block] => {
                return Scratch::lend(
                    block.rows.len(),
                    |scratch| dispatch!(self.run.level, simd => self.solve_block(simd, scratch, block, outer)),
                );
            }
            _ => {}
        }
        let (early, late) = blocks.split_at_mut(blocks.len() / 2);
        let number = outer.map_or(1, |outer| outer.number + 1);
        let pending = |side, others: &[Block]| {
            let hull = upper_hull(
                self.prepared,
                others.iter().flat_map(|block| self.outlines[block.number].vertices),
            )?;
            Ok(PendingJoin { number, side, hull, outer })
        };
        let (of_early, of_late) = (pending(EARLY, late)?, pending(LATE, early)?);
        let (mut edges, more) = self.run.both(
            || self.solve_blocks(early, Some(&of_early)),
            || self.solve_blocks(late, Some(&of_late)),
        )?;
        let doubt =
            early.iter().chain(&*late).map(|block| block.doubt).fold(Doubt::default(), Doubt::and);
        let join = Join { task: self, number, outer, middle: late[0].rows.start, doubt };
        extend(&mut edges, more.into_iter().chain(join.run([early, late])?))?;
        Ok(edges)
    }

    #[inline(always)]
    fn solve_block<S: Simd>(
        &self,
        simd: S,
        scratch: &mut Scratch,
        block: &mut Block,
        pending: Option<&PendingJoin>,
    ) -> Result<Vec<Found>> {
        let (prepared, len, mut edges) = (self.prepared, block.rows.len(), Vec::new());
        let origin = block.rows.start.saturating_sub(NEAR);
        scratch.look_near(simd, self, &block.rows, origin)?;
        scratch.join_all(simd, self, len)?;
        let Scratch { samples, near, .. } = scratch;
        block.degrees.copy_from_slice(&samples.degrees[NEAR..][..block.degrees.len()]);
        block.doubt = samples.doubt;
        if let Some(admit) = self.admit {
            let near = collected(near[..len].iter().map(|word| word.reverse_bits()))?;
            admit(near.iter().map(|word| word.count_ones()).sum::<u32>() as usize)?;
            push(&mut edges, Found { near, ..std::mem::take(&mut samples.found) })?;
        }
        if pending.is_none() {
            return Ok(edges);
        }
        let above =
            self.outlines[block.number].vertices.map(|vertex| point(prepared, origin, vertex));
        for (side, waiting) in block.waiting.iter_mut().enumerate() {
            let targets = Targets::new(prepared, pending, side, origin, &above)?;
            let hull = targets.hull(prepared, side, origin)?;
            let all = samples.candidates(side).slice(NEAR..NEAR + len);
            for group in (0..if hull.is_empty() { 0 } else { len }).step_by(GROUP) {
                let marks = all.pass_under_any(simd, group, &hull).to_le_bytes();
                for (first, _) in
                    [group, group + LEAF].into_iter().zip(marks).filter(|&(_, marks)| marks != 0)
                {
                    push(
                        waiting,
                        targets.wait(simd, ((block.rows.start + first) / LEAF) as u32, all, first),
                    )?;
                }
            }
        }
        Ok(edges)
    }
}
