//! `shakedown symbols`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use shakedown_program::{Error, Overlay, Program, Symbol, parse_number};

use crate::failure::{Failure, Result};
use crate::flags::{Format, SymbolFiles};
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
    files: SymbolFiles,
    /// Load DATA/NAME.PRG from beside the executable, and leave out the other overlays
    #[arg(long, value_name = "NAME")]
    overlay: Option<String>,
    #[command(flatten)]
    format: Format,
}

impl Symbols {
    pub fn run(self) -> Result<u8> {
        let program = self.files.add_to(Program::open(&self.elf)?)?;
        let program = (self.overlay.iter()).try_fold(program, |it, name| it.with_overlay(name))?;
        let symbols = find(
            &program,
            self.pattern.as_deref().unwrap_or(EVERYTHING).trim(),
        )?;
        if self.format.json {
            let symbols: Vec<_> = symbols.into_iter().map(to_json).collect();
            output::json(&json!({"status": "done", "symbols": symbols}))?;
        } else {
            output::print(|out| symbols.iter().try_for_each(|it| write_row(out, it)))?;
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
    if let Some(loaded) = program.overlay().map(Overlay::name) {
        found.retain(|symbol| symbol.overlay.as_deref().is_none_or(|name| name == loaded));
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

fn write_row(out: &mut dyn Write, symbol: &Symbol) -> io::Result<()> {
    let (address, size, kind) = (symbol.address, symbol.size, symbol.kind);
    write!(out, "{address:#010x}  {size:>7}  {kind:8}  {}", symbol.name)?;
    if let Some(name) = symbol.demangled() {
        write!(out, "  {name}")?;
    }
    if let Some(overlay) = &symbol.overlay {
        write!(out, "  [overlay {overlay}]")?;
    }
    writeln!(out)
}

fn to_json(symbol: &Symbol) -> Value {
    json!({
        "name": symbol.name,
        "address": symbol.address,
        "size": symbol.size,
        "kind": symbol.kind.to_string(),
        "demangled": symbol.demangled(),
        "overlay": symbol.overlay.as_deref(),
    })
}
