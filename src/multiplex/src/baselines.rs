//! Other measures of a multiplex and of its series, to set beside the information.

use visiplex_runtime::{Result, Run, collected, filled};
use visiplex_visibility::{Kind, Series};

use crate::MISSING;
use crate::counting::{Comparison, Shared, pack};

/// The number of each value's bin, from 1, among equal bins over the range of the series.
pub fn bins(series: &Series, count: usize, run: Run) -> Result<Vec<i32>> {
    let series = series.snapped(Kind::Natural, run)?;
    let present = (0..series.len()).filter(|&row| series.is_present(row));
    let lowest = present.clone().min_by(|&a, &b| series.compare(a, b)).unwrap_or(0);
    let range = present.map(|row| series.rise(lowest, row)).fold(f64::MIN_POSITIVE, f64::max);
    // A value on the edge of a bin must fall the same way in any units.
    let bin = |row| (series.rise(lowest, row) / range * count as f64 + 1e-9) as i32;
    let symbol =
        |row| if series.is_present(row) { bin(row).min(count as i32 - 1) + 1 } else { MISSING };
    collected((0..series.len()).map(symbol))
}

/// The paper's baseline: the mean mutual information of the values themselves, in bins.
pub(crate) fn symbolic(
    series: &[Series],
    count: usize,
    least_rows: usize,
    run: Run,
) -> Result<f64> {
    let symbols = run.map(series, |series| bins(series, count, run))?;
    let sequences = Vec::from_iter(symbols.iter().map(Vec::as_slice));
    let layers = pack(&sequences, run)?;
    let job = Comparison { sequences: &sequences, layers: &layers, least_rows };
    let keep = |_, shared: &[Shared]| Ok(Mean::of(shared.iter().map(|shared| shared.information)));
    Ok(Mean::joined(job.with(&Vec::from_iter(&layers), &|a| a, keep, run)?))
}

/// For each row, M/(M-1)·(1 - Σ(k/Σk)²) over the M layers that have it. NaN if M is below 2.
pub fn participation(degrees: &[&[i32]], run: Run) -> Result<Vec<f64>> {
    let mut sums = filled(degrees.first().map_or(0, |layer| layer.len()), [0.0; 3])?;
    for layer in degrees {
        run.check()?;
        for ([layers, total, squares], &degree) in sums.iter_mut().zip(*layer) {
            *layers += f64::from(u8::from(degree != MISSING));
            *total += f64::from(degree);
            *squares += f64::from(degree).powi(2);
        }
    }
    let share = |&[layers, total, squares]: &[f64; 3]| {
        if layers > 1.0 {
            layers / (layers - 1.0) * (1.0 - squares / total.powi(2))
        } else {
            f64::NAN
        }
    };
    collected(sums.iter().map(share))
}

/// The mean over pairs of Spearman's correlation between the steps from row to row, or between the
/// values if they `are_steps` already. A pair is ranked on the steps that both series have.
pub fn step_correlation(
    series: &[Series],
    are_steps: bool,
    least_rows: usize,
    run: Run,
) -> Result<f64> {
    let steps = run.map(series, |series| Steps::new(series, are_steps))?;
    let least = least_rows.saturating_sub(usize::from(!are_steps));
    let (whole, gappy): (Vec<_>, Vec<_>) =
        steps.iter().partition(|s| s.rising.len() == s.values.len());
    // With no gaps the ranks z are the same in each pair, and Σ z_a·z_b = (|Σz|² - M) / 2.
    let (mut total, mut count) = (filled(steps[0].values.len(), 0.0)?, 0.0);
    for steps in &whole {
        run.check()?;
        if let Some(ranks) = steps.ranks(steps, least)? {
            total.iter_mut().zip(ranks).for_each(|(total, rank)| *total += rank);
            count += 1.0;
        }
    }
    let sum = if count > 1.0 { (dot(&total, &total) - count) / 2.0 } else { 0.0 };
    let mut means = run.map(gappy.iter().enumerate(), |(place, ours)| {
        let correlations = run.map(whole.iter().chain(&gappy[..place]), |theirs| {
            let ranks = ours.ranks(theirs, least)?.zip(theirs.ranks(ours, least)?);
            Ok(ranks.map_or(f64::NAN, |(ours, theirs)| dot(&ours, &theirs)))
        })?;
        Ok(Mean::of(correlations))
    })?;
    means.push(Mean { sum, count: count * (count - 1.0) / 2.0 });
    Ok(Mean::joined(means))
}

/// The steps of a series, NaN where there is none, and the places of the others in rising order.
struct Steps {
    values: Vec<f64>,
    rising: Vec<(f64, usize)>,
}

impl Steps {
    fn new(series: &Series, are_steps: bool) -> Result<Self> {
        let step = |row: usize| match series.is_present(row) {
            true if are_steps => series.float(row),
            true if series.is_present(row - 1) => series.rise(row - 1, row),
            _ => f64::NAN,
        };
        let values = collected((usize::from(!are_steps)..series.len()).map(step))?;
        let mut rising = collected(values.iter().copied().zip(0..).filter(|(v, _)| !v.is_nan()))?;
        rising.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Self { values, rising })
    }

    /// The ranks among the steps that `other` has too, centred and of length 1, and zero elsewhere.
    /// None if they are too few or all equal.
    fn ranks(&self, other: &Self, least: usize) -> Result<Option<Vec<f64>>> {
        let common = collected(self.rising.iter().filter(|(_, row)| !other.values[*row].is_nan()))?;
        let (mut ranks, mut below) = (filled(self.values.len(), 0.0)?, 0);
        for equal in common.chunk_by(|a, b| a.0 == b.0) {
            let rank = (2 * below + equal.len()) as f64 - common.len() as f64;
            equal.iter().for_each(|(_, row)| ranks[*row] = rank);
            below += equal.len();
        }
        let length = dot(&ranks, &ranks).sqrt();
        ranks.iter_mut().for_each(|rank| *rank /= length);
        Ok((common.len() >= least && length > 0.0).then_some(ranks))
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The makings of a mean over the values that are not NaN.
pub(crate) struct Mean {
    sum: f64,
    count: f64,
}

impl Mean {
    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let known = values.into_iter().filter(|value| !value.is_nan());
        let (sum, count) = known.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        Self { sum, count }
    }

    /// The mean over all the parts, or NaN.
    pub(crate) fn joined(parts: impl IntoIterator<Item = Self>) -> f64 {
        let add = |(sum, count), part: Self| (sum + part.sum, count + part.count);
        let (sum, count) = parts.into_iter().fold((0.0, 0.0), add);
        sum / count
    }
}
