//! The short edges of the horizontal graph, and the samples that may have long ones.

use fearless_simd::{i8x64, mask8x64, mask64x8, prelude::*, u64x8};
use visiplex_runtime::{Result, count_ones, mask_bits, resize};

use crate::prepared::load;

/// The longest edge that vectors find: one bit for each length fills a byte.
pub(super) const NEAR: usize = 8;
/// Samples whose flags fill a word.
const WORD: usize = 64;
/// Samples before a word that it looks back on.
const LEAD: usize = 2 * NEAR;

/// The samples that may be an end of a long edge, with a bit for each place.
#[derive(Default)]
pub(super) struct Flags {
    /// Set if it is higher than its last eight.
    pub later: Vec<u8>,
    /// Set if the sample nine places back is higher than its next eight.
    pub earlier: Vec<u8>,
}

impl Flags {
    /// Clears most ends of a long rise at the start or fall at the end that can have no edge, as
    /// they top the highest sample `before` or `after` the block. Only then are those asked for.
    #[inline(always)]
    pub(super) fn trim(&mut self, heights: &[f64], beyond: impl Fn() -> [f64; 2]) {
        const LONG: usize = 128;
        let Self { later, earlier } = self;
        let first_end = |group: usize, bits: u8| 8 * group + bits.trailing_zeros() as usize;
        let rise = ..earlier.iter().position(|&bits| bits != 0).unwrap_or(later.len());
        let fall = later.iter().rposition(|&bits| bits != 0).map_or(0, |group| group + 1);
        if count_ones(&later[rise]) > LONG {
            let [before, _] = beyond();
            let tops = |(group, &bits): (usize, &u8)| {
                bits != 0 && heights[first_end(group, bits)] >= before
            };
            if let Some(group) = later[rise].iter().enumerate().position(tops) {
                later[group + 1..rise.end].fill(0);
            }
        }
        if count_ones(&earlier[fall..]) > LONG {
            let [_, after] = beyond();
            let tops = |&group: &usize| {
                earlier[group] != 0 && heights[first_end(group, earlier[group]) - NEAR - 1] > after
            };
            // The first stays, as it tells the other blocks how high this one is.
            if let (Some(first), Some(last)) =
                ((fall..earlier.len()).find(tops), (fall..earlier.len()).rfind(tops))
            {
                earlier[last.min(first + 1)..last].fill(0);
            }
        }
    }
}

/// Sets bit `d - 1` of a sample's byte in `near` if it sees the one `d` places back. That and the
/// flags go on for more than `NEAR` places past the heights. False if a height is not below `limit`.
#[inline(always)]
pub(super) fn look<S: Simd>(
    simd: S,
    heights: &[f64],
    limit: f64,
    near: &mut Vec<u8>,
    Flags { later, earlier }: &mut Flags,
) -> Result<bool> {
    let groups = (heights.len() + NEAR + 1).div_ceil(8);
    resize(near, groups.next_multiple_of(4) * 8 + NEAR, 0)?;
    resize(later, groups, 0)?;
    resize(earlier, groups, 0)?;
    let words = near
        .as_chunks_mut::<8>()
        .0
        .chunks_mut(WORD / 8)
        .zip(later.chunks_mut(WORD / 8).zip(earlier.chunks_mut(WORD / 8)));
    for (start, (near, (later, earlier))) in (0..).step_by(WORD).zip(words) {
        let own = &heights[start.min(heights.len())..heights.len().min(start + WORD)];
        if !own.iter().fold(true, |all, height| all & (height.abs() < limit)) {
            return Ok(false);
        }
        let mut padded;
        let window: &[f64; LEAD + WORD] =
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
        if let (Some(flags), Some(near), Some(later), Some(earlier)) = (
            flags_if_monotone(simd, window),
            near.first_chunk_mut::<{ WORD / 8 }>(),
            later.first_chunk_mut(),
            earlier.first_chunk_mut(),
        ) {
            // Each sample sees only its neighbours.
            (*near, [*later, *earlier]) = ([[1; 8]; _], flags.map(u64::to_le_bytes));
            continue;
        }
        for group in 0..later.len().min(earlier.len()).min(near.len()).min(WORD / 8) {
            (near[group], [later[group], earlier[group]]) =
                look_back(simd, &window[group * 8..][..LEAD + 8]);
        }
    }
    near[0] = 0;
    near[heights.len()..].fill(0);
    Ok(true)
}

/// The two flags of the samples from `LEAD` on, if the window only rises or only falls.
#[inline(always)]
fn flags_if_monotone<S: Simd>(simd: S, window: &[f64; LEAD + WORD]) -> Option<[u64; 2]> {
    // A coarse look rules out nearly all other windows.
    let [mut rises, mut falls] = [mask64x8::splat(simd, false); 2];
    for start in [0, 24, 48] {
        let (before, after) = (load(simd, window, start), load(simd, window, start + 24));
        (rises, falls) = (rises | after.simd_gt(before), falls | after.simd_lt(before));
    }
    if rises.any_true() & falls.any_true() {
        return None;
    }
    // Byte `k` is for the steps up to the eight samples from `8·(k + 1)` on. No flag needs earlier ones.
    let [mut rises, mut falls] = [[0; 16]; 2];
    for group in 0..(LEAD + WORD) / 8 - 1 {
        let (before, after) =
            (load(simd, window, 8 * group + 7), load(simd, window, 8 * group + 8));
        rises[group] = mask_bits(simd, after.simd_gt(before));
        falls[group] = mask_bits(simd, after.simd_lt(before));
    }
    let [rises, falls] = [rises, falls].map(u128::from_le_bytes);
    (rises == 0 || falls == 0).then_some([(rises >> NEAR) as u64, falls as u64])
}

/// The short edges and the two flags of the eight samples from `LEAD` on.
#[inline(always)]
fn look_back<S: Simd>(simd: S, window: &[f64]) -> ([u8; 8], [u8; 2]) {
    let (own, mut highest) = (load(simd, window, LEAD), load(simd, window, LEAD - 1));
    let mut seen = [i8x64::splat(simd, -1); NEAR];
    for (back, seen) in (2..).zip(&mut seen[1..]) {
        let other = load(simd, window, LEAD - back);
        *seen = own.min(other).simd_gt(highest).to_vector().bitcast();
        highest = highest.max(other);
    }
    // Blends give each length one byte of a sample's lane, so that one instruction reads all bits.
    for (half, low_bytes) in [(4, 0xffff_ffff), (2, 0xffff_0000_ffff), (1, 0x00ff_00ff_00ff_00ff)] {
        let low_bytes = mask8x64::from_vector(u64x8::splat(simd, u64::to_le(low_bytes)).bitcast());
        for length in 0..half {
            seen[length] = low_bytes.select(seen[length], seen[length + half]);
        }
    }
    let flags = [
        mask_bits(simd, own.simd_gt(highest)),
        mask_bits(simd, load(simd, window, LEAD - NEAR - 1).simd_gt(highest)),
    ];
    (mask8x64::from_vector(seen[0]).to_bitmask().to_le_bytes(), flags)
}
