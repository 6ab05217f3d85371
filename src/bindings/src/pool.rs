//! Runs kernels without the GIL, on threads that survive a fork, and lets Ctrl-C stop them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError, mpsc};
use std::time::Duration;

use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyRuntimeError};
use pyo3::prelude::*;
use rayon::ThreadPool;
use visiplex_runtime::{Error, Level, Result, Run, levels};

use crate::interrupts::Listener;

pyo3::import_exception!(visiplex.base.errors, InputError);

/// Below this effort, waking the pool takes longer than it saves.
const SHARED_FROM: usize = 50_000;
/// Below this effort, so does releasing the GIL.
const DETACHED_FROM: usize = 4_000;
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// The best instruction set, or the one that `VISIPLEX_SIMD` names if the processor has it.
static LEVEL: LazyLock<(&str, Level)> = LazyLock::new(|| {
    let (levels, wanted) = (levels(), std::env::var("VISIPLEX_SIMD").unwrap_or_default());
    *levels.iter().find(|(name, _)| *name == wanted).unwrap_or(&levels[levels.len() - 1])
});

/// Runs `job`, whose `effort` is its least time in units of about three nanoseconds.
/// A job that states little effort must not be able to take long.
pub fn compute<T: Send>(
    py: Python<'_>,
    effort: usize,
    job: impl FnOnce(Run) -> Result<T> + Send,
) -> PyResult<T> {
    let stop = AtomicBool::new(false);
    let guarded = || catch_unwind(AssertUnwindSafe(|| job(Run::new(LEVEL.1, &stop))));
    let outcome = if effort < DETACHED_FROM {
        guarded()
    } else if effort < SHARED_FROM {
        py.detach(guarded)
    } else {
        let (pool, listener) = (pool(py)?, Listener::on_foreign_thread(py)?);
        py.detach(|| {
            pool.in_place_scope(|scope| {
                let (sender, receiver) = mpsc::channel();
                scope.spawn(move |_| drop(sender.send(guarded())));
                // Only the calling thread can hear a signal, so it waits and listens.
                loop {
                    if let Ok(outcome) = receiver.recv_timeout(SIGNAL_INTERVAL) {
                        return PyResult::Ok(outcome);
                    }
                    if listener.as_ref().is_some_and(Listener::has_heard) {
                        stop.store(true, Ordering::Relaxed);
                    }
                    Python::attach(|py| py.check_signals())
                        .inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
                }
            })
        })?
    };
    outcome
        .map_err(|_| PyRuntimeError::new_err("visiplex hit a bug. Please report it."))?
        .map_err(raise)
}

/// The Python exception for an error of a kernel.
pub fn raise(error: Error) -> PyErr {
    match error {
        Error::Stopped => PyKeyboardInterrupt::new_err(()),
        Error::Memory(_) => PyMemoryError::new_err(error.to_string()),
        Error::Input(message) => InputError::new_err(message),
    }
}

/// A forked child inherits a pool but not its threads, so each process makes its own.
/// The GIL is held here, so Python cannot fork while the lock is.
fn pool(_py: Python<'_>) -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let mut slot = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let process = std::process::id();
    if let Some((_, pool)) = slot.filter(|&(owner, _)| owner == process) {
        return Ok(pool);
    }
    let built = rayon::ThreadPoolBuilder::new().thread_name(|n| format!("visiplex-{n}")).build();
    let pool = built.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    Ok(slot.insert((process, Box::leak(Box::new(pool)))).1)
}

/// The name of the instruction set in use.
#[pyfunction]
fn instruction_set() -> &'static str {
    LEVEL.0
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(instruction_set, module)?)
}
