//! The string and memory functions of the C library.

use shakedown_machine::{Machine, Ptr, Result};

use crate::{charge_for, finish, words};

type Function = fn(&mut Machine) -> Result<()>;

/// Each by its name in C.
///
/// Both copies are safe for overlap. `strcmp` returns the difference of the first unequal bytes,
/// and the other two comparisons -1, 0 or 1.
pub const STRING_FUNCTIONS: [(&str, Function); 9] = [
    ("strlen", strlen),
    ("strcpy", strcpy),
    ("strcat", strcat),
    ("memcpy", memmove),
    ("memmove", memmove),
    ("memset", memset),
    ("strcmp", strcmp),
    ("strncmp", strncmp),
    ("memcmp", memcmp),
];

pub(crate) fn length(machine: &mut Machine, text: u32) -> Result<u32> {
    let length = machine.c_string(text)?.len();
    charge_for(machine, length);
    Ok(length as u32)
}

pub(crate) fn copy(machine: &mut Machine, to: u32, from: u32, count: u32) -> Result<()> {
    let bytes = machine.bytes(from, count as usize)?.to_vec();
    charge_for(machine, bytes.len());
    machine.write_bytes(to, &bytes)
}

pub(crate) fn copy_string(machine: &mut Machine, to: u32, from: u32) -> Result<()> {
    let count = length(machine, from)? + 1;
    copy(machine, to, from, count)
}

/// The first unequal bytes within `limit`, or else zeros. Nothing past them is read.
pub(crate) fn first_difference(
    machine: &mut Machine,
    left: u32,
    right: u32,
    limit: u32,
) -> Result<[u8; 2]> {
    for index in 0..limit as usize {
        machine.charge(1);
        let byte = |text| machine.read(Ptr::<u8>::new(text).at(index));
        let (left, right) = (byte(left)?, byte(right)?);
        if left != right || left == 0 {
            return Ok([left, right]);
        }
    }
    Ok([0; 2])
}

fn difference(machine: &mut Machine, left: u32, right: u32, limit: u32) -> Result<i32> {
    first_difference(machine, left, right, limit).map(|[a, b]| i32::from(a) - i32::from(b))
}

fn strlen(machine: &mut Machine) -> Result<()> {
    let [text] = words(machine)?;
    length(machine, text).and_then(|length| finish(machine, length))
}

fn strcpy(machine: &mut Machine) -> Result<()> {
    let [to, from] = words(machine)?;
    copy_string(machine, to, from)?;
    finish(machine, to)
}

fn strcat(machine: &mut Machine) -> Result<()> {
    let [to, from] = words(machine)?;
    let end = to + length(machine, to)?;
    copy_string(machine, end, from)?;
    finish(machine, to)
}

fn memmove(machine: &mut Machine) -> Result<()> {
    let [to, from, count] = words(machine)?;
    copy(machine, to, from, count)?;
    finish(machine, to)
}

fn memset(machine: &mut Machine) -> Result<()> {
    let [to, byte, count] = words(machine)?;
    machine.bytes_mut(to, count as usize)?.fill(byte as u8);
    charge_for(machine, count as usize);
    finish(machine, to)
}

fn strcmp(machine: &mut Machine) -> Result<()> {
    let [left, right] = words(machine)?;
    difference(machine, left, right, u32::MAX).and_then(|by| finish(machine, by))
}

fn strncmp(machine: &mut Machine) -> Result<()> {
    let [left, right, limit] = words(machine)?;
    difference(machine, left, right, limit).and_then(|by| finish(machine, by.signum()))
}

fn memcmp(machine: &mut Machine) -> Result<()> {
    let [left, right, count] = words(machine)?;
    let bytes = |address| machine.bytes(address, count as usize);
    let order = bytes(left)?.cmp(bytes(right)?);
    charge_for(machine, count as usize);
    finish(machine, order as i32)
}
