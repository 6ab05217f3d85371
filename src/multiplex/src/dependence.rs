//! What each pair of layers shares, and what it would share by chance.
//!
//! Chance is the information once one layer of the pair is moved in time. The first move is a
//! reversal, which has no bias. Rotations have a little, but there are many, so they get most of
//! the weight where pairs are few and noise matters more.

use std::hash::{DefaultHasher, Hash, Hasher};

use visiplex_runtime::{Result, Run, collected};

use crate::counting::{Comparison, Packed, Shared, pack};
use crate::cycles::Cycle;
use crate::rotation::Rotations;
use crate::scattered;
use crate::tree::{Edge, hub, spanning_forest};

/// The pairs among this many layers get further moves, which also show how chance varies.
const MOVED_AGAIN: usize = 10;
/// About how many those are in all, and the most for one pair.
const FURTHER_MOVES: usize = 60;
const MOST_FURTHER_MOVES: usize = 14;
/// With this many pairs, the first move weighs as much as the others together.
const EVEN_WEIGHTS: f64 = 10.0;

/// One pair of layers. It is small, since 5,000 layers have twelve million.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    /// NaN if the two have too few rows in common.
    pub information: f64,
    pub chance: f32,
    pub rows: u32,
}

impl Pair {
    pub(crate) fn excess(&self) -> f64 {
        self.information - f64::from(self.chance)
    }
}

/// How much the moves of a pair differ, pooled over the pairs that have several.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scatter {
    /// The sum of their squared deviations, and what the chi-squared law would make it.
    pub squares: f64,
    pub expected: f64,
    pub freedom: f64,
}

/// The dependence among the layers of one multiplex.
pub struct Dependence {
    /// The mean mutual information over the pairs that share enough rows, or NaN.
    pub information: f64,
    /// The same mean with one layer of each pair moved in time.
    pub chance: f64,
    /// The pairs in those means.
    pub(crate) count: usize,
    pub(crate) scatter: Scatter,
    /// Whether chance rests on rotations by whole cycles.
    pub(crate) cyclic: bool,
    /// The variance of the mean excess of unrelated layers, by the chi-squared law.
    pub(crate) null_variance: f64,
    /// The layers in an order that their symbols decide, so that names play no part.
    pub(crate) order: Vec<usize>,
    /// For each layer in that order, its pairs with the layers before it.
    table: Vec<Vec<Pair>>,
}

impl Dependence {
    /// Compares all pairs. Symbols must not be negative.
    pub fn new(
        sequences: &[&[i32]],
        cycle: Option<&Cycle>,
        least_rows: usize,
        run: Run,
    ) -> Result<Self> {
        let order = order_by_content(sequences);
        let sequences = Vec::from_iter(order.iter().map(|&layer| sequences[layer]));
        let (layers, size) = (pack(&sequences, run)?, sequences.len());
        let pairs = (size * size - size) / 2;
        let further = FURTHER_MOVES.div_ceil(pairs.max(1)).min(MOST_FURTHER_MOVES);
        let rotated = run.map(0..size.saturating_sub(1), |b| {
            let rotations = Rotations::new(sequences[b], &layers[b], cycle, run)?;
            let reversed = cycle.is_none().then(|| rotations.reversed()).transpose()?;
            let wanted =
                further * usize::from(b + MOVED_AGAIN >= size) + usize::from(cycle.is_some());
            let shifts = chance_shifts(rotations.full_turn, wanted, b);
            let rotated = run.map(shifts, |shift| rotations.by(shift))?;
            Ok(Vec::from_iter(reversed.into_iter().chain(rotated)))
        })?;
        let first_weight = cycle.is_none().then(|| pairs as f64 / (pairs as f64 + EVEN_WEIGHTS));
        let (mut partners, mut starts) = (Vec::<&Packed>::new(), vec![0]);
        for (layer, rotated) in layers.iter().zip(&rotated) {
            partners.extend([layer].into_iter().chain(rotated));
            starts.push(partners.len());
        }
        let keep = |a: usize, shared: &[Shared]| {
            let (mut scatter, mut variance) = (Scatter::default(), 0.0);
            let pairs = starts[..=a].windows(2).map(|ends| &shared[ends[0]..ends[1]]);
            let pairs = collected(
                pairs.map(|shared| pair_of(shared, first_weight, &mut scatter, &mut variance)),
            )?;
            Ok((pairs, scatter, variance))
        };
        let job = Comparison { sequences: &sequences, layers: &layers, least_rows };
        let mut this = Self {
            information: 0.0,
            chance: 0.0,
            count: 0,
            scatter: Scatter::default(),
            cyclic: cycle.is_some(),
            null_variance: 0.0,
            order,
            table: Vec::new(),
        };
        for (pairs, scatter, variance) in job.with(&partners, &|a| starts[a], keep, run)? {
            this.add(pairs, scatter, variance);
        }
        let count = this.count as f64;
        this.information /= count;
        this.chance /= count;
        this.null_variance /= count * count;
        Ok(this)
    }

    fn add(&mut self, pairs: Vec<Pair>, scatter: Scatter, variance: f64) {
        for pair in pairs.iter().filter(|pair| !pair.information.is_nan()) {
            self.information += pair.information;
            self.chance += f64::from(pair.chance);
            self.count += 1;
        }
        self.scatter.squares += scatter.squares;
        self.scatter.expected += scatter.expected;
        self.scatter.freedom += scatter.freedom;
        self.null_variance += variance;
        self.table.push(pairs);
    }

