//! Describing guest code and what it did: disassembly, coverage, traces and faults.

mod coverage;
mod fault;
mod trace;

use shakedown_program::Program;

pub use self::coverage::{Coverage, Directions, FunctionCoverage, Line};
pub use self::trace::{TraceLog, Traced};
use crate::isa::syntax::Transfer;
use crate::isa::word::Word;
use crate::isa::{Action, Isa, Target};
use crate::memory::Memory;
use crate::register::RegisterSet;

/// What an instruction uses, and where it leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    /// The registers that it reads.
    pub reads: RegisterSet,
    /// The registers that it writes, wholly or in part.
    pub writes: RegisterSet,
    /// What it moves, if it is a load or a store.
    pub transfer: Option<Transfer>,
    /// Whether it names any register of a vector or geometry unit.
    pub uses_coprocessor: bool,
    /// How it branches, if it does.
    pub branch: Option<BranchUsage>,
}

/// How an instruction branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BranchUsage {
    /// Where to, unless a register says.
    pub target: Option<u32>,
    /// Whether it is a call.
    pub links: bool,
    /// Whether it may fall through.
    pub conditional: bool,
    /// Whether it skips its delay slot when it does.
    pub likely: bool,
}

/// The guest's code, with its names.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub(crate) program: &'a Program,
    pub(crate) isa: &'a Isa,
    pub(crate) memory: &'a Memory,
}

impl Code<'_> {
    /// The instruction at `address`, if there is memory there.
    pub fn word_at(self, address: u32) -> Option<u32> {
        Some(self.memory.fetch(address).ok()?.0)
    }

    fn fetch(self, address: u32) -> Option<Word> {
        self.word_at(address).map(Word)
    }

    /// The instruction at `address` as text, with its target named if it is a branch.
    pub fn disassemble(self, address: u32) -> String {
        let word = self.word_at(address);
        word.map_or_else(|| "(unreadable)".into(), |word| self.text(address, word))
    }

    /// `word` as text, as if it stood at `address`.
    pub fn text(self, address: u32, word: u32) -> String {
        let word = Word(word);
        let target = self.fixed_target(address, word);
        let target = target.map_or_else(String::new, |target| self.program.describe(target));
        match self.isa.decode(word) {
            Some(row) => row.text(word, &target),
            None => format!(".word {:#010x}", word.0),
        }
    }

    /// What `word` would use if it stood at `address`. An unknown word gives `None`.
    pub fn usage(self, address: u32, word: u32) -> Option<Usage> {
        let word = Word(word);
        let row = self.isa.decode(word)?;
        let (reads, writes) = row.syntax.registers(word);
        let branch = match row.action {
            Action::Branch(branch) => Some(BranchUsage {
                target: self.fixed_target(address, word),
                links: branch.links,
                conditional: branch.condition(word).is_some(),
                likely: branch.likely,
            }),
            _ => None,
        };
        Some(Usage {
            reads,
            writes,
            transfer: row.syntax.transfer(),
            uses_coprocessor: row.syntax.names_coprocessor(),
            branch,
        })
    }

    fn fixed_target(self, address: u32, word: Word) -> Option<u32> {
        match self.isa.branch(word)?.target(address, word) {
            Target::Fixed(target) => Some(target),
            Target::Register(_) => None,
        }
    }
}
