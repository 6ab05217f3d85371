//! Lets a kernel hear Ctrl-C while it runs on one of Polars' threads.
//!
//! Python tells only its main thread of a signal, and in `.over` that thread waits inside Polars.
//! So for the length of such a call, a handler of our own counts SIGINT and passes it on. It cannot
//! stay installed, since a notebook sets its own handler anew for each cell.

use pyo3::prelude::*;

/// Hears Ctrl-C for as long as it lives.
pub struct Listener {
    heard_before: usize,
}

impl Listener {
    /// `None` on Python's own threads, or if the program has its own use for Ctrl-C.
    pub fn on_foreign_thread(py: Python<'_>) -> PyResult<Option<Self>> {
        let (threading, signal) = (py.import("threading")?, py.import("signal")?);
        // Python stands in for a thread that it did not start with a dummy object.
        let foreign =
            threading.call_method0("current_thread")?.get_type().name()? == "_DummyThread";
        let handler = signal.call_method1("getsignal", (signal.getattr("SIGINT")?,))?;
        let interrupts = handler.is(signal.getattr("default_int_handler")?);
        Ok((foreign && interrupts).then(|| Self { heard_before: handler::listen() }))
    }

    pub fn has_heard(&self) -> bool {
        handler::heard() != self.heard_before
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        handler::leave();
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
mod handler {
    use std::ffi::{c_int, c_void};
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
    use std::sync::{Mutex, PoisonError};
    use std::{mem, ptr};

    use libc::{SA_SIGINFO, SIG_DFL, SIG_IGN, SIGINT, sigaction, siginfo_t};

    type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

    static HEARD: AtomicUsize = AtomicUsize::new(0);
    static NEXT: AtomicUsize = AtomicUsize::new(SIG_IGN);
    static NEXT_TAKES_INFO: AtomicBool = AtomicBool::new(false);
    /// How many listen, and the action to put back when none does.
    static LISTENERS: Mutex<(usize, Option<sigaction>)> = Mutex::new((0, None));

    extern "C" fn hear(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
        HEARD.fetch_add(1, SeqCst);
        // SAFETY: `NEXT` is the handler that the system would have called, and its flags gave its
        // signature.
        unsafe {
            match NEXT.load(SeqCst) {
                SIG_DFL | SIG_IGN => {}
                next if NEXT_TAKES_INFO.load(SeqCst) => {
                    mem::transmute::<usize, Handler>(next)(signal, info, context);
                }
                next => mem::transmute::<usize, extern "C" fn(c_int)>(next)(signal),
            }
        }
    }

    /// Returns the present action, after which `new` takes its place if there is one.
    fn exchange(new: Option<&sigaction>) -> sigaction {
        // SAFETY: all zeros are a valid `sigaction`, and both pointers outlive the call.
        unsafe {
            let mut old = mem::zeroed();
            sigaction(SIGINT, new.map_or(ptr::null(), ptr::from_ref), &mut old);
            old
        }
    }

    pub fn listen() -> usize {
        let (before, mut listeners) =
            (heard(), LISTENERS.lock().unwrap_or_else(PoisonError::into_inner));
        if listeners.0 == 0 {
            let mut action = exchange(None);
            NEXT.store(action.sa_sigaction, SeqCst);
            NEXT_TAKES_INFO.store(action.sa_flags & SA_SIGINFO != 0, SeqCst);
            action.sa_sigaction = hear as Handler as usize;
            action.sa_flags |= SA_SIGINFO;
            listeners.1 = Some(exchange(Some(&action)));
        }
        listeners.0 += 1;
        before
    }

    pub fn leave() {
        let mut listeners = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner);
        listeners.0 -= 1;
        // A handler that the program has set in the meantime stays.
        if listeners.0 == 0 && exchange(None).sa_sigaction == hear as Handler as usize {
            exchange(listeners.1.as_ref());
        }
    }

    pub fn heard() -> usize {
        HEARD.load(SeqCst)
    }
}

#[cfg(not(unix))]
mod handler {
    pub fn listen() -> usize {
        0
    }

    pub fn leave() {}

    pub fn heard() -> usize {
        0
    }
}
