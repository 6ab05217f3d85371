//! A tree whose every node is a line that lies above all the rows under it.
//!
//! Lines tilt with the data, so a trend hides as much as a level stretch does.

use fearless_simd::{dispatch, f64x8, prelude::*};
use visiplex_runtime::{Result, Run, resize};

use super::LEAF;
use super::ground::{Axis, Ground};
use super::margin::ROUNDING;

/// Children of a node. Their two ends each fill one vector.
pub(super) const BRANCHES: usize = LEAF / 2;
/// Nodes that one thread fits at a time.
const BLOCK: usize = 2048;

/// The heights of a line at the first and the last row of its node.
pub(super) type Line = [f64; 2];

/// The lines of each level, leaves first. Only nodes that are full exist.
#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    pub levels: Vec<Vec<Line>>,
}

/// The first and the last row of a node.
#[inline(always)]
pub(super) fn ends(level: usize, node: usize) -> [usize; 2] {
    let width = LEAF << (level * BRANCHES.ilog2() as usize);
    [node * width, (node + 1) * width - 1]
}

impl Tree {
    /// Fits the nodes that hold rows from `changed` on.
    pub(super) fn grow(&mut self, ground: &Ground, changed: usize, run: Run) -> Result<()> {
        let (mut kept, mut count) = (changed / LEAF, ground.heights.len() / LEAF);
        let mut level = 0;
        while kept < count {
            if level == self.levels.len() {
                self.levels.push(Vec::new());
            }
            let (below, here) = self.levels.split_at_mut(level);
            let (children, lines) = (below.last().map(Vec::as_slice), &mut here[0]);
            resize(lines, count, [0.0; 2])?;
            run.map(lines[kept..].chunks_mut(BLOCK).enumerate(), |(block, lines)| {
                let nodes = (kept + block * BLOCK..).zip(lines);
                dispatch!(run.level, simd => for (node, line) in nodes {
                    *line = fit_node(simd, ground, children, level, node);
                });
                Ok(())
            })?;
            (level, kept, count) = (level + 1, kept / BRANCHES, count / BRANCHES);
        }
        Ok(())
    }
}

#[inline(always)]
fn fit_node<S: Simd>(
    simd: S,
    ground: &Ground,
    children: Option<&[Line]>,
    level: usize,
    node: usize,
) -> Line {
    let axis = ground.axis;
    let (stamps, tops) = match children {
        None => (axis.stamps(simd, node), ground.intervals(simd, node).1),
        Some(lines) => {
            let first = node * BRANCHES;
            let mut stamps = [0.0; LEAF];
            for (end, stamp) in stamps.iter_mut().enumerate() {
                *stamp = axis.stamp(ends(level - 1, first + end / 2)[end % 2]);
            }
            let tops = f64x8::from_slice(simd, lines[first..first + BRANCHES].as_flattened());
            (f64x8::load_array(simd, stamps), tops)
        }
    };
    match axis {
        Axis::Level => [tops.reduce_max(); 2],
        _ => fit(simd, axis.distance(stamps[0], stamps), tops),
    }
}

/// A line above eight points: its slope joins the means of their halves.
#[inline(always)]
fn fit<S: Simd>(simd: S, times: f64x8<S>, tops: f64x8<S>) -> Line {
    let ((early_times, late_times), (early, late)) = (times.split(), tops.split());
    let slope = (late - early).reduce_sum() / (late_times - early_times).reduce_sum();
    let slope = if slope.is_finite() { slope } else { slope_across_gaps(*times, *tops) };
    let first = (tops - times * f64x8::splat(simd, slope)).reduce_max();
    if slope == 0.0 {
        return [first; 2];
    }
    let rise = slope * times[LEAF - 1];
    let first = first + ROUNDING * (first.abs() + rise.abs());
    [first, first + rise]
}

/// The slope from the first to the last point that is there.
#[cold]
fn slope_across_gaps(times: [f64; LEAF], tops: [f64; LEAF]) -> f64 {
    let mut present = (0..LEAF).filter(|&point| tops[point] > f64::NEG_INFINITY);
    let (Some(a), Some(b)) = (present.next(), present.next_back()) else { return 0.0 };
    // Two close points would tilt the line far above the rest of the node.
    let wide = times[b] - times[a] >= times[LEAF - 1] / 8.0;
    if wide { (tops[b] - tops[a]) / (times[b] - times[a]) } else { 0.0 }
}
