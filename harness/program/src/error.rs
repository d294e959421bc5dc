//! What can go wrong while loading a program or looking up a name.

use std::path::PathBuf;

use crate::Symbol;

/// The result of loading a file or looking up a name.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A parser's result. The message names the place and the cause, and the caller adds the file.
pub(crate) type Parsed<T> = Result<T, String>;

/// Why a file did not load, or a name did not resolve.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        cause: std::io::Error,
    },
    /// A file is damaged, too large, or of a kind that cannot be run.
    #[error("{file}: {problem}")]
    Invalid {
        /// The file.
        file: String,
        /// The place in it, and the cause.
        problem: String,
    },
    /// No symbol has the name.
    #[error("{program} has no symbol `{name}`{}", hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default())]
    UnknownSymbol {
        /// The executable.
        program: String,
        /// The name asked for.
        name: String,
        /// Near names, or why the executable has no names at all.
        hint: Option<String>,
    },
    /// The name fits symbols at several addresses.
    #[error(
        "`{name}` is ambiguous; give one of these names or addresses:{}",
        list(candidates)
    )]
    AmbiguousSymbol {
        /// The name asked for.
        name: String,
        /// Every symbol that it fits, by address.
        candidates: Vec<Symbol>,
    },
    /// Only overlays that are not loaded have the name.
    #[error("`{name}` is in overlay {}, which is not loaded", overlays.join(" or "))]
    OverlayNotLoaded {
        /// The name asked for.
        name: String,
        /// The overlays that hold it.
        overlays: Vec<String>,
    },
    /// A value is larger than the global that it is read from or written to.
    #[error("`{name}` has {room} bytes, so a value of {size} would run into what follows it")]
    GlobalTooSmall {
        /// The name asked for, with any offset.
        name: String,
        /// The bytes from there to the global's end.
        room: u32,
        /// The size of the value.
        size: usize,
    },
    /// A number, or a name plus an offset, does not fit in 32 bits, or is hex without `0x`.
    #[error("`{0}` is not a 32-bit address, in decimal or in hex with 0x")]
    BadAddress(String),
}

impl Error {
    pub(crate) fn invalid(file: impl ToString, problem: impl Into<String>) -> Self {
        Self::Invalid {
            file: file.to_string(),
            problem: problem.into(),
        }
    }
}

fn list(candidates: &[Symbol]) -> String {
    const SHOWN: usize = 20;
    let mut text: String = candidates
        .iter()
        .take(SHOWN)
        .map(|symbol| format!("\n  {symbol}"))
        .collect();
    if candidates.len() > SHOWN {
        text += &format!("\n  and {} more", candidates.len() - SHOWN);
    }
    text
}

/// A user's text, made short and printable for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = chars.by_ref().take(60).collect();
    format!(
        "`{start}{}`",
        if chars.next().is_some() { "..." } else { "" }
    )
}
