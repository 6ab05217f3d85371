//! The graph of one series.

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray2, PyReadwriteArray1, PyReadwriteArray2};
use pyo3::prelude::*;
use visiplex_runtime::{Error, Result};
use visiplex_visibility::{self as visibility, Links, Rule, Values};

use crate::arrays::{Samples, View, ranges};
use crate::options::{self, RuleOptions, effort};
use crate::pool::compute;

/// Short series are handed to threads in groups of about this many samples.
const TASK: usize = 8192;
/// The most samples that `short_degrees` takes.
const SHORT: usize = 512;

/// Says which column of several an error is about.
pub fn in_column<T>(view: &View, column: usize, result: Result<T>) -> Result<T> {
    result.map_err(|error| match error {
        Error::Input(message) if view.columns() > 1 => {
            Error::Input(format!("column {column}: {message}"))
        }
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
                in_column(&view, column, visibility::degrees(&series, &rule, direction, run, out))
            })
        })
    })
}

/// The degrees of the plain graph, if `values` is a short, contiguous array of 64-bit floats and
/// the options are valid. Checking and converting the usual way would take longer than the graph.
#[pyfunction]
fn short_degrees<'py>(
    values: &Bound<'py, PyAny>,
    kind: &Bound<'py, PyAny>,
    direction: &Bound<'py, PyAny>,
) -> PyResult<Option<Bound<'py, PyArray1<i32>>>> {
    let (Ok(array), Ok(kind), Ok(direction)) =
        (values.cast_exact::<PyArray1<f64>>(), kind.extract(), direction.extract())
    else {
        return Ok(None);
    };
    let array = array.try_readonly()?;
    let (Ok(heights), Ok(kind), Ok(direction)) =
        (array.as_slice(), options::kind(kind), options::direction(direction))
    else {
        return Ok(None);
    };
    let (series, rule, mut out) =
        (Values::Doubles(heights.into()).into(), Rule::plain(kind), [0; SHORT]);
    let Some(out) = out.get_mut(..heights.len()) else { return Ok(None) };
    compute(values.py(), effort(&rule, out.len()), |run| {
        visibility::degrees(&series, &rule, direction, run, out)
    })?;
    Ok(Some(PyArray1::from_slice(values.py(), out)))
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
        let parts =
            stretches.iter().filter_map(|rows| Some((rows, rest.split_off_mut(..rows.len())?)));
        run.each(parts, |(rows, out)| {
            visibility::degrees(
                &series.slice(rows.clone()),
                &rule.within(rows.clone()),
                direction,
                run,
                out,
            )
        })
    })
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

/// Turns each edge to run from its higher end.
#[pyfunction]
fn point_downhill(
    py: Python<'_>,
    samples: Samples<'_>,
    mut edges: PyReadwriteArray2<'_, i64>,
) -> PyResult<()> {
    let (view, edges) = (samples.view()?, edges.as_slice_mut()?.as_chunks_mut().0);
    compute(py, edges.len(), |run| visibility::point_downhill(&view.series(0)?, run, edges))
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
    module.add_function(wrap_pyfunction!(short_degrees, module)?)?;
    module.add_function(wrap_pyfunction!(stretch_degrees, module)?)?;
    module.add_function(wrap_pyfunction!(edges, module)?)?;
    module.add_function(wrap_pyfunction!(point_downhill, module)?)?;
    module.add_function(wrap_pyfunction!(weigh, module)?)?;
    module.add_function(wrap_pyfunction!(restored, module)?)?;
    module.add_function(wrap_pyfunction!(penetrations, module)?)
}
