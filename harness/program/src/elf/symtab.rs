//! The executable's own symbol table.

use std::ops::Range;
use std::sync::Arc;

use goblin::container::Ctx;
use goblin::elf::section_header::{SHN_ABS, SHN_UNDEF, SHT_SYMTAB};
use goblin::elf::sym::{
    STB_WEAK, STT_FILE, STT_FUNC, STT_OBJECT, STT_SECTION, STT_TLS, Sym, Symtab,
};
use goblin::elf32::sym::SIZEOF_SYM;

use super::file::File;
use crate::error::Parsed;
use crate::input::MAX_SYMBOLS;
use crate::symbols::without_default_version;
use crate::{Symbol, SymbolKind};

/// Every symbol that names an address. `overlays` has the overlay of each section.
pub(super) fn read(file: &File, bias: u32, overlays: &[Option<Arc<str>>]) -> Parsed<Vec<Symbol>> {
    select(file, false, |name, entry| Symbol {
        overlay: overlays.get(entry.st_shndx).cloned().flatten(),
        ..convert(name, entry, bias)
    })
}

/// The thread-local variables, for a block at `block`.
pub(super) fn read_thread_local(file: &File, block: u32) -> Parsed<Vec<Symbol>> {
    select(file, true, |name, entry| convert(name, entry, block))
}

fn select(file: &File, tls: bool, make: impl Fn(String, &Sym) -> Symbol) -> Parsed<Vec<Symbol>> {
    let Some(index) = file.find_section(SHT_SYMTAB) else {
        return Ok(vec![]);
    };
    let table = parse(file.section(index)?, file.context()).map_err(|why| place(index, why))?;
    let mut names = file.strings(file.section(file.sections[index].sh_link as usize)?);
    let mut symbols = Vec::with_capacity(if tls { 0 } else { table.len() });
    let is_wanted = |entry: &Sym| names_a_place(entry) && (entry.st_type() == STT_TLS) == tls;
    for (number, entry) in table.iter().enumerate().filter(|it| is_wanted(&it.1)) {
        let mut name = (names.get(entry.st_name))
            .map_err(|why| place(index, format!("symbol {number}: {why}")))?;
        name.truncate(without_default_version(&name).len());
        if !name.is_empty() {
            symbols.push(make(name, &entry));
        }
    }
    Ok(symbols)
}

fn place(section: usize, problem: String) -> String {
    format!("the symbol table (section {section}): {problem}")
}

/// For each section, the addresses from its first function to the end of its last.
pub(super) fn code_by_section(file: &File) -> Parsed<Vec<Option<Range<u32>>>> {
    let mut code = vec![None; file.sections.len()];
    let Some(index) = file.find_section(SHT_SYMTAB) else {
        return Ok(code);
    };
    let table = parse(file.section(index)?, file.context()).map_err(|why| place(index, why))?;
    for entry in table
        .iter()
        .filter(|it| it.st_type() == STT_FUNC && it.st_size != 0)
    {
        let start = entry.st_value as u32;
        let end = start.saturating_add(entry.st_size as u32);
        if let Some(known) = code.get_mut(entry.st_shndx) {
            let known: &mut Range<u32> = known.get_or_insert(start..end);
            *known = known.start.min(start)..known.end.max(end);
        }
    }
    Ok(code)
}

pub(super) fn parse(bytes: &[u8], context: Ctx) -> Parsed<Symtab<'_>> {
    let count = bytes.len() / SIZEOF_SYM;
    if count > MAX_SYMBOLS {
        return Err(format!("{count} symbols; the limit is {MAX_SYMBOLS}"));
    }
    if count == 0 {
        return Ok(Symtab::default());
    }
    Symtab::parse(bytes, 0, count, context).map_err(|error| error.to_string())
}

pub(super) fn names_a_place(entry: &Sym) -> bool {
    entry.st_shndx != SHN_UNDEF as usize && !matches!(entry.st_type(), STT_SECTION | STT_FILE)
}

pub(super) fn convert(name: String, entry: &Sym, bias: u32) -> Symbol {
    let bias = if entry.st_shndx == SHN_ABS as usize {
        0
    } else {
        bias
    };
    let kind = match entry.st_type() {
        STT_FUNC => SymbolKind::Function,
        STT_OBJECT | STT_TLS => SymbolKind::Object,
        _ => SymbolKind::Other,
    };
    let address = (entry.st_value as u32).wrapping_add(bias);
    Symbol {
        is_weak: entry.st_bind() == STB_WEAK,
        ..Symbol::new(name, address, entry.st_size as u32, kind)
    }
}
