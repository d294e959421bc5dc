//! Relocatable objects and archives, and a linker for them.
//!
//! GNU `ld` refuses what CodeWarrior writes and some of what ee-gcc does, so they are linked here.
//! [`read`] gives a file's objects, [`needs`] the names that they use, and [`link`] places them
//! once each of those names has an address. Either byte order is read.

mod archive;
mod link;
mod load;
mod parse;
mod relocation;

use bytes::Bytes;

pub(crate) use self::archive::is_relocatable;
pub use self::archive::{open, read};
pub use self::link::{Linked, Need, Placed, Plan, Reference, link, near_size, needs};
pub(crate) use self::load::load;
pub use self::relocation::Field;
use self::relocation::Relocation;
use crate::abi::Marks;
use crate::{Abi, Console, Error, Result, Symbol, SymbolKind};

/// The sections and symbols of one ELF file.
#[derive(Clone, Debug)]
pub struct Object {
    /// The file's name, or `archive(member)`.
    pub name: String,
    /// Whether a linker has already given everything its address.
    pub is_linked: bool,
    /// Where a linked file starts.
    pub entry: u32,
    /// Its byte order.
    pub is_big_endian: bool,
    /// By index.
    pub sections: Vec<Section>,
    /// By index.
    pub symbols: Vec<Entry>,
    marks: Marks,
    /// The `gp` that the assembler assumed.
    gp: u32,
}

/// A section of an [`Object`].
#[derive(Clone, Debug)]
pub struct Section {
    /// Its name. CodeWarrior gives every function a section named `.text`.
    pub name: String,
    /// Its address in a linked file.
    pub address: u32,
    /// Its size in memory.
    pub size: u32,
    /// What it holds, or `None` if it is not loaded.
    pub content: Option<Content>,
    /// Whether its flags allow writing. CodeWarrior links code and data into one such section.
    pub is_writable: bool,
    alignment: u32,
    is_compressed: bool,
    bytes: Bytes,
    relocations: Vec<Relocation>,
}

/// What a loaded section holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// Instructions.
    Code,
    /// Data that no code writes.
    Constant,
    /// Variables with a first value.
    Data,
    /// Variables that start as zero.
    Zeros,
}

/// A row of a symbol table.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Empty for a section's own symbol.
    pub name: String,
    /// Its offset in its section, or its address in a linked file.
    pub value: u32,
    /// 0 if unknown.
    pub size: u32,
    /// What it names.
    pub kind: SymbolKind,
    /// Where it is defined.
    pub home: Home,
    /// Whether other objects cannot see it.
    pub is_local: bool,
    is_weak: bool,
}

/// Where a symbol is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// In another file.
    Elsewhere,
    /// Nowhere: its value is its address.
    Absolute,
    /// In zeros that the linker sets aside.
    Common,
    /// In the section with this index.
    Section(usize),
}

/// The C++ name behind a mangled one, without its parameters, or else the name as it is.
pub fn short_name(name: &str, kind: SymbolKind) -> String {
    Symbol::new(name.into(), 0, 0, kind).short_name()
}

impl Object {
    /// The CPU and calling convention, if it is one that runs. `console` is the user's choice.
    pub fn abi(&self, console: Option<Console>) -> Result<Abi> {
        (self.marks.abi(console)).map_err(|problem| Error::invalid(&self.name, problem))
    }

    fn word(&self, bytes: [u8; 4]) -> u32 {
        self.marks.order.word(bytes)
    }

    fn bytes_of(&self, word: u32) -> [u8; 4] {
        self.marks.order.bytes(word)
    }
}
