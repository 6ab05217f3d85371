//! The graph of one series.

use numpy::{PyArray1, PyReadonlyArray2, PyReadwriteArray1, PyReadwriteArray2};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use visiplex_runtime::{Error, Result};
use visiplex_visibility::{self as visibility, Links};

use crate::arrays::{Samples, TimeArray, clock, ranges};
use crate::options::{self, RuleOptions, effort};
use crate::pool::compute;

/// Short series are handed to threads in groups of about this many samples.
const TASK: usize = 8192;

/// Says which column of several an error is about.
pub fn in_column<T>(column: usize, columns: usize, result: Result<T>) -> Result<T> {
    result.map_err(|error| match error {
        Error::Input(message) if columns > 1 => Error::Input(format!("column {column}: {message}")),
        other => other,
    })
}

/// Fills `out` with the degrees of each column in turn.
#[pyfunction]
fn degrees(
    py: Python<'_>,
    samples: Samples<'_>,
    rule: RuleOptions<'_>,
    direction: &str,
    mut out: PyReadwriteArray1<'_, i32>,
) -> PyResult<()> {
    let (view, rule, direction) = (samples.view()?, rule.rule()?, options::direction(direction)?);
    let (out, rows) = (out.as_slice_mut()?, view.rows().max(1));
    let together = TASK.div_ceil(rows);
    compute(py, effort(&rule, out.len()), |run| {
        run.each(out.chunks_mut(together * rows).enumerate(), |(group, out)| {
            (group * together..).zip(out.chunks_mut(rows)).try_for_each(|(column, out)| {
                let series = view.series(column)?;
                in_column(
                    column,
                    view.columns(),
                    visibility::degrees(&series, &rule, direction, run, out),
                )
            })
        })
    })
}

/// Fills `out` with the degrees of each stretch. They cover the rows in order.
#[pyfunction]
fn stretch_degrees(
    py: Python<'_>,
    samples: Samples<'_>,
    rule: RuleOptions<'_>,
    direction: &str,
    stretches: PyReadonlyArray2<'_, i64>,
    mut out: PyReadwriteArray1<'_, i32>,
) -> PyResult<()> {
    let (view, rule, direction) = (samples.view()?, rule.rule()?, options::direction(direction)?);
    let (stretches, mut rest) = (ranges(&stretches)?, out.as_slice_mut()?);
    compute(py, effort(&rule, view.rows()), |run| {
        let series = view.series(0)?;
        // Each task takes the stretches that start within it.
        let tasks =
            stretches.chunk_by(|a, b| a.start / TASK == b.start / TASK).filter_map(|task| {
                Some((task, rest.split_off_mut(..task[task.len() - 1].end - task[0].start)?))
            });
        run.each(tasks, |(task, out)| {
            task.iter().try_for_each(|rows| {
                let out = &mut out[rows.start - task[0].start..][..rows.len()];
                let (series, rule) = (series.slice(rows.clone()), rule.within(rows.clone())?);
                visibility::degrees(&series, &rule, direction, run, out)
            })
        })
    })
}

/// For each row, the first of its stretch whose time is no earlier than its cutoff.
#[pyfunction]
fn earliest_rows<'py>(
    py: Python<'py>,
    times: Option<TimeArray<'_>>,
    cutoffs: Option<TimeArray<'_>>,
    stretches: PyReadonlyArray2<'_, i64>,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let (times, cutoffs, stretches) = (clock(&times)?, clock(&cutoffs)?, ranges(&stretches)?);
    let rows = stretches.last().map_or(0, |rows| rows.end);
    Ok(PyArray1::from_vec(py, compute(py, rows, |_| times.earliest_rows(&cutoffs, &stretches))?))
}

