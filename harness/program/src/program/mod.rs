//! An executable together with its libraries, overlays, RAM dump and symbol files.

mod libraries;
mod memory;
mod names;

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use sha2::{Digest, Sha256};

use crate::dump::Dump;
use crate::elf::{Executable, Library};
use crate::error::{Error, Result};
use crate::input::{self, MAX_EXECUTABLE, MAX_SYMBOL_FILE};
use crate::symbols::Table;
use crate::{Abi, Console, Import, Overlay, ProgramHeader, Symbol, symbol_file};

/// The starting state of a machine, and the names for its addresses. It is cheap to clone.
///
/// The `with_` methods may come in any order.
#[derive(Clone)]
pub struct Program {
    name: Arc<str>,
    path: Option<Arc<Path>>,
    executable: Arc<Executable>,
    libraries: Vec<Library>,
    overlays: Vec<Arc<Overlay>>,
    dump: Option<Arc<Dump>>,
    table: Arc<Table>,
    derived: Arc<Derived>,
}

/// Values that are worked out on first use, and depend on the files added.
#[derive(Default)]
struct Derived {
    sha256: OnceLock<String>,
    start: OnceLock<memory::Start>,
}

impl Program {
    /// Loads an ELF file, an archive or a PS-X EXE, and the symbols in `<path>.syms` if that exists.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_for(path, None)
    }

    /// Like [`Self::open`], for `console` rather than the one that the file suggests.
    pub fn open_for(path: impl AsRef<Path>, console: Option<Console>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = input::read(path, "an executable", MAX_EXECUTABLE)?;
        let program = Self::from_bytes_for(&path.display().to_string(), bytes, console)?;
        let program = Self {
            path: Some(path.into()),
            ..program
        }
        .with_dynamic_linker(path)?;
        let beside = path.with_added_extension("syms");
        if beside.is_file() {
            program.with_symbols(beside)
        } else {
            Ok(program)
        }
    }

    /// Loads an ELF file from memory. `name` stands for it in messages.
    pub fn from_bytes(name: &str, bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self> {
        Self::from_bytes_for(name, bytes, None)
    }

    /// Like [`Self::open_for`], from memory.
    pub fn from_bytes_for(
        name: &str,
        bytes: impl Into<Cow<'static, [u8]>>,
        console: Option<Console>,
    ) -> Result<Self> {
        let bytes = Bytes::from_owner(bytes.into());
        let (executable, symbols) = Executable::load(name, &bytes, &[], console)?;
        Ok(Self::new(name, executable, symbols))
    }

    /// Fails if it was loaded for another console than the one that is `wanted`.
    pub(crate) fn for_console(self, wanted: Option<Console>) -> Result<Self> {
        match wanted.filter(|&wanted| wanted != self.console()) {
            Some(wanted) => {
                let problem = format!("loaded for the {}, not the {wanted}", self.console());
                Err(Error::invalid(&self.name, problem))
            }
            None => Ok(self),
        }
    }

    /// Makes a program of raw bytes at the given addresses. Its entry is the first of them.
    pub fn from_segments(
        name: &str,
        abi: Abi,
        gp: Option<u32>,
        segments: Vec<(u32, Vec<u8>)>,
    ) -> Result<Self> {
        let entry = segments.first().map_or(0, |(address, _)| *address);
        let mut executable = Executable {
            entry,
            gp,
            ..Executable::empty(abi)
        };
        for (index, (address, bytes)) in segments.into_iter().enumerate() {
            executable
                .add_segment(address.into(), bytes.len() as u64, bytes.into())
                .map_err(|problem| Error::invalid(name, format!("segment {index}: {problem}")))?;
        }
        Ok(Self::new(name, executable, vec![]))
    }

    fn new(name: &str, executable: Executable, symbols: Vec<Symbol>) -> Self {
        Self {
            name: name.into(),
            path: None,
            table: Arc::new(Table::new(symbols, executable.linked_resident())),
            executable: Arc::new(executable),
            libraries: vec![],
            overlays: vec![],
            dump: None,
            derived: Arc::default(),
        }
    }

    /// Adds the names in a symbol file, whose format is recognised by its content.
    pub fn with_symbols(self, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = input::read(path, "a symbol file", MAX_SYMBOL_FILE)?;
        self.with_symbol_bytes(&path.display().to_string(), &bytes)
    }

    /// Like [`Self::with_symbols`], from memory. `name` stands for the file in messages.
    pub fn with_symbol_bytes(mut self, name: &str, bytes: &[u8]) -> Result<Self> {
        let known = |name: &str| {
            let symbol = self.table.exactly(name)?.clone();
            let address = symbol.address.wrapping_sub(self.executable.bias);
            Some(Symbol { address, ..symbol })
        };
        let mut symbols =
            symbol_file::parse(bytes, &known).map_err(|problem| Error::invalid(name, problem))?;
        if self.executable.bias != 0 {
            symbol_file::rebase(&mut symbols, self.table.visible(), self.executable.bias);
        }
        let (known, slots) = (self.table.all(), &self.executable.slots);
        symbol_file::settle(
            &mut symbols,
            name,
            known,
            slots,
            &self.executable.linked_resident(),
        );
        Arc::make_mut(&mut self.table).extend(symbols);
        self.derived = Arc::default();
        Ok(self)
    }

    /// The path as it was given, or the name that came with the bytes.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The SHA-256, in hex, of the executable, the overlays, the RAM dump and the libraries, one
    /// after the other.
    pub fn sha256(&self) -> &str {
        self.derived.sha256.get_or_init(|| {
            let mut hash = Sha256::new_with_prefix(self.bytes());
            if self.bytes().is_empty() {
                for (address, bytes) in &self.executable.segments {
                    hash.update(
                        [*address, bytes.len() as u32]
                            .map(u32::to_le_bytes)
                            .as_flattened(),
                    );
                    hash.update(bytes);
                }
            }
            let parts = self.overlays().flat_map(|overlay| &overlay.parts);
            parts.for_each(|part| hash.update(&part.bytes));
            hash.update(self.ram().unwrap_or_default());
            self.other_memory()
                .for_each(|(_, bytes)| hash.update(bytes));
            self.libraries
                .iter()
                .for_each(|(_, bytes)| hash.update(bytes));
            hex::encode(hash.finalize())
        })
    }

    /// The ELF file as it was read. Empty after [`Self::from_segments`].
    pub fn bytes(&self) -> &[u8] {
        &self.executable.bytes
    }

    /// The ELF file's program headers.
    pub fn program_headers(&self) -> &[ProgramHeader] {
        &self.executable.program_headers
    }

    /// The address at which the program starts.
    pub fn entry(&self) -> u32 {
        self.executable.entry
    }

    /// The value of `$gp`: the one that the file records, or else the symbol `_gp`.
    pub fn gp(&self) -> Option<u32> {
        self.executable
            .gp
            .or_else(|| Some(self.table.find("_gp").ok()??.address))
    }

    /// The machine that it is for.
    pub fn console(&self) -> Console {
        self.abi().console()
    }

    /// The calling convention.
    pub fn abi(&self) -> Abi {
        self.executable.abi
    }

    /// The functions that the program imports and no library defines, by address.
    pub fn imports(&self) -> &[Import] {
        &self.executable.imports
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("name", &self.name)
            .field("abi", &self.abi())
            .field("overlay", &self.overlay().map(Overlay::name))
            .finish_non_exhaustive()
    }
}
