//! Tells whether times are an even grid, perhaps rounded to their last digit.

use std::ops::Range;

use visiplex_runtime::{Error, Result};

use crate::series::Clock;

/// A grid must span this many last digits before uneven steps are put down to rounding.
const LEAST_SPAN: f64 = 250.0;
/// Nor are they with fewer rows than this.
const LEAST_ROWS: usize = 4;

/// Steps that are checked together.
const TOGETHER: usize = 256;

/// What the times read so far say about their spacing.
#[derive(Clone, Debug)]
pub(crate) struct Cadence {
    rows: usize,
    shortest: f64,
    longest: f64,
    /// The steps of the even grids that lie within one last digit of every time.
    fitting: (f64, f64),
    /// The error of one step, for float times.
    noise: f64,
}

impl Default for Cadence {
    fn default() -> Self {
        let (shortest, fitting) = (f64::INFINITY, (0.0, f64::INFINITY));
        Self { rows: 1, shortest, longest: 0.0, fitting, noise: 0.0 }
    }
}

impl Cadence {
    /// Reads the times up to row `len`, and says whether all of them are even.
    pub(crate) fn read(&mut self, clock: &Clock, len: usize) -> Result<bool> {
        if len < 2 || matches!(clock, Clock::Rows) {
            return Ok(true);
        }
        let span = clock.between(0, len - 1);
        if !span.is_finite() {
            return Err(Error::Input("times must span less than 1.8e308. Rescale them.".into()));
        }
        if let Clock::Real(times) = clock {
            self.noise = 2.0 * f64::EPSILON * times[0].abs().max(times[len - 1].abs());
        }
        while self.rows < len && self.fitting.0 <= self.fitting.1 {
            let rows = self.rows..len.min(self.rows + TOGETHER);
            if self.digit().is_none() && self.has_no_news(clock, rows.start - 1..rows.end) {
                self.rows = rows.end;
            }
            while self.rows < rows.end && self.fitting.0 <= self.fitting.1 {
                self.take(clock);
            }
        }
        let Some(digit) = self.digit() else { return Ok(true) };
        let digits_a_step = self.shortest / digit;
        let slack = digits_a_step * 4.0 * self.noise / digit + 1e-9;
        Ok(self.fitting.0 <= self.fitting.1
            && (digits_a_step - digits_a_step.round()).abs() <= slack
            && len >= LEAST_ROWS
            && span >= LEAST_SPAN * digit)
    }

    /// Whether the steps between some rows all have lengths that were met before.
    fn has_no_news(&self, clock: &Clock, rows: Range<usize>) -> bool {
        fn all<T: Copy>(times: &[T], fits: impl Fn(T, T) -> bool) -> bool {
            times.iter().zip(&times[1..]).fold(true, |all, (&a, &b)| all & fits(a, b))
        }
        match clock {
            Clock::Ticks(ticks) if self.rows > 1 => {
                let step = ticks[1].wrapping_sub(ticks[0]);
                all(&ticks[rows], |a, b| b.wrapping_sub(a) == step)
            }
            Clock::Real(times) => {
                all(&times[rows], |a, b| (self.shortest <= b - a) & (b - a <= self.longest))
            }
            _ => false,
        }
    }

    /// The size of the last digit: rounded steps take two lengths, one digit apart.
    #[inline(always)]
    fn digit(&self) -> Option<f64> {
        Some(self.longest - self.shortest).filter(|&digit| digit > 2.0 * self.noise)
    }

    #[inline(always)]
    fn take(&mut self, clock: &Clock) {
        let row = self.rows;
        self.rows += 1;
        let step = clock.between(row - 1, row);
        if step < self.shortest || step > self.longest {
            let before = self.digit();
            (self.shortest, self.longest) = (self.shortest.min(step), self.longest.max(step));
            let Some(digit) = self.digit() else { return };
            let third_length = before.is_some_and(|before| digit > before + 2.0 * self.noise);
            // One step of twice the length is a missing row.
            if third_length || self.shortest < 1.5 * digit {
                self.fitting = (f64::INFINITY, 0.0);
            } else if before.is_none() {
                (1..row).for_each(|earlier| self.narrow(clock, earlier, digit));
            }
        }
        if let Some(digit) = self.digit() {
            self.narrow(clock, row, digit);
        }
    }

    #[inline(always)]
    fn narrow(&mut self, clock: &Clock, row: usize, digit: f64) {
        let (elapsed, steps) = (clock.between(0, row), row as f64);
        let leeway = digit + 3.0 * self.noise + f64::EPSILON * elapsed;
        if elapsed - leeway > self.fitting.0 * steps {
            self.fitting.0 = (elapsed - leeway) / steps;
        }
        if elapsed + leeway < self.fitting.1 * steps {
            self.fitting.1 = (elapsed + leeway) / steps;
        }
    }
}
