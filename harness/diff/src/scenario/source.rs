//! Where scenarios come from.

use std::fmt;
use std::path::PathBuf;

/// Where a scenario comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// The suite's generator, with this seed.
    Seed(u64),
    /// A scenario file.
    File(PathBuf),
}

impl Source {
    /// As a word of a command, where a file must be taken for neither a seed nor an option.
    pub fn argument(&self) -> String {
        let text = self.to_string();
        match (self, Self::from(text.as_str())) {
            (Self::File(_), Self::Seed(_)) => format!("./{text}"),
            _ if text.starts_with('-') => format!("./{text}"),
            _ => text,
        }
    }
}

/// A decimal or `0x` number is a seed, and anything else a file.
impl From<&str> for Source {
    fn from(text: &str) -> Self {
        shakedown_program::parse_number(text).map_or_else(|| Self::File(text.into()), Self::Seed)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Seed(seed) => write!(f, "{seed}"),
            Self::File(path) => write!(f, "{}", path.display()),
        }
    }
}
