//! An executable together with its overlay, RAM dump and symbol files.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use sha2::{Digest, Sha256};

use crate::elf::Executable;
use crate::error::{Error, Result};
use crate::input::{self, MAX_EXECUTABLE, MAX_SYMBOL_FILE};
use crate::layout::RAM_SIZE;
use crate::number::{parse_address, parse_number, to_address};
use crate::symbols::Table;
use crate::{Abi, Import, Overlay, ProgramHeader, Symbol, overlay, symbol_file};

/// The starting state of a machine, and the names for its addresses. It is cheap to clone.
///
/// The `with_` methods may come in any order.
#[derive(Clone)]
pub struct Program {
    name: Arc<str>,
    path: Option<Arc<Path>>,
    executable: Arc<Executable>,
    overlay: Option<Arc<Overlay>>,
    ram: Option<Arc<Vec<u8>>>,
    table: Arc<Table>,
    derived: Arc<Derived>,
}

/// Values that are worked out on first use, and depend on the overlay and the RAM dump.
#[derive(Default)]
struct Derived {
    sha256: OnceLock<String>,
    overlay_bss: OnceLock<Vec<u8>>,
}

impl Program {
    /// Loads an ELF file, and the symbols in `<path>.syms` if that exists.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = input::read(path, "an executable", MAX_EXECUTABLE)?;
        let program = Self::from_bytes(&path.display().to_string(), bytes)?;
        let program = Self {
            path: Some(path.into()),
            ..program
        };
        let beside = path.with_added_extension("syms");
        if beside.is_file() {
            program.with_symbols(beside)
        } else {
            Ok(program)
        }
    }

    /// Loads an ELF file from memory. `name` stands for it in messages.
    pub fn from_bytes(name: &str, bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self> {
        let bytes = Bytes::from_owner(bytes.into());
        let (executable, symbols) =
            Executable::parse(bytes).map_err(|problem| Error::invalid(name, problem))?;
        Ok(Self::new(name, executable, symbols))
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
            table: Arc::new(Table::new(symbols, executable.resident.clone())),
            executable: Arc::new(executable),
            overlay: None,
            ram: None,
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
        let mut symbols =
            symbol_file::parse(bytes).map_err(|problem| Error::invalid(name, problem))?;
        if self.executable.bias != 0 {
            symbol_file::rebase(&mut symbols, self.table.visible(), self.executable.bias);
        }
        Arc::make_mut(&mut self.table).extend(symbols);
        Ok(self)
    }

    /// Loads `DATA/<NAME>.PRG` from beside the executable, in place of any other overlay.
    pub fn with_overlay(self, name: &str) -> Result<Self> {
        let Some(executable) = &self.path else {
            let problem =
                format!("not read from a file, so there is no overlay `{name}` beside it");
            return Err(Error::invalid(&self.name, problem));
        };
        let path = overlay::locate(executable, name)?;
        let bytes = input::read(&path, "an overlay", RAM_SIZE.into())?;
        let overlay = Overlay::parse(name, bytes.into());
        Ok(self
            .replace_overlay(overlay.map_err(|problem| Error::invalid(path.display(), problem))?))
    }

    /// Whether [`Self::with_overlay`] would find a file for `name`, sound or not.
    pub fn has_overlay(&self, name: &str) -> bool {
        (self.path.iter()).any(|executable| overlay::locate(executable, name).is_ok())
    }

    /// Like [`Self::with_overlay`], from memory.
    pub fn with_overlay_bytes(
        self,
        name: &str,
        bytes: impl Into<Cow<'static, [u8]>>,
    ) -> Result<Self> {
        let overlay = Overlay::parse(name, bytes.into());
        Ok(self.replace_overlay(overlay.map_err(|problem| Error::invalid(name, problem))?))
    }

    fn replace_overlay(mut self, overlay: Overlay) -> Self {
        Arc::make_mut(&mut self.table).show_overlay(overlay.name(), overlay.base()..overlay.end());
        Self {
            overlay: Some(Arc::new(overlay)),
            derived: Arc::default(),
            ..self
        }
    }

    /// Starts from a raw 32 MB dump of RAM, in place of the executable's bytes.
    ///
    /// An overlay that the dump already holds keeps its live state. Any other is loaded over it.
    pub fn with_ram(self, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let ram = input::read(path, "a RAM dump", RAM_SIZE.into())?;
        if ram.len() != RAM_SIZE as usize {
            let problem = format!("{} bytes, but a RAM dump has exactly {RAM_SIZE}", ram.len());
            return Err(Error::invalid(path.display(), problem));
        }
        Ok(Self {
            ram: Some(Arc::new(ram)),
            derived: Arc::default(),
            ..self
        })
    }

    /// The path as it was given, or the name that came with the bytes.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The SHA-256, in hex, of the executable, the overlay and the RAM dump, one after the other.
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
            hash.update(self.overlay().map_or(&[][..], Overlay::bytes));
            hash.update(self.ram().unwrap_or_default());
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

    /// The resident overlay.
    pub fn overlay(&self) -> Option<&Overlay> {
        self.overlay.as_deref()
    }

    /// The RAM dump.
    pub fn ram(&self) -> Option<&[u8]> {
        self.ram.as_deref().map(Vec::as_slice)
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

    /// The CPU and calling convention.
    pub fn abi(&self) -> Abi {
        self.executable.abi
    }

    /// RAM offsets and bytes. Copied in this order into zeroed RAM, they give the starting state.
    pub fn segments(&self) -> impl Iterator<Item = (u32, &[u8])> {
        let mut segments = match self.ram() {
            Some(ram) => vec![(0, ram)],
            None => self
                .executable
                .segments
                .iter()
                .map(|(at, bytes)| (*at, &bytes[..]))
                .collect(),
        };
        if let Some(overlay) = self.fresh_overlay() {
            segments.push((overlay.base(), overlay.bytes()));
            if self.ram.is_some() {
                let start = overlay.base() + overlay.bytes().len() as u32;
                let zeros = || vec![0; (overlay.end() - start) as usize];
                segments.push((start, self.derived.overlay_bss.get_or_init(zeros)));
            }
        }
        segments.into_iter().filter(|(_, bytes)| !bytes.is_empty())
    }

    /// The overlay, unless the RAM dump holds it already.
    fn fresh_overlay(&self) -> Option<&Overlay> {
        self.overlay()
            .filter(|overlay| !self.ram().is_some_and(|ram| overlay.is_in(ram)))
    }

    /// The first address above the executable, its bss and the space of every overlay.
    pub fn end(&self) -> u32 {
        self.executable
            .end
            .max(self.overlay().map_or(0, Overlay::end))
    }

    /// Functions to call, in order, before any other: the overlay's constructors, or else those of
    /// a dynamically linked file. None if they had run by the time of the RAM dump.
    pub fn constructors(&self) -> &[u32] {
        match self.fresh_overlay() {
            Some(overlay) => &overlay.constructors,
            None if self.ram.is_some() => &[],
            None => &self.executable.constructors,
        }
    }

    /// The functions that the file imports, by address.
    pub fn imports(&self) -> &[Import] {
        &self.executable.imports
    }

    /// Finds a symbol by its exact name, or else by its C++ name, such as `update`, `Cam::update`
    /// or `Cam::update(float)`.
    pub fn symbol(&self, name: &str) -> Result<&Symbol> {
        self.find_symbol(name)?.ok_or_else(|| self.unknown(name))
    }

    /// Like [`Self::symbol`], for a name that may well be absent: that is `None`, and no time goes
    /// into suggestions. An ambiguous name is still an error.
    pub fn find_symbol(&self, name: &str) -> Result<Option<&Symbol>> {
        self.table.find(name.trim())
    }

    fn unknown(&self, name: &str) -> Error {
        let overlays = self.table.overlays_with(name.trim());
        if !overlays.is_empty() {
            return Error::OverlayNotLoaded {
                name: name.into(),
                overlays,
            };
        }
        let hint = if self.table.is_empty() {
            let why = match self.executable.lost_sections {
                true => " (it ends before its section table, so it may be truncated)",
                false => "",
            };
            Some(format!(
                "the file has no symbols{why}; give a symbol file, or use an address"
            ))
        } else {
            let near = self.table.near(name.trim());
            (!near.is_empty()).then(|| format!("did you mean `{}`?", near.join("`, `")))
        };
        Error::UnknownSymbol {
            program: self.name().into(),
            name: name.into(),
            hint,
        }
    }

    /// Resolves a decimal or `0x` number, a name, or `name+offset`.
    pub fn address(&self, text: &str) -> Result<u32> {
        let (name, offset) = split_offset(text);
        let base = match parse_number(name) {
            Some(_) => parse_address(name).and_then(to_address),
            None => Some(self.symbol(name)?.address),
        };
        let address = base.and_then(|base| base.checked_add(offset.try_into().ok()?));
        address.ok_or_else(|| Error::BadAddress(text.into()))
    }

    /// Like [`Self::address`], for a value of `size` bytes, which must end within the global that it
    /// starts in. A number, or a symbol of unknown size, has no end to check.
    pub fn global(&self, text: &str, size: usize) -> Result<u32> {
        let (name, offset) = split_offset(text);
        if parse_number(name).is_some() {
            return self.address(text);
        }
        let symbol = self.symbol(name)?;
        match u64::from(symbol.size).saturating_sub(offset) {
            0 => self.address(text),
            room if room >= size as u64 => Ok(symbol.address.wrapping_add(offset as u32)),
            room => Err(Error::GlobalTooSmall {
                name: text.into(),
                room: room as u32,
                size,
            }),
        }
    }

    /// The symbol that contains an address. One without a size reaches to the next symbol, or to
    /// the end of its segment.
    pub fn symbol_at(&self, address: u32) -> Option<&Symbol> {
        self.table.at(address)
    }

    /// An address as `name`, `name+0x10` or `0x00123456`. A C++ name is demangled, and has no
    /// parameters.
    pub fn describe(&self, address: u32) -> String {
        match self.symbol_at(address) {
            Some(symbol) if symbol.address == address => symbol.short_name(),
            Some(symbol) => format!("{}+{:#x}", symbol.short_name(), address - symbol.address),
            None => format!("{address:#010x}"),
        }
    }

    /// Every symbol but those of overlays that are not loaded.
    pub fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.table.visible()
    }

    /// The symbols whose name or [C++ name](Symbol::demangled) contains `pattern`, by address,
    /// those of every overlay included. Letter case is ignored, and `*` stands for any text.
    pub fn search(&self, pattern: &str) -> Vec<&Symbol> {
        self.table.search(pattern)
    }
}

fn split_offset(text: &str) -> (&str, u64) {
    let split = text.rsplit_once('+');
    (split.and_then(|(name, by)| Some((name, parse_number(by)?)))).unwrap_or((text, 0))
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
