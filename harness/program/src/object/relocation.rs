//! What each kind of relocation means. The rules are those of the MIPS System V ABI supplement.

use std::collections::HashMap;

use goblin::elf::Reloc;
use goblin::elf::header::EM_MIPS;
use goblin::elf::reloc::*;

use super::{Object, Section};
use crate::error::Parsed;

/// The part of a word that a relocation fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    /// A whole address.
    Word,
    /// The target of `j` or `jal`.
    Jump,
    /// The target of a branch.
    Branch,
    /// The upper half of an address, or its page's place in the GOT.
    High,
    /// The lower half of an address.
    Low,
    /// An offset from `gp`.
    Near,
    /// The place of an address in the GOT.
    Got,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Relocation {
    pub offset: u32,
    pub kind: u32,
    pub symbol: usize,
    pub addend: u32,
}

fn low(word: u32) -> u32 {
    word as i16 as u32
}

/// The upper half, which makes up for the sign of the lower.
fn high(address: u32) -> u32 {
    address.wrapping_add(0x8000) >> 16
}

/// Reads a section's relocations. Old ABIs keep each addend in the word itself, and split one of
/// 32 bits between a `HI16` and the next `LO16` of the same symbol.
pub(super) fn read(
    object: &Object,
    section: &Section,
    rows: impl Iterator<Item = Reloc>,
) -> Parsed<Vec<Relocation>> {
    let mut relocations: Vec<Relocation> = vec![];
    // For each symbol, the upper halves that wait for a lower one, and the last upper half.
    let mut halves: HashMap<usize, (Vec<usize>, u32)> = HashMap::new();
    for row in rows.filter(|row| !matches!(row.r_type, R_MIPS_NONE | R_MIPS_JALR)) {
        let (offset, kind, symbol) = (row.r_offset as u32, row.r_type, row.r_sym);
        let is_local = (object.symbols.get(symbol))
            .ok_or_else(|| {
                format!("the one at {offset:#x} uses symbol {symbol}, which does not exist")
            })?
            .is_local;
        let word = match section
            .bytes
            .get(offset as usize..)
            .and_then(<[u8]>::first_chunk)
        {
            _ if section.is_compressed => 0,
            Some(bytes) => object.word(*bytes),
            None => return Err(format!("the one at {offset:#x} lies outside its section")),
        };
        let mut addend = match (row.r_addend, kind) {
            (Some(addend), _) => addend as u32,
            (_, R_MIPS_32 | R_MIPS_GPREL32) => word,
            (_, R_MIPS_26) => ((word << 6) as i32 >> 4) as u32,
            (_, R_MIPS_PC16) => low(word) << 2,
            (_, R_MIPS_HI16 | R_MIPS_GOT16) if kind == R_MIPS_HI16 || is_local => {
                let (waiting, upper) = halves.entry(symbol).or_default();
                waiting.push(relocations.len());
                *upper = word << 16;
                *upper
            }
            (_, R_MIPS_LO16) => {
                let (waiting, upper) = halves.entry(symbol).or_default();
                for index in waiting.drain(..) {
                    relocations[index].addend = relocations[index].addend.wrapping_add(low(word));
                }
                upper.wrapping_add(low(word))
            }
            _ => low(word),
        };
        if is_local && matches!(kind, R_MIPS_GPREL16 | R_MIPS_LITERAL | R_MIPS_GPREL32) {
            addend = addend.wrapping_add(object.gp);
        }
        relocations.push(Relocation {
            offset,
            kind,
            symbol,
            addend,
        });
    }
    Ok(relocations)
}

/// The words that position-independent code loads addresses from.
pub(super) struct Got {
    pub address: u32,
    pub words: Vec<u32>,
    pub places: HashMap<u32, u32>,
}

impl Got {
    fn place(&mut self, word: u32) -> u32 {
        *self.places.entry(word).or_insert_with(|| {
            self.words.push(word);
            self.address.wrapping_add(4 * (self.words.len() as u32 - 1))
        })
    }
}

impl Relocation {
    pub fn is_near(&self) -> bool {
        matches!(self.kind, R_MIPS_GPREL16 | R_MIPS_LITERAL)
    }

    pub fn is_call(&self) -> bool {
        matches!(self.kind, R_MIPS_26 | R_MIPS_PC16 | R_MIPS_CALL16)
    }

    pub fn uses_got(&self) -> bool {
        matches!(
            self.kind,
            R_MIPS_GOT16 | R_MIPS_CALL16 | R_MIPS_GOT_DISP | R_MIPS_GOT_PAGE
        )
    }

    /// `word`, which lies at `place`, with `target` filled in.
    pub fn apply(
        &self,
        word: u32,
        place: u32,
        target: u32,
        is_local: bool,
        gp: u32,
        got: &mut Got,
    ) -> Parsed<(u32, Field)> {
        let name = || r_to_str(self.kind, EM_MIPS);
        let out_of_reach = || format!("a relocation ({}) cannot reach {target:#010x}", name());
        let half = |value: u32| word & 0xffff_0000 | value & 0xffff;
        let signed = |value: u32| {
            (low(value) == value)
                .then(|| half(value))
                .ok_or_else(out_of_reach)
        };
        let from_gp = |address: u32| signed(address.wrapping_sub(gp));
        Ok(match self.kind {
            R_MIPS_32 => (target, Field::Word),
            R_MIPS_GPREL32 => (target.wrapping_sub(gp), Field::Word),
            R_MIPS_26 if (target ^ place) >> 28 != 0 || !target.is_multiple_of(4) => {
                return Err(out_of_reach());
            }
            R_MIPS_26 => (word & 0xfc00_0000 | target << 4 >> 6, Field::Jump),
            R_MIPS_PC16 => (
                signed((target.wrapping_sub(place) as i32 >> 2) as u32)?,
                Field::Branch,
            ),
            R_MIPS_HI16 => (half(high(target)), Field::High),
            R_MIPS_LO16 | R_MIPS_GOT_OFST => (half(target), Field::Low),
            R_MIPS_GPREL16 | R_MIPS_LITERAL => (from_gp(target)?, Field::Near),
            R_MIPS_GOT16 | R_MIPS_GOT_PAGE if is_local || self.kind == R_MIPS_GOT_PAGE => {
                (from_gp(got.place(high(target) << 16))?, Field::High)
            }
            R_MIPS_GOT16 | R_MIPS_CALL16 | R_MIPS_GOT_DISP => {
                (from_gp(got.place(target))?, Field::Got)
            }
            kind => {
                return Err(format!(
                    "no support for relocation type {kind} ({})",
                    name()
                ));
            }
        })
    }
}
