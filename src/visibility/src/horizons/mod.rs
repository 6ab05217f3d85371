//! The plain natural graph, by joining halves.
//!
//! Each sample keeps a horizon on each side: the ray that grazes its steepest blocker so far. Two
//! samples in neighbouring stretches see each other just if each lies above the other's horizon.
//! Few rays reach the other stretch at all, so only short lists of lookers meet. What they see
//! raises their horizons, and the two stretches become one.

mod block;
mod fans;
mod landmarks;
mod lookers;
mod meet;
mod near;
mod pairs;
mod roof;
mod stage;

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use visiplex_runtime::{Result, Run, collected, reserve};

use crate::rule::{Direction, Kind, Rule, Span};
use crate::terrain::Ground;
use block::Workshop;
pub(crate) use fans::{Fan, Fans};
use landmarks::Landmarks;
use meet::meet;
pub(crate) use near::NEAR;

/// Rows that are solved together, within the fastest caches.
const BLOCK: usize = 2048;
/// The side of a meeting that looks into the future.
const EARLY: usize = 0;
/// The side that looks into the past.
const LATE: usize = 1;

thread_local!(static WORKSHOP: RefCell<Workshop> = RefCell::default());

/// Hears of each handful of edges, and may refuse them.
pub(crate) type Admit<'a> = dyn Fn(usize) -> Result<()> + Sync + 'a;

/// What may end the work early. Edges are kept only if there is an `admit` to hear of them.
#[derive(Clone, Copy)]
struct Watch<'a> {
    run: Run<'a>,
    admit: Option<&'a Admit<'a>>,
}

/// Whether this kernel can build the graph.
pub(crate) fn serves(ground: &Ground, rule: &Rule) -> bool {
    let plain =
        rule.kind == Kind::Natural && rule.penetrable == 0 && matches!(rule.span, Span::Any);
    plain && !ground.margin.needs_sifting() && ground.floats_hold_times(BLOCK + 2 * NEAR)
}

/// Writes the degrees of the last rows, as many as `out` holds, from a multiple of [`NEAR`] on.
///
/// `before` are the rows and heights of corners above all earlier rows. Returns the rows that may
/// have a long edge to one of those, which is not counted.
pub(crate) fn degrees(
    ground: &Ground,
    before: Vec<(usize, f64)>,
    direction: Direction,
    run: Run,
    out: &mut [i32],
) -> Result<Vec<usize>> {
    let (past, future) = direction.counts();
    let rows = ground.heights.len() - out.len()..ground.heights.len();
    let open = Job::run(ground, rows, before, [future, past], Watch { run, admit: None }, out)?;
    collected(open.lookers[LATE].iter().map(|&(row, _)| row as usize))
}

/// The edges, from one block of rows or one join at a time. Blocks come in order, and the edges
/// from any one sample shortest first.
pub(crate) fn edges(ground: &Ground, admit: &Admit, run: Run) -> Result<Vec<Fans>> {
    let watch = Watch { run, admit: Some(admit) };
    Ok(Job::run(ground, 0..ground.heights.len(), Vec::new(), [0; 2], watch, &mut [])?.edges)
}

/// What is left of a stretch that is solved.
#[derive(Default)]
struct Open {
    /// The rows that may see past its end, and past its start, with their horizons.
    lookers: [Vec<(u32, f64)>; 2],
    edges: Vec<Fans>,
}

struct Job<'a> {
    ground: &'a Ground<'a>,
    /// None if the series is one block.
    landmarks: Option<Landmarks<'a>>,
    worth: [i32; 2],
    watch: Watch<'a>,
}

