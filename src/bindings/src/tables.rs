//! The loops over the rows of a table. Python allocates the results, since NumPy asks the system
//! for large pages, which are quicker to fill.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, Int32Type, Int64Type};
use arrow_array::{ArrowPrimitiveType, StringViewArray};
use arrow_schema::DataType;
use numpy::PyUntypedArrayMethods;
use numpy::{Element, PyArray1, PyReadonlyArray1, PyReadwriteArray1, PyReadwriteArray2};
use pyo3::prelude::*;
use visiplex_tables::{self as tables, Transform};

use crate::frame::Column;
use crate::pool::compute;

type Codes<'py> = PyReadonlyArray1<'py, u32>;
type Ints<'py> = PyReadonlyArray1<'py, i64>;

fn optional<'a>(array: &'a Option<Ints<'_>>) -> PyResult<Option<&'a [i64]>> {
    Ok(array.as_ref().map(|array| array.as_slice()).transpose()?)
}

/// The first row that is no later than the one before it, and is not among the rising `starts`.
#[pyfunction]
fn first_disorder(times: Bound<'_, PyAny>, starts: Option<Ints<'_>>) -> PyResult<Option<usize>> {
    fn search<T: Element + PartialOrd>(
        times: &Bound<'_, PyAny>,
        starts: &[i64],
    ) -> PyResult<Option<usize>> {
        let array: PyReadonlyArray1<T> = times.extract()?;
        let slice = array.as_slice()?;
        compute(times.py(), slice.len(), |run| tables::first_disorder(slice, starts, run))
    }
    let search =
        if times.is_instance_of::<PyArray1<i64>>() { search::<i64> } else { search::<f64> };
    search(&times, optional(&starts)?.unwrap_or(&[]))
}

/// Numbers text or integers in their sorted order, and returns the first row of each.
#[pyfunction]
fn factorize<'py>(
    keys: Bound<'py, PyAny>,
    mut codes: PyReadwriteArray1<'py, u32>,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let (column, codes) = (Column::of_any_type(&keys)?, codes.as_slice_mut()?);
    if !matches!(column.kind, DataType::Int64 | DataType::Int32 | DataType::Utf8View) {
        return Err(column.needs_cast());
    }
    // Text of up to twelve bytes lies in its view, which is quicker to compare as an integer.
    let short = |rows| {
        column.joined(&rows, |chunk, rows| {
            let views = &chunk.as_string_view().views()[rows];
            Cow::from_iter(views.iter().map(|&view| StringViewArray::inline_key_fast(view)))
        })
    };
    let long = |rows| {
        column.joined(&rows, |chunk, rows| {
            let texts = chunk.as_string_view();
            Cow::from_iter(rows.map(|row| texts.value(row)))
        })
    };
    let firsts = compute(keys.py(), codes.len(), |run| match column.kind {
        DataType::Int64 => {
            tables::factorize(|rows| column.filled::<Int64Type>(rows, 0), run, codes)
        }
        DataType::Int32 => {
            tables::factorize(|rows| column.filled::<Int32Type>(rows, 0), run, codes)
        }
        _ if column.chunks.iter().all(|chunk| is_short(chunk.as_string_view())) => {
            tables::factorize(short, run, codes)
        }
        _ => tables::factorize(long, run, codes),
    })?;
    Ok(PyArray1::from_vec(keys.py(), firsts))
}

/// Numbers integers in their sorted order and returns the distinct ones, if they lie on a grid.
#[pyfunction]
fn rank_on_grid<'py>(
    keys: Column,
    mut codes: PyReadwriteArray1<'py, u32>,
) -> PyResult<Option<Bound<'py, PyArray1<i64>>>> {
    if keys.kind != DataType::Int64 {
        return Err(keys.needs_cast());
    }
    let (py, codes) = (codes.py(), codes.as_slice_mut()?);
    let keys = |rows| keys.filled::<Int64Type>(rows, 0);
    let distinct = compute(py, codes.len(), |run| tables::rank_on_grid(keys, run, codes))?;
    Ok(distinct.map(|distinct| PyArray1::from_vec(py, distinct)))
}

