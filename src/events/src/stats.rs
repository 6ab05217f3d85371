//! Sums, robust scales, quantiles and least squares.

use visiplex_runtime::{Result, collected, sum_pairs};

#[inline(always)]
pub fn mean_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    sum_pairs(values, values, |value, _| term(value)) / values.len() as f64
}

/// Counted from the first value, so that the mean of a constant is exact.
pub fn mean(values: &[f64]) -> f64 {
    values.first().map_or(f64::NAN, |&first| first + mean_of(values, |value| value - first))
}

pub fn deviation(values: &[f64]) -> f64 {
    let mean = mean(values);
    mean_of(values, |value| (value - mean).powi(2)).sqrt()
}

/// The mean square and the lag-one correlation of residuals, which lie around zero.
pub fn variance_and_memory(residuals: &[f64]) -> (f64, f64) {
    let variance = mean_of(residuals, |r| r * r);
    let steps = sum_pairs(residuals, &residuals[1..], |a, b| (b - a).powi(2));
    (variance, correlation(variance, steps / (residuals.len() - 1) as f64))
}

/// The lag-one correlation that the variances of a series and of its steps imply.
pub fn correlation(variance: f64, of_steps: f64) -> f64 {
    let found = 1.0 - of_steps / (2.0 * variance);
    if found.is_nan() { 0.0 } else { found.clamp(-0.99, 1.0 - 1e-9) }
}

/// The standard deviation of residuals that are Gaussian but for some outliers. It leaves out
/// what lies beyond 2.7 deviations until that settles, which needs no sorting.
pub fn robust_scale(residuals: &[f64]) -> f64 {
    const CUT: f64 = 2.7;
    const VARIANCE_WITHIN_CUT: f64 = 0.9433;
    // So many, in short pieces from all over, give the scale to a quarter of a per cent.
    const ENOUGH: usize = 1 << 17;
    if residuals.len() >= 2 * ENOUGH {
        let pieces = residuals.chunks(128).step_by(residuals.len().div_ceil(ENOUGH));
        return robust_scale(&pieces.collect::<Vec<_>>().concat());
    }
    let mut scale = 1.2533 * mean_of(residuals, f64::abs);
    for _ in 0..12 {
        let limit = CUT * scale;
        let share = mean_of(residuals, |r| if r.abs() < limit { 1.0 } else { 0.0 });
        let squares = mean_of(residuals, |r| if r.abs() < limit { r * r } else { 0.0 });
        if share < 0.6 || squares == 0.0 {
            // Most residuals tie, so they have no Gaussian core.
            return mean_of(residuals, |r| r * r).sqrt();
        }
        let former = std::mem::replace(&mut scale, (squares / share / VARIANCE_WITHIN_CUT).sqrt());
        if (scale - former).abs() < 0.02 * scale {
            break;
        }
    }
    scale
}

/// The upper median. Reorders the values, of which there must be some.
pub fn median(values: &mut [f64]) -> f64 {
    *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}

/// The `count` highest values, with the lowest of them first. `count` is at least 1.
pub fn highest(values: &[f64], count: usize) -> Result<Vec<f64>> {
    // A small sample gives a bound that few values but the wanted ones pass.
    let mut sample = collected(values.iter().copied().step_by(values.len() / 1024 * 2 + 7))?;
    let expected = (count * sample.len() / values.len()) as f64;
    let passing = (expected + 3.0 * expected.sqrt()) as usize + 3;
    let mut kept = Vec::new();
    if let Some(place) = sample.len().checked_sub(passing) {
        let bound = *sample.select_nth_unstable_by(place, f64::total_cmp).1;
        kept = collected(values.iter().copied().filter(|&value| value >= bound))?;
    }
    if kept.len() < count {
        kept = collected(values.iter().copied())?;
    }
    let first = kept.len() - count;
    kept.select_nth_unstable_by(first, f64::total_cmp);
    kept.drain(..first);
    Ok(kept)
}

/// With linear interpolation, as NumPy's default.
pub fn quantile(values: &[f64], share: f64) -> Result<Option<f64>> {
    let Some(last) = values.len().checked_sub(1) else { return Ok(None) };
    let place = share * last as f64;
    let upper = highest(values, values.len() - place as usize)?;
    let next = upper[1..].iter().copied().reduce(f64::min).unwrap_or(upper[0]);
    Ok(Some(upper[0] + place.fract() * (next - upper[0])))
}

/// The normal equations of a small least-squares problem, solved by Cholesky's method.
pub struct NormalEquations {
    size: usize,
    lower: Vec<f64>,
}

impl NormalEquations {
    pub fn new(size: usize) -> Self {
        Self { size, lower: vec![0.0; size * size] }
    }

    /// Adds an observation whose only regressors that are not zero start at `first`.
    #[inline(always)]
    pub fn add(&mut self, first: usize, regressors: &[f64], weight: f64) {
        for (i, &a) in regressors.iter().enumerate() {
            let row = &mut self.lower[(first + i) * self.size + first..][..=i];
            row.iter_mut().zip(regressors).for_each(|(sum, &b)| *sum += weight * a * b);
        }
    }

    /// Drops each regressor that adds no more than `least` to those before it.
    pub fn factor(&mut self, least: f64) {
        let (size, lower) = (self.size, &mut self.lower);
        for i in 0..size {
            for j in 0..=i {
                let known: f64 = (0..j).map(|k| lower[i * size + k] * lower[j * size + k]).sum();
                let rest = lower[i * size + j] - known;
                // The diagonal holds reciprocals, so that zero stands for a dropped regressor.
                lower[i * size + j] = match (i == j, rest > least) {
                    (true, true) => rest.sqrt().recip(),
                    (true, false) => 0.0,
                    (false, _) => rest * lower[j * size + j],
                };
            }
        }
    }

    /// Turns the right-hand side into the coefficients, once the equations are factored.
    pub fn solve(&self, side: &mut [f64]) {
        let at = |i: usize, j: usize| self.lower[i * self.size + j];
        for i in 0..self.size {
            side[i] = (side[i] - (0..i).map(|k| at(i, k) * side[k]).sum::<f64>()) * at(i, i);
        }
        for i in (0..self.size).rev() {
            let known: f64 = (i + 1..self.size).map(|k| at(k, i) * side[k]).sum();
            side[i] = (side[i] - known) * at(i, i);
        }
    }
}
