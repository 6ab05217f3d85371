//! The samples of a series that are present, as floats that do not depend on its units.

use visiplex_runtime::{Result, Run, collected, filled};
use visiplex_visibility::{Kind, Series};

use crate::stats::range;
use crate::timeline::{Timeline, absent_rows};
use crate::{Input, Separation};

pub struct Record<'a> {
    pub input: &'a Input<'a>,
    /// Whole steps from the first value if the values lie on a lattice. Safe to square and sum.
    pub heights: Vec<f64>,
    pub timeline: Timeline,
    /// The rows that a regular record should have and has not.
    pub absent: usize,
    /// The lowest sample and the highest, the earliest of equals.
    pub bounds: (usize, usize),
    /// The row of each sample, unless no row is missing.
    rows: Option<Vec<u32>>,
    row_count: usize,
}

impl<'a> Record<'a> {
    /// Reads the first `row_count` rows.
    pub fn new(input: &'a Input<'a>, row_count: usize, run: Run) -> Result<Self> {
        let series = input.series.slice(0..row_count);
        series.check_finite()?;
        let present = (0..row_count as u32).filter(|&row| series.is_present(row as usize));
        let rows = (series.missing() > 0).then(|| collected(present)).transpose()?;
        let len = rows.as_ref().map_or(row_count, Vec::len);
        let row = |at: usize| rows.as_ref().map_or(at, |rows| rows[at] as usize);
        let heights = heights(&series.snapped(Kind::Natural, run)?, rows.as_deref())?;
        run.check()?;
        let timeline = Timeline::new(&series.clock, len, row)?;
        let day = input.calendar.year.map(|year| year / DAYS_A_YEAR);
        let absent = absent_rows(&series.clock, row_count, day);
        let place =
            |extreme: f64| heights.iter().position(|&height| height == extreme).unwrap_or(0);
        let (lowest, highest) = range(&heights);
        let bounds = (place(lowest), place(highest));
        Ok(Self { input, heights, timeline, absent, bounds, rows, row_count })
    }

    pub fn len(&self) -> usize {
        self.heights.len()
    }

    pub fn row(&self, at: usize) -> usize {
        self.rows.as_ref().map_or(at, |rows| rows[at] as usize)
    }

    /// The first sample at or after a row.
    pub fn sample_from(&self, row: usize) -> usize {
        self.rows.as_ref().map_or(row, |rows| rows.partition_point(|&other| (other as usize) < row))
    }

    /// One item a sample, from one a row.
    pub fn by_sample<T: Copy>(&self, mut items: Vec<T>) -> Vec<T> {
        for (at, &row) in self.rows.iter().flatten().enumerate() {
            items[at] = items[row as usize];
        }
        items.truncate(self.len());
        items
    }

    /// One item a row, from one a sample.
    pub fn by_row<T: Copy>(&self, items: &[T], missing: T) -> Result<Vec<T>> {
        let mut spread = filled(self.row_count, missing)?;
        items.iter().enumerate().for_each(|(at, &item)| spread[self.row(at)] = item);
        Ok(spread)
    }

    /// A sample in the user's units.
    pub fn value(&self, at: usize) -> f64 {
        let units = self.input.units;
        units.offset + self.input.series.float(self.row(at)) / units.divisor
    }

    /// The user's units in one unit of height. Negative if the series was turned over.
    pub fn unit(&self) -> f64 {
        let (low, high) = self.bounds;
        let (rise, units) = (self.heights[high] - self.heights[low], self.input.units);
        let stored = |at: usize| self.input.series.float(self.row(at));
        match self.input.series.rise(self.row(low), self.row(high)) {
            0.0 => units.divisor.signum(),
            whole if whole.is_finite() => whole / rise / units.divisor,
            _ => (stored(high) / rise - stored(low) / rise) / units.divisor,
        }
    }

    /// Any height in the user's units.
    pub fn value_of(&self, height: f64) -> f64 {
        self.value(self.bounds.0) + (height - self.heights[self.bounds.0]) * self.unit()
    }

    /// The height of the user's zero.
    pub fn zero(&self) -> f64 {
        self.heights[self.bounds.0] - self.value(self.bounds.0) / self.unit()
    }

    /// The years that one sample stands for, or 1 without dates.
    pub fn pace(&self) -> f64 {
        let (last, clock) = (self.row_count.saturating_sub(1), &self.input.series.clock);
        let years = |year| clock.between(0, last) / year / (last + self.absent) as f64;
        self.input.calendar.year.filter(|_| last > 0).map_or(1.0, years)
    }

    /// Whether two samples are within the separation, with no long gap between them.
    pub fn are_close(&self, earlier: usize, later: usize) -> bool {
        self.input.separation.as_ref().is_some_and(|Separation { clock, length }| {
            clock.between(self.row(earlier), self.row(later)) <= *length * (1.0 + 1e-9)
                && self.timeline.unbroken(earlier).contains(&later)
        })
    }
}

const DAYS_A_YEAR: f64 = 365.2425;

/// `rows` are those that are present, unless all are.
fn heights(series: &Series, rows: Option<&[u32]>) -> Result<Vec<f64>> {
    let mut heights = series.offsets()?;
    if let Some(rows) = rows {
        heights = collected(rows.iter().map(|&row| heights[row as usize]))?;
    }
    let Some(&first) = heights.first() else { return Ok(heights) };
    let is_whole = |&value: &f64| value.abs() < 2f64.powi(52) && value == (value as i64) as f64;
    if heights.iter().all(is_whole) {
        heights.iter_mut().for_each(|height| *height -= first);
        return Ok(heights);
    }
    let (lowest, highest) = range(&heights);
    let exponent = highest.max(-lowest).log2() as i32;
    if exponent.abs() > 100 {
        // In two factors, since the whole power of two may overflow.
        let factor = 2f64.powi(-exponent / 2);
        heights.iter_mut().for_each(|height| *height = *height * factor * factor);
    }
    Ok(heights)
}
