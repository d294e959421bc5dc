//! Ending a command early for an exception that is no side's fault, such as Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use pyo3::prelude::*;
use shakedown_diff::{Cancel, Error};

/// How often a waiting thread looks for Ctrl-C.
const SIGNAL_PERIOD: Duration = Duration::from_millis(20);

/// A command's cancel flag, and the exception that raised it. Clones share both.
#[derive(Clone, Default)]
pub struct Stop {
    pub cancel: Cancel,
    cause: Arc<OnceLock<PyErr>>,
}

impl Stop {
    /// Keeps the first exception, and gives the error that unwinds the harness.
    pub fn raise(&self, exception: PyErr) -> Error {
        _ = self.cause.set(exception);
        self.cancel.raise();
        Error::Interrupted
    }

    /// Does `work` on a thread of its own, without the GIL, while this one watches for signals.
    pub fn watch<T: Send>(&self, py: Python, work: impl FnOnce() -> T + Send) -> T {
        py.detach(|| {
            std::thread::scope(|scope| {
                let (working, watch) = mpsc::channel::<()>();
                let worker = scope.spawn(move || (work(), drop(working)).0);
                while watch.recv_timeout(SIGNAL_PERIOD) == Err(RecvTimeoutError::Timeout) {
                    if let Some(Err(signal)) = Python::try_attach(|py| py.check_signals()) {
                        self.raise(signal);
                    }
                }
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }

    pub fn cause(&self, py: Python) -> Option<PyErr> {
        self.cause.get().map(|cause| cause.clone_ref(py))
    }
}
