//! Choosing a model at run time.

use std::fmt;
use std::str::FromStr;

/// The name of an [`Arithmetic`](crate::Arithmetic), for options and saved files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum Model {
    /// [`Console`](crate::Console).
    #[default]
    Console,
    /// [`Truncate`](crate::Truncate).
    Truncate,
}

impl Model {
    /// Both models, the default first.
    pub const ALL: [Self; 2] = [Self::Console, Self::Truncate];

    /// The name that users type.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Console => "console",
            Self::Truncate => "truncate",
        }
    }

    /// The model that this one is not.
    pub const fn other(self) -> Self {
        match self {
            Self::Console => Self::Truncate,
            Self::Truncate => Self::Console,
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Model {
    type Err = UnknownModel;

    fn from_str(text: &str) -> Result<Self, UnknownModel> {
        Self::ALL
            .into_iter()
            .find(|model| text.trim().eq_ignore_ascii_case(model.name()))
            .ok_or_else(|| UnknownModel(text.to_owned()))
    }
}

/// A name that is no [`Model`]'s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown float model `{0}`: expected `console` or `truncate`")]
pub struct UnknownModel(String);
