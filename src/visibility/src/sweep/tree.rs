//! A tree whose every node is a line that lies above all the rows under it.
//!
//! Lines tilt with the data, so they stay tight under a trend. They leave out the absolute margin,
//! which a stream may change.

use fearless_simd::{dispatch, f64x4, f64x8, prelude::*};
use visiplex_runtime::{Result, Run, resize};

use crate::predicate::{SLACK, lowered};
use crate::prepared::{Axis, LEAF, Prepared, Stamp};

/// Children of a node. Their two ends each fill one vector.
const BRANCHES: usize = LEAF / 2;
pub(super) const LEVEL_BITS: u32 = BRANCHES.ilog2();
/// Lines over lines drift ever higher, so every so many levels are fitted to the rows again.
const REFITTED_EVERY: usize = 3;
/// Rows that one thread fits lines to at a time.
const BLOCK: usize = 1 << 14;

/// A line, by its points at the first and the last row of its node.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Line {
    pub stamps: [Stamp; 2],
    pub heights: [f64; 2],
    /// The highest top. A tilted line rises above it at one end, so both bounds are of use.
    pub highest: f64,
}

impl Line {
    /// Whether any ray passes under both bounds. `distances` are those from the eyes to its ends.
    #[inline(always)]
    pub(super) fn may_meet<S: Simd>(
        &self,
        eyes: f64x8<S>,
        horizons: f64x8<S>,
        distances: [f64x8<S>; 2],
        absolute_margin: f64,
    ) -> bool {
        // The rays are lowered, so that rounding never skips a row that would raise a horizon.
        let (rays, margin) = (lowered(horizons), absolute_margin.max(0.0));
        let (at_first, at_last) = (rays * distances[0], rays * distances[1]);
        let first = (self.heights[0] + margin) - eyes;
        let last = (self.heights[1] + margin) - eyes;
        let highest = (self.highest + margin) - eyes;
        let under_line = first.simd_gt(at_first) | last.simd_gt(at_last);
        (under_line & highest.simd_gt(at_first.min(at_last))).any_true()
    }
}

/// The lines of each level, leaves first. Only nodes that are full exist.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    pub(super) levels: Vec<Vec<Line>>,
}

/// The rows under a node.
#[inline(always)]
fn width(level: usize) -> usize {
    LEAF << (level * LEVEL_BITS as usize)
}

impl Tree {
    pub(crate) fn over(prepared: &Prepared, run: Run) -> Result<Self> {
        let mut tree = Self::default();
        tree.grow(prepared, 0, run)?;
        Ok(tree)
    }

    /// The ends of lines that together lie above all the rows before a leaf, as rows and heights.
    pub(crate) fn outline(&self, leaf: usize) -> Vec<(usize, f64)> {
        let (mut ends, mut row) = (Vec::new(), 0);
        for (level, lines) in self.levels.iter().enumerate().rev() {
            for line in &lines[row / width(level)..leaf * LEAF / width(level)] {
                ends.extend([row, row + width(level) - 1].into_iter().zip(line.heights));
                row += width(level);
            }
        }
        ends
    }

    /// Fits the nodes that hold rows from `changed` on.
    pub(crate) fn grow(&mut self, prepared: &Prepared, changed: usize, run: Run) -> Result<()> {
        let (mut kept, mut count) = (changed / LEAF, prepared.heights.len() / LEAF);
        if changed == 0 {
            self.levels.clear();
        }
        let mut level = 0;
        while kept < count {
            if level == self.levels.len() {
                self.levels.push(Vec::new());
            }
            let (below, here) = self.levels.split_at_mut(level);
            let (lines, block) = (&mut here[0], BLOCK.div_ceil(width(level)));
            resize(lines, count, Line::default())?;
            run.each(lines[kept..].chunks_mut(block).enumerate(), |(number, lines)| {
                let nodes = (kept + number * block..).zip(lines);
                dispatch!(run.level, simd => for (node, line) in nodes {
                    *line = match below.last() {
                        None => {
                            let tops = prepared.tops(simd, node);
                            fit(prepared.axis, prepared.axis.stamps(simd, node), tops, tops.reduce_max())
                        }
                        Some(children) => fit_parent(simd, prepared, &children[node * BRANCHES..][..BRANCHES], level, node),
                    };
                });
                Ok(())
            })?;
            (level, kept, count) = (level + 1, kept / BRANCHES, count / BRANCHES);
        }
        Ok(())
    }
}

