//! The layers of one multiplex.

use std::ops::Range;

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray1};
use pyo3::prelude::*;
use visiplex_multiplex::{self as multiplex, Calendar, Cycle, Dependence, Edge, Phases, Shared};
use visiplex_runtime::{Result, filled};
use visiplex_visibility::{self as visibility, Clock, Rule, Series};

use crate::arrays::{TimeArray, clock, ranges};
use crate::frame::Column;
use crate::options::{self, effort};
use crate::pool::{compute, raise};

type Floats<'py> = Bound<'py, PyArray1<f64>>;
/// Times on the wall clock, and how many of their ticks make a day.
pub type Dates<'py> = Option<(PyReadonlyArray1<'py, i64>, f64)>;
/// What `find_cycle` gives.
type Found<'py> = Option<(PyReadonlyArray1<'py, u32>, bool)>;

impl multiplex::Column for Column {
    fn series(&self, rows: Range<usize>) -> Result<Series<'_>> {
        self.read(rows)
    }
}

fn whole<'a>(column: &'a Column, clock: &'a Clock) -> Result<Series<'a>> {
    let rows = 0..column.rows();
    Ok(Series { clock: clock.slice(rows.clone()), ..column.read(rows)? })
}

pub fn calendar<'a>(dates: &'a Dates<'_>) -> PyResult<Option<Calendar<'a>>> {
    dates
        .as_ref()
        .map(|(ticks, day)| Ok(Calendar { ticks: ticks.as_slice()?, day: *day }))
        .transpose()
}

fn cycle(found: &Found<'_>) -> PyResult<Option<Cycle>> {
    let Some((phases, in_values)) = found else { return Ok(None) };
    Cycle::new(phases.as_slice()?, *in_values).map(Some).map_err(raise)
}

/// Each line of a C-ordered matrix, and the effort of comparing each with each.
fn lines<'a>(matrix: &'a PyReadonlyArray2<'_, i32>) -> PyResult<(Vec<&'a [i32]>, usize)> {
    let (cells, (height, width)) = (matrix.as_slice()?, matrix.as_array().dim());
    Ok(((0..height).map(|line| &cells[line * width..][..width]).collect(), cells.len() * height))
}

/// Whether each column has one value throughout.
#[pyfunction]
fn constant_columns(py: Python<'_>, columns: Vec<Column>) -> PyResult<Vec<bool>> {
    compute(py, columns.iter().map(Column::rows).sum(), |run| {
        run.map(&columns, |column| Ok(multiplex::is_constant(&whole(column, &Clock::Rows)?)))
    })
}

/// Fills `out` with the degrees of each column in turn.
#[pyfunction]
fn layer_degrees(
    py: Python<'_>,
    columns: Vec<Column>,
    times: Option<TimeArray<'_>>,
    kind: &str,
    direction: &str,
    mut out: PyReadwriteArray1<'_, i32>,
) -> PyResult<()> {
    let (clock, out) = (clock(&times)?, out.as_slice_mut()?);
    let (rule, direction) = (Rule::plain(options::kind(kind)?), options::direction(direction)?);
    let rows = columns.first().map_or(0, Column::rows).max(1);
    compute(py, effort(&rule, out.len()), |run| {
        run.each(columns.iter().zip(out.chunks_mut(rows)), |(column, out)| {
            visibility::degrees(&whole(column, &clock)?, &rule, direction, run, out)
        })
    })
}

/// The bins of each column.
#[pyfunction]
fn layer_bins<'py>(
    py: Python<'py>,
    columns: Vec<Column>,
    bins: usize,
) -> PyResult<Vec<Bound<'py, PyArray1<i32>>>> {
    let symbols = compute(py, columns.iter().map(Column::rows).sum(), |run| {
        run.map(&columns, |column| multiplex::bins(&whole(column, &Clock::Rows)?, bins, run))
    })?;
    Ok(symbols.into_iter().map(|symbols| PyArray1::from_vec(py, symbols)).collect())
}

