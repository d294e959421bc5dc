//! The names in `.mdebug`, the ECOFF symbol table that the PS2's GCCs wrote beside ELF's.
//!
//! It has the static functions and variables that the ELF table lacks, and some games were shipped
//! with it alone.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::file::{File, Strings};
use crate::error::Parsed;
use crate::input::{MAX_SYMBOLS, word_in};
use crate::overlay::Slot;
use crate::{ByteOrder, Symbol, SymbolKind};

const SHT_MIPS_DEBUG: u32 = 0x7000_0005;
const MAGIC: u32 = 0x7009;
const HEADER_SIZE: usize = 0x60;
const SYMBOL_SIZE: usize = 12;
const EXTERNAL_SIZE: usize = 16;
const SOURCE_SIZE: usize = 72;

// The word of the header that has each table's length. Its offset is the next.
const SYMBOLS: usize = 8;
const STRINGS: usize = 14;
const EXTERNAL_STRINGS: usize = 16;
const SOURCES: usize = 18;
const EXTERNALS: usize = 22;

// Symbol types.
const GLOBAL: u32 = 1;
const STATIC: u32 = 2;
const PROCEDURE: u32 = 6;
const END: u32 = 8;
const STATIC_PROCEDURE: u32 = 14;
// Storage classes.
const TEXT: u32 = 1;
const DATA: [u32; 5] = [2, 3, 13, 14, 15];

/// Adds the names that `symbols` lacks.
pub(super) fn add(file: &File, slots: &[Slot], symbols: &mut Vec<Symbol>) -> Parsed<()> {
    let Some(index) = file.find_section(SHT_MIPS_DEBUG) else {
        return Ok(());
    };
    let sources = read(file, file.section(index)?)?;
    let known: HashMap<_, _> = symbols
        .iter()
        .map(|it| ((&*it.name, it.address), it))
        .collect();
    let (mut added, mut seen) = (vec![], HashSet::new());
    for source in &sources {
        // A source file's names are all in one overlay, which only the ELF table can tell.
        let twins = source
            .iter()
            .filter_map(|it| known.get(&(&*it.name, it.address)));
        let overlay: Option<Arc<str>> = twins.filter_map(|it| it.overlay.clone()).next();
        for symbol in source {
            let key = (&*symbol.name, symbol.address);
            let mut shared = slots.iter().filter(|slot| slot.contains(symbol.address));
            let overlay = match (shared.next(), shared.next()) {
                (None, _) => None,
                (Some(only), None) => Some(only.name.clone()),
                _ if overlay.is_some() => overlay.clone(),
                _ => continue,
            };
            if !known.contains_key(&key) && seen.insert(key) {
                added.push(Symbol {
                    overlay,
                    ..symbol.clone()
                });
            }
        }
    }
    symbols.append(&mut added);
    Ok(())
}

