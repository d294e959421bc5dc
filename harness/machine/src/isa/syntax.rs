//! An instruction's syntax, from which come its operand bits, its text and the registers it uses.
//!
//! `"lw >rt, imm(rs)"` is a mnemonic and then operands. A name that is a [`Field`] stands for that
//! part of the word, and anything else for itself. `>` marks a register that is written, and `+`
//! one that is read and written. What follows `|` is not shown, and `~` only separates two names.
//! A load ends in `| mem4` or the like, and a store in `| >mem4`.

use super::word::Word;
use crate::register::{Register, RegisterSet};

/// A part of an instruction word.
#[derive(Clone, Copy)]
pub struct Field {
    name: &'static str,
    mask: u32,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    /// A register that the field numbers from this one, and how many it takes.
    Register(Register, u8),
    Text(fn(Word) -> String),
    /// Where a branch goes.
    Target,
    /// So many bytes of memory, and whether that is a coprocessor's own.
    Memory(u8, bool),
}

/// What a load or a store does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    /// The most bytes that it moves.
    pub size: u8,
    /// Whether it writes them.
    pub is_store: bool,
    /// Whether they are in a coprocessor's own memory, which general registers do not address.
    pub is_in_coprocessor: bool,
}

impl Field {
    /// Five bits from `shift` up, which count from the register `first`.
    pub const fn register(name: &'static str, shift: u32, first: Register) -> Self {
        let (mask, kind) = (31 << shift, Kind::Register(first, 1));
        Self { name, mask, kind }
    }

    /// The same for a double, which takes two float registers.
    const fn pair(name: &'static str, shift: u32) -> Self {
        let (mask, kind) = (31 << shift, Kind::Register(Register::Fpr(0), 2));
        Self { name, mask, kind }
    }

    /// A register that the instruction uses without naming it.
    pub const fn implied(name: &'static str, register: Register) -> Self {
        let (mask, kind) = (0, Kind::Register(register, 1));
        Self { name, mask, kind }
    }

    pub const fn text(name: &'static str, mask: u32, text: fn(Word) -> String) -> Self {
        let kind = Kind::Text(text);
        Self { name, mask, kind }
    }

    /// Bits that may hold anything.
    pub const fn ignored(name: &'static str, mask: u32) -> Self {
        Self::text(name, mask, |_| String::new())
    }

    pub const fn memory(name: &'static str, size: u8, is_in_coprocessor: bool) -> Self {
        let (mask, kind) = (0, Kind::Memory(size, is_in_coprocessor));
        Self { name, mask, kind }
    }

    const fn target(name: &'static str, mask: u32) -> Self {
        let kind = Kind::Target;
        Self { name, mask, kind }
    }

    fn number(&self, word: Word) -> u8 {
        (word.0 & self.mask).unbounded_shr(self.mask.trailing_zeros()) as u8
    }
}

pub fn signed_hex(value: i64) -> String {
    let sign = if value < 0 { "-" } else { "" };
    format!("{sign}{:#x}", value.unsigned_abs())
}

/// The fields that every MIPS has. A platform may add its own.
const COMMON: [Field; 32] = [
    Field::register("rs", 21, Register::Gpr(0)),
    Field::register("rt", 16, Register::Gpr(0)),
    Field::register("rd", 11, Register::Gpr(0)),
    Field::register("fr", 21, Register::Fpr(0)),
    Field::register("ft", 16, Register::Fpr(0)),
    Field::register("fs", 11, Register::Fpr(0)),
    Field::register("fd", 6, Register::Fpr(0)),
    Field::pair("dr", 21),
    Field::pair("dt", 16),
    Field::pair("ds", 11),
    Field::pair("dd", 6),
    Field::implied("sp", Register::SP),
    Field::implied("ra", Register::RA),
    Field::implied("hi", Register::Hi),
    Field::implied("lo", Register::Lo),
    Field::text("sa", 31 << 6, |w| w.sa().to_string()),
    Field::text("imm", 0xffff, |w| signed_hex(w.signed() as i64)),
    Field::text("uimm", 0xffff, |w| format!("{:#x}", w.unsigned())),
    // A coprocessor's register, and what `cache` or `pref` is to do.
    Field::text("cs", 31 << 11, |w| format!("${}", w.rd())),
    Field::text("hint", 31 << 16, |w| w.rt().to_string()),
    Field::memory("mem1", 1, false),
    Field::memory("mem2", 2, false),
    Field::memory("mem4", 4, false),
    Field::memory("mem8", 8, false),
    Field::memory("mem16", 16, false),
    Field::target("near", 0xffff),
    Field::target("far", 0x03ff_ffff),
    Field::ignored("code", 0x03ff_ffc0),
    Field::ignored("trapcode", 0xffc0),
    Field::ignored("anyt", 31 << 16),
    Field::ignored("anys", 31 << 11),
    Field::ignored("anyd", 31 << 6),
];

