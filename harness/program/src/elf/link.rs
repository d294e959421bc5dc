//! The dynamic linker's work for o32 files: the GOT, relocations, imports and constructors.

use std::collections::HashSet;

use bytes::Bytes;
use goblin::elf::dynamic::*;
use goblin::elf::program_header::PT_DYNAMIC;
use goblin::elf::reloc::{R_MIPS_COPY, R_MIPS_JUMP_SLOT, R_MIPS_NONE, R_MIPS_REL32, r_to_str};
use goblin::elf::section_header::SHN_UNDEF;
use goblin::elf::sym::{STB_WEAK, STT_FUNC, STT_NOTYPE, Sym};
use goblin::elf::{Reloc, RelocSection, header::EM_MIPS};
use goblin::elf32::sym::SIZEOF_SYM;

use super::file::{CONTEXT, File};
use super::{Executable, Import, symtab};
use crate::error::Parsed;
use crate::layout::{IMPORT_BASE, IMPORT_DATA_BASE, ram_range};
use crate::{Symbol, SymbolKind};

const DT_RELR: u64 = 36;
const DT_ANDROID_REL: u64 = 0x6000_000f;
const DT_ANDROID_RELA: u64 = 0x6000_0011;
const DT_ANDROID_RELR: u64 = 0x6fff_e000;
const DT_MIPS_LOCAL_GOTNO: u64 = 0x7000_000a;
const DT_MIPS_SYMTABNO: u64 = 0x7000_0011;
const DT_MIPS_GOTSYM: u64 = 0x7000_0013;
const GP_OFFSET: u32 = 0x7ff0;

const MAX_IMPORTS: u32 = 16_384;
const FUNCTION_SIZE: u32 = 16;
const OBJECT_SIZE: u32 = (IMPORT_BASE - IMPORT_DATA_BASE) / MAX_IMPORTS;
/// Code only compares this import with itself, so any value serves.
const STACK_GUARD: &str = "__stack_chk_guard";

/// Links a file that has a dynamic segment, and adds its dynamic symbols to `symbols`.
pub(super) fn link(
    file: &File,
    bias: u32,
    executable: &mut Executable,
    symbols: &mut Vec<Symbol>,
) -> Parsed<()> {
    if file.find_segment(PT_DYNAMIC)?.is_none() {
        return Ok(());
    }
    let dynamic = Dynamic::parse(file.bytes, &file.program_headers, CONTEXT)
        .map_err(|error| format!("the dynamic segment: {error}"))?;
    let tags = dynamic.map(|it| it.dyns).unwrap_or_default();
    let image = Image::join(&executable.segments, bias);
    let mut linker = Linker {
        tags,
        bias,
        image,
        executable,
        symbols: vec![],
        addresses: vec![],
    };
    linker.resolve_symbols(file)?;
    linker.fill_got()?;
    linker.relocate()?;
    linker.executable.constructors = linker.constructors()?;
    linker.executable.segments = vec![(linker.image.start, linker.image.bytes.into())];

    // A file that is not stripped has its exported symbols in both tables.
    let known: HashSet<_> = symbols.iter().map(|it| (&it.name, it.address)).collect();
    linker
        .symbols
        .retain(|it| !known.contains(&(&it.name, it.address)));
    symbols.append(&mut linker.symbols);
    Ok(())
}

struct Linker<'a> {
    tags: Vec<Dyn>,
    bias: u32,
    image: Image,
    executable: &'a mut Executable,
    symbols: Vec<Symbol>,
    /// The address of each dynamic symbol, by index.
    addresses: Vec<u32>,
}

