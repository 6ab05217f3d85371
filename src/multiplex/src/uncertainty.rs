//! The interval of the mean excess, and its p-value against no dependence.
//!
//! The variance of the excess has two parts. One is the noise that unrelated layers have too, which
//! the moves behind the chance level show. The other grows with the dependence, and is the larger of
//! two estimates: what Gaussian series with common factors would give, and how much the layers'
//! correlation varies between blocks of rows. A jackknife of the joint histograms would count the
//! first part twice or more, and cost several times the study.

use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, filled, pieces, sum_pairs};

use crate::MISSING;
use crate::dependence::Dependence;

/// Standard errors on either side, for 95%. More than 1.96, as the error is itself an estimate.
const REACH: f64 = 2.1;
/// The most by which rotations by whole cycles fall short of chance, as a share of it.
const CYCLE_BIAS: f64 = 0.01;
/// Covariances fall short of their weak-dependence limit by 1 + this × the excess of a pair. Fitted
/// to simulations of 5 to 100 walks of 63 to 2,000 rows.
const SATURATION: f64 = 6.5;
/// The excess grows as about this power of the correlation between degrees.
const ELASTICITY: f64 = 1.9;
/// The noise is taken this much larger in the test, as its law is only close to chi-squared.
const MARGIN: f64 = 1.1;
const BLOCKS: usize = 16;

/// How well the mean excess is known.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    /// The lower end of its 95% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// Its standard error.
    pub error: f64,
}

impl Dependence {
    /// The variance of a pair's chance level, over what the chi-squared law gives. It is well above
    /// 1 for smooth series, whose rows are not independent.
    fn dispersion(&self) -> f64 {
        // The law counts as one more observation, in case there is no other.
        let scatter = self.scatter;
        let found = if scatter.expected > 0.0 { scatter.squares / scatter.expected } else { 1.0 };
        (found * scatter.freedom + 1.0) / (scatter.freedom + 1.0)
    }

    /// The variance of the mean excess if the layers are unrelated.
    fn noise(&self) -> f64 {
        self.null_variance * self.dispersion()
    }

    /// How often unrelated layers would have so high a mean information.
    pub fn p_value(&self) -> f64 {
        if self.chance <= 0.0 {
            return if self.information > 0.0 { f64::NAN } else { 1.0 };
        }
        // The cube root of a chi-squared variable is close to normal (Wilson and Hilferty, 1931).
        let spread = MARGIN * self.noise().sqrt() / (3.0 * self.chance);
        let chance = self.chance * (1.0 + if self.cyclic { CYCLE_BIAS } else { 0.0 });
        let t = ((self.information / chance).cbrt() - 1.0) / spread + spread;
        // The spread is estimated, so t follows Student's law. This makes it normal (Wallace, 1959).
        let freedom = self.scatter.freedom + 1.0;
        let z = ((freedom - 0.5) * (t * t / freedom).ln_1p()).sqrt().copysign(t);
        0.5 * libm::erfc(z / std::f64::consts::SQRT_2)
    }

    /// `sequences` are those that were compared, and `drivers` is [`Self::drivers`].
    pub fn interval(&self, sequences: &[&[i32]], drivers: &[f64], run: Run) -> Result<Interval> {
        let (excess, mut added, mut shift) = (self.information - self.chance, 0.0, 0.0);
        if excess > 0.0 {
            // Sums in this order round alike whatever the series are called.
            let sequences = Vec::from_iter(self.order.iter().map(|&layer| sequences[layer]));
            let spread = dispatch!(run.level, _simd => correlation_error(&sequences, run))?;
            let (gaussian, sectors) = self.gaussian_variance(drivers);
            // Chance ties between sectors move the correlation, but hardly the excess.
            added = gaussian.max((ELASTICITY * spread * excess).powi(2) / sectors);
            // A higher level would vary more, so the interval reaches further up, as Wilson's does.
            shift = REACH.powi(2) * added / (2.0 * excess);
        }
        let variance = self.noise() + added;
        let reach = (REACH.powi(2) * variance + shift.powi(2)).sqrt();
        Ok(Interval {
            low: excess + shift - reach,
            high: excess + shift + reach,
            error: variance.sqrt(),
        })
    }

