//! A game's live memory: a raw dump of RAM, or a PCSX2 save state.

use std::io::{Cursor, Read};
use std::path::Path;

use zip::ZipArchive;

use crate::error::{Error, Parsed, Result};
use crate::input;
use crate::layout::{RAM_SIZE, SCRATCHPAD};

const MAX_FILE: u64 = 256 << 20;
const RAM: &str = "eeMemory.bin";
/// A save state's other files that a function can reach, with their addresses and sizes.
const OTHER_AREAS: [(&str, u32, u32); 3] = [
    (
        "Scratchpad.bin",
        SCRATCHPAD.start,
        SCRATCHPAD.end - SCRATCHPAD.start,
    ),
    ("vu0MicroMem.bin", 0x1100_0000, 4096),
    ("vu0Memory.bin", 0x1100_4000, 4096),
];

pub(crate) struct Dump {
    pub ram: Vec<u8>,
    /// Memory outside RAM, by address.
    pub other: Vec<(u32, Vec<u8>)>,
}

impl Dump {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = input::read(path, "a RAM dump or save state", MAX_FILE)?;
        let dump = match bytes.len() {
            _ if bytes.starts_with(b"PK\x03\x04") => Self::unpack(&bytes),
            length if length == RAM_SIZE as usize => Ok(Self {
                ram: bytes,
                other: vec![],
            }),
            length => Err(format!(
                "{length} bytes, but a RAM dump has exactly {RAM_SIZE}, and a save state is a zip"
            )),
        };
        dump.map_err(|problem| Error::invalid(path.display(), problem))
    }

    fn unpack(bytes: &[u8]) -> Parsed<Self> {
        let mut archive = ZipArchive::new(Cursor::new(bytes))
            .map_err(|error| format!("not a whole save state: {error}"))?;
        let mut member = |name: &str, size: u32| {
            let Some(index) = archive.index_for_name(name) else {
                return Ok(None);
            };
            let place = |problem: &dyn std::fmt::Display| format!("{name}: {problem}");
            let file = archive.by_index(index).map_err(|error| place(&error))?;
            let (stated, mut bytes) = (file.size(), Vec::with_capacity(size as usize));
            let read = file.take(u64::from(size) + 1).read_to_end(&mut bytes);
            match read.map_err(|error| place(&error))? == size as usize {
                true => Ok(Some(bytes)),
                false => Err(place(&format!(
                    "{stated} bytes, but the console has {size}"
                ))),
            }
        };
        let ram =
            member(RAM, RAM_SIZE)?.ok_or(format!("not a PCSX2 save state: it has no {RAM}"))?;
        let mut other = vec![];
        for (name, address, size) in OTHER_AREAS {
            other.extend(member(name, size)?.map(|bytes| (address, bytes)));
        }
        Ok(Self { ram, other })
    }
}
