//! The executable's own symbol table.

use std::sync::Arc;

use goblin::elf::section_header::{SHN_ABS, SHN_UNDEF, SHT_SYMTAB};
use goblin::elf::sym::{STT_FILE, STT_FUNC, STT_OBJECT, STT_SECTION, STT_TLS, Sym, Symtab};
use goblin::elf32::sym::SIZEOF_SYM;

use super::file::{CONTEXT, File};
use crate::error::Parsed;
use crate::input::MAX_SYMBOLS;
use crate::{Symbol, SymbolKind, overlay};

/// Every symbol that names an address. Binding is ignored: CodeWarrior has values of its own.
pub(super) fn read(file: &File, bias: u32) -> Parsed<Vec<Symbol>> {
    let Some(index) = file.find_section(SHT_SYMTAB) else {
        return Ok(vec![]);
    };
    let overlays = overlay_sections(file)?;
    let place = |problem| format!("the symbol table (section {index}): {problem}");
    let table = parse(file.section(index)?).map_err(place)?;
    let mut names = file.strings(file.section(file.sections[index].sh_link as usize)?);
    let mut symbols = Vec::with_capacity(table.len());
    for (number, entry) in table
        .iter()
        .enumerate()
        .filter(|(_, entry)| names_an_address(entry))
    {
        let name = names
            .get(entry.st_name)
            .map_err(|why| place(format!("symbol {number}: {why}")))?;
        if !name.is_empty() {
            let overlay = overlays.get(entry.st_shndx).cloned().flatten();
            symbols.push(Symbol {
                overlay,
                ..convert(name, &entry, bias)
            });
        }
    }
    Ok(symbols)
}

pub(super) fn parse(bytes: &[u8]) -> Parsed<Symtab<'_>> {
    let count = bytes.len() / SIZEOF_SYM;
    if count > MAX_SYMBOLS {
        return Err(format!("{count} symbols; the limit is {MAX_SYMBOLS}"));
    }
    if count == 0 {
        return Ok(Symtab::default());
    }
    Symtab::parse(bytes, 0, count, CONTEXT).map_err(|error| error.to_string())
}

pub(super) fn names_an_address(entry: &Sym) -> bool {
    entry.st_shndx != SHN_UNDEF as usize
        && !matches!(entry.st_type(), STT_SECTION | STT_FILE | STT_TLS)
}

pub(super) fn convert(name: String, entry: &Sym, bias: u32) -> Symbol {
    let bias = if entry.st_shndx == SHN_ABS as usize {
        0
    } else {
        bias
    };
    let kind = match entry.st_type() {
        STT_FUNC => SymbolKind::Function,
        STT_OBJECT => SymbolKind::Object,
        _ => SymbolKind::Other,
    };
    Symbol::new(
        name,
        (entry.st_value as u32).wrapping_add(bias),
        entry.st_size as u32,
        kind,
    )
}

/// For each section, the overlay that it stands for. Overlays share their addresses, so only the
/// section index tells their symbols apart.
fn overlay_sections(file: &File) -> Parsed<Vec<Option<Arc<str>>>> {
    if file.header.e_shstrndx == 0 {
        return Ok(vec![]);
    }
    let mut names = file.strings(file.section(file.header.e_shstrndx.into())?);
    let sections = file.sections.iter().enumerate();
    sections
        .map(|(index, section)| {
            let name = names
                .get(section.sh_name)
                .map_err(|why| format!("section {index}: {why}"))?;
            Ok(name
                .to_lowercase()
                .ends_with(overlay::EXTENSION)
                .then(|| overlay::key(&name).into()))
        })
        .collect()
}
