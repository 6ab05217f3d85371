//! Finds a day, week or year that shows in the degrees of the layers.
//!
//! Series that merely share a clock have high degrees at the same hours. Rotations by whole cycles
//! keep that in the chance level, where it belongs.

use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, collected, filled};

use crate::{MISSING, scattered};

/// The cycles that are tried, in days.
const PERIODS: [f64; 3] = [1.0, 7.0, 365.2425];
/// The standard errors by which ln F must exceed zero. Noise passes about once in 200 times.
const EVIDENCE: f64 = 2.3;

/// The times of the rows on the wall clock.
#[derive(Clone, Copy)]
pub struct Calendar<'a> {
    /// One time a row.
    pub ticks: &'a [i64],
    /// The ticks in a day.
    pub day: f64,
}

/// The rows, grouped by their phase in a cycle.
pub struct Cycle {
    rows: Vec<u32>,
    /// Where the rows of each phase start, and then their number.
    starts: Vec<usize>,
    /// The rows that a phase has, on average.
    pub(crate) repeats: usize,
}

/// How well the mean at each phase fits a series.
struct Fit {
    means: usize,
    unexplained: f64,
}

impl Cycle {
    /// The longest cycle that explains the mean degree of a row better than the shorter ones do,
    /// by the F test.
    pub fn find(sequences: &[&[i32]], calendar: Calendar, run: Run) -> Result<Option<Self>> {
        let ticks = calendar.ticks;
        let [first, .., last] = *ticks else { return Ok(None) };
        let (span, step) = (last as f64 - first as f64, usual_step(ticks));
        let periods =
            PERIODS.map(|days| (days * calendar.day, (days * calendar.day / step).round()));
        let fits = |&(period, phases): &(f64, f64)| {
            span >= 1.5 * period && (2.0..8.0 * ticks.len() as f64).contains(&phases)
        };
        if !periods.iter().any(fits) {
            return Ok(None);
        }
        let degrees = dispatch!(run.level, _simd => mean_degrees(sequences, ticks.len(), run))?;
        let (mut best, mut found) = (Fit::of(&degrees, std::iter::repeat(0), 1)?, None);
        for (period, phases) in periods.into_iter().filter(fits) {
            run.check()?;
            // The first row lies in the middle of its phase, so that a little jitter is harmless.
            let phase = |&tick: &i64| {
                let turns = tick.wrapping_sub(first) as f64 * (1.0 / period) + 0.5 / phases;
                ((turns - turns as i64 as f64) * phases) as u32
            };
            let of_rows = collected(ticks.iter().map(phase))?;
            let fit = Fit::of(&degrees, of_rows.iter().copied(), phases as usize + 1)?;
            if fit.improves_on(&best, ticks.len()) {
                (best, found) = (fit, Some(of_rows));
            }
        }
        found.map(|of_rows| Self::from_phases(&of_rows)).transpose()
    }

    fn from_phases(phases: &[u32]) -> Result<Self> {
        let mut starts = filled(phases.iter().max().map_or(0, |&last| last as usize) + 2, 0)?;
        phases.iter().for_each(|&phase| starts[phase as usize] += 1);
        (1..starts.len()).for_each(|phase| starts[phase] += starts[phase - 1]);
        let mut rows = filled(phases.len(), 0)?;
        for (row, &phase) in phases.iter().enumerate().rev() {
            starts[phase as usize] -= 1;
            rows[starts[phase as usize]] = row as u32;
        }
        starts.dedup();
        Ok(Self { repeats: rows.len() / (starts.len() - 1), rows, starts })
    }

    /// The rising rows of each phase.
    pub(crate) fn phases(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.starts.windows(2).map(|ends| &self.rows[ends[0]..ends[1]])
    }
}

impl Fit {
    fn of(values: &[f32], phases: impl Iterator<Item = u32>, count: usize) -> Result<Self> {
        let (mut totals, mut squares) = (filled(count, (0.0, 0.0))?, 0.0);
        for (&value, phase) in values.iter().zip(phases) {
            let (total, value) = (&mut totals[phase as usize], f64::from(value));
            *total = (total.0 + value, total.1 + 1.0);
            squares += value * value;
        }
        totals.retain(|&(_, rows)| rows > 0.0);
        let explained: f64 = totals.iter().map(|(sum, rows)| sum * sum / rows).sum();
        Ok(Self { means: totals.len(), unexplained: (squares - explained).max(1e-9 * squares) })
    }

    fn improves_on(&self, simpler: &Self, rows: usize) -> bool {
        let (added, left) = (self.means as f64 - simpler.means as f64, (rows - self.means) as f64);
        let ratio = (simpler.unexplained - self.unexplained) / added / (self.unexplained / left);
        added > 0.0 && ratio.ln() > EVIDENCE * (2.0 / added + 2.0 / left).sqrt()
    }
}

/// The median of some steps from row to row.
fn usual_step(ticks: &[i64]) -> f64 {
    let mut steps: [_; 31] = std::array::from_fn(|number| {
        let row = (scattered(number) * (ticks.len() - 1) as f64) as usize;
        ticks[row + 1].abs_diff(ticks[row])
    });
    *steps.select_nth_unstable(15).1 as f64
}

#[inline(always)]
fn mean_degrees(sequences: &[&[i32]], rows: usize, run: Run) -> Result<Vec<f32>> {
    let (mut sums, mut counts) = (filled(rows, 0f32)?, filled(rows, 0f32)?);
    for sequence in sequences {
        run.check()?;
        for ((sum, count), &degree) in sums.iter_mut().zip(&mut counts).zip(*sequence) {
            *sum += degree as f32;
            *count += f32::from(u8::from(degree != MISSING));
        }
    }
    sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum /= count.max(1.0));
    Ok(sums)
}