fn is_short(texts: &StringViewArray) -> bool {
    texts.data_buffers().is_empty() || texts.lengths().all(|length| length <= 12)
}

/// Fills `order` with the rows sorted by series, then by time, then as they came.
#[pyfunction]
fn sort_rows(
    codes: Codes<'_>,
    series: usize,
    times: Option<Ints<'_>>,
    mut order: PyReadwriteArray1<'_, u32>,
) -> PyResult<()> {
    let py = codes.py();
    let (codes, times, order) = (codes.as_slice()?, optional(&times)?, order.as_slice_mut()?);
    compute(py, codes.len(), |run| tables::sort_rows(codes, series, times, run, order))
}

/// Fills series × times, with NaN or -1 where no row falls. Returns whether two rows met.
#[pyfunction]
fn pivot(
    values: Column,
    series: Codes<'_>,
    times: Codes<'_>,
    cells: Bound<'_, PyAny>,
) -> PyResult<bool> {
    fn fill<T: ArrowPrimitiveType<Native: Element>>(
        values: &Column,
        codes: (&[u32], &[u32]),
        blank: T::Native,
        array: &Bound<'_, PyAny>,
    ) -> PyResult<bool> {
        let mut cells: PyReadwriteArray2<T::Native> = array.extract()?;
        let (shape, cells) = ((cells.shape()[1], blank), cells.as_slice_mut()?);
        let values = |rows| values.filled::<T>(rows, blank);
        compute(array.py(), cells.len(), |run| tables::pivot(values, codes, shape, run, cells))
    }
    let codes = (series.as_slice()?, times.as_slice()?);
    match values.kind {
        DataType::Float64 => fill::<Float64Type>(&values, codes, f64::NAN, &cells),
        DataType::Float32 => fill::<Float32Type>(&values, codes, f32::NAN, &cells),
        DataType::Int32 => fill::<Int32Type>(&values, codes, -1, &cells),
        _ => Err(values.needs_cast()),
    }
}

/// Fills columns × rows from columns of floats. Returns the first cell that has no transform.
#[pyfunction]
fn transform(
    columns: Vec<Column>,
    kind: &str,
    starts: Option<Ints<'_>>,
    mut out: PyReadwriteArray2<'_, f64>,
) -> PyResult<Option<(usize, usize)>> {
    let kind = match kind {
        "log" => Transform::Log,
        "diff" => Transform::Diff,
        _ => Transform::LogReturn,
    };
    let (py, rows, starts) = (out.py(), out.shape()[1], optional(&starts)?.unwrap_or(&[]));
    let out = out.as_slice_mut()?;
    let barred = compute(py, out.len(), |run| {
        run.map(columns.iter().zip(out.chunks_mut(rows.max(1))), |(column, out)| {
            tables::transform(|rows| column.doubles(rows), starts, kind, run, out)
        })
    })?;
    Ok(first_cell(barred))
}

/// The column and row of the first infinite value among columns of floats.
#[pyfunction]
fn first_infinite(py: Python<'_>, columns: Vec<Column>) -> PyResult<Option<(usize, usize)>> {
    let found = compute(py, columns.iter().map(Column::rows).sum(), |run| {
        run.map(&columns, |column| {
            tables::first_infinite(|rows| column.doubles(rows), column.rows(), run)
        })
    })?;
    Ok(first_cell(found))
}

fn first_cell(rows: Vec<Option<usize>>) -> Option<(usize, usize)> {
    rows.into_iter().enumerate().find_map(|(column, row)| Some((column, row?)))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(factorize, module)?)?;
    module.add_function(wrap_pyfunction!(first_disorder, module)?)?;
    module.add_function(wrap_pyfunction!(first_infinite, module)?)?;
    module.add_function(wrap_pyfunction!(pivot, module)?)?;
    module.add_function(wrap_pyfunction!(rank_on_grid, module)?)?;
    module.add_function(wrap_pyfunction!(sort_rows, module)?)?;
    module.add_function(wrap_pyfunction!(transform, module)?)
}