impl Job<'_> {
    fn run(
        ground: &Ground,
        rows: Range<usize>,
        before: Vec<(usize, f64)>,
        worth: [i32; 2],
        watch: Watch,
        out: &mut [i32],
    ) -> Result<Open> {
        if rows.is_empty() {
            return Ok(Open::default());
        }
        let survey = || Landmarks::survey(ground, rows.start, before, watch.run);
        let landmarks = (rows.start > 0 || rows.end > BLOCK).then(survey).transpose()?;
        Job { ground, landmarks, worth, watch }.solve(rows, out)
    }

    /// `out` is empty, or holds the degrees of `rows`.
    fn solve(&self, rows: Range<usize>, out: &mut [i32]) -> Result<Open> {
        let run = self.watch.run;
        if rows.len() <= BLOCK {
            return WORKSHOP.with_borrow_mut(
                |shop| dispatch!(run.level, simd => self.solve_block(simd, shop, rows, out)),
            );
        }
        let middle = rows.start + rows.len().div_ceil(BLOCK) / 2 * BLOCK;
        let (first, second) = out.split_at_mut(out.len().min(middle - rows.start));
        let halves = [(rows.start..middle, first), (middle..rows.end, second)];
        let mut halves = run.map(halves, |(rows, out)| self.solve(rows, out))?;
        let (second, mut open) = (halves.remove(1), halves.remove(0));
        let [to_future, late] = second.lookers;
        open.edges.extend(second.edges);
        let mut lists = [std::mem::take(&mut open.lookers[EARLY]), late];
        // A thread keeps only buffers of a block's size.
        let fits = lists[EARLY].len() + lists[LATE].len() <= 2 * BLOCK;
        let mut join = |shop: &mut Workshop| dispatch!(run.level, simd => self.join(simd, shop, &rows, middle, &mut lists, out));
        open.edges.extend(if fits {
            WORKSHOP.with_borrow_mut(join)
        } else {
            join(&mut Workshop::default())
        }?);
        let [early, late] = lists;
        open.lookers[EARLY] = early;
        for (lookers, more) in open.lookers.iter_mut().zip([to_future, late]) {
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
        let (mut open, row) =
            (Open::default(), |place: u32| place + rows.start as u32 - NEAR as u32);
        if let Some(admit) = self.watch.admit {
            let near = collected(shop.near[places.clone()].iter().map(|word| word.reverse_bits()))?;
            admit(near.iter().map(|word| word.count_ones()).sum::<u32>() as usize)?;
            open.edges.push(Fans { near, ..std::mem::take(&mut shop.stage.fans).renumbered(row) });
        }
        let Some(landmarks) = &self.landmarks else { return Ok(open) };
        for (side, kept) in open.lookers.iter_mut().enumerate() {
            let lookers = shop.stage.lookers(side).slice(places.clone());
            let picks = shop.lists[side].picks.under(
                simd,
                lookers,
                &landmarks.beyond(&rows, side, origin, &landmarks.within(&rows, origin)),
            );
            *kept =
                collected(picks.iter().map(|&number| {
                    (rows.start as u32 + number, lookers.horizons[number as usize])
                }))?;
        }
        Ok(open)
    }

    /// Lets the lookers on both sides of `middle` meet, and keeps those that may see past `rows`.
    #[inline(always)]
    fn join<S: Simd>(
        &self,
        simd: S,
        shop: &mut Workshop,
        rows: &Range<usize>,
        middle: usize,
        lists: &mut [Vec<(u32, f64)>; 2],
        out: &mut [i32],
    ) -> Result<Option<Fans>> {
        let Workshop { stage, lists: [early, late], .. } = shop;
        let all = collected(lists.iter().flatten().copied())?;
        let places = [0..lists[EARLY].len(), lists[EARLY].len()..all.len()];
        stage.worth = self.worth;
        let [times, eyes, tops, ahead, behind] = stage.reset(all.len())?;
        for (place, &(row, horizon)) in all.iter().enumerate() {
            times[place] = self.ground.time(middle, row as usize);
            (eyes[place], tops[place]) = self.ground.interval(row as usize);
            (ahead[place], behind[place]) = (horizon, horizon);
        }
        let early = early.copy(simd, stage.lookers(EARLY).slice(places[EARLY].clone()))?;
        let late = late.copy(simd, stage.lookers(LATE).slice(places[LATE].clone()))?;
        meet(simd, [early, late], stage, self.watch)?;
        if !out.is_empty() {
            all.iter()
                .zip(&stage.counts)
                .for_each(|(&(row, _), count)| out[row as usize - rows.start] += count);
        }
        for (side, (kept, places)) in
            lists.iter_mut().zip(places).enumerate().filter(|(_, (kept, _))| !kept.is_empty())
        {
            let (lookers, landmarks) =
                (stage.lookers(side).slice(places.clone()), self.landmarks.as_ref());
            let corners = landmarks.expect("several blocks have landmarks").beyond(
                rows,
                side,
                middle,
                &lookers.roof(simd).0,
            );
            let picks = shop.lists[side]
                .picks
                .under(simd, lookers, &corners)
                .iter()
                .map(|&number| number as usize);
            kept.clear();
            kept.extend(
                picks.map(|number| (all[places.start + number].0, lookers.horizons[number])),
            );
        }
        let fans = std::mem::take(&mut stage.fans).renumbered(|place| all[place as usize].0);
        Ok(self.watch.admit.map(|_| fans))
    }
}
