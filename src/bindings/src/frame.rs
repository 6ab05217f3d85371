//! The columns of a Polars frame, read in place through the Arrow C interface.

use std::borrow::Cow;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::types::{Float32Type, Float64Type, Int32Type, Int64Type};
use arrow_array::{ArrayReader, ArrayRef, ArrowPrimitiveType};
use arrow_schema::{ArrowError, DataType};
use numpy::{Element, PyArray1, PyReadwriteArray1};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use visiplex_runtime::{Result, collected, filled, ones, pieces, reserve};
use visiplex_visibility::{Clock, Series, Values};

use crate::pool::{compute, raise};

/// Rows that one thread copies at a time.
const BLOCK: usize = 16384;

/// One column, in as many chunks as Polars keeps it.
pub struct Column {
    pub kind: DataType,
    pub chunks: Vec<ArrayRef>,
    /// The first row of each chunk, and then the number of rows.
    starts: Vec<usize>,
}

impl<'a, 'py> FromPyObject<'a, 'py> for Column {
    type Error = PyErr;

    /// Takes a Polars series of a type that the kernels read.
    fn extract(series: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        let column = Self::of_any_type(&series)?;
        match column.kind {
            DataType::Float64 | DataType::Float32 | DataType::Int64 | DataType::Int32 => Ok(column),
            _ => Err(column.needs_cast()),
        }
    }
}

impl Column {
    /// Takes a Polars series. Exporting its frame instead would copy all the chunks into one.
    pub fn of_any_type(series: &Bound<'_, PyAny>) -> PyResult<Self> {
        let failed = |error: ArrowError| PyTypeError::new_err(error.to_string());
        let capsule = series.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
        let stream =
            capsule.pointer_checked(Some(c"arrow_array_stream"))?.cast::<FFI_ArrowArrayStream>();
        // SAFETY: by the Arrow PyCapsule interface, a capsule of this name holds a valid and
        // aligned stream. `from_raw` moves it out and marks the capsule's copy as released.
        #[allow(unsafe_code)]
        let reader = unsafe { ArrayStreamReader::from_raw(stream.as_ptr()) }.map_err(failed)?;
        let kind = reader.field().data_type().clone();
        let mut column = Self { kind, chunks: Vec::new(), starts: vec![0] };
        for chunk in reader {
            let chunk = chunk.map_err(failed)?;
            column.starts.push(column.rows() + chunk.len());
            column.chunks.push(chunk);
        }
        Ok(column)
    }

    pub fn needs_cast(&self) -> PyErr {
        PyTypeError::new_err(format!("a column of {} must be cast first", self.kind))
    }

    pub fn rows(&self) -> usize {
        self.starts[self.chunks.len()]
    }

