//! The layers of one multiplex.

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray1};
use pyo3::prelude::*;
use visiplex_multiplex::{self as information, MISSING};
use visiplex_visibility::{self as visibility, Clock, Direction, Rule, Series};

use crate::arrays::{TimeArray, clock};
use crate::frame::Column;
use crate::options::{self, effort};
use crate::pool::compute;

type Floats<'py> = Bound<'py, PyArray1<f64>>;

fn whole<'a>(column: &'a Column, clock: &'a Clock) -> Series<'a> {
    Series { clock: clock.slice(0..column.rows()), ..column.series(0..column.rows()) }
}

/// Each line of a C-ordered matrix.
fn lines<'a>(matrix: &'a PyReadonlyArray2<'_, i32>) -> PyResult<Vec<&'a [i32]>> {
    Ok(matrix.as_slice()?.chunks(matrix.as_array().ncols().max(1)).collect())
}

/// The number of each value's bin, from 1, among equal bins over the range of the series.
pub fn bin(series: &Series, bins: usize) -> Vec<i32> {
    let present = (0..series.len()).filter(|&row| series.is_present(row));
    let lowest = present.clone().min_by(|&a, &b| series.compare(a, b)).unwrap_or(0);
    let range = present.map(|row| series.rise(lowest, row)).fold(f64::MIN_POSITIVE, f64::max);
    // A decimal on the edge of a bin must fall the same way in any units.
    let number =
        |row| ((series.rise(lowest, row) / range * bins as f64 + 1e-9) as i32).min(bins as i32 - 1);
    (0..series.len())
        .map(|row| if series.is_present(row) { number(row) + 1 } else { MISSING })
        .collect()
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
    let (rule, direction): (_, Direction) =
        (Rule::plain(options::kind(kind)?), options::direction(direction)?);
    let rows = columns.first().map_or(0, Column::rows).max(1);
    compute(py, effort(&rule, out.len()), |run| {
        run.each(columns.iter().zip(out.chunks_mut(rows)), |(column, out)| {
            visibility::degrees(&whole(column, &clock), &rule, direction, run, out)
        })
    })
}

/// The bins of each column in turn.
#[pyfunction]
fn layer_bins<'py>(
    py: Python<'py>,
    columns: Vec<Column>,
    bins: usize,
) -> PyResult<Bound<'py, PyArray1<i32>>> {
    let symbols = compute(py, columns.iter().map(Column::rows).sum(), |run| {
        run.map(&columns, |column| Ok(bin(&whole(column, &Clock::Rows), bins)))
    })?;
    Ok(PyArray1::from_vec(py, symbols.concat()))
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
        let layers: Vec<_> = columns.iter().map(|column| whole(column, &clock)).collect();
        visibility::edge_overlap(&layers, &rule, by_pair, most_edges, run)
    })?;
    Ok((overlap.mean, PyArray1::from_vec(py, overlap.pairs)))
}

/// For each pair of lines: their information, their mean entropy, and the information once the
/// first is rotated by its turn. With no turns, they are those of the chance level.
#[pyfunction]
#[pyo3(signature = (symbols, least_rows, turns=None))]
fn pairwise<'py>(
    py: Python<'py>,
    symbols: PyReadonlyArray2<'_, i32>,
    least_rows: usize,
    turns: Option<Vec<f64>>,
) -> PyResult<(Floats<'py>, Floats<'py>, Floats<'py>)> {
    let (effort, lines) = (symbols.as_slice()?.len(), lines(&symbols)?);
    let turns = turns.unwrap_or_else(|| information::chance_turns(lines.len()));
    let pairs = compute(py, effort * lines.len(), |run| {
        information::pairwise(&lines, &turns, least_rows, run)
    })?;
    Ok((
        PyArray1::from_iter(py, pairs.shared.iter().map(|shared| shared.information)),
        PyArray1::from_iter(py, pairs.shared.iter().map(|shared| shared.entropy)),
        PyArray1::from_vec(py, pairs.rotated),
    ))
}

/// The information between each line of `rows` and each of `columns`, as a flat matrix.
#[pyfunction]
fn cross<'py>(
    py: Python<'py>,
    rows: PyReadonlyArray2<'_, i32>,
    columns: PyReadonlyArray2<'_, i32>,
    least_rows: usize,
) -> PyResult<Floats<'py>> {
    let (effort, rows, columns) = (rows.as_slice()?.len(), lines(&rows)?, lines(&columns)?);
    let table = compute(py, effort * columns.len(), |run| {
        information::cross(&rows, &columns, least_rows, run)
    })?;
    Ok(PyArray1::from_iter(py, table.iter().flatten().map(|shared| shared.information)))
}

/// The indices of the edges in the maximum spanning forest, heaviest first.
#[pyfunction]
fn spanning_tree(
    py: Python<'_>,
    edges: PyReadonlyArray2<'_, u32>,
    weights: PyReadonlyArray1<'_, f64>,
) -> PyResult<Vec<usize>> {
    let (edges, weights) = (edges.as_slice()?.as_chunks().0, weights.as_slice()?);
    compute(py, edges.len(), |_| Ok(information::spanning_tree(edges, weights)))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(layer_degrees, module)?)?;
    module.add_function(wrap_pyfunction!(layer_bins, module)?)?;
    module.add_function(wrap_pyfunction!(edge_overlap, module)?)?;
    module.add_function(wrap_pyfunction!(pairwise, module)?)?;
    module.add_function(wrap_pyfunction!(cross, module)?)?;
    module.add_function(wrap_pyfunction!(spanning_tree, module)?)
}
