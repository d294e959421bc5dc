//! Every way that using a machine can fail.

use std::any::Any;

use crate::fault::{Fault, FaultKind};
use crate::register::Register;

/// The result of using a machine.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation on a machine failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or a symbol was wrong.
    #[error(transparent)]
    Program(#[from] shakedown_program::Error),
    /// The guest faulted.
    #[error(transparent)]
    Fault(Box<Fault>),
    /// The host, or a hook, used an address that the guest does not have.
    #[error("{0}")]
    Memory(FaultKind),
    /// The guest ended itself with this status.
    #[error("the program exited with status {0}")]
    Exit(i32),
    /// There is no room for an allocation, or for a call's arguments.
    #[error(
        "no room for {0} more bytes of guest memory: `free` gives back a block that is done with"
    )]
    OutOfMemory(usize),
    /// A hook's own error, unchanged.
    #[error(transparent)]
    Hook(Box<dyn std::error::Error + Send + Sync>),
    /// Unicorn could not be set up.
    #[error("cannot start the emulator: {0}")]
    Start(std::io::Error),
    /// A call's argument has no place under the program's calling convention.
    #[error("{0} cannot be passed under this calling convention; put it in registers by name")]
    Argument(&'static str),
    /// A register was named that the console lacks.
    #[error("there is no register {0} on this console ({1})")]
    Register(Register, &'static str),
    /// A type's bytes cannot be put in a big-endian guest's order.
    #[error(
        "the guest is big-endian, and the fields of `{0}` are not known; declare it once, with `guest_struct!` or `declare_fields!`"
    )]
    ByteOrder(&'static str),
    /// The emulator itself failed. The machine should not be used again.
    #[error("the emulator failed, which is a bug in Shakedown: {0}")]
    Internal(String),
}

impl Error {
    /// Wraps an error or a message of a hook's own.
    pub fn hook(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Hook(error.into())
    }

    #[cold]
    pub(crate) fn from_panic(panic: &(dyn Any + Send)) -> Self {
        let text = panic.downcast_ref::<&str>().map(|text| text.to_string());
        Self::Internal(
            text.or_else(|| panic.downcast_ref().cloned())
                .unwrap_or_default(),
        )
    }

    /// What went wrong in the guest, if anything did.
    pub fn fault_kind(&self) -> Option<FaultKind> {
        match self {
            Self::Fault(fault) => Some(fault.kind),
            Self::Memory(kind) => Some(*kind),
            _ => None,
        }
    }
}
