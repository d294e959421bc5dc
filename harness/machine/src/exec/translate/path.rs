//! Reads guest code into paths: stretches that run from start to end once entered.
//!
//! A path follows jumps, calls and their returns, and ends where a choice is made. The delay slot
//! of that choice opens each of the paths after it, so Unicorn never sees anything but a nop in a
//! delay slot, where its own handling of faults and hooks is wrong.

use arrayvec::ArrayVec;
use rustc_hash::FxHashSet;

use super::emit;
use super::site::BUDGET;
use crate::cpu::RA;
use crate::exec::step::Decoded;
use crate::isa::word::Word;
use crate::isa::{Action, Branch, Handler, Isa, Native, Row, SCRATCH, Target, Test};
use crate::memory::Memory;

/// With at most four words an instruction, a block stays well below the 370 that crash Unicorn.
pub const MAX_STEPS: usize = 56;
/// The check of a new stack frame takes as many words as this many more instructions.
const FRAME_STEPS: usize = 2;
const NOP_REACH: usize = 64;
/// How many loads in a row to one register are followed. `lwl` and `lwr` make two.
const MAX_RELOADS: usize = 4;
const PARKED: u32 = 1 << SCRATCH | 1 << BUDGET;

/// The calls that a path is inside of, as far as we follow them.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Calls {
    returns: ArrayVec<u32, 3>,
    /// Whether ra is sure to hold the last of `returns`.
    ra_intact: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Start {
    pub pc: u32,
    /// If set, `pc` is a branch whose outcome is already known. For a jump through a register, that
    /// is whether it goes where it was expected to.
    pub taken: Option<bool>,
    pub calls: Calls,
}

impl Start {
    pub fn at(pc: u32) -> Self {
        Self {
            pc,
            taken: None,
            calls: Calls::default(),
        }
    }
}

pub struct Item {
    pub run: Handler,
    pub word: Word,
    pub pc: u32,
    /// Its place among the path's steps.
    pub index: u32,
    /// The address and the place of the step from which it can be repeated.
    pub restart: (u32, u32),
    pub native: Native,
    pub needs_parked: bool,
}

pub enum Choice {
    /// A branch for Unicorn, less its offset.
    Native(u32),
    Rust {
        test: Test,
        word: Word,
        needs_parked: bool,
    },
    UnlessHolds {
        register: u32,
        address: u32,
    },
}

pub enum End {
    Leave(u32),
    Continue(Start),
    /// A jump through this register.
    Indirect(u32),
    Choose {
        choice: Choice,
        taken: Start,
        otherwise: Start,
    },
}

pub struct Path {
    pub items: Vec<Item>,
    /// The address of every guest instruction on it.
    pub steps: Vec<u32>,
    /// The conditional branch that it leaves, and in which direction.
    pub direction: Option<(u32, bool)>,
    /// Whether it can close a loop, and so must look at the step budget.
    pub may_loop: bool,
    pub end: End,
}

pub struct Reader<'a> {
    pub isa: &'static Isa,
    pub memory: &'a Memory,
    pub code: &'a Decoded,
    /// The instructions that Unicorn has refused before.
    pub refused: &'a FxHashSet<u32>,
    /// The offset of every word that the result depends on.
    pub read: Vec<usize>,
}

struct Draft {
    path: Path,
    calls: Calls,
    room: usize,
    /// For each register, the `lui` whose result it still holds.
    upper_halves: [Option<Word>; 32],
}

/// An instruction, with a bit for each general register that it reads and that it writes.
#[derive(Clone, Copy)]
struct Instruction {
    pc: u32,
    word: Word,
    row: &'static Row,
    reads: u32,
    writes: u32,
}

impl Instruction {
    fn names_parked(&self) -> bool {
        (self.reads | self.writes) & PARKED != 0
    }
}

