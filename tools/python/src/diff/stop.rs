//! Ending a command early for an exception that is no side's fault, such as Ctrl-C.

use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use shakedown_diff::{Cancel, Error};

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

    pub fn cause(&self, py: Python) -> Option<PyErr> {
        self.cause.get().map(|cause| cause.clone_ref(py))
    }
}
