//! One sequence, packed for counting: a bit for each common symbol, and a list of the rest.

use std::ops::Range;

use fearless_simd::{i8x32, i32x8, prelude::*, u8x32, u8x64, u16x8};
use visiplex_runtime::{SET_BITS, ones};

/// How many symbols get a bit of their own.
pub(crate) const COMMON: usize = 8;
/// Rows that are searched together.
pub(crate) const WORD: usize = 64;
/// Symbols are compared as bytes, so only those below this can be common.
const BYTE_LIMIT: usize = i8::MAX as usize;
/// Rows that are sampled to choose the common symbols. A poor choice costs only time.
const SAMPLE: usize = 768;

pub(crate) struct Layer {
    /// For each row, bit `k` if it holds common symbol `k`, else zero. Padded to whole words.
    pub codes: Vec<u8>,
    /// The common symbols, commonest first, and then the rare ones, rising.
    pub symbols: Vec<i32>,
    pub common: usize,
    /// The rows of the rare symbols, in the order of those symbols.
    rare_rows: Vec<u32>,
    rare_starts: Vec<usize>,
}

impl Layer {
    #[inline(always)]
    pub(crate) fn new<S: Simd>(simd: S, sequence: &[i32]) -> Self {
        let mut symbols = commonest(sequence);
        let common = symbols.len();
        let wanted: [i8; COMMON] = std::array::from_fn(|k| symbols.get(k).map_or(-1, |&s| s as i8));
        let mut codes = vec![0; sequence.len().next_multiple_of(WORD)];
        let mut rare = Vec::new();
        let (full, rest) = sequence.as_chunks::<32>();
        let last = std::array::from_fn(|row| rest.get(row).copied().unwrap_or(i32::MAX));
        let groups = full.iter().chain((!rest.is_empty()).then_some(&last));
        for (group, (rows, codes)) in groups.zip(codes.chunks_exact_mut(32)).enumerate() {
            let bytes = narrow(simd, rows);
            let mut code = i8x32::splat(simd, 0);
            for (bit, &symbol) in wanted.iter().enumerate() {
                code |= bytes.simd_eq(symbol).to_vector() & (1u8 << bit) as i8;
            }
            code.bitcast::<u8x32<S>>().store_slice(codes);
            for row in ones(code.simd_eq(0).to_bitmask()).map(|lane| group * 32 + lane) {
                rare.extend(sequence.get(row).map(|&symbol| (symbol as u64) << 32 | row as u64));
            }
        }
        rare.sort_unstable();
        let mut rare_starts = vec![0];
        for same in rare.chunk_by(|a, b| a >> 32 == b >> 32) {
            symbols.push((same[0] >> 32) as i32);
            rare_starts.push(rare_starts[rare_starts.len() - 1] + same.len());
        }
        let rare_rows = rare.iter().map(|&key| key as u32).collect();
        Self { codes, symbols, common, rare_rows, rare_starts }
    }

    /// Each rare symbol with its rows.
    pub(crate) fn rare(&self) -> impl Iterator<Item = (i32, &[u32])> {
        let rows = self.rare_starts.windows(2).map(|ends| &self.rare_rows[ends[0]..ends[1]]);
        self.symbols[self.common..].iter().copied().zip(rows)
    }

    /// Writes the rows of common symbol `k` within `block`, counted from its start, to the front
    /// of `rows`. Returns how many there are. `rows` needs a word of room beyond them.
    #[inline(always)]
    pub(crate) fn rows_of<S: Simd>(
        &self,
        simd: S,
        k: usize,
        block: Range<usize>,
        rows: &mut [u16],
    ) -> usize {
        let (mut found, mut first) = (0, u16x8::splat(simd, 0));
        for &codes in self.codes[block].as_chunks::<WORD>().0 {
            let hits = u8x64::load_array(simd, codes).simd_eq(1 << k).to_bitmask();
            let (room, mut place) = (&mut rows[found..found + WORD], 0);
            // A table turns each byte of hits into rows, with no branch to mispredict.
            for hits in hits.to_le_bytes() {
                let numbers = u16x8::load_array(simd, SET_BITS[usize::from(hits)]) + first;
                numbers.store_slice(&mut room[place.min(WORD - 8)..][..8]);
                place += hits.count_ones() as usize;
                first += 8;
            }
            found += place;
        }
        found
    }
}

#[inline(always)]
fn narrow<S: Simd>(simd: S, symbols: &[i32; 32]) -> i8x32<S> {
    let a = i32x8::from_slice(simd, &symbols[..8]);
    let b = i32x8::from_slice(simd, &symbols[8..16]);
    let c = i32x8::from_slice(simd, &symbols[16..24]);
    let d = i32x8::from_slice(simd, &symbols[24..]);
    a.saturating_narrow(b).saturating_narrow(c.saturating_narrow(d))
}

fn commonest(sequence: &[i32]) -> Vec<i32> {
    let mut counts = [0u32; BYTE_LIMIT + 1];
    // Runs of rows, since single ones could fall in step with a period.
    for rows in sequence.chunks(32).step_by(sequence.len() / SAMPLE + 1) {
        rows.iter().for_each(|&symbol| counts[(symbol as usize).min(BYTE_LIMIT)] += 1);
    }
    let mut symbols: Vec<_> = (0..BYTE_LIMIT as i32).filter(|&s| counts[s as usize] > 0).collect();
    symbols.sort_by_key(|&symbol| std::cmp::Reverse(counts[symbol as usize]));
    symbols.truncate(COMMON);
    symbols
}
