//! A rounded time moves a sample sideways, which on a slope is as good as moving it up.

use std::ops::Range;

use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, resize};

use super::{BLOCK, ROUNDING};

/// What the rounding of float times adds to each top: the larger effect on its two steps to a neighbour.
#[derive(Clone, Debug, Default)]
pub(super) struct TimeError {
    pub tops: Vec<f64>,
    last_present: Option<usize>,
}

/// The rounding of a time, multiplied by the slope of a step.
#[inline(always)]
fn of_step(origin: f64, [before, after]: [f64; 2], [from, to]: [f64; 2]) -> f64 {
    ROUNDING * origin.abs().max(after.abs()) / (after - before) * (to - from).abs()
}

impl TimeError {
    /// Takes in the new rows. Returns the first row whose top has changed.
    pub(super) fn extend(&mut self, times: &[f64], heights: &[f64], run: Run) -> Result<usize> {
        let new = self.tops.len()..heights.len();
        let changed = self.last_present.unwrap_or(new.start);
        resize(&mut self.tops, new.end, 0.0)?;
        let blocks = self.tops[new.clone()].chunks_mut(BLOCK).zip(new.clone().step_by(BLOCK));
        let complete = run.map(blocks, |(tops, start)| {
            Ok(dispatch!(run.level, _simd => beside_neighbours(times, heights, &new, start, tops)))
        })?;
        // That leaves the steps across a gap, and the one from the last old row.
        for (start, complete) in new.clone().step_by(BLOCK).zip(complete) {
            let end = new.end.min(start + BLOCK);
            let rows = start..if complete { start + 1 } else { end };
            for row in rows.filter(|&row| !heights[row].is_nan()) {
                if let Some(before) = self.last_present.replace(row)
                    && (before + 1 < row || row == new.start)
                {
                    let ends = [before, row];
                    let step =
                        of_step(times[0], ends.map(|end| times[end]), ends.map(|end| heights[end]));
                    ends.into_iter().for_each(|end| self.tops[end] = self.tops[end].max(step));
                }
            }
            if complete {
                self.last_present = Some(end - 1);
            }
        }
        Ok(changed)
    }
}

/// Raises the tops of the rows from `start` by the steps between new rows. Says whether none is missing.
#[inline(always)]
fn beside_neighbours(
    times: &[f64],
    heights: &[f64],
    new: &Range<usize>,
    start: usize,
    tops: &mut [f64],
) -> bool {
    let rows = start.saturating_sub(1).max(new.start)..new.end.min(start + tops.len() + 1);
    let (origin, times, heights) = (times[0], &times[rows.clone()], &heights[rows.clone()]);
    let pairs = times.iter().zip(&times[1..]).zip(heights.iter().zip(&heights[1..]));
    let mut steps = vec![0.0; tops.len() + 1];
    for (step, ((&before, &after), (&from, &to))) in
        steps[rows.start + 1 - start..].iter_mut().zip(pairs)
    {
        *step = of_step(origin, [before, after], [from, to]);
    }
    for (top, (before, after)) in tops.iter_mut().zip(steps.iter().zip(&steps[1..])) {
        // Beside a gap the step is NaN, which `max` passes over.
        *top = before.max(*after).max(0.0);
    }
    heights.iter().fold(true, |all, height| all & !height.is_nan())
}