    /// What a positive excess adds to the variance, by the covariances of Gaussian correlations r,
    /// for which the information is about r²/2. Degrees have longer tails, so the first two terms
    /// are raised to what simulations show. Also gives the number of independent sectors.
    fn gaussian_variance(&self, drivers: &[f64]) -> (f64, f64) {
        let (pairs, excess) = (self.count as f64, self.information - self.chance);
        let drivers =
            Vec::from_iter(self.order.iter().map(|&k| drivers[k]).filter(|d| !d.is_nan()));
        let (layers, total) = (drivers.len() as f64, excess * pairs);
        let (squares, inverse_rows) =
            self.pairs().fold((0.0, 0.0), |(squares, inverse), (_, pair)| {
                (squares + pair.excess().powi(2), inverse + 1.0 / f64::from(pair.rows))
            });
        // The excess of the pairs that hold most of it. The noise is overstated, to be safe.
        let typical = ((squares - 1.5 * self.noise() * pairs * pairs) / total).max(excess);
        // Under one common factor the drivers would account for that. What is left shows sectors.
        let driver_squares = drivers.iter().map(|driver| driver.powi(2)).sum::<f64>() / layers;
        let sectors = (typical * excess.powi(3) / driver_squares.powi(2)).max(1.0);
        let (r_squares, others) = (4.0 * total, (layers - 2.0) / layers);
        let sharing_a_layer = others * r_squares.powf(1.5) / sectors.sqrt();
        let disjoint = others * (layers - 3.0) / layers * r_squares.powi(2) / (2.0 * sectors);
        let own = 2.8 * total / (1.0 + 0.7 * typical);
        let sum = own + (1.3 * sharing_a_layer + disjoint) / (1.0 + SATURATION * typical);
        (sum * inverse_rows / pairs.powi(3) * self.dispersion().max(1.0), sectors)
    }
}

/// The relative standard error of the mean correlation between the layers' degrees, from blocks of
/// rows, beyond that of unrelated layers. Zero unless that correlation is clearly positive.
#[inline(always)]
fn correlation_error(sequences: &[&[i32]], run: Run) -> Result<f64> {
    const PIECE: usize = 4096;
    /// The degrees from which the mean of a layer is estimated.
    const SAMPLE: usize = 256;
    let rows = sequences[0].len();
    let mean = |sequence: &&[i32]| {
        let sample = sequence.iter().filter(|&&degree| degree != MISSING).take(SAMPLE);
        let (sum, count) = sample.fold((0.0, 0.0), |(sum, n), &k| (sum + k as f32, n + 1.0f32));
        sum / count.max(1.0)
    };
    let means = Vec::from_iter(sequences.iter().map(mean));
    // For each block: the sums of products between layers, and of squares within them.
    let mut blocks = [(0.0, 0.0); BLOCKS];
    let (mut sums, mut squares) = (filled(rows.min(PIECE), 0f32)?, filled(rows.min(PIECE), 0f32)?);
    let start_of = |block: usize| (block * rows).div_ceil(BLOCKS);
    for piece in pieces(0..rows, PIECE) {
        run.check()?;
        for (sequence, &mean) in sequences.iter().zip(&means) {
            for ((sum, square), &degree) in
                sums.iter_mut().zip(&mut squares).zip(&sequence[piece.clone()])
            {
                // The cap keeps a few hubs from deciding all.
                let deviation = degree as f32 - mean;
                let capped = if deviation < mean { deviation } else { mean };
                let deviation = if degree == MISSING { 0.0 } else { capped };
                *sum += deviation;
                *square += deviation * deviation;
            }
        }
        for (number, block) in blocks.iter_mut().enumerate() {
            let place = |number| start_of(number).clamp(piece.start, piece.end) - piece.start;
            let own = place(number)..place(number + 1);
            let (sums, squares) = (&sums[own.clone()], &squares[own]);
            block.0 += sum_pairs(sums, squares, |sum, square| (sum * sum - square).into());
            block.1 += sum_pairs(sums, squares, |_, square| square.into());
        }
        [&mut sums, &mut squares].into_iter().for_each(|totals| totals.fill(0.0));
    }
    let (products, squares) = blocks.iter().fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
    let residuals = blocks.iter().map(|block| (block.0 - products / squares * block.1).powi(2));
    let variance = residuals.sum::<f64>() * BLOCKS as f64 / (BLOCKS - 1) as f64;
    let added = (variance - 2.6 * squares.powi(2) / rows as f64).max(0.0);
    Ok(if products > 3.0 * variance.sqrt() { added.sqrt() / products } else { 0.0 })
}
