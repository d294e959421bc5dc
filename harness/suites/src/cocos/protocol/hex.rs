//! Floats as a request spells them: the bit pattern, in 8 hex digits.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use shakedown_diff::F32;

/// A value made of floats, in its usual JSON form but for their spelling.
pub(super) struct Hex<T>(pub T);

impl<T: Serialize> Serialize for Hex<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let to_hex = |float: &Value| Ok(digits(F32::deserialize(float)?.0.into()).into());
        serde_json::to_value(&self.0)
            .and_then(|value| respell(value, &to_hex))
            .map_err(serde::ser::Error::custom)?
            .serialize(serializer)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Hex<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let from_hex = |float: &Value| match float.as_str().and_then(|text| pattern(text, 8)) {
            Some(bits) => serde_json::to_value(F32(bits as u32)),
            None => Err(serde_json::Error::custom(format_args!(
                "expected a float as a string of 8 hex digits, found {float}"
            ))),
        };
        respell(Value::deserialize(deserializer)?, &from_hex)
            .and_then(serde_json::from_value)
            .map(Self)
            .map_err(D::Error::custom)
    }
}

/// Rewrites every float, which is every leaf but a `type` and a cue's whole numbers.
fn respell(
    value: Value,
    spell: &impl Fn(&Value) -> serde_json::Result<Value>,
) -> serde_json::Result<Value> {
    match value {
        Value::Array(items) => items.into_iter().map(|item| respell(item, spell)).collect(),
        Value::Object(fields) => (fields.into_iter())
            .map(|(key, field)| match &*key {
                "type" | "node" | "later" => Ok((key, field)),
                _ => Ok((key, respell(field, spell)?)),
            })
            .collect(),
        float => spell(&float),
    }
}

pub(super) fn digits(bits: u64) -> String {
    format!("{bits:08x}")
}

pub(super) fn pattern(text: &str, digits: usize) -> Option<u64> {
    let well_formed = text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    u64::from_str_radix(text, 16).ok().filter(|_| well_formed)
}
