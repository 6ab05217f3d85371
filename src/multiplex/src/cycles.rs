//! Finds a day, week or year that the series share.
//!
//! Series that merely share a clock have high degrees at the same hours. Rotations by whole cycles
//! keep that in the chance level, where it belongs.

use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, collected, filled, pieces, sum_pairs};
use visiplex_visibility::Series;

use crate::dependence::order_by_content;
use crate::stale::directions;
use crate::{MISSING, scattered};

/// The cycles that are tried, in days.
const PERIODS: [f64; 3] = [1.0, 7.0, 365.2425];
/// The standard errors by which ln F must exceed zero. Noise passes about once in 200 times.
const EVIDENCE: f64 = 2.3;
/// Rises and falls are compared between so many parts of a cycle, which in a week are its days.
const PARTS: f64 = 7.0;
/// Higher degrees count as this one, or a few hubs would drown the cycle.
const HIGH_DEGREE: i32 = 12;
/// Rises and falls are counted in about this many values, and in two series at least.
const SAMPLE: usize = 1 << 15;

/// The times of the rows on the wall clock.
#[derive(Clone, Copy)]
pub struct Calendar<'a> {
    /// One time a row.
    pub ticks: &'a [i64],
    /// The ticks in a day.
    pub day: f64,
}

/// A cycle that was found.
pub struct Phases {
    /// The phase of each row.
    pub of_rows: Vec<u32>,
    /// Whether the values rise and fall with it. If not, it shows only in the degrees.
    pub in_values: bool,
}

/// The rows, grouped by their phase in a cycle.
pub struct Cycle {
    rows: Vec<u32>,
    /// Where the rows of each phase start, and then their number.
    starts: Vec<usize>,
    /// The rows that a phase has, on average.
    pub(crate) repeats: usize,
    /// The rows at either end of each phase that are not rotated. If the values follow the cycle, a
    /// node sees as far as the next crest, so the first and the last cycle have degrees of their own.
    pub(crate) pinned: usize,
}

/// A value for each row, counted from the first so that a constant sums to zero.
struct Signal {
    values: Vec<f32>,
    squares: f64,
}

/// How well the mean at each phase fits a signal.
struct Fit {
    means: Vec<f64>,
    /// The phases that have a row.
    parameters: usize,
    unexplained: f64,
}

impl Phases {
    /// The longest cycle that passes an F test: on whether the series rise or fall, or on whether
    /// it explains their mean degree better than the shorter cycles do.
    pub fn find<'a>(
        series: impl Fn(usize) -> Result<Series<'a>>,
        degrees: &[&[i32]],
        calendar: Calendar,
        run: Run,
    ) -> Result<Option<Self>> {
        let (ticks, rows) = (calendar.ticks, calendar.ticks.len());
        let [first, .., last] = *ticks else { return Ok(None) };
        let (span, step) = (last as f64 - first as f64, usual_step(ticks));
        let fits = |days: &f64| {
            let period = days * calendar.day;
            span >= 1.5 * period && (1.5..8.0 * rows as f64).contains(&(period / step))
        };
        if !PERIODS.iter().any(fits) {
            return Ok(None);
        }
        let sample = order_by_content(degrees).into_iter().take((SAMPLE / rows).max(2));
        let (rises, degrees) = dispatch!(run.level, _simd => {
            let rises = Signal::new(net_rises(sample.map(series), rows)?);
            Ok((rises, Signal::new(mean_degrees(degrees, rows, run)?)))
        })?;
        let (steady, mut best, mut found) = (rises.flat()?, degrees.flat()?, None::<Self>);
        for days in PERIODS.into_iter().filter(fits) {
            run.check()?;
            // A year of 52 weeks keeps a shorter cycle too.
            let period = calendar.day * if found.is_some() { days.min(364.0) } else { days };
            let count = (period / step).round();
            // The first row lies in the middle of its phase, so that a little jitter is harmless.
            let phase = |&tick: &i64| {
                let turns = tick.wrapping_sub(first) as f64 * (1.0 / period) + 0.5 / count;
                ((turns - turns as i64 as f64) * count) as u32
            };
            let of_rows = collected(ticks.iter().map(phase))?;
            // For each phase: its rows, and the sums of their rises and of their degrees.
            let mut phases = filled(count as usize + 1, [0.0; 3])?;
            for ((&phase, &rise), &degree) in of_rows.iter().zip(&rises.values).zip(&degrees.values)
            {
                let [rows, rises, degrees] = &mut phases[phase as usize];
                (*rows, *rises, *degrees) =
                    (*rows + 1.0, *rises + f64::from(rise), *degrees + f64::from(degree));
            }
            let part_of = |phase: u32| (f64::from(phase) * (PARTS / count)) as u32;
            let mut parts = [[0.0; 2]; PARTS as usize + 1];
            for (part, &[rows, rises, _]) in (0..).map(part_of).zip(&phases) {
                let [all_rows, all_rises] = &mut parts[part as usize];
                (*all_rows, *all_rises) = (*all_rows + rows, *all_rises + rises);
            }
            let of_parts = of_rows.iter().map(|&phase| part_of(phase));
            let in_values = rises.fit(parts.into_iter())?.improves_on(&steady, &rises, of_parts);
            let fit = degrees.fit(phases.iter().map(|&[rows, _, degrees]| [rows, degrees]))?;
            if in_values || fit.improves_on(&best, &degrees, of_rows.iter().copied()) {
                let in_values = in_values || found.is_some_and(|shorter| shorter.in_values);
                (best, found) = (fit, Some(Self { of_rows, in_values }));
            }
        }
        Ok(found)
    }
}

