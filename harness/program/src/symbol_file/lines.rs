//! The formats with one symbol a line: `.syms`, nm and PCSX2.

use super::{Entry, address, cell, expected, overlay_named, size, symbol, word};
use crate::number::parse_hex;
use crate::symbols::Source;
use crate::{Symbol, SymbolKind};

/// nm's letters for symbols that have no address.
const UNDEFINED: [&str; 3] = ["U", "w", "v"];

#[derive(Clone, Copy)]
pub(super) enum Format {
    Syms,
    /// nm's listings and PCSX2's, which both start with a hex address and differ line by line.
    Listing,
}

impl Format {
    pub fn recognise(line: &str) -> Option<Self> {
        if syms_kind(syms_cells(line)[3]).is_some() {
            return Some(Self::Syms);
        }
        // Titles such as "Add these" and "2024 edition" also start with hex digits.
        let (first, _) = word(line);
        let is_address = first.len() >= 5 && first.contains(|c: char| c.is_ascii_digit());
        let is_listing = is_address || first.starts_with('0') || UNDEFINED.contains(&first);
        (is_listing && listing(line).is_ok()).then_some(Self::Listing)
    }

    pub fn parse(self, line: &str) -> Entry {
        match self {
            Self::Syms => syms(line),
            Self::Listing => listing(line),
        }
    }
}

/// Whether a line that no format reads is more likely a damaged entry than a title.
pub(super) fn resembles_entry(line: &str) -> bool {
    let starts_with_address = |text: &str| {
        let digits = text.bytes().take_while(u8::is_ascii_hexdigit);
        digits.count() >= 5
    };
    let assigns = line
        .split_once('=')
        .is_some_and(|(_, value)| value.trim().starts_with('0'));
    let is_statement = line.contains("0x") && line.contains(';');
    let [_, second, ..] = syms_cells(line);
    assigns || is_statement || starts_with_address(line) || parse_hex(second).is_some()
}

/// Section, hex address, decimal size, `FUNC` or `OBJECT`, name and a note, between tabs.
fn syms(line: &str) -> Entry {
    const SHAPE: &str = "section, address, size, FUNC or OBJECT, name (between tabs)";
    let [section, at, bytes, kind, name] = syms_cells(line);
    let kind = syms_kind(kind).ok_or_else(|| expected(SHAPE, line))?;
    let symbol = symbol(name, cell::address(at)?, cell::size(bytes)?, kind)?;
    // These files stand in for a stripped symbol table, repeated names and all.
    Ok(Some(Symbol {
        overlay: overlay_named(section),
        source: Source::Linker,
        ..symbol
    }))
}

fn syms_cells(line: &str) -> [&str; 5] {
    let mut cells = line.split('\t').map(|text| cell::unquote(text.trim()));
    std::array::from_fn(|_| cells.next().unwrap_or(""))
}

fn syms_kind(text: &str) -> Option<SymbolKind> {
    match &*text.to_uppercase() {
        "FUNC" => Some(SymbolKind::Function),
        "OBJECT" => Some(SymbolKind::Object),
        _ => None,
    }
}

/// nm's `0011d0c0 [00000200] T main`, or PCSX2's `00100008 name[,01A0]`.
fn listing(line: &str) -> Entry {
    let (first, rest) = word(line);
    if UNDEFINED.contains(&first) && !rest.is_empty() {
        return Ok(None);
    }
    if rest.is_empty() {
        return Err(expected("address name", line));
    }
    let at = address(first, parse_hex)?;
    let (second, after_second) = word(rest);
    let (third, after_third) = word(after_second);
    if second.len() >= 8 && parse_hex(second).is_some() && third.len() == 1 {
        nm(at, size(second, parse_hex)?, third, after_third)
    } else if second.len() == 1 && !after_second.is_empty() {
        nm(at, 0, second, after_second)
    } else {
        pcsx2(at, rest)
    }
}

fn nm(address: u32, size: u32, letter: &str, name: &str) -> Entry {
    let kind = match letter {
        "T" | "t" | "W" | "i" => SymbolKind::Function,
        "B" | "b" | "D" | "d" | "G" | "g" | "R" | "r" | "S" | "s" | "V" | "u" => SymbolKind::Object,
        // Undefined, a source file's name, or for debuggers.
        "U" | "a" | "N" | "-" => return Ok(None),
        _ => SymbolKind::Other,
    };
    // `nm -l` adds a tab and the source line. `objdump -t` has a size and the real name there.
    let (name, added) = name.split_once('\t').unwrap_or((name, ""));
    if parse_hex(word(added).0).is_some() && !word(added).1.is_empty() {
        return Err(expected("address letter name", added));
    }
    symbol(name, address, size, kind).map(Some)
}

fn pcsx2(address: u32, text: &str) -> Entry {
    let text = text
        .split_once("//")
        .map_or(text, |(text, _)| text.trim_end());
    let directive = text.split(':').next().unwrap_or(text).to_lowercase();
    if text == "0" || matches!(&*directive, ".byt" | ".wrd" | ".dbl" | ".asc") {
        return Ok(None);
    }
    // A comma may also belong to a name's template arguments or parameters.
    match text
        .rsplit_once(',')
        .filter(|(_, tail)| !tail.contains([')', '>']))
    {
        Some((name, bytes)) => symbol(
            name.trim(),
            address,
            size(bytes.trim(), parse_hex)?,
            SymbolKind::Function,
        ),
        None => symbol(text, address, 0, SymbolKind::Other),
    }
    .map(Some)
}
