//! One sequence, packed for counting: a bit for each common symbol, and a list of the rest.

use std::iter::repeat_n;
use std::ops::Range;

use fearless_simd::{i8x32, i32x8, prelude::*, u8x32, u8x64, u16x8};
use visiplex_runtime::{Result, collected, filled, ones, reserve, set_bit_bytes};

use crate::rotation::Move;

/// How many symbols get a bit of their own.
pub(crate) const COMMON: usize = 8;
/// Rows that are searched together.
pub(crate) const WORD: usize = 64;
/// Only symbols below this can be common, as their codes are looked up within one vector.
const COMMON_BELOW: usize = 31;
/// Rows that are sampled to choose the common symbols. A poor choice costs only time.
const SAMPLE: usize = 768;

pub(crate) struct Packed {
    /// For each row, bit `k` if it holds common symbol `k`, else zero. Padded to whole words.
    pub codes: Vec<u8>,
    /// The common symbols, commonest first, and then the rare ones, rising.
    pub symbols: Vec<i32>,
    pub common: usize,
    /// How many rows hold each common symbol.
    pub totals: [u32; COMMON],
    /// The rows of the rare symbols: a *run* for each symbol in turn.
    rare_rows: Vec<u32>,
    rare_starts: Vec<usize>,
    /// For each of those rows, the start of its run.
    rare_firsts: Vec<u32>,
}

impl Packed {
    #[inline(always)]
    pub(crate) fn new<S: Simd>(simd: S, sequence: &[i32]) -> Result<Self> {
        let mut symbols = commonest(sequence);
        let common = symbols.len();
        let mut table = [0; COMMON_BELOW + 1];
        symbols.iter().enumerate().for_each(|(bit, &symbol)| table[symbol as usize] = 1 << bit);
        let table = u8x32::load_array(simd, table);
        let mut codes = filled(sequence.len().next_multiple_of(WORD), 0)?;
        let (full, rest) = sequence.as_chunks::<32>();
        let last = std::array::from_fn(|row| rest.get(row).copied().unwrap_or(i32::MAX));
        let (groups, mut uncommon) = (codes.as_chunks_mut::<32>().0, filled(full.len() + 1, 0)?);
        let mut found = 0;
        for (group, (rows, codes)) in full.iter().chain([&last]).zip(&mut *groups).enumerate() {
            let code =
                table.swizzle_dyn(narrow(simd, rows).min(COMMON_BELOW as i8).bitcast::<u8x32<S>>());
            *codes = *code;
            uncommon[found] = group;
            found += usize::from(code.simd_eq(0).any_true());
        }
        let mut rare = Vec::new();
        for &group in &uncommon[..found] {
            let lanes = u8x32::load_array(simd, groups[group]).simd_eq(0).to_bitmask();
            reserve(&mut rare, 32)?;
            for row in ones(lanes).map(|lane| group * 32 + lane) {
                rare.extend(sequence.get(row).map(|&symbol| (symbol as u64) << 32 | row as u64));
            }
        }
        rare.sort_unstable();
        let (mut rare_starts, mut rare_firsts) = (vec![0], Vec::new());
        reserve(&mut rare_firsts, rare.len())?;
        for same in rare.chunk_by(|a, b| a >> 32 == b >> 32) {
            reserve(&mut symbols, 1).and(reserve(&mut rare_starts, 1))?;
            symbols.push((same[0] >> 32) as i32);
            rare_firsts.extend(repeat_n(rare_firsts.len() as u32, same.len()));
            rare_starts.push(rare_firsts.len());
        }
        let rare_rows = collected(rare.iter().map(|&key| key as u32))?;
        let mut totals = [0; COMMON];
        for &codes in codes.as_chunks::<WORD>().0 {
            for (bit, total) in totals.iter_mut().enumerate() {
                *total +=
                    u8x64::load_array(simd, codes).simd_eq(1 << bit).to_bitmask().count_ones();
            }
        }
        Ok(Self { codes, symbols, common, totals, rare_rows, rare_starts, rare_firsts })
    }

