//! The mutual information of many pairs of sequences.

use fearless_simd::{Simd, dispatch};
use visiplex_runtime::{Result, Run, filled, pieces};

use crate::joint::{Joint, Shared};
use crate::layer::{COMMON, Layer, WORD};
use crate::rotation::rotate;
use crate::stripe::{Counts, Stripe, WIDTH};

/// Rows whose stripe fits the second-level cache while each symbol takes its pick of them.
const BLOCK: usize = 8192;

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
    let rotated = run.map(sequences[..partners].iter().zip(turns), |(sequence, &turn)| {
        Ok(dispatch!(run.level, simd => Layer::new(simd, &rotate(sequence, turn))))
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
    run.map(sequences.iter().zip(layers).enumerate(), |(a, (sequence, layer))| {
        let mut shared = Vec::with_capacity(wanted(a));
        dispatch!(run.level, simd => {
            let stripes = &stripes[..wanted(a).div_ceil(WIDTH)];
            let common = count_common(simd, layer, stripes, run)?;
            let mut subject = Subject::new(sequence, layer, size)?;
            for ((stripe, common), columns) in stripes.iter().zip(&common).zip(columns[..wanted(a)].chunks(WIDTH)) {
                subject.count(simd, stripe, common);
                for (lane, column) in columns.iter().enumerate() {
                    run.check()?;
                    shared.push(subject.share(lane, column, least_rows));
                }
            }
            Ok(())
        })?;
        Ok(shared)
    })
}

/// The counts of each stripe over the rows of each common symbol but the first.
#[inline(always)]
fn count_common<S: Simd>(
    simd: S,
    layer: &Layer,
    stripes: &[Stripe],
    run: Run,
) -> Result<Vec<[Counts; COMMON - 1]>> {
    let mut counts = filled(stripes.len(), [Counts::default(); COMMON - 1])?;
    let mut rows = vec![0; layer.codes.len().min(BLOCK) + WORD];
    for block in pieces(0..layer.codes.len(), BLOCK) {
        run.check()?;
        let mut ends = [0; COMMON];
        for k in 1..layer.common {
            ends[k] = ends[k - 1] + layer.rows_of(simd, k, block.clone(), &mut rows[ends[k - 1]..]);
        }
        for (stripe, counts) in stripes.iter().zip(&mut counts) {
            for (counts, ends) in counts.iter_mut().zip(ends[..layer.common].windows(2)) {
                let more = stripe.count(simd, block.start, &rows[ends[0]..ends[1]]);
                for (count, more) in counts.as_flattened_mut().iter_mut().zip(more.as_flattened()) {
                    *count += more;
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
    /// For each symbol of the layer, the counts of the current stripe over its rows.
    counts: Vec<Counts>,
    histogram: Vec<u32>,
    joint: Joint,
}

impl<'a> Subject<'a> {
    fn new(sequence: &'a [i32], layer: &'a Layer, size: usize) -> Result<Self> {
        let counts = filled(layer.symbols.len(), Counts::default())?;
        Ok(Self { sequence, layer, counts, histogram: vec![0; size], joint: Joint::new(size) })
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

    #[inline(always)]
    fn share(&mut self, lane: usize, column: &Layer, least_rows: usize) -> Shared {
        for (&ours, counts) in self.layer.symbols.iter().zip(&self.counts) {
            for (&theirs, counts) in column.symbols[..column.common].iter().zip(counts) {
                self.joint.add(ours, theirs, counts[lane]);
            }
        }
        for (theirs, rows) in column.rare() {
            let met = rows.iter().map(|&row| self.sequence[row as usize]);
            met.clone().for_each(|ours| self.histogram[ours as usize] += 1);
            let empty = |ours: i32| {
                self.joint.add(ours, theirs, std::mem::take(&mut self.histogram[ours as usize]));
            };
            if rows.len() < self.layer.symbols.len() {
                met.for_each(empty);
            } else {
                self.layer.symbols.iter().copied().for_each(empty);
            }
        }
        self.joint.finish([&self.layer.symbols, &column.symbols], least_rows)
    }
}
