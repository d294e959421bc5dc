//! The numbers of a value as a tree, and as the JSON of an event.

use serde::Deserialize;
use serde_json::Value;

use crate::values::Form;
use crate::{ByteOrder, F32, Layout, Number, Slot};

/// The order of the bytes that a port is given.
pub const HOST: ByteOrder = if cfg!(target_endian = "big") {
    ByteOrder::Big
} else {
    ByteOrder::Little
};

/// The compared numbers of a [`Layout`], each in its place.
#[derive(Clone, Debug)]
pub enum Outline {
    /// One number.
    Number(Slot),
    /// The items of an array.
    List(Vec<Outline>),
    /// The members of a struct or a union.
    Struct(Vec<(String, Outline)>),
}

impl Outline {
    pub(super) fn new(layout: &Layout) -> Self {
        Self::take(layout, &mut layout.slots().into_iter())
    }

    fn take(layout: &Layout, slots: &mut impl Iterator<Item = Slot>) -> Self {
        match &layout.form {
            Form::Number(_) => Self::Number(slots.next().expect("each number has a slot")),
            Form::Array(item, count) => {
                Self::List((0..*count).map(|_| Self::take(item, slots)).collect())
            }
            Form::Record(_) => Self::Struct(
                (layout.compared().into_iter())
                    .map(|(member, _)| (member.name.clone(), Self::take(&member.layout, slots)))
                    .collect(),
            ),
        }
    }

    /// The full name of each number, in order.
    pub(super) fn names(&self, name: &str) -> Vec<String> {
        match self {
            Self::Number(_) => vec![name.into()],
            Self::List(items) => (items.iter().enumerate())
                .flat_map(|(index, item)| item.names(&format!("{name}[{index}]")))
                .collect(),
            Self::Struct(members) => (members.iter())
                .flat_map(|(member, it)| it.names(&format!("{name}.{member}")))
                .collect(),
        }
    }

    pub(super) fn to_json(&self, bytes: &[u8]) -> Value {
        match self {
            Self::Number(slot) => number_to_json(*slot, slot.read(bytes, HOST)),
            Self::List(items) => items.iter().map(|it| it.to_json(bytes)).collect(),
            Self::Struct(members) => (members.iter())
                .map(|(name, it)| (name, it.to_json(bytes)))
                .collect(),
        }
    }

    /// Stores `json` in `bytes`. An error starts with the end of the name of the wrong part.
    pub(super) fn store(&self, json: &Value, bytes: &mut [u8]) -> Result<(), String> {
        match (self, json) {
            (Self::Number(slot), _) => {
                let refuse = || format!(" cannot hold {json}");
                slot.write(bytes, HOST, number(*slot, json).ok_or_else(refuse)?);
                Ok(())
            }
            (Self::List(items), Value::Array(given)) if given.len() == items.len() => {
                (items.iter().zip(given).enumerate()).try_for_each(|(index, (item, json))| {
                    (item.store(json, bytes)).map_err(|why| format!("[{index}]{why}"))
                })
            }
            (Self::Struct(members), Value::Object(given)) if given.len() == members.len() => {
                members.iter().try_for_each(|(name, it)| {
                    (it.store(&json[name], bytes)).map_err(|why| format!(".{name}{why}"))
                })
            }
            (Self::List(items), _) => Err(format!(" must have {} items", items.len())),
            (Self::Struct(members), _) => Err(format!(" must have {} fields", members.len())),
        }
    }
}

/// JSON has no infinity and no NaN, so such a float is its pattern as text, as for [`F32`].
fn number_to_json(slot: Slot, bits: u64) -> Value {
    let float = match (slot.number, slot.width) {
        (Number::Signed, _) => return (bits as i64).into(),
        (Number::Unsigned, _) => return bits.into(),
        (Number::Bool, _) => return (bits != 0).into(),
        (Number::Float, 32) => with_few_digits(f32::from_bits(bits as u32)),
        (Number::Float, _) => f64::from_bits(bits),
    };
    match float.is_finite() {
        true => float.into(),
        false => format!("{bits:#x}").into(),
    }
}

/// The double that prints as `float` does, unless that would be read back as another float.
fn with_few_digits(float: f32) -> f64 {
    let short = format!("{float:e}").parse().ok();
    (short.filter(|&it: &f64| it as f32 == float)).unwrap_or(float.into())
}

fn number(slot: Slot, json: &Value) -> Option<u64> {
    let bits = match (slot.number, slot.width, json) {
        (Number::Signed, ..) => json.as_i64()? as u64,
        (Number::Unsigned, ..) => json.as_u64()?,
        (Number::Bool, ..) => json.as_bool()?.into(),
        (Number::Float, 32, _) => F32::deserialize(json).ok()?.0.into(),
        (Number::Float, _, Value::String(text)) => {
            let digits = text.strip_prefix("0x").filter(|it| it.len() == 16)?;
            u64::from_str_radix(digits, 16).ok()?
        }
        (Number::Float, ..) => json.as_f64()?.to_bits(),
    };
    (slot.extend(bits) == bits).then_some(bits)
}
