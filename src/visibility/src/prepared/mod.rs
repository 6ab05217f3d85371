//! Prepares a series for lines of sight. The work is incremental, so a stream pays only for new rows.

mod grain;
mod lift;
mod margin;
mod tilt;
mod view;

use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, pieces, resize};

use crate::cadence::Cadence;
use crate::decimal::Grid;
use crate::rule::Kind;
use crate::series::{Clock, EXACT_BELOW, Series, Values};
use grain::Grain;
use lift::Lift;
pub(crate) use margin::ROUNDING;
use margin::{Margin, Survey};
pub(crate) use view::{Axis, LEAF, Prepared, Stamp, lanes, load};

/// Rows that one thread converts or surveys at a time.
const BLOCK: usize = 16384;

/// How values and times are read. New rows may change it, and then all rows are read again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Reading {
    /// Heights are values times two to this power.
    exponent: i32,
    /// 32-bit floats turned out not to be short decimals.
    binary: bool,
    /// Integers are too far apart for floats to keep their order, so heights are ranks.
    ranked: bool,
    /// Integers at even times lose this much a row.
    tilt: i64,
    uneven: bool,
    wide_ticks: bool,
}

/// All that is derived from a series before its edges are sought.
#[derive(Clone, Debug, Default)]
pub(crate) struct Preparation {
    kind: Kind,
    rows: usize,
    reading: Reading,
    cadence: Cadence,
    grid: Grid,
    origin: Option<i64>,
    grain: Grain,
    margin: Margin,
    survey: Survey,
    /// Empty where the values serve as they are.
    heights: Vec<f64>,
    lift: Lift,
}

impl Preparation {
    pub(crate) fn empty(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    pub(crate) fn new(series: &Series, kind: Kind, run: Run) -> Result<Self> {
        let mut preparation = Self::empty(kind);
        if kind == Kind::Natural && series.is_whole() {
            preparation.reading.tilt = tilt::of(series);
        }
        preparation.extend(series, run)?;
        Ok(preparation)
    }

    /// Takes in the rows that `series` has gained since the last call.
    /// Returns the first row that is new or has changed.
    pub(crate) fn extend(&mut self, series: &Series, run: Run) -> Result<usize> {
        let uneven =
            self.kind == Kind::Natural && !self.cadence.read(&series.clock, series.len())?;
        let wide_ticks = uneven && matches!(Axis::uneven(&series.clock), Axis::WideTicks(_));
        let tilt = if uneven { 0 } else { self.reading.tilt };
        let mut reading = Reading { tilt, uneven, wide_ticks, ..self.reading };
        loop {
            if reading != self.reading || reading.ranked {
                *self = Self { reading, cadence: self.cadence.clone(), ..Self::empty(self.kind) };
            }
            reading = self.read(series, run)?;
            if reading == self.reading {
                break;
            }
        }
        self.margin = self.find_margin(series, run)?;
        let mut changed = self.rows;
        if let (Clock::Real(times), true) = (&series.clock, uneven) {
            let heights = self.borrowable(series).unwrap_or(&self.heights);
            changed = self.lift.extend(times, heights, run)?;
        }
        self.rows = series.len();
        Ok(changed)
    }

    /// The view that kernels need. `series` is the one last passed to [`Self::extend`].
    pub(crate) fn prepared<'a>(&'a self, series: &'a Series<'a>) -> Prepared<'a> {
        let axis = match self.kind {
            Kind::Horizontal => Axis::Level,
            Kind::Natural if self.reading.uneven => Axis::uneven(&series.clock),
            Kind::Natural => Axis::Even,
        };
        let (heights, lift) = (self.heights(series), &self.lift.tops);
        Prepared { series, heights, lift, axis, margin: self.margin }
    }

    fn find_margin(&mut self, series: &Series, run: Run) -> Result<Margin> {
        let (uneven, last) = (self.reading.uneven, series.len().saturating_sub(1));
        if self.kind == Kind::Horizontal {
            return Ok(Margin::default());
        }
        if !series.is_whole() || (uneven && matches!(series.clock, Clock::Real(_))) {
            return Ok(Margin::of_floats(&self.survey));
        }
        // A sample under a line misses it by at least one step of the values, over the steps of time.
        let duration = if uneven { series.clock.between(0, last) } else { last.max(1) as f64 };
        let margin = Margin::of_integers(&self.survey, 1.0 / duration);
        if !margin.needs_sifting() {
            return Ok(margin);
        }
        let [values, times] = self.grain.extend(series, run)?;
        Ok(Margin::of_integers(&self.survey, values * if uneven { times } else { 1.0 } / duration))
    }

    fn heights<'a>(&'a self, series: &'a Series) -> &'a [f64] {
        self.borrowable(series).unwrap_or(&self.heights)
    }

    fn borrowable<'a>(&self, series: &'a Series) -> Option<&'a [f64]> {
        match (&series.values, &series.masked, self.reading.exponent) {
            (Values::Doubles(values), None, 0) => Some(values),
            _ => None,
        }
    }

    /// Converts and surveys the new rows. Returns the reading that they call for.
    fn read(&mut self, series: &Series, run: Run) -> Result<Reading> {
        let mut reading = self.reading;
        if reading.ranked {
            self.heights = series.ranks();
            return Ok(reading);
        }
        if self.borrowable(series).is_none() {
            self.convert(series, run)?;
        }
        let natural = self.kind == Kind::Natural;
        if natural && !reading.binary && matches!(series.values, Values::Singles(_)) {
            for block in self.heights[self.rows..].chunks_mut(BLOCK) {
                match self.grid.snap(block, run.level) {
                    Some(grid) => self.grid = grid,
                    None => return Ok(Reading { binary: true, ..reading }),
                }
            }
        }
        let heights = self.heights(series);
        let surveys = run.map(pieces(self.rows..series.len(), BLOCK), |rows| {
            Ok(dispatch!(run.level, simd => Survey::of(simd, &heights[rows])))
        })?;
        self.survey = surveys.into_iter().fold(self.survey, Survey::then);
        if self.survey.largest.is_infinite() {
            series.check_finite()?;
            reading.exponent = 0;
        } else if natural {
            reading.exponent = (reading.exponent + self.survey.rescaling()).min(1000);
        } else {
            reading.ranked = self.origin.is_some() && self.survey.largest >= EXACT_BELOW;
        }
        Ok(reading)
    }

    fn convert(&mut self, series: &Series, run: Run) -> Result<()> {
        // A stream that gains a mask has rows that were never copied.
        let start = self.heights.len();
        if self.origin.is_none() {
            self.origin = series.slice(start..series.len()).origin();
        }
        let (origin, scale) = (self.origin.unwrap_or(0), 2f64.powi(self.reading.exponent));
        let tilt = self.reading.tilt;
        resize(&mut self.heights, series.len(), 0.0)?;
        run.each(self.heights[start..].chunks_mut(BLOCK).enumerate(), |(block, heights)| {
            match tilt {
                0 => dispatch!(run.level, _simd => series.write_heights(start + block * BLOCK, origin, heights)),
                _ => tilt::write(series, start + block * BLOCK, origin, tilt, heights),
            }
            if scale != 1.0 {
                heights.iter_mut().for_each(|height| *height *= scale);
            }
            Ok(())
        })
    }
}
