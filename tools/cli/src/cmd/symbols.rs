//! `shakedown symbols`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use shakedown_program::{Error, Program, Symbol, parse_number};

use crate::failure::{Failure, Result};
use crate::flags::Format;
use crate::flags::{Dump, Parts};
use crate::output;

const EXAMPLES: &str = "\
Examples:
  shakedown symbols GAME.ELF 'camera*shake'
  shakedown symbols GAME.ELF 0x100010 --symbols symbol_addrs.txt";

const EVERYTHING: &str = "*";

/// List names and addresses
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Symbols {
    /// The executable or shared object
    elf: PathBuf,
    /// Part of a name in any letter case, with * for any text; or a 0x address to look up
    pattern: Option<String>,
    #[command(flatten)]
    parts: Parts,
    #[command(flatten)]
    format: Format,
}

impl Symbols {
    pub fn run(self) -> Result<u8> {
        let program = self.parts.files(&Dump::default()).open(&self.elf)?;
        let symbols = find(
            &program,
            self.pattern.as_deref().unwrap_or(EVERYTHING).trim(),
        )?;
        if self.format.json {
            let symbols: Vec<_> = symbols
                .into_iter()
                .map(|it| to_json(&program, it))
                .collect();
            output::json(&json!({"status": "done", "symbols": symbols}))?;
        } else {
            output::print(|out| {
                symbols
                    .iter()
                    .try_for_each(|it| write_row(out, &program, it))
            })?;
        }
        Ok(0)
    }
}

/// Finding nothing is an error, which says why or suggests near names.
fn find<'a>(program: &'a Program, pattern: &str) -> Result<Vec<&'a Symbol>> {
    if pattern.starts_with("0x") && parse_number(pattern).is_some() {
        let symbol = program.symbol_at(program.address(pattern)?);
        let unnamed = || Failure::invalid(format!("{} has no symbol at {pattern}", program.name()));
        return symbol.map(|symbol| vec![symbol]).ok_or_else(unnamed);
    }
    let mut found = program.search(pattern);
    if program.overlay().is_some() {
        let is_loaded = |name| program.overlays().any(|it| it.name() == name);
        found.retain(|symbol| symbol.overlay.as_deref().is_none_or(is_loaded));
    }
    if found.is_empty() {
        // A full C++ name may be spelt otherwise than the listing spells it.
        let symbol = program.symbol(pattern).map_err(|error| match error {
            Error::UnknownSymbol {
                program,
                hint: Some(why),
                ..
            } if pattern == EVERYTHING => Failure::invalid(format!("{program}: {why}")),
            other => other.into(),
        });
        found.push(symbol?);
    }
    Ok(found)
}

fn write_row(out: &mut dyn Write, program: &Program, symbol: &Symbol) -> io::Result<()> {
    let (address, size, kind) = (symbol.address, symbol.size, symbol.kind);
    write!(out, "{address:#010x}  {size:>7}  {kind:8}  {}", symbol.name)?;
    if let Some(name) = symbol.demangled() {
        write!(out, "  {name}")?;
    }
    if let Some(overlay) = &symbol.overlay {
        write!(out, "  [overlay {overlay}]")?;
    }
    if let Some(library) = library(program, symbol) {
        write!(out, "  [library {library}]")?;
    }
    writeln!(out)
}

fn library<'a>(program: &'a Program, symbol: &Symbol) -> Option<&'a str> {
    let mapping = program.mappings().get(usize::from(symbol.library));
    let mapping = mapping.filter(|_| symbol.library != 0)?;
    Some(mapping.soname.as_deref().unwrap_or(&mapping.file))
}

fn to_json(program: &Program, symbol: &Symbol) -> Value {
    json!({
        "name": symbol.name,
        "address": symbol.address,
        "size": symbol.size,
        "kind": symbol.kind.to_string(),
        "demangled": symbol.demangled(),
        "overlay": symbol.overlay.as_deref(),
        "library": library(program, symbol),
    })
}
