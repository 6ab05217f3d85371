//! Extreme events. In the arrays that go back, -1 and NaN stand for none.

use numpy::{Element, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use visiplex_events::{self as events, Calendar, Input, Options, Ranking, Separation, Units};
use visiplex_runtime::{Result, Run, collected};

use crate::arrays::{Samples, TimeArray, clock, ranges};
use crate::options;
use crate::pool::{compute, raise};

type Floats<'py> = PyReadonlyArray1<'py, f64>;
type Scores<'py> = PyReadonlyArray1<'py, i32>;

/// A whole column turned one way up: its samples, offset, divisor, and any scores to rank by.
#[derive(FromPyObject)]
struct Column<'py>(Samples<'py>, f64, f64, Option<Scores<'py>>);

/// The fields of a `Calendar`.
#[derive(FromPyObject)]
struct CalendarFields(Option<f64>, Vec<f64>, Vec<usize>, Vec<usize>);

/// Python's `Batch`: each column, over each stretch of rows.
#[derive(FromPyObject)]
struct Batch<'py> {
    columns: Vec<Column<'py>>,
    stretches: PyReadonlyArray2<'py, i64>,
    calendars: Vec<CalendarFields>,
    calendar_numbers: Vec<usize>,
    stamps: Option<TimeArray<'py>>,
    separation: Option<f64>,
}

impl Batch<'_> {
    /// Runs a task on each series: the columns of the first stretch, then those of the next.
    fn map<T: Send>(
        &self,
        py: Python<'_>,
        task: impl Fn(&Input, Run) -> Result<T> + Sync,
    ) -> PyResult<Vec<T>> {
        let mut columns = Vec::new();
        for Column(samples, offset, divisor, scores) in &self.columns {
            let scores = scores.as_ref().map(|scores| scores.as_slice()).transpose()?;
            columns.push((samples.view()?, Units { offset: *offset, divisor: *divisor }, scores));
        }
        let (stretches, stamps) = (ranges(&self.stretches)?, clock(&self.stamps)?);
        let (calendars, numbers, separation) =
            (&self.calendars, &self.calendar_numbers, self.separation);
        let samples = columns.len() * stretches.iter().map(|rows| rows.len()).sum::<usize>();
        compute(py, 64 * samples, |run| {
            run.map(0..stretches.len() * columns.len(), |series| {
                let (stretch, (view, units, scores)) =
                    (series / columns.len(), &columns[series % columns.len()]);
                let CalendarFields(year, cycles, windows, blocks) = &calendars[numbers[stretch]];
                let (whole, rows) = (view.series(0)?, &stretches[stretch]);
                let input = Input {
                    series: whole.slice(rows.clone()),
                    units: *units,
                    calendar: Calendar { year: *year, cycles, windows, blocks },
                    separation: separation
                        .map(|length| Separation { clock: stamps.slice(rows.clone()), length }),
                    scores: scores.map(|scores| &scores[rows.clone()]),
                };
                task(&input, run)
            })
        })
    }
}

/// Python's `EventOptions`.
#[derive(FromPyObject)]
struct EventOptions {
    top: usize,
    kind: String,
    direction: String,
    peaks: bool,
    plain: bool,
    sigmas: f64,
    percentile: f64,
    floor: Option<f64>,
}

impl EventOptions {
    fn options(&self, compare: bool) -> PyResult<Options> {
        let Self { top, peaks, plain, sigmas, floor, .. } = *self;
        let (kind, direction) = (options::kind(&self.kind)?, options::direction(&self.direction)?);
        Ok(Options {
            top,
            kind,
            direction,
            peaks,
            plain,
            sigmas,
            quantile: self.percentile / 100.0,
            floor,
            compare,
        })
    }
}

/// Sets a key of `columns` to an array.
fn put<T: Element>(
    columns: &Bound<'_, PyDict>,
    name: &str,
    items: impl Iterator<Item = T>,
) -> PyResult<()> {
    columns.set_item(name, PyArray1::from_vec(columns.py(), collected(items).map_err(raise)?))
}

fn whole(number: Option<usize>) -> i64 {
    number.map_or(-1, |number| number as i64)
}

fn real(number: Option<f64>) -> f64 {
    number.unwrap_or(f64::NAN)
}

