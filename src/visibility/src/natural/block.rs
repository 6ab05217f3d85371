//! The edges within one block of rows, and the short ones that leave it.
//!
//! Its halves are too small to be worth a call each, so all those of one width meet together.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::{f64x8, prelude::*};
use visiplex_runtime::{Result, vectorized};

use super::lookers::Shortlist;
use super::meet::meet;
use super::near::{self, NEAR};
use super::pairs::{Meetings, WORD};
use super::picks::GROUP;
use super::roof::{Corner, Leaves, Roof, higher, lean, rest, trend};
use super::stage::{Stage, TIMES, TOPS};
use super::{BLOCK, EARLY, LATE, Watch};
use crate::prepared::{Axis, LEAF, Prepared, load};

/// The buffers of a thread.
#[derive(Default)]
pub(super) struct Workshop {
    /// A block starts at place `NEAR`, and has at least as many places after it.
    pub stage: Stage,
    pub lists: [Shortlist; 2],
    /// The short edges of each place.
    pub near: Vec<u16>,
    /// Each part's roof, and the height of another with the slope of the whole block. Noise tilts
    /// the first at random, and a walk strays from the second.
    parts: Vec<(Roof, f64)>,
    bounds: Vec<[u32; 2]>,
}

impl Workshop {
    /// Lends buffers for so many samples. A thread keeps only those of a block or two.
    pub(super) fn lend<T>(samples: usize, task: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static OWN: RefCell<Workshop> = RefCell::default());
        if samples <= 2 * BLOCK { OWN.with_borrow_mut(task) } else { task(&mut Self::default()) }
    }

    /// Solves some rows, with times from `origin`.
    #[inline(always)]
    pub(super) fn solve<S: Simd>(
        &mut self,
        simd: S,
        prepared: &Prepared,
        rows: &Range<usize>,
        origin: usize,
        watch: Watch,
    ) -> Result<()> {
        let len = rows.len().next_multiple_of(NEAR);
        self.load(simd, prepared, rows.start / LEAF, len + 2 * NEAR, origin)?;
        self.near.resize(len + NEAR, 0);
        match prepared.axis {
            Axis::Even => near::look::<S, true>(simd, &mut self.stage, &mut self.near),
            _ => near::look::<S, false>(simd, &mut self.stage, &mut self.near),
        }
        near::count(simd, &mut self.stage, &self.near);
        if !self.has_a_hollow(simd, len) {
            return Ok(());
        }
        let [times, tops] = [TIMES, TOPS]
            .map(|column| self.stage.columns.get(column)[NEAR..NEAR + len].as_chunks().0);
        let (time, slope) = (times[0][0], lean(simd, times.len(), &leaves(simd, times, tops)));
        self.parts.resize(len / NEAR, Default::default());
        let groups = || times.as_chunks::<2>().0.iter().zip(tops.as_chunks::<2>().0);
        // In two passes, as one would wait for each division.
        for (part, (times, tops)) in self.parts.iter_mut().zip(groups()) {
            part.1 = trend(simd, 2, &leaves(simd, times, tops));
        }
        for (part, (times, tops)) in self.parts.iter_mut().zip(groups()) {
            let (span, leaves) = ([times[0][0], times[1][LEAF - 1]], leaves(simd, times, tops));
            let height = rest(simd, time, slope, 2, &leaves);
            let own = Corner { time: span[0], height: rest(simd, span[0], part.1, 2, &leaves) };
            *part = (
                Roof::along(simd, span, own, part.1).or(simd, Corner { time, height }, slope),
                height,
            );
        }
        let mut width = NEAR;
        while width < len {
            self.meet_halves(simd, len, width, watch)?;
            let parts = &mut self.parts;
            for pair in 0..parts.len().div_ceil(2) {
                parts[pair] = match parts[2 * pair..] {
                    [(first, low), (second, high), ..] => {
                        let height = higher(low, high);
                        (first.and(simd, second).or(simd, Corner { time, height }, slope), height)
                    }
                    _ => parts[2 * pair],
                };
            }
            parts.truncate(parts.len().div_ceil(2));
            width *= 2;
        }
        Ok(())
    }

    /// A long edge is steeper than the horizon at its start, and less steep than that at its end.
    /// Where the series is level, straight or concave throughout, no slope is both.
    #[inline(always)]
    fn has_a_hollow<S: Simd>(&self, simd: S, len: usize) -> bool {
        let [ahead, behind] = [EARLY, LATE].map(|side| self.stage.lookers(side).horizons);
        let mut lowest = f64::INFINITY;
        for first in (NEAR..NEAR + len).step_by(LEAF) {
            if load(simd, behind, first).simd_gt(lowest).any_true() {
                return true;
            }
            // What a missing row has for a horizon is NaN, or else makes no difference.
            lowest = load(simd, ahead, first).min_precise(lowest).reduce_min();
        }
        false
    }

    #[inline(always)]
    fn load<S: Simd>(
        &mut self,
        simd: S,
        prepared: &Prepared,
        first_leaf: usize,
        len: usize,
        origin: usize,
    ) -> Result<()> {
        let [times, eyes, tops, ..] =
            self.stage.reset(len)?.map(|column| column[..len].as_chunks_mut::<LEAF>().0);
        let (last_leaf, mut latest) =
            ((prepared.heights.len() - 1) / LEAF, prepared.time(origin, origin));
        for (place, ((times, eyes), tops)) in times.iter_mut().zip(eyes).zip(tops).enumerate() {
            let leaf = (first_leaf + place).wrapping_sub(NEAR / LEAF);
            if leaf > last_leaf {
                (*times, *eyes, *tops) =
                    ([latest; LEAF], [f64::NAN; LEAF], [f64::NEG_INFINITY; LEAF]);
                continue;
            }
            let (stamps, (bottoms, highs)) =
                (prepared.times(simd, origin, leaf), prepared.intervals(simd, leaf));
            (*times, *eyes, *tops) = (*stamps, *bottoms, *(highs + prepared.margin.absolute));
            latest = stamps[LEAF - 1];
        }
        Ok(())
    }

    /// Finds the edges within each pair of parts of this width.
    #[inline(never)]
    fn meet_halves<S: Simd>(
        &mut self,
        simd: S,
        len: usize,
        width: usize,
        watch: Watch,
    ) -> Result<()> {
        let Self { stage, lists, parts, bounds, .. } = self;
        let (pairs, scale) = (parts.as_chunks::<2>().0, width.trailing_zeros());
        let early = pairs.len() * width;
        vectorized!(simd, {
            for (side, (list, count)) in
                lists.iter_mut().zip([early, early.min(len - early)]).enumerate()
            {
                let lookers = stage.lookers(side);
                let place =
                    |number: usize| NEAR + number + (number >> scale << scale) + side * width;
                list.picks.mark(
                    count,
                    #[inline(always)]
                    |first| lookers.under(simd, place(first), &pairs[first >> scale][1 - side].0.0),
                );
                list.gather::<S, true>(simd, lookers, place)?;
            }
            Ok(())
        })?;
        let before = [&lists[EARLY].picks.before[..], &lists[LATE].picks.before[..]];
        let start =
            |pair: usize| before.map(|before| before[(pair * width / GROUP).min(before.len() - 1)]);
        bounds.clear();
        bounds.extend((0..pairs.len() + 1).map(start));
        let lists = [lists[EARLY].lookers(), lists[LATE].lookers()];
        let meetings = Meetings { lists, bounds, first_place: NEAR as u32, scale: scale + 1 };
        stage.test(simd, meetings, watch)?;
        if width > WORD {
            meetings.large().try_for_each(|lists| meet(simd, lists, stage, watch))?;
        }
        Ok(())
    }
}

#[inline(always)]
fn leaves<S: Simd>(simd: S, times: &[[f64; LEAF]], tops: &[[f64; LEAF]]) -> impl Leaves<S> {
    #[inline(always)]
    move |leaf: usize| [f64x8::load_array(simd, times[leaf]), f64x8::load_array(simd, tops[leaf])]
}
