//! The tops of a block over the baseline, and which of them may have long edges downwards.

use fearless_simd::{f64x8, prelude::*};
use visiplex_runtime::{Result, mask_bits, resize};

use super::baseline::Baseline;
use crate::natural::columns::Columns;
use crate::natural::samples::Samples;
use crate::natural::{EARLY, LATE, NEAR};
use crate::prepared::{LEAF, load};

/// The buffers of [`Keys`].
#[derive(Default)]
pub(super) struct Room {
    keys: Columns<1>,
    packets: Vec<Marks>,
}

#[derive(Clone, Copy, Default)]
struct Marks {
    /// For viewers on each side, a bit for each row that tops its `NEAR` neighbours on that side.
    sides: [u16; 2],
    highest: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Keys<'a> {
    /// One for each place of the samples.
    pub all: &'a [f64],
    packets: &'a [Marks],
}

impl<'a> Keys<'a> {
    #[inline(always)]
    pub(super) fn new<S: Simd>(
        simd: S,
        baseline: Baseline,
        samples: &Samples,
        room: &'a mut Room,
    ) -> Result<Self> {
        let len = samples.rows.len();
        let [all] = room.keys.reset(len)?;
        let [times, tops] = [samples.times(), samples.tops()].map(|all| all[..len].as_chunks().0);
        for ((keys, &times), &tops) in all.as_chunks_mut().0.iter_mut().zip(times).zip(tops) {
            *keys = *baseline.key(f64x8::load_array(simd, times), f64x8::load_array(simd, tops));
        }
        resize(&mut room.packets, len / NEAR - 2, Marks::default())?;
        let mut before = highest_of_near(simd, all);
        for (packet, marks) in room.packets.iter_mut().enumerate() {
            let keys = &all[(packet + 1) * NEAR..][..3 * NEAR];
            let own = highest_of_near(simd, keys);
            let next = load(simd, keys, NEAR).max(load(simd, keys, NEAR + LEAF)).reduce_max();
            let after = [own[0].slide::<1>(own[1]), own[1].slide::<1>(f64x8::splat(simd, next))];
            *marks = Marks { sides: [0; 2], highest: own[0][0] };
            for leaf in 0..2 {
                let raised = load(simd, keys, leaf * LEAF) + baseline.margin;
                for (side, neighbours) in [(EARLY, before[leaf]), (LATE, after[leaf])] {
                    marks.sides[side] |=
                        u16::from(mask_bits(simd, raised.simd_gt(neighbours))) << (leaf * LEAF);
                }
            }
            before = own;
        }
        Ok(Self { all, packets: &room.packets })
    }

    /// How many rows are marked, for the two sides together.
    #[inline(always)]
    pub(super) fn marked(self) -> usize {
        self.packets
            .iter()
            .flat_map(|packet| packet.sides)
            .map(|marks| marks.count_ones() as usize)
            .sum()
    }

    /// The highest key in the packet at a place.
    #[inline(always)]
    pub(super) fn highest(self, first: usize) -> f64 {
        self.packets[first / NEAR - 1].highest
    }

    /// The marks of the packet at a place. The lowest bit is for the row farthest from the viewers.
    #[inline(always)]
    pub(super) fn marks<const SIDE: usize>(self, first: usize) -> u16 {
        let marks = self.packets[first / NEAR - 1].sides[SIDE];
        if SIDE == EARLY { marks.reverse_bits() } else { marks }
    }
}

/// For each of the first `NEAR` keys, the highest of `NEAR` from it on.
#[inline(always)]
fn highest_of_near<S: Simd>(simd: S, keys: &[f64]) -> [f64x8<S>; 2] {
    let keys = &keys[..2 * NEAR + 3];
    let mut fours = [f64x8::splat(simd, 0.0); 4];
    for (first, four) in (0..).step_by(LEAF).zip(&mut fours) {
        let pair = load(simd, keys, first).max(load(simd, keys, first + 1));
        *four = pair.max(load(simd, keys, first + 2).max(load(simd, keys, first + 3)));
    }
    let [a, b, c, d] = fours;
    let [a, b, c] = [a.max(a.slide::<4>(b)), b.max(b.slide::<4>(c)), c.max(c.slide::<4>(d))];
    [a.max(b), b.max(c)]
}
