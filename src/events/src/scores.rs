//! Allowances for the two places where a degree understates an event.

use visiplex_runtime::{Result, Run};

use crate::grouping::Peaks;

/// Further than this from an edge, a peak has most of its view.
const NEAR_EDGE: usize = 16;

/// The samples of a flat top block each other, so it scores at least its length.
pub fn allow_for_flat_tops(peaks: &Peaks, scores: &mut [i32]) {
    for at in peaks.places.iter().map(|&place| place as usize) {
        if peaks.heights.get(at + 1) == Some(&peaks.heights[at]) && scores[at] >= 0 {
            scores[at] = scores[at].max(peaks.flat(at).len() as i32);
        }
    }
}

/// A peak beside an end or a long gap has lost one side of its view. It is scored as if that side
/// mirrored the other. Peaks that score under `least` even when doubled are left alone.
pub fn allow_for_edges(peaks: &Peaks, scores: &mut [i32], least: i32, run: Run) -> Result<()> {
    // In so short a record no peak has its whole view, so none is at a disadvantage.
    if peaks.heights.len() <= 2 * NEAR_EDGE {
        return Ok(());
    }
    for stretch in peaks.timeline.stretches() {
        run.check()?;
        let inner = stretch.start + NEAR_EDGE.min(stretch.len() / 2)
            ..stretch.end - NEAR_EDGE.min(stretch.len() / 2);
        let near = [stretch.start..inner.start, inner.end..stretch.end].into_iter();
        let near = near.flat_map(|span| peaks.first_from(span.start)..peaks.first_from(span.end));
        for at in near.map(|peak| peaks.place(peak)) {
            if 2 * scores[at] < least.max(1) {
                continue;
            }
            let view = peaks.view(at, run)?;
            let room = (at - stretch.start).min(stretch.end - 1 - at);
            let count = |seen: &usize| {
                usize::from(stretch.contains(seen)) * (1 + usize::from(seen.abs_diff(at) > room))
            };
            let whole = view.iter().map(count).sum::<usize>().max(view.len());
            if peaks.flat(at).len() < scores[at] as usize {
                scores[at] =
                    (scores[at] as usize * whole / view.len()).min(i32::MAX as usize) as i32;
            }
        }
    }
    Ok(())
}

/// The least score of the best twentieth of the nodes.
pub fn well_linked(scores: &[i32]) -> Result<i32> {
    let mut counts =
        crate::zeros::<u32>(scores.iter().copied().max().unwrap_or(0).max(0) as usize + 1)?;
    scores.iter().filter(|&&score| score >= 0).for_each(|&score| counts[score as usize] += 1);
    let (nodes, mut better) = (counts.iter().map(|&count| count as usize).sum::<usize>(), 0);
    let least = counts.iter().rposition(|&count| {
        better += count as usize;
        20 * better >= nodes
    });
    Ok(least.unwrap_or(0) as i32)
}
