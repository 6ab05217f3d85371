//! Degrees of a series as its owner stores it, with past degrees that no later sample changes.
//!
//! A new sample can change how all earlier ones are read: it may refute their lattice, end a run
//! of monthly stamps, or narrow the margin of floats. That happens only a few times in a series.
//! So past degrees come from a few ever shorter prefixes, each read on its own.

use serde::{Deserialize, Serialize};
use visiplex_runtime::{Result, Run};

use crate::lattice::{Held, Search};
use crate::prepared::Resolution;
use crate::rule::{Direction, Kind, Rule};
use crate::series::Series;

/// The first two rows see each other however they are read.
const ALWAYS_ALIKE: usize = 2;

/// Writes the degree of each row into `out`. That of a missing row is zero.
///
/// A past degree is that of the series cut off after its row.
pub fn degrees(
    series: &Series,
    rule: &Rule,
    direction: Direction,
    run: Run,
    out: &mut [i32],
) -> Result<()> {
    if direction != Direction::Past {
        return crate::degrees::degrees(
            &series.snapped(rule.kind, run)?,
            rule,
            direction,
            run,
            out,
        );
    }
    let mut rows = series.len();
    loop {
        let (series, mut reading) = (&series.slice(0..rows), Interpretation::default());
        let changed = reading.read(Held { series, dropped: 0 }, rule.kind, run)?;
        let snapped = reading.search.snap(series);
        crate::degrees::degrees(&snapped, rule, direction, run, &mut out[..rows])?;
        if changed <= ALWAYS_ALIKE {
            return Ok(());
        }
        rows = changed;
    }
}

/// All that the rows of a series decide together about how each is read.
///
/// A saved stream holds its fields, and theirs, in order. To change any is to change that format.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Interpretation {
    pub search: Search,
    pub resolution: Resolution,
}

impl Interpretation {
    /// Reads the rows that are new. Returns the last row that changed how earlier ones are read.
    pub(crate) fn read(&mut self, held: Held, kind: Kind, run: Run) -> Result<usize> {
        let changed = self.search.read(held, kind, run)?;
        if kind == Kind::Horizontal || held.series.is_whole() || self.search.has_lattice() {
            return Ok(changed);
        }
        Ok(changed.max(self.resolution.read(held, run)?))
    }

    /// Reads all that a later call could need of the rows that are held.
    pub(crate) fn catch_up(&mut self, held: Held, run: Run) -> Result<()> {
        self.search.catch_up(held, run)?;
        self.resolution.read(held, run).map(drop)
    }

    /// A copy that is as quick to make for a long series as for a short one.
    pub(crate) fn checkpoint(&self) -> Self {
        Self { search: self.search.checkpoint(), resolution: self.resolution.clone() }
    }
}
