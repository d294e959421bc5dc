//! The package's exceptions, and which Rust error becomes which.

use std::fmt::Display;

use pyo3::exceptions::{PyException, PyKeyboardInterrupt, PyOSError};
use pyo3::{PyErr, create_exception};

create_exception!(
    shakedown,
    Error,
    PyException,
    "A file, a name or an option is wrong."
);
create_exception!(
    shakedown,
    Fault,
    Error,
    "The guest or a port could not go on."
);

/// An [`Error`] with this message.
pub fn invalid(message: impl Display) -> PyErr {
    Error::new_err(message.to_string())
}

pub fn from_program(error: shakedown_program::Error) -> PyErr {
    match error {
        shakedown_program::Error::Io { path, cause } if cause.raw_os_error().is_some() => {
            // From the number, Python picks the subclass, such as `FileNotFoundError`.
            let text = cause.to_string();
            let reason = text.split(" (os error").next().map(str::to_owned);
            PyOSError::new_err((cause.raw_os_error(), reason, path.into_os_string()))
        }
        other => invalid(other),
    }
}

pub fn from_diff(error: shakedown_diff::Error) -> PyErr {
    match error {
        shakedown_diff::Error::Machine(shakedown_machine::Error::Program(own)) => from_program(own),
        shakedown_diff::Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        other if other.exit_status() == 3 => Fault::new_err(other.to_string()),
        other => invalid(other),
    }
}