impl Reader<'_> {
    pub fn path(&mut self, start: &Start) -> Path {
        let path = Path {
            items: Vec::new(),
            steps: Vec::new(),
            direction: None,
            may_loop: start.taken.is_none(),
            end: End::Leave(start.pc),
        };
        let mut draft = Draft {
            path,
            calls: start.calls.clone(),
            room: MAX_STEPS,
            upper_halves: [None; 32],
        };
        let (mut pc, mut taken) = (start.pc, start.taken);
        draft.path.end = loop {
            if draft.path.steps.len() >= draft.room {
                let calls = draft.calls.clone();
                break End::Continue(Start {
                    calls,
                    ..Start::at(pc)
                });
            }
            match self.advance(&mut draft, pc, taken.take()) {
                Ok(next) => pc = next,
                Err(end) => break end,
            }
        };
        draft.path
    }

    fn fetch(&mut self, pc: u32) -> Option<Instruction> {
        if self.code.stops.contains(&self.memory.map.unmirrored(pc)) {
            return None;
        }
        let (word, offset) = self.memory.fetch(pc).ok()?;
        self.read.push(offset);
        if word == emit::NOP {
            // A nop among nothing but zeros is a fault, so it depends on a neighbour that is not one.
            let mut near = (offset.checked_sub(4)?..).step_by(4).take(NOP_REACH);
            self.read.push(near.find(|&at| {
                self.memory
                    .ram
                    .get(at..at + 4)
                    .is_some_and(|it| it != [0; 4])
            })?);
        }
        self.decode(pc, Word(word))
    }

    fn decode(&self, pc: u32, word: Word) -> Option<Instruction> {
        let row = self.isa.decode(word)?;
        let (reads, writes) = row.syntax.registers(word);
        let (reads, writes) = (reads.general(), writes.general());
        Some(Instruction {
            pc,
            word,
            row,
            reads,
            writes,
        })
    }

    /// Adds one instruction, or a branch and its slot. Whatever is unusual is left to the stepper.
    fn advance(&mut self, draft: &mut Draft, pc: u32, taken: Option<bool>) -> Result<u32, End> {
        let instruction = self.fetch(pc).ok_or(End::Leave(pc))?;
        match &instruction.row.action {
            Action::Run(..) if self.shows_its_delay(instruction) => Err(End::Leave(pc)),
            Action::Run(..) => {
                draft.path.steps.push(pc);
                self.add(draft, instruction, 1);
                Ok(pc.wrapping_add(4))
            }
            Action::Branch(branch) => self.branch(draft, instruction, branch, taken),
            Action::Syscall | Action::Resume(_) => Err(End::Leave(pc)),
        }
    }

    /// Whether `load` is late, and what follows may see that. Unicorn has no load delay.
    fn shows_its_delay(&mut self, mut load: Instruction) -> bool {
        let target = load.writes;
        for _ in 0..MAX_RELOADS {
            if !load.row.is_late || load.writes & target == 0 {
                return false;
            }
            let Some(next) = self.fetch(load.pc.wrapping_add(4)) else {
                return true;
            };
            // A load reads only its base late. If it has the same target, the delay goes on.
            let reads = match next.row.is_late {
                true => next.reads & 1 << next.word.rs(),
                false => next.reads,
            };
            if reads & target != 0 {
                return true;
            }
            load = next;
        }
        true
    }

    fn branch(
        &mut self,
        draft: &mut Draft,
        it: Instruction,
        branch: &Branch,
        known: Option<bool>,
    ) -> Result<u32, End> {
        let (pc, word, after) = (it.pc, it.word, it.pc.wrapping_add(8));
        let slot = self.fetch(pc.wrapping_add(4));
        // A branch is repeated if its slot does not go through, so it must not undo its own test.
        let slot = slot
            .filter(|slot| matches!(slot.row.action, Action::Run(..)) && it.reads & it.writes == 0);
        let slot = (slot.filter(|slot| !slot.row.is_late)).ok_or(End::Leave(pc))?;
        let (condition, link) = (branch.condition(word), branch.link(word));
        let outcome = |taken, calls: &Calls| Start {
            pc,
            taken: Some(taken),
            calls: calls.clone(),
        };

        if let (Some((test, native)), None) = (condition, known) {
            let needs_parked = it.names_parked();
            // Unicorn drops a branch that is never taken, and would not report the block after it.
            let is_constant = it.reads == 0 || word.0 >> 26 != 1 && word.rs() == word.rt();
            let choice = match native.filter(|_| !needs_parked && !is_constant) {
                Some(bits) => Choice::Native(bits | word.0 & it.row.syntax.operands & 0xffff_0000),
                None => Choice::Rust {
                    test,
                    word,
                    needs_parked,
                },
            };
            let [taken, otherwise] = [true, false].map(|taken| outcome(taken, &draft.calls));
            return Err(End::Choose {
                choice,
                taken,
                otherwise,
            });
        }
        let taken = condition.is_none() || known == Some(true);
        let next = match branch.target(pc, word) {
            Target::Fixed(target) => Ok(if taken { target } else { after }),
            Target::Register(_) if it.names_parked() => return Err(End::Leave(pc)),
            Target::Register(register) => {
                let returns = (draft.calls.returns.last().copied())
                    .filter(|_| register == RA && link.is_none());
                let expected = returns.or_else(|| self.code.usual_target(pc));
                let is_sure = known == Some(true) || returns.is_some() && draft.calls.ra_intact;
                match expected.filter(|_| known != Some(false)) {
                    Some(address) if is_sure => {
                        if returns.is_some() {
                            draft.calls.leave();
                        }
                        Ok(address)
                    }
                    Some(address) => {
                        let register = register as u32;
                        return Err(End::Choose {
                            choice: Choice::UnlessHolds { register, address },
                            taken: outcome(false, &Calls::default()),
                            otherwise: outcome(true, &draft.calls),
                        });
                    }
                    None if slot.writes & it.reads != 0 => return Err(End::Leave(pc)),
                    None => Err(End::Indirect(register as u32)),
                }
            }
        };

        if condition.is_some() {
            draft.path.direction = Some((pc, taken));
        }
        draft.path.steps.push(pc);
        draft.path.may_loop |= next.as_ref().is_ok_and(|&next| next <= pc) || after < pc;
        if let Some(register) = link {
            for word in emit::constant(register as u32, after) {
                let constant = self.decode(pc, Word(word));
                self.add(draft, constant.expect("every CPU has lui and ori"), 1);
            }
            if taken {
                draft.calls.enter(after);
            }
        }
        if taken || !branch.likely {
            draft.path.steps.push(slot.pc);
            self.add(draft, slot, 2);
        }
        next
    }

    /// Adds the work of the last step. To repeat it, the stepper must go `back` steps.
    fn add(&self, draft: &mut Draft, it: Instruction, back: usize) {
        let (Action::Run(run, native), true) = (it.row.action, it.word.0 != emit::NOP) else {
            return;
        };
        // Compilers repeat the same `lui` for each global and each float constant.
        let lui = (it.row.bits == emit::LUI).then_some(it.word);
        if lui.is_some() && draft.upper_halves[it.word.rt()] == lui {
            return;
        }
        if it.writes != 0 {
            draft.upper_halves[it.writes.trailing_zeros() as usize] = lui;
        }
        draft.calls.ra_intact &= it.writes >> RA == 0;
        let is_frame = matches!(native, Native::Frame);
        draft.room -= usize::from(is_frame) * FRAME_STEPS;
        // The check of a frame takes its size as a positive immediate.
        let is_rusts = it.names_parked()
            || self.refused.contains(&it.pc)
            || is_frame && it.word.unsigned() == 0x8000;
        let steps = &draft.path.steps;
        draft.path.items.push(Item {
            run,
            word: it.word,
            pc: it.pc,
            index: steps.len() as u32 - 1,
            restart: (steps[steps.len() - back], (steps.len() - back) as u32),
            native: if is_rusts { Native::Never } else { native },
            needs_parked: it.names_parked(),
        });
    }
}

impl Calls {
    /// Notes a call, and forgets the outermost when there are too many.
    fn enter(&mut self, return_address: u32) {
        if self.returns.is_full() {
            self.returns.remove(0);
        }
        self.returns.push(return_address);
        self.ra_intact = true;
    }

    fn leave(&mut self) {
        self.returns.pop();
        self.ra_intact = false;
    }
}