/// The mean edge overlap and, if asked, the flat matrix of that of each pair.
#[pyfunction]
fn edge_overlap<'py>(
    py: Python<'py>,
    columns: Vec<Column>,
    times: Option<TimeArray<'_>>,
    kind: &str,
    by_pair: bool,
    most_edges: usize,
) -> PyResult<(f64, Floats<'py>)> {
    let (clock, rule) = (clock(&times)?, Rule::plain(options::kind(kind)?));
    let samples: usize = columns.iter().map(Column::rows).sum();
    let overlap = compute(py, effort(&rule, samples * columns.len()), |run| {
        let layers = run.map(&columns, |column| whole(column, &clock))?;
        visibility::edge_overlap(&layers, &rule, by_pair, most_edges, run)
    })?;
    Ok((overlap.mean, PyArray1::from_vec(py, overlap.pairs)))
}

/// The participation of each row.
#[pyfunction]
fn participation<'py>(
    py: Python<'py>,
    degrees: PyReadonlyArray2<'_, i32>,
) -> PyResult<Floats<'py>> {
    let (lines, effort) = lines(&degrees)?;
    Ok(PyArray1::from_vec(py, compute(py, effort, |run| multiplex::participation(&lines, run))?))
}

/// If the columns share a cycle: the phase of each row, and whether the values follow it.
#[pyfunction]
fn find_cycle<'py>(
    py: Python<'py>,
    columns: Vec<Column>,
    degrees: PyReadonlyArray2<'_, i32>,
    dates: Dates<'_>,
) -> PyResult<Option<(Bound<'py, PyArray1<u32>>, bool)>> {
    let ((lines, effort), Some(calendar)) = (lines(&degrees)?, calendar(&dates)?) else {
        return Ok(None);
    };
    let series = |layer: usize| whole(&columns[layer], &Clock::Rows);
    let found = compute(py, effort, |run| Phases::find(series, &lines, calendar, run))?;
    Ok(found.map(|found| (PyArray1::from_vec(py, found.of_rows), found.in_values)))
}

/// The mean information and chance of the lines, and each pair's with its weight in the tree.
#[pyfunction]
fn dependence<'py>(
    py: Python<'py>,
    degrees: PyReadonlyArray2<'_, i32>,
    found: Found<'_>,
    least_rows: usize,
) -> PyResult<(f64, f64, Floats<'py>)> {
    let ((lines, effort), cycle) = (lines(&degrees)?, cycle(&found)?);
    let (information, chance, pairs) = compute(py, effort, |run| {
        let found = Dependence::new(&lines, cycle.as_ref(), least_rows, run)?;
        let mut pairs = filled(lines.len() * (lines.len() - 1) / 2, [f64::NAN; 3])?;
        found.write_pairs(&Vec::from_iter(0..lines.len()), &mut pairs);
        Ok((found.information, found.chance, pairs))
    })?;
    Ok((information, chance, PyArray1::from_vec(py, pairs.into_flattened())))
}

/// The p-value of each pair of lines.
#[pyfunction]
fn pair_p_values<'py>(
    py: Python<'py>,
    degrees: PyReadonlyArray2<'_, i32>,
    found: Found<'_>,
    least_rows: usize,
    rotations: usize,
    seed: u64,
) -> PyResult<Floats<'py>> {
    let ((lines, effort), cycle) = (lines(&degrees)?, cycle(&found)?);
    let p_values = compute(py, effort.saturating_mul(rotations), |run| {
        multiplex::p_values(&lines, cycle.as_ref(), least_rows, rotations, seed, run)
    })?;
    Ok(PyArray1::from_vec(py, p_values))
}

