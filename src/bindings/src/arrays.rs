//! NumPy arrays as series.

use std::borrow::Cow;
use std::ops::Range;

use numpy::ndarray::{ArrayViewD, Axis, Ix1};
use numpy::{
    Element, PyArray1, PyArrayDyn, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyReadonlyArrayDyn,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use visiplex_runtime::{Result, collected};
use visiplex_visibility::{Clock, Series, Values};

use crate::pool::raise;

/// The values of one series, or of one in each column.
pub enum ValueArray<'py> {
    Doubles(PyReadonlyArrayDyn<'py, f64>),
    Singles(PyReadonlyArrayDyn<'py, f32>),
    Longs(PyReadonlyArrayDyn<'py, i64>),
    Ints(PyReadonlyArrayDyn<'py, i32>),
}

impl<'a, 'py> FromPyObject<'a, 'py> for ValueArray<'py> {
    type Error = PyErr;

    // A derived impl would build an exception for each type that does not match.
    fn extract(array: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        Ok(if let Ok(array) = array.cast::<PyArrayDyn<f64>>() {
            Self::Doubles(array.try_readonly()?)
        } else if let Ok(array) = array.cast::<PyArrayDyn<f32>>() {
            Self::Singles(array.try_readonly()?)
        } else if let Ok(array) = array.cast::<PyArrayDyn<i64>>() {
            Self::Longs(array.try_readonly()?)
        } else {
            Self::Ints(array.cast::<PyArrayDyn<i32>>()?.try_readonly()?)
        })
    }
}

/// Rising times, contiguous.
pub enum TimeArray<'py> {
    Ticks(PyReadonlyArray1<'py, i64>),
    Real(PyReadonlyArray1<'py, f64>),
    /// Ticks, and months for as long as the stamps are monthly.
    Dates(PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, i64>),
}

impl<'a, 'py> FromPyObject<'a, 'py> for TimeArray<'py> {
    type Error = PyErr;

    fn extract(times: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        Ok(if let Ok(ticks) = times.cast::<PyArray1<i64>>() {
            Self::Ticks(ticks.try_readonly()?)
        } else if let Ok(times) = times.cast::<PyArray1<f64>>() {
            Self::Real(times.try_readonly()?)
        } else {
            let (ticks, months) = times.extract()?;
            Self::Dates(ticks, months)
        })
    }
}

/// The clock of optional times.
pub fn clock<'a>(times: &'a Option<TimeArray<'_>>) -> PyResult<Clock<'a>> {
    Ok(match times {
        None => Clock::Rows,
        Some(TimeArray::Ticks(ticks)) => Clock::Ticks(ticks.as_slice()?.into()),
        Some(TimeArray::Real(times)) => Clock::Real(times.as_slice()?.into()),
        Some(TimeArray::Dates(ticks, months)) => {
            Clock::Dates { ticks: ticks.as_slice()?.into(), months: months.as_slice()?.into() }
        }
    })
}

/// Rows as Python gives them: a start and an end in each line.
pub fn ranges(bounds: &PyReadonlyArray2<'_, i64>) -> PyResult<Vec<Range<usize>>> {
    let lines = bounds.as_slice()?.as_chunks().0.iter();
    collected(lines.map(|&[start, end]| start as usize..end as usize)).map_err(raise)
}

/// A copy of a series in the form of Python's `Samples`.
pub fn to_samples<'py>(py: Python<'py>, series: &Series) -> PyResult<Bound<'py, PyTuple>> {
    fn array<'py, T: Element + Copy>(py: Python<'py>, items: &[T]) -> PyResult<Bound<'py, PyAny>> {
        Ok(PyArray1::from_vec(py, collected(items.iter().copied()).map_err(raise)?).into_any())
    }
    let values = match &series.values {
        Values::Doubles(values) => array(py, values),
        Values::Singles(values) => array(py, values),
        Values::Longs(values) => array(py, values),
        Values::Ints(values) => array(py, values),
        Values::Steps(..) => unreachable!("snapped series stay in the core"),
    };
    let times = match &series.clock {
        Clock::Rows => None,
        Clock::Ticks(ticks) => Some(array(py, ticks)?),
        Clock::Real(times) => Some(array(py, times)?),
        Clock::Dates { ticks, months } => {
            Some((array(py, ticks)?, array(py, months)?).into_bound_py_any(py)?)
        }
    };
    let masked = series.masked.as_ref().map(|masked| array(py, masked)).transpose()?;
    (values?, masked, times).into_pyobject(py)
}

/// Python's `Samples`: values, a mask of the missing ones, and times.
#[derive(FromPyObject)]
pub struct Samples<'py>(
    ValueArray<'py>,
    Option<PyReadonlyArrayDyn<'py, bool>>,
    Option<TimeArray<'py>>,
);

impl Samples<'_> {
    /// A view that threads can share.
    pub fn view(&self) -> PyResult<View<'_>> {
        let values = match &self.0 {
            ValueArray::Doubles(array) => ValueView::Doubles(array.as_array()),
            ValueArray::Singles(array) => ValueView::Singles(array.as_array()),
            ValueArray::Longs(array) => ValueView::Longs(array.as_array()),
            ValueArray::Ints(array) => ValueView::Ints(array.as_array()),
        };
        Ok(View {
            values,
            masked: self.1.as_ref().map(|mask| mask.as_array()),
            clock: clock(&self.2)?,
        })
    }
}

enum ValueView<'a> {
    Doubles(ArrayViewD<'a, f64>),
    Singles(ArrayViewD<'a, f32>),
    Longs(ArrayViewD<'a, i64>),
    Ints(ArrayViewD<'a, i32>),
}

/// Samples that have left the GIL behind.
pub struct View<'a> {
    values: ValueView<'a>,
    masked: Option<ArrayViewD<'a, bool>>,
    clock: Clock<'a>,
}

impl View<'_> {
    /// The series in one column. A one-dimensional array is column 0.
    pub fn series(&self, index: usize) -> Result<Series<'_>> {
        let values = match &self.values {
            ValueView::Doubles(view) => Values::Doubles(column(view, index)?),
            ValueView::Singles(view) => Values::Singles(column(view, index)?),
            ValueView::Longs(view) => Values::Longs(column(view, index)?),
            ValueView::Ints(view) => Values::Ints(column(view, index)?),
        };
        let masked = self.masked.as_ref().map(|view| column(view, index)).transpose()?;
        let clock = self.clock.slice(0..self.rows());
        Ok(Series { values, masked, clock })
    }

    pub fn rows(&self) -> usize {
        self.shape()[0]
    }

    pub fn columns(&self) -> usize {
        self.shape().get(1).copied().unwrap_or(1)
    }

    fn shape(&self) -> &[usize] {
        match &self.values {
            ValueView::Doubles(view) => view.shape(),
            ValueView::Singles(view) => view.shape(),
            ValueView::Longs(view) => view.shape(),
            ValueView::Ints(view) => view.shape(),
        }
    }
}

fn column<'a, T: Copy>(view: &'a ArrayViewD<'_, T>, index: usize) -> Result<Cow<'a, [T]>> {
    if let (1, Some(contiguous)) = (view.ndim(), view.as_slice()) {
        return Ok(contiguous.into());
    }
    let lane = if view.ndim() == 1 { view.view() } else { view.index_axis(Axis(1), index) };
    let lane = lane.into_dimensionality::<Ix1>().expect("samples have one or two dimensions");
    match lane.to_slice() {
        Some(contiguous) => Ok(contiguous.into()),
        None => collected((0..lane.len()).map(|row| lane[row])).map(Cow::from),
    }
}
