//! The measures of whole graphs.

use std::ops::Range;

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use visiplex_models::Excursions;
use visiplex_runtime::{Error, Result, Run};
use visiplex_visibility::{
    self as visibility, Clock, GraphRequest, Measure, Rule, Series, SurrogateTest, Transform,
};

use crate::arrays::{Samples, TimeArray, View, clock, ranges};
use crate::frame::Column;
use crate::options::{RuleOptions, effort, kind};
use crate::pool::compute;

/// Short series are handed to threads in groups of about this many samples.
const TASK: usize = 2048;

/// The columns of an array, or those of a frame with their names and times.
#[derive(FromPyObject)]
enum Batch<'py> {
    Array(Samples<'py>),
    Frame(Vec<Column>, Vec<String>, Option<TimeArray<'py>>),
}

/// A `Batch` that threads can share.
enum BatchView<'a> {
    Array(View<'a>),
    Frame(&'a [Column], &'a [String], Clock<'a>),
}

impl Batch<'_> {
    fn view(&self) -> PyResult<BatchView<'_>> {
        Ok(match self {
            Self::Array(samples) => BatchView::Array(samples.view()?),
            Self::Frame(columns, names, times) => BatchView::Frame(columns, names, clock(times)?),
        })
    }
}

impl BatchView<'_> {
    fn series(&self, column: usize) -> Result<Series<'_>> {
        match self {
            Self::Array(view) => view.series(column),
            Self::Frame(columns, _, clock) => {
                let rows = 0..columns[column].rows();
                Ok(Series { clock: clock.slice(rows.clone()), ..columns[column].read(rows)? })
            }
        }
    }

    /// Says which column an error is about.
    fn locate(&self, column: usize, error: Error) -> Error {
        let Error::Input(message) = error else { return error };
        Error::Input(match self {
            Self::Array(view) if view.columns() == 1 => message,
            Self::Array(_) => format!("column {column}: {message}"),
            Self::Frame(_, names, _) => format!("'{}': {message}", names[column]),
        })
    }
}

/// Fills a line of `out` for each stretch of each column, by `task(column, series, rule, run, line)`.
/// The task costs about as much as the degrees of `graphs` graphs.
fn fill(
    batch: &Batch,
    rule: &RuleOptions,
    stretches: &PyReadonlyArray2<i64>,
    graphs: usize,
    mut out: PyReadwriteArray2<f64>,
    task: impl Fn(usize, &Series, &Rule, Run, &mut [f64]) -> Result<()> + Sync,
) -> PyResult<()> {
    let (py, (lines, width)) = (out.py(), out.as_array().dim());
    let (view, rule, stretches) = (batch.view()?, rule.rule()?, ranges(stretches)?);
    let (out, rows) = (out.as_slice_mut()?, stretches.iter().map(Range::len).sum::<usize>().max(1));
    if out.is_empty() {
        return Ok(());
    }
    let (a_column, columns_a_task) = (stretches.len() * width, TASK.div_ceil(rows));
    let stretches_a_task = (TASK * stretches.len()).div_ceil(rows);
    let of_column = |column: usize, out: &mut [f64], run: Run| {
        let series = view.series(column)?;
        let tasks =
            stretches.chunks(stretches_a_task).zip(out.chunks_mut(stretches_a_task * width));
        run.each(tasks, |(stretches, out)| {
            stretches.iter().zip(out.chunks_mut(width)).try_for_each(|(rows, line)| {
                task(column, &series.slice(rows.clone()), &rule.within(rows.clone())?, run, line)
            })
        })
    };
    let effort = effort(&rule, rows * (lines / stretches.len())).saturating_mul(graphs);
    compute(py, effort, |run| {
        run.each(out.chunks_mut(columns_a_task * a_column).enumerate(), |(number, out)| {
            (number * columns_a_task..).zip(out.chunks_mut(a_column)).try_for_each(
                |(column, out)| {
                    of_column(column, out, run).map_err(|error| view.locate(column, error))
                },
            )
        })
    })
}

