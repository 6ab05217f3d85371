//! Finds the edges between two long lists, without testing every pair.
//!
//! A ray that passes over the other list sees none of it, and one that passes under the list is in
//! the way of none of it. Halving a list tightens both bounds, until few pairs are in doubt.

use fearless_simd::Simd;
use visiplex_runtime::{Result, pieces};

use super::lookers::{GROUP, Lookers, Shortlist};
use super::pairs::{Meetings, WORD};
use super::roof::Corner;
use super::stage::Stage;
use super::{EARLY, LATE, Watch};
use crate::terrain::LEAF;

/// With fewer pairs, testing them all is quicker than shortening the lists.
const FILTERED_FROM: usize = 4096;
/// With fewer, it is quicker than halving one.
const HALVED_FROM: usize = 16384;
/// Roofs over one list, each over a part of it.
const ROOFS: usize = 4;

fn is_small([early, late]: [Lookers; 2], pairs: usize) -> bool {
    early.len() * late.len() < pairs || early.len().min(late.len()) < GROUP
}

#[inline(never)]
pub(super) fn meet<S: Simd>(
    simd: S,
    lists: [Lookers; 2],
    stage: &mut Stage,
    watch: Watch,
) -> Result<()> {
    watch.run.check()?;
    let mut spare: [Shortlist; 2] = std::array::from_fn(|_| stage.spare.pop().unwrap_or_default());
    let mut lists = lists;
    for (side, shortlist) in spare.iter_mut().enumerate().rev() {
        if !is_small(lists, FILTERED_FROM) {
            lists[side] = simd.vectorize(
                #[inline(always)]
                || {
                    let (corners, count) = roofs(simd, lists[1 - side]);
                    shortlist.under(simd, lists[side], &corners[..count])
                },
            )?;
        }
    }
    let [early, late] = lists;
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
    } else if watch.admit.is_some() || !link_the_clear(simd, lists, stage, watch)? {
        let side = usize::from(late.len() > early.len());
        let (longer, middle) = (lists[side], (lists[side].len() / 2).next_multiple_of(LEAF));
        for half in [0..middle, middle..longer.len()] {
            lists[side] = longer.slice(half);
            meet(simd, lists, stage, watch)?;
        }
    }
    stage.spare.extend(spare.into_iter().rev());
    Ok(())
}

/// Settles the meeting if enough rays pass under the other list, as all such lookers see each
/// other. That counts the edges of a dense graph without finding them one by one, or in order.
fn link_the_clear<S: Simd>(
    simd: S,
    lists: [Lookers; 2],
    stage: &mut Stage,
    watch: Watch,
) -> Result<bool> {
    let mut spare: [Shortlist; 4] = std::array::from_fn(|_| stage.spare.pop().unwrap_or_default());
    let [clear_early, clear_late, rest_early, rest_late] = &mut spare;
    let enough = simd.vectorize(
        #[inline(always)]
        || {
            for (side, clear) in [(EARLY, &mut *clear_early), (LATE, &mut *clear_late)] {
                let [start, end] = lists[1 - side].floor(simd);
                clear.picks.mark(
                    lists[side].len(),
                    #[inline(always)]
                    |first| {
                        lists[side].under(simd, first, &[start])
                            & lists[side].under(simd, first, &[end])
                    },
                );
            }
            if 4 * clear_early.picks.count() * clear_late.picks.count()
                < lists[EARLY].len() * lists[LATE].len()
            {
                return Ok(false);
            }
            for (list, clear, rest) in [
                (lists[EARLY], &mut *clear_early, &mut *rest_early),
                (lists[LATE], &mut *clear_late, &mut *rest_late),
            ] {
                rest.picks.mark(list.len(), |first| !clear.picks.marks[first / GROUP]);
                for part in [clear, rest] {
                    part.gather::<S, false>(simd, list, |first| first)?;
                }
            }
            stage.link_all(clear_early.lookers().places, clear_late.lookers().places);
            Ok(true)
        },
    )?;
    if enough {
        meet(simd, [clear_early.lookers(), rest_late.lookers()], stage, watch)?;
        meet(simd, [rest_early.lookers(), lists[LATE]], stage, watch)?;
    }
    stage.spare.extend(spare.into_iter().rev());
    Ok(enough)
}

/// The corners of a few roofs, and their number.
#[inline(always)]
fn roofs<S: Simd>(simd: S, list: Lookers) -> ([Corner; 2 * ROOFS], usize) {
    let (mut corners, parts) = ([Corner::default(); 2 * ROOFS], (list.len() / GROUP).min(ROOFS));
    for (part, ends) in corners.as_chunks_mut().0[..parts].iter_mut().enumerate() {
        *ends = list.slice(part * list.len() / parts..(part + 1) * list.len() / parts).roof(simd).0;
    }
    (corners, 2 * parts)
}
