//! One build: its bytes, cut into the functions and variables that they hold.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use rustc_hash::FxHashMap;
use shakedown_program::SymbolKind;
use shakedown_program::object::{Content, Reference, short_name};

use crate::code::{Address, Outline};

/// A function, a variable, or the unnamed bytes between two.
#[derive(Clone, Debug, Default)]
pub(crate) struct Piece {
    /// Empty if it has none.
    pub name: String,
    pub address: u32,
    pub size: u32,
    /// Whether a symbol gave its size. Otherwise it reaches to whatever comes next.
    pub is_sized: bool,
    /// `None` for a name that neither build defines.
    pub content: Option<Content>,
    /// Whether it lies in a section that holds only strings.
    pub is_text: bool,
    /// Whether it is a common symbol, which gives way to a definition in any other file.
    pub is_tentative: bool,
    /// For a name that other files cannot see, a number that stands for its own file.
    pub scope: Option<u64>,
    /// The index of its object in an archive.
    pub object: usize,
    /// Where its first byte lies in the other build.
    pub twin: Option<u32>,
    /// Whether the other build was linked to use this very address.
    pub is_shared: bool,
    /// Whether it keeps the bytes of its file. Otherwise it is an input.
    pub is_constant: bool,
}

impl Piece {
    pub fn range(&self) -> Range<u32> {
        self.address..self.address.saturating_add(self.size)
    }

    pub fn is_code(&self) -> bool {
        self.content == Some(Content::Code)
    }

    pub fn short_name(&self) -> String {
        let is_data = self.content.is_some() && !self.is_code();
        short_name(
            &self.name,
            if is_data {
                SymbolKind::Object
            } else {
                SymbolKind::Function
            },
        )
    }

    /// Its name without the number that a compiler gives a function's static variable.
    pub fn stem(&self) -> &str {
        let rest = self.name.trim_end_matches(|it: char| it.is_ascii_digit());
        rest.strip_suffix(['.', '$'])
            .filter(|_| self.scope.is_some())
            .unwrap_or(&self.name)
    }

    /// Whether no source names it, so that the other build may have it under any name.
    pub fn is_nameless(&self) -> bool {
        self.is_literal() || Self::address_in_name(&self.name).is_some()
    }

    /// Tells functions apart across the objects of a project.
    pub fn identity(&self) -> u64 {
        let place = self.name.is_empty().then_some(self.address);
        BuildHasherDefault::<DefaultHasher>::new().hash_one((&self.name, self.scope, place))
    }

    /// Whether a compiler made up its name, as for a string.
    pub fn is_literal(&self) -> bool {
        self.name.is_empty()
            || ["@", ".L", "$L", "_$", "CSWTCH."]
                .iter()
                .any(|it| self.name.starts_with(it))
    }

    /// The address in a name that a disassembler made up, such as `D_0012ABCD` or `func_0012ABCD`.
    pub fn address_in_name(name: &str) -> Option<u32> {
        let (kind, rest) = name.split_once('_')?;
        let digits = rest.split('_').find(|it| matches!(it.len(), 6..=8))?;
        let is_made_up = [
            "D", "B", "RO", "STR", "FLT", "DBL", "jtbl", "func", "DAT", "FUN", "sub",
        ]
        .contains(&kind);
        u32::from_str_radix(digits, 16).ok().filter(|_| is_made_up)
    }

    /// Whether it is a part or a variant of a function that the optimiser made, as `walk.part.0` is.
    pub fn is_clone(&self) -> bool {
        [".part.", ".isra", ".constprop", ".cold"]
            .iter()
            .any(|it| self.name.contains(it))
    }
}

#[derive(Default)]
pub(crate) struct Image {
    pub is_linked: bool,
    pub is_big_endian: bool,
    /// Whether constants lie among the variables, as in many retail executables.
    pub is_merged: bool,
    pub gp: u32,
    /// The bytes of the file, by address. No two overlap.
    pub segments: Vec<(u32, Vec<u8>)>,
    /// By address. No two overlap.
    pub pieces: Vec<Piece>,
    /// Every name of an address, and whether it is local.
    pub names: FxHashMap<String, Vec<(u32, bool)>>,
    pub references: FxHashMap<u32, Reference>,
    /// Places that could not be relocated.
    pub failures: Vec<(u32, String)>,
    /// By the address of each function.
    pub outlines: FxHashMap<u32, Outline>,
    /// By the address of each function, the whole addresses that it forms outside itself.
    pub targets: FxHashMap<u32, Vec<Address>>,
    /// The addresses to which some instruction stores directly.
    pub stored: BTreeSet<u32>,
    /// The addresses that code or data uses in any other way.
    pub used: BTreeSet<u32>,
}

impl Image {
    /// The bytes of the file from `address` to the end of their segment.
    pub fn bytes(&self, address: u32) -> &[u8] {
        let after = self
            .segments
            .partition_point(|(start, _)| *start <= address);
        let found = self.segments[..after].last();
        found
            .and_then(|(start, bytes)| bytes.get((address - start) as usize..))
            .unwrap_or_default()
    }

    /// The byte at `address` when the program starts.
    pub fn byte(&self, address: u32) -> u8 {
        self.bytes(address).first().copied().unwrap_or(0)
    }

    pub fn word(&self, address: u32) -> Option<u32> {
        Some(self.number(*self.bytes(address).first_chunk()?))
    }

    #[inline]
    pub fn number(&self, bytes: [u8; 4]) -> u32 {
        if self.is_big_endian {
            u32::from_be_bytes(bytes)
        } else {
            u32::from_le_bytes(bytes)
        }
    }

    #[inline]
    pub fn bytes_of(&self, word: u32) -> [u8; 4] {
        if self.is_big_endian {
            word.to_be_bytes()
        } else {
            word.to_le_bytes()
        }
    }

    pub fn reference(&self, place: u32) -> Option<&Reference> {
        self.references.get(&place)
    }

    #[inline]
    pub fn index(&self, address: u32) -> Option<usize> {
        if address < self.pieces.first()?.address || address >= self.pieces.last()?.range().end {
            return None;
        }
        let index = self.pieces.partition_point(|it| it.address <= address) - 1;
        self.pieces[index]
            .range()
            .contains(&address)
            .then_some(index)
    }

    #[inline]
    pub fn piece(&self, address: u32) -> Option<&Piece> {
        Some(&self.pieces[self.index(address)?])
    }

    /// The address of the one thing with this name, or else of the global one.
    pub fn address(&self, name: &str) -> Option<u32> {
        match &self.names.get(name)?[..] {
            [(address, _)] => Some(*address),
            several => several
                .iter()
                .find(|(_, is_local)| !is_local)
                .map(|it| it.0),
        }
    }

    /// Whether it is a static variable that nothing reads, which an optimiser drops.
    pub fn is_unread(&self, piece: &Piece) -> bool {
        !self.is_linked
            && piece.scope.is_some()
            && piece.twin.is_none()
            && self.used.range(piece.range()).next().is_none()
    }

    /// An address as `name`, `name+0x10` or a number.
    pub fn describe(&self, address: u32) -> String {
        match self.piece(address).filter(|it| !it.name.is_empty()) {
            Some(piece) if piece.address == address => piece.short_name(),
            Some(piece) => format!("{}+{:#x}", piece.short_name(), address - piece.address),
            None => format!("{address:#010x}"),
        }
    }
}
