//! Finds the edges between two long lists of candidates, without testing every pair.
//!
//! A ray that passes over the other list sees none of it, and one that passes under it clears all
//! of it. Halving a list tightens both bounds, until few pairs are left to test.

use fearless_simd::prelude::*;
use visiplex_runtime::{Result, extend, mask_bits, pieces, vectorized};

use super::candidates::{Candidates, Shortlist};
use super::pairs::{Batch, WORD};
use super::samples::Samples;
use super::selection::{GROUP, Selection};
use super::{EARLY, LATE, Task};
use crate::prepared::{LEAF, load};

/// With fewer pairs than these, testing them all is quicker than shortening the lists, than
/// settling a part of them in bulk, and than halving a list.
const SHORTENED_FROM: usize = 2048;
const BULK_FROM: usize = 8192;
const HALVED_FROM: usize = 32768;

fn is_small([early, late]: [Candidates; 2], pairs: usize) -> bool {
    early.len() * late.len() < pairs || early.len().min(late.len()) < GROUP
}

/// Finds and counts the edges between an early and a late list.
pub(super) fn link<S: Simd>(
    simd: S,
    task: &Task,
    lists: [Candidates; 2],
    samples: &mut Samples,
) -> Result<()> {
    if is_small(lists, SHORTENED_FROM) {
        return link_shortened(simd, task, lists, samples);
    }
    let mut spare = std::array::from_fn(|_| samples.spare.pop().unwrap_or_default());
    link_shortened(simd, task, shorten(simd, lists, &mut spare)?, samples)?;
    extend(&mut samples.spare, spare.into_iter().rev())
}

/// Copies the candidates whose rays pass under a bounding line of the other list.
#[inline(never)]
pub(super) fn shorten<'a, S: Simd>(
    simd: S,
    lists: [Candidates; 2],
    [early, late]: &'a mut [Shortlist; 2],
) -> Result<[Candidates<'a>; 2]> {
    vectorized!(simd, {
        let late = late.of_those_under(simd, lists[LATE], &lists[EARLY].upper_bound(simd))?;
        Ok([early.of_those_under(simd, lists[EARLY], &late.upper_bound(simd))?, late])
    })
}

/// Like [`link`], for lists that shortening would not help.
pub(super) fn link_shortened<S: Simd>(
    simd: S,
    task: &Task,
    mut lists: [Candidates; 2],
    samples: &mut Samples,
) -> Result<()> {
    task.run.check()?;
    let [early, late] = lists;
    if !is_small(lists, BULK_FROM) && link_in_bulk(simd, task, lists, samples)? {
        return Ok(());
    }
    if is_small(lists, HALVED_FROM) {
        for some in pieces(0..early.len(), WORD) {
            for others in pieces(0..late.len(), WORD) {
                let lists = [early.slice(some.clone()), late.slice(others)];
                let bounds = &[[0; 2], lists.map(|list| list.len() as u32)];
                let batch = Batch { lists, bounds, first_place: 0, scale: u32::BITS - 1 };
                samples.link(simd, task, batch)?;
            }
        }
    } else {
        let side = usize::from(late.len() > early.len());
        let (longer, middle) = (lists[side], (lists[side].len() / 2).next_multiple_of(LEAF));
        for half in [0..middle, middle..longer.len()] {
            lists[side] = longer.slice(half);
            link(simd, task, lists, samples)?;
        }
    }
    Ok(())
}

/// Looks for a large part of each list such that all or none of the pairs between the two parts are
/// edges. If there is one, settles those pairs at once, links the rest, and returns true.
fn link_in_bulk<S: Simd>(
    simd: S,
    task: &Task,
    lists: [Candidates; 2],
    samples: &mut Samples,
) -> Result<bool> {
    let mut spare: [Shortlist; 4] =
        std::array::from_fn(|_| samples.spare.pop().unwrap_or_default());
    let [early, late, other_early, other_late] = &mut spare;
    let settled = vectorized!(simd, {
        let none = mark_unlinked(simd, lists, [&mut early.selection, &mut late.selection])?;
        // Edges that are kept must come in order, so only degrees are counted in bulk.
        let all = !none && task.admit.is_none() && !is_small(lists, HALVED_FROM) && {
            let span = lists[LATE].times[lists[LATE].len() - 1] - lists[EARLY].times[0];
            let safe = samples.doubt.slope() * span;
            mark_linked(simd, lists, safe, [&mut early.selection, &mut late.selection])?
        };
        if !(none || all) {
            return Ok(false);
        }
        for (list, marked, others) in [
            (lists[EARLY], &mut *early, &mut *other_early),
            (lists[LATE], &mut *late, &mut *other_late),
        ] {
            others.selection.mark(list.len(), |first| !marked.selection.marks[first / GROUP])?;
            for part in [marked, others] {
                part.of_marked(simd, list)?;
            }
        }
        if all {
            samples.link_all(simd, task, early.candidates().places, late.candidates().places);
        }
        Ok(true)
    })?;
    if settled {
        link(simd, task, [early.candidates(), other_late.candidates()], samples)?;
        link(simd, task, [other_early.candidates(), lists[LATE]], samples)?;
    }
    extend(&mut samples.spare, spare.into_iter().rev())?;
    Ok(settled)
}

/// Marks the candidates whose rays point above a typical slope between the lists. No two of them
/// see each other. Says whether they make half the pairs, as they do under a few spikes.
#[inline(always)]
fn mark_unlinked<S: Simd>(
    simd: S,
    lists: [Candidates; 2],
    selections: [&mut Selection; 2],
) -> Result<bool> {
    let [(start, low), (end, high)] =
        lists.map(|list| (list.times[list.len() / 2], list.bottoms[list.len() / 2]));
    let (slope, mut share) = ((high - low) / (end - start), 1.0);
    for (side, (list, selection)) in lists.into_iter().zip(selections).enumerate() {
        selection.mark(
            list.len(),
            #[inline(always)]
            |first| {
                let mut marks = 0;
                for start in [0, LEAF] {
                    let rays = load(simd, list.horizons, first + start);
                    let above =
                        if side == EARLY { rays.simd_ge(slope) } else { rays.simd_le(slope) };
                    marks |= u16::from(mask_bits(simd, above)) << start;
                }
                marks
            },
        )?;
        share *= selection.count() as f64 / list.len() as f64;
    }
    Ok(share >= 0.5)
}

/// Marks the candidates whose rays pass under the whole of the other list, by more than `safe`.
/// They all see each other. Says whether they make a quarter of the pairs, as in a dense graph.
#[inline(always)]
fn mark_linked<S: Simd>(
    simd: S,
    lists: [Candidates; 2],
    safe: f64,
    selections: [&mut Selection; 2],
) -> Result<bool> {
    let mut share = 1.0;
    for (side, (list, selection)) in lists.into_iter().zip(selections).enumerate() {
        let [start, end] = lists[1 - side].lower_bound(simd, safe);
        selection.mark(
            list.len(),
            #[inline(always)]
            |first| {
                list.pass_under_any(simd, first, &[start])
                    & list.pass_under_any(simd, first, &[end])
            },
        )?;
        share *= selection.count() as f64 / list.len() as f64;
    }
    Ok(share >= 0.25)
}
