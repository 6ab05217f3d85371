//! Sixteen neighbours that look up to the same maxima, one to a vector lane.

use fearless_simd::{f64x8, i32x8, i64x8, mask64x8, prelude::*};
use visiplex_runtime::ones;

use super::baseline::Baseline;
use super::stack::Maximum;
use crate::natural::pairs::lesser_clearance;
use crate::natural::{EARLY, NEAR};
use crate::prepared::{LEAF, load};

pub(super) struct Packet<S: Simd, const SIDE: usize> {
    /// For each of its two leaves: times, bottoms and horizons.
    own: [[f64x8<S>; 3]; 2],
    /// The bottoms over the baseline.
    keys: [f64x8<S>; 2],
    counts: [i64x8<S>; 2],
    doubtful: mask64x8<S>,
}

impl<S: Simd, const SIDE: usize> Packet<S, SIDE> {
    /// The rows at the start of these times, bottoms and horizons.
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        baseline: Baseline,
        [times, bottoms, horizons]: [&[f64]; 3],
    ) -> Self {
        let own = [
            [load(simd, times, 0), load(simd, bottoms, 0), load(simd, horizons, 0)],
            [load(simd, times, LEAF), load(simd, bottoms, LEAF), load(simd, horizons, LEAF)],
        ];
        let keys = [baseline.key(own[0][0], own[0][1]), baseline.key(own[1][0], own[1][1])];
        Self {
            own,
            keys,
            counts: [i64x8::splat(simd, 0); 2],
            doubtful: mask64x8::splat(simd, false),
        }
    }

    /// Counts the edges up to a maximum, close calls included. Returns their number.
    #[inline(always)]
    pub(super) fn link(&mut self, ray: [f64; 3], maximum: &Maximum) -> u32 {
        let mut edges = 0;
        for leaf in 0..2 {
            let (linked, doubtful) = self.test(leaf, ray, maximum);
            self.counts[leaf] -= linked.to_vector();
            self.doubtful |= doubtful;
            edges += linked.to_bitmask().count_ones();
        }
        edges
    }

    /// Whether any edge so far was a close call.
    #[inline(always)]
    pub(super) fn has_doubts(&self) -> bool {
        self.doubtful.any_true()
    }

    /// The lanes whose edge to a maximum is a close call.
    #[inline(always)]
    pub(super) fn doubts(&self, ray: [f64; 3], maximum: &Maximum) -> impl Iterator<Item = usize> {
        let (low, high) = (self.test(0, ray, maximum).1, self.test(1, ray, maximum).1);
        ones(low.to_bitmask() | high.to_bitmask() << LEAF)
    }

    /// Adds `increment`, which is 0 or 1, to the degree of each row for each of its edges.
    #[inline(always)]
    pub(super) fn add_to(&self, simd: S, degrees: &mut [i32], increment: i32) {
        for (degrees, counts) in degrees[..NEAR].as_chunks_mut().0.iter_mut().zip(self.counts) {
            let (low, high) = counts.split();
            *degrees = *(i32x8::load_array(simd, *degrees) + (low.narrow(high) & -increment));
        }
    }

    /// The lanes of a leaf that see up to a maximum, and those of them that barely do.
    #[inline(always)]
    fn test(&self, leaf: usize, ray: [f64; 3], maximum: &Maximum) -> (mask64x8<S>, mask64x8<S>) {
        let (keys, clearances) = (self.keys[leaf], lesser_clearance(self.own[leaf], ray));
        // A level edge is counted from its later end.
        let is_lower = match SIDE {
            EARLY => keys.simd_lt(maximum.bottom_key),
            _ => keys.simd_le(maximum.bottom_key),
        };
        let linked = is_lower & clearances.simd_gt(0.0);
        (linked, linked & clearances.simd_le(maximum.safe))
    }
}
