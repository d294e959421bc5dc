//! Writing to the standard streams, either of which may be closed.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use serde::Serialize;

use crate::failure::{Failure, Result};

/// Gives `write` a buffered standard output.
pub(crate) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    finished(write(&mut out).and_then(|()| out.flush()))
}

/// Prints `value` as one line of JSON.
pub(crate) fn json(value: &impl Serialize) -> Result<()> {
    print(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

/// A reader that has seen enough, as `head` does, changes nothing about a finished result.
pub(crate) fn finished(written: io::Result<()>) -> Result<()> {
    match written.map_err(failure) {
        Err(Failure::OutputClosed) => Ok(()),
        other => other,
    }
}

/// What a failed write to standard output means.
pub(crate) fn failure(error: io::Error) -> Failure {
    match error.kind() {
        ErrorKind::BrokenPipe => Failure::OutputClosed,
        _ => Failure::invalid(format_args!("standard output: {error}")),
    }
}

/// Prints a message on standard error. If that fails, there is nowhere left to say so.
pub(crate) fn note(message: impl Display) {
    _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}