    /// The same sequence after its rows have changed places.
    #[inline(always)]
    pub(crate) fn moved(&self, change: &Move) -> Result<Self> {
        let mut codes = collected(self.codes.iter().copied())?;
        change.apply(&self.codes, &mut codes);
        Ok(Self {
            codes,
            symbols: collected(self.symbols.iter().copied())?,
            common: self.common,
            totals: self.totals,
            rare_rows: collected(self.rare_rows.iter().map(|&row| change.target(row)))?,
            rare_starts: collected(self.rare_starts.iter().copied())?,
            rare_firsts: collected(self.rare_firsts.iter().copied())?,
        })
    }

    /// Each rare symbol with its rows.
    pub(crate) fn rare(&self) -> impl Iterator<Item = (i32, &[u32])> {
        let rows = self.rare_starts.windows(2).map(|ends| &self.rare_rows[ends[0]..ends[1]]);
        self.symbols[self.common..].iter().copied().zip(rows)
    }

    /// The rows of all rare symbols but the first so many, each with the start of its run.
    #[inline(always)]
    pub(crate) fn rare_rows(&self, skipped: usize) -> impl Iterator<Item = (u32, u32)> {
        let start = self.rare_starts[skipped];
        self.rare_rows[start..].iter().copied().zip(self.rare_firsts[start..].iter().copied())
    }

    /// How many rows the run from `start` has.
    pub(crate) fn run_length(&self, start: u32) -> u32 {
        self.rare_firsts[start as usize..].partition_point(|&other| other == start) as u32
    }

    /// Writes the rows of common symbol `k` within `block`, counted from its start, to the front
    /// of `rows`. Returns how many there are. `rows` needs a word of room beyond them.
    #[inline(always)]
    fn rows_of<S: Simd>(&self, simd: S, k: usize, block: Range<usize>, rows: &mut [u16]) -> usize {
        let (mut found, mut first) = (0, u16x8::splat(simd, 0));
        for &codes in self.codes[block].as_chunks::<WORD>().0 {
            let hits = u8x64::load_array(simd, codes).simd_eq(1 << k).to_bitmask();
            let (room, mut place) = (&mut rows[found..found + WORD], 0);
            // A table turns each byte of hits into rows, with no branch to mispredict.
            for hits in hits.to_le_bytes() {
                let numbers = set_bit_bytes(simd, hits).widen().0 + first;
                numbers.store_slice(&mut room[place.min(WORD - 8)..][..8]);
                place += hits.count_ones() as usize;
                first += 8;
            }
            found += place;
        }
        found
    }
}

/// The rows within one block of each common symbol but the first.
pub(super) struct CommonRows {
    rows: Vec<u16>,
    ends: [usize; COMMON],
}

impl CommonRows {
    /// For blocks of up to `len` rows.
    pub(super) fn new(len: usize) -> Self {
        Self { rows: vec![0; len + WORD], ends: [0; COMMON] }
    }

    #[inline(always)]
    pub(super) fn find<S: Simd>(&mut self, simd: S, layer: &Packed, block: Range<usize>) {
        for k in 1..layer.common {
            let start = self.ends[k - 1];
            self.ends[k] = start + layer.rows_of(simd, k, block.clone(), &mut self.rows[start..]);
        }
    }

    #[inline(always)]
    pub(super) fn each(&self, layer: &Packed) -> impl Iterator<Item = &[u16]> {
        self.ends[..layer.common].windows(2).map(|ends| &self.rows[ends[0]..ends[1]])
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
    let mut counts = [0u32; COMMON_BELOW + 1];
    // Runs of rows, since single ones could fall in step with a period.
    for rows in sequence.chunks(32).step_by(sequence.len() / SAMPLE + 1) {
        rows.iter().for_each(|&symbol| counts[(symbol as usize).min(COMMON_BELOW)] += 1);
    }
    let mut symbols: Vec<_> =
        (0..COMMON_BELOW as i32).filter(|&s| counts[s as usize] > 0).collect();
    symbols.sort_by_key(|&symbol| std::cmp::Reverse(counts[symbol as usize]));
    symbols.truncate(COMMON);
    symbols
}
