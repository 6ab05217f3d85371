//! The seasons of the baseline, fitted for given cycles whether or not they are clearly there.

use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, collected, filled};

use super::harmonics::{LANES, TERMS, dot, load, store, terms};
use super::seasons::Season;
use crate::stats::{mean, robust_scale};

/// The usual value at each point of the `cycles`, for [`subtract_cycles`]: for each cycle, the
/// time of phase zero and the coefficients. Cycles are lengths in the units of `times`, and NaN is
/// missing. Outliers are clipped, so they hardly move the fit.
pub fn fit_cycles(values: &[f64], times: &[f64], cycles: &[f64], run: Run) -> Result<Vec<f64>> {
    let present = || (0..values.len()).filter(|&row| !values[row].is_nan());
    let (times, mut rest) =
        (collected(present().map(|row| times[row]))?, collected(present().map(|row| values[row]))?);
    if rest.is_empty() {
        return filled(cycles.len() * (TERMS + 1), f64::NAN);
    }
    let centre = mean(&rest);
    rest.iter_mut().for_each(|value| *value -= centre);
    let season = |length: &f64| Season::new(&times, length.recip(), true, run);
    let mut seasons = cycles.iter().map(season).collect::<Result<Vec<_>>>()?;
    let (mut limit, mut clipped) = (f64::INFINITY, filled(rest.len(), 0.0)?);
    for _ in 0..30 {
        run.check()?;
        let clip = |value: f64| value.max(-limit).min(limit);
        clipped.iter_mut().zip(&rest).for_each(|(clipped, &value)| *clipped = clip(value));
        seasons.iter_mut().for_each(|season| season.refit(&times, &mut clipped, run));
        let mut moved = 0.0;
        for (value, left) in rest.iter_mut().zip(&clipped) {
            let change = clip(*value) - left;
            (*value, moved) = (*value - change, change.abs().max(moved));
        }
        limit = 4.0 * robust_scale(&rest);
        if moved <= 0.01 * limit {
            break;
        }
    }
    seasons[0].coefficients[0] += centre;
    collected(
        seasons.iter().flat_map(|season| [season.origin].into_iter().chain(season.coefficients)),
    )
}

/// The anomalies of values at any times.
pub fn subtract_cycles(
    values: &[f64],
    times: &[f64],
    cycles: &[f64],
    fit: &[f64],
    run: Run,
) -> Result<Vec<f64>> {
    let mut anomalies = collected(values.iter().copied())?;
    for (length, [origin, coefficients @ ..]) in
        cycles.iter().zip(fit.as_chunks::<{ TERMS + 1 }>().0)
    {
        run.check()?;
        dispatch!(run.level, simd => for first in (0..times.len()).step_by(LANES) {
            let turns = (load(simd, times, first) - *origin) * length.recip();
            let usual = dot(&terms(turns), coefficients);
            store(load(simd, &anomalies, first) - usual, &mut anomalies, first);
        });
    }
    Ok(anomalies)
}