/// The symbols of each source file, and last the external ones of none.
fn read(file: &File, section: &[u8]) -> Parsed<Vec<Vec<Symbol>>> {
    let header = |index: usize| word_in(file.order, section, 4 * index).unwrap_or(0) as usize;
    if section.len() < HEADER_SIZE || u32::from(half(file.order, section)) != MAGIC {
        return Err("its header is missing".into());
    }
    // Offsets count from the file's start, and tools that move the section leave them as they were.
    // The first table follows the header.
    let offsets = (3..HEADER_SIZE / 4)
        .step_by(2)
        .map(header)
        .filter(|it| *it != 0);
    let origin = offsets.min().unwrap_or(0).wrapping_sub(HEADER_SIZE);
    let table = |index, unit| match header(index) {
        0 => Ok(&[][..]),
        count => part(
            section,
            header(index + 1).wrapping_sub(origin),
            count * unit,
        ),
    };
    let (locals, strings) = (table(SYMBOLS, SYMBOL_SIZE)?, table(STRINGS, 1)?);
    let mut names = file.strings(strings);
    let (mut sources, mut unread) = (vec![], header(SYMBOLS));
    for source in table(SOURCES, SOURCE_SIZE)?.chunks(SOURCE_SIZE) {
        let [strings, first, count] =
            [2, 4, 5].map(|it| word_in(file.order, source, 4 * it).unwrap_or(0) as usize);
        unread = unread
            .checked_sub(count)
            .ok_or("its source files overlap")?;
        let (mut symbols, mut open) = (vec![], None);
        let records = part(locals, first * SYMBOL_SIZE, count * SYMBOL_SIZE)?.chunks(SYMBOL_SIZE);
        for (number, record) in (0..).zip(records.map(|it| Record::new(file.order, it))) {
            if let Some(symbol) = record.symbol(&mut names, strings)? {
                if symbol.kind == SymbolKind::Function {
                    open = Some((number, symbols.len()));
                }
                symbols.push(symbol);
            } else if record.kind == END
                && let Some((_, function)) = open.take_if(|(start, _)| *start == record.index)
            {
                symbols[function].size = record.value;
            }
        }
        sources.push(symbols);
    }
    let mut names = file.strings(table(EXTERNAL_STRINGS, 1)?);
    let count = sources.len();
    sources.push(vec![]);
    for record in table(EXTERNALS, EXTERNAL_SIZE)?.chunks(EXTERNAL_SIZE) {
        let source = usize::from(half(file.order, &record[2..])).min(count);
        sources[source].extend(Record::new(file.order, &record[4..]).symbol(&mut names, 0)?);
    }
    match sources.iter().map(Vec::len).sum::<usize>() {
        ..=MAX_SYMBOLS => Ok(sources),
        count => Err(format!("{count} symbols; the limit is {MAX_SYMBOLS}")),
    }
}

fn half(order: ByteOrder, bytes: &[u8]) -> u16 {
    let mut half = [bytes[0], bytes[1]];
    order.arrange(&mut half);
    u16::from_le_bytes(half)
}

fn part(bytes: &[u8], offset: usize, size: usize) -> Parsed<&[u8]> {
    let part = bytes.get(offset..).and_then(|rest| rest.get(..size));
    part.ok_or_else(|| format!("{size:#x} bytes at {offset:#x} lie outside their table"))
}

struct Record {
    /// The offset of its name.
    name: u32,
    /// An address, or for the end of a function its size.
    value: u32,
    kind: u32,
    class: u32,
    /// For an end, the number of the record that it closes.
    index: u32,
}

impl Record {
    fn new(order: ByteOrder, bytes: &[u8]) -> Self {
        let [name, value, bits] =
            [0, 4, 8].map(|offset| word_in(order, bytes, offset).unwrap_or(0));
        let (kind, class, index) = match order {
            ByteOrder::Little => (bits & 63, bits >> 6 & 31, bits >> 12),
            ByteOrder::Big => (bits >> 26, bits >> 21 & 31, bits & 0xf_ffff),
        };
        Self {
            name,
            value,
            kind,
            class,
            index,
        }
    }

    /// Its symbol, if it is a function or a variable with an address.
    fn symbol(&self, names: &mut Strings, base: usize) -> Parsed<Option<Symbol>> {
        let kind = match self.kind {
            PROCEDURE | STATIC_PROCEDURE if self.class == TEXT => SymbolKind::Function,
            GLOBAL | STATIC if DATA.contains(&self.class) => SymbolKind::Object,
            GLOBAL => SymbolKind::Other,
            _ => return Ok(None),
        };
        let mut name = names.get(base + self.name as usize)?;
        // A debugger's entry has its type after a colon.
        name.truncate(name.find(':').unwrap_or(name.len()));
        let is_named = self.value != 0 && !name.is_empty() && !name.starts_with(['$', '.']);
        Ok(is_named.then(|| Symbol::new(name, self.value, 0, kind)))
    }
}
