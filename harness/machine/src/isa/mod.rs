//! What each instruction means, as tables with one row an instruction.
//!
//! A row gives the encoding, the meaning in Rust, and whether Unicorn computes the same. A word
//! that matches no row, reserved bits included, is unknown and never runs. To add an instruction,
//! add its row.

mod access;
mod branch;
mod integer;
pub mod mips32;
pub mod r5900;
pub mod word;

use std::sync::LazyLock;

use shakedown_float::{Console, Model, Truncate};
use shakedown_program::Abi;

pub use self::branch::{Branch, Target, Test};
use self::word::{Operands, RD, RS, RT, Word};
use crate::cpu::Cpu;

/// Runs one instruction. One that fails calls [`Cpu::raise`] and changes nothing else.
pub type Handler = fn(&mut Cpu, Word);

/// The register that rewritten words may overwrite.
pub const SCRATCH: u32 = 26;

/// How Unicorn can run an instruction.
#[derive(Clone, Copy)]
pub enum Native {
    /// Unicorn lacks it or means something else by it.
    Never,
    /// The word means the same to Unicorn, whatever the registers hold.
    Same,
    /// The same, and it may fault on memory.
    Access,
    /// These words mean the same. Zeros are padding.
    As(fn(Word) -> [u32; 3]),
}

#[derive(Clone, Copy)]
pub enum Action {
    Run(Handler, Native),
    Branch(Branch),
    Syscall,
}

#[derive(Clone, Copy)]
pub struct Row {
    pub bits: u32,
    pub operands: Operands,
    pub action: Action,
}

impl Row {
    fn new(bits: u32, operands: Operands, action: Action) -> Self {
        Self {
            bits,
            operands,
            action,
        }
    }

    /// Whether `word` reads or writes general register `register` through one of its fields.
    pub fn names(&self, word: Word, register: usize) -> bool {
        self.operands & RS == RS && word.rs() == register
            || self.may_write(word).any(|named| named == register)
    }

    /// The general registers in the fields that can be a destination, which rs never is.
    pub fn may_write(&self, word: Word) -> impl Iterator<Item = usize> {
        [(RT, word.rt()), (RD, word.rd())]
            .into_iter()
            .filter(|&(field, _)| self.operands & field == field)
            .map(|(_, named)| named)
    }
}

fn row(bits: u32, operands: Operands, handler: Handler) -> Row {
    Row::new(bits, operands, Action::Run(handler, Native::Never))
}

fn native(how: Native, bits: u32, operands: Operands, handler: Handler) -> Row {
    Row::new(bits, operands, Action::Run(handler, how))
}

/// The instruction set of one CPU: the seam between the R5900 and plain MIPS32.
pub struct Isa {
    by_opcode: [Vec<Row>; 64],
}

impl Isa {
    pub fn of(abi: Abi, model: Model) -> &'static Self {
        static MIPS32: LazyLock<Isa> = LazyLock::new(|| Isa::new(mips32::rows()));
        static CONSOLE: LazyLock<Isa> = LazyLock::new(|| Isa::new(r5900::rows::<Console>()));
        static TRUNCATE: LazyLock<Isa> = LazyLock::new(|| Isa::new(r5900::rows::<Truncate>()));
        match (abi, model) {
            (Abi::O32, _) => &MIPS32,
            (_, Model::Console) => &CONSOLE,
            (_, Model::Truncate) => &TRUNCATE,
        }
    }

    fn new(own: Vec<Row>) -> Self {
        let mut by_opcode = [const { Vec::new() }; 64];
        for row in [integer::rows(), access::rows(), branch::rows(), own].concat() {
            by_opcode[(row.bits >> 26) as usize].push(row);
        }
        Self { by_opcode }
    }

    pub fn decode(&self, word: Word) -> Option<&Row> {
        self.by_opcode[(word.0 >> 26) as usize]
            .iter()
            .find(|row| word.0 & !(row.operands as u32) == row.bits)
    }

    #[cfg(test)]
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.by_opcode.iter().flatten()
    }
}
