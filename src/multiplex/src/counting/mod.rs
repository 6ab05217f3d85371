//! The mutual information of many pairs of sequences, by the paper's Eq. 1.
//!
//! Each sequence is [`Packed`] into a byte a row, and 32 of them lie side by side in a [`Stripe`].
//! Summing a stripe over the rows of one symbol then gives a line of 32 joint histograms.

mod joint;
mod packed;
mod stripe;

use fearless_simd::{Simd, dispatch};
use visiplex_runtime::{Result, Run, collected, filled, pieces, reserve};

pub use joint::Shared;
use joint::{Common, Joint, Terms};
pub(crate) use packed::Packed;
use packed::{COMMON, CommonRows};
use stripe::{Counts, NO_COUNTS, Stripe, WIDTH};

/// Rows whose stripe fits the second-level cache while each symbol takes its pick of them.
const BLOCK: usize = 8192;
/// The most layers that take their pick of a block while it is there.
const TOGETHER: usize = 12;
/// Up to this many rows, stripes stay in the cache without that.
const SHORT: usize = 1024;

/// Compares each of `rows` with each of `columns`, and writes `figure` of it into a matrix.
/// Symbols must not be negative.
pub fn cross(
    rows: &[&[i32]],
    columns: &[&[i32]],
    least_rows: usize,
    figure: impl Fn(&Shared) -> f64 + Sync,
    run: Run,
) -> Result<Vec<Vec<f64>>> {
    let (layers, partners) = (pack(rows, run)?, pack(columns, run)?);
    let job = Comparison { sequences: rows, layers: &layers, least_rows };
    let keep = |_, shared: &[Shared]| collected(shared.iter().map(&figure));
    job.with(&Vec::from_iter(&partners), &|_| partners.len(), keep, run)
}

pub(crate) fn pack(sequences: &[&[i32]], run: Run) -> Result<Vec<Packed>> {
    run.map(sequences, |sequence| dispatch!(run.level, simd => Packed::new(simd, sequence)))
}

/// Some sequences that are to be compared with others, and their packed forms.
pub(crate) struct Comparison<'a> {
    pub sequences: &'a [&'a [i32]],
    pub layers: &'a [Packed],
    pub least_rows: usize,
}

impl Comparison<'_> {
    /// Compares layer `a` with the first `wanted(a)` partners, a number that must not fall, and
    /// returns what `keep` makes of each layer's results.
    pub(crate) fn with<T: Send>(
        &self,
        partners: &[&Packed],
        wanted: &(dyn Fn(usize) -> usize + Sync),
        keep: impl Fn(usize, &[Shared]) -> Result<T> + Sync,
        run: Run,
    ) -> Result<Vec<T>> {
        let stripe = |some| dispatch!(run.level, simd => Stripe::new(simd, some));
        let stripes = run.map(partners.chunks(WIDTH), stripe)?;
        let rows = self.sequences.first().map_or(0, |sequence| sequence.len());
        let terms = Terms::new(rows);
        let together = (self.layers.len() / (2 * run.threads())).clamp(1, TOGETHER);
        let kept = run.map(pieces(0..self.layers.len(), together), |group| {
            let needs = |a: usize| (&self.layers[a], &stripes[..wanted(a).div_ceil(WIDTH)]);
            let needs = Vec::from_iter(group.clone().map(needs));
            let counted = (rows > SHORT)
                .then(|| dispatch!(run.level, simd => count_common(simd, &needs, run)));
            let counted = counted.transpose()?;
            let compare = |(member, a): (usize, usize)| {
                let mut listed = CommonRows::new(rows.min(SHORT).next_multiple_of(64));
                if counted.is_none() {
                    let layer = &self.layers[a];
                    dispatch!(run.level, simd => listed.find(simd, layer, 0..layer.codes.len()));
                }
                let mut joint = Joint::new(self.sequences[a], &self.layers[a], &terms)?;
                let mut shared = Vec::new();
                reserve(&mut shared, wanted(a))?;
                for (number, partners) in partners[..wanted(a)].chunks(WIDTH).enumerate() {
                    run.check()?;
                    let stripe = &stripes[number];
                    let common = match &counted {
                        Some(counted) => Common::Counted(&counted[member][number]),
                        None => Common::Listed(&listed),
                    };
                    dispatch!(run.level, simd => {
                        joint.count(simd, stripe, common);
                        joint.share(simd, stripe, partners, self.least_rows, &mut shared);
                    });
                }
                keep(a, &shared)
            };
            group.enumerate().map(compare).collect::<Result<Vec<_>>>()
        })?;
        Ok(kept.into_iter().flatten().collect())
    }
}

/// For each layer, the counts of each of its stripes over the rows of each common symbol but the
/// first. The last layer must have the most stripes.
#[inline(always)]
fn count_common<S: Simd>(
    simd: S,
    layers: &[(&Packed, &[Stripe])],
    run: Run,
) -> Result<Vec<Vec<[Counts; COMMON - 1]>>> {
    let empty = layers.iter().map(|(_, stripes)| filled(stripes.len(), [NO_COUNTS; COMMON - 1]));
    let mut counts = empty.collect::<Result<Vec<_>>>()?;
    let (last, stripes) = layers[layers.len() - 1];
    let mut listed = Vec::from_iter(layers.iter().map(|_| CommonRows::new(BLOCK)));
    for block in pieces(0..last.codes.len(), BLOCK) {
        for ((layer, _), listed) in layers.iter().zip(&mut listed) {
            listed.find(simd, layer, block.clone());
        }
        for (number, stripe) in stripes.iter().enumerate() {
            run.check()?;
            for (((layer, _), listed), counts) in layers.iter().zip(&listed).zip(&mut counts) {
                let Some(counts) = counts.get_mut(number) else { continue };
                for (counts, rows) in counts.iter_mut().zip(listed.each(layer)) {
                    stripe.count(simd, block.start, rows, counts);
                }
            }
        }
    }
    Ok(counts)
}
