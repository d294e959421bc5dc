//! Single instructions: reading them, and running one by hand.

use super::{Driver, Machine};
use crate::cpu::Moment;
use crate::error::Result;
use crate::exec::{Flow, instruction};
use crate::fault::FaultKind;
use crate::inspect::Code;
use crate::isa::word::Word;

/// What an instruction asks to happen next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Executed {
    /// The next instruction follows.
    Next,
    /// The delay slot follows, and then this address.
    Branch(u32),
    /// It is a branch that falls through its delay slot.
    NotTaken,
    /// It is a likely branch that was not taken, and its delay slot is skipped.
    Annul,
}

impl Machine {
    /// Its instructions, as words and as text.
    pub fn code(&self) -> Code<'_> {
        Code {
            program: &self.program,
            isa: self.executor.isa,
            memory: &self.cpu.memory,
        }
    }
}

impl Driver<'_> {
    /// Runs `word` as if it stood at `pc`. The observer is told, and no step is counted.
    #[inline]
    pub fn execute(&mut self, pc: u32, word: u32) -> Result<Executed> {
        let (word, machine) = (Word(word), &mut *self.machine);
        let fail = |machine: &Machine, kind| Err(machine.inspect().fault(kind, pc));
        let Some(row) = machine.executor.isa.decode(word) else {
            return fail(machine, FaultKind::UnknownInstruction);
        };
        let cpu = &mut machine.cpu;
        cpu.now = Moment::new(cpu.now.clock().wrapping_add(1), pc);
        let flow = instruction::run_watched(cpu, &mut machine.executor.trace, row, word);
        if let Some(kind) = cpu.fault.take() {
            return fail(machine, kind);
        }
        Ok(match flow {
            Flow::Next => Executed::Next,
            Flow::Syscall => machine.serve_syscall(pc).map(|()| Executed::Next)?,
            Flow::Jump(to) | Flow::Indirect(to) | Flow::Taken(to) => Executed::Branch(to),
            Flow::Resume(_) => fail(machine, FaultKind::Unsupported("running `eret` by itself"))?,
            Flow::NotTaken => Executed::NotTaken,
            Flow::Annul => Executed::Annul,
        })
    }
}
