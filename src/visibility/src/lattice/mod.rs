//! Values and times as whole steps, where they are.
//!
//! Most measured values are whole multiples of a step. A difference, a removed offset or a change
//! of float type leaves them within rounding of a lattice, origin + k · step, but breaks their ties
//! and bends their lines. The graph of the whole numbers k has no such faults.
//!
//! There are three guesses at the lattice of values: `decimals`, any step whose rounding shows in
//! the bits (`divisor`), and any step at which floats recur (`repeats`). Times may also be a `grid`.
//! Each reads rows in order and notes the last that changed its mind. So the reading of a series
//! depends on its rows alone, however they arrive, and is known to hold from that row on.

mod bits;
mod decimals;
mod divisor;
mod grid;
mod points;
mod repeats;
mod sample;
mod scan;
mod times;
mod values;

use std::borrow::Cow;

use fearless_simd::dispatch;
use serde::{Deserialize, Serialize};
use visiplex_runtime::{Result, Run, filled};

use crate::rule::Kind;
use crate::series::{Clock, Series, Values};
pub(crate) use repeats::LAGS;
pub(crate) use scan::Held;
use times::{Placing, TimeSearch};
use values::ValueSearch;

/// Rows that one thread restores at a time.
const BLOCK: usize = 16384;

/// Evenly spaced points, at which values lie up to rounding.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Lattice {
    origin: f64,
    /// Steps in one unit.
    scale: f64,
    /// Steps are counted from this point.
    base: f64,
}

impl Lattice {
    const WHOLE_NUMBERS: Self = Self { origin: 0.0, scale: 1.0, base: 0.0 };

    /// The number of the nearest point.
    #[inline(always)]
    pub(crate) fn steps(&self, value: f64) -> f64 {
        ((value - self.origin) * self.scale).round_ties_even() - self.base
    }

    #[inline(always)]
    fn value(&self, steps: f64) -> f64 {
        self.origin + (steps + self.base) / self.scale
    }
}

/// The search for the lattices of a series that may grow.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Search {
    values: ValueSearch,
    times: TimeSearch,
    lattice: Option<Lattice>,
    placing: Placing,
}

impl Search {
    /// Reads the rows that are new. Returns the last row that changed how earlier ones are read.
    pub(crate) fn read(&mut self, held: Held, kind: Kind, run: Run) -> Result<usize> {
        let (mut values_changed, mut times_changed) = (0, 0);
        if kind == Kind::Natural {
            (self.placing, times_changed) = self.times.read(held, run)?;
        }
        self.lattice = None;
        if matches!(held.series.values, Values::Doubles(_) | Values::Singles(_)) {
            (self.lattice, values_changed) = self.values.read(held, kind, run)?;
        } else if held.series.is_whole()
            && self.placing == Placing::Steps
            && matches!(held.series.clock, Clock::Real(_))
        {
            // Fine float times would call for exact arithmetic, which is slow on dense graphs.
            self.lattice = Some(Lattice::WHOLE_NUMBERS);
        }
        Ok(values_changed.max(times_changed))
    }

    /// Reads all that a later call could need of the rows that are held, so that they may be
    /// dropped, all but the last [`LAGS`].
    pub(crate) fn catch_up(&mut self, held: Held, run: Run) -> Result<()> {
        self.times.catch_up(held, run)?;
        self.values.catch_up(held, run)
    }

    pub(crate) fn has_lattice(&self) -> bool {
        self.lattice.is_some()
    }

    /// A copy without what can be derived again from the rows.
    pub(crate) fn checkpoint(&self) -> Self {
        Self { values: self.values.clone(), times: self.times.checkpoint(), ..*self }
    }

    /// The series that was last read, in whole steps.
    pub(crate) fn snap<'a>(&'a self, series: &'a Series) -> Series<'a> {
        snap(series, self.lattice, self.placing, self.times.ticks())
    }

    /// The same, when the search is over.
    pub(crate) fn into_snapped<'a>(self, series: &'a Series) -> Series<'a> {
        snap(series, self.lattice, self.placing, self.times.into_ticks().into())
    }
}

fn snap<'a>(
    series: &'a Series,
    lattice: Option<Lattice>,
    placing: Placing,
    ticks: Cow<'a, [i64]>,
) -> Series<'a> {
    let Series { values, masked, clock } = series.slice(0..series.len());
    Series {
        values: values.on(lattice),
        masked,
        clock: match (placing, clock) {
            (Placing::Rows, _) => Clock::Rows,
            (Placing::Steps, _) => Clock::Ticks(ticks),
            (Placing::Months, Clock::Dates { months, .. }) => Clock::Ticks(months),
            (_, Clock::Dates { ticks, .. }) => Clock::Ticks(ticks),
            (_, clock) => clock,
        },
    }
}

impl Series<'_> {
    /// The series as the kernels of this kind of graph read it: in whole steps, where that changes
    /// anything.
    pub fn snapped(&self, kind: Kind, run: Run) -> Result<Series<'_>> {
        let mut search = Search::default();
        search.read(Held { series: self, dropped: 0 }, kind, run)?;
        Ok(search.into_snapped(self))
    }

    /// The values in their own units, with the ties that rounding broke. NaN is missing.
    pub fn restored(&self, run: Run) -> Result<Vec<f64>> {
        let held = Held { series: self, dropped: 0 };
        let lattice = match self.is_whole() {
            true => None,
            false => ValueSearch::default().read(held, Kind::Natural, run)?.0,
        };
        let mut restored = filled(self.len(), 0.0)?;
        run.each(restored.chunks_mut(BLOCK).enumerate(), |(block, values)| {
            dispatch!(run.level, _simd => {
                self.write_heights(block * BLOCK, 0, values);
                if let Some(lattice) = lattice {
                    values.iter_mut().for_each(|value| *value = lattice.value(lattice.steps(*value)));
                }
            });
            Ok(())
        })?;
        Ok(restored)
    }
}
