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
    /// [`Ieee`](crate::Ieee).
    Ieee,
}

/// Evaluates an expression with a type standing for a [`Model`]'s arithmetic.
///
/// ```
/// use shakedown_float::{Float, Model, with_model};
///
/// let third = |model| with_model!(model, A => (Float::<A>::ONE / Float::new(3.0)).to_bits());
/// assert_eq!([Model::Truncate, Model::Ieee].map(third), [0x3eaa_aaaa, 0x3eaa_aaab]);
/// ```
#[macro_export]
macro_rules! with_model {
    ($model:expr, $name:ident => $body:expr) => {
        $crate::with_model!(@each $model, $name, $body, Console Truncate Ieee)
    };
    (@each $model:expr, $name:ident, $body:expr, $($variant:ident)*) => {
        match $model {
            $($crate::Model::$variant => {
                type $name = $crate::$variant;
                $body
            })*
        }
    };
}

impl Model {
    /// Every model, the default first.
    pub const ALL: [Self; 3] = [Self::Console, Self::Truncate, Self::Ieee];

    /// The name that users type.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Console => "console",
            Self::Truncate => "truncate",
            Self::Ieee => "ieee",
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
#[error("unknown float model `{0}`: expected `console`, `truncate` or `ieee`")]
pub struct UnknownModel(String);
