//! The measures of whole graphs.

use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use visiplex_visibility::{self as visibility, MEASURES, Series};

use crate::arrays::{Samples, ranges};
use crate::graphs::in_column;
use crate::options::{RuleOptions, effort};
use crate::pool::compute;

/// The measures of each stretch of rows of each column, flat, in that order.
#[pyfunction]
fn measures<'py>(
    py: Python<'py>,
    samples: Samples<'_>,
    rule: RuleOptions<'_>,
    stretches: PyReadonlyArray2<'_, i64>,
    most_edges: usize,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (view, rule) = (samples.view()?, rule.rule()?);
    let stretches = ranges(&stretches)?;
    let rows: usize = stretches.iter().map(ExactSizeIterator::len).sum();
    let of_stretch =
        |series: &Series, rows: &std::ops::Range<usize>, run: visiplex_runtime::Run| {
            let rule = rule.within(rows.clone());
            visibility::measures(&series.slice(rows.clone()), &rule, most_edges, run)
        };
    // Counting triangles is cubic in a dense graph, so even a short series may take long.
    let values = compute(py, 16 * effort(&rule, rows * view.columns()), |run| {
        run.map(0..view.columns(), |column| {
            let series = view.series(column)?;
            in_column(&view, column, run.map(&stretches, |rows| of_stretch(&series, rows, run)))
        })
    })?;
    Ok(PyArray1::from_iter(py, values.into_iter().flatten().flatten()))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("MEASURES", MEASURES)?;
    module.add_function(wrap_pyfunction!(measures, module)?)
}
