//! When the samples were taken, where they break off, and how many rows are absent.

use visiplex_runtime::{Result, collected};
use visiplex_visibility::Clock;

use crate::stats::{median, quantile};
use crate::{Span, push};

/// A gap is long if it exceeds this many times the upper quartile of the steps.
const LONG_GAP: f64 = 10.01;

pub struct Timeline {
    /// From the first sample, in usual steps.
    pub times: Vec<f64>,
    /// The usual step, on the series' own clock.
    pub step: f64,
    /// The first sample after each long gap.
    pub breaks: Vec<usize>,
}

impl Timeline {
    /// `row` gives the row of each of the `len` samples.
    pub fn new(clock: &Clock, len: usize, row: impl Fn(usize) -> usize) -> Result<Self> {
        let mut steps = some_steps(len, |at| clock.between(row(at), row(at + 1)));
        let Some(upper) = quantile(&steps, 0.75)? else {
            return Ok(Self { times: vec![0.0; len], step: 1.0, breaks: Vec::new() });
        };
        let (step, first) = (median(&mut steps), row(0));
        let times = collected((0..len).map(|at| clock.between(first, row(at)) / step))?;
        let (long, mut breaks) = (LONG_GAP * upper / step, Vec::new());
        for at in (1..len).filter(|&at| times[at] - times[at - 1] > long) {
            push(&mut breaks, at)?;
        }
        Ok(Self { times, step, breaks })
    }

    /// The samples around one that no long gap parts from it.
    pub fn unbroken(&self, at: usize) -> Span {
        let next = self.breaks.partition_point(|&first| first <= at);
        let start = next.checked_sub(1).map_or(0, |last| self.breaks[last]);
        start..self.breaks.get(next).copied().unwrap_or(self.times.len())
    }

    /// All such stretches, in order.
    pub fn stretches(&self) -> impl Iterator<Item = Span> {
        let ends = self.breaks.iter().copied().chain([self.times.len()]);
        [0].into_iter().chain(self.breaks.iter().copied()).zip(ends).map(|(start, end)| start..end)
    }
}

/// Enough steps for a median. Multiples of the golden ratio keep time with no weekly pattern.
fn some_steps(len: usize, step_after: impl Fn(usize) -> f64) -> Vec<f64> {
    const ENOUGH: usize = 255;
    let steps = len.saturating_sub(1);
    let scattered = |k: usize| ((k as f64 * 0.618_033_988_749_895).fract() * steps as f64) as usize;
    (0..steps.min(ENOUGH))
        .map(|k| step_after(if steps > ENOUGH { scattered(k) } else { k }))
        .collect()
}

/// How many rows a regular record lacks. An irregular one lacks none. If some weekday never has a
/// row, as in a market, then gaps under a week are closing times. `day` is a day on this clock.
pub fn absent_rows(clock: &Clock, rows: usize, day: Option<f64>) -> usize {
    if rows < 3 || matches!(clock, Clock::Rows) {
        return 0;
    }
    let step = median(&mut some_steps(rows, |row| clock.between(row, row + 1)));
    let week = day.map_or(f64::INFINITY, |day| 7.0 * day / step);
    let (mut irregular, mut in_short_gaps, mut in_long_gaps) = (0, 0.0, 0.0);
    let mut weekdays_in_gaps = [0.0; 7];
    for row in 1..rows {
        let steps = clock.between(row - 1, row) / step;
        if (steps - 1.0).abs() < 0.01 {
            continue;
        }
        irregular += usize::from((steps - steps.round()).abs() > 0.01 || steps < 1.0);
        let lacking = (steps.round() - 1.0).max(0.0);
        if steps >= week {
            in_long_gaps += lacking;
            continue;
        }
        in_short_gaps += lacking;
        if steps > week / 7.0 {
            let middle = (clock.between(0, row) / step - steps / 2.0) / week;
            weekdays_in_gaps[(middle.fract() * 7.0) as usize] += 1.0;
        }
    }
    // Weekends are gaps of over a day, centred on one weekday or the next, in most weeks.
    let weeks = (clock.between(0, rows - 1) / step - in_long_gaps) / week;
    let weekends = (0..7).map(|day| weekdays_in_gaps[day] + weekdays_in_gaps[(day + 1) % 7]);
    let closes = weekends.fold(0.0, f64::max) >= (0.8 * weeks).floor().max(1.0) && weeks > 1.0;
    match (10 * irregular > rows, closes) {
        (true, _) => 0,
        (false, true) => in_long_gaps as usize,
        (false, false) => (in_long_gaps + in_short_gaps) as usize,
    }
}
