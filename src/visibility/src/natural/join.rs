//! Joins two runs of blocks, however many candidates they have.
//!
//! Where all samples see some far spike, the lists are as long as the series. But take any slope:
//! of two samples that see each other, one has a ray that points below it, and few rays do. So each
//! long list goes in pieces, to be linked to copies of those few on the other side. That bounds
//! the memory, and gives threads work.

use fearless_simd::{dispatch, f64x8, prelude::*};
use visiplex_runtime::{Result, collected, extend, push};

use super::block::Scratch;
use super::doubt::Doubt;
use super::halves::{Block, Waiting};
use super::hull::{PendingJoin, Targets};
use super::lists::{link_shortened, shorten};
use super::{EARLY, Found, LATE, Task};
use crate::prepared::LEAF;

/// The fewest leaves in a piece.
const PIECE: usize = 384;
/// A list of so few leaves is copied whole.
const SHORT: usize = 96;

/// A copy of a waiting leaf, which gathers what it sees in one piece of a join.
#[derive(Clone, Copy)]
struct Entry {
    waiting: Waiting,
    degrees: [i32; LEAF],
    /// The number of its block, and its index among the leaves that wait there.
    block: usize,
    index: usize,
}

pub(super) struct Join<'a> {
    pub task: &'a Task<'a>,
    pub number: u8,
    pub outer: Option<&'a PendingJoin<'a>>,
    /// The first row of the later half. Times are measured from it.
    pub middle: usize,
    pub doubt: Doubt,
}

