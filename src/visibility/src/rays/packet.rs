//! The vector kernel: eight rows look back together.

use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::{f64x8, prelude::*};
use visiplex_runtime::{Result, Run, pieces};

use super::ground::{Axis, Ground, lanes};
use super::tree::{BRANCHES, ends};
use super::{LEAF, TASK, Tile};
use crate::rule::Rule;

/// Leaves this near are nearly always seen, so testing their lines first would be wasted.
const ALWAYS_SCANNED: usize = 2;

/// `1 / d` at index `d + 7`, since a load is much cheaper than a division.
static RECIPROCALS: LazyLock<Vec<f64>> =
    LazyLock::new(|| (-7..1 << 15).map(|distance: i32| 1.0 / f64::from(distance.max(1))).collect());

/// What each lane must look over.
trait Horizon<S: Simd> {
    fn reset(&mut self, slope: f64x8<S>);
    /// A row is seen if its slope is steeper than this.
    fn slope(&self) -> f64x8<S>;
    fn pass(&mut self, blocker: f64x8<S>);
}

/// The steepest blocker so far.
impl<S: Simd> Horizon<S> for f64x8<S> {
    #[inline(always)]
    fn reset(&mut self, slope: Self) {
        *self = slope;
    }

    #[inline(always)]
    fn slope(&self) -> Self {
        *self
    }

    #[inline(always)]
    fn pass(&mut self, blocker: Self) {
        *self = self.max(blocker);
    }
}

/// The steepest few blockers, steepest first. Sight goes through all but the last.
impl<S: Simd> Horizon<S> for Vec<f64x8<S>> {
    #[inline(always)]
    fn reset(&mut self, slope: f64x8<S>) {
        self.fill(slope);
    }

    #[inline(always)]
    fn slope(&self) -> f64x8<S> {
        self[self.len() - 1]
    }

    #[inline(always)]
    fn pass(&mut self, mut blocker: f64x8<S>) {
        for kept in self {
            (*kept, blocker) = (kept.max(blocker), kept.min(blocker));
        }
    }
}

/// Casts packets until `tiles` is well filled. Returns the first viewer that is left.
#[inline(always)]
pub(super) fn cast<S: Simd, const PENETRABLE: bool>(
    simd: S,
    ground: &Ground,
    rule: &Rule,
    viewers: Range<usize>,
    run: Run,
    tiles: &mut Vec<Tile>,
) -> Result<usize> {
    let mut steepest = f64x8::splat(simd, 0.0);
    let depth = if PENETRABLE { rule.penetrable.min(viewers.end) + 1 } else { 0 };
    let mut steepest_few = vec![steepest; depth];
    for rows in pieces(viewers.clone(), LEAF) {
        if tiles.len() >= TASK {
            return Ok(rows.start);
        }
        let earliest = rule.span.earliest(rows.start);
        let packet = Packet::new(simd, ground, rows);
        if PENETRABLE {
            packet.walk(&mut steepest_few, earliest, run, tiles)?;
        } else {
            packet.walk(&mut steepest, earliest, run, tiles)?;
        }
    }
    Ok(viewers.end)
}

struct Packet<'a, S: Simd> {
    simd: S,
    ground: &'a Ground<'a>,
    reciprocals: &'a [f64],
    number: usize,
    stamps: f64x8<S>,
    eyes: f64x8<S>,
    /// Lowering the eye for blockers stands for raising every top by the absolute margin.
    low_eyes: f64x8<S>,
    /// Minus infinity, but plus infinity in the lanes that are not to look.
    blindness: f64x8<S>,
}

impl<'a, S: Simd> Packet<'a, S> {
    #[inline(always)]
    fn new(simd: S, ground: &'a Ground<'a>, rows: Range<usize>) -> Self {
        let number = rows.start / LEAF;
        let (bottoms, _) = ground.intervals(simd, number);
        let first = (rows.start % LEAF) as i32;
        let wanted = lanes(simd).simd_ge(f64::from(first))
            & lanes(simd).simd_lt(f64::from(first + rows.len() as i32));
        let looking = wanted & !bottoms.is_nan();
        let eyes = looking.select(bottoms, f64x8::splat(simd, 0.0));
        let blind = f64x8::splat(simd, f64::INFINITY);
        Self {
            simd,
            ground,
            reciprocals: if ground.margin.needs_sifting() { &[] } else { &RECIPROCALS },
            number,
            stamps: ground.axis.stamps(simd, number),
            eyes,
            low_eyes: eyes - ground.margin.absolute,
            blindness: looking.select(-blind, blind),
        }
    }