    /// The pairs that share enough rows, each with its two layers.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = ([usize; 2], &Pair)> {
        let pairs = self.table.iter().zip(&self.order).flat_map(|(pairs, &a)| {
            self.order.iter().zip(pairs).map(move |(&b, pair)| ([a, b], pair))
        });
        pairs.filter(|(_, pair)| !pair.information.is_nan())
    }

    /// Each layer's mean excess with the others, or NaN.
    pub fn drivers(&self) -> Vec<f64> {
        let mut totals = vec![(0.0, 0.0); self.order.len()];
        self.pairs().for_each(|(ends, pair)| {
            ends.iter().for_each(|&end| {
                totals[end] = (totals[end].0 + pair.excess(), totals[end].1 + 1.0)
            });
        });
        totals.into_iter().map(|(sum, count)| sum / count).collect()
    }

    /// Writes the information, chance and tree weight of each pair that shares enough rows.
    /// Layers are numbered by `numbers`, which rise, and pairs go (1, 0), (2, 0), (2, 1) and so on.
    pub fn write_pairs(&self, numbers: &[usize], out: &mut [[f64; 3]]) {
        let weight = self.tree_weight();
        self.pairs().for_each(|(ends, pair)| {
            let place = place_of(ends.map(|layer| numbers[layer]));
            out[place] = [pair.information, pair.chance.into(), weight(pair)];
        });
    }

    /// The layer of highest degree in the maximum spanning tree, and that degree.
    pub fn hub(&self, run: Run) -> Result<Option<(usize, usize)>> {
        let weight = self.tree_weight();
        let edge = |(ends, pair)| Edge { ends, weight: weight(pair), place: place_of(ends) };
        Ok(hub(&spanning_forest(self.order.len(), || self.pairs().map(edge), run)?))
    }

    /// What a pair weighs in the spanning tree. If all have the same rows, that is its information.
    ///
    /// A pair with fewer rows has more bias and more noise, and would draw the tree to the series
    /// with most gaps. So the bias is fitted as a line in 1/√rows, and what is left is scaled by √rows.
    fn tree_weight(&self) -> impl Fn(&Pair) -> f64 {
        let rows = self.pairs().next().map_or(0, |(_, pair)| pair.rows);
        let line = self.pairs().any(|(_, pair)| pair.rows != rows).then(|| {
            let points =
                || self.pairs().map(|(_, pair)| (f64::from(pair.rows).sqrt().recip(), pair));
            let centre = points().map(|(x, _)| x).sum::<f64>() / self.count as f64;
            let (xy, xx) = points().fold((0.0, 0.0), |(xy, xx), (x, pair)| {
                let (x, y) = (x - centre, f64::from(pair.chance) - self.chance);
                (xy + x * y, xx + x * x)
            });
            (self.chance - xy / xx * centre, xy / xx)
        });
        move |pair| match line {
            None => pair.information,
            Some((base, slope)) => (pair.information - base) * f64::from(pair.rows).sqrt() - slope,
        }
    }
}

/// From the information of a pair as it is and after each move. Adds to the scatter of moves, and
/// to the variance that the chi-squared law gives the sum of the excesses.
#[inline]
fn pair_of(
    shared: &[Shared],
    first_weight: Option<f64>,
    scatter: &mut Scatter,
    variance: &mut f64,
) -> Pair {
    let (Shared { information, rows, .. }, moved) = (shared[0], &shared[1..]);
    let (mut chance, mut squared_weights) = (moved[0].information, 1.0);
    if moved.len() > 1 && !information.is_nan() {
        let (sum, others) =
            (moved.iter().map(|s| s.information).sum::<f64>(), moved.len() as f64 - 1.0);
        let (mean, weight) = (sum / (others + 1.0), first_weight.unwrap_or(1.0 / (others + 1.0)));
        chance = weight * chance + (1.0 - weight) * (sum - chance) / others;
        squared_weights = weight.powi(2) + (1.0 - weight).powi(2) / others;
        scatter.squares += moved.iter().map(|s| (s.information - mean).powi(2)).sum::<f64>();
        scatter.expected += others * mean / f64::from(rows);
        scatter.freedom += others;
    }
    if !information.is_nan() {
        // By that law, the information of unrelated layers has a variance of its mean over n.
        *variance += chance / f64::from(rows) * (1.0 + squared_weights);
    }
    Pair { information, chance: chance as f32, rows }
}

/// The place of a pair in the order (1, 0), (2, 0), (2, 1) and so on.
#[inline]
pub(crate) fn place_of([a, b]: [usize; 2]) -> usize {
    a.max(b) * (a.max(b) - 1) / 2 + a.min(b)
}

/// A shuffle that depends on nothing but the symbols.
pub(crate) fn order_by_content(sequences: &[&[i32]]) -> Vec<usize> {
    let key = |(layer, &sequence): (usize, &&'_ [i32])| {
        let mut hasher = DefaultHasher::new();
        sequence[sequence.len() / 2..].iter().take(32).for_each(|symbol| symbol.hash(&mut hasher));
        (hasher.finish(), layer)
    };
    let mut keys = Vec::from_iter(sequences.iter().enumerate().map(key));
    keys.sort_by_key(|&(hash, layer)| (hash, sequences[layer]));
    keys.into_iter().map(|(_, layer)| layer).collect()
}

/// Up to `count` shifts, spread evenly from an eighth to seven eighths of a turn. Those of
/// different layers differ, or their errors would add up.
fn chance_shifts(full_turn: usize, count: usize, layer: usize) -> impl Iterator<Item = usize> {
    let least = (full_turn / 8).max(1);
    let choices = (full_turn + 1).saturating_sub(2 * least).max(1);
    let (count, offset) = (count.min(choices), (scattered(layer) * choices as f64) as usize);
    (0..count).map(move |number| least + (offset + number * choices / count) % choices)
}
