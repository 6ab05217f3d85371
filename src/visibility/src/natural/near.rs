//! The short edges: every sample looks at each of its nearest neighbours.

use fearless_simd::{f64x8, i64x8, prelude::*, u16x16};
use visiplex_runtime::vectorized;

use super::stage::Stage;
use crate::prepared::{LEAF, load};

/// The longest edge that is found here: one bit for each length fills a word.
pub(crate) const NEAR: usize = 16;

const RECIPROCALS: [f64; NEAR + 1] = {
    let (mut table, mut apart) = ([0.0; NEAR + 1], 1);
    while apart <= NEAR {
        table[apart] = 1.0 / apart as f64;
        apart += 1;
    }
    table
};

/// Places whose divisions are kept at a time.
const STRIP: usize = 128;
/// Divisions are made this many places before they are needed.
const AHEAD: usize = NEAR + LEAF;

/// Sets bit `NEAR - d` of each word if its place sees the one `d` after it, and gives each place
/// the horizons that its neighbours leave. The stage goes on for `NEAR` places past the words.
#[inline(never)]
pub(super) fn look<S: Simd, const EVEN: bool>(simd: S, stage: &mut Stage, words: &mut [u16]) {
    vectorized!(simd, {
        let [times, eyes, tops, ahead, behind] = stage.columns.all_mut();
        // One over the time from a place to each of the next. Those that look back use them too.
        let mut nearness = vec![[0.0; STRIP + AHEAD]; if EVEN { 0 } else { NEAR }];
        for (apart, nearness) in (1..).zip(&mut nearness) {
            for first in (0..AHEAD).step_by(LEAF) {
                divide(simd, times, first, apart, nearness);
            }
        }
        // Unrolled, the loop would need more registers than there are.
        let reach = std::hint::black_box(NEAR).min(NEAR);
        for (leaf, words) in words.as_chunks_mut::<LEAF>().0.iter_mut().enumerate() {
            let (start, within) = (leaf * LEAF, leaf * LEAF % STRIP);
            if within == 0 && leaf > 0 {
                nearness.iter_mut().for_each(|nearness| nearness.copy_within(STRIP.., 0));
            }
            let times = &times[start..][..AHEAD + NEAR + LEAF];
            let (eyes, tops) = (&eyes[start..][..NEAR + LEAF], &tops[start..][..NEAR + LEAF]);
            let (early, late) = (load(simd, eyes, 0), load(simd, eyes, NEAR));
            let mut seen = i64x8::splat(simd, 0);
            let mut forwards = f64x8::splat(simd, f64::NEG_INFINITY);
            let mut backwards = f64x8::splat(simd, f64::INFINITY);
            for apart in 1..reach + 1 {
                if !EVEN {
                    divide(simd, times, AHEAD, apart, &mut nearness[apart - 1][within..]);
                }
                let [onward, back] = match EVEN {
                    true => [f64x8::splat(simd, RECIPROCALS[apart]); 2],
                    false => [
                        load(simd, &nearness[apart - 1], within),
                        load(simd, &nearness[apart - 1], within + NEAR - apart),
                    ],
                };
                let linked = ((load(simd, eyes, apart) - early) * onward).simd_gt(forwards);
                seen = seen + seen - linked.to_vector();
                forwards = forwards.max((load(simd, tops, apart) - early) * onward);
                backwards = backwards.min((late - load(simd, tops, NEAR - apart)) * back);
            }
            *words = seen.map(|bits| bits as u16);
            forwards.store_slice(&mut ahead[start..][..LEAF]);
            backwards.store_slice(&mut behind[start + NEAR..][..LEAF]);
        }
    });
}

#[inline(always)]
fn divide<S: Simd>(simd: S, times: &[f64], first: usize, apart: usize, nearness: &mut [f64]) {
    let span = load(simd, times, first + apart) - load(simd, times, first);
    span.recip().store_slice(&mut nearness[first..first + LEAF]);
}

/// Sets the count of each place from `NEAR` on to its short edges.
#[inline(always)]
pub(super) fn count<S: Simd>(simd: S, stage: &mut Stage, words: &[u16]) {
    let [future, past] = stage.worth.map(|worth| (-worth) as u16);
    let counts = stage.counts[NEAR..words.len()].as_chunks_mut::<NEAR>().0;
    for (group, counts) in counts.iter_mut().enumerate() {
        let words = &words[group * NEAR..][..2 * NEAR];
        let mut seen_by = u16x16::splat(simd, 0);
        for place in 0..NEAR {
            seen_by |= u16x16::from_slice(simd, &words[place..][..NEAR]) & (1 << place);
        }
        let sees = u16x16::from_slice(simd, &words[NEAR..]);
        *counts = ((sees & future).count_ones() + (seen_by & past).count_ones()).map(i32::from);
    }
}
