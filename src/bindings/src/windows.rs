//! The multiplex study of the windows of a frame.

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use visiplex_multiplex::{self as multiplex, Options, Panel, Summary, Window};
use visiplex_runtime::{Run, collected};
use visiplex_visibility::Rule;

use crate::arrays::{TimeArray, clock};
use crate::frame::Column;
use crate::layers::{Dates, calendar};
use crate::options::{self, effort};
use crate::pool::{compute, raise};

/// Python's `StudyOptions`.
#[derive(FromPyObject)]
struct StudyOptions {
    kind: String,
    min_rows: Option<usize>,
    keep_stale: bool,
    inference: bool,
    pairs: bool,
    measures: Vec<String>,
    bins: usize,
    are_steps: bool,
    max_edges: usize,
}

impl StudyOptions {
    fn options(&self) -> PyResult<Options> {
        let wants = |name: &str| self.measures.iter().any(|measure| measure == name);
        Ok(Options {
            kind: options::kind(&self.kind)?,
            min_rows: self.min_rows,
            keep_stale: self.keep_stale,
            inference: self.inference,
            pairs: self.pairs,
            participation: wants("participation"),
            edge_overlap: wants("edge_overlap").then_some(self.max_edges),
            symbolic: wants("symbolic").then_some(self.bins),
            correlation: wants("correlation").then_some(self.are_steps),
        })
    }
}

type Figure = fn(&Summary) -> Option<f64>;

const FIGURES: [(&str, Figure); 18] = [
    ("rows", |s| Some(s.rows as f64)),
    ("stale", |s| Some(s.stale as f64)),
    ("missing", |s| Some(s.missing as f64)),
    ("layers", |s| Some(s.layers as f64)),
    ("coverage", |s| s.coverage),
    ("cycles", |s| s.cycles.map(|cycles| cycles as f64)),
    ("information", |s| s.information),
    ("chance", |s| s.chance),
    ("low", |s| s.interval.map(|interval| interval.low)),
    ("high", |s| s.interval.map(|interval| interval.high)),
    ("error", |s| s.interval.map(|interval| interval.error)),
    ("p_value", |s| s.p_value),
    ("hub", |s| s.hub.map(|(column, _)| column as f64)),
    ("hub_degree", |s| s.hub.map(|(_, degree)| degree as f64)),
    ("edge_overlap", |s| s.edge_overlap),
    ("symbolic", |s| s.symbolic),
    ("correlation", |s| s.correlation),
    ("participation", |s| s.participation),
];

/// Flat arrays by name: each of `FIGURES`, and the drivers, pairs and treatments. A line of
/// `windows` holds the start, the end, whether it continues, and the first new row.
#[pyfunction]
fn study_windows<'py>(
    py: Python<'py>,
    columns: Vec<Column>,
    raw: Option<Vec<Column>>,
    times: Option<TimeArray<'_>>,
    dates: Dates<'_>,
    windows: PyReadonlyArray2<'_, i64>,
    options: StudyOptions,
) -> PyResult<Bound<'py, PyDict>> {
    fn erased(columns: &[Column]) -> Vec<&dyn multiplex::Column> {
        columns.iter().map(|column| column as _).collect()
    }
    let window = |&[start, end, continues, first_new]: &[i64; 4]| Window {
        rows: start as usize..end as usize,
        continues: continues != 0,
        first_new: first_new as usize,
    };
    let windows = collected(windows.as_slice()?.as_chunks().0.iter().map(window)).map_err(raise)?;
    let (columns, raw, options) =
        (erased(&columns), raw.as_deref().map(erased), options.options()?);
    let (clock, calendar) = (clock(&times)?, calendar(&dates)?);
    let panel = Panel { columns: &columns, raw: raw.as_deref(), clock, calendar };
    let rows: usize = windows.iter().map(|window| window.rows.len().max(1024)).sum();
    let effort = effort(&Rule::plain(options.kind), rows.saturating_mul(columns.len().pow(2)));
    let study = compute(py, effort, |run| multiplex::study(&panel, &windows, &options, run))?;
    let arrays = PyDict::new(py);
    for (name, figure) in FIGURES {
        let figures = study.summaries.iter().map(|summary| figure(summary).unwrap_or(f64::NAN));
        arrays.set_item(name, PyArray1::from_vec(py, collected(figures).map_err(raise)?))?;
    }
    arrays.set_item("drivers", PyArray1::from_vec(py, study.drivers))?;
    arrays.set_item("pairs", PyArray1::from_vec(py, study.pairs.into_flattened()))?;
    arrays.set_item("treatments", PyArray1::from_vec(py, study.treatments.into_flattened()))?;
    Ok(arrays)
}

/// The regime of each window, from 0.
#[pyfunction]
fn regimes<'py>(
    py: Python<'py>,
    levels: PyReadonlyArray1<'_, f64>,
    errors: PyReadonlyArray1<'_, f64>,
    rows: PyReadonlyArray1<'_, f64>,
    overlap: f64,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let (levels, errors, rows) = (levels.as_slice()?, errors.as_slice()?, rows.as_slice()?);
    let find = |run: Run| multiplex::regimes(levels, errors, rows, overlap, run);
    Ok(PyArray1::from_vec(py, compute(py, 100 * levels.len(), find)?))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(study_windows, module)?)?;
    module.add_function(wrap_pyfunction!(regimes, module)?)
}
