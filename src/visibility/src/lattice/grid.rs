//! Times on an even grid, which may have holes, and may be rounded to its last digit.
//!
//! Months as 1850.083, 1850.167 and 1850.25 are 83 or 84 thousandths apart. So a rounded grid has
//! steps of two lengths, one digit apart, and never strays more than a digit from a straight line.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use visiplex_runtime::{Result, Run, pieces};

use super::scan::{CHUNK, Held};
use crate::prepared::ROUNDING;
use crate::series::Clock;

/// Steps of 2 and 3 digits may be one step, rounded. Anything longer spans a hole.
const LONGEST_STEP: f64 = 1.6;
/// A grid must span this many digits before uneven steps are put down to rounding.
const LEAST_SPAN: f64 = 250.0;
/// It needs this many steps too, and as many again for each hole.
const LEAST_STEPS: usize = 3;
/// The digits in a step of whole numbers. Fewer are uneven days or ticks, up to those of a month.
const LEAST_WHOLE_DIGITS: f64 = 32.0;
/// The digits in a step of fractions, unless samples come at a round rate, such as 360 a second.
const LEAST_DIGITS: f64 = 8.0;
/// If a grid with holes shows no rounding within so many rows, its times are exact as they are.
const PATIENCE: usize = 1024;

/// What the times so far are.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(super) enum Evenness {
    Even,
    /// A rounded grid that lacks some points.
    Holed,
    Uneven,
}

/// The even grids that fit the times so far.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct TimeGrid {
    pub evenness: Evenness,
    /// The last row that changed that.
    pub changed: usize,
    refuted: bool,
    rows: usize,
    holes: usize,
    /// The first, the shortest and the longest single step.
    first: f64,
    shortest: f64,
    longest: f64,
    /// The steps so far, and how much longer they took than as many of the first would.
    steps: f64,
    drift: f64,
    /// The rounding of a step between float times.
    noise: f64,
    /// Once steps have two lengths, their difference.
    digit: Option<f64>,
    /// The least and the most drift a step that keep each time within a digit.
    slopes: (f64, f64),
}

impl Default for TimeGrid {
    fn default() -> Self {
        Self {
            evenness: Evenness::Even,
            changed: 0,
            refuted: false,
            rows: 1,
            holes: 0,
            first: 0.0,
            shortest: f64::INFINITY,
            longest: 0.0,
            steps: 0.0,
            drift: 0.0,
            noise: 0.0,
            digit: None,
            slopes: (f64::NEG_INFINITY, f64::INFINITY),
        }
    }
}

impl TimeGrid {
    /// The length of a step.
    pub(super) fn step(&self) -> f64 {
        self.first + self.drift / self.steps
    }

    /// Reads the times that are new.
    pub(super) fn read(&mut self, held: Held, run: Run) -> Result<()> {
        let clock = &held.series.clock;
        let unread = self.rows.saturating_sub(held.dropped).max(1)..held.series.len();
        for rows in pieces(unread, CHUNK) {
            if self.refuted {
                break;
            }
            run.check()?;
            if self.digit.is_none() && self.has_known_steps(clock, rows.start - 1..rows.end) {
                let steps = rows.len() as f64;
                self.steps += steps;
                self.drift += clock.between(rows.start - 1, rows.end - 1) - steps * self.first;
                continue;
            }
            for row in rows {
                if let Clock::Real(times) = clock {
                    self.noise =
                        self.noise.max(ROUNDING * times[row - 1].abs().max(times[row].abs()));
                }
                self.refuted = !self.take(clock.between(row - 1, row), held.dropped + row);
                let evenness = self.judge(held.dropped + row);
                if std::mem::replace(&mut self.evenness, evenness) != evenness {
                    self.changed = held.dropped + row;
                }
                if self.refuted {
                    break;
                }
            }
        }
        self.rows = held.end();
        Ok(())
    }

