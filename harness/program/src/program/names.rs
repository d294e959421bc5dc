//! From names to addresses, and back.

use std::ops::Range;

use super::Program;
use crate::error::{Error, Result};
use crate::layout::{IMPORT_BASE, IMPORT_DATA_BASE};
use crate::number::{parse_address, parse_number, to_address};
use crate::symbols::Source;
use crate::{Symbol, SymbolKind};

impl Program {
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

    /// The symbol with just this name, if it has one meaning. C++ names are not compared, so a
    /// missing name costs no search.
    pub fn exact_symbol(&self, name: &str) -> Option<&Symbol> {
        self.table
            .exactly(name)
            .filter(|it| self.table.is_visible(it))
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
            let why = self.executable.lost_names.as_ref();
            let why = why.map(|why| format!(" ({why})")).unwrap_or_default();
            Some(format!(
                "the file has no symbols{why}; give a symbol file, or use an address"
            ))
        } else {
            let near = self.table.near(name.trim());
            let near = (!near.is_empty()).then(|| format!("did you mean `{}`?", near.join("`, `")));
            near.or_else(|| self.executable.lost_names.clone())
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

    /// The next symbol above an address that has none.
    pub fn symbol_after(&self, address: u32) -> Option<&Symbol> {
        self.table.after(address)
    }

    /// Whether a symbol says that these addresses hold anything but a stack. A linker's label may
    /// be a mere number.
    pub fn has_data_in(&self, addresses: Range<u32>) -> bool {
        self.symbols().any(|it| {
            it.address < addresses.end
                && addresses.start < it.address.saturating_add(it.size.max(1))
                && (it.size > 0 || it.kind != SymbolKind::Other || it.source == Source::User)
                && !["_stack", "_stack_top", "_stack_size"].contains(&&*it.name)
        })
    }

    /// An address as `name`, `name+0x10` or `0x00123456`. A C++ name is demangled, and has no
    /// parameters.
    pub fn describe(&self, address: u32) -> String {
        let linked = self.as_linked(address);
        match self.symbol_at(linked) {
            Some(symbol) if symbol.address == linked => symbol.short_name(),
            Some(symbol) => format!("{}+{:#x}", symbol.short_name(), linked - symbol.address),
            None => format!("{address:#010x}"),
        }
    }

    /// Why nothing is at an address, if a library or an overlay would be.
    pub fn explain(&self, address: u32) -> Option<String> {
        if (IMPORT_DATA_BASE..IMPORT_BASE).contains(&address) {
            let name = self.symbol_at(address)?.short_name();
            return Some(format!(
                "`{name}` is imported data, which needs its library"
            ));
        }
        let overlays = self.overlays_at(address).join(" or ");
        (!overlays.is_empty()).then(|| format!("overlay {overlays} goes there, but is not loaded"))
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
