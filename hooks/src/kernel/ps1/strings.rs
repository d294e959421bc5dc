//! The BIOS's string and memory functions, as Martin Korth's PSX specifications describe them.
//! Unlike C's, they refuse null pointers and negative lengths, and copy forwards byte by byte.

use shakedown_machine::{Machine, Ptr, Result};

use crate::strings::{copy, copy_string, first_difference, length};
use crate::{charge_for, finish, words};

/// The third argument, of which a negative one counts as 0.
pub fn limit(machine: &Machine) -> Result<u32> {
    words(machine).map(|[_, _, limit]| (limit as i32).max(0) as u32)
}

/// The length of `text`, of which no more than `limit` bytes are read.
fn length_within(machine: &mut Machine, text: u32, limit: u32) -> Result<u32> {
    Ok(position(machine, text, 0, limit)?.unwrap_or(limit))
}

fn position(machine: &mut Machine, text: u32, byte: u8, limit: u32) -> Result<Option<u32>> {
    for index in 0..limit {
        machine.charge(1);
        if machine.read(Ptr::<u8>::new(text.wrapping_add(index)))? == byte {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

pub fn strlen(machine: &mut Machine) -> Result<()> {
    let length = match words(machine)? {
        [0] => 0,
        [text] => length(machine, text)?,
    };
    finish(machine, length)
}

/// Runs `work` on the first two arguments and returns the first, unless either is null.
fn copying(
    machine: &mut Machine,
    work: impl FnOnce(&mut Machine, u32, u32) -> Result<()>,
) -> Result<()> {
    match words(machine)? {
        [0, _] | [_, 0] => finish(machine, 0),
        [to, from] => work(machine, to, from).and_then(|()| finish(machine, to)),
    }
}

pub fn strcpy(machine: &mut Machine) -> Result<()> {
    copying(machine, copy_string)
}

pub fn strncpy(machine: &mut Machine) -> Result<()> {
    let limit = limit(machine)?;
    copying(machine, |machine, to, from| {
        let count = length_within(machine, from, limit)?;
        copy(machine, to, from, count)?;
        set(machine, to + count, 0, limit - count)
    })
}

pub fn append(machine: &mut Machine, limit: u32) -> Result<()> {
    copying(machine, |machine, to, from| {
        let (end, count) = (
            to + length(machine, to)?,
            length_within(machine, from, limit)?,
        );
        copy(machine, end, from, count)?;
        set(machine, end + count, 0, 1)
    })
}

/// The bytes have a sign here.
pub fn order(machine: &mut Machine, limit: u32) -> Result<()> {
    let order = match words(machine)? {
        [left, right] if left == 0 || right == 0 => left.cmp(&right) as i32,
        [left, right] => {
            let [left, right] = first_difference(machine, left, right, limit)?;
            i32::from(left as i8) - i32::from(right as i8)
        }
    };
    finish(machine, order)
}

pub fn find(machine: &mut Machine, last: bool) -> Result<()> {
    let [text, byte] = words(machine)?;
    if text == 0 {
        return finish(machine, 0);
    }
    let size = length(machine, text)? as usize + 1;
    let places = machine.bytes(text, size)?.iter().enumerate();
    let mut places = places.filter(|it| *it.1 == byte as u8);
    let found = if last {
        places.next_back()
    } else {
        places.next()
    };
    finish(machine, found.map_or(0, |(index, _)| text + index as u32))
}

pub fn memchr(machine: &mut Machine) -> Result<()> {
    let ([text, byte], limit) = (words(machine)?, limit(machine)?);
    let found = position(machine, text, byte as u8, if text == 0 { 0 } else { limit })?;
    finish(machine, found.map_or(0, |index| text + index))
}

/// Where the target starts inside the source, the source's first bytes repeat.
fn copy_forwards(machine: &mut Machine, to: u32, from: u32) -> Result<()> {
    let (count, platform) = (limit(machine)? as usize, machine.platform());
    let ahead = platform
        .unmirrored(to)
        .wrapping_sub(platform.unmirrored(from)) as usize;
    let source = machine.bytes(from, count)?;
    let period = if (1..count).contains(&ahead) {
        ahead
    } else {
        count
    };
    let bytes = Vec::from_iter(source[..period].iter().copied().cycle().take(count));
    charge_for(machine, count);
    machine.write_bytes(to, &bytes)
}

pub fn memcpy(machine: &mut Machine) -> Result<()> {
    let [to, from] = words(machine)?;
    if to != 0 {
        copy_forwards(machine, to, from)?;
    }
    finish(machine, to)
}

/// It has a bug: where the target starts inside the source, it copies one byte too many.
pub fn memmove(machine: &mut Machine) -> Result<()> {
    let ([to, from], count) = (words(machine)?, limit(machine)?);
    if !(1..count).contains(&to.wrapping_sub(from)) {
        return memcpy(machine);
    }
    copy(machine, to, from, count + 1).and_then(|()| finish(machine, to))
}

pub fn bcopy(machine: &mut Machine) -> Result<()> {
    let [from, to] = words(machine)?;
    if from != 0 {
        copy_forwards(machine, to, from)?;
    }
    finish(machine, from)
}

fn set(machine: &mut Machine, to: u32, byte: u8, count: u32) -> Result<()> {
    charge_for(machine, count as usize);
    (machine.bytes_mut(to, count as usize)).map(|bytes| bytes.fill(byte))
}

pub fn fill(machine: &mut Machine, [to, byte, count]: [u32; 3]) -> Result<()> {
    if to == 0 || count as i32 <= 0 {
        return finish(machine, 0);
    }
    set(machine, to, byte as u8, count).and_then(|()| finish(machine, to))
}

/// It has a bug: it subtracts the bytes that follow the first unequal ones.
pub fn memcmp(machine: &mut Machine) -> Result<()> {
    let ([left, right], count) = (words(machine)?, limit(machine)?);
    let mut order = 0;
    for index in (0..count as usize).take_while(|_| left != 0 && right != 0) {
        machine.charge(1);
        let byte = |text, index| machine.read(Ptr::<u8>::new(text).at(index)).map(i32::from);
        if byte(left, index)? != byte(right, index)? {
            order = byte(left, index + 1)? - byte(right, index + 1)?;
            break;
        }
    }
    finish(machine, order)
}
