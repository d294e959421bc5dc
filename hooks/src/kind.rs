//! Stand-ins named by text, as on a command line.

use std::fmt;
use std::str::FromStr;

use shakedown_machine::Value;
use shakedown_program::parse_number;

use crate::HookError;
use crate::library::{self, Function};

/// What to put in a function's place: `return:N`, or one of [`Kind::names`].
#[derive(Clone, Copy, Debug)]
pub struct Kind(pub(crate) Function);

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
            Some((word, value)) if is(word, "return") => parse_value(value).map(Function::Constant),
            _ => library::kinds()
                .find_map(|(name, function)| is(text, name).then_some(function))
                .ok_or_else(|| HookError::UnknownKind(text.into())),
        }
        .map(Self)
    }
}

/// Parses an argument or a result.
///
/// An integer is decimal or `0x` hex, perhaps negative, and is a [`Value::Long`] only if it does
/// not fit in 32 bits. A number with a point or an exponent, such as `1.5` or `2e3f`, is a `float`.
/// After `float:` or `double:` comes any decimal number, or the bits in `0x` hex.
pub fn parse_value(text: &str) -> Result<Value, HookError> {
    let lower = text.trim().to_ascii_lowercase();
    let value = match lower
        .split_once(':')
        .map(|(kind, rest)| (kind.trim(), rest.trim()))
    {
        Some(("float", bits)) if bits.starts_with("0x") => {
            parse_number(bits).and_then(|bits| bits.try_into().ok().map(Value::Float))
        }
        Some(("double", bits)) if bits.starts_with("0x") => parse_number(bits).map(Value::Double),
        Some(("float", number)) => parse_float(number),
        Some(("double", number)) => (number.parse::<f64>().ok())
            .filter(|double| double.is_finite())
            .map(Value::from),
        _ => parse_untyped(&lower),
    };
    value.ok_or_else(|| HookError::BadValue(text.trim().into()))
}

fn parse_untyped(text: &str) -> Option<Value> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    match parse_number(digits).map(|magnitude| sign * i128::from(magnitude)) {
        Some(integer @ -0x8000_0000..=0xffff_ffff) => Some(Value::Int(integer as i32)),
        Some(integer) => (integer >= i64::MIN.into()).then_some(Value::Long(integer as i64)),
        None => parse_float(text).filter(|_| text.contains(['.', 'e'])),
    }
}

fn parse_float(text: &str) -> Option<Value> {
    let float = text.strip_suffix('f').unwrap_or(text).parse::<f32>().ok()?;
    float.is_finite().then(|| float.into())
}