#[inline(always)]
fn fit_parent<S: Simd>(
    simd: S,
    prepared: &Prepared,
    children: &[Line],
    level: usize,
    node: usize,
) -> Line {
    let stamps =
        f64x8::load_array(simd, std::array::from_fn(|end| children[end / 2].stamps[end % 2]));
    let tops =
        f64x8::load_array(simd, std::array::from_fn(|end| children[end / 2].heights[end % 2]));
    let highest = f64x4::from_fn(simd, |child| children[child].highest).reduce_max();
    let line = fit(prepared.axis, stamps, tops, highest);
    if !level.is_multiple_of(REFITTED_EVERY) || matches!(prepared.axis, Axis::Level) {
        return line;
    }
    let leaves = width(level) / LEAF;
    refit(simd, prepared, line, node * leaves..(node + 1) * leaves)
}

/// A line above eight points: its slope joins the means of their halves.
#[inline(always)]
fn fit<S: Simd>(axis: Axis, stamps: f64x8<S>, tops: f64x8<S>, highest: f64) -> Line {
    let level = Line { stamps: [stamps[0], stamps[LEAF - 1]], heights: [highest; 2], highest };
    if let Axis::Level = axis {
        return level;
    }
    let times = axis.distance(stamps[0], stamps);
    let ((early_times, late_times), (early, late)) = (times.split(), tops.split());
    let slope = (late - early).reduce_sum() / (late_times - early_times).reduce_sum();
    let slope = if slope.is_finite() { slope } else { slope_across_gaps(*times, *tops) };
    through((tops - times * slope).reduce_max(), slope * times[LEAF - 1], level)
}

/// The line that starts at `first` and climbs by `rise`, raised past any error of rounding.
#[inline(always)]
fn through(first: f64, rise: f64, node: Line) -> Line {
    let first = if rise == 0.0 { first } else { first + SLACK / 2.0 * (first.abs() + rise.abs()) };
    Line { heights: [first, first + rise], ..node }
}

/// The lower of two lines that touch the rows themselves: one with the slope of `line`, and one
/// through the highest rows of the first and last quarter. Only that one fits a periodic series so
/// closely that its peaks need not look at each other.
#[inline(always)]
fn refit<S: Simd>(
    simd: S,
    prepared: &Prepared,
    line: Line,
    leaves: std::ops::Range<usize>,
) -> Line {
    let (axis, origin) = (prepared.axis, line.stamps[0]);
    let span = axis.distance(origin, f64x8::splat(simd, line.stamps[1]))[0];
    let slope = (line.heights[1] - line.heights[0]) / span;
    if !slope.is_finite() {
        return line;
    }
    let lowest = f64x8::splat(simd, f64::NEG_INFINITY);
    let quarter = leaves.len() / 4;
    let mut peaks = [(0.0, 0.0); 2];
    for (peak, start) in peaks.iter_mut().zip([leaves.start, leaves.end - quarter]) {
        let (mut highest, mut when) = (lowest, lowest);
        for leaf in start..start + quarter {
            let times = axis.distance(origin, axis.stamps(simd, leaf));
            let residuals = prepared.tops(simd, leaf) - times * slope;
            when = residuals.simd_gt(highest).select(times, when);
            highest = highest.max(residuals);
        }
        let residual = highest.reduce_max();
        *peak = (highest.simd_eq(residual).select(when, lowest).reduce_max(), residual);
    }
    let turn = (peaks[1].1 - peaks[0].1) / (peaks[1].0 - peaks[0].0);
    let slopes = [slope, if turn.is_finite() { slope + turn } else { slope }];
    let mut firsts = [lowest; 2];
    for leaf in leaves {
        let (times, tops) =
            (axis.distance(origin, axis.stamps(simd, leaf)), prepared.tops(simd, leaf));
        firsts = [firsts[0].max(tops - times * slopes[0]), firsts[1].max(tops - times * slopes[1])];
    }
    let a = through(firsts[0].reduce_max(), slopes[0] * span, line);
    let b = through(firsts[1].reduce_max(), slopes[1] * span, line);
    if b.heights[0] + b.heights[1] < a.heights[0] + a.heights[1] { b } else { a }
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
