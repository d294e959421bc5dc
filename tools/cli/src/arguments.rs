//! The arguments of `shakedown call`.

use std::ffi::OsString;

use shakedown_hooks::parse_value;
use shakedown_machine::{Platform, Program, Register, Value};

use crate::failure::{Failure, Result};
use crate::{guest, output};

/// Puts a space before each negative argument of `call`. Left alone, clap would read `-0x10` and
/// `-1e-3` as options; told to allow hyphens, it would read `--json` as an argument.
pub(crate) fn shield_negative_numbers(args: &mut [OsString]) {
    if args.get(1).is_some_and(|command| command == "call") {
        for arg in args {
            if let Some(text) = arg.to_str()
                && text.strip_prefix('-').is_some_and(is_numeric)
            {
                *arg = format!(" {text}").into();
            }
        }
    }
}

fn is_numeric(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit() || first == '.')
}

pub(crate) fn parse(program: &Program, texts: &[String]) -> Result<Vec<Value>> {
    let platform = Platform::of(program.console());
    let texts: Vec<_> = texts.iter().map(|text| text.trim()).collect();
    let argument = |text: &&str| {
        let assignment = text.split_once('=');
        match assignment.and_then(|(name, text)| Some((register(name).ok()?, text))) {
            Some((register, text)) => in_register(platform, register, value(program, text.trim())?),
            None if *text == "..." => Ok(Value::Ellipsis),
            None => value(program, text),
        }
    };
    let values = texts.iter().map(argument).collect::<Result<Vec<_>>>()?;

    // Where a 64-bit integer takes two registers, the width of each argument moves the rest.
    let bare = texts
        .iter()
        .zip(&values)
        .filter(|(text, _)| is_numeric(text.trim_start_matches('-')));
    let has_wide = bare
        .clone()
        .any(|(_, value)| matches!(value, Value::Long(_)));
    let narrow = bare
        .clone()
        .find(|(_, value)| matches!(value, Value::Int(_)));
    if let Some((text, _)) = narrow.filter(|_| has_wide && platform.register_bytes() < 8) {
        output::note(format!(
            "note: {text} is passed in 32 bits; for 64, write int64:{text}"
        ));
    }
    Ok(values)
}

fn value(program: &Program, text: &str) -> Result<Value> {
    let is_typed = text.contains(':') && !text.contains("::");
    match parse_value(text) {
        Ok(value) => Ok(value),
        Err(error) if is_typed || is_numeric(text.trim_start_matches(['-', '+'])) => {
            Err(Failure::invalid(error))
        }
        Err(_) => guest::address(program, text).map(Value::from),
    }
}

/// A register as disassembly names it, or a general one as `r8` or `$8`.
pub(crate) fn register(text: &str) -> Result<Register, String> {
    let name = text.trim().to_ascii_lowercase();
    let number = name
        .strip_prefix(['r', '$'])
        .and_then(|digits| digits.parse().ok());
    (number.filter(|number| *number < 32).map(Register::Gpr))
        .or_else(|| Register::named(&name))
        .ok_or_else(|| "expected a register, such as t0, r8, f20 or vf1".into())
}

fn in_register(platform: &Platform, register: Register, value: Value) -> Result<Value> {
    let (size, bits) = match value {
        // A general register holds 32 bits sign-extended to 64.
        Value::Int(int) if matches!(register, Register::Vf(_)) => (4, (int as u32).into()),
        Value::Int(int) => (4, (int as u64).into()),
        Value::Float(bits) => (4, bits.into()),
        Value::Long(long) => (8, (long as u64).into()),
        Value::Double(bits) => (8, bits.into()),
        Value::Quad(bits) => (16, bits),
        Value::In(..) | Value::Ellipsis => return Ok(value),
    };
    match platform.register_size(register)? {
        room if room >= size => Ok(Value::In(register, bits)),
        room => Err(Failure::invalid(format!(
            "{register} has {} bits, and the value has {}",
            8 * room,
            8 * size
        ))),
    }
}
