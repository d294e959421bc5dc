//! Stops a port in Python that does not return, with an exception in its thread.

use std::ffi::c_long;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pyo3::exceptions::PyTimeoutError;
use pyo3::prelude::*;
use pyo3::{PyTypeInfo, ffi};
use shakedown_diff::Interrupt;

thread_local! {
    static PORT: Arc<Port> = Arc::default();
}

/// One thread's port. Both flags change only under the GIL.
#[derive(Default)]
struct Port {
    is_running: AtomicBool,
    was_stopped: AtomicBool,
}

/// The means to stop the port of the calling thread.
pub fn interrupt() -> Interrupt {
    let (port, thread) = (PORT.with(Arc::clone), Python::attach(this_thread));
    Box::new(move |_| {
        Python::try_attach(|py| {
            if port.is_running.load(Relaxed) {
                port.was_stopped.store(true, Relaxed);
                raise_in(py, thread, PyTimeoutError::type_object_raw(py).cast());
            }
        });
    })
}

/// Runs a port's code so that it can be stopped.
pub fn stoppable(py: Python, work: impl FnOnce() -> PyResult<()>) -> PyResult<()> {
    PORT.with(|port| {
        port.is_running.store(true, Relaxed);
        let outcome = work();
        port.is_running.store(false, Relaxed);
        if port.was_stopped.load(Relaxed) {
            port.was_stopped.store(false, Relaxed);
            // The port may have returned before the exception reached it.
            raise_in(py, this_thread(py), std::ptr::null_mut());
            if let Err(error) = &outcome {
                error.add_note(
                    py,
                    "It did not return within `port_timeout`, and was stopped.",
                )?;
            }
        }
        outcome
    })
}

fn this_thread(py: Python) -> u64 {
    let ident = py
        .import("_thread")
        .and_then(|it| it.call_method0("get_ident")?.extract());
    ident.unwrap_or_default()
}

/// A null `exception` takes back one that is pending.
#[allow(unsafe_code)]
fn raise_in(_: Python, thread: u64, exception: *mut ffi::PyObject) {
    // SAFETY: the GIL is held, and `exception` is null or a built-in class, which never dies.
    unsafe { ffi::PyThreadState_SetAsyncExc(thread as c_long, exception) };
}
