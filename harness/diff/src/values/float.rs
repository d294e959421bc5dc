//! A float for events that JSON can hold whatever its bits.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A 32-bit float held as its pattern.
///
/// It is observed and passed to the guest as a float. It is saved as a number, or as a string
/// such as `"0x7fffffff"` when the exponent is 255: an ordinary number on a PS2, but one that
/// JSON cannot write.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct F32(pub u32);

shakedown_machine::declare_fields!(F32 { 0: u32 });

impl F32 {
    /// The host's float with the same bits.
    pub fn get(self) -> f32 {
        f32::from_bits(self.0)
    }
}

impl From<f32> for F32 {
    fn from(value: f32) -> Self {
        Self(value.to_bits())
    }
}

impl From<F32> for shakedown_machine::Value {
    fn from(value: F32) -> Self {
        Self::Float(value.0)
    }
}

impl fmt::Debug for F32 {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} ({:#010x})", self.get(), self.0)
    }
}

impl Serialize for F32 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.get().is_finite() {
            serializer.serialize_f32(self.get())
        } else {
            serializer.collect_str(&format_args!("{:#010x}", self.0))
        }
    }
}

impl<'de> Deserialize<'de> for F32 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberOrPattern)
    }
}

struct NumberOrPattern;

impl Visitor<'_> for NumberOrPattern {
    type Value = F32;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number that fits 32-bit floats, or a pattern such as \"0x7fffffff\"")
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<F32, E> {
        let narrow = Some(value as f32).filter(|narrow| narrow.is_finite());
        narrow
            .map(F32::from)
            .ok_or_else(|| E::invalid_value(de::Unexpected::Float(value), &self))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<F32, E> {
        Ok((value as f32).into())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<F32, E> {
        Ok((value as f32).into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<F32, E> {
        let digits = text.strip_prefix("0x").filter(|digits| digits.len() == 8);
        let bits = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        bits.map(F32)
            .ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}
