//! The Python module `visiplex._core`. It converts, releases the GIL, owns the thread pool, and
//! joins the graph kernels to the information ones. Python has checked the options already.

mod arrays;
mod events;
mod frame;
mod graphs;
mod interrupts;
mod layers;
mod measures;
#[cfg(target_os = "linux")]
mod memory;
mod models;
mod options;
mod pool;
mod stream;
mod tables;
mod windows;

use pyo3::prelude::*;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    events::register(module)?;
    frame::register(module)?;
    graphs::register(module)?;
    layers::register(module)?;
    measures::register(module)?;
    models::register(module)?;
    pool::register(module)?;
    stream::register(module)?;
    tables::register(module)?;
    windows::register(module)
}
