//! Extreme events. Samples are numbered among those that are present, and -1 stands for none.

use numpy::{Element, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use visiplex_events::{Event, Events, Height, Listed, Ranking, Side, leaders};
use visiplex_runtime::Result;
use visiplex_visibility::{Direction, Values, Views};

use crate::arrays::{Samples, ranges};
use crate::options;
use crate::pool::compute;

type Numbers<'py> = Bound<'py, PyArray1<i64>>;
type Scores<'py> = PyReadonlyArray1<'py, i32>;

/// The values that are present.
#[derive(FromPyObject)]
enum Heights<'py> {
    Real(PyReadonlyArray1<'py, f64>),
    Whole(PyReadonlyArray1<'py, i64>),
}

/// Evaluates `body` with `heights` as a slice of whichever type it holds.
macro_rules! with_slice {
    ($heights:ident => $body:expr) => {
        match &$heights {
            Heights::Real(array) => array.as_slice().map(|$heights| $body)?,
            Heights::Whole(array) => array.as_slice().map(|$heights| $body)?,
        }
    };
}

/// A whole series, the kind of its graph, and the rows that are present unless all are.
#[derive(FromPyObject)]
struct Graph<'py>(Samples<'py>, String, Option<PyReadonlyArray1<'py, i64>>);

impl Graph<'_> {
    /// Runs a search, and gives the start, end, peak, `highest_since` and flag of each event.
    fn search<'py, H: Height>(
        &self,
        py: Python<'py>,
        heights: &[H],
        search: impl FnOnce(&mut Events<H>) -> Result<Vec<Listed>> + Send,
    ) -> PyResult<Numbers<'py>> {
        let (view, kind) = (self.0.view()?, options::kind(&self.1)?);
        let rows = slice(&self.2)?;
        let row = |at: usize| rows.map_or(at, |rows| rows[at] as usize);
        let sample =
            |row: usize| rows.map_or(row, |rows| rows.partition_point(|&r| r < row as i64));
        let listed = compute(py, 64 * heights.len(), |run| {
            let series = view.series(0)?;
            let graph = Views::new(&series, kind, run)?;
            let sight = |viewers: &[usize], side| {
                let direction = match side {
                    Side::Before => Direction::Past,
                    Side::After => Direction::Future,
                };
                let viewers: Vec<_> = viewers.iter().map(|&at| row(at)).collect();
                let mut views = graph.views(&viewers, direction, run)?;
                views.iter_mut().flatten().for_each(|seen| *seen = sample(*seen));
                Ok(views)
            };
            search(&mut Events::new(heights, &sight, run)?)
        })?;
        let fields = |Listed { event: Event { span, peak, highest_since }, is_global }| {
            [Some(span.start), Some(span.end), Some(peak), highest_since, Some(is_global.into())]
        };
        Ok(numbers(py, listed.into_iter().flat_map(fields)))
    }
}

fn slice<'a, T: Element>(array: &'a Option<PyReadonlyArray1<'_, T>>) -> PyResult<Option<&'a [T]>> {
    Ok(array.as_ref().map(|array| array.as_slice()).transpose()?)
}

fn numbers(py: Python<'_>, samples: impl IntoIterator<Item = Option<usize>>) -> Numbers<'_> {
    PyArray1::from_iter(py, samples.into_iter().map(|at| at.map_or(-1, |at| at as i64)))
}

/// The leading events of the windows that begin at `starts`.
#[pyfunction]
fn leading_events<'py>(
    py: Python<'py>,
    graph: Graph<'_>,
    heights: Heights<'_>,
    scores: Scores<'_>,
    starts: Vec<usize>,
    top: usize,
) -> PyResult<Numbers<'py>> {
    let scores = scores.as_slice()?;
    with_slice!(heights => graph.search(py, heights, |events| leaders(events, scores, &starts, top)))
}

/// The events that hold any of the rising samples.
#[pyfunction]
fn events_holding<'py>(
    py: Python<'py>,
    graph: Graph<'_>,
    heights: Heights<'_>,
    samples: PyReadonlyArray1<'_, i64>,
) -> PyResult<Numbers<'py>> {
    let samples = samples.as_slice()?.iter().map(|&at| at as usize);
    let unranked = |event| Listed { event, is_global: false };
    with_slice!(heights => graph.search(py, heights, |events| {
        Ok(events.holding(samples)?.into_iter().map(unranked).collect())
    }))
}

/// 32-bit floats as the decimals that they stand for.
#[pyfunction]
fn decimals<'py>(
    py: Python<'py>,
    values: PyReadonlyArray1<'_, f32>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let values = values.as_slice()?;
    let wide = compute(py, values.len(), |run| Values::decimals(values, run.level));
    Ok(PyArray1::from_vec(py, wide?))
}

/// The local maxima that have a neighbour on both sides.
#[pyfunction]
fn peaks<'py>(py: Python<'py>, heights: Heights<'_>) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let found = with_slice!(heights => compute(py, heights.len(), |_| visiplex_events::peaks(heights, false)));
    Ok(PyArray1::from_vec(py, found?))
}

/// The node that ranks first in each span.
#[pyfunction]
fn best_samples<'py>(
    py: Python<'py>,
    heights: Heights<'_>,
    scores: Option<Scores<'_>>,
    spans: PyReadonlyArray2<'_, i64>,
) -> PyResult<Numbers<'py>> {
    let (scores, spans) = (slice(&scores)?, ranges(&spans)?);
    let best = with_slice!(heights => compute(py, heights.len(), |run| {
        run.map(spans, |span| Ok(Ranking { heights, scores }.best(span)))
    }));
    Ok(numbers(py, best?))
}

/// The nodes in order of rank.
#[pyfunction]
fn rank_order<'py>(
    py: Python<'py>,
    heights: Heights<'_>,
    scores: Option<Scores<'_>>,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let scores = slice(&scores)?;
    let order = with_slice!(heights => compute(py, 16 * heights.len(), |run| {
        Ranking { heights, scores }.order(run)
    }));
    Ok(PyArray1::from_vec(py, order?))
}

/// The ranks of some samples.
#[pyfunction]
fn ranks<'py>(
    py: Python<'py>,
    heights: Heights<'_>,
    scores: Option<Scores<'_>>,
    samples: Vec<usize>,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let scores = slice(&scores)?;
    let ranks = with_slice!(heights => compute(py, heights.len() + 32 * samples.len(), |run| {
        Ranking { heights, scores }.ranks(&samples, run)
    }));
    Ok(PyArray1::from_vec(py, ranks?))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(leading_events, module)?)?;
    module.add_function(wrap_pyfunction!(events_holding, module)?)?;
    module.add_function(wrap_pyfunction!(decimals, module)?)?;
    module.add_function(wrap_pyfunction!(peaks, module)?)?;
    module.add_function(wrap_pyfunction!(best_samples, module)?)?;
    module.add_function(wrap_pyfunction!(rank_order, module)?)?;
    module.add_function(wrap_pyfunction!(ranks, module)?)
}
