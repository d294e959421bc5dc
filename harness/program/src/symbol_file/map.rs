//! The map that GNU `ld -Map` writes.

use std::ops::Range;

use super::{at_line, check_count, symbol, word};
use crate::error::Parsed;
use crate::number::{parse_hex, to_address};
use crate::overlay::{self, Area};
use crate::{Symbol, SymbolKind};

/// The last row of the memory regions, which the sections follow. The titles may be translated.
const LAST_REGION: &str = "*default*";
/// What splat's linker scripts call the numbers that are not addresses.
const NOT_ADDRESSES: [&str; 4] = ["_ROM_START", "_ROM_END", "_SIZE", "__romPos"];

pub(super) fn recognise(text: &str) -> bool {
    text.lines().any(|line| line.starts_with(LAST_REGION))
}

#[derive(Default)]
struct Map<'a> {
    sections: Vec<Area<'a>>,
    /// Each symbol, with the index of the section that it was listed under.
    symbols: Vec<(Symbol, Option<usize>)>,
    /// The name of the input section whose symbols are being listed.
    input: &'a str,
    /// A name too long for its column, whose numbers are on the next line, and whether it is an
    /// output section's.
    wrapped: Option<(&'a str, bool)>,
}

pub(super) fn parse(text: &str) -> Parsed<Vec<Symbol>> {
    let mut map = Map::default();
    let lines = (1..).zip(text.lines());
    for (number, line) in lines
        .skip_while(|(_, line)| !line.starts_with(LAST_REGION))
        .skip(1)
    {
        if line.starts_with("OUTPUT(") {
            return Ok(map.finish());
        }
        map.read(line).map_err(at_line(number))?;
    }
    Err("truncated: the map ends before its `OUTPUT` line".into())
}

fn number(text: &str) -> Option<u64> {
    parse_hex(text).filter(|_| text.starts_with("0x"))
}

/// The addresses that `text` starts with, as an address and a size.
fn extent(text: &str) -> Option<Range<u64>> {
    let (start, rest) = word(text);
    let start = u64::from(to_address(number(start)?)?);
    Some(start..start.saturating_add(number(word(rest).0)?))
}

impl<'a> Map<'a> {
    fn read(&mut self, line: &'a str) -> Parsed<()> {
        let text = line.trim();
        let (first, rest) = word(text);
        match number(first) {
            _ if text.is_empty() => {}
            None if rest.is_empty() => self.wrapped = Some((first, !line.starts_with([' ', '\t']))),
            None => {
                self.wrapped = None;
                self.section(first, !line.starts_with([' ', '\t']), extent(rest));
            }
            Some(address) => match (self.wrapped.take(), extent(text)) {
                (Some((name, is_output)), range @ Some(_)) => self.section(name, is_output, range),
                // Data that the script itself emits.
                (None, Some(_)) => {}
                (_, None) => return self.symbol(address, rest),
            },
        }
        Ok(())
    }

    fn section(&mut self, name: &'a str, is_output: bool, range: Option<Range<u64>>) {
        let Some(range) = range.filter(|_| name != "*fill*") else {
            return;
        };
        self.input = name;
        if is_output {
            let has_bytes = false;
            self.sections.push(Area {
                name,
                range,
                has_bytes,
            });
        } else if let Some(output) = self.sections.last_mut() {
            output.has_bytes |= !range.is_empty() && !is_bss(name);
        }
    }

    fn symbol(&mut self, address: u64, text: &str) -> Parsed<()> {
        let (name, kind) = match text.split_once(" = ") {
            // `PROVIDE (name = value)` and the like.
            Some((left, _)) => (left.rsplit('(').next().unwrap_or(left), SymbolKind::Other),
            None if is_thread_local(self.input) => return Ok(()),
            None if self.input.contains("text") => (text, SymbolKind::Function),
            None if self.input.contains("data") || is_bss(self.input) => (text, SymbolKind::Object),
            None => (text, SymbolKind::Other),
        };
        let is_remark = name == "." || name.starts_with(['(', '[']) && !name.contains("::");
        let is_statement =
            text.starts_with("ASSERT") || [" += ", " -= "].iter().any(|it| text.contains(it));
        let is_number = name != text && NOT_ADDRESSES.iter().any(|it| name.ends_with(it));
        if let Some(address) =
            to_address(address).filter(|_| !(is_remark || is_statement || is_number))
        {
            let last = self.sections.len().checked_sub(1);
            let section = last.filter(|&it| self.sections[it].range.contains(&address.into()));
            self.symbols
                .push((symbol(name, address, 0, kind)?, section));
        }
        check_count(self.symbols.len())
    }

    fn finish(mut self) -> Vec<Symbol> {
        // What is not loaded, such as debugging information, is listed at address 0.
        for section in &mut self.sections {
            if section.range.start == 0 || is_thread_local(section.name) {
                (section.range, section.has_bytes) = (0..0, false);
            }
        }
        let mut of_section = vec![None; self.sections.len()];
        for (name, members) in overlay::among(&self.sections, None) {
            members
                .into_iter()
                .for_each(|index| of_section[index] = Some(name.clone()));
        }
        let placed = |(symbol, section): (Symbol, Option<usize>)| Symbol {
            overlay: section.and_then(|index| of_section[index].clone()),
            ..symbol
        };
        self.symbols.into_iter().map(placed).collect()
    }
}

fn is_bss(section: &str) -> bool {
    section.contains("bss") || matches!(section, "COMMON" | ".scommon")
}

fn is_thread_local(section: &str) -> bool {
    section.starts_with(".tdata") || section.starts_with(".tbss")
}
