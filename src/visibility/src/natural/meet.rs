//! Finds the edges between two long lists, without testing every pair.
//!
//! A ray that passes over the other list sees none of it, and one that passes under the list is in
//! the way of none of it. Halving a list tightens both bounds, until few pairs are in doubt.

use fearless_simd::prelude::*;
use visiplex_runtime::{Result, mask_bits, pieces, vectorized};

use super::lookers::{Lookers, Shortlist};
use super::pairs::{Meetings, WORD};
use super::picks::{GROUP, Picks};
use super::roof::Corner;
use super::stage::Stage;
use super::{EARLY, LATE, Watch};
use crate::prepared::{LEAF, load};

/// With fewer pairs, testing them all is quicker than shortening the lists.
const FILTERED_FROM: usize = 2048;
/// With fewer, it is quicker than setting a part of them aside.
const PARTED_FROM: usize = 8192;
/// With fewer, it is quicker than halving one.
const HALVED_FROM: usize = 32768;

fn is_small([early, late]: [Lookers; 2], pairs: usize) -> bool {
    early.len() * late.len() < pairs || early.len().min(late.len()) < GROUP
}

pub(super) fn meet<S: Simd>(
    simd: S,
    lists: [Lookers; 2],
    stage: &mut Stage,
    watch: Watch,
) -> Result<()> {
    if is_small(lists, FILTERED_FROM) {
        return meet_short(simd, lists, stage, watch);
    }
    let mut spare = std::array::from_fn(|_| stage.spare.pop().unwrap_or_default());
    meet_short(simd, shorten(simd, lists, &mut spare)?, stage, watch)?;
    stage.spare.extend(spare.into_iter().rev());
    Ok(())
}

/// Copies the lookers whose rays pass under the roof of the other list.
#[inline(never)]
pub(super) fn shorten<'a, S: Simd>(
    simd: S,
    lists: [Lookers; 2],
    [early, late]: &'a mut [Shortlist; 2],
) -> Result<[Lookers<'a>; 2]> {
    vectorized!(simd, {
        let late = late.under(simd, lists[LATE], &lists[EARLY].roof(simd).0)?;
        Ok([early.under(simd, lists[EARLY], &late.roof(simd).0)?, late])
    })
}

/// Like `meet`, for lists that shortening would not help.
pub(super) fn meet_short<S: Simd>(
    simd: S,
    mut lists: [Lookers; 2],
    stage: &mut Stage,
    watch: Watch,
) -> Result<()> {
    watch.run.check()?;
    let [early, late] = lists;
    if !is_small(lists, PARTED_FROM) && settle_most(simd, lists, stage, watch)? {
        return Ok(());
    }
    if is_small(lists, HALVED_FROM) {
        for some in pieces(0..early.len(), WORD) {
            for others in pieces(0..late.len(), WORD) {
                let lists = [early.slice(some.clone()), late.slice(others)];
                let bounds = &[[0; 2], lists.map(|list| list.len() as u32)];
                stage.test(
                    simd,
                    Meetings { lists, bounds, first_place: 0, scale: u32::BITS - 1 },
                    watch,
                )?;
            }
        }
    } else {
        let side = usize::from(late.len() > early.len());
        let (longer, middle) = (lists[side], (lists[side].len() / 2).next_multiple_of(LEAF));
        for half in [0..middle, middle..longer.len()] {
            lists[side] = longer.slice(half);
            meet(simd, lists, stage, watch)?;
        }
    }
    Ok(())
}

/// Settles the meeting if the pairs between a large part of each list can be told at once.
fn settle_most<S: Simd>(
    simd: S,
    lists: [Lookers; 2],
    stage: &mut Stage,
    watch: Watch,
) -> Result<bool> {
    let mut spare: [Shortlist; 4] = std::array::from_fn(|_| stage.spare.pop().unwrap_or_default());
    let [early, late, other_early, other_late] = &mut spare;
    let settled = vectorized!(simd, {
        let apart = mark_apart(simd, lists, [&mut early.picks, &mut late.picks]);
        // Linking in bulk would give the edges out of order.
        let linked = !apart
            && watch.admit.is_none()
            && !is_small(lists, HALVED_FROM)
            && mark_linked(simd, lists, [&mut early.picks, &mut late.picks]);
        if !(apart || linked) {
            return Ok(false);
        }
        for (list, marked, others) in [
            (lists[EARLY], &mut *early, &mut *other_early),
            (lists[LATE], &mut *late, &mut *other_late),
        ] {
            others.picks.mark(list.len(), |first| !marked.picks.marks[first / GROUP]);
            for part in [marked, others] {
                part.gather::<S, false>(simd, list, |first| first)?;
            }
        }
        if linked {
            stage.link_all(early.lookers().places, late.lookers().places);
        }
        Ok(true)
    })?;
    if settled {
        meet(simd, [early.lookers(), other_late.lookers()], stage, watch)?;
        meet(simd, [other_early.lookers(), lists[LATE]], stage, watch)?;
    }
    stage.spare.extend(spare.into_iter().rev());
    Ok(settled)
}

/// Marks lookers of which no two see each other: on both sides they look up from one slope, as all
/// but a few spikes do in noise with heavy tails. Says if they are worth setting apart.
#[inline(always)]
fn mark_apart<S: Simd>(simd: S, lists: [Lookers; 2], picks: [&mut Picks; 2]) -> bool {
    let [a, b] = lists
        .map(|list| Corner { time: list.times[list.len() / 2], height: list.eyes[list.len() / 2] });
    let (slope, mut share) = ((b.height - a.height) / (b.time - a.time), 1.0);
    for (side, (list, picks)) in lists.into_iter().zip(picks).enumerate() {
        picks.mark(
            list.len(),
            #[inline(always)]
            |first| looking_up(simd, side, &list.horizons[first..], slope),
        );
        share *= picks.count() as f64 / list.len() as f64;
    }
    share >= 0.5
}

/// A bit for each of a group of horizons that does not look down from `slope`.
#[inline(always)]
fn looking_up<S: Simd>(simd: S, side: usize, horizons: &[f64], slope: f64) -> u16 {
    let mut marks = 0;
    for first in [0, LEAF] {
        let horizons = load(simd, horizons, first);
        let up = if side == EARLY { horizons.simd_ge(slope) } else { horizons.simd_le(slope) };
        marks |= u16::from(mask_bits(simd, up)) << first;
    }
    marks
}

/// Marks lookers that all see each other, as their rays pass under the whole of the other list.
/// That counts the edges of a dense graph without finding each. Says if they are worth it.
#[inline(always)]
fn mark_linked<S: Simd>(simd: S, lists: [Lookers; 2], picks: [&mut Picks; 2]) -> bool {
    let mut share = 1.0;
    for (side, (list, picks)) in lists.into_iter().zip(picks).enumerate() {
        let [start, end] = lists[1 - side].floor(simd);
        picks.mark(
            list.len(),
            #[inline(always)]
            |first| list.under(simd, first, &[start]) & list.under(simd, first, &[end]),
        );
        share *= picks.count() as f64 / list.len() as f64;
    }
    share >= 0.25
}