    /// Whether the steps between some rows all have lengths that were met before.
    fn has_known_steps(&self, clock: &Clock, rows: Range<usize>) -> bool {
        fn all<T: Copy>(times: &[T], fits: impl Fn(T, T) -> bool) -> bool {
            times.iter().zip(&times[1..]).fold(true, |all, (&a, &b)| all & fits(a, b))
        }
        match clock {
            Clock::Ticks(ticks) | Clock::Dates { ticks, .. } if self.steps > 0.0 => {
                all(&ticks[rows], |a, b| b.wrapping_sub(a) == self.first as i64)
            }
            Clock::Real(times) => {
                all(&times[rows], |a, b| (self.shortest <= b - a) & (b - a <= self.longest))
            }
            _ => false,
        }
    }

    /// Takes in the time from one row to the next. False if no grid is left.
    #[inline(always)]
    fn take(&mut self, gap: f64, row: usize) -> bool {
        if self.steps == 0.0 {
            self.first = gap;
        }
        let before = (self.steps, self.drift);
        let steps =
            if gap > LONGEST_STEP * self.shortest { (gap / self.step()).round() } else { 1.0 };
        (self.steps, self.drift) = (self.steps + steps, self.drift + (gap - steps * self.first));
        if self.digit.is_none() && self.holes > 0 && row > PATIENCE {
            return false;
        }
        if steps > 1.0 {
            self.holes += 1;
            if self.holes > 1 + row / 8 {
                return false;
            }
        } else if (gap < self.shortest || gap > self.longest) && !self.widen(gap, before) {
            return false;
        }
        self.narrow((self.steps, self.drift))
    }

    /// Takes in a step of a new length. `before` are the steps and the drift up to it.
    fn widen(&mut self, gap: f64, before: (f64, f64)) -> bool {
        (self.shortest, self.longest) = (self.shortest.min(gap), self.longest.max(gap));
        let spread = self.longest - self.shortest;
        if spread <= self.digit.unwrap_or(0.0) + 2.0 * self.noise {
            return self.digit.is_some() || spread <= self.shortest / 6.0;
        }
        let (digits, doubt) = (self.shortest / spread, 4.0 * self.noise / spread + 1e-9);
        let places = -spread.log10();
        let is_decimal = places > 0.5 && (places - places.round()).abs() <= doubt;
        let least = match is_decimal {
            true if places > 2.5 => 2.0,
            true => LEAST_DIGITS,
            false => LEAST_WHOLE_DIGITS,
        };
        // Years of 365 and 366 days are no rounding either.
        let rounded = (digits - digits.round()).abs() <= digits * doubt
            && digits.round() >= least
            && digits.round() != 365.0;
        let third_length = self.digit.replace(spread).is_some();
        rounded && !third_length && self.narrow((1.0, 0.0)) && self.narrow(before)
    }

    /// Keeps the grids that pass within a digit of a time. False if there are none.
    #[inline(always)]
    fn narrow(&mut self, (steps, drift): (f64, f64)) -> bool {
        let Some(digit) = self.digit else { return true };
        let leeway = digit * (1.0 + 1e-9) + 3.0 * self.noise;
        if drift - leeway > self.slopes.0 * steps {
            self.slopes.0 = (drift - leeway) / steps;
        }
        if drift + leeway < self.slopes.1 * steps {
            self.slopes.1 = (drift + leeway) / steps;
        }
        self.slopes.0 <= self.slopes.1
    }

    #[inline(always)]
    fn judge(&self, row: usize) -> Evenness {
        let is_grid = self.digit.map_or(self.holes == 0, |digit| {
            let long = self.steps * self.first + self.drift >= LEAST_SPAN * digit;
            let fine = self.shortest > (LEAST_DIGITS - 0.5) * digit;
            long && row >= LEAST_STEPS * (1 + self.holes)
                && (fine || (self.holes == 0 && self.has_round_rate()))
        });
        match (is_grid && !self.refuted, self.holes) {
            (false, _) => Evenness::Uneven,
            (true, 0) => Evenness::Even,
            (true, _) => Evenness::Holed,
        }
    }

    /// Whether a grid that fits has a multiple of 20 or 32 steps in one unit of time.
    fn has_round_rate(&self) -> bool {
        let [slowest, fastest] = [self.slopes.1, self.slopes.0].map(|s| (self.first + s).recip());
        [20.0, 32.0].iter().any(|unit| (slowest / unit).ceil() * unit <= fastest)
    }
}
