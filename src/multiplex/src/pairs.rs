//! The mutual information of many pairs of sequences.

use std::hint::select_unpredictable;

use fearless_simd::{Simd, dispatch};
use visiplex_runtime::{Result, Run, filled, pieces};

use crate::MISSING;
use crate::joint::{Joint, Shared};
use crate::layer::{COMMON, Layer, WORD};
use crate::rotation::moves;
use crate::stripe::{Counts, Stripe, WIDTH};

/// Rows whose stripe fits the second-level cache while each symbol takes its pick of them.
const BLOCK: usize = 8192;
/// The most layers that take their pick of a block while it is there.
const TOGETHER: usize = 12;

/// One value for each pair of layers, in the order (1, 0), (2, 0), (2, 1), (3, 0) and so on.
pub struct Pairs {
    /// What each pair shares.
    pub shared: Vec<Shared>,
    /// The mutual information once the first layer of the pair is rotated.
    pub rotated: Vec<f64>,
}

/// Compares all pairs, as they are and with each layer rotated by its share in `turns`.
/// `turns` may be empty. Symbols must not be negative, and turns lie in [0, 1).
pub fn pairwise(sequences: &[&[i32]], turns: &[f64], least_rows: usize, run: Run) -> Result<Pairs> {
    let layers = pack(sequences, run)?;
    let partners = sequences.len().saturating_sub(1);
    let rotated = run.map(turns.iter().enumerate().take(partners), |(b, &turn)| {
        let has_gaps = layers[b].symbols.contains(&MISSING);
        Ok(layers[b].moved(&dispatch!(run.level, _simd => moves(sequences[b], has_gaps, turn))))
    })?;
    let each = if turns.is_empty() { 1 } else { 2 };
    let columns: Vec<_> =
        (0..partners).flat_map(|b| [&layers[b]].into_iter().chain(rotated.get(b))).collect();
    let table = compare(sequences, &layers, &columns, &|a| a * each, least_rows, run)?;
    let pairs = || table.iter().flat_map(|row| row.chunks(each));
    Ok(Pairs {
        shared: pairs().map(|pair| pair[0]).collect(),
        rotated: pairs().filter_map(|pair| Some(pair.get(1)?.information)).collect(),
    })
}

/// Compares each of `rows` with each of `columns`.
pub fn cross(
    rows: &[&[i32]],
    columns: &[&[i32]],
    least_rows: usize,
    run: Run,
) -> Result<Vec<Vec<Shared>>> {
    let columns = pack(columns, run)?;
    compare(rows, &pack(rows, run)?, &Vec::from_iter(&columns), &|_| columns.len(), least_rows, run)
}

fn pack(sequences: &[&[i32]], run: Run) -> Result<Vec<Layer>> {
    run.map(sequences, |sequence| Ok(dispatch!(run.level, simd => Layer::new(simd, sequence))))
}

/// Compares layer `a` with the first `wanted(a)` columns.
fn compare(
    sequences: &[&[i32]],
    layers: &[Layer],
    columns: &[&Layer],
    wanted: &(dyn Fn(usize) -> usize + Sync),
    least_rows: usize,
    run: Run,
) -> Result<Vec<Vec<Shared>>> {
    let stripes = run
        .map(columns.chunks(WIDTH), |some| dispatch!(run.level, simd => Stripe::new(simd, some)))?;
    let symbols = layers.iter().chain(columns.iter().copied()).flat_map(|layer| &layer.symbols);
    let size = symbols.max().map_or(0, |&largest| largest as usize + 1);
    let stripes_of = |a: usize| &stripes[..wanted(a).div_ceil(WIDTH)];
    let together = (layers.len() / (2 * run.threads())).clamp(1, TOGETHER);
    let table = run.map(pieces(0..layers.len(), together), |group| {
        let subjects = Vec::from_iter(group.clone().map(|a| (&layers[a], stripes_of(a))));
        let common = dispatch!(run.level, simd => count_common(simd, &subjects, run))?;
        run.map(group.zip(common), |(a, common)| {
            let mut shared = Vec::with_capacity(wanted(a));
            let mut subject = Subject::new(sequences[a], &layers[a], size)?;
            for ((stripe, common), columns) in
                stripes.iter().zip(&common).zip(columns[..wanted(a)].chunks(WIDTH))
            {
                dispatch!(run.level, simd => subject.count(simd, stripe, common));
                for (lane, column) in columns.iter().enumerate() {
                    run.check()?;
                    shared.push(subject.share(lane, column, least_rows));
                }
            }
            Ok(shared)
        })
    })?;
    Ok(table.into_iter().flatten().collect())
}

