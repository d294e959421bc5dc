//! Ready-made hooks named by text, as on a command line.

use std::fmt;
use std::str::FromStr;

use crate::library::{self, Function};
use crate::{HookError, parse_value};

/// What to put in a function's place: `return:N`, or one of [`Kind::names`].
#[derive(Clone, Copy, Debug)]
pub struct Kind(pub(crate) &'static str, pub(crate) Function);

impl Kind {
    /// Every kind but `return:N`.
    pub fn names() -> impl Iterator<Item = &'static str> {
        library::kinds().map(|(name, _)| name)
    }
}

/// A hook that a user asks for, as `WHERE=KIND`. It shows as it was written.
#[derive(Clone, Debug)]
pub struct Request {
    /// A name, an address or `name+offset`.
    pub place: String,
    /// What goes there.
    pub kind: Kind,
    text: String,
}

impl FromStr for Request {
    type Err = HookError;

    fn from_str(text: &str) -> Result<Self, HookError> {
        // The last sign, since a C++ name such as `operator=` can hold one.
        match text.rsplit_once('=') {
            Some((place, kind)) if !place.trim().is_empty() => Ok(Self {
                place: place.trim().into(),
                kind: kind.parse()?,
                text: text.trim().into(),
            }),
            _ => Err(HookError::BadRequest(text.into())),
        }
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl PartialEq for Request {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl FromStr for Kind {
    type Err = HookError;

    fn from_str(text: &str) -> Result<Self, HookError> {
        let is = |word: &str, name: &str| word.trim().eq_ignore_ascii_case(name);
        match text.split_once(':') {
            Some((word, value)) if is(word, "return") => {
                parse_value(value).map(|value| Self("return", Function::Constant(value)))
            }
            _ => library::kinds()
                .find_map(|(name, function)| is(text, name).then_some(Self(name, function)))
                .ok_or_else(|| HookError::UnknownKind(text.into())),
        }
    }
}
