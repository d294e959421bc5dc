//! What the user knows of a function: its ranges, its pointers, its callees and what to accept.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::build::Piece;

/// The values that an input may have, ends included.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct Range {
    pub low: f64,
    pub high: f64,
    pub is_float: bool,
}

impl TryFrom<toml::Value> for Range {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let ends = match &value {
            toml::Value::Array(ends) => ends.iter().collect(),
            one => vec![one, one],
        };
        match Vec::from_iter(
            ends.iter()
                .map(|it| it.as_float().or(it.as_integer().map(|it| it as f64))),
        )[..]
        {
            [Some(low), Some(high)] if low <= high => Ok(Self {
                low,
                high,
                is_float: ends.iter().any(|it| it.is_float()),
            }),
            _ => Err("a range is one number, or the lowest and the highest, as in [0, 3]"),
        }
    }
}

impl Range {
    /// With no sign known, the values that either would allow.
    pub fn of_integer(size: u32, is_signed: Option<bool>) -> Self {
        let half = f64::from(1 << (8 * size - 1));
        let (low, high) = match is_signed {
            Some(true) => (-half, half),
            Some(false) => (0.0, 2.0 * half),
            None => (0.0, half),
        };
        Self {
            low,
            high: high - 1.0,
            is_float: false,
        }
    }

    /// `value` if it lies in the range, signed or not, and else another that does.
    pub fn hold(self, value: u64, bits: u32) -> u64 {
        let (low, high, spare) = (self.low as i128, self.high as i128, 64 - bits);
        let readings = [
            i128::from((value as i64) << spare >> spare),
            i128::from(value << spare >> spare),
        ];
        let inside = readings.into_iter().find(|it| (low..=high).contains(it));
        inside.unwrap_or_else(|| {
            low + readings[0]
                .saturating_sub(low)
                .rem_euclid(high.saturating_sub(low).saturating_add(1))
        }) as u64
    }

    pub fn hold_float(self, bits: u32) -> u32 {
        if (self.low..=self.high).contains(&f32::from_bits(bits).into()) {
            return bits;
        }
        // The bits pick a place in the range, and 0 picks its start.
        let share = f64::from(bits.wrapping_mul(0x9e37_79b9)) / f64::from(u32::MAX);
        ((self.low + (self.high - self.low) * share) as f32).to_bits()
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rules {
    pub ranges: BTreeMap<String, Range>,
    /// Pointers whose object no other pointer reaches.
    pub distinct: Vec<String>,
    pub follow: Vec<String>,
    pub accept: Vec<String>,
    /// The names in `ranges` that were given for this function alone.
    #[serde(skip)]
    pub own_ranges: Vec<String>,
}

impl Rules {
    pub fn follows(&self, callee: &Piece) -> bool {
        (self.follow.iter()).any(|it| *it == callee.name || *it == callee.short_name())
    }

    pub fn accepts(&self, name: &str) -> bool {
        let is_word = ["result", "operand order", "overflow"].contains(&name);
        (self.accept.iter()).any(|it| it == name || is_word && it.eq_ignore_ascii_case(name))
    }
}