#[derive(Clone, Copy)]
enum Piece {
    Literal(&'static str),
    Operand {
        field: &'static Field,
        read: bool,
        written: bool,
    },
}

#[derive(Clone, Default)]
pub struct Syntax {
    pieces: Vec<Piece>,
    shown: usize,
    /// The bits of the word that are operands.
    pub operands: u32,
}

impl Syntax {
    pub fn parse(mut text: &'static str, own: &'static [Field]) -> Self {
        let (mut pieces, mut operands, mut shown, mut mark) = (Vec::new(), 0, None, "");
        while !text.is_empty() {
            let name = text.find(|c: char| !c.is_ascii_alphanumeric());
            let token;
            (token, text) = text.split_at(name.unwrap_or(text.len()).max(1));
            let field = own.iter().chain(&COMMON).find(|field| field.name == token);
            match (token, field.filter(|_| !pieces.is_empty())) {
                (">" | "+", _) => mark = token,
                ("|", _) => shown = Some(pieces.len()),
                ("~", _) => (),
                (_, Some(field)) => {
                    let mark = std::mem::take(&mut mark);
                    let (read, written) = (mark != ">", !mark.is_empty());
                    pieces.push(Piece::Operand {
                        field,
                        read,
                        written,
                    });
                    operands |= field.mask;
                }
                _ => pieces.push(Piece::Literal(token)),
            }
        }
        let shown = shown.unwrap_or(pieces.len());
        Self {
            pieces,
            shown,
            operands,
        }
    }

    /// `word` as text. `target` names where a branch goes.
    pub fn text(&self, word: Word, target: &str) -> String {
        let mut text = String::new();
        for piece in &self.pieces[..self.shown] {
            match *piece {
                Piece::Literal(literal) => text += literal,
                Piece::Operand { field, .. } => match field.kind {
                    Kind::Register(first, _) => {
                        text += &format!("${}", first.plus(field.number(word)))
                    }
                    Kind::Text(spell) => text += &spell(word),
                    Kind::Target => text += target,
                    Kind::Memory(..) => (),
                },
            }
        }
        text.trim_end().into()
    }

    /// The registers that `word` reads, and those that it writes.
    pub fn registers(&self, word: Word) -> (RegisterSet, RegisterSet) {
        let (mut reads, mut writes) = (RegisterSet::default(), RegisterSet::default());
        for piece in &self.pieces {
            if let Piece::Operand {
                field,
                read,
                written,
            } = *piece
                && let Kind::Register(first, count) = field.kind
            {
                let number = field.number(word) & !(count - 1);
                for register in (number..number + count).map(|number| first.plus(number)) {
                    reads.set(register, read);
                    writes.set(register, written);
                }
            }
        }
        (reads, writes)
    }

    /// Whether one operand is both read and written.
    pub fn updates_a_register(&self) -> bool {
        let updates = |it: &Piece| {
            matches!(
                it,
                Piece::Operand {
                    read: true,
                    written: true,
                    ..
                }
            )
        };
        self.pieces.iter().any(updates)
    }

    /// Each operand's kind, and whether it is written.
    fn kinds(&self) -> impl Iterator<Item = (Kind, bool)> {
        self.pieces.iter().filter_map(|piece| match *piece {
            Piece::Operand { field, written, .. } => Some((field.kind, written)),
            Piece::Literal(_) => None,
        })
    }

    pub fn transfer(&self) -> Option<Transfer> {
        self.kinds().find_map(|(kind, is_store)| match kind {
            Kind::Memory(size, is_in_coprocessor) => Some(Transfer {
                size,
                is_store,
                is_in_coprocessor,
            }),
            _ => None,
        })
    }

    /// Whether an operand is any register of a vector or geometry unit.
    pub fn names_coprocessor(&self) -> bool {
        self.kinds().any(|(kind, _)| match kind {
            Kind::Register(first, _) => first.is_in_coprocessor() || first == Register::Vi(0),
            _ => false,
        })
    }

    /// Whether an operand is an address, as in `imm(rs)`.
    #[cfg(test)]
    pub fn has_address(&self) -> bool {
        (self.pieces.iter()).any(|piece| matches!(piece, Piece::Literal("(")))
    }

    /// The bits of each field that names a general register.
    #[cfg(test)]
    pub fn general_fields(&self) -> impl Iterator<Item = u32> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Operand { field, .. } if matches!(field.name, "rs" | "rt" | "rd") => {
                Some(field.mask)
            }
            _ => None,
        })
    }
}
