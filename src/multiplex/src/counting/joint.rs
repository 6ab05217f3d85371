//! From the joint histograms of one layer with a stripe of others to their mutual information.
//!
//! With `T(c) = c·ln c`, Eq. 1 over `n` rows is `(T(n) + ΣT(cells) - ΣT(both margins)) / n`.

use fearless_simd::{prelude::*, u32x16};
use visiplex_runtime::{Result, filled};

use super::packed::{COMMON, CommonRows, Packed};
use super::stripe::{Counts, NO_COUNTS, Stripe, WIDTH};
use crate::MISSING;

/// Counts below this have their term in a table.
const TABLED: usize = 4096;
/// Two counts below this are looked up as one.
const PAIRED: usize = 64;

/// A rare symbol with this many rows gets a loop of its own.
const LONG_RUN: usize = 128;

/// A line of counts is two vectors. Left to itself, the compiler would gather them across lines.
const HALF: usize = WIDTH / 2;
const HALVES: [usize; 2] = [0, HALF];

/// What two sequences share, in nats. NaN if they have too few rows in common.
#[derive(Clone, Copy, Debug)]
pub struct Shared {
    /// The mutual information.
    pub information: f64,
    /// The mean of the two entropies.
    pub entropy: f64,
    /// The rows that both have.
    pub rows: u32,
}

/// `c·ln c` in fixed point. Sums of integers do not depend on the order of the cells, so equal
/// histograms give equal results to the last bit.
pub(super) struct Terms {
    table: Box<[i64; TABLED]>,
    /// The sum of two terms, at the one count times `PAIRED` plus the other.
    pairs: Box<[i64; PAIRED * PAIRED]>,
    /// The integer that stands for one nat.
    unit: f64,
}

impl Terms {
    /// For counts up to `rows`.
    pub(super) fn new(rows: usize) -> Self {
        // Twice the largest term must fit in 63 bits.
        let bits = (rows as f64 * (rows as f64).ln()).max(1.0).log2().ceil() as i32;
        let mut terms = Self {
            table: Box::new([0; TABLED]),
            pairs: Box::new([0; _]),
            unit: 2f64.powi(44.min(61 - bits)),
        };
        for count in 2..TABLED.min(rows + 1) {
            terms.table[count] = terms.compute(count as u32);
        }
        for (pairs, first) in terms.pairs.chunks_mut(PAIRED).zip(&terms.table[..=rows.min(PAIRED)])
        {
            pairs.iter_mut().zip(&*terms.table).for_each(|(sum, second)| *sum = first + second);
        }
        terms
    }

    fn compute(&self, count: u32) -> i64 {
        (f64::from(count) * f64::from(count).ln() * self.unit) as i64
    }

    #[inline(always)]
    fn of(&self, count: u32) -> i64 {
        self.table.get(count as usize).copied().unwrap_or_else(|| self.compute(count))
    }

    /// What a term gains as its count rises by one. That must be below [`LONG_RUN`].
    #[inline(always)]
    fn step(&self, count: u32) -> i64 {
        let count = count as usize % LONG_RUN;
        self.table[count + 1] - self.table[count]
    }

    /// Adds the terms of the counts in each lane to the sum in that lane.
    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, sums: &mut [i64; WIDTH], counts: &Counts) {
        let mut bits = u32x16::splat(simd, 0);
        for &some in counts.as_flattened().as_chunks().0 {
            bits |= u32x16::load_array(simd, some);
        }
        match bits.reduce_max() as usize {
            0 | 1 => {}
            2..PAIRED => {
                let mut places = [[0; WIDTH]; COMMON / 2];
                for (places, [first, second]) in places.iter_mut().zip(counts.as_chunks().0) {
                    for start in HALVES {
                        let both =
                            half(simd, first, start) * PAIRED as u32 + half(simd, second, start);
                        both.store_slice(&mut places[start..start + HALF]);
                    }
                }
                add_looked_up(sums, &places, &self.pairs);
            }
            PAIRED..TABLED => add_looked_up(sums, counts, &self.table),
            _ => {
                for counts in counts {
                    sums.iter_mut().zip(counts).for_each(|(sum, &count)| *sum += self.of(count));
                }
            }
        }
    }
}

