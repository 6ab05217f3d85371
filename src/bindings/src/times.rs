//! The order of times.

use fearless_simd::dispatch;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use visiplex_runtime::{Result, Run, pieces};

use crate::arrays::TimeArray;
use crate::pool::compute;

/// Rows that one thread reads at a time.
const BLOCK: usize = 16384;

/// The first row that is no later than the one before it, and is not among the rising `starts`.
#[pyfunction]
fn first_disorder(
    py: Python<'_>,
    times: TimeArray<'_>,
    starts: Option<PyReadonlyArray1<'_, i64>>,
) -> PyResult<Option<usize>> {
    let starts = starts.as_ref().map_or(Ok(&[][..]), |starts| starts.as_slice())?;
    match &times {
        TimeArray::Ticks(ticks) => ticks
            .as_slice()
            .map(|ticks| compute(py, ticks.len(), |run| search(ticks, starts, run)))?,
        TimeArray::Real(times) => times
            .as_slice()
            .map(|times| compute(py, times.len(), |run| search(times, starts, run)))?,
    }
}

fn search<T: PartialOrd + Sync>(times: &[T], starts: &[i64], run: Run) -> Result<Option<usize>> {
    let is_start = |row: usize| starts.binary_search(&(row as i64)).is_ok();
    let is_fault = |&row: &usize| times[row] <= times[row - 1] && !is_start(row);
    let found = run.map(pieces(1..times.len(), BLOCK), |mut rows| {
        let pairs = times[rows.start - 1..].iter().zip(&times[rows.clone()]);
        let stuck = dispatch!(run.level, _simd => pairs.fold(false, |any, (a, b)| any | (b <= a)));
        Ok(if stuck { rows.find(is_fault) } else { None })
    })?;
    Ok(found.into_iter().flatten().next())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(first_disorder, module)?)
}