/// The sorted edges, unless there are more than `most`.
#[pyfunction]
fn edges<'py>(
    py: Python<'py>,
    samples: Samples<'_>,
    rule: RuleOptions<'_>,
    most: usize,
) -> PyResult<Bound<'py, PyAny>> {
    let (view, rule) = (samples.view()?, rule.rule()?);
    let links = compute(py, effort(&rule, view.rows()), |run| {
        Links::find(&view.series(0)?, &rule, most, run)
    })?;
    // NumPy allocates, so a lack of memory is its MemoryError.
    let edges = py.import("numpy")?.call_method1("empty", ((links.count(), 2), "int64"))?;
    let mut out: PyReadwriteArray2<i64> = edges.extract()?;
    let pairs = out.as_slice_mut()?.as_chunks_mut().0;
    compute(py, links.count(), |run| links.write(run, pairs))?;
    drop(out);
    Ok(edges)
}

/// The same edges as compressed sparse rows: where those of each row start, and their later ends.
#[pyfunction]
fn later_rows<'py>(
    py: Python<'py>,
    samples: Samples<'_>,
    rule: RuleOptions<'_>,
    most: usize,
) -> PyResult<Bound<'py, PyTuple>> {
    let (view, rule) = (samples.view()?, rule.rule()?);
    let (starts, ends) = compute(py, effort(&rule, view.rows()), |run| {
        visibility::later_rows(&view.series(0)?, &rule, most, run)
    })?;
    (PyArray1::from_vec(py, starts), PyArray1::from_vec(py, ends)).into_pyobject(py)
}

/// Turns each edge to run from its higher end.
#[pyfunction]
fn point_downhill(
    py: Python<'_>,
    samples: Samples<'_>,
    mut edges: PyReadwriteArray2<'_, i64>,
) -> PyResult<()> {
    let (view, edges) = (samples.view()?, edges.as_slice_mut()?.as_chunks_mut().0);
    compute(py, edges.len().max(view.rows()), |run| {
        visibility::point_downhill(&view.series(0)?, run, edges)
    })
}

/// Fills `out` with the weight of each edge. One unit of time is `unit` steps of the clock.
#[pyfunction]
fn weigh(
    py: Python<'_>,
    samples: Samples<'_>,
    weight: &str,
    unit: f64,
    edges: PyReadonlyArray2<'_, i64>,
    mut out: PyReadwriteArray1<'_, f64>,
) -> PyResult<()> {
    let (view, weight) = (samples.view()?, options::weight(weight)?);
    let (edges, out) = (edges.as_slice()?.as_chunks().0, out.as_slice_mut()?);
    compute(py, edges.len(), |run| {
        visibility::weigh(&view.series(0)?, weight, unit, edges, run, out)
    })
}

/// Fills `out` with the number of samples that block each of the sorted edges.
#[pyfunction]
fn penetrations(
    py: Python<'_>,
    samples: Samples<'_>,
    rule: RuleOptions<'_>,
    edges: PyReadonlyArray2<'_, i64>,
    mut out: PyReadwriteArray1<'_, f64>,
) -> PyResult<()> {
    let (view, rule) = (samples.view()?, rule.rule()?);
    let (edges, out) = (edges.as_slice()?.as_chunks().0, out.as_slice_mut()?);
    let effort = effort(&rule, edges.len());
    compute(py, effort, |run| visibility::penetrations(&view.series(0)?, &rule, edges, run, out))
}

/// The values of one series as floats, with the ties that rounding broke.
#[pyfunction]
fn restored<'py>(py: Python<'py>, samples: Samples<'_>) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let view = samples.view()?;
    Ok(PyArray1::from_vec(py, compute(py, view.rows(), |run| view.series(0)?.restored(run))?))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(degrees, module)?)?;
    module.add_function(wrap_pyfunction!(stretch_degrees, module)?)?;
    module.add_function(wrap_pyfunction!(earliest_rows, module)?)?;
    module.add_function(wrap_pyfunction!(edges, module)?)?;
    module.add_function(wrap_pyfunction!(later_rows, module)?)?;
    module.add_function(wrap_pyfunction!(point_downhill, module)?)?;
    module.add_function(wrap_pyfunction!(weigh, module)?)?;
    module.add_function(wrap_pyfunction!(restored, module)?)?;
    module.add_function(wrap_pyfunction!(penetrations, module)?)
}
