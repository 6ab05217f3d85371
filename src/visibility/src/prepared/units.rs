//! The greatest common divisors of whole values and times. They are often far above 1, as with
//! seconds that count in nanoseconds.

use std::ops::Range;

use visiplex_runtime::{Result, Run, pieces};

use super::BLOCK;
use crate::series::{Clock, Series};

/// What divides every difference so far. Zero if there was none.
#[derive(Clone, Debug, Default)]
pub(super) struct CommonDivisors {
    rows: usize,
    first_value: Option<i64>,
    values: u64,
    times: u64,
}

impl CommonDivisors {
    /// Takes in the rows that the series has gained. Returns the units of its values
    /// and of its times.
    pub(super) fn extend(&mut self, series: &Series, run: Run) -> Result<[f64; 2]> {
        let new = self.rows..series.len();
        if series.is_whole() {
            let value = |row| series.whole(row).filter(|_| series.is_present(row));
            self.first_value = self.first_value.or_else(|| new.clone().find_map(value));
            let rise =
                |row| Option::zip(value(row), self.first_value).map_or(0, |(a, b)| a.abs_diff(b));
            self.values = divisor(self.values, new.clone(), rise, run)?;
        }
        if let Clock::Ticks(ticks) = &series.clock {
            self.times = divisor(self.times, new, |row| ticks[row].abs_diff(ticks[0]), run)?;
        }
        self.rows = series.len();
        // Rounded down, since a unit that is too fine only costs time.
        Ok([self.values, self.times].map(|unit| (unit as f64).next_down().max(1.0)))
    }
}

/// The greatest common divisor of `known` and the number of each row.
fn divisor(
    known: u64,
    rows: Range<usize>,
    number: impl Fn(usize) -> u64 + Sync,
    run: Run,
) -> Result<u64> {
    let found = run.map(pieces(rows, BLOCK), |mut rows| {
        let step = |divisor, row| Some(gcd(number(row), divisor)).filter(|&divisor| divisor != 1);
        Ok(rows.try_fold(known, step).unwrap_or(1))
    })?;
    Ok(found.into_iter().fold(known, gcd))
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b > 0 {
        (a, b) = (b, a % b);
    }
    a
}
