//! The times of a series as its owner stores them.

use std::borrow::Cow;
use std::ops::Range;

use visiplex_runtime::{Result, collected, filled};

use crate::series::{difference, gather};

/// The month of a row whose series, up to that row, is not monthly.
pub(crate) const NO_MONTH: i64 = i64::MIN;

/// When the samples were taken. Times must rise.
#[derive(Clone, Debug, Default)]
pub enum Clock<'a> {
    /// One step a row.
    #[default]
    Rows,
    /// Whole numbers, subtracted exactly.
    Ticks(Cow<'a, [i64]>),
    /// Known to their last few bits.
    Real(Cow<'a, [f64]>),
    /// Stamps that count in months if the last row has one, and else in ticks.
    Dates {
        /// The times, as in [`Self::Ticks`].
        ticks: Cow<'a, [i64]>,
        /// The number of each month for as long as the stamps are monthly, and then `i64::MIN`.
        months: Cow<'a, [i64]>,
    },
}

impl Clock<'_> {
    /// The time from row `a` to row `b`.
    #[inline(always)]
    pub fn between(&self, a: usize, b: usize) -> f64 {
        match self {
            Self::Rows => b as f64 - a as f64,
            Self::Ticks(ticks) | Self::Dates { ticks, .. } => difference(ticks[a], ticks[b]),
            Self::Real(times) => times[b] - times[a],
        }
    }

    /// The times of some consecutive rows.
    pub fn slice(&self, rows: Range<usize>) -> Clock<'_> {
        match self {
            Self::Rows => Clock::Rows,
            Self::Ticks(ticks) => Clock::Ticks(ticks[rows].into()),
            Self::Real(times) => Clock::Real(times[rows].into()),
            Self::Dates { ticks, months } => {
                Clock::Dates { ticks: ticks[rows.clone()].into(), months: months[rows].into() }
            }
        }
    }

    /// For each row, the first of its stretch whose time is no earlier than the row's cutoff.
    /// The stretches cover the rows in order, and the cutoffs are of the same type as the times.
    pub fn earliest_rows(&self, cutoffs: &Clock, stretches: &[Range<usize>]) -> Result<Vec<i64>> {
        let too_early = |earlier: usize, row: usize| match (self, cutoffs) {
            (Self::Ticks(ticks), Clock::Ticks(cutoffs)) => ticks[earlier] < cutoffs[row],
            (Self::Real(times), Clock::Real(cutoffs)) => times[earlier] < cutoffs[row],
            _ => false,
        };
        let mut earliest = filled(stretches.last().map_or(0, |rows| rows.end), 0)?;
        for rows in stretches {
            let mut first = rows.start;
            for row in rows.clone() {
                while first < row && too_early(first, row) {
                    first += 1;
                }
                earliest[row] = first as i64;
            }
        }
        Ok(earliest)
    }

    /// The times of some rising rows.
    pub fn gather(&self, rows: &[usize]) -> Result<Clock<'static>> {
        Ok(match self {
            Self::Rows => Clock::Ticks(collected(rows.iter().map(|&row| row as i64))?.into()),
            Self::Ticks(ticks) => Clock::Ticks(gather(ticks, rows)?.into()),
            Self::Real(times) => Clock::Real(gather(times, rows)?.into()),
            Self::Dates { ticks, months } => Clock::Dates {
                ticks: gather(ticks, rows)?.into(),
                months: gather(months, rows)?.into(),
            },
        })
    }
}
