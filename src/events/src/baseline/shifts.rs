//! Sudden and lasting changes of level.

use super::spline::{blocks, parts};
use crate::Span;
use crate::stats::median;

/// How many standard errors a change between blocks must reach.
const CLEAR: f64 = 5.0;
/// A change that is undone within this many blocks is an event, and no shift.
const BRIEF: usize = 8;

/// The stretches between level shifts. Blocks have `size` samples.
pub fn sections(times: &[f64], values: &[f64], spread: Option<&[f64]>, size: usize) -> Vec<Span> {
    let mut shifts: Vec<(usize, f64)> = Vec::new();
    for (at, jump) in find(times, values, spread, size) {
        match shifts.last() {
            Some(&(last, rise))
                if at < last + BRIEF * size && (jump + rise).abs() < 0.3 * rise.abs() =>
            {
                shifts.pop();
            }
            Some(&(last, _)) if at < last + 2 * size => {}
            _ => shifts.push((at, jump)),
        }
    }
    let edges: Vec<_> =
        [0].into_iter().chain(shifts.iter().map(|shift| shift.0)).chain([values.len()]).collect();
    edges.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// The first sample after each shift, and its size.
fn find(times: &[f64], values: &[f64], spread: Option<&[f64]>, size: usize) -> Vec<(usize, f64)> {
    let blocks = blocks(times, values, spread, 0..values.len(), size);
    let count = blocks.len();
    if count < 12 {
        return Vec::new();
    }
    // A running median keeps steps and slopes, and removes bumps of up to two blocks.
    let level = |at: usize| {
        let reach = at.min(count - 1 - at).min(2);
        median_of((at - reach..=at + reach).map(|other| blocks[other].value))
    };
    let levels: Vec<_> = (0..count).map(level).collect();
    let change = |at: usize| levels[at + 1] - levels[at - 1];
    let time = |at: usize| blocks[at + 1].time - blocks[at - 1].time;
    let slopes: Vec<_> = (1..count - 1).map(|at| change(at) / time(at)).collect();
    let usual_slope = |at: usize| {
        let near = at.saturating_sub(4).max(1)..(at + 5).min(count - 1);
        median_of(near.filter(|other| other.abs_diff(at) > 1).map(|other| slopes[other - 1]))
    };
    let (mut surprises, mut noise) = (vec![0.0; count], Vec::new());
    for at in 1..count - 1 {
        // Across a gap, the slope foretells less.
        let precision = blocks[at].weight.sqrt() * (4.0 * size as f64 / time(at)).min(1.0);
        let usual = usual_slope(at) * time(at);
        surprises[at] = (change(at) - usual).abs() * precision;
        noise.push((blocks[at + 1].value - blocks[at - 1].value - usual).abs() * precision);
    }
    let least = CLEAR * 1.4826 * median(&mut noise);
    let spans: Vec<_> = parts(0..values.len(), size).collect();
    let stands_out = |&at: &usize| {
        surprises[at] > least
            && surprises[at] > surprises[at - 1]
            && surprises[at] >= surprises[at + 1]
    };
    let located = |at: usize| {
        let (span, slope) = (spans[at - 2].start..spans[at + 2].end, usual_slope(at));
        let rise = |time: f64| slope * (time - blocks[at].time);
        let ends = [at - 2, at + 2].map(|end| levels[end] - rise(blocks[end].time));
        let flat = |k: usize| values[span.start + k] - rise(times[span.start + k]);
        locate(flat, span.len(), ends).map(|k| (span.start + k, ends[1] - ends[0]))
    };
    (2..count - 2).filter(stands_out).filter_map(located).collect()
}

/// Where `len` values step from one level to the other, if they do so at once and by more than
/// their scatter. A steep but smooth rise is left to the trend.
fn locate(value: impl Fn(usize) -> f64, len: usize, [before, after]: [f64; 2]) -> Option<usize> {
    let mut misfit: f64 = (0..len).map(|k| (value(k) - after).abs()).sum();
    let (mut least, mut place) = (misfit, 0);
    for k in 0..len {
        misfit += (value(k) - before).abs() - (value(k) - after).abs();
        if misfit < least {
            (least, place) = (misfit, k + 1);
        }
    }
    let (jump, reach) = (after - before, 5.min(place).min(len - place));
    if reach == 0 || jump.abs() < 2.0 * least / len as f64 {
        return None;
    }
    let sudden = median_of((place..place + reach).map(&value))
        - median_of((place - reach..place).map(&value));
    (sudden / jump > 0.5).then_some(place)
}

/// The median of one to eight values.
fn median_of(values: impl Iterator<Item = f64>) -> f64 {
    let mut few = [f64::INFINITY; 8];
    let count = few.iter_mut().zip(values).map(|(slot, value)| *slot = value).count();
    // Eight rounds of exchanges between neighbours sort them, with no branch.
    for round in 0..8 {
        for [a, b] in few[round % 2..].as_chunks_mut().0 {
            (*a, *b) = (if *a < *b { *a } else { *b }, if *a > *b { *a } else { *b });
        }
    }
    few[(count - 1) / 2].midpoint(few[count / 2])
}
