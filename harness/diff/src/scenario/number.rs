//! The numbers in events, whatever their type.

use serde_json::Value;

use crate::Event;

/// A number in an event. Text counts as its length and its characters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Whole(i128),
    Real(f64),
}

impl Number {
    pub fn of(number: &serde_json::Number) -> Option<Self> {
        (number.as_i128().map(Self::Whole)).or(number.as_f64().map(Self::Real))
    }

    pub fn json(self) -> Option<Value> {
        match self {
            Self::Whole(number) => serde_json::Number::from_i128(number).map(Into::into),
            Self::Real(number) => Some(number.into()),
        }
    }

    pub fn real(self) -> f64 {
        match self {
            Self::Whole(number) => number as f64,
            Self::Real(number) => number,
        }
    }

    /// Every number in `events`, in order.
    pub fn all_in<E: Event>(events: &[E]) -> Vec<Self> {
        let mut numbers = Vec::new();
        for event in events {
            collect(
                &serde_json::to_value(event).unwrap_or_default(),
                &mut numbers,
            );
        }
        numbers
    }
}

fn collect(part: &Value, numbers: &mut Vec<Number>) {
    let whole = |number: usize| Number::Whole(number as i128);
    match part {
        Value::Null => {}
        Value::Bool(flag) => numbers.push(whole((*flag).into())),
        Value::Number(number) => numbers.extend(Number::of(number)),
        Value::String(text) => {
            numbers.push(whole(text.chars().count()));
            numbers.extend(text.chars().map(|it| whole(it as usize)));
        }
        Value::Array(items) => {
            numbers.push(whole(items.len()));
            items.iter().for_each(|item| collect(item, numbers));
        }
        Value::Object(fields) => fields.values().for_each(|item| collect(item, numbers)),
    }
}
