//! Simulated series.

use numpy::{Complex64, PyArray1, PyReadonlyArray1, PyReadwriteArray1, PyReadwriteArray2};
use pyo3::prelude::*;
use visiplex_models::{CoupledMaps, Excursions, Laser, Topology};
use visiplex_runtime::{Result, Run, filled};

use crate::pool::compute;

/// Makes an array of `len` values. A transient can make even a short one take long.
fn simulate(
    py: Python<'_>,
    len: usize,
    fill: impl FnOnce(&mut [f64], Run) -> Result<()> + Send,
) -> PyResult<Bound<'_, PyArray1<f64>>> {
    let values = compute(py, usize::MAX, |run| {
        let mut values = filled(len, 0.0)?;
        fill(&mut values, run).map(|()| values)
    })?;
    Ok(PyArray1::from_vec(py, values))
}

/// The intensity of a laser that starts from `field`.
#[pyfunction]
fn laser(
    py: Python<'_>,
    n: usize,
    pump: f64,
    detuning: f64,
    injection: f64,
    field: (f64, f64),
) -> PyResult<Bound<'_, PyArray1<f64>>> {
    simulate(py, n, |out, run| {
        Laser { pump, detuning, injection }.emit(Complex64::new(field.0, field.1), out, run)
    })
}

/// The states of coupled maps that start from `sites`, one after another.
#[pyfunction]
fn coupled_maps(
    py: Python<'_>,
    n: usize,
    transient: usize,
    coupling: f64,
    ring: bool,
    sites: Vec<f64>,
) -> PyResult<Bound<'_, PyArray1<f64>>> {
    let topology = if ring { Topology::Ring } else { Topology::Global };
    let maps = CoupledMaps { topology, coupling };
    simulate(py, n * sites.len(), |out, run| maps.iterate(sites, transient, out, run))
}

/// Turns shocks into the AR(1) series that they drive.
#[pyfunction]
fn autoregress(py: Python<'_>, mut shocks: PyReadwriteArray1<'_, f64>, phi: f64) -> PyResult<()> {
    let shocks = shocks.as_slice_mut()?;
    compute(py, shocks.len(), |run| visiplex_models::autoregress(shocks, phi, run))
}

/// Fills a line of `out` for each seed: `values`, with excursions turned round at random.
#[pyfunction]
fn reverse_excursions(
    py: Python<'_>,
    values: PyReadonlyArray1<'_, f64>,
    seeds: PyReadonlyArray1<'_, u64>,
    mut out: PyReadwriteArray2<'_, f64>,
) -> PyResult<()> {
    let (values, seeds, out) = (values.as_slice()?, seeds.as_slice()?, out.as_slice_mut()?);
    compute(py, out.len(), |run| {
        let excursions = Excursions::of(values, run)?;
        run.each(out.chunks_mut(values.len().max(1)).zip(seeds), |(line, &seed)| {
            line.copy_from_slice(values);
            excursions.reverse_at_random(seed, line);
            Ok(())
        })
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(reverse_excursions, module)?)?;
    module.add_function(wrap_pyfunction!(autoregress, module)?)?;
    module.add_function(wrap_pyfunction!(laser, module)?)?;
    module.add_function(wrap_pyfunction!(coupled_maps, module)?)
}
