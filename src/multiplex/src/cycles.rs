//! Finds a day, week or year that the series share.
//!
//! Series that merely share a clock have high degrees at the same hours. Rotations by whole cycles
//! keep that in the chance level, where it belongs.

use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, collected, filled};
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

/// How well the mean at each phase fits a series.
struct Fit {
    means: usize,
    unexplained: f64,
    /// By how much the memory of the residuals inflates F.
    inflation: f64,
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
        let rises = net_rises(sample.map(series), rows)?;
        let degrees = dispatch!(run.level, _simd => mean_degrees(degrees, rows, run))?;
        let flat = |values| Fit::of(values, std::iter::repeat(0), 1);
        let (steady, mut best, mut found) = (flat(&rises)?, flat(&degrees)?, None::<Self>);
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
            let parts = of_rows.iter().map(|&phase| (f64::from(phase) * (PARTS / count)) as u32);
            let in_values = Fit::of(&rises, parts, PARTS as usize + 1)?.improves_on(&steady, rows);
            let fit = Fit::of(&degrees, of_rows.iter().copied(), count as usize + 1)?;
            if in_values || fit.improves_on(&best, rows) {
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

impl Fit {
    fn of(values: &[f32], phases: impl Iterator<Item = u32> + Clone, count: usize) -> Result<Self> {
        let mut means = filled(count, [0.0; 2])?;
        for (&value, phase) in values.iter().zip(phases.clone()) {
            let [sum, rows] = &mut means[phase as usize];
            (*sum, *rows) = (*sum + f64::from(value), *rows + 1.0);
        }
        means.iter_mut().for_each(|[sum, rows]| *sum /= rows.max(1.0));
        let (mut squares, mut products, mut before) = (1e-9, 0.0, 0.0);
        for (&value, phase) in values.iter().zip(phases) {
            let residual = f64::from(value) - means[phase as usize][0];
            (squares, products) = (squares + residual * residual, products + residual * before);
            before = residual;
        }
        Ok(Self {
            means: means.iter().filter(|[_, rows]| *rows > 0.0).count(),
            unexplained: squares,
            inflation: ((squares + products) / (squares - products)).max(1.0),
        })
    }

    fn improves_on(&self, simpler: &Self, rows: usize) -> bool {
        let (added, left) = (self.means as f64 - simpler.means as f64, (rows - self.means) as f64);
        let ratio = (simpler.unexplained - self.unexplained) / added / (self.unexplained / left);
        added > 0.0 && (ratio / self.inflation).ln() > EVIDENCE * (2.0 / added + 2.0 / left).sqrt()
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
    let (mut sums, mut counts) = (filled(rows, 0f32)?, filled(rows, 0f32)?);
    for sequence in sequences {
        run.check()?;
        for ((sum, count), &degree) in sums.iter_mut().zip(&mut counts).zip(*sequence) {
            *sum += degree.min(HIGH_DEGREE) as f32;
            *count += f32::from(u8::from(degree != MISSING));
        }
    }
    sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum /= count.max(1.0));
    Ok(sums)
}