impl Cycle {
    /// From the fields of [`Phases`].
    pub fn new(phases: &[u32], in_values: bool) -> Result<Self> {
        let mut starts = filled(phases.iter().max().map_or(0, |&last| last as usize) + 2, 0)?;
        phases.iter().for_each(|&phase| starts[phase as usize] += 1);
        (1..starts.len()).for_each(|phase| starts[phase] += starts[phase - 1]);
        let mut rows = filled(phases.len(), 0)?;
        for (row, &phase) in phases.iter().enumerate().rev() {
            starts[phase as usize] -= 1;
            rows[starts[phase as usize]] = row as u32;
        }
        starts.dedup();
        Ok(Self {
            repeats: rows.len() / (starts.len() - 1),
            rows,
            starts,
            pinned: in_values.into(),
        })
    }

    /// The rising rows of each phase.
    pub(crate) fn phases(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.starts.windows(2).map(|ends| &self.rows[ends[0]..ends[1]])
    }
}

impl Signal {
    #[inline(always)]
    fn new(mut values: Vec<f32>) -> Self {
        let first = values[0];
        values.iter_mut().for_each(|value| *value -= first);
        Self { squares: sum_pairs(&values, &values, |a, b| f64::from(a) * f64::from(b)), values }
    }

    /// The fit of one mean.
    fn flat(&self) -> Result<Fit> {
        let sum = sum_pairs(&self.values, &self.values, |value, _| value.into());
        self.fit([[self.values.len() as f64, sum]].into_iter())
    }

    /// From the rows of each phase and the sum of their values.
    fn fit(&self, phases: impl Iterator<Item = [f64; 2]> + Clone) -> Result<Fit> {
        let means = collected(phases.clone().map(|[rows, sum]| sum / rows.max(1.0)))?;
        let explained: f64 = phases.clone().zip(&means).map(|([_, sum], mean)| sum * mean).sum();
        // The floor keeps the rounding of an exact fit from passing for evidence.
        let unexplained = (self.squares - explained).max(1e-9 * (1.0 + self.squares));
        Ok(Fit { means, parameters: phases.filter(|[rows, _]| *rows > 0.0).count(), unexplained })
    }
}

impl Fit {
    /// `phases` has that of each row.
    fn improves_on(
        &self,
        simpler: &Self,
        signal: &Signal,
        phases: impl Iterator<Item = u32>,
    ) -> bool {
        let added = self.parameters as f64 - simpler.parameters as f64;
        let left = (signal.values.len() - self.parameters) as f64;
        let ratio = (simpler.unexplained - self.unexplained) / added / (self.unexplained / left);
        let passes = |ratio: f64| ratio.ln() > EVIDENCE * (2.0 / added + 2.0 / left).sqrt();
        added > 0.0 && passes(ratio) && passes(ratio / self.inflation(signal, phases))
    }

    /// By how much the memory of the residuals inflates F.
    fn inflation(&self, signal: &Signal, phases: impl Iterator<Item = u32>) -> f64 {
        let (mut products, mut before) = (0.0, 0.0);
        for (&value, phase) in signal.values.iter().zip(phases) {
            let residual = f64::from(value) - self.means[phase as usize];
            (products, before) = (products + residual * before, residual);
        }
        ((self.unexplained + products) / (self.unexplained - products)).max(1.0)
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

/// For each row, the series that rose less those that fell.
#[inline(always)]
fn net_rises<'a>(
    series: impl Iterator<Item = Result<Series<'a>>>,
    rows: usize,
) -> Result<Vec<f32>> {
    let mut rises = filled(rows, 0.0)?;
    for series in series {
        rises.iter_mut().zip(directions(&series?)?).for_each(|(sum, way)| *sum += f32::from(way));
    }
    Ok(rises)
}

#[inline(always)]
fn mean_degrees(sequences: &[&[i32]], rows: usize, run: Run) -> Result<Vec<f32>> {
    // A word holds both totals for so many layers, and a piece of words stays in the fastest cache.
    const LAYERS: usize = u16::MAX as usize / HIGH_DEGREE as usize;
    const PIECE: usize = 4096;
    let (mut sums, mut counts) = (filled(rows, 0f32)?, filled(rows, 0f32)?);
    let mut words = filled(rows.min(PIECE), 0u32)?;
    for piece in pieces(0..rows, PIECE) {
        for sequences in sequences.chunks(LAYERS) {
            run.check()?;
            for sequence in sequences {
                for (word, &degree) in words.iter_mut().zip(&sequence[piece.clone()]) {
                    *word += degree.min(HIGH_DEGREE) as u32 | u32::from(degree != MISSING) << 16;
                }
            }
            let totals = sums[piece.clone()].iter_mut().zip(&mut counts[piece.clone()]);
            for ((sum, count), word) in totals.zip(&mut words) {
                *sum += f32::from(*word as u16);
                *count += f32::from((std::mem::take(word) >> 16) as u16);
            }
        }
    }
    sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum /= count.max(1.0));
    Ok(sums)
}
