//! Solves blocks of rows, and joins them in halves.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use visiplex_runtime::{Result, collected, reserve};

use super::block::Workshop;
use super::landmarks::Landmarks;
use super::meet::{meet_short, shorten};
use super::{BLOCK, EARLY, Fans, LATE, NEAR, Watch};
use crate::terrain::Ground;

/// Long lists of lookers are set on the stage in pieces of this many.
const PIECE: usize = 2048;
/// A thread keeps its buffers for up to this many lookers.
const KEPT: usize = 8 * BLOCK;

thread_local!(static WORKSHOP: RefCell<Workshop> = RefCell::default());

#[derive(Clone, Copy)]
pub(super) struct Looker {
    pub row: u32,
    /// What it has seen since it was last counted.
    seen: i32,
    /// NaN once it has nothing more to see.
    horizon: f64,
}

impl Looker {
    /// Takes in what a copy of it has seen.
    fn absorb(&mut self, side: usize, copy: Self) {
        let steeper =
            if side == EARLY { copy.horizon > self.horizon } else { copy.horizon < self.horizon };
        self.seen += copy.seen;
        if steeper || copy.horizon.is_nan() {
            self.horizon = copy.horizon;
        }
    }
}

/// What is left of a stretch that is solved.
#[derive(Default)]
pub(super) struct Open {
    /// The rows that may see past its end, and those that may see past its start.
    pub lookers: [Vec<Looker>; 2],
    pub edges: Vec<Fans>,
}

pub(super) struct Job<'a> {
    ground: &'a Ground<'a>,
    /// Rows in a block. It makes the halves even.
    block: usize,
    landmarks: Landmarks<'a>,
    /// What an edge adds to the degree of each end.
    worth: [i32; 2],
    watch: Watch<'a>,
}

