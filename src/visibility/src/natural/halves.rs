//! Solves blocks of rows, and joins them in halves.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use visiplex_runtime::{Result, collected, reserve};

use super::block::Workshop;
use super::join::{Join, Looker};
use super::landmarks::Landmarks;
use super::{BLOCK, EARLY, Fans, LATE, NEAR, Watch};
use crate::prepared::Prepared;

/// What is left of a stretch that is solved.
#[derive(Default)]
pub(super) struct Open {
    /// The rows that may see past its end, and those that may see past its start.
    pub lookers: [Vec<Looker>; 2],
    pub edges: Vec<Fans>,
}

pub(super) struct Job<'a> {
    pub prepared: &'a Prepared<'a>,
    /// Rows in a block. It makes the halves even.
    block: usize,
    pub landmarks: Landmarks<'a>,
    /// What an edge adds to the degree of each end.
    pub worth: [i32; 2],
    pub watch: Watch<'a>,
}

impl Job<'_> {
    /// Solves the rows from `start`. `before` lies above all earlier rows, as rows and heights.
    /// `out` takes their degrees, or is empty.
    pub(super) fn run(
        prepared: &Prepared,
        start: usize,
        before: Vec<(usize, f64)>,
        worth: [i32; 2],
        watch: Watch,
        out: &mut [i32],
    ) -> Result<Open> {
        let rows = prepared.heights.len() - start;
        if rows == 0 {
            return Ok(Open::default());
        }
        let blocks = rows.div_ceil(BLOCK).next_power_of_two();
        let block = rows.div_ceil(blocks).next_multiple_of(NEAR);
        let landmarks = Landmarks::survey(prepared, start, block, before, watch.run)?;
        Job { prepared, block, landmarks, worth, watch }.solve(start..start + rows, out)
    }

    fn solve(&self, rows: Range<usize>, out: &mut [i32]) -> Result<Open> {
        let run = self.watch.run;
        if rows.len() <= self.block {
            return Workshop::lend(
                rows.len(),
                |shop| dispatch!(run.level, simd => self.solve_block(simd, shop, rows, out)),
            );
        }
        let middle = rows.start + rows.len().div_ceil(self.block) / 2 * self.block;
        let (first, second) = out.split_at_mut(out.len().min(middle - rows.start));
        let (mut open, mut second) = run.both(
            || self.solve(rows.start..middle, first),
            || self.solve(middle..rows.end, second),
        )?;
        open.edges.append(&mut second.edges);
        let (early, late) = (&mut open.lookers[EARLY], &mut second.lookers[LATE]);
        open.edges.extend(Join { job: self, rows: &rows, middle }.run(early, late)?);
        for lookers in [early, late] {
            lookers.retain_mut(|looker| {
                if let Some(degree) = out.get_mut(looker.row as usize - rows.start) {
                    *degree += std::mem::take(&mut looker.seen);
                }
                !looker.horizon.is_nan()
            });
        }
        for (lookers, more) in open.lookers.iter_mut().zip(second.lookers) {
            reserve(lookers, more.len())?;
            lookers.extend(more);
        }
        Ok(open)
    }

    #[inline(always)]
    fn solve_block<S: Simd>(
        &self,
        simd: S,
        shop: &mut Workshop,
        rows: Range<usize>,
        out: &mut [i32],
    ) -> Result<Open> {
        let (origin, places) = (rows.start.saturating_sub(NEAR), NEAR..NEAR + rows.len());
        shop.stage.worth = self.worth;
        shop.solve(simd, self.prepared, &rows, origin, self.watch)?;
        out.copy_from_slice(&shop.stage.counts[NEAR..][..out.len()]);
        let (mut open, first) = (Open::default(), rows.start as u32);
        if let Some(admit) = self.watch.admit {
            let near = collected(shop.near[places.clone()].iter().map(|word| word.reverse_bits()))?;
            admit(near.iter().map(|word| word.count_ones()).sum::<u32>() as usize)?;
            let far = std::mem::take(&mut shop.stage.fans);
            open.edges.push(Fans { near, ..far.renumbered(|place| first + place - NEAR as u32) });
        }
        let roof = self.landmarks.within(&rows, origin);
        for (side, kept) in open.lookers.iter_mut().enumerate() {
            let corners = self.landmarks.beyond(&rows, side, origin, &roof);
            if !corners.is_empty() {
                let lookers = shop.stage.lookers(side).slice(places.clone());
                let numbers = lookers.pick(simd, &corners, &mut shop.lists[side].picks);
                let horizon = |number: u32| lookers.horizons[number as usize];
                let looker =
                    |&number| Looker { row: first + number, seen: 0, horizon: horizon(number) };
                *kept = collected(numbers.iter().map(looker))?;
            }
        }
        Ok(open)
    }
}