impl Join<'_> {
    pub(super) fn run(&self, halves: [&mut [Block]; 2]) -> Result<Vec<Found>> {
        let counts = [EARLY, LATE].map(|side| self.due(side, halves[side]).count());
        if counts[EARLY].min(counts[LATE]) > SHORT && counts[EARLY] + counts[LATE] > 2 * PIECE {
            let slope = self.typical_slope([&*halves[EARLY], &*halves[LATE]], counts);
            let is_few = |side, leaf: &Waiting| {
                leaf.horizons.iter().fold(false, |any, &ray| any | points_below(side, ray, slope))
            };
            let few = |side| self.entries(side, halves[side], |leaf| is_few(side, leaf));
            let (few_early, few_late) = self.task.run.both(|| few(EARLY), || few(LATE))?;
            // In a dense graph they are not few.
            if 2 * (few_early.len() + few_late.len()) <= counts[EARLY] + counts[LATE] {
                let [early, late] = halves;
                // The few early ones are linked to every late one, so their own pieces omit them.
                let ((mut edges, of_late), (more, of_early)) = self.task.run.both(
                    || self.link_pieces(EARLY, early, &|leaf| !is_few(EARLY, leaf), &few_late),
                    || self.link_pieces(LATE, late, &|_| true, &few_early),
                )?;
                of_early.iter().for_each(|copies| write_back(EARLY, early, copies));
                of_late.iter().for_each(|copies| write_back(LATE, late, copies));
                return extend(&mut edges, more.into_iter()).map(|()| edges);
            }
        }
        let short = usize::from(counts[LATE] < counts[EARLY]);
        let whole = self.entries(short, halves[short], |_| true)?;
        let (edges, copies) = self.link_pieces(1 - short, halves[1 - short], &|_| true, &whole)?;
        copies.iter().for_each(|copies| write_back(short, halves[short], copies));
        Ok(edges)
    }

    /// The leaves that wait for this join, each with its block's number and its index there.
    fn due<'b>(
        &self,
        side: usize,
        blocks: &'b [Block],
    ) -> impl Iterator<Item = (usize, usize, &'b Waiting)> {
        let leaves = move |block: &'b Block| {
            block.waiting[side].iter().enumerate().map(|(index, leaf)| (block.number, index, leaf))
        };
        blocks.iter().flat_map(leaves).filter(|(.., leaf)| leaf.join == self.number)
    }

    fn entries(
        &self,
        side: usize,
        blocks: &[Block],
        wanted: impl Fn(&Waiting) -> bool,
    ) -> Result<Vec<Entry>> {
        let due = self.due(side, blocks).filter(|(.., leaf)| wanted(leaf));
        collected(due.map(|(block, index, &waiting)| Entry {
            waiting,
            degrees: [0; LEAF],
            block,
            index,
        }))
    }

    /// The slope between the middles of the two lists. Any slope gives the right edges.
    fn typical_slope(&self, halves: [&[Block]; 2], counts: [usize; 2]) -> f64 {
        let prepared = self.task.prepared;
        let [(start, low), (end, high)] = [EARLY, LATE].map(|side| {
            let leaves = self.due(side, halves[side]).skip(counts[side] / 2);
            let mut rows = leaves.map(|(.., waiting)| waiting.leaf as usize * LEAF);
            let row = rows.find(|&row| !prepared.heights[row].is_nan()).unwrap_or(self.middle);
            (prepared.time(self.middle, row), prepared.heights[row])
        });
        Some((high - low) / (end - start)).filter(|slope| slope.is_finite()).unwrap_or(0.0)
    }

    /// Links the `wanted` leaves of one side, a few blocks at a time, to `others`.
    /// Returns the edges, and the copy of `others` from each piece.
    fn link_pieces(
        &self,
        side: usize,
        blocks: &mut [Block],
        wanted: &(dyn Fn(&Waiting) -> bool + Sync),
        others: &[Entry],
    ) -> Result<(Vec<Found>, Vec<Vec<Entry>>)> {
        let (least, mut count) = (PIECE.max(others.len() * 2 / 3), 0);
        let pieces = collected(blocks.split_inclusive_mut(|block| {
            count = if count >= least { 0 } else { count };
            count += self.due(side, std::slice::from_ref(block)).count();
            count >= least
        }))?;
        let linked = self.task.run.map(pieces, |blocks| {
            let (mut own, mut others) =
                (self.entries(side, blocks, wanted)?, collected(others.iter().copied())?);
            let found = Scratch::lend((own.len() + others.len()) * LEAF, |scratch| {
                let mut lists = [&mut own[..], &mut others[..]];
                lists.rotate_left(side);
                dispatch!(self.task.run.level, simd => self.link(simd, scratch, lists))
            })?;
            write_back(side, blocks, &own);
            Ok((found, others))
        })?;
        let (mut edges, mut copies) = (Vec::new(), Vec::new());
        for (found, others) in linked {
            extend(&mut edges, self.task.admit.map(|_| found).into_iter())?;
            push(&mut copies, others)?;
        }
        Ok((edges, copies))
    }

    /// Finds the edges between two lists, and updates their entries.
    #[inline(always)]
    fn link<S: Simd>(
        &self,
        simd: S,
        scratch: &mut Scratch,
        lists: [&mut [Entry]; 2],
    ) -> Result<Found> {
        let (prepared, Scratch { samples, shortlists, .. }) = (self.task.prepared, scratch);
        let (early, late) = (lists[EARLY].len() * LEAF, lists[LATE].len() * LEAF);
        let entries = || lists[EARLY].iter().chain(&*lists[LATE]);
        let leaves = entries().map(|entry| entry.waiting.leaf as usize);
        samples.load(simd, prepared, self.middle, leaves)?;
        let [_, bottoms, _, ahead, behind] =
            samples.columns.all_mut().map(|column| column.as_chunks_mut().0);
        for (((entry, bottoms), ahead), behind) in entries().zip(bottoms).zip(ahead).zip(behind) {
            // A missing sample gets no ray, and a height that no bounding line heeds.
            let (own, splat) =
                (f64x8::load_array(simd, *bottoms), |value| f64x8::splat(simd, value));
            let horizons =
                own.is_nan().select(own, f64x8::load_array(simd, entry.waiting.horizons));
            (*bottoms, *ahead, *behind) =
                (*own.is_nan().select(splat(f64::NEG_INFINITY), own), *horizons, *horizons);
        }
        samples.degrees.fill(0);
        samples.doubt = self.doubt;
        let places = [0..early, early..early + late];
        let candidates =
            [EARLY, LATE].map(|side| samples.candidates(side).slice(places[side].clone()));
        link_shortened(simd, self.task, shorten(simd, candidates, shortlists)?, samples)?;
        for (side, (list, places)) in lists.into_iter().zip(places).enumerate() {
            let candidates = samples.candidates(side).slice(places.clone());
            let targets = Targets::new(
                prepared,
                self.outer,
                side,
                self.middle,
                &candidates.upper_bound(simd),
            )?;
            let degrees = samples.degrees[places].as_chunks().0;
            for (index, (entry, &degrees)) in list.iter_mut().zip(degrees).enumerate() {
                entry.waiting = targets.wait(simd, entry.waiting.leaf, candidates, index * LEAF);
                entry.degrees = degrees;
            }
        }
        Ok(std::mem::take(&mut samples.found))
    }
}

/// Whether the ray of a sample on this side passes below a line from it with this slope.
#[inline(always)]
fn points_below(side: usize, ray: f64, slope: f64) -> bool {
    if side == EARLY { ray < slope } else { ray > slope }
}

/// Adds what copies have seen to their originals. Of several copies, the highest horizon counts.
fn write_back(side: usize, blocks: &mut [Block], entries: &[Entry]) {
    for Entry { waiting: copy, degrees: seen, block, index } in entries {
        let Block { rows, degrees, waiting, .. } = &mut blocks[block - blocks[0].number];
        let original = &mut waiting[side][*index];
        original.join = original.join.min(copy.join);
        for (old, new) in original.horizons.iter_mut().zip(copy.horizons) {
            *old = if points_below(side, *old, new) { new } else { *old };
        }
        let degrees = degrees.get_mut(copy.leaf as usize * LEAF - rows.start..).unwrap_or_default();
        degrees.iter_mut().zip(seen).for_each(|(degree, seen)| *degree += seen);
    }
}
