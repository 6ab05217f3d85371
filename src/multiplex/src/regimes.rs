//! Cuts the windows into regimes, within each of which the excess has one level.

use visiplex_runtime::{Result, Run, collected, filled};

/// The most places at which the last regime may have begun that are kept in view. With fewer
/// windows the search is exact.
const CANDIDATES: usize = 256;
/// The median of the absolute difference between two standard normal variables.
const MEDIAN_GAP: f64 = 0.953_872_6;

/// The regime of each window, from 0. `errors` are the standard errors of `levels`, `rows` the
/// sizes of the windows, and `overlap` the number of windows that hold a row.
///
/// The cuts minimise the weighted squares within regimes plus a penalty for each cut, which is
/// optimal partitioning (Jackson et al., 2005).
pub fn regimes(
    levels: &[f64],
    errors: &[f64],
    rows: &[f64],
    overlap: f64,
    run: Run,
) -> Result<Vec<u32>> {
    let (count, shortest) = (levels.len(), (overlap.round() as usize).max(1));
    let variances = variances(levels, errors, rows, shortest)?;
    let mut sums = filled(count + 1, (0.0, 0.0))?;
    for (k, (level, variance)) in levels.iter().zip(variances).enumerate() {
        // Windows that overlap repeat one another's evidence.
        let weight = 1.0 / (variance * overlap);
        sums[k + 1] = (sums[k].0 + weight, sums[k].1 + weight * (level - levels[0]));
    }
    let penalty = 2.0 * (count as f64 / overlap).max(1.0).ln() + 3.0;
    // For each number of windows: the best score, and where its last regime starts.
    let (mut best, mut starts) = (filled(count + 1, (0.0, 0))?, vec![0]);
    for end in 1..=count {
        run.check()?;
        starts.extend((end >= 2 * shortest).then(|| end - shortest));
        let score = |start: usize| {
            let (weight, sum) = (sums[end].0 - sums[start].0, sums[end].1 - sums[start].1);
            best[start].0 + sum * sum / weight - penalty
        };
        if starts.len() > CANDIDATES {
            starts.select_nth_unstable_by(CANDIDATES / 2, |&a, &b| score(b).total_cmp(&score(a)));
            starts.truncate(CANDIDATES / 2);
        }
        let better =
            |best: (f64, usize), other: (f64, usize)| if other.0 > best.0 { other } else { best };
        best[end] = starts.iter().map(|&start| (score(start), start)).fold((f64::MIN, 0), better);
    }
    let (mut regimes, mut end) = (filled(count, 0)?, count);
    while best[end].1 > 0 {
        end = best[end].1;
        regimes[end] = 1;
    }
    (1..count).for_each(|k| regimes[k] += regimes[k - 1]);
    Ok(regimes)
}

/// How far each window may stray from its regime's level, as a variance. Windows that are `apart`
/// share no rows.
fn variances(levels: &[f64], errors: &[f64], rows: &[f64], apart: usize) -> Result<Vec<f64>> {
    // An error rises and falls with its own window's luck, so the neighbours' median stands in.
    // Luck does not triple it, so far smaller ones belong to a calmer regime and are passed over.
    let smoothed = |k: usize| {
        let near =
            (k % apart).max(k.saturating_sub(2 * apart))..levels.len().min(k + 2 * apart + 1);
        let variance = |k: usize| errors[k].powi(2) * rows[k];
        let mut near = Vec::from_iter(near.step_by(apart).map(variance));
        near.retain(|other| (9.0 * other).total_cmp(&variance(k)).is_ge());
        (median(&mut near) / rows[k]).max(1e-18)
    };
    let mut variances = collected((0..levels.len()).map(smoothed))?;
    // Real levels also wander from window to window, by more than long windows' errors allow.
    let gap = |k: usize| {
        (levels[k] - levels[k - apart]).abs() / ((variances[k] + variances[k - apart]) / 2.0).sqrt()
    };
    let mut gaps = collected((apart..levels.len()).map(gap))?;
    if gaps.len() >= 5 * apart {
        let scale = (median(&mut gaps) / MEDIAN_GAP).powi(2).max(1.0);
        variances.iter_mut().for_each(|variance| *variance *= scale);
    }
    Ok(variances)
}

fn median(values: &mut [f64]) -> f64 {
    *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}
