//! Overlays: code and data that a game loads on demand, at addresses that other overlays use too.

mod codewarrior;
mod find;
mod sharing;

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

pub(crate) use self::find::Finder;
pub(crate) use self::sharing::{Area, among};
use crate::Console;
use crate::error::Parsed;

/// Bytes at an address, and the bss that follows them.
#[derive(Clone)]
pub(crate) struct Part {
    pub range: Range<u32>,
    pub bytes: Bytes,
}

impl Part {
    pub fn new(address: u32, size: u32, bytes: Bytes) -> Self {
        let range = address..address.saturating_add(size);
        Self { range, bytes }
    }
}

/// What an executable knows of one of its overlays. The bytes may be in another file.
pub(crate) struct Slot {
    pub name: Arc<str>,
    pub parts: Vec<Part>,
}

impl Slot {
    pub fn has_bytes(&self) -> bool {
        self.parts.iter().any(|part| !part.bytes.is_empty())
    }

    pub fn contains(&self, address: u32) -> bool {
        self.parts.iter().any(|part| part.range.contains(&address))
    }
}

/// A loaded overlay. It needs no relocation.
pub struct Overlay {
    name: String,
    /// By address, as usual addresses. There is at least one.
    pub(crate) parts: Vec<Part>,
    table: Range<u32>,
    pub(crate) constructors: Vec<u32>,
}

impl Overlay {
    /// A CodeWarrior file, which says where it goes, or else plain bytes for `address`.
    pub(crate) fn from_file(
        name: &str,
        bytes: Bytes,
        address: Option<u32>,
        console: Console,
    ) -> Parsed<Self> {
        match address {
            Some(address) if !bytes.starts_with(codewarrior::MAGIC) && !bytes.is_empty() => {
                Self::from_parts(
                    name,
                    vec![Part::new(address, bytes.len() as u32, bytes)],
                    console,
                )
            }
            _ => codewarrior::parse(name, bytes, address),
        }
    }

    fn from_slot(slot: &Slot, console: Console) -> Parsed<Self> {
        match &slot.parts[..] {
            [only] if only.bytes.starts_with(codewarrior::MAGIC) => {
                codewarrior::parse(&slot.name, only.bytes.clone(), Some(only.range.start))
            }
            parts => Self::from_parts(&slot.name, parts.to_vec(), console),
        }
    }

    fn from_parts(name: &str, mut parts: Vec<Part>, console: Console) -> Parsed<Self> {
        for part in &mut parts {
            let size = part.range.len().max(part.bytes.len());
            part.range = console.place(part.range.start.into(), size as u64)?;
        }
        parts.sort_by_key(|part| part.range.start);
        Ok(Self {
            name: key(name),
            parts,
            table: 0..0,
            constructors: vec![],
        })
    }

    /// Its name, in lower case and without a leading dot, `.prg`, `.bin` or `.ovl`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The address of its first byte.
    pub fn base(&self) -> u32 {
        self.parts[0].range.start
    }

    /// The first address above its bss.
    pub fn end(&self) -> u32 {
        self.parts[self.parts.len() - 1].range.end
    }

    /// The whole file, or its first section.
    pub fn bytes(&self) -> &[u8] {
        &self.parts[0].bytes
    }

    /// Where the pointers to its constructors lie.
    pub fn constructor_table(&self) -> Range<u32> {
        self.table.clone()
    }

    pub(crate) fn overlaps(&self, range: &Range<u32>) -> bool {
        (self.parts.iter()).any(|it| it.range.start < range.end && range.start < it.range.end)
    }

    /// Whether the game had this overlay loaded when `ram`, which lies at `start`, was dumped.
    /// Its data has changed since,
    /// so its header decides, or else its `functions`, or else all of it.
    pub(crate) fn is_in(&self, ram: &[u8], start: u32, functions: &[Range<u32>]) -> bool {
        let holds = |address: u32, bytes: &[u8]| {
            let rest = ram.get(address.wrapping_sub(start) as usize..);
            rest.is_some_and(|rest| rest.starts_with(bytes))
        };
        if self.bytes().starts_with(codewarrior::MAGIC) {
            let header = &self.bytes()[..codewarrior::HEADER_SIZE.min(self.bytes().len())];
            return holds(self.base(), header);
        }
        let code = functions.iter().filter_map(|function| {
            self.parts.iter().find_map(|part| {
                let start = function.start.checked_sub(part.range.start)? as usize;
                Some((
                    function.start,
                    part.bytes.get(start..start + function.len())?,
                ))
            })
        });
        match &code.collect::<Vec<_>>()[..] {
            [] => (self.parts.iter()).all(|part| holds(part.range.start, &part.bytes)),
            code => code.iter().all(|(address, bytes)| holds(*address, bytes)),
        }
    }
}

/// The one spelling of an overlay's name: `BATTLE.PRG`, `.battle` and `Battle` are all `battle`.
pub(crate) fn key(name: &str) -> String {
    let name = name.to_lowercase();
    let stem = [".prg", ".bin", ".ovl"]
        .iter()
        .find_map(|it| name.strip_suffix(it));
    let stem = stem.filter(|stem| !stem.is_empty()).unwrap_or(&name);
    stem.trim_start_matches('.').to_owned()
}

/// Whether a file or section is named as CodeWarrior's overlays usually are.
pub(crate) fn is_prg(name: &str) -> bool {
    name.to_lowercase().ends_with(".prg")
}
