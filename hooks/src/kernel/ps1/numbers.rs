//! The BIOS's functions that read a number, as its specification describes them.

use shakedown_machine::{Machine, Ptr, Result};

use crate::{charge_for, finish, words};

const NO_DIGIT: u32 = 9_999_999;

fn digit(byte: u8) -> u32 {
    char::from(byte).to_digit(36).unwrap_or(NO_DIGIT)
}

pub fn todigit(machine: &mut Machine) -> Result<()> {
    let [byte] = words(machine)?;
    finish(machine, digit(byte as u8))
}

/// The number at `start`, and the address after it. A prefix overrides `base`, and `octal` is one.
fn parse(
    machine: &mut Machine,
    start: u32,
    base: u32,
    is_signed: bool,
    octal: u8,
) -> Result<(u32, u32)> {
    let text = machine.c_string(start)?.to_ascii_lowercase();
    charge_for(machine, text.len());
    let blanks = text.iter().take_while(|it| matches!(it, 9..=13 | b' '));
    let (is_negative, rest) = match &text[blanks.count()..] {
        [b'-', rest @ ..] if is_signed => (true, rest),
        rest => (false, rest),
    };
    let (base, rest) = match rest {
        [b'0', b'b', rest @ ..] => (2, rest),
        [b'0', b'x', rest @ ..] => (16, rest),
        [first, rest @ ..] if *first == octal => (8, rest),
        rest if (2..=36).contains(&base) => (base, rest),
        rest => (10, rest),
    };
    let digits = rest.iter().map(|&it| digit(it)).take_while(|&it| it < base);
    let end = start + (text.len() - rest.len() + digits.clone().count()) as u32;
    let number = digits.fold(0_u32, |sum, it| sum.wrapping_mul(base).wrapping_add(it));
    Ok((
        if is_negative {
            number.wrapping_neg()
        } else {
            number
        },
        end,
    ))
}

pub fn strtol(machine: &mut Machine, is_signed: bool) -> Result<()> {
    let [start, place, base] = words(machine)?;
    if start == 0 {
        return finish(machine, 0);
    }
    let (number, end) = parse(machine, start, base, is_signed, b'o')?;
    if place != 0 {
        machine.write(Ptr::new(place), end)?;
    }
    finish(machine, number)
}

/// A leading zero makes it octal.
pub fn atoi(machine: &mut Machine) -> Result<()> {
    let number = match words(machine)? {
        [0] => 0,
        [start] => parse(machine, start, 10, true, b'0')?.0,
    };
    finish(machine, number)
}
