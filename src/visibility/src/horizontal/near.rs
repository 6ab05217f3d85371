//! The short edges of the horizontal graph, and the samples that may have long ones.

use fearless_simd::{i8x64, mask8x64, prelude::*, u64x8};
use visiplex_runtime::mask_bits;

use crate::prepared::load;

/// The longest edge that vectors find: one bit for each length fills a byte.
pub(crate) const NEAR: usize = 8;
/// Samples whose flags fill a word.
const WORD: usize = 64;
/// Samples before a word that it looks back on.
const LEAD: usize = 2 * NEAR;

/// Two bits for each place: if it is higher than its last eight, and if it comes nine after one
/// that is higher than its next eight.
pub(super) type Flags = [Vec<u8>; 2];

/// Sets bit `d - 1` of a sample's byte in `near` if it sees the one `d` places back. Both lists
/// go on for more than `NEAR` places past the heights. False if a height is not below `limit`.
#[inline(always)]
pub(super) fn look<S: Simd>(
    simd: S,
    heights: &[f64],
    limit: f64,
    near: &mut Vec<u8>,
    [seeks, waits]: &mut Flags,
) -> bool {
    let groups = (heights.len() + NEAR + 1).div_ceil(8);
    near.resize(groups.next_multiple_of(4) * 8 + NEAR, 0);
    seeks.resize(groups, 0);
    waits.resize(groups, 0);
    let words = near
        .as_chunks_mut::<8>()
        .0
        .chunks_mut(WORD / 8)
        .zip(seeks.chunks_mut(WORD / 8).zip(waits.chunks_mut(WORD / 8)));
    for (start, (near, (seeks, waits))) in (0..).step_by(WORD).zip(words) {
        let own = &heights[start.min(heights.len())..heights.len().min(start + WORD)];
        if !own.iter().fold(true, |all, height| all & (height.abs() < limit)) {
            return false;
        }
        let mut padded;
        let window =
            match heights.get(start.wrapping_sub(LEAD)..).and_then(|rest| rest.first_chunk()) {
                Some(window) => window,
                None => {
                    // Lower than any value, so that nothing sees it and it blocks nothing.
                    padded = [f64::NEG_INFINITY; LEAD + WORD];
                    let known =
                        &heights[start.saturating_sub(LEAD)..heights.len().min(start + WORD)];
                    padded[LEAD.saturating_sub(start)..][..known.len()].copy_from_slice(known);
                    &padded
                }
            };
        for group in 0..seeks.len().min(waits.len()).min(near.len()).min(WORD / 8) {
            (near[group], [seeks[group], waits[group]]) =
                look_back(simd, &window[group * 8..][..LEAD + 8]);
        }
    }
    near[0] = 0;
    near[heights.len()..].fill(0);
    true
}

/// For the eight samples from `LEAD` on.
#[inline(always)]
fn look_back<S: Simd>(simd: S, window: &[f64]) -> ([u8; 8], [u8; 2]) {
    let (own, mut wall) = (load(simd, window, LEAD), load(simd, window, LEAD - 1));
    let mut seen = [i8x64::splat(simd, -1); NEAR];
    for (back, seen) in (2..).zip(&mut seen[1..]) {
        let other = load(simd, window, LEAD - back);
        *seen = own.min(other).simd_gt(wall).to_vector().bitcast();
        wall = wall.max(other);
    }
    // Blends give each length one byte of a sample's lane, so that one instruction reads all bits.
    for (half, low_bytes) in [(4, 0xffff_ffff), (2, 0xffff_0000_ffff), (1, 0x00ff_00ff_00ff_00ff)] {
        let low_bytes = mask8x64::from_vector(u64x8::splat(simd, u64::to_le(low_bytes)).bitcast());
        for length in 0..half {
            seen[length] = low_bytes.select(seen[length], seen[length + half]);
        }
    }
    let flags = [
        mask_bits(simd, own.simd_gt(wall)),
        mask_bits(simd, load(simd, window, LEAD - NEAR - 1).simd_gt(wall)),
    ];
    (mask8x64::from_vector(seen[0]).to_bitmask().to_le_bytes(), flags)
}