    /// Walks the tree back to row `earliest`, with no stack.
    #[inline(always)]
    fn walk(
        &self,
        horizon: &mut impl Horizon<S>,
        earliest: usize,
        run: Run,
        tiles: &mut Vec<Tile>,
    ) -> Result<()> {
        let packet = self.number as u32;
        horizon.reset(self.blindness);
        tiles.push(Tile { packet, leaf: packet, bits: self.scan::<true>(self.number, horizon) });
        // The nodes before `end` on this level are still to be met.
        let (mut level, mut end) = (0, self.number);
        while end > 0 && ends(level, end - 1)[1] >= earliest {
            let node = end - 1;
            let near = level == 0 && self.number - node <= ALWAYS_SCANNED;
            if near || self.may_meet(level, node, horizon.slope()) {
                if level > 0 {
                    (level, end) = (level - 1, end * BRANCHES);
                    continue;
                }
                run.check()?;
                let bits = self.scan::<false>(node, horizon);
                tiles.push(Tile { packet, leaf: node as u32, bits });
            }
            let climb = node % BRANCHES == 0 && (level > 0 || self.number - node >= ALWAYS_SCANNED);
            (level, end) = if climb { (level + 1, node / BRANCHES) } else { (level, node) };
        }
        Ok(())
    }

    /// Whether any ray passes under an end of a node's line.
    #[inline(always)]
    fn may_meet(&self, level: usize, node: usize, slope: f64x8<S>) -> bool {
        let (axis, line) = (self.ground.axis, self.ground.tree.levels[level][node]);
        if let Axis::Level = axis {
            return self.eyes.min(line[0]).simd_gt(slope).any_true();
        }
        let eyes = self.eyes.min(self.low_eyes);
        let [first, last] = ends(level, node);
        let at_first = slope * axis.distance(axis.stamp(first), self.stamps);
        let at_last = slope * axis.distance(axis.stamp(last), self.stamps);
        let tops = (f64x8::splat(self.simd, line[0]), f64x8::splat(self.simd, line[1]));
        ((tops.0 - eyes).simd_gt(at_first) | (tops.1 - eyes).simd_gt(at_last)).any_true()
    }

    /// Looks at each row of a leaf, from near to far. `OWN` is for the packet's own leaf.
    #[inline(always)]
    fn scan<const OWN: bool>(&self, leaf: usize, horizon: &mut impl Horizon<S>) -> u64 {
        let (simd, axis) = (self.simd, self.ground.axis);
        let (bottoms, tops) = self.ground.intervals(simd, leaf);
        // Broadcasts from memory cost no shuffle.
        let rows = [*bottoms, *tops];
        let [bottoms, tops] = std::hint::black_box(&rows);
        let apart = (self.number - leaf) * LEAF;
        let mut bits = 0;
        macro_rules! each_row {
            ($row:ident => $slopes:expr) => {
                for $row in (0..LEAF - usize::from(OWN)).rev() {
                    bits |= self.meet::<OWN>($row, $slopes, horizon);
                }
            };
        }
        match (axis, self.reciprocals.get(apart..apart + 2 * LEAF)) {
            (Axis::Level, _) => each_row!(row => [self.eyes.min(tops[row]); 2]),
            (Axis::Even, Some(table)) => each_row!(row => {
                let nearness = f64x8::from_slice(simd, &table[LEAF - 1 - row..][..LEAF]);
                self.slopes(bottoms[row], tops[row], nearness)
            }),
            _ => {
                let stamps = *axis.stamps(simd, leaf);
                let stamps = std::hint::black_box(&stamps);
                each_row!(row => {
                    let nearness = axis.distance(stamps[row], self.stamps).recip();
                    let [bottom, top] = self.slopes(bottoms[row], tops[row], nearness);
                    let slack = f64x8::splat(simd, self.ground.margin.slack).copysign(top);
                    [bottom, top * (f64x8::splat(simd, 1.0) - slack)]
                });
            }
        }
        bits
    }

    #[inline(always)]
    fn slopes(&self, bottom: f64, top: f64, nearness: f64x8<S>) -> [f64x8<S>; 2] {
        let (bottom, top) = (f64x8::splat(self.simd, bottom), f64x8::splat(self.simd, top));
        [(bottom - self.eyes) * nearness, (top - self.low_eyes) * nearness]
    }

    /// Returns the lanes that see a row, in their place in a tile, and lets the row block.
    #[inline(always)]
    fn meet<const OWN: bool>(
        &self,
        row: usize,
        [bottom, mut top]: [f64x8<S>; 2],
        horizon: &mut impl Horizon<S>,
    ) -> u64 {
        let mut seen = bottom.simd_gt(horizon.slope()).to_bitmask();
        if OWN {
            let later = lanes(self.simd).simd_gt(row as f64);
            top = later.select(top, f64x8::splat(self.simd, f64::NEG_INFINITY));
            seen &= 0xfe << row;
        }
        horizon.pass(top);
        seen << (row * LEAF)
    }
}