/// The information of each line of `rows` with each of `columns`, as a flat matrix. If `normalised`,
/// that is
/// divided by the mean of the two entropies.
#[pyfunction]
#[pyo3(signature = (rows, columns, least_rows, normalised=false))]
fn cross<'py>(
    py: Python<'py>,
    rows: PyReadonlyArray2<'_, i32>,
    columns: PyReadonlyArray2<'_, i32>,
    least_rows: usize,
    normalised: bool,
) -> PyResult<Floats<'py>> {
    let ((rows, effort), (columns, _)) = (lines(&rows)?, lines(&columns)?);
    let figure = |shared: &Shared| match normalised && shared.entropy > 0.0 {
        true => shared.information / shared.entropy,
        false => shared.information,
    };
    let table =
        compute(py, effort, |run| multiplex::cross(&rows, &columns, least_rows, figure, run))?;
    let mut flat = filled(rows.len() * columns.len(), 0.0).map_err(raise)?;
    flat.iter_mut().zip(table.into_iter().flatten()).for_each(|(cell, value)| *cell = value);
    Ok(PyArray1::from_vec(py, flat))
}

/// The information between two sequences in each stretch of their rows.
#[pyfunction]
fn stretch_information<'py>(
    py: Python<'py>,
    a: PyReadonlyArray1<'_, i32>,
    b: PyReadonlyArray1<'_, i32>,
    stretches: PyReadonlyArray2<'_, i64>,
    least_rows: usize,
) -> PyResult<Floats<'py>> {
    let (a, b, stretches) = (a.as_slice()?, b.as_slice()?, ranges(&stretches)?);
    let found = compute(py, 4 * a.len() + 1000 * stretches.len(), |run| {
        run.map(stretches, |rows| {
            let (a, b) = ([&a[rows.clone()]], [&b[rows]]);
            Ok(multiplex::cross(&a, &b, least_rows, |shared| shared.information, run)?[0][0])
        })
    })?;
    Ok(PyArray1::from_vec(py, found))
}

/// The places of the weights that are not NaN, from the heaviest down.
#[pyfunction]
fn heaviest_first<'py>(
    py: Python<'py>,
    weights: PyReadonlyArray1<'_, f64>,
) -> PyResult<Bound<'py, PyArray1<usize>>> {
    let weights = weights.as_slice()?;
    let order = compute(py, 10 * weights.len(), |run| multiplex::heaviest_first(weights, run))?;
    Ok(PyArray1::from_vec(py, order))
}

/// The places of the edges in the maximum spanning forest.
#[pyfunction]
fn spanning_tree(
    py: Python<'_>,
    nodes: usize,
    ends: PyReadonlyArray2<'_, u32>,
    weights: PyReadonlyArray1<'_, f64>,
) -> PyResult<Vec<usize>> {
    let (ends, weights) = (ends.as_slice()?.as_chunks::<2>().0, weights.as_slice()?);
    let edge = |place: usize| Edge {
        ends: ends[place].map(|end| end as usize),
        weight: weights[place],
        place,
    };
    let edges = || (0..ends.len()).map(edge);
    let forest = compute(py, 4 * ends.len(), |run| multiplex::spanning_forest(nodes, edges, run))?;
    Ok(forest.iter().map(|edge| edge.place).collect())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(constant_columns, module)?)?;
    module.add_function(wrap_pyfunction!(layer_degrees, module)?)?;
    module.add_function(wrap_pyfunction!(layer_bins, module)?)?;
    module.add_function(wrap_pyfunction!(edge_overlap, module)?)?;
    module.add_function(wrap_pyfunction!(participation, module)?)?;
    module.add_function(wrap_pyfunction!(find_cycle, module)?)?;
    module.add_function(wrap_pyfunction!(dependence, module)?)?;
    module.add_function(wrap_pyfunction!(pair_p_values, module)?)?;
    module.add_function(wrap_pyfunction!(cross, module)?)?;
    module.add_function(wrap_pyfunction!(stretch_information, module)?)?;
    module.add_function(wrap_pyfunction!(heaviest_first, module)?)?;
    module.add_function(wrap_pyfunction!(spanning_tree, module)?)
}
