//! What stops a command before it has a verdict.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// The result of anything in this crate, and of a suite's and a port's own methods.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why there is no report. A divergence or a fault within a scenario is not an error: it is
/// what a [`Report`](crate::Report) tells.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The executable could not be loaded or run.
    #[error(transparent)]
    Machine(shakedown_machine::Error),
    /// A file could not be read, written or understood.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file at fault.
        path: PathBuf,
        /// What is wrong, with the line or field where there is one.
        cause: String,
    },
    /// An option, a request or a suite asks for something impossible.
    #[error("{0}")]
    Invalid(String),
    /// A side failed where no report is made: while recording or serving.
    #[error("{0}")]
    Fault(String),
    /// The work was cancelled. A suite or a port may return this to end a run early.
    #[error("interrupted")]
    Interrupted,
    /// A suite's or a port's own error.
    #[error(transparent)]
    Other(#[from] Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// An [`Error::Invalid`] with this message.
    pub fn invalid(message: impl Display) -> Self {
        Self::Invalid(message.to_string())
    }

    /// An [`Error::File`] with this cause.
    pub fn file(path: &Path, cause: impl Display) -> Self {
        Self::File {
            path: path.into(),
            cause: cause.to_string(),
        }
    }

    /// 3 if a side failed, 130 if interrupted, and 2 for bad usage or input.
    pub fn exit_status(&self) -> u8 {
        use shakedown_machine::Error::{Exit, Fault, Memory};
        match self {
            Self::Machine(Fault(_) | Exit(_) | Memory(_)) | Self::Fault(_) => 3,
            Self::Interrupted => 130,
            _ => 2,
        }
    }
}

impl From<shakedown_machine::Error> for Error {
    fn from(error: shakedown_machine::Error) -> Self {
        use shakedown_machine::Error::Hook;
        match error {
            // One of ours that a hook passed through the machine keeps its meaning.
            Hook(own) => own
                .downcast()
                .map_or_else(|own| Self::Machine(Hook(own)), |own| *own),
            other => Self::Machine(other),
        }
    }
}

impl From<shakedown_program::Error> for Error {
    fn from(error: shakedown_program::Error) -> Self {
        Self::Machine(error.into())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::invalid(error)
    }
}