impl Linker<'_> {
    fn tag(&self, tag: u64) -> Option<u64> {
        self.tags
            .iter()
            .find(|entry| entry.d_tag == tag)
            .map(|entry| entry.d_val)
    }

    fn required(&self, tag: u64, name: &str) -> Parsed<u64> {
        self.tag(tag)
            .ok_or_else(|| format!("the dynamic segment has no {name}"))
    }

    /// The table that one tag locates and another measures in units of `unit` bytes.
    fn table(&self, what: &str, address: u64, count: u64, unit: usize) -> Parsed<Vec<u8>> {
        let Some(address) = self.tag(address) else {
            return Ok(vec![]);
        };
        let size = self.required(count, &format!("size for {what}"))? * unit as u64;
        Ok(self.image.bytes[self.image.range(what, address, size)?].to_vec())
    }

    fn resolve_symbols(&mut self, file: &File) -> Parsed<()> {
        let table = self.table(
            "the dynamic symbols",
            DT_SYMTAB,
            DT_MIPS_SYMTABNO,
            SIZEOF_SYM,
        )?;
        let strings = self.table("the dynamic strings", DT_STRTAB, DT_STRSZ, 1)?;
        let mut names = file.strings(&strings);
        let mut imported = 0;
        for (index, entry) in symtab::parse(&table)?.iter().enumerate() {
            let place = |problem| format!("dynamic symbol {index}: {problem}");
            let name = names.get(entry.st_name).map_err(place)?;
            let mut symbol = symtab::convert(name, &entry, self.bias);
            // An undefined symbol's value is a lazy-binding stub, not its address.
            let is_import = index != 0 && entry.st_shndx == SHN_UNDEF as usize;
            if is_import && is_optional(&symbol.name, &entry) {
                self.addresses.push(0);
                continue;
            }
            if is_import {
                symbol = self.import(symbol.name, &entry, imported).map_err(place)?;
                imported += 1;
            }
            self.addresses.push(symbol.address);
            if !symbol.name.is_empty() && (is_import || symtab::names_an_address(&entry)) {
                self.symbols.push(symbol);
            }
        }
        Ok(())
    }

    fn import(&mut self, name: String, entry: &Sym, imported: u32) -> Parsed<Symbol> {
        if imported == MAX_IMPORTS {
            return Err(format!("the imports pass the limit of {MAX_IMPORTS}"));
        }
        let functions = self.executable.imports.len() as u32;
        // A file linked without its libraries has no types. `_ZT` starts C++ type information.
        let untyped_function = entry.st_type() == STT_NOTYPE && !name.starts_with("_ZT");
        Ok(if name == STACK_GUARD {
            let range = ram_range(self.executable.end.next_multiple_of(4).into(), 4)?;
            self.executable.end = range.end;
            Symbol::new(name, range.start, 4, SymbolKind::Object)
        } else if entry.st_type() == STT_FUNC || untyped_function {
            let address = IMPORT_BASE + functions * FUNCTION_SIZE;
            self.executable.imports.push(Import {
                name: name.clone(),
                address,
            });
            Symbol::new(name, address, FUNCTION_SIZE, SymbolKind::Function)
        } else {
            let address = IMPORT_DATA_BASE + (imported - functions) * OBJECT_SIZE;
            Symbol::new(name, address, OBJECT_SIZE, SymbolKind::Object)
        })
    }

    /// The GOT has no relocation records: local addresses come first, then one word a symbol.
    fn fill_got(&mut self) -> Parsed<()> {
        let Some(got) = self.tag(DT_PLTGOT) else {
            return Ok(());
        };
        let locals = self.required(DT_MIPS_LOCAL_GOTNO, "DT_MIPS_LOCAL_GOTNO")?;
        let first = self.required(DT_MIPS_GOTSYM, "DT_MIPS_GOTSYM")?;
        let globals = (self.addresses.get(first as usize..)).ok_or(format!(
            "the GOT starts at dynamic symbol {first}, which does not exist"
        ))?;
        // Word 0 belongs to the dynamic linker, and so does word 1 if its top bit is set.
        for index in 1..locals {
            self.image
                .update("the GOT", got + 4 * index, |word| match index {
                    1 if word >> 31 == 1 => word,
                    _ => word.wrapping_add(self.bias),
                })?;
        }
        for (index, address) in (locals..).zip(globals) {
            self.image
                .update("the GOT", got + 4 * index, |_| *address)?;
        }
        self.executable.gp = Some((got as u32).wrapping_add(self.bias + GP_OFFSET));
        Ok(())
    }

    fn relocate(&mut self) -> Parsed<()> {
        let other_formats = [
            DT_RELA,
            DT_RELR,
            DT_ANDROID_REL,
            DT_ANDROID_RELA,
            DT_ANDROID_RELR,
        ];
        if let Some(tag) = other_formats
            .into_iter()
            .find(|tag| self.tag(*tag).is_some())
        {
            return Err(format!(
                "dynamic tag {tag:#x}: no support for RELA or packed relocations"
            ));
        }
        for (address, size) in [(DT_REL, DT_RELSZ), (DT_JMPREL, DT_PLTRELSZ)] {
            let table = self.table("the relocations", address, size, 1)?;
            let relocations = RelocSection::parse(&table, 0, table.len(), false, CONTEXT)
                .map_err(|error| format!("the relocations: {error}"))?;
            for relocation in relocations.iter() {
                self.apply(&relocation).map_err(|problem| {
                    format!("the relocation at {:#010x}: {problem}", relocation.r_offset)
                })?;
            }
        }
        Ok(())
    }

    fn apply(&mut self, relocation: &Reloc) -> Parsed<()> {
        let Reloc {
            r_offset: at,
            r_sym: index,
            r_type: kind,
            ..
        } = *relocation;
        let value = match index {
            0 => self.bias,
            _ => *self
                .addresses
                .get(index)
                .ok_or_else(|| format!("no dynamic symbol {index}"))?,
        };
        let is_guard = |it: &Symbol| it.address == value && it.name == STACK_GUARD;
        match kind {
            R_MIPS_NONE => Ok(()),
            R_MIPS_REL32 => self
                .image
                .update("its target", at, |word| word.wrapping_add(value)),
            R_MIPS_JUMP_SLOT => self.image.update("its target", at, |_| value),
            R_MIPS_COPY if self.symbols.iter().any(is_guard) => Ok(()),
            _ => Err(format!(
                "no support for type {kind} ({})",
                r_to_str(kind, EM_MIPS)
            )),
        }
    }

    /// DT_INIT and then DT_INIT_ARRAY, in which 0 and -1 are padding.
    fn constructors(&self) -> Parsed<Vec<u32>> {
        let first = self
            .tag(DT_INIT)
            .map(|address| (address as u32).wrapping_add(self.bias));
        let table = self.table("the init array", DT_INIT_ARRAY, DT_INIT_ARRAYSZ, 1)?;
        let rest = table
            .as_chunks()
            .0
            .iter()
            .map(|word| u32::from_le_bytes(*word));
        Ok(first
            .into_iter()
            .chain(rest)
            .filter(|it| !matches!(*it, 0 | u32::MAX))
            .collect())
    }
}

