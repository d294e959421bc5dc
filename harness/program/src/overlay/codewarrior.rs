//! CodeWarrior's overlay files, which are loaded whole, header included.

use std::ffi::CStr;

use bytes::Bytes;

use super::{Overlay, Part, key};
use crate::Console;
use crate::error::Parsed;
use crate::input::word;

pub(super) const MAGIC: &[u8] = b"MWo3";
pub(super) const HEADER_SIZE: usize = 0x40;
const NAME_OFFSET: usize = 0x20;

/// The name that the linker gave the overlay.
pub(super) fn linked_name(bytes: &[u8]) -> Option<String> {
    let field = bytes
        .get(NAME_OFFSET..HEADER_SIZE)
        .filter(|_| bytes.starts_with(MAGIC))?;
    Some(key(CStr::from_bytes_until_nul(field)
        .ok()?
        .to_str()
        .ok()?))
}

/// `expected` is where the executable or the user has the overlay.
pub(super) fn parse(name: &str, bytes: Bytes, expected: Option<u32>) -> Parsed<Overlay> {
    if !bytes.starts_with(MAGIC) {
        return Err(
            "`MWo3` is missing at offset 0, and no section of the executable has this \
                    overlay's name; say where it goes, as in FILE@0x400000"
                .into(),
        );
    }
    let length = bytes.len() as u64;
    let truncated =
        |what, end| format!("truncated: the file ends at {length:#x}, and its {what} at {end:#x}");
    let header = (bytes.get(..HEADER_SIZE)).ok_or(truncated("header", HEADER_SIZE as u64))?;
    let [_magic, _id, base, text, data, bss, first, last] =
        std::array::from_fn(|index| word(header, 4 * index).unwrap_or_default());
    let stored = HEADER_SIZE as u64 + u64::from(text) + u64::from(data);
    if length < stored {
        return Err(truncated("text and data", stored));
    }
    let range = Console::Ps2
        .place(base.into(), length.max(stored + u64::from(bss)))
        .map_err(|problem| format!("the header: {problem}"))?;
    let is_inside = |address: &u32| address.wrapping_sub(base) as usize <= range.len();
    if let Some(expected) = expected.filter(|it| !is_inside(it)) {
        return Err(format!(
            "the header: it was linked for {base:#010x}, but this overlay lies at {expected:#010x}"
        ));
    }
    let offsets = first.wrapping_sub(base) as usize..last.wrapping_sub(base) as usize;
    let table = match first == last {
        true => Some(&[][..]),
        false => bytes.get(offsets),
    };
    let Some((words, [])) = table.map(<[u8]>::as_chunks) else {
        return Err(format!(
            "the header: constructor table {first:#010x}..{last:#010x} is not whole words inside the file"
        ));
    };
    Ok(Overlay {
        name: key(name),
        table: first..last,
        constructors: words.iter().map(|word| u32::from_le_bytes(*word)).collect(),
        parts: vec![Part { range, bytes }],
    })
}
