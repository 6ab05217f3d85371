//! From masks to bits, and from bits to their positions.

use fearless_simd::{f64x8, mask64x8, prelude::*, u8x16, u32x8, u64x2};

/// A bit for each lane.
#[inline(always)]
pub fn mask_bits<S: Simd>(simd: S, mask: mask64x8<S>) -> u8 {
    if size_of::<S::f64s>() == size_of::<f64x8<S>>() {
        return mask.to_bitmask() as u8;
    }
    // Given a shift instead, the compiler would join the halves by slow shuffles.
    static HIGH: [u8; 16] = *b"\x00\x10\x20\x30\x40\x50\x60\x70\x80\x90\xa0\xb0\xc0\xd0\xe0\xf0";
    let (low, high) = simd.split_mask64x8(mask);
    low.to_bitmask() as u8 | HIGH[high.to_bitmask() as usize]
}

/// The number of set bits.
#[inline(always)]
pub fn count_ones(bytes: &[u8]) -> usize {
    let (words, rest) = bytes.as_chunks();
    let words = words.iter().map(|&word| u64::from_ne_bytes(word).count_ones());
    words.chain(rest.iter().map(|byte| byte.count_ones())).sum::<u32>() as usize
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl ExactSizeIterator<Item = usize> + Clone {
    // A known length lets a vector reserve once.
    (0..bits.count_ones()).map(move |_| {
        let position = bits.trailing_zeros() as usize;
        bits &= bits.wrapping_sub(1);
        position
    })
}

/// The positions of a byte's set bits, in the first lanes of a vector, with no branch to mispredict.
#[inline(always)]
pub fn set_bit_bytes<S: Simd>(simd: S, byte: u8) -> u8x16<S> {
    static POSITIONS: [u64; 256] = {
        let (mut table, mut byte) = ([0; 256], 1usize);
        while byte < 256 {
            table[byte] = table[byte & (byte - 1)] << 8 | byte.trailing_zeros() as u64;
            byte += 1;
        }
        table
    };
    eight_bytes(simd, POSITIONS[usize::from(byte)])
}

/// Like [`set_bit_bytes`], in wider lanes.
#[inline(always)]
pub fn set_bits<S: Simd>(simd: S, byte: u8) -> u32x8<S> {
    widened(set_bit_bytes(simd, byte))
}

/// The bytes of a word, lowest first, and then zeros.
#[inline(always)]
pub fn eight_bytes<S: Simd>(simd: S, word: u64) -> u8x16<S> {
    u64x2::load_array(simd, [word.to_le(), 0]).bitcast()
}

/// The first eight bytes, each in a wider lane.
#[inline(always)]
pub fn widened<S: Simd>(bytes: u8x16<S>) -> u32x8<S> {
    let (low, high) = bytes.widen().0.widen();
    low.combine(high)
}
