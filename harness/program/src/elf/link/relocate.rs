//! Writes the addresses of symbols into a file's GOT and data.

use goblin::elf::dynamic::{DT_JMPREL, DT_PLTGOT, DT_PLTRELSZ, DT_REL, DT_RELA, DT_RELSZ};
use goblin::elf::header::EM_MIPS;
use goblin::elf::reloc::*;

use super::Module;
use super::resolve::Target;
use super::thread::TLS_OFFSET;
use crate::elf::file::CONTEXT;
use crate::error::Parsed;

const DT_RELR: u64 = 36;
const DT_ANDROID_REL: u64 = 0x6000_000f;
const DT_ANDROID_RELA: u64 = 0x6000_0011;
const DT_ANDROID_RELR: u64 = 0x6fff_e000;
const DT_MIPS_LOCAL_GOTNO: u64 = 0x7000_000a;
const DT_MIPS_GOTSYM: u64 = 0x7000_0013;
const GP_OFFSET: u32 = 0x7ff0;

/// What one module's relocations refer to.
pub(super) struct Relocator<'a> {
    /// The module's index.
    pub index: usize,
    /// The target of each of its dynamic symbols.
    pub targets: &'a [Target],
    /// Every module's thread-local block.
    pub blocks: &'a [u32],
    pub thread_pointer: u32,
}

impl Relocator<'_> {
    /// The GOT has no relocation records: local addresses come first, then one word a symbol.
    /// Gives the value of `gp` that reaches it.
    pub fn fill_got(&self, Module { tags, image, .. }: &mut Module) -> Parsed<Option<u32>> {
        let Some(got) = tags.get(DT_PLTGOT) else {
            return Ok(None);
        };
        let locals = tags.required(DT_MIPS_LOCAL_GOTNO, "DT_MIPS_LOCAL_GOTNO")?;
        let first = tags.required(DT_MIPS_GOTSYM, "DT_MIPS_GOTSYM")?;
        let globals = (self.targets.get(first as usize..)).ok_or(format!(
            "the GOT starts at dynamic symbol {first}, which does not exist"
        ))?;
        let bias = image.bias;
        // Word 0 belongs to the dynamic linker, and so does word 1 if its top bit is set.
        for index in 1..locals {
            image.update("the GOT", got + 4 * index, |word| match index {
                1 if word >> 31 == 1 => word,
                _ => word.wrapping_add(bias),
            })?;
        }
        for (index, target) in (locals..).zip(globals) {
            image.update("the GOT", got + 4 * index, |_| target.address)?;
        }
        Ok(Some((got as u32).wrapping_add(bias + GP_OFFSET)))
    }

    /// Applies the relocation records, and gives the dynamic symbols whose data is to be copied.
    pub fn relocate(&self, module: &mut Module) -> Parsed<Vec<usize>> {
        let other_formats = [
            DT_RELA,
            DT_RELR,
            DT_ANDROID_REL,
            DT_ANDROID_RELA,
            DT_ANDROID_RELR,
        ];
        if let Some(tag) = (other_formats.iter()).find(|tag| module.tags.get(**tag).is_some()) {
            return Err(format!(
                "dynamic tag {tag:#x}: no support for RELA or packed relocations"
            ));
        }
        let mut copies = vec![];
        for tags in [[DT_REL, DT_RELSZ], [DT_JMPREL, DT_PLTRELSZ]] {
            let table = (module
                .tags
                .table(&module.image, "the relocations", tags, 1)?)
            .to_vec();
            let relocations = RelocSection::parse(&table, 0, table.len(), false, CONTEXT)
                .map_err(|error| format!("the relocations: {error}"))?;
            for relocation in relocations.iter() {
                self.apply(module, &relocation, &mut copies)
                    .map_err(|problem| {
                        format!("the relocation at {:#010x}: {problem}", relocation.r_offset)
                    })?;
            }
        }
        Ok(copies)
    }

    fn apply(&self, module: &mut Module, record: &Reloc, copies: &mut Vec<usize>) -> Parsed<()> {
        let (symbol, kind) = (record.r_sym, record.r_type);
        let target = match symbol {
            0 => Target {
                address: module.tls,
                module: Some(self.index),
            },
            _ => {
                *(self.targets.get(symbol)).ok_or_else(|| format!("no dynamic symbol {symbol}"))?
            }
        };
        let block = target.module.map_or(0, |index| self.blocks[index]);
        let (keeps_addend, value) = match kind {
            R_MIPS_NONE => return Ok(()),
            R_MIPS_COPY if symbol != 0 && module.entries[symbol].is_defined() => {
                copies.push(symbol);
                return Ok(());
            }
            R_MIPS_REL32 if symbol == 0 => (true, module.image.bias),
            R_MIPS_REL32 => (true, target.address),
            R_MIPS_JUMP_SLOT => (false, target.address),
            R_MIPS_TLS_TPREL32 => (true, target.address.wrapping_sub(self.thread_pointer)),
            R_MIPS_TLS_DTPREL32 => (true, target.address.wrapping_sub(block + TLS_OFFSET)),
            R_MIPS_TLS_DTPMOD32 => (false, 1 + target.module.unwrap_or(self.blocks.len()) as u32),
            _ => {
                let name = r_to_str(kind, EM_MIPS);
                return Err(format!("no support for type {kind} ({name})"));
            }
        };
        let change = |word: u32| value.wrapping_add(if keeps_addend { word } else { 0 });
        module.image.update("its target", record.r_offset, change)
    }
}
