//! The sweep of a single viewer, to either side. Here the lanes hold the rows that it looks at.

use fearless_simd::{dispatch, f64x8, prelude::*};
use visiplex_runtime::{Result, Run, extend, mask_bits, ones};

use super::exact::slope_between;
use super::tree::{LEVEL_BITS, Line, Tree};
use crate::predicate::{ExactSlope, clears, slope};
use crate::prepared::{LEAF, Prepared, lanes};

/// The leaves that are scanned together: those of a node just above them.
const GROUP: usize = 1 << LEVEL_BITS;

/// Appends the rows that one row sees before it or after it, nearest first.
pub(crate) fn look_alone<const BACK: bool>(
    prepared: &Prepared,
    tree: &Tree,
    row: usize,
    run: Run,
    seen: &mut Vec<usize>,
) -> Result<()> {
    run.check()?;
    if prepared.heights[row].is_nan() {
        return Ok(());
    }
    let start = seen.len();
    dispatch!(run.level, simd => Viewer::<_, BACK>::new(simd, prepared, row).walk(tree, seen))?;
    if prepared.margin.needs_sifting() {
        let (mut horizon, proposed) = (ExactSlope::STRAIGHT_DOWN, seen.split_off(start));
        for other in proposed {
            let slope = slope_between(prepared, row, other);
            if slope.clears(horizon) {
                horizon = slope;
                seen.push(other);
            }
        }
    }
    Ok(())
}

/// Each vector holds one value in all its lanes.
struct Viewer<'a, S: Simd, const BACK: bool> {
    simd: S,
    prepared: &'a Prepared<'a>,
    row: usize,
    stamp: f64x8<S>,
    eye: f64x8<S>,
    horizon: f64x8<S>,
}

impl<'a, S: Simd, const BACK: bool> Viewer<'a, S, BACK> {
    #[inline(always)]
    fn new(simd: S, prepared: &'a Prepared, row: usize) -> Self {
        let stamp = f64x8::splat(simd, prepared.axis.stamps(simd, row / LEAF)[row % LEAF]);
        let eye = f64x8::splat(simd, prepared.interval(row).0);
        Self { simd, prepared, row, stamp, eye, horizon: f64x8::splat(simd, f64::NEG_INFINITY) }
    }

    #[inline(always)]
    fn walk(&mut self, tree: &Tree, seen: &mut Vec<usize>) -> Result<()> {
        let (own, groups) =
            (self.row / LEAF / GROUP, self.prepared.heights.len().div_ceil(LEAF * GROUP));
        self.scan::<true>(own, seen)?;
        // The groups beyond this border are still to be met.
        let mut border = if BACK { own } else { own + 1 };
        while 0 < border && border < groups {
            let mut level = border.trailing_zeros() / LEVEL_BITS;
            loop {
                let node = (border >> (level * LEVEL_BITS)) - usize::from(BACK);
                let line = tree.levels.get(level as usize + 1).and_then(|lines| lines.get(node));
                match line {
                    Some(line) if !self.may_meet(line) => break,
                    _ if level == 0 => break self.scan::<false>(node, seen)?,
                    _ => level -= 1,
                }
            }
            let width = 1 << (level * LEVEL_BITS);
            border = if BACK { border - width } else { border + width };
        }
        Ok(())
    }

    #[inline(always)]
    fn may_meet(&self, line: &Line) -> bool {
        let [first, last] = line.stamps;
        let distances = [
            self.distance(f64x8::splat(self.simd, first)),
            self.distance(f64x8::splat(self.simd, last)),
        ];
        line.may_meet(self.eye, self.horizon, distances, self.prepared.margin.absolute)
    }

    /// Looks at each row of a group, from near to far. `OWN` is for that of the viewer.
    #[inline(always)]
    fn scan<const OWN: bool>(&mut self, group: usize, seen: &mut Vec<usize>) -> Result<()> {
        let Self { simd, prepared, eye, .. } = *self;
        let leaves =
            group * GROUP..((group + 1) * GROUP).min(prepared.heights.len().div_ceil(LEAF));
        let (none, mut bits) = (f64::NEG_INFINITY, 0);
        for step in 0..leaves.len() {
            let leaf = if BACK { leaves.end - 1 - step } else { leaves.start + step };
            let (bottoms, tops) = prepared.intervals(simd, leaf);
            let nearness = self.distance(prepared.axis.stamps(simd, leaf)).recip();
            let mut sights = slope(eye, bottoms, nearness);
            let mut blockers = prepared.margin.blocker(slope(eye, tops, nearness), nearness);
            if OWN {
                let rows = lanes(simd) + ((leaf * LEAF) as f64 - self.row as f64);
                let beyond = if BACK { rows.simd_lt(0.0) } else { rows.simd_gt(0.0) };
                sights = beyond.select(sights, f64x8::splat(simd, none));
                blockers = beyond.select(blockers, f64x8::splat(simd, none));
            }
            if BACK {
                (sights, blockers) = (sights.reverse(), blockers.reverse());
            }
            // Each lane gets the steepest blocker up to its own.
            blockers = blockers.max(blockers.shift_elements_right::<1>(none));
            blockers = blockers.max(blockers.shift_elements_right::<2>(none));
            blockers = blockers.max(blockers.shift_elements_right::<4>(none));
            let horizons = blockers.shift_elements_right::<1>(none).max(self.horizon);
            bits |= u64::from(mask_bits(simd, clears(sights, horizons))) << (step * LEAF);
            self.horizon = self.horizon.max(blockers[LEAF - 1]);
        }
        let row = |bit| if BACK { leaves.end * LEAF - 1 - bit } else { leaves.start * LEAF + bit };
        extend(seen, ones(bits).map(row))
    }

    #[inline(always)]
    fn distance(&self, stamps: f64x8<S>) -> f64x8<S> {
        let [earlier, later] = if BACK { [stamps, self.stamp] } else { [self.stamp, stamps] };
        self.prepared.axis.distance(earlier, later)
    }
}
