//! Finds the values that carry no news, such as nights and weekends that were filled forward.
//!
//! A flat stretch has degree 2 throughout. Shared by several series it looks like synchrony, and
//! in one series it dilutes what that shares with the rest. Three kinds are left out:
//! 1. a row in which no series has a new value;
//! 2. the repeats of a group of series that repeat together and seldom otherwise: a closed market;
//! 3. a long run of repeats in a series that otherwise moves: a halt.

use std::ops::Range;

use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, collected, filled, reserve};
use visiplex_visibility::{Series, Values};

use crate::scattered;

/// Rows that are sampled in the search for closed markets.
const SAMPLE: usize = 256;
/// They are taken this many in a row, which share a line of the cache.
const RUN: usize = 4;
/// A market is closed in at least this many of them, and in one in twenty.
const LEAST_CLOSED: usize = 4;
/// How far its series must agree on when to repeat, from 0 for chance to 1 for always.
const AGREEMENT: f64 = 0.6;
/// A halt lasts at least this many rows, and an eighth of the window.
const LEAST_HALT: usize = 10;
/// And it is less likely than this, if the series repeats at random at its usual rate.
const HALT_ODDS: f64 = 1e-6;

/// The rows of a window that are studied.
pub(crate) struct Kept {
    /// Their number.
    pub len: usize,
    /// Which they are, unless they are all of the window.
    pub rows: Option<Vec<usize>>,
    /// The rows that were left out although they hold values.
    pub stale: usize,
    /// The rows that the series have before the window: one or none.
    lead: usize,
}

impl Kept {
    /// Leaves out the rows in which no series has a value or, unless `keep_stale`, a new one.
    pub(crate) fn new(series: &[Series], lead: usize, keep_stale: bool, run: Run) -> Result<Self> {
        let len = series[0].len() - lead;
        let is_idle =
            |series: &Series, row| !series.is_present(row) || (!keep_stale && repeats(series, row));
        // Few rows stand still in the first two series, so the others are hardly read.
        let (first, second) =
            dispatch!(run.level, _simd => Ok((directions(&series[0])?, directions(&series[1])?)))?;
        let mut idle = collected((lead..lead + len).filter(|&row| first[row] | second[row] == 0))?;
        for series in series {
            run.check()?;
            idle.retain(|&row| is_idle(series, row));
        }
        let stale = idle.iter().filter(|&&row| series.iter().any(|s| s.is_present(row))).count();
        let mut skipped = idle.iter().map(|row| row - lead).peekable();
        let rows = (0..len).filter(|row| skipped.next_if_eq(row).is_none());
        let rows = (!idle.is_empty()).then(|| collected(rows)).transpose()?;
        Ok(Self { len: len - idle.len(), rows, stale, lead })
    }

    /// Whether a series repeats itself in one of the kept rows, if it has a value there.
    fn repeat(&self, series: &Series, place: usize) -> Option<bool> {
        repeat(series, self.row(place))
    }

    /// The row of the series for one of the kept rows.
    fn row(&self, place: usize) -> usize {
        self.lead + self.rows.as_ref().map_or(place, |rows| rows[place])
    }

    /// For each series, a mask over the kept rows of its values from a closed market or a halt.
    /// The mask is empty if there are none.
    pub(crate) fn pauses(&self, series: &[Series], run: Run) -> Result<Vec<Vec<bool>>> {
        let mut masks = vec![Vec::new(); series.len()];
        let mut mark = |member: usize, places: &mut dyn Iterator<Item = usize>| {
            if masks[member].is_empty() {
                masks[member] = filled(self.len, false)?;
            }
            places.for_each(|place| masks[member][place] = true);
            run.check()
        };
        let mut sample = Sample::new(self, series)?;
        while let Some(market) = sample.take_market() {
            let closed = |&place: &usize| {
                market.iter().all(|&member| self.repeat(&series[member], place) != Some(false))
            };
            let places = collected((0..self.len).filter(closed))?;
            market.iter().try_for_each(|&member| mark(member, &mut places.iter().copied()))?;
        }
        for (member, series) in series.iter().enumerate() {
            run.check()?;
            self.halts(series)?.into_iter().try_for_each(|mut halt| mark(member, &mut halt))?;
        }
        Ok(masks)
    }

    fn halts(&self, series: &Series) -> Result<Vec<Range<usize>>> {
        let (least, mut halts) = (LEAST_HALT.max(self.len / 8), Vec::<Range<usize>>::new());
        let flat = |place: &usize| self.repeat(series, *place) == Some(true);
        // Every run that is long enough holds one of these rows.
        for probe in (0..self.len).step_by(least).filter(flat) {
            if halts.last().is_none_or(|halt| halt.end <= probe) {
                let start = probe - (0..probe).rev().take_while(flat).count();
                let end = probe + (probe..self.len).take_while(flat).count();
                halts.extend((end - start >= least).then_some(start..end));
            }
        }
        if !halts.is_empty() {
            let halted: usize = halts.iter().map(ExactSizeIterator::len).sum();
            let present = (0..self.len).filter_map(|place| self.repeat(series, place));
            let (flat, all) =
                present.fold((0, 0), |(flat, all), f| (flat + usize::from(f), all + 1));
            let rate = (flat - halted + 1) as f64 / (all - halted + 2) as f64;
            halts.retain(|halt| {
                rate < 0.5 && rate.powf(halt.len() as f64) * (all as f64) < HALT_ODDS
            });
        }
        Ok(halts)
    }
}

