//! The vector kernel: eight rows look back together, one to a lane.

use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::{f64x8, prelude::*};

use super::Tile;
use super::tree::Line;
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
    eyes: f64x8<S>,
    /// Lowering the eye for blockers stands for raising every top by the absolute margin.
    low_eyes: f64x8<S>,
    /// The lower of the two, as the margin of huge integers is negative.
    lower_eyes: f64x8<S>,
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

/// The prepared, with what never changes during a walk made plain to the compiler.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a, S, const PENETRABLE: bool> {
    pub simd: S,
    pub prepared: &'a Prepared<'a>,
    pub axis: Axis<'a>,
    pub reciprocals: &'a [f64],
    pub penetrable: usize,
}

impl<S: Simd, const PENETRABLE: bool> Scene<'_, S, PENETRABLE> {
    /// The packet of some rows within one leaf.
    #[inline(always)]
    pub(super) fn packet(self, rows: Range<usize>) -> Packet<S> {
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
        Packet {
            number,
            stamps: self.axis.stamps(simd, number),
            eyes,
            low_eyes: eyes - self.prepared.margin.absolute,
            lower_eyes: eyes - self.prepared.margin.absolute.max(0.0),
            horizon,
            penetrated: if PENETRABLE { vec![horizon; self.penetrable] } else { Vec::new() },
        }
    }

    /// The packets that can see nothing more, which only a horizontal graph can tell this early.
    #[inline(always)]
    pub(super) fn walled_in(self, packets: &[Packet<S>]) -> u64 {
        let mut walled_in = 0;
        if let Axis::Level = self.axis {
            for packet in packets.iter().rev() {
                walled_in =
                    walled_in << 1 | u64::from(packet.horizon.simd_ge(packet.eyes).all_true());
            }
        }
        walled_in
    }

    /// Whether any ray passes under both bounds of a node.
    #[inline(always)]
    pub(super) fn may_meet(self, packet: &Packet<S>, line: &Line) -> bool {
        if let Axis::Level = self.axis {
            return packet.eyes.min(line.summit).simd_gt(packet.horizon).any_true();
        }
        let at_first = packet.horizon * self.axis.distance(line.stamps[0], packet.stamps);
        let at_last = packet.horizon * self.axis.distance(line.stamps[1], packet.stamps);
        let first = f64x8::splat(self.simd, line.heights[0]) - packet.lower_eyes;
        let last = f64x8::splat(self.simd, line.heights[1]) - packet.lower_eyes;
        let summit = f64x8::splat(self.simd, line.summit) - packet.lower_eyes;
        let under_line = first.simd_gt(at_first) | last.simd_gt(at_last);
        (under_line & summit.simd_gt(at_first.min(at_last))).any_true()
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
        let (eyes, low_eyes) = (packet.eyes, packet.low_eyes);
        let (mut horizon, mut bits) = (packet.horizon, 0);
        macro_rules! each_row {
            ($row:ident => $slopes:expr) => {
                for $row in (0..LEAF - usize::from(OWN)).rev() {
                    let [seen, mut blocker]: [f64x8<S>; 2] = $slopes;
                    bits = bits << LEAF | seen.simd_gt(horizon).to_bitmask();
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
        macro_rules! slopes {
            ($row:ident, $nearness:expr) => {{
                let (bottom, top) =
                    (f64x8::splat(simd, bottoms[$row]), f64x8::splat(simd, tops[$row]));
                let nearness = $nearness;
                [(bottom - eyes) * nearness, (top - low_eyes) * nearness]
            }};
        }
        let apart = (packet.number - leaf) * LEAF;
        match (self.axis, self.reciprocals.get(apart..apart + 2 * LEAF)) {
            (Axis::Level, _) => each_row!(row => [eyes.min(tops[row]); 2]),
            (Axis::Even, Some(table)) => {
                each_row!(row => slopes!(row, f64x8::from_slice(simd, &table[LEAF - 1 - row..][..LEAF])));
            }
            _ => {
                let (stamps, one) = (self.axis.stamps(simd, leaf), f64x8::splat(simd, 1.0));
                each_row!(row => {
                    let distance = self.axis.distance(stamps[row], packet.stamps);
                    // Lanes up to the row are ignored, but must not divide by zero.
                    let distance = if OWN { distance.simd_gt(0.0).select(distance, one) } else { distance };
                    let nearness = distance.recip();
                    let [seen, mut blocker] = slopes!(row, nearness);
                    if margin.needs_sifting() {
                        blocker += nearness * margin.regained - blocker.abs() * margin.slack;
                    }
                    [seen, blocker]
                });
            }
        }
        packet.horizon = horizon;
        bits
    }
}
