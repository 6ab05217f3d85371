//! Counts the common symbols of 32 layers at once, over any set of rows.
//!
//! A row of a stripe is one vector with a byte for each layer, and each bit of it stands for one
//! symbol. Summing rows bit by bit thus fills 256 cells of joint histograms together.

use fearless_simd::{prelude::*, u8x16, u8x32};
use visiplex_runtime::{Result, reserve};

use super::packed::{COMMON, Packed};
use crate::MISSING;

/// Layers in a stripe.
pub(crate) const WIDTH: usize = 32;

/// How often each layer of a stripe holds each of its common symbols.
pub(crate) type Counts = [[u32; WIDTH]; COMMON];

pub(crate) const NO_COUNTS: Counts = [[0; WIDTH]; COMMON];

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Row([u8; WIDTH]);

pub(crate) struct Stripe {
    rows: Vec<Row>,
    /// The counts over all rows.
    pub totals: Counts,
    /// All ones, but zero where the symbol stands for a missing value.
    pub present: Counts,
}

impl Stripe {
    #[inline(always)]
    pub(crate) fn new<S: Simd>(simd: S, layers: &[&Packed]) -> Result<Self> {
        let len = layers[0].codes.len();
        let mut rows = Vec::new();
        reserve(&mut rows, len)?;
        for start in (0..len).step_by(16) {
            // Cleared just before they are filled, which then finds them in the cache.
            rows.resize(start + 16, Row([0; WIDTH]));
            for (half, layers) in layers.chunks(16).enumerate() {
                let mut square = [u8x16::splat(simd, 0); 16];
                for (codes, layer) in square.iter_mut().zip(layers) {
                    *codes = u8x16::from_slice(simd, &layer.codes[start..start + 16]);
                }
                for (row, codes) in rows[start..].iter_mut().zip(transpose(square)) {
                    codes.store_slice(&mut row.0[half * 16..][..16]);
                }
            }
        }
        let (mut totals, mut present) = (NO_COUNTS, [[u32::MAX; WIDTH]; COMMON]);
        for (lane, layer) in layers.iter().enumerate() {
            for (bit, &symbol) in layer.symbols[..layer.common].iter().enumerate() {
                totals[bit][lane] = layer.totals[bit];
                present[bit][lane] = if symbol == MISSING { 0 } else { u32::MAX };
            }
        }
        Ok(Self { rows, totals, present })
    }

    /// Adds the counts over some rows, which are numbered from `start`. Carry-save adders (Harley
    /// and Seal) sum them with five operations a row.
    #[inline(always)]
    pub(crate) fn count<S: Simd>(
        &self,
        simd: S,
        start: usize,
        rows: &[impl Copy + Into<u32>],
        counts: &mut Counts,
    ) {
        let (block, zero) = (&self.rows[start..], u8x32::splat(simd, 0));
        let (groups, rest) = rows.as_chunks::<16>();
        let mut digits = [zero; 4];
        for groups in groups.chunks(u8::MAX.into()) {
            let mut sixteens = [zero; COMMON];
            for group in groups {
                let mut eights = [zero; 2];
                for (half, eight) in eights.iter_mut().enumerate() {
                    let mut twos = [zero; 4];
                    for (pair, two) in twos.iter_mut().enumerate() {
                        let a = load(simd, block, group[half * 8 + pair * 2]);
                        *two = carry(
                            &mut digits[0],
                            a,
                            load(simd, block, group[half * 8 + pair * 2 + 1]),
                        );
                    }
                    let a = carry(&mut digits[1], twos[0], twos[1]);
                    let b = carry(&mut digits[1], twos[2], twos[3]);
                    *eight = carry(&mut digits[2], a, b);
                }
                spread(&mut sixteens, carry(&mut digits[3], eights[0], eights[1]));
            }
            widen(counts, sixteens, 16);
        }
        let mut units = [zero; COMMON];
        for digit in digits.into_iter().rev().filter(|_| !groups.is_empty()) {
            for unit in &mut units {
                *unit += *unit;
            }
            spread(&mut units, digit);
        }
        for &row in rest {
            spread(&mut units, load(simd, block, row));
        }
        widen(counts, units, 1);
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, rows: &[Row], row: impl Into<u32>) -> u8x32<S> {
    u8x32::load_array(simd, rows[row.into() as usize].0)
}

#[inline(always)]
fn transpose<S: Simd>(mut square: [u8x16<S>; 16]) -> [u8x16<S>; 16] {
    for _ in 0..4 {
        let before = square;
        for pair in 0..8 {
            (square[2 * pair], square[2 * pair + 1]) = before[pair].interleave(before[pair + 8]);
        }
    }
    square
}

/// Adds two rows of bits to `digit`, and returns what is carried.
#[inline(always)]
fn carry<S: Simd>(digit: &mut u8x32<S>, a: u8x32<S>, b: u8x32<S>) -> u8x32<S> {
    let odd = a ^ b;
    let carried = (a & b) | (odd & *digit);
    *digit ^= odd;
    carried
}

/// Adds each bit of a byte to a byte of its own.
#[inline(always)]
fn spread<S: Simd>(bytes: &mut [u8x32<S>; COMMON], bits: u8x32<S>) {
    for (bit, byte) in bytes.iter_mut().enumerate() {
        *byte += (bits >> bit as u32) & 1;
    }
}

#[inline(always)]
fn widen<S: Simd>(counts: &mut Counts, bytes: [u8x32<S>; COMMON], worth: u32) {
    for (counts, bytes) in counts.iter_mut().zip(bytes) {
        for (count, byte) in counts.iter_mut().zip(*bytes) {
            *count += u32::from(byte) * worth;
        }
    }
}
