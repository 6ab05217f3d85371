//! Lets the lookers of two neighbouring stretches meet, however many they are.
//!
//! Where all samples see some far spike, the lists are as long as the series. But of two that see
//! each other, one looks down from any given slope, and few do. So a long list goes in pieces, each
//! to meet those few. That bounds the memory, and gives threads work.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use visiplex_runtime::{Result, collected};

use super::block::Workshop;
use super::halves::Job;
use super::meet::{meet_short, shorten};
use super::{EARLY, Fans, LATE};

/// The fewest lookers in a piece.
const PIECE: usize = 2048;

#[derive(Clone, Copy)]
pub(super) struct Looker {
    pub row: u32,
    /// What it has seen since it was last counted.
    pub seen: i32,
    /// NaN once it has nothing more to see.
    pub horizon: f64,
}

impl Looker {
    /// Takes in what a copy of it has seen.
    fn absorb(&mut self, side: usize, copy: Self) {
        self.seen += copy.seen;
        if looks_down(side, self.horizon, copy.horizon) || copy.horizon.is_nan() {
            self.horizon = copy.horizon;
        }
    }
}

#[inline(always)]
fn looks_down(side: usize, horizon: f64, slope: f64) -> bool {
    if side == EARLY { horizon < slope } else { horizon > slope }
}

pub(super) struct Join<'a> {
    pub job: &'a Job<'a>,
    pub rows: &'a Range<usize>,
    /// The first row of the later stretch. Times count from it.
    pub middle: usize,
}

impl Join<'_> {
    pub(super) fn run(&self, early: &mut [Looker], late: &mut [Looker]) -> Result<Vec<Fans>> {
        if early.len() + late.len() <= 2 * PIECE {
            return Ok(Vec::from_iter(self.meet([early, late])?));
        }
        let [mut few_early, mut few_late] = self.few([early, late])?;
        // The copies of these meet all the late ones, so they themselves sit out.
        originals(early, &few_early, |looker, _| looker.horizon = f64::NAN);
        let (mut edges, more) = self.job.watch.run.both(
            || self.spread(EARLY, early, &mut few_late),
            || self.spread(LATE, late, &mut few_early),
        )?;
        originals(early, &few_early, |looker, copy| *looker = copy);
        originals(late, &few_late, |looker, copy| looker.absorb(LATE, copy));
        edges.extend(more);
        Ok(edges)
    }

    /// Copies of some lookers, which hold an end of every edge between the lists.
    fn few(&self, lists: [&[Looker]; 2]) -> Result<[Vec<Looker>; 2]> {
        let looking_down = |side: usize, slope: f64| {
            lists[side]
                .iter()
                .copied()
                .filter(move |looker| looks_down(side, looker.horizon, slope))
        };
        let prepared = self.job.prepared;
        let point = |one: &Looker| {
            (prepared.time(self.middle, one.row as usize), prepared.heights[one.row as usize])
        };
        let mut slope = match lists.map(|list| list.get(list.len() / 2).map(point)) {
            [Some((start, low)), Some((end, high))] => (high - low) / (end - start),
            _ => 0.0,
        };
        let mut counts = [EARLY, LATE].map(|side| looking_down(side, slope).count());
        let [early, late] = lists.map(<[Looker]>::len);
        // In a dense graph many look down, so the whole of the shorter list serves.
        if 4 * (counts[EARLY] + counts[LATE]) > early + late {
            (slope, counts) = if early < late {
                (f64::INFINITY, [early, 0])
            } else {
                (f64::NEG_INFINITY, [0, late])
            };
        }
        let copies = |side: usize| collected(looking_down(side, slope).take(counts[side]));
        Ok([copies(EARLY)?, copies(LATE)?])
    }

    /// Lets each piece of a list on one side meet `others`.
    fn spread(&self, side: usize, list: &mut [Looker], others: &mut [Looker]) -> Result<Vec<Fans>> {
        let count = list.len().div_ceil(PIECE.max(others.len() * 2 / 3)).max(1);
        let pieces = list.chunks_mut(list.len().div_ceil(count).max(1));
        let found = self.job.watch.run.map(pieces, |piece| {
            let mut others = collected(others.iter().copied())?;
            let lists = if side == EARLY { [piece, &mut others] } else { [&mut others, piece] };
            Ok((self.meet(lists)?, others))
        })?;
        let mut edges = Vec::new();
        for (fans, copies) in found {
            others.iter_mut().zip(copies).for_each(|(looker, copy)| looker.absorb(1 - side, copy));
            edges.extend(fans);
        }
        Ok(edges)
    }

    fn meet(&self, lists: [&mut [Looker]; 2]) -> Result<Option<Fans>> {
        Workshop::lend(
            lists[EARLY].len() + lists[LATE].len(),
            |shop| dispatch!(self.job.watch.run.level, simd => self.meet_in(simd, shop, lists)),
        )
    }

    #[inline(always)]
    fn meet_in<S: Simd>(
        &self,
        simd: S,
        shop: &mut Workshop,
        lists: [&mut [Looker]; 2],
    ) -> Result<Option<Fans>> {
        let Job { prepared, landmarks, worth, watch, .. } = self.job;
        let Workshop { stage, lists: shortlists, .. } = shop;
        let (early, late) = (&*lists[EARLY], &*lists[LATE]);
        let places = [0..early.len(), early.len()..early.len() + late.len()];
        stage.worth = *worth;
        let [times, eyes, tops, ahead, behind] = stage.reset(places[LATE].end)?;
        for (place, looker) in early.iter().chain(late).enumerate() {
            times[place] = prepared.time(self.middle, looker.row as usize);
            (eyes[place], tops[place]) = prepared.interval(looker.row as usize);
            (ahead[place], behind[place]) = (looker.horizon, looker.horizon);
        }
        let lookers = [EARLY, LATE].map(|side| stage.lookers(side).slice(places[side].clone()));
        meet_short(simd, shorten(simd, lookers, shortlists)?, stage, *watch)?;
        let row = |place: usize| early.get(place).unwrap_or_else(|| &late[place - early.len()]).row;
        let fans = std::mem::take(&mut stage.fans).renumbered(|place| row(place as usize));
        for (side, (list, places)) in lists.into_iter().zip(places).enumerate() {
            for (looker, &seen) in list.iter_mut().zip(&stage.counts[places.clone()]) {
                *looker = Looker { seen, horizon: f64::NAN, ..*looker };
            }
            let lookers = stage.lookers(side).slice(places);
            let corners = landmarks.beyond(self.rows, side, self.middle, &lookers.roof(simd).0);
            for &number in lookers.pick(simd, &corners, &mut shortlists[side].picks) {
                list[number as usize].horizon = lookers.horizons[number as usize];
            }
        }
        Ok(watch.admit.map(|_| fans))
    }
}

/// Visits the lookers of a list that `copies` were made from, each with its copy.
fn originals(list: &mut [Looker], copies: &[Looker], visit: impl Fn(&mut Looker, Looker)) {
    let mut list = list.iter_mut();
    for &copy in copies {
        if let Some(looker) = list.find(|looker| looker.row == copy.row) {
            visit(looker, copy);
        }
    }
}
