//! The BIOS's functions that search a string, with the faults that its specification lists.

use shakedown_machine::{Error, FaultKind, Machine, Ptr, Result};

use crate::state::State;
use crate::{charge_for, finish, words};

/// `strtok` works on a copy of the string, in a buffer of this size.
const TOKEN_BUFFER: usize = 0x100;

fn text(machine: &mut Machine, address: u32) -> Result<Vec<u8>> {
    let text = machine.c_string(address)?.to_vec();
    charge_for(machine, text.len());
    Ok(text)
}

/// The first argument, and both strings.
fn two_texts(machine: &mut Machine) -> Result<(u32, Vec<u8>, Vec<u8>)> {
    let [first, second] = words(machine)?;
    Ok((first, text(machine, first)?, text(machine, second)?))
}

/// How many of the first bytes of `text` are in `list`, or are not.
fn span(text: &[u8], list: &[u8], are_listed: bool) -> usize {
    let mut is_listed = [false; 256];
    list.iter()
        .for_each(|&it| is_listed[usize::from(it)] = true);
    let continues = |&&it: &&u8| is_listed[usize::from(it)] == are_listed;
    text.iter().take_while(continues).count()
}

pub fn strspn(machine: &mut Machine, are_listed: bool) -> Result<()> {
    let (_, text, list) = two_texts(machine)?;
    finish(machine, span(&text, &list, are_listed) as u32)
}

/// If it finds nothing, it gives the start of the string, unless that is empty.
pub fn strpbrk(machine: &mut Machine) -> Result<()> {
    let (start, text, list) = two_texts(machine)?;
    let index = span(&text, &list, false).checked_rem(text.len());
    finish(machine, index.map_or(0, |index| start + index as u32))
}

/// After a partial match it goes on from where that ended, and so misses `aab` in `aaab`.
pub fn strstr(machine: &mut Machine) -> Result<()> {
    let (start, text, sought) = two_texts(machine)?;
    let mut at = 0;
    while at < text.len() {
        let pairs = text[at..].iter().zip(&sought);
        match pairs.take_while(|(a, b)| a == b).count() {
            matched if matched == sought.len() => return finish(machine, start + at as u32),
            matched => at += matched.max(1),
        }
    }
    finish(machine, 0)
}

/// Room for `strtok`: where it goes on, and its buffer.
pub fn tokens(machine: &mut Machine) -> Result<State> {
    State::new(machine, size_of::<u32>() + TOKEN_BUFFER)
}

/// A token may be empty. Further separators after one are skipped only if the list has just one.
pub fn strtok(machine: &mut Machine, tokens: State) -> Result<()> {
    let ([source, list], next) = (words(machine)?, tokens.contents::<u32>(machine)?);
    if source != 0 {
        let (copy, buffer) = ([text(machine, source)?, vec![0]].concat(), next.at(1));
        if copy.len() > TOKEN_BUFFER {
            let why = "a string for `strtok` that overruns the BIOS's buffer";
            return Err(Error::Memory(FaultKind::Unsupported(why)));
        }
        machine.write_bytes(buffer.address(), &copy)?;
        machine.write(next, buffer.address())?;
    }
    let start = machine.read(next)?;
    let rest = match start {
        0 => Vec::new(),
        _ => text(machine, start)?,
    };
    if rest.is_empty() {
        return finish(machine, 0);
    }
    let list = text(machine, list)?;
    let length = span(&rest, &list, false);
    let separators = match list.len() {
        1 => span(&rest[length..], &list, true),
        _ => usize::from(length < rest.len()),
    };
    machine.write(Ptr::<u8>::new(start).at(length), 0)?;
    machine.write(next, start + (length + separators) as u32)?;
    finish(machine, start)
}