    /// Some rows as an evenly spaced series. They are copied only if they straddle chunks.
    pub fn read(&self, rows: Range<usize>) -> Result<Series<'_>> {
        let values = match self.kind {
            DataType::Float64 => Values::Doubles(self.values::<Float64Type>(&rows)?),
            DataType::Float32 => Values::Singles(self.values::<Float32Type>(&rows)?),
            DataType::Int64 => Values::Longs(self.values::<Int64Type>(&rows)?),
            _ => Values::Ints(self.values::<Int32Type>(&rows)?),
        };
        Ok(Series { values, masked: self.nulls(&rows)?.map(Cow::from), clock: Clock::Rows })
    }

    /// Some rows, with `blank` for each null.
    pub fn filled<T: ArrowPrimitiveType>(
        &self,
        rows: Range<usize>,
        blank: T::Native,
    ) -> Result<Cow<'_, [T::Native]>> {
        let mut values = self.values::<T>(&rows)?;
        self.each_null(&rows, |row| values.to_mut()[row] = blank);
        Ok(values)
    }

    /// Some rows of a column of floats, with NaN for each null.
    pub fn doubles(&self, rows: Range<usize>) -> Result<Cow<'_, [f64]>> {
        if self.kind == DataType::Float64 {
            return self.filled::<Float64Type>(rows, f64::NAN);
        }
        collected(self.filled::<Float32Type>(rows, f32::NAN)?.iter().map(|&x| x.into()))
            .map(Cow::from)
    }

    /// Some rows, gathered from the `part` of each chunk that holds any.
    pub fn joined<'a, T: Clone>(
        &'a self,
        rows: &Range<usize>,
        part: impl Fn(&'a ArrayRef, Range<usize>) -> Cow<'a, [T]>,
    ) -> Result<Cow<'a, [T]>> {
        let mut joined = Vec::new();
        for (chunk, own) in self.parts(rows) {
            if own.len() == rows.len() {
                return Ok(part(chunk, own));
            }
            let wanted = rows.len() - joined.len();
            reserve(&mut joined, wanted)?;
            joined.extend_from_slice(&part(chunk, own));
        }
        Ok(joined.into())
    }

    /// Each chunk that holds some of `rows`, and which of its own rows those are.
    fn parts(&self, rows: &Range<usize>) -> impl Iterator<Item = (&ArrayRef, Range<usize>)> {
        let first = self.starts.partition_point(|&start| start <= rows.start) - 1;
        let bounds = self.starts[first..].windows(2).take_while(|ends| ends[0] < rows.end);
        let within =
            |ends: &[usize]| rows.start.max(ends[0]) - ends[0]..rows.end.min(ends[1]) - ends[0];
        self.chunks[first..].iter().zip(bounds.map(within))
    }

    fn values<T: ArrowPrimitiveType>(&self, rows: &Range<usize>) -> Result<Cow<'_, [T::Native]>> {
        self.joined(rows, |chunk, rows| chunk.as_primitive::<T>().values()[rows].into())
    }

    fn unpack<T: ArrowPrimitiveType<Native: Element>>(
        &self,
        array: &Bound<'_, PyAny>,
        blank: T::Native,
    ) -> PyResult<()> {
        let mut out: PyReadwriteArray1<T::Native> = array.extract()?;
        let blocks = out.as_slice_mut()?.chunks_mut(BLOCK).zip(pieces(0..self.rows(), BLOCK));
        compute(array.py(), self.rows(), |run| {
            run.each(blocks, |(out, rows)| {
                out.copy_from_slice(&self.values::<T>(&rows)?);
                self.each_null(&rows, |row| out[row] = blank);
                Ok(())
            })
        })
    }

    fn nulls(&self, rows: &Range<usize>) -> Result<Option<Vec<bool>>> {
        let mut masked = None;
        self.each_null(rows, |row| {
            if let Ok(masked) = masked.get_or_insert_with(|| filled(rows.len(), false)) {
                masked[row] = true;
            }
        });
        masked.transpose()
    }

    /// Visits the nulls among some rows, counted from the first of them.
    fn each_null(&self, rows: &Range<usize>, mut visit: impl FnMut(usize)) {
        let mut start = 0;
        for (chunk, part) in self.parts(rows) {
            if let Some(nulls) = chunk.nulls() {
                let valid = nulls.inner().slice(part.start, part.len());
                for (word, valid) in valid.bit_chunks().iter_padded().enumerate() {
                    let rows = ones(!valid).map(|bit| word * 64 + bit);
                    rows.take_while(|&row| row < part.len()).for_each(|row| visit(start + row));
                }
            }
            start += part.len();
        }
    }
}

/// Copies a column into `values`, an array of its type. Nulls become NaN among floats, and zero
/// among integers, for which the mask of the nulls is returned.
#[pyfunction]
fn unpack<'py>(
    py: Python<'py>,
    column: Column,
    values: Bound<'py, PyAny>,
) -> PyResult<Option<Bound<'py, PyArray1<bool>>>> {
    match column.kind {
        DataType::Float64 => column.unpack::<Float64Type>(&values, f64::NAN)?,
        DataType::Float32 => column.unpack::<Float32Type>(&values, f32::NAN)?,
        DataType::Int64 => column.unpack::<Int64Type>(&values, 0)?,
        _ => column.unpack::<Int32Type>(&values, 0)?,
    }
    let masked = column.kind.is_integer().then(|| column.nulls(&(0..column.rows())));
    Ok(masked.transpose().map_err(raise)?.flatten().map(|masked| PyArray1::from_vec(py, masked)))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(unpack, module)?)
}