/// For each row: 1 if the series rose from the row before, -1 if it fell, and else 0.
#[inline(always)]
pub(crate) fn directions(series: &Series) -> Result<Vec<i8>> {
    let mut directions = filled(series.len(), 0)?;
    let later = directions.get_mut(1..).unwrap_or_default();
    if let Values::Doubles(values) = &series.values {
        let steps = values.iter().zip(values.iter().skip(1));
        later
            .iter_mut()
            .zip(steps)
            .for_each(|(out, (a, b))| *out = i8::from(b > a) - i8::from(b < a));
    } else {
        (0..).zip(&mut *later).for_each(|(row, out)| *out = series.compare(row + 1, row) as i8);
    }
    if let Some(masked) = &series.masked {
        let steps = masked.iter().zip(masked.iter().skip(1));
        later.iter_mut().zip(steps).for_each(|(out, (a, b))| *out *= i8::from(!(a | b)));
    }
    Ok(directions)
}

/// Whether a series repeats itself in a row, if it has a value there.
fn repeat(series: &Series, row: usize) -> Option<bool> {
    series.is_present(row).then(|| repeats(series, row))
}

fn repeats(series: &Series, row: usize) -> bool {
    row > 0 && series.is_present(row - 1) && series.compare(row - 1, row).is_eq()
}

/// For each series and sampled row: whether it repeats itself there, if it has a value.
struct Sample {
    cells: Vec<Option<bool>>,
    rows: usize,
}

impl Sample {
    fn new(kept: &Kept, series: &[Series]) -> Result<Self> {
        let (rows, mut cells) = (kept.len.min(SAMPLE), Vec::new());
        // One run from each stretch, at a place that cannot fall in step with the week.
        let room = (kept.len / (SAMPLE / RUN)).saturating_sub(RUN - 1) as f64;
        let place = |k: usize| {
            (k - k % RUN) * kept.len / rows + (scattered(k / RUN) * room) as usize + k % RUN
        };
        // Each row comes after the one before it. Copied in one go, they wait for memory together.
        let pairs = Vec::from_iter(
            (0..rows).map(|k| kept.row(place(k))).map(|row| [row.saturating_sub(1), row]),
        );
        reserve(&mut cells, rows * series.len())?;
        for series in series {
            let copy = series.gather(pairs.as_flattened())?;
            let cell = |(k, pair): (usize, &[usize; 2])| {
                repeat(&copy, 2 * k + 1).map(|flat| flat && pair[1] > 0)
            };
            cells.extend(pairs.iter().enumerate().map(cell));
        }
        Ok(Self { cells, rows })
    }

    /// The series that repeat in the rows with most repeats, if they form a market. Its closed rows
    /// are struck out, so that the next call finds another.
    fn take_market(&mut self) -> Option<Vec<usize>> {
        let (rows, least) = (self.rows, LEAST_CLOSED.max(self.rows / 20));
        let count =
            |cells: &[Option<bool>], flat| cells.iter().filter(|&&c| c == Some(flat)).count();
        // A series that never moves repeats with all the others, and tells nothing.
        let moving = self.cells.chunks(rows.max(1)).enumerate();
        let mut market = Vec::from_iter(moving.filter(|(_, cells)| count(cells, false) > 0));
        let flat_in =
            |row: usize| market.iter().filter(|(_, cells)| cells[row] == Some(true)).count();
        let mut quietest = Vec::from_iter((0..rows).map(|row| (flat_in(row), row)));
        quietest.sort_unstable_by(|a, b| b.cmp(a));
        let quietest = quietest.get(..least)?;
        market.retain(|(_, cells)| {
            let seen = Vec::from_iter(quietest.iter().map(|&(_, row)| cells[row]));
            count(&seen, false) == 0 && 2 * count(&seen, true) > least
        });
        let is_closed = |&row: &usize| {
            let cells = || market.iter().filter_map(|(_, cells)| cells[row]);
            cells().all(|flat| flat) && cells().count() > 1
        };
        let closed = Vec::from_iter((0..rows).filter(is_closed));
        // As in Cohen's kappa: the closed rows beyond chance, over the most that there could be.
        let rates = market.iter().map(|(_, cells)| count(cells, true) as f64 / rows as f64);
        let (chance, most) =
            (rates.clone().product::<f64>(), rates.sum::<f64>() / market.len() as f64);
        let found = closed.len() as f64 / rows as f64;
        if closed.len() < least || found - chance < AGREEMENT * (most - chance) {
            return None;
        }
        let market = Vec::from_iter(market.iter().map(|&(member, _)| member));
        for member in &market {
            closed.iter().for_each(|row| self.cells[member * rows + row] = None);
        }
        Some(market)
    }
}
