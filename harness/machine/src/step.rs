//! Runs one instruction in Rust: for tracing, and for whatever the engine hands back.

use crate::cpu::{RA, V0, V1};
use crate::error::Result;
use crate::fault::FaultKind;
use crate::isa::word::Word;
use crate::isa::{Action, Branch, Target};
use crate::machine::Machine;
use crate::register::Register;
use crate::trace::{Event, Writer};

/// Where the guest is.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub pc: u32,
    /// If `pc` is a delay slot, where the guest goes after it.
    pub then: Option<u32>,
}

impl Position {
    pub fn at(pc: u32) -> Self {
        Self { pc, then: None }
    }
}

impl Machine {
    pub(crate) fn step(&mut self, position: Position) -> Result<Position> {
        let pc = position.pc;
        let word = Word(
            self.cpu
                .memory
                .fetch(pc)
                .map_err(|kind| self.fault(kind, pc))?
                .0,
        );
        let row = self
            .isa
            .decode(word)
            .ok_or_else(|| self.fault(FaultKind::UnknownInstruction, pc))?;
        let detailed = self.trace.as_ref().is_some_and(|trace| trace.instructions);
        let before = detailed.then(|| Register::values(&self.cpu));
        self.coverage.instruction(pc);

        let following = position.then.unwrap_or(pc.wrapping_add(4));
        let (mut next, mut event) = (Position::at(following), None);
        match row.action {
            Action::Run(run, _) => {
                let previous = self.attribute(Writer::Instruction(pc));
                run(&mut self.cpu, word);
                self.attribute(previous);
                if let Some(kind) = self.cpu.fault.take() {
                    return Err(self.fault(kind, pc));
                }
            }
            Action::Branch(branch) => (next, event) = self.take_branch(branch, word, pc, following),
            Action::Syscall => self.syscall(pc)?,
        }

        if let Some(before) = before {
            let after = Register::values(&self.cpu);
            let changed = (0..after.len()).filter(|&index| after[index] != before[index]);
            let results = changed
                .filter_map(|index| Some((Register::all().nth(index)?, after[index])))
                .collect();
            self.note(|| Event::Instruction {
                pc,
                word: word.0,
                results,
            });
        }
        if let Some(event) = event {
            self.note(|| event);
        }
        Ok(next)
    }

    /// A branch in a delay slot takes the first branch's target as its own slot.
    fn take_branch(
        &mut self,
        branch: Branch,
        word: Word,
        pc: u32,
        slot: u32,
    ) -> (Position, Option<Event>) {
        let tested = branch
            .condition(word)
            .map(|(test, _)| test(&self.cpu, word));
        if let Some(taken) = tested {
            self.coverage.direction(pc, taken);
        }
        let target = branch.target(pc, word);
        let to = match target {
            Target::Fixed(address) => address,
            Target::Register(register) => self.cpu.get32(register),
        };
        let link = branch.link(word);
        if let Some(register) = link {
            self.cpu.set32(register, pc.wrapping_add(8));
        }
        let after = slot.wrapping_add(4);
        match tested {
            Some(false) if branch.likely => (Position::at(after), None),
            Some(false) => (
                Position {
                    pc: slot,
                    then: Some(after),
                },
                None,
            ),
            _ => {
                let call = link.map(|_| Event::Call { from: Some(pc), to });
                let event = call.or((target == Target::Register(RA)).then_some(Event::Return));
                (
                    Position {
                        pc: slot,
                        then: Some(to),
                    },
                    event,
                )
            }
        }
    }

    fn syscall(&mut self, pc: u32) -> Result<()> {
        let Some(handler) = self.on_syscall.clone() else {
            let register = if self.program.abi() == crate::Abi::O32 {
                V0
            } else {
                V1
            };
            return Err(self.fault(
                FaultKind::Syscall {
                    number: self.cpu.get(register) as i32,
                },
                pc,
            ));
        };
        self.run_hook(pc, &handler)
    }
}