/// For each layer, the counts of each of its stripes over the rows of each common symbol but the
/// first. The last layer must have the most stripes.
#[inline(always)]
fn count_common<S: Simd>(
    simd: S,
    layers: &[(&Layer, &[Stripe])],
    run: Run,
) -> Result<Vec<Vec<[Counts; COMMON - 1]>>> {
    let empty =
        layers.iter().map(|(_, stripes)| filled(stripes.len(), [Counts::default(); COMMON - 1]));
    let mut counts = empty.collect::<Result<Vec<_>>>()?;
    let (last, stripes) = layers[layers.len() - 1];
    let mut sorted = vec![(vec![0; last.codes.len().min(BLOCK) + WORD], [0; COMMON]); layers.len()];
    for block in pieces(0..last.codes.len(), BLOCK) {
        for ((layer, _), (rows, ends)) in layers.iter().zip(&mut sorted) {
            for k in 1..layer.common {
                ends[k] =
                    ends[k - 1] + layer.rows_of(simd, k, block.clone(), &mut rows[ends[k - 1]..]);
            }
        }
        for (number, stripe) in stripes.iter().enumerate() {
            run.check()?;
            for (((layer, _), (rows, ends)), counts) in layers.iter().zip(&sorted).zip(&mut counts)
            {
                let Some(counts) = counts.get_mut(number) else { continue };
                for (counts, ends) in counts.iter_mut().zip(ends[..layer.common].windows(2)) {
                    let more = stripe.count(simd, block.start, &rows[ends[0]..ends[1]]);
                    for (count, more) in
                        counts.as_flattened_mut().iter_mut().zip(more.as_flattened())
                    {
                        *count += more;
                    }
                }
            }
        }
    }
    Ok(counts)
}

/// A layer that is being compared with many others.
struct Subject<'a> {
    sequence: &'a [i32],
    layer: &'a Layer,
    /// The symbol of each bit of a code, and a spare place for no bit.
    common: [i32; COMMON + 1],
    /// For each symbol of the layer, the counts of the current stripe over its rows.
    counts: Vec<Counts>,
    histogram: Vec<u32>,
    joint: Joint,
}

impl<'a> Subject<'a> {
    fn new(sequence: &'a [i32], layer: &'a Layer, size: usize) -> Result<Self> {
        let counts = filled(layer.symbols.len(), Counts::default())?;
        let common = std::array::from_fn(|bit| *layer.symbols.get(bit).unwrap_or(&MISSING));
        Ok(Self {
            sequence,
            layer,
            common,
            counts,
            histogram: vec![0; size],
            joint: Joint::new(size),
        })
    }

    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S, stripe: &Stripe, common: &[Counts]) {
        let Some((first, others)) = self.counts.split_first_mut() else { return };
        let known = self.layer.common.saturating_sub(1);
        others[..known].copy_from_slice(&common[..known]);
        let rare = self.layer.rare().skip(usize::from(self.layer.common == 0));
        for (counts, (_, rows)) in others[known..].iter_mut().zip(rare) {
            *counts = stripe.count(simd, 0, rows);
        }
        // The commonest symbol has what the others leave.
        *first = stripe.totals;
        for counts in others {
            for (rest, count) in first.as_flattened_mut().iter_mut().zip(counts.as_flattened()) {
                *rest -= count;
            }
        }
    }

    fn share(&mut self, lane: usize, column: &Layer, least_rows: usize) -> Shared {
        let (symbols, histogram) = (self.layer.symbols.iter().copied(), &mut self.histogram[..]);
        for (bit, &theirs) in column.symbols[..column.common].iter().enumerate() {
            if theirs != MISSING {
                self.joint.add(
                    symbols
                        .clone()
                        .zip(self.counts.iter().map(|counts| counts[bit % COMMON][lane % WIDTH])),
                );
            }
        }
        let (codes, sequence) = (&self.layer.codes[..self.sequence.len()], self.sequence);
        // The codes are a quarter the size of the sequence, and so more often in the cache.
        let symbol_at = |&row: &u32| {
            let (code, rare) = (codes[row as usize], &sequence[row as usize]);
            *select_unpredictable(code == 0, rare, &self.common[code.trailing_zeros() as usize])
        };
        for (_, rows) in column.rare().filter(|&(theirs, _)| theirs != MISSING) {
            let met = rows.iter().map(symbol_at);
            met.clone().for_each(|ours| histogram[ours as usize] += 1);
            let take = |ours: i32| (ours, std::mem::take(&mut histogram[ours as usize]));
            if rows.len() < symbols.len() {
                self.joint.add(met.map(take));
            } else {
                self.joint.add(symbols.clone().map(take));
            }
        }
        self.joint.finish(&self.layer.symbols, least_rows)
    }
}