/// A weak import is null when no library defines it, and the code tests for that. The pure-virtual
/// handler is weak too, but is called without a test.
fn is_optional(name: &str, entry: &Sym) -> bool {
    entry.st_bind() == STB_WEAK && name != "__cxa_pure_virtual"
}

/// All segments as one run of bytes, indexed by the addresses that the file uses.
struct Image {
    start: u32,
    bias: u32,
    bytes: Vec<u8>,
}

impl Image {
    fn join(segments: &[(u32, Bytes)], bias: u32) -> Self {
        let start = segments
            .iter()
            .map(|(address, _)| *address)
            .min()
            .unwrap_or(0);
        let mut bytes = vec![];
        for (address, segment) in segments {
            let offset = (address - start) as usize;
            bytes.resize(bytes.len().max(offset + segment.len()), 0);
            bytes[offset..][..segment.len()].copy_from_slice(segment);
        }
        Self { start, bias, bytes }
    }

    fn range(&self, what: &str, address: u64, size: u64) -> Parsed<std::ops::Range<usize>> {
        (address + u64::from(self.bias))
            .checked_sub(self.start.into())
            .filter(|offset| offset + size <= self.bytes.len() as u64)
            .map(|offset| offset as usize..(offset + size) as usize)
            .ok_or_else(|| format!("{what}: {size:#x} bytes at {address:#010x} are in no segment"))
    }

    fn update(&mut self, what: &str, address: u64, change: impl Fn(u32) -> u32) -> Parsed<()> {
        let range = self.range(what, address, 4)?;
        let word = &mut self.bytes[range].as_chunks_mut().0[0];
        *word = change(u32::from_le_bytes(*word)).to_le_bytes();
        Ok(())
    }
}
