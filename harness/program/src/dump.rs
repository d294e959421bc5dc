//! A game's live memory: a raw dump of RAM, or a PCSX2 save state.

use std::io::{Cursor, Read};
use std::path::Path;

use zip::ZipArchive;

use crate::elf::Executable;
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
    pub fn read(path: &Path, executable: &Executable) -> Result<Self> {
        let bytes = input::read(path, "a RAM dump or save state", MAX_FILE)?;
        let (console, other) = (executable.abi.console(), vec![]);
        let facts = console.facts();
        let dump = match bytes.len() {
            _ if facts.has_save_states && bytes.starts_with(b"PK\x03\x04") => Self::unpack(&bytes),
            length if !facts.dump_sizes.contains(&length) => {
                let sizes = Vec::from_iter(facts.dump_sizes.iter().map(usize::to_string));
                let states = match facts.has_save_states {
                    true => "a save state is a zip".into(),
                    false => format!("no save state of the {console} loads"),
                };
                let sizes = sizes.join(" or ");
                Err(format!(
                    "{length} bytes, but a RAM dump has exactly {sizes}, and {states}"
                ))
            }
            _ if facts.dumps_may_be_reversed => {
                in_order(bytes, executable).map(|ram| Self { ram, other })
            }
            _ => Ok(Self { ram: bytes, other }),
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

/// Many emulators keep big-endian RAM as little-endian words. The executable's own bytes show which this is.
fn in_order(mut ram: Vec<u8>, executable: &Executable) -> Parsed<Vec<u8>> {
    let (mut straight, mut reversed) = (0, 0);
    for (address, bytes) in &executable.segments {
        let offset = address.wrapping_sub(executable.abi.console().ram().start) as usize;
        let dumped = ram.get(offset..).unwrap_or_default();
        for (&ours, &theirs) in bytes.as_chunks().0.iter().zip(dumped.as_chunks().0) {
            let (word, as_is) = (u32::from_be_bytes(ours), ours == theirs);
            let is_reversed = word == u32::from_le_bytes(theirs);
            straight += usize::from(as_is && !is_reversed);
            reversed += usize::from(is_reversed && !as_is);
        }
    }
    if reversed > 4 * straight {
        ram.chunks_mut(4).for_each(<[u8]>::reverse);
    } else if straight <= 4 * reversed {
        return Err("it does not hold the executable's code, so its byte order is unknown".into());
    }
    Ok(ram)
}
