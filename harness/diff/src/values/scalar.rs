//! One observed number.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How the 64 bits of an observed number are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NumberKind {
    /// Any integer that fits an `i64`.
    Int,
    /// A `u64`.
    Unsigned,
    /// The pattern of a 32-bit float.
    F32,
    /// The pattern of a 64-bit float.
    F64,
}

/// An observed number. Integers are equal by value, whatever their width, and floats by bits.
///
/// In JSON an integer is a number, and a float is `{"f32": "1.5", "bits": 1069547520}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Form", into = "Form")]
pub enum Scalar {
    /// An integer, within the range of `i64` or `u64`.
    Int(i128),
    /// The pattern of a 32-bit float.
    F32(u32),
    /// The pattern of a 64-bit float.
    F64(u64),
}

impl Scalar {
    pub(crate) fn new(kind: NumberKind, bits: u64) -> Self {
        match kind {
            NumberKind::Int => Self::Int((bits as i64).into()),
            NumberKind::Unsigned => Self::Int(bits.into()),
            NumberKind::F32 => Self::F32(bits as u32),
            NumberKind::F64 => Self::F64(bits),
        }
    }

    /// A tag and the bits, which are quicker to save than the JSON form.
    pub(crate) fn pack(self) -> (u8, u64) {
        match self {
            Self::Int(value) => (u8::from(value >= 0), value as u64),
            Self::F32(bits) => (2, bits.into()),
            Self::F64(bits) => (3, bits),
        }
    }

    pub(crate) fn unpack((tag, bits): (u8, u64)) -> Self {
        let kinds = [
            NumberKind::Int,
            NumberKind::Unsigned,
            NumberKind::F32,
            NumberKind::F64,
        ];
        Self::new(kinds[usize::from(tag)], bits)
    }

    /// The nearest `f64`, for plotting.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::F32(bits) => f32::from_bits(bits).into(),
            Self::F64(bits) => f64::from_bits(bits),
        }
    }

    /// How many representable floats apart two floats of one width are. The two zeros count as
    /// neighbours, so different patterns are never 0 apart.
    pub fn ulps(self, other: Self) -> Option<u64> {
        let rank = |bits: u64, sign: u64| match bits & sign {
            0 => bits as i64,
            _ => !((bits ^ sign) as i64),
        };
        let (a, b, sign) = match (self, other) {
            (Self::F32(a), Self::F32(b)) => (a.into(), b.into(), 1 << 31),
            (Self::F64(a), Self::F64(b)) => (a, b, 1 << 63),
            _ => return None,
        };
        Some(rank(a, sign).abs_diff(rank(b, sign)))
    }

    /// The bits in hex. A negative integer shows 32 bits if it fits them.
    pub fn hex(self) -> String {
        match self {
            Self::Int(value) => match i32::try_from(value) {
                Ok(narrow) => format!("{narrow:#x}"),
                Err(_) => format!("{:#x}", value as u64),
            },
            Self::F32(bits) => format!("{bits:#010x}"),
            Self::F64(bits) => format!("{bits:#018x}"),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Int(value) => write!(f, "{value}"),
            Self::F32(bits) => write!(f, "{:?}", f32::from_bits(bits)),
            Self::F64(bits) => write!(f, "{:?}", f64::from_bits(bits)),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Form {
    Signed(i64),
    Unsigned(u64),
    F32 { f32: String, bits: u32 },
    F64 { f64: String, bits: u64 },
}

impl From<Scalar> for Form {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Int(value) if value < 0 => Self::Signed(value as i64),
            Scalar::Int(value) => Self::Unsigned(value as u64),
            Scalar::F32(bits) => Self::F32 {
                f32: scalar.to_string(),
                bits,
            },
            Scalar::F64(bits) => Self::F64 {
                f64: scalar.to_string(),
                bits,
            },
        }
    }
}

impl From<Form> for Scalar {
    fn from(form: Form) -> Self {
        match form {
            Form::Signed(value) => Self::Int(value.into()),
            Form::Unsigned(value) => Self::Int(value.into()),
            Form::F32 { bits, .. } => Self::F32(bits),
            Form::F64 { bits, .. } => Self::F64(bits),
        }
    }
}