impl Job<'_> {
    /// Solves the rows from `start`. `before` lies above all earlier rows, as rows and heights.
    /// `out` takes their degrees, or is empty.
    pub(super) fn run(
        ground: &Ground,
        start: usize,
        before: Vec<(usize, f64)>,
        worth: [i32; 2],
        watch: Watch,
        out: &mut [i32],
    ) -> Result<Open> {
        let rows = ground.heights.len() - start;
        if rows == 0 {
            return Ok(Open::default());
        }
        let blocks = rows.div_ceil(BLOCK).next_power_of_two();
        let block = rows.div_ceil(blocks).next_multiple_of(NEAR);
        let landmarks = Landmarks::survey(ground, start, block, before, watch.run)?;
        Job { ground, block, landmarks, worth, watch }.solve(start..start + rows, out)
    }

    fn solve(&self, rows: Range<usize>, out: &mut [i32]) -> Result<Open> {
        let run = self.watch.run;
        if rows.len() <= self.block {
            let solve = |shop: &mut Workshop| dispatch!(run.level, simd => self.solve_block(simd, shop, rows, out));
            return WORKSHOP.with_borrow_mut(solve);
        }
        let middle = rows.start + rows.len().div_ceil(self.block) / 2 * self.block;
        let (first, second) = out.split_at_mut(out.len().min(middle - rows.start));
        let (mut open, mut second) = run.both(
            || self.solve(rows.start..middle, first),
            || self.solve(middle..rows.end, second),
        )?;
        open.edges.append(&mut second.edges);
        let mut lists = [&mut open.lookers[EARLY], &mut second.lookers[LATE]];
        open.edges.extend(self.join(&rows, middle, lists.each_mut().map(|list| &mut list[..]))?);
        for lookers in lists {
            if !out.is_empty() {
                lookers
                    .iter()
                    .for_each(|looker| out[looker.row as usize - rows.start] += looker.seen);
            }
            lookers.retain(|looker| !looker.horizon.is_nan());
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
        shop.solve(simd, self.ground, &rows, origin, self.watch)?;
        out.copy_from_slice(&shop.stage.counts[NEAR..][..out.len()]);
        let (mut open, first) = (Open::default(), rows.start as u32);
        if let Some(admit) = self.watch.admit {
            let near = collected(shop.near[places.clone()].iter().map(|word| word.reverse_bits()))?;
            admit(near.iter().map(|word| word.count_ones()).sum::<u32>() as usize)?;
            let far = std::mem::take(&mut shop.stage.fans)
                .renumbered(|place| first + place - NEAR as u32);
            open.edges.push(Fans { near, ..far });
        }
        let roof = self.landmarks.within(&rows, origin);
        for (side, kept) in open.lookers.iter_mut().enumerate() {
            let (lookers, corners) =
                (shop.stage.lookers(side), self.landmarks.beyond(&rows, side, origin, &roof));
            if !corners.is_empty() {
                let lookers = lookers.slice(places.clone());
                let looker = |&number: &u32| Looker {
                    row: first + number,
                    seen: 0,
                    horizon: lookers.horizons[number as usize],
                };
                *kept = collected(
                    shop.lists[side].picks.under(simd, lookers, &corners).iter().map(looker),
                )?;
            }
        }
        Ok(open)
    }

    /// Lets the lookers on both sides of `middle` meet.
    ///
    /// Where all samples see some far spike, the lists are as long as the series. But of two that
    /// see each other, one looks down from any given slope, and few do. So long lists go in pieces,
    /// each to meet those few. That bounds the memory, and gives threads work.
    fn join(
        &self,
        rows: &Range<usize>,
        middle: usize,
        [early, late]: [&mut [Looker]; 2],
    ) -> Result<Vec<Fans>> {
        let run = self.watch.run;
        let meet = |lists: [&mut [Looker]; 2]| {
            let kept = lists[EARLY].len() + lists[LATE].len() <= KEPT;
            let meet = |shop: &mut Workshop| dispatch!(run.level, simd => self.meet(simd, shop, rows, middle, lists));
            if kept { WORKSHOP.with_borrow_mut(meet) } else { meet(&mut Workshop::default()) }
        };
        if early.len() + late.len() <= 2 * PIECE {
            return Ok(Vec::from_iter(meet([early, late])?));
        }
        let slope = match [&early, &late]
            .map(|list| list.get(list.len() / 2).map(|looker| looker.row as usize))
        {
            [Some(a), Some(b)] => {
                (self.ground.heights[b] - self.ground.heights[a])
                    / (self.ground.time(middle, b) - self.ground.time(middle, a))
            }
            _ => 0.0,
        };
        let looking_down = |list: &[Looker], slope: f64, sign: f64| {
            let few = || list.iter().filter(|looker| sign * looker.horizon < sign * slope);
            collected(few().take(few().count()).map(|&looker| Looker { seen: 0, ..looker }))
        };
        let mut few = [looking_down(early, slope, 1.0)?, looking_down(late, slope, -1.0)?];
        // In a dense graph many look down, so the whole of the shorter list serves.
        if 4 * (few[EARLY].len() + few[LATE].len()) > early.len() + late.len() {
            let slope = if early.len() < late.len() { f64::INFINITY } else { f64::NEG_INFINITY };
            few = [looking_down(early, slope, 1.0)?, looking_down(late, slope, -1.0)?];
        }
        // The copies of these meet all the late ones, so they themselves sit out.
        originals(early, &few[EARLY], |looker, _| looker.horizon = f64::NAN);
        let spread = |side: usize, list: &mut [Looker], others: &mut [Looker]| {
            let pieces = list.len().div_ceil(PIECE.max(others.len() * 2 / 3));
            let found =
                run.map(list.chunks_mut(list.len().div_ceil(pieces.max(1)).max(1)), |piece| {
                    let mut others = collected(others.iter().copied())?;
                    let fans = meet(if side == EARLY {
                        [piece, &mut others]
                    } else {
                        [&mut others, piece]
                    })?;
                    Ok((others, fans))
                })?;
            let mut edges = Vec::new();
            for (copies, fans) in found {
                others
                    .iter_mut()
                    .zip(copies)
                    .for_each(|(looker, copy)| looker.absorb(1 - side, copy));
                edges.extend(fans);
            }
            Ok(edges)
        };
        let [few_early, few_late] = &mut few;
        let (mut edges, more) =
            run.both(|| spread(EARLY, early, few_late), || spread(LATE, late, few_early))?;
        edges.extend(more);
        originals(early, &few[EARLY], |looker, copy| *looker = copy);
        originals(late, &few[LATE], |looker, copy| looker.absorb(LATE, copy));
        Ok(edges)
    }

    #[inline(always)]
    fn meet<S: Simd>(
        &self,
        simd: S,
        shop: &mut Workshop,
        rows: &Range<usize>,
        middle: usize,
        lists: [&mut [Looker]; 2],
    ) -> Result<Option<Fans>> {
        let Workshop { stage, lists: shortlists, .. } = shop;
        let [some, others] = [EARLY, LATE].map(|side| lists[side].len());
        let places = [0..some, some..some + others];
        stage.worth = self.worth;
        let [times, eyes, tops, ahead, behind] = stage.reset(some + others)?;
        for (place, looker) in lists[EARLY].iter().chain(&*lists[LATE]).enumerate() {
            times[place] = self.ground.time(middle, looker.row as usize);
            (eyes[place], tops[place]) = self.ground.interval(looker.row as usize);
            (ahead[place], behind[place]) = (looker.horizon, looker.horizon);
        }
        let lookers = [EARLY, LATE].map(|side| stage.lookers(side).slice(places[side].clone()));
        meet_short(simd, shorten(simd, lookers, shortlists)?, stage, self.watch)?;
        let row = |place: u32| {
            lists[EARLY]
                .get(place as usize)
                .unwrap_or_else(|| &lists[LATE][place as usize - some])
                .row
        };
        let fans = self.watch.admit.map(|_| std::mem::take(&mut stage.fans).renumbered(row));
        for (side, (list, places)) in lists.into_iter().zip(places).enumerate() {
            for (looker, &seen) in list.iter_mut().zip(&stage.counts[places.clone()]) {
                *looker = Looker { seen, horizon: f64::NAN, ..*looker };
            }
            let lookers = stage.lookers(side).slice(places);
            let corners = self.landmarks.beyond(rows, side, middle, &lookers.roof(simd).0);
            for &number in shortlists[side].picks.under(simd, lookers, &corners) {
                list[number as usize].horizon = lookers.horizons[number as usize];
            }
        }
        Ok(fans)
    }
}

/// Visits the lookers of a list that `copies` were made from, each with its copy.
fn originals(list: &mut [Looker], copies: &[Looker], visit: impl Fn(&mut Looker, Looker)) {
    let mut list = list.iter_mut();
    for &copy in copies {
        list.find(|looker| looker.row == copy.row)
            .into_iter()
            .for_each(|looker| visit(looker, copy));
    }
}
