//! Arguments and results as users type them.

use shakedown_machine::Value;
use shakedown_program::parse_number;

use crate::HookError;

/// Parses an argument or a result.
///
/// An integer is decimal or `0x` hex, perhaps negative, and is a [`Value::Long`] only if it does
/// not fit in 32 bits or follows `int64:`. After `int128:` it is a [`Value::Quad`], as are up to
/// four floats after `vector:`. A number with a point or an exponent, such as `1.5` or `2e3f`, is a
/// `float`. After `float:` or `double:` comes any decimal number, or the bits in `0x` hex.
pub fn parse_value(text: &str) -> Result<Value, HookError> {
    let lower = text.trim().to_ascii_lowercase();
    let value = match lower
        .split_once(':')
        .map(|(kind, rest)| (kind.trim(), rest.trim()))
    {
        Some(("float", number)) => float_bits(number).map(Value::Float),
        Some(("double", bits)) if bits.starts_with("0x") => parse_number(bits).map(Value::Double),
        Some(("double", number)) => (number.parse::<f64>().ok())
            .filter(|double| double.is_finite())
            .map(Value::from),
        Some(("int64", number)) => integer(number, 64).map(|bits| Value::Long(bits as i64)),
        Some(("int128", number)) => integer(number, 128).map(Value::Quad),
        Some(("vector", lanes)) => vector(lanes).map(Value::Quad),
        _ => (integer(&lower, 32).map(|bits| Value::Int(bits as i32)))
            .or_else(|| integer(&lower, 64).map(|bits| Value::Long(bits as i64)))
            .or_else(|| {
                float(&lower)
                    .filter(|_| lower.contains(['.', 'e']))
                    .map(Value::Float)
            }),
    };
    value.ok_or_else(|| HookError::BadValue(text.trim().into()))
}

/// A number that fits in `width` bits, as signed or as unsigned.
fn integer(text: &str, width: u32) -> Option<u128> {
    let unsigned = text.strip_prefix('-');
    let digits = unsigned.unwrap_or(text).trim();
    let (digits, radix) = digits
        .strip_prefix("0x")
        .map_or((digits, 10), |hex| (hex, 16));
    let magnitude = u128::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))?;
    match unsigned {
        Some(_) => (magnitude <= 1 << (width - 1)).then_some(magnitude.wrapping_neg()),
        None => (magnitude <= u128::MAX >> (128 - width)).then_some(magnitude),
    }
}

fn vector(text: &str) -> Option<u128> {
    let mut lanes = text.split(',').rev().map(|lane| float_bits(lane.trim()));
    let bits = lanes.try_fold(0, |bits: u128, lane| Some(bits << 32 | u128::from(lane?)));
    bits.filter(|_| text.split(',').count() <= 4)
}

fn float_bits(text: &str) -> Option<u32> {
    match text.starts_with("0x") {
        true => parse_number(text)?.try_into().ok(),
        false => float(text),
    }
}

fn float(text: &str) -> Option<u32> {
    let float = text.strip_suffix('f').unwrap_or(text).parse::<f32>().ok()?;
    float.is_finite().then(|| float.to_bits())
}