/// The columns of the table of events, and those of the table of series.
#[pyfunction]
fn extremes<'py>(
    py: Python<'py>,
    batch: Batch<'_>,
    options: EventOptions,
    compare: bool,
) -> PyResult<[Bound<'py, PyDict>; 2]> {
    let options = options.options(compare)?;
    let found = batch.map(py, |input, run| events::study(input, &options, run))?;
    let (events, series) = (PyDict::new(py), PyDict::new(py));

    let rows = collected(found.iter().flat_map(|summary| &summary.events)).map_err(raise)?;
    let rows = || rows.iter();
    put(&events, "peak", rows().map(|row| row.peak as i64))?;
    put(&events, "start", rows().map(|row| row.start as i64))?;
    put(&events, "end", rows().map(|row| row.end as i64))?;
    put(&events, "highest_since", rows().map(|row| whole(row.highest_since)))?;
    put(&events, "window", rows().map(|row| whole(row.window)))?;
    put(&events, "degree", rows().map(|row| row.degree.map_or(-1, |best| best.0)))?;
    put(&events, "degree_rank", rows().map(|row| row.degree.map_or(-1, |best| i64::from(best.1))))?;
    put(&events, "central", rows().map(|row| whole(row.central.map(|best| best.0))))?;
    put(
        &events,
        "centrality_rank",
        rows().map(|row| row.central.map_or(-1, |best| i64::from(best.1))),
    )?;
    put(&events, "height_rank", rows().map(|row| row.height_rank.map_or(-1, i64::from)))?;
    put(&events, "is_global", rows().map(|row| row.is_global))?;
    put(&events, "truncated", rows().map(|row| row.is_truncated))?;
    put(&events, "caught", rows().map(|row| row.caught))?;
    put(&events, "p_value", rows().map(|row| real(row.p_value)))?;
    put(&events, "return_period", rows().map(|row| real(row.return_period)))?;

    let (each, parts) = (|| found.iter(), || found.iter().map(|summary| summary.baseline.as_ref()));
    put(&series, "events", each().map(|summary| summary.events.len() as i64))?;
    put(&series, "missing", each().map(|summary| summary.missing as i64))?;
    put(&series, "absent", each().map(|summary| summary.absent as i64))?;
    put(&series, "obstacle", each().map(|summary| summary.obstacle.map_or(-1, |why| why as i64)))?;
    put(
        &series,
        "thresholds",
        each().flat_map(|summary| summary.thresholds.map(|rule| real(rule.value))),
    )?;
    put(
        &series,
        "caught",
        each().flat_map(|summary| summary.thresholds.map(|rule| whole(rule.caught))),
    )?;
    put(&series, "trend", parts().map(|parts| parts.map_or(0, |parts| parts.trend)))?;
    put(&series, "shifts", parts().map(|parts| parts.map_or(0, |parts| parts.shifts as i64)))?;
    put(&series, "spread", parts().map(|parts| parts.is_some_and(|parts| parts.spread)))?;
    put(
        &series,
        "cycle_counts",
        parts().map(|parts| parts.map_or(0, |parts| parts.cycles.len() as i64)),
    )?;
    put(&series, "cycles", parts().flatten().flat_map(|parts| parts.cycles.iter().copied()))?;
    Ok([events, series])
}

/// The fields of each series' `Detail`.
#[pyfunction]
fn extreme_details<'py>(
    py: Python<'py>,
    batch: Batch<'_>,
    options: EventOptions,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let options = options.options(false)?;
    let fields = |detail: events::Detail| {
        let fields = PyDict::new(py);
        fields.set_item("degrees", PyArray1::from_vec(py, detail.degrees))?;
        fields.set_item("caught", PyArray1::from_vec(py, detail.caught))?;
        let floats = [Some(detail.heights), detail.levelled, detail.centre, detail.spread];
        for (name, values) in ["heights", "levelled", "centre", "spread"].into_iter().zip(floats) {
            fields.set_item(name, values.map(|values| PyArray1::from_vec(py, values)))?;
        }
        Ok(fields)
    };
    batch
        .map(py, |input, run| events::detail(input, &options, run))?
        .into_iter()
        .map(fields)
        .collect()
}

