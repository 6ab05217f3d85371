//! The short edges: every sample looks at each of its nearest neighbours.

use fearless_simd::{f64x8, i64x8, prelude::*, u16x16};
use visiplex_runtime::vectorized;

use super::samples::Samples;
use crate::predicate::{clears, lowered, ray_of, slope};
use crate::prepared::{LEAF, load};

/// The longest edge that is found here: one bit for each length fills a word.
pub(crate) const NEAR: usize = 16;

/// For each length of an edge: its reciprocal, and its bit.
const LENGTHS: [(f64, i64); NEAR + 1] = {
    let (mut table, mut apart) = ([(0.0, 0); NEAR + 1], 1);
    while apart <= NEAR {
        table[apart] = (1.0 / apart as f64, 1 << (NEAR - apart));
        apart += 1;
    }
    table
};

/// At uneven times, reciprocals are kept for this many places at a time.
const STRIP: usize = 128;
/// They are computed this many places ahead, so that nothing waits for a division.
const AHEAD: usize = NEAR + LEAF;

/// Sets bit `NEAR - d` of word `i` if place `NEAR + i` sees the one `d` before it, and gives each
/// place the horizons that its neighbours leave. The samples go on for `NEAR` places past the words.
#[inline(never)]
pub(super) fn look<S: Simd, const EVEN: bool>(simd: S, samples: &mut Samples, words: &mut [u16]) {
    vectorized!(simd, {
        let [times, bottoms, tops, ahead, behind] = samples.columns.all_mut();
        // For each `d`, one over the time from a place to the one `d` after it. Both use it.
        let mut nearness = [[0.0; STRIP + AHEAD]; NEAR];
        let nearness = &mut nearness[..if EVEN { 0 } else { NEAR }];
        for (apart, nearness) in (1..).zip(&mut *nearness) {
            for first in (0..AHEAD).step_by(LEAF) {
                divide(simd, times, first, apart, nearness);
            }
        }
        for (leaf, words) in words.as_chunks_mut::<LEAF>().0.iter_mut().enumerate() {
            let (start, within) = (leaf * LEAF, leaf * LEAF % STRIP);
            if within == 0 && leaf > 0 {
                nearness.iter_mut().for_each(|nearness| nearness.copy_within(STRIP.., 0));
            }
            let times = &times[start..][..AHEAD + NEAR + LEAF];
            let (bottoms, tops) = (&bottoms[start..][..NEAR + LEAF], &tops[start..][..NEAR + LEAF]);
            // The first leaf of these looks forwards, and the last backwards.
            let (early, late) = (load(simd, bottoms, 0), load(simd, bottoms, NEAR));
            let mut seen = i64x8::splat(simd, 0);
            let [mut forwards, mut backwards] = [f64x8::splat(simd, f64::NEG_INFINITY); 2];
            // On level ground the next sample hides all others.
            let reach = if EVEN && is_level(simd, tops) { 1 } else { NEAR };
            // Unrolled, the loop would need more registers than there are.
            for apart in 1..std::hint::black_box(reach).min(NEAR) + 1 {
                let [onward, back] = if EVEN {
                    [f64x8::splat(simd, LENGTHS[apart].0); 2]
                } else {
                    let nearness = &mut nearness[apart - 1][within..];
                    divide(simd, times, AHEAD, apart, nearness);
                    [load(simd, nearness, 0), load(simd, nearness, NEAR - apart)]
                };
                let linked =
                    clears(slope(late, load(simd, bottoms, NEAR - apart), back), backwards);
                seen |= linked.to_vector() & LENGTHS[apart].1;
                backwards = backwards.max(slope(late, load(simd, tops, NEAR - apart), back));
                forwards = forwards.max(slope(early, load(simd, tops, apart), onward));
            }
            *words = seen.map(|bits| bits as u16);
            lowered(forwards).store_slice(&mut ahead[start..][..LEAF]);
            (-ray_of(backwards)).store_slice(&mut behind[start + NEAR..][..LEAF]);
        }
    });
}

#[inline(always)]
fn is_level<S: Simd>(simd: S, tops: &[f64]) -> bool {
    tops[0] == tops[NEAR + LEAF - 1] && {
        let [a, b, c] = [load(simd, tops, 0), load(simd, tops, LEAF), load(simd, tops, NEAR)];
        (a.simd_eq(tops[0]) & a.simd_eq(b) & a.simd_eq(c)).all_true()
    }
}

#[inline(always)]
fn divide<S: Simd>(simd: S, times: &[f64], first: usize, apart: usize, nearness: &mut [f64]) {
    let span = load(simd, times, first + apart) - load(simd, times, first);
    span.recip().store_slice(&mut nearness[first..first + LEAF]);
}

/// Starts the degree of each place from `NEAR` on with its short edges, and turns its word around:
/// bit `NEAR - d` is then set if it sees the place `d` after it.
#[inline(always)]
pub(super) fn count<S: Simd>(simd: S, increments: [i32; 2], words: &mut [u16], out: &mut [i32]) {
    let [future, past] = increments.map(|increment| (-increment) as u16);
    for (group, out) in out[NEAR..words.len()].as_chunks_mut::<NEAR>().0.iter_mut().enumerate() {
        let words = &mut words[group * NEAR..][..2 * NEAR];
        let (earlier, mut later) =
            (u16x16::from_slice(simd, &words[..NEAR]), u16x16::splat(simd, 0));
        for apart in 1..NEAR + 1 {
            later |= u16x16::from_slice(simd, &words[apart..][..NEAR]) & (1 << (NEAR - apart));
        }
        later.store_slice(&mut words[..NEAR]);
        *out = ((later & future).count_ones() + (earlier & past).count_ones()).map(i32::from);
    }
}
