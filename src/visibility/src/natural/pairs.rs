//! Tests every pair: two samples see each other if each lies above the ray of the other.

use std::ops::Range;

use fearless_simd::{i64x8, prelude::*, u8x64};
use visiplex_runtime::{mask_bits, vectorized};

use super::lookers::Lookers;
use super::{EARLY, LATE};
use crate::prepared::{LEAF, load};

/// Lookers whose edges to one other fit a word.
pub(super) const WORD: usize = 64;
/// A bit for each looker on the other side of a meeting, lowest byte first.
pub(super) type Word = [u8; 8];

/// Stretches of an early list that each meet one of a late list.
#[derive(Clone, Copy)]
pub(super) struct Meetings<'a> {
    pub lists: [Lookers<'a>; 2],
    /// Where each starts in both lists, and where the last ends.
    pub bounds: &'a [[u32; 2]],
    /// Each covers two to the `scale` places, from this one on.
    pub first_place: u32,
    pub scale: u32,
}

impl<'a> Meetings<'a> {
    /// Where the meeting of a place starts in the list of one side.
    #[inline(always)]
    pub(super) fn start(&self, place: u32, side: usize) -> usize {
        self.bounds[((place - self.first_place) >> self.scale) as usize][side] as usize
    }

    #[inline(always)]
    fn ranges(self) -> impl Iterator<Item = [Range<usize>; 2]> {
        self.bounds
            .windows(2)
            .map(|ends| [EARLY, LATE].map(|side| ends[0][side] as usize..ends[1][side] as usize))
    }

    /// Those with more than a word of lookers on a side, which `test` leaves out.
    pub(super) fn large(self) -> impl Iterator<Item = [Lookers<'a>; 2]> {
        let lists = move |[some, others]: [Range<usize>; 2]| {
            [self.lists[EARLY].slice(some), self.lists[LATE].slice(others)]
        };
        self.ranges().filter(|[some, others]| some.len().max(others.len()) > WORD).map(lists)
    }

    /// Writes what each looker sees. The words must hold zeros, and go on for a leaf past the lists.
    #[inline(never)]
    pub(super) fn test<S: Simd>(self, simd: S, [forwards, backwards]: &mut [Vec<Word>; 2]) {
        vectorized!(simd, {
            let [early, late] = self.lists;
            let (early, forwards) =
                (early.columns(early.len() + LEAF), &mut forwards[..early.len() + LEAF]);
            let ([late_times, late_eyes, late_horizons], backwards) =
                (late.columns(late.len()), &mut backwards[..late.len()]);
            for [some, others] in self.ranges() {
                assert!(others.end <= backwards.len());
                let others = if some.len().max(others.len()) <= WORD { others } else { 0..0 };
                let (mut first, mut byte) = (some.start, 0);
                while first < some.end {
                    let (times, eyes, horizons) = (
                        load(simd, early[0], first),
                        load(simd, early[1], first),
                        load(simd, early[2], first),
                    );
                    // The other lanes belong to the next meeting, which overwrites their words.
                    let lanes = !(u32::MAX << (some.end - first).min(LEAF)) as u8;
                    let mut seen = i64x8::splat(simd, 0);
                    for other in others.clone().rev() {
                        let (run, rise) = (late_times[other] - times, late_eyes[other] - eyes);
                        let linked =
                            rise.simd_gt(horizons * run) & rise.simd_lt(run * late_horizons[other]);
                        seen = seen + seen - linked.to_vector();
                        backwards[other][byte % 8] = mask_bits(simd, linked) & lanes;
                    }
                    seen.bitcast::<u8x64<S>>()
                        .store_slice(forwards[first..first + LEAF].as_flattened_mut());
                    (first, byte) = (first + LEAF, byte + 1);
                }
            }
        });
    }
}