/// Three levels and an obstacle for each series and period, and each series' peaks.
#[pyfunction]
fn return_levels<'py>(
    py: Python<'py>,
    batch: Batch<'_>,
    periods: Vec<f64>,
) -> PyResult<Bound<'py, PyDict>> {
    let found = batch.map(py, |input, run| events::return_levels(input, &periods, run))?;
    let (columns, levels) = (PyDict::new(py), || found.iter().flat_map(|fit| &fit.levels));
    put(&columns, "levels", levels().flat_map(|level| level.unwrap_or([f64::NAN; 3])))?;
    put(&columns, "obstacle", levels().map(|level| level.err().map_or(-1, |why| why as i64)))?;
    put(&columns, "peaks", found.iter().flat_map(|fit| &fit.peaks).map(|&row| row as i64))?;
    put(&columns, "peak_counts", found.iter().map(|fit| fit.peaks.len() as i64))?;
    put(&columns, "threshold", found.iter().map(|fit| fit.threshold))?;
    put(&columns, "duration", found.iter().map(|fit| fit.duration))?;
    Ok(columns)
}

/// The local maxima that have a neighbour on both sides.
#[pyfunction]
fn peaks<'py>(py: Python<'py>, heights: Floats<'_>) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let heights = heights.as_slice()?;
    Ok(PyArray1::from_vec(py, compute(py, heights.len(), |_| events::inner_peaks(heights))?))
}

/// The rows with a score of zero or more, in order of rank.
#[pyfunction]
fn rank_order<'py>(
    py: Python<'py>,
    heights: Floats<'_>,
    scores: Scores<'_>,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let ranking = Ranking { heights: heights.as_slice()?, scores: Some(scores.as_slice()?) };
    Ok(PyArray1::from_vec(py, compute(py, 16 * ranking.heights.len(), |run| ranking.order(run))?))
}

/// The ranks of some of those rows.
#[pyfunction]
fn ranks<'py>(
    py: Python<'py>,
    heights: Floats<'_>,
    scores: Scores<'_>,
    rows: Vec<usize>,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let ranking = Ranking { heights: heights.as_slice()?, scores: Some(scores.as_slice()?) };
    let effort = ranking.heights.len() + 32 * rows.len();
    Ok(PyArray1::from_vec(py, compute(py, effort, |run| ranking.ranks(&rows, run))?))
}

/// The seasonal fit of each column.
#[pyfunction]
fn fit_cycles(
    py: Python<'_>,
    columns: Vec<Floats<'_>>,
    times: Floats<'_>,
    cycles: Vec<f64>,
) -> PyResult<Vec<Vec<f64>>> {
    let columns: Vec<_> =
        columns.iter().map(|column| column.as_slice()).collect::<std::result::Result<_, _>>()?;
    let times = times.as_slice()?;
    compute(py, 64 * times.len() * columns.len(), |run| {
        run.map(columns, |values| events::fit_cycles(values, times, &cycles, run))
    })
}

/// Each column minus its fit.
#[pyfunction]
fn subtract_cycles<'py>(
    py: Python<'py>,
    columns: Vec<Floats<'_>>,
    times: Floats<'_>,
    cycles: Vec<f64>,
    fits: Vec<Vec<f64>>,
) -> PyResult<Vec<Bound<'py, PyArray1<f64>>>> {
    let columns: Vec<_> =
        columns.iter().map(|column| column.as_slice()).collect::<std::result::Result<_, _>>()?;
    let times = times.as_slice()?;
    let anomalies = compute(py, 8 * times.len() * columns.len(), |run| {
        run.map(columns.iter().zip(&fits), |(values, fit)| {
            events::subtract_cycles(values, times, &cycles, fit, run)
        })
    })?;
    Ok(anomalies.into_iter().map(|values| PyArray1::from_vec(py, values)).collect())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(extremes, module)?)?;
    module.add_function(wrap_pyfunction!(extreme_details, module)?)?;
    module.add_function(wrap_pyfunction!(return_levels, module)?)?;
    module.add_function(wrap_pyfunction!(peaks, module)?)?;
    module.add_function(wrap_pyfunction!(rank_order, module)?)?;
    module.add_function(wrap_pyfunction!(ranks, module)?)?;
    module.add_function(wrap_pyfunction!(fit_cycles, module)?)?;
    module.add_function(wrap_pyfunction!(subtract_cycles, module)?)
}
