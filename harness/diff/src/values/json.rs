//! Observations as the JSON object that crosses a pipe.
//!
//! Each name maps to its value. Arrays and structs are lists, and a float is its bit pattern.

use serde_json::{Map, Value};

use super::{NumberKind, Observations, Shape};
use crate::{Error, Result};

impl Observations {
    pub(crate) fn to_json(&self) -> Result<Value> {
        let mut bits = self.bits.iter().copied();
        let mut object = Map::new();
        for entry in &self.entries {
            if object
                .insert(entry.name.to_string(), write(&entry.shape(), &mut bits))
                .is_some()
            {
                return Err(Error::invalid(format!(
                    "`{}` is observed twice",
                    entry.name
                )));
            }
        }
        Ok(object.into())
    }

    /// Fills these empty observations from `reply`, which must have just the names and shapes
    /// of `expected`.
    pub(crate) fn read_json(&mut self, expected: &Self, reply: &Value) -> Result<(), String> {
        let object = reply.as_object().ok_or("expected a JSON object")?;
        for mut entry in expected.entries.iter().cloned() {
            let name = &entry.name;
            let value = object
                .get(&**name)
                .ok_or_else(|| format!("`{name}` is missing"))?;
            if let (Some(length), Some(items)) = (&mut entry.length, value.as_array()) {
                *length = items.len();
            }
            read(&entry.shape(), value, &mut self.bits).map_err(|rest| format!("`{name}{rest}"))?;
            self.entries.push(entry);
        }
        match object
            .keys()
            .find(|key| self.entries.iter().all(|entry| entry.name != **key))
        {
            Some(key) => Err(format!(
                "`{key}` is not something that the original observes"
            )),
            None => Ok(()),
        }
    }
}

fn write(shape: &Shape, bits: &mut impl Iterator<Item = u64>) -> Value {
    match shape {
        Shape::Number {
            kind: NumberKind::Int,
            ..
        } => bits.next().map(|bits| bits as i64).into(),
        Shape::Number { .. } => bits.next().into(),
        Shape::List { item, count, .. } => (0..*count).map(|_| write(item, bits)).collect(),
        Shape::Struct(members) => members
            .iter()
            .filter(|member| member.is_observed())
            .map(|member| write(member.shape(), bits))
            .collect(),
        Shape::Unobserved { .. } => Value::Null,
    }
}

/// An error continues the quoted name of the value, as in "[2]` should be an integer".
fn read(shape: &Shape, value: &Value, bits: &mut Vec<u64>) -> Result<(), String> {
    let list = |count: usize| {
        let items = value.as_array().filter(|items| items.len() == count);
        items.ok_or_else(|| format!("` should be a list of {count}"))
    };
    match shape {
        Shape::Number { kind, .. } => {
            bits.push(number(*kind, value).map_err(|wanted| format!("` should be {wanted}"))?);
        }
        Shape::List { item, count, .. } => {
            for (index, value) in list(*count)?.iter().enumerate() {
                read(item, value, bits).map_err(|rest| format!("[{index}]{rest}"))?;
            }
        }
        Shape::Unobserved { .. } => {}
        Shape::Struct(members) => {
            let members: Vec<_> = members.iter().filter(|it| it.is_observed()).collect();
            for (index, member) in members.iter().enumerate() {
                let value = match value {
                    Value::Object(fields) if fields.len() > members.len() => {
                        return Err("` has a field that the original does not observe".into());
                    }
                    Value::Object(fields) => {
                        let missing = || format!(".{}` is missing", member.name());
                        fields.get(member.name()).ok_or_else(missing)?
                    }
                    _ => &list(members.len())?[index],
                };
                read(member.shape(), value, bits)
                    .map_err(|rest| format!(".{}{rest}", member.name()))?;
            }
        }
    }
    Ok(())
}

fn number(kind: NumberKind, value: &Value) -> Result<u64, &'static str> {
    let pattern = |digits: usize| {
        let hex = value.as_str().filter(|text| text.len() == digits);
        value
            .as_u64()
            .or_else(|| u64::from_str_radix(hex?, 16).ok())
    };
    match kind {
        NumberKind::Int => {
            let integer = value.as_i64().or(value.as_bool().map(i64::from));
            integer.map(|integer| integer as u64).ok_or("an integer")
        }
        NumberKind::Unsigned => pattern(16).ok_or("an unsigned integer"),
        NumberKind::F32 => {
            let fitting = pattern(8).filter(|&bits| bits <= u32::MAX.into());
            fitting.ok_or("the bits of a 32-bit float, as an unsigned integer")
        }
        NumberKind::F64 => pattern(16).ok_or("the bits of a 64-bit float, as an unsigned integer"),
    }
}
