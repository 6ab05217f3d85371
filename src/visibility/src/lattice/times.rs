//! Times as whole steps: those of a grid, or of the lattice that float times lie on.

use std::borrow::Cow;

use fearless_simd::dispatch;
use serde::{Deserialize, Serialize};
use visiplex_runtime::{Error, Result, Run, pieces, resize};

use super::Lattice;
use super::grid::{Evenness, TimeGrid};
use super::scan::Held;
use super::values::ValueSearch;
use crate::clock::{Clock, NO_MONTH};
use crate::rule::Kind;
use crate::series::{EXACT_BELOW, Series, Values};

/// Rows that are counted between two looks at the stop flag.
const BLOCK: usize = 16384;

/// How the natural graph places its samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub(super) enum Placing {
    #[default]
    Times,
    Rows,
    Months,
    /// By the ticks of the search.
    Steps,
}

/// The search for the lattice of some times.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(super) struct TimeSearch {
    grid: TimeGrid,
    floats: Option<Box<ValueSearch>>,
    /// The whole steps of the rows that are held, as they have been since the row `counted_since`.
    ticks: Vec<i64>,
    counted_since: usize,
    /// A row that the lattice puts at the same step as the one before it.
    collision: Option<usize>,
}

impl TimeSearch {
    /// The placing, and the last row that changed it.
    pub(super) fn read(&mut self, held: Held, run: Run) -> Result<(Placing, usize)> {
        let (clock, len) = (&held.series.clock, held.series.len());
        if len < 2 || matches!(clock, Clock::Rows) {
            return Ok((Placing::Rows, 0));
        }
        if !clock.between(0, len - 1).is_finite() {
            return Err(Error::Input("times must span less than 1.8e308. Rescale them.".into()));
        }
        let mut changed = 0;
        if let Clock::Dates { months, .. } = clock {
            match months.partition_point(|&month| month != NO_MONTH) {
                0 => {}
                monthly if monthly == len => return Ok((Placing::Months, 0)),
                monthly => changed = held.dropped + monthly,
            }
        }
        self.grid.read(held, run)?;
        let changed = changed.max(self.grid.changed);
        match (self.grid.evenness, clock) {
            (Evenness::Even, _) => Ok((Placing::Rows, changed)),
            (Evenness::Holed, _) => {
                let scale = self.grid.step().recip();
                self.count(held, changed, run, |row, before| match row {
                    0 => 0.0,
                    _ => before + (clock.between(row - 1, row) * scale).round_ties_even(),
                })
            }
            (Evenness::Uneven, Clock::Real(times)) => match self.lattice(times, held, run)? {
                (None, row) => Ok((Placing::Times, changed.max(row))),
                (Some(lattice), last) => {
                    self.count(held, changed.max(last), run, |row, _| lattice.steps(times[row]))
                }
            },
            (Evenness::Uneven, _) => Ok((Placing::Times, changed)),
        }
    }

    /// The ticks of the last call that placed samples by steps.
    pub(super) fn ticks(&self) -> Cow<'_, [i64]> {
        self.ticks[..].into()
    }

    pub(super) fn into_ticks(self) -> Vec<i64> {
        self.ticks
    }

    /// Reads all that a later call could need of the rows that are held.
    pub(super) fn catch_up(&mut self, held: Held, run: Run) -> Result<()> {
        self.ticks.clear();
        if !matches!(held.series.clock, Clock::Rows) {
            self.grid.read(held, run)?;
        }
        if let Clock::Real(times) = &held.series.clock {
            let series = &Series::from(Values::Doubles(times[..].into()));
            self.floats.get_or_insert_default().catch_up(Held { series, ..held }, run)?;
        }
        Ok(())
    }

    /// A copy without the ticks.
    pub(super) fn checkpoint(&self) -> Self {
        Self { grid: self.grid.clone(), floats: self.floats.clone(), ticks: Vec::new(), ..*self }
    }

    fn lattice(&mut self, times: &[f64], held: Held, run: Run) -> Result<(Option<Lattice>, usize)> {
        let series = &Series::from(Values::Doubles(times.into()));
        self.floats.get_or_insert_default().read(Held { series, ..held }, Kind::Natural, run)
    }

    /// Brings the ticks up to date. `steps` takes a row and the steps of the one before it.
    fn count(
        &mut self,
        held: Held,
        changed: usize,
        run: Run,
        steps: impl Fn(usize, f64) -> f64,
    ) -> Result<(Placing, usize)> {
        if std::mem::replace(&mut self.counted_since, changed) != changed {
            (self.ticks, self.collision) = (Vec::new(), None);
        }
        for rows in pieces(self.ticks.len()..held.series.len(), BLOCK) {
            if self.collision.is_some() {
                break;
            }
            run.check()?;
            let mut before = self.ticks.last().map_or(-EXACT_BELOW, |&tick| tick as f64);
            resize(&mut self.ticks, rows.end, 0)?;
            dispatch!(run.level, _simd => for (tick, row) in self.ticks[rows.clone()].iter_mut().zip(rows) {
                let now = steps(row, before);
                if !(before < now && now < EXACT_BELOW) {
                    self.collision = Some(held.dropped + row);
                    break;
                }
                (*tick, before) = (now as i64, now);
            });
        }
        Ok(match self.collision {
            Some(row) => (Placing::Times, changed.max(row)),
            None => (Placing::Steps, changed),
        })
    }
}