/// Not inlined, so that it stays scalar: vector gathers are slower on many processors.
#[inline(never)]
fn add_looked_up<const N: usize, const SIZE: usize>(
    sums: &mut [i64; WIDTH],
    places: &[[u32; WIDTH]; N],
    table: &[i64; SIZE],
) {
    for (lane, sum) in sums.iter_mut().enumerate() {
        *sum += places.iter().map(|places| table[places[lane] as usize % SIZE]).sum::<i64>();
    }
}

/// Where the lines of all common symbols but the first come from.
pub(super) enum Common<'a> {
    /// They were counted a block at a time.
    Counted(&'a [Counts]),
    /// The layer is one block, and these are its rows.
    Listed(&'a CommonRows),
}

/// The joint histograms of one layer with each layer of a stripe. A line of a histogram belongs
/// to a symbol of the first layer, and the lines are in the order of [`Packed::symbols`].
pub(super) struct Joint<'a> {
    sequence: &'a [i32],
    layer: &'a Packed,
    terms: &'a Terms,
    /// The line of each symbol.
    line_of: Vec<u32>,
    /// For each line, the counts of the stripe's common symbols.
    counts: Vec<Counts>,
    /// For each line, its total in each histogram. Padded with zeros to a multiple of `COMMON`.
    margins: Vec<[u32; WIDTH]>,
    /// For each line, its count beside one rare symbol.
    rare: Vec<u32>,
    /// The line of the missing rows, if there are any.
    missing: Option<usize>,
}

impl<'a> Joint<'a> {
    pub(super) fn new(sequence: &'a [i32], layer: &'a Packed, terms: &'a Terms) -> Result<Self> {
        let (lines, largest) = (layer.symbols.len(), layer.symbols.iter().max().unwrap_or(&0));
        let mut line_of = filled(*largest as usize + 1, 0)?;
        (0..).zip(&layer.symbols).for_each(|(line, &symbol)| line_of[symbol as usize] = line);
        Ok(Self {
            sequence,
            layer,
            terms,
            line_of,
            counts: filled(lines, NO_COUNTS)?,
            margins: filled(lines.next_multiple_of(COMMON), [0; WIDTH])?,
            rare: filled(lines, 0)?,
            missing: layer.symbols.iter().position(|&symbol| symbol == MISSING),
        })
    }

    /// Fills the histograms.
    #[inline(always)]
    pub(super) fn count<S: Simd>(&mut self, simd: S, stripe: &Stripe, common: Common) {
        let Some((first, others)) = self.counts.split_first_mut() else { return };
        let known = self.layer.common.saturating_sub(1);
        match common {
            Common::Counted(counts) => others[..known].copy_from_slice(&counts[..known]),
            Common::Listed(listed) => {
                for (counts, rows) in others.iter_mut().zip(listed.each(self.layer)) {
                    *counts = NO_COUNTS;
                    stripe.count(simd, 0, rows, counts);
                }
            }
        }
        let rare = self.layer.rare().skip(usize::from(self.layer.common == 0));
        for (counts, (_, rows)) in others[known..].iter_mut().zip(rare) {
            *counts = NO_COUNTS;
            stripe.count(simd, 0, rows, counts);
        }
        // The commonest symbol has what the others leave.
        *first = stripe.totals;
        for counts in others {
            for (rest, count) in first.as_flattened_mut().iter_mut().zip(counts.as_flattened()) {
                *rest -= count;
            }
        }
    }

