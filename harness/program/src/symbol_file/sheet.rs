//! The CSV formats: Ghidra's symbol table and PS2Recomp's function list.

use std::borrow::Cow;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::cell::{self, unquote};
use super::{Entry, overlay_named, symbol};
use crate::{Symbol, SymbolKind};

/// The separator and the columns that a header declares.
pub(super) struct Sheet {
    delimiter: u8,
    width: usize,
    name: usize,
    address: usize,
    /// PS2Recomp's `Start` column, unlike Ghidra's `Location`, holds only functions.
    only_functions: bool,
    end: Option<usize>,
    size: Option<usize>,
    kind: Option<usize>,
    namespace: Option<usize>,
}

impl Sheet {
    pub fn recognise(line: &str) -> Option<Self> {
        b",;\t|".iter().find_map(|&delimiter| {
            let header = reader(line, delimiter).into_records().next()?.ok()?;
            let column = |title: &str| {
                header
                    .iter()
                    .position(|it| unquote(it.trim()).eq_ignore_ascii_case(title))
            };
            Some(Self {
                delimiter,
                width: header.len(),
                name: column("name")?,
                address: ["location", "start", "address"]
                    .into_iter()
                    .find_map(column)?,
                only_functions: column("start").is_some(),
                end: column("end"),
                size: column("size").or_else(|| column("function size")),
                kind: column("type"),
                namespace: column("namespace"),
            })
        })
    }

    /// Ghidra writes a backslash before a comma or a quote in a cell, and leaves other backslashes
    /// as they are, even one that ends a cell.
    pub fn unescape<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.only_functions || !text.contains('\\') {
            return text.into();
        }
        let ends_cell = |rest: &str| rest.starts_with([self.delimiter.into(), '\n']);
        let mut pieces = text.split('\\');
        let mut plain = String::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            match piece.strip_prefix('"') {
                Some(rest) if !ends_cell(rest) => plain.push('"'),
                _ if piece.starts_with(',') => {}
                _ => plain.push('\\'),
            }
            plain.push_str(piece);
        }
        plain.into()
    }

    /// PS2Recomp quotes nothing, so the commas of a C++ name split it over several cells.
    fn rejoin(&self, row: StringRecord) -> StringRecord {
        let mut cells: Vec<_> = row.iter().collect();
        let depth = |cell: &&str| {
            let count = |marks: [char; 2]| cell.matches(marks).count() as isize;
            count(['<', '(']) - count(['>', ')']) + isize::from(cell.ends_with("operator"))
        };
        let extra = cells.len().saturating_sub(self.width);
        if !self.only_functions || extra == 0 || depth(&cells[self.name]) <= 0 {
            return row;
        }
        let name =
            cells[self.name..=self.name + extra].join(&char::from(self.delimiter).to_string());
        cells.splice(self.name..=self.name + extra, [&*name]);
        cells.into()
    }

    /// The rows of `text`, which starts with the header.
    pub fn entries(&self, text: &str) -> impl Iterator<Item = (usize, Entry)> {
        let mut rows = reader(text, self.delimiter).into_records();
        let header = rows.next().and_then(Result::ok);
        let line = |at: Option<&csv::Position>| {
            // A row's position is where the reader stood, before any blank lines.
            at.map_or(1, |at| {
                let rest = &text.as_bytes()[at.byte() as usize..];
                at.line() as usize + rest.iter().take_while(|byte| **byte == b'\n').count()
            })
        };
        rows.map(move |row| match row {
            // Exports joined into one file repeat their header.
            Ok(row) if Some(&row) == header.as_ref() => (line(row.position()), Ok(None)),
            Ok(row) => (line(row.position()), self.entry(self.rejoin(row))),
            Err(error) => (line(error.position()), Err(error.to_string())),
        })
    }

    fn entry(&self, mut row: StringRecord) -> Entry {
        row.trim();
        // Quotes that follow a space after the separator are not CSV quotes, and stay in the cell.
        let cell = |column: Option<usize>| unquote(column.and_then(|it| row.get(it)).unwrap_or(""));
        let (name, location) = (cell(Some(self.name)), cell(Some(self.address)));
        let is_comment = location.is_empty() && cell(Some(0)).starts_with('#');
        let kind = cell(self.kind).to_lowercase();
        let is_placeless = match location {
            // Ghidra lists classes and namespaces too. An open quote leaves a row short instead.
            "" => !self.only_functions && row.len() >= self.width,
            _ => {
                kind.contains("parameter")
                    || kind.starts_with("local v")
                    || is_outside_memory(location)
            }
        };
        if is_comment || row.iter().all(str::is_empty) || is_placeless {
            return Ok(None);
        }
        if row.iter().skip(self.width).any(|extra| !extra.is_empty()) {
            let (found, width) = (row.len(), self.width);
            return Err(format!(
                "{found} fields under {width} titles; quote a name that has commas"
            ));
        }
        let (space, location) = location.rsplit_once(':').unwrap_or(("", location));
        let is_decimal = !location.starts_with('0') && location.parse::<u32>().is_ok();
        if self.only_functions && is_decimal {
            return Err(format!(
                "`{location}` may be decimal or hex; write it with 0x"
            ));
        }
        let start = cell::address(location)?;
        let bytes = match (cell(self.size), cell(self.end)) {
            ("", "") => 0,
            ("", end) => cell::address(end)?
                .checked_sub(start)
                .ok_or("the end is before the start")?,
            (bytes, _) => cell::size(bytes)?,
        };
        let kind = match kind {
            kind if self.only_functions || kind.contains("function") => SymbolKind::Function,
            kind if kind.contains("data") => SymbolKind::Object,
            _ => SymbolKind::Other,
        };
        let mut symbol = symbol(name, start, bytes, kind)?;
        let namespace = cell(self.namespace);
        if !namespace.is_empty() && !namespace.eq_ignore_ascii_case("global") {
            symbol.name = format!("{namespace}::{name}");
        }
        Ok(Some(Symbol {
            overlay: overlay_named(space.trim_end_matches(':')),
            ..symbol
        }))
    }
}

fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true);
    builder.from_reader(text.as_bytes())
}

/// Ghidra also lists imports, and variables on the stack or in registers.
fn is_outside_memory(location: &str) -> bool {
    let location = location.to_lowercase();
    [
        "external",
        "stack[",
        "register:",
        "register[",
        "hash",
        "no address",
    ]
    .iter()
    .any(|it| location.starts_with(it))
}
