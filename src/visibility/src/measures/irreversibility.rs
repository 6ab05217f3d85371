//! How far the future degrees' law lies from the past degrees' (Lacasa et al., 2012), and whether
//! surrogates lie as far.

use visiplex_runtime::{Result, Run, collected, filled};

use super::distribution::Distribution;
use super::transforms::heights;
use crate::degrees::degrees;
use crate::rule::{Direction, Rule};
use crate::series::{Series, Values};

/// Samples of surrogates that one thread takes at a time.
const TASK: usize = 1 << 16;

/// The irreversibility of a snapped series, from its degrees alone.
fn irreversibility(series: &Series, rule: &Rule, run: Run) -> Result<f64> {
    let (mut both, mut future) = (filled(series.len(), 0)?, filled(series.len(), 0)?);
    degrees(series, rule, Direction::Both, run, &mut both)?;
    degrees(series, rule, Direction::Future, run, &mut future)?;
    let sides = both.iter().zip(&future).map(|(&all, &later)| [all - later, later]);
    of_sides(sides.map(|side| side.map(|degree| degree as usize)), series.missing())
}

/// From the past and the future degree of each row.
pub(super) fn of_sides(sides: impl Iterator<Item = [usize; 2]>, missing: usize) -> Result<f64> {
    let [past, future] = Distribution::each_of(sides, missing)?;
    Ok(future.divergence_from(&past))
}

/// Measures the surrogates of one series. They keep its times and its gaps.
pub struct SurrogateTest<'a> {
    series: Series<'a>,
    rule: &'a Rule<'a>,
    /// The values that are present.
    pub values: Vec<f64>,
}

impl<'a> SurrogateTest<'a> {
    /// Restores the series' ties first, so that its surrogates do not depend on its units.
    pub fn new(series: &'a Series, rule: &'a Rule, run: Run) -> Result<Self> {
        let series = series.snapped(rule.kind, run)?;
        let mut values = heights(&series)?;
        values.retain(|value| !value.is_nan());
        Ok(Self { series, rule, values })
    }

    /// The number of nodes, the series' irreversibility, the mean of that of its surrogates, and
    /// how many of those reach it. `rearrange(seed, values)` makes a surrogate.
    pub fn against(
        &self,
        seeds: &[u64],
        rearrange: impl Fn(&u64, &mut [f64]) + Sync,
        run: Run,
    ) -> Result<[f64; 4]> {
        let observed = irreversibility(&self.series, self.rule, run)?;
        let found = run.map(seeds.chunks(TASK.div_ceil(self.series.len().max(1))), |seeds| {
            let (mut values, mut sum, mut reached) = (filled(self.values.len(), 0.0)?, 0.0, 0);
            for seed in seeds {
                values.copy_from_slice(&self.values);
                rearrange(seed, &mut values);
                let own = irreversibility(&self.with_values(&values)?, self.rule, run)?;
                (sum, reached) = (sum + own, reached + u32::from(own >= observed));
            }
            Ok((sum, reached))
        })?;
        let chance = found.iter().map(|some| some.0).sum::<f64>() / seeds.len() as f64;
        let reached: u32 = found.iter().map(|some| some.1).sum();
        Ok([self.values.len() as f64, observed, chance, reached.into()])
    }

    fn with_values<'b>(&'b self, values: &'b [f64]) -> Result<Series<'b>> {
        let (rows, mut rest) = (0..self.series.len(), values.iter().copied());
        let values = if values.len() == rows.len() {
            values.into()
        } else {
            let value = |row| self.series.is_present(row).then(|| rest.next()).flatten();
            collected(rows.clone().map(value).map(|value| value.unwrap_or(f64::NAN)))?.into()
        };
        Ok(Series { clock: self.series.clock.slice(rows), ..Values::Doubles(values).into() })
    }
}