/// A kind, the rows that are averaged into one, a view, and some measures.
type RequestOptions = (String, usize, String, Vec<String>);

fn request((kind_name, block, view, names): &RequestOptions) -> PyResult<GraphRequest> {
    let unknown = |name: &str| PyValueError::new_err(format!("unknown option {name:?}"));
    let transform = match view.as_str() {
        "series" => Transform::Identity,
        "negative" => Transform::Negative,
        "steps" => Transform::Steps,
        other => return Err(unknown(other)),
    };
    let means = if *block > 1 { Transform::Means(*block) } else { Transform::Identity };
    let measures = names.iter().map(|name| Measure::named(name).ok_or_else(|| unknown(name)));
    let measures = measures.collect::<PyResult<_>>()?;
    Ok(GraphRequest { kind: kind(kind_name)?, transforms: [means, transform], measures })
}

/// A line of measures for each stretch of each column. `units` has each column's unit of time.
#[pyfunction]
fn measures(
    batch: Batch<'_>,
    rule: RuleOptions<'_>,
    stretches: PyReadonlyArray2<'_, i64>,
    requests: Vec<RequestOptions>,
    units: PyReadonlyArray1<'_, f64>,
    most_edges: usize,
    out: PyReadwriteArray2<'_, f64>,
) -> PyResult<()> {
    let requests = requests.iter().map(request).collect::<PyResult<Vec<_>>>()?;
    let units = units.as_slice()?;
    // Some measures are cubic in a dense graph, so even a short series may take long.
    fill(&batch, &rule, &stretches, 16 * requests.len(), out, |column, series, rule, run, line| {
        visibility::describe(series, rule, &requests, units[column], most_edges, run, line)
    })
}

/// A line for each stretch of each column: its nodes, its irreversibility, the mean of that of
/// its surrogates, one for each seed, and how many of those reach its own.
#[pyfunction]
fn irreversibility(
    batch: Batch<'_>,
    rule: RuleOptions<'_>,
    stretches: PyReadonlyArray2<'_, i64>,
    seeds: PyReadonlyArray1<'_, u64>,
    out: PyReadwriteArray2<'_, f64>,
) -> PyResult<()> {
    let seeds = seeds.as_slice()?;
    fill(&batch, &rule, &stretches, 3 * (seeds.len() + 1), out, |_, series, rule, run, line| {
        let test = SurrogateTest::new(series, rule, run)?;
        let excursions = Excursions::of(&test.values, run)?;
        let draw = |&seed: &u64, values: &mut [f64]| excursions.reverse_at_random(seed, values);
        line.copy_from_slice(&test.against(seeds, draw, run)?);
        Ok(())
    })
}

/// The past and the future clustering of each row.
#[pyfunction]
fn sided_clustering<'py>(
    py: Python<'py>,
    rows: usize,
    edges: PyReadonlyArray2<'_, i64>,
) -> PyResult<[Bound<'py, PyArray1<f64>>; 2]> {
    let edges = edges.as_slice()?.as_chunks().0;
    let effort = rows + 16 * edges.len();
    let sides = compute(py, effort, |run| visibility::sided_clustering(rows, edges, run))?;
    Ok(sides.map(|side| PyArray1::from_vec(py, side)))
}

/// The closeness of each row in the plain graph.
#[pyfunction]
fn closeness<'py>(
    py: Python<'py>,
    samples: Samples<'_>,
    kind_name: &str,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (view, kind) = (samples.view()?, kind(kind_name)?);
    let find = |run: Run| visibility::closeness(&view.series(0)?, kind, run);
    Ok(PyArray1::from_vec(py, compute(py, 256 * view.rows(), find)?))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(closeness, module)?)?;
    module.add_function(wrap_pyfunction!(measures, module)?)?;
    module.add_function(wrap_pyfunction!(irreversibility, module)?)?;
    module.add_function(wrap_pyfunction!(sided_clustering, module)?)
}
