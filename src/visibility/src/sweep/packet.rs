//! The vector kernel: eight rows look back together, one to a lane.

use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::{f64x8, mask64x8, prelude::*};
use visiplex_runtime::{Result, filled};

use super::Tile;
use super::tree::Line;
use crate::predicate::{clears, slope};
use crate::prepared::{Axis, LEAF, Prepared, lanes};

/// `1 / d` at index `d + 7`, since a load is much cheaper than a division.
pub(super) static RECIPROCALS: LazyLock<Vec<f64>> =
    LazyLock::new(|| (-7..1 << 15).map(|distance: i32| 1.0 / f64::from(distance.max(1))).collect());

/// From index `7 - row`: minus infinity in the lanes up to `row`, and plus infinity after it.
static AFTER: [f64; 2 * LEAF] = {
    let (low, high) = (f64::NEG_INFINITY, f64::INFINITY);
    [low, low, low, low, low, low, low, low, high, high, high, high, high, high, high, high]
};

/// The bits of a tile whose lane comes after its row.
const LATER_LANES: u64 = 0x0080_c0e0_f0f8_fcfe;

/// A packet's rays, and how far they have been raised.
#[derive(Clone)]
pub(super) struct Packet<S: Simd> {
    pub number: usize,
    stamps: f64x8<S>,
    /// The bottoms of its rows, from which they look.
    eyes: f64x8<S>,
    /// A row is seen if the slope to it is steeper than this. Infinite in a lane with no viewer.
    horizon: f64x8<S>,
    /// The blockers that are steeper than the horizon, which sight goes through. Steepest first.
    penetrated: Vec<f64x8<S>>,
}

/// A leaf, ready to be scanned.
pub(super) struct Leaf {
    number: usize,
    bottoms: [f64; LEAF],
    tops: [f64; LEAF],
}

/// What never changes during a walk. Fields that are constants select the code at compile time.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a, S, const PENETRABLE: bool> {
    pub simd: S,
    pub prepared: &'a Prepared<'a>,
    pub axis: Axis<'a>,
    pub reciprocals: &'a [f64],
    pub penetrable: usize,
}

impl<S: Simd, const PENETRABLE: bool> Scanner<'_, S, PENETRABLE> {
    /// The packet of some rows within one leaf.
    #[inline(always)]
    pub(super) fn packet(self, rows: Range<usize>) -> Result<Packet<S>> {
        let (simd, number) = (self.simd, rows.start / LEAF);
        let (bottoms, _) = self.prepared.intervals(simd, number);
        let mut looking = !bottoms.is_nan();
        if rows.len() < LEAF {
            let first = rows.start % LEAF;
            looking &= lanes(simd).simd_ge(first as f64)
                & lanes(simd).simd_lt((first + rows.len()) as f64);
        }
        let blind = f64x8::splat(simd, f64::INFINITY);
        let (eyes, horizon) =
            (looking.select(bottoms, f64x8::splat(simd, 0.0)), looking.select(-blind, blind));
        let penetrated = if PENETRABLE { filled(self.penetrable, horizon)? } else { Vec::new() };
        Ok(Packet { number, stamps: self.axis.stamps(simd, number), eyes, horizon, penetrated })
    }

    /// A bit for each packet that can see nothing more. Only a horizontal graph can tell so early.
    #[inline(always)]
    pub(super) fn blocked(self, packets: &[Packet<S>]) -> u64 {
        let mut blocked = 0;
        if let Axis::Level = self.axis {
            for packet in packets.iter().rev() {
                blocked = blocked << 1 | u64::from(packet.horizon.simd_ge(packet.eyes).all_true());
            }
        }
        blocked
    }

    /// Whether any ray passes under both bounds of a node.
    #[inline(always)]
    pub(super) fn may_meet(self, packet: &Packet<S>, line: &Line) -> bool {
        if let Axis::Level = self.axis {
            return packet.eyes.min(line.highest).simd_gt(packet.horizon).any_true();
        }
        let [first, last] = line.stamps;
        let distances =
            [self.axis.distance(first, packet.stamps), self.axis.distance(last, packet.stamps)];
        line.may_meet(packet.eyes, packet.horizon, distances, self.prepared.margin.absolute)
    }

    #[inline(always)]
    pub(super) fn leaf(self, number: usize) -> Leaf {
        let (bottoms, tops) = self.prepared.intervals(self.simd, number);
        Leaf { number, bottoms: *bottoms, tops: *tops }
    }

    /// Looks at each row of a leaf, from near to far, and lets it block.
    #[inline(always)]
    pub(super) fn scan(self, packet: &mut Packet<S>, leaf: &Leaf) -> Tile {
        let bits = if leaf.number == packet.number {
            self.look::<true>(packet, leaf) & LATER_LANES
        } else {
            self.look::<false>(packet, leaf)
        };
        Tile { packet: packet.number as u32, leaf: leaf.number as u32, bits }
    }

    /// `OWN` is for the packet's own leaf, where a row blocks only the lanes after it.
    #[inline(always)]
    fn look<const OWN: bool>(self, packet: &mut Packet<S>, leaf: &Leaf) -> u64 {
        let (simd, margin) = (self.simd, self.prepared.margin);
        let &Leaf { number: leaf, ref bottoms, ref tops } = leaf;
        let (eyes, mut horizon, mut bits) = (packet.eyes, packet.horizon, 0);
        // `$look` gives the lanes that see a row, and how high it blocks them.
        macro_rules! each_row {
            ($row:ident => $look:expr) => {
                for $row in (0..LEAF - usize::from(OWN)).rev() {
                    let (seen, mut blocker): (mask64x8<S>, f64x8<S>) = $look;
                    bits = bits << LEAF | seen.to_bitmask();
                    if OWN {
                        let after = f64x8::from_slice(simd, &AFTER[LEAF - 1 - $row..][..LEAF]);
                        blocker = blocker.min(after);
                    }
                    if PENETRABLE {
                        for steeper in &mut packet.penetrated {
                            (*steeper, blocker) = (steeper.max(blocker), steeper.min(blocker));
                        }
                    }
                    horizon = horizon.max(blocker);
                }
            };
        }
        macro_rules! natural {
            ($row:ident, $nearness:expr) => {{
                let (bottom, top) =
                    (f64x8::splat(simd, bottoms[$row]), f64x8::splat(simd, tops[$row]));
                let nearness = $nearness;
                (clears(slope(eyes, bottom, nearness), horizon), slope(eyes, top, nearness))
            }};
        }
        let apart = (packet.number - leaf) * LEAF;
        match (self.axis, self.reciprocals.get(apart..apart + 2 * LEAF)) {
            (Axis::Level, _) => each_row!(row => {
                let lower = eyes.min(tops[row]);
                (lower.simd_gt(horizon), lower)
            }),
            (Axis::Even, Some(table)) => {
                each_row!(row => natural!(row, f64x8::from_slice(simd, &table[LEAF - 1 - row..][..LEAF])));
            }
            _ => {
                let (stamps, one) = (self.axis.stamps(simd, leaf), f64x8::splat(simd, 1.0));
                each_row!(row => {
                    let distance = self.axis.distance(stamps[row], packet.stamps);
                    // Lanes up to the row are ignored, but must not divide by zero.
                    let distance = if OWN { distance.simd_gt(0.0).select(distance, one) } else { distance };
                    let nearness = distance.recip();
                    let (seen, blocker) = natural!(row, nearness);
                    (seen, margin.blocker(blocker, nearness))
                });
            }
        }
        packet.horizon = horizon;
        bits
    }
}