    /// Appends what the layer shares with each of `partners`, the first layers of the stripe.
    #[inline(always)]
    pub(super) fn share<S: Simd>(
        &mut self,
        simd: S,
        stripe: &Stripe,
        partners: &[&Packed],
        least_rows: usize,
        out: &mut Vec<Shared>,
    ) {
        let (terms, symbols) = (self.terms, &self.layer.symbols);
        let (mut cells, mut margins, mut rows) = ([0; WIDTH], [0; WIDTH], [0; WIDTH]);
        let mut theirs = NO_COUNTS;
        for ((counts, ours), _) in
            self.counts.iter().zip(&mut self.margins).zip(symbols).filter(|(_, s)| **s != MISSING)
        {
            let (mut counts, mut total) = (*counts, [0; WIDTH]);
            for bit in 0..COMMON {
                for start in HALVES {
                    let kept =
                        half(simd, &counts[bit], start) & half(simd, &stripe.present[bit], start);
                    kept.store_slice(&mut counts[bit][start..start + HALF]);
                }
                add_lanes(simd, &mut total, &counts[bit]);
                add_lanes(simd, &mut theirs[bit], &counts[bit]);
            }
            *ours = total;
            terms.add(simd, &mut cells, &counts);
        }
        terms.add(simd, &mut margins, &theirs);
        for (lane, partner) in
            partners.iter().enumerate().filter(|(_, p)| p.symbols.len() > p.common)
        {
            let [rare_cells, rare_margins] = self.add_rare(lane, partner);
            cells[lane] += rare_cells;
            margins[lane] += rare_margins;
        }
        for lines in self.margins.as_chunks().0 {
            lines.iter().for_each(|ours| add_lanes(simd, &mut rows, ours));
            terms.add(simd, &mut margins, lines);
        }
        out.extend((0..partners.len()).map(|lane| {
            let (whole, rows) = (terms.of(rows[lane]), rows[lane]);
            let enough = rows as usize >= least_rows.max(1);
            let scale = if enough { terms.unit * f64::from(rows) } else { f64::NAN };
            Shared {
                information: (whole + cells[lane] - margins[lane]).max(0) as f64 / scale,
                entropy: (2 * whole - margins[lane]) as f64 / (2.0 * scale),
                rows,
            }
        }));
    }

    /// Counts the rows of a partner's rare symbols. Returns the terms of their cells, and of their
    /// totals.
    #[inline(never)]
    fn add_rare(&mut self, lane: usize, partner: &Packed) -> [i64; 2] {
        let Self { sequence, terms, missing, ref line_of, ref mut margins, ref mut rare, .. } =
            *self;
        let line_at = |row: u32| line_of[sequence[row as usize] as usize] as usize;
        let (mut cells, mut totals, mut short) = (0, 0, 0);
        for (number, (symbol, rows)) in partner.rare().enumerate() {
            if symbol == MISSING || rows.len() >= LONG_RUN {
                short = number + 1;
            }
        }
        for (_, rows) in partner.rare().take(short).filter(|&(symbol, _)| symbol != MISSING) {
            rare.fill(0);
            rows.iter().for_each(|&row| rare[line_at(row)] += 1);
            let lacking = missing.map_or(0, |line| std::mem::take(&mut rare[line]));
            totals += terms.of(rows.len() as u32 - lacking);
            for (margins, &count) in margins.iter_mut().zip(&*rare) {
                margins[lane] += count;
                cells += terms.of(count);
            }
        }
        // One loop takes all the short runs, as the end of each would be mispredicted. A count
        // starts from where its run does, which exceeds all that earlier runs have left.
        rare.fill(0);
        totals +=
            partner.rare().skip(short).map(|(_, rows)| terms.of(rows.len() as u32)).sum::<i64>();
        for (row, start) in partner.rare_rows(short) {
            let line = line_at(row);
            let count = rare[line].max(start) - start;
            rare[line] = start + count + 1;
            if missing == Some(line) {
                totals -= terms.step(partner.run_length(start) - count - 1);
            } else {
                margins[line][lane] += 1;
                cells += terms.step(count);
            }
        }
        [cells, totals]
    }
}

#[inline(always)]
fn add_lanes<S: Simd>(simd: S, sums: &mut [u32; WIDTH], more: &[u32; WIDTH]) {
    for start in HALVES {
        (half(simd, sums, start) + half(simd, more, start))
            .store_slice(&mut sums[start..start + HALF]);
    }
}

#[inline(always)]
fn half<S: Simd>(simd: S, line: &[u32; WIDTH], start: usize) -> u32x16<S> {
    u32x16::from_slice(simd, &line[start..start + HALF])
}
