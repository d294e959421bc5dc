//! Reads guest code into paths: stretches that run from start to end once entered.
//!
//! A path follows jumps, calls and their returns, and ends where a choice is made. The delay slot
//! of that choice opens each of the paths after it, so Unicorn never sees anything but a nop in a
//! delay slot, where its own handling of faults and hooks is wrong.

use arrayvec::ArrayVec;
use rustc_hash::FxHashSet;

use super::emit;
use super::site::{BUDGET, Op};
use crate::cpu::RA;
use crate::isa::word::Word;
use crate::isa::{Action, Branch, Isa, Native, Row, SCRATCH, Target, Test};
use crate::memory::Memory;

/// With at most four words an instruction, a block stays well below the 370 that crash Unicorn.
const MAX_STEPS: usize = 56;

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
    /// If set, `pc` is a branch whose outcome is already known.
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

pub enum Item {
    Instruction {
        op: Op,
        native: Native,
        needs_parked: bool,
    },
    /// Notes where this register points, before a delay slot can change it.
    KeepTarget(u32),
}

pub enum Choice {
    /// A branch for Unicorn, less its offset.
    Native(u32),
    Rust {
        test: Test,
        word: Word,
        needs_parked: bool,
    },
    /// Taken unless ra holds this address.
    UnlessReturningTo(u32),
}

pub enum End {
    Leave(u32),
    Continue(Start),
    /// A jump through this register, or else to the kept target.
    Indirect(Option<u32>),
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
    /// Addresses at which the machine wants control.
    pub stops: &'a FxHashSet<u32>,
    /// The offset of every word that the result depends on.
    pub read: Vec<usize>,
}

struct Draft {
    path: Path,
    calls: Calls,
    /// For each register, the `lui` whose result it still holds.
    upper_halves: [Option<Word>; 32],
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
            upper_halves: [None; 32],
        };
        let (mut pc, mut taken) = (start.pc, start.taken);
        draft.path.end = loop {
            if draft.path.steps.len() >= MAX_STEPS {
                break End::Continue(Start {
                    pc,
                    taken: None,
                    calls: draft.calls.clone(),
                });
            }
            match self.advance(&mut draft, pc, taken.take()) {
                Ok(next) => pc = next,
                Err(end) => break end,
            }
        };
        draft.path
    }

    fn decode(&mut self, pc: u32) -> Option<(Word, &'static Row)> {
        if self.stops.contains(&Memory::unmirrored(pc)) {
            return None;
        }
        let (word, offset) = self.memory.fetch(pc).ok()?;
        self.read.push(offset);
        Some((Word(word), self.isa.decode(Word(word))?))
    }

    /// Adds one instruction, or a branch and its slot. Whatever is unusual is left to the stepper.
    fn advance(&mut self, draft: &mut Draft, pc: u32, taken: Option<bool>) -> Result<u32, End> {
        let (word, row) = self.decode(pc).ok_or(End::Leave(pc))?;
        match &row.action {
            Action::Run(..) => {
                draft.step(pc, word, row);
                Ok(pc.wrapping_add(4))
            }
            Action::Branch(branch) => self.branch(draft, pc, (word, row), branch, taken),
            Action::Syscall => Err(End::Leave(pc)),
        }
    }

    fn branch(
        &mut self,
        draft: &mut Draft,
        pc: u32,
        (word, row): (Word, &Row),
        branch: &Branch,
        taken: Option<bool>,
    ) -> Result<u32, End> {
        let (slot_pc, after) = (pc.wrapping_add(4), pc.wrapping_add(8));
        let slot = self
            .decode(slot_pc)
            .filter(|(_, row)| matches!(row.action, Action::Run(..)));
        let (slot_word, slot_row) = slot.ok_or(End::Leave(pc))?;
        let (condition, link) = (branch.condition(word), branch.link(word));
        let needs_parked = names_parked(row, word);
        let calls = draft.calls.clone();
        let known = |taken| Start {
            pc,
            taken: Some(taken),
            calls: calls.clone(),
        };

        match (condition, taken) {
            (Some((test, native)), None) => {
                let choice = match native.filter(|_| !needs_parked) {
                    Some(bits) => Choice::Native(bits | word.0 & row.operands as u32 & 0xffff_0000),
                    None => Choice::Rust {
                        test,
                        word,
                        needs_parked,
                    },
                };
                return Err(End::Choose {
                    choice,
                    taken: known(true),
                    otherwise: known(false),
                });
            }
            (Some(_), Some(taken)) => draft.path.direction = Some((pc, taken)),
            (None, _) => (),
        }

        let mut target = branch.target(pc, word);
        if let (Target::Register(RA), None, Some(&expected)) = (target, link, calls.returns.last())
        {
            if taken.is_none() && !calls.ra_intact {
                let choice = Choice::UnlessReturningTo(expected);
                return Err(End::Choose {
                    choice,
                    taken: Start::at(pc),
                    otherwise: known(true),
                });
            }
            target = Target::Fixed(expected);
            draft.calls.returns.pop();
            draft.calls.ra_intact = false;
        }
        let taken = taken.unwrap_or(true);
        let next = match target {
            Target::Fixed(target) => Ok(if taken { target } else { after }),
            Target::Register(_) if needs_parked => return Err(End::Leave(pc)),
            Target::Register(register)
                if link == Some(register) || slot_row.names(slot_word, register) =>
            {
                draft.path.items.push(Item::KeepTarget(register as u32));
                Err(End::Indirect(None))
            }
            Target::Register(register) => Err(End::Indirect(Some(register as u32))),
        };

        draft.path.steps.push(pc);
        draft.path.may_loop |= next.as_ref().is_ok_and(|&next| next <= pc) || after < pc;
        if let Some(register) = link {
            for word in emit::constant(register as u32, after).map(Word) {
                draft.add(
                    pc,
                    word,
                    self.isa.decode(word).expect("every CPU has lui and ori"),
                );
            }
            if taken {
                draft.calls.enter(after);
            }
        }
        if taken || !branch.likely {
            draft.step(slot_pc, slot_word, slot_row);
        }
        next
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
}

fn names_parked(row: &Row, word: Word) -> bool {
    row.names(word, SCRATCH as usize) || row.names(word, BUDGET as usize)
}

impl Draft {
    fn step(&mut self, pc: u32, word: Word, row: &Row) {
        self.path.steps.push(pc);
        if word.0 != emit::NOP {
            self.add(pc, word, row);
        }
    }

    fn add(&mut self, pc: u32, word: Word, row: &Row) {
        let Action::Run(run, native) = row.action else {
            return;
        };
        // Compilers repeat the same `lui` for each global and each float constant.
        let lui = (row.bits == emit::LUI).then_some(word);
        if lui.is_some() && self.upper_halves[word.rt()] == lui {
            return;
        }
        row.may_write(word)
            .for_each(|register| self.upper_halves[register] = lui);
        let needs_parked = names_parked(row, word);
        let native = if needs_parked { Native::Never } else { native };
        self.calls.ra_intact &= !row.names(word, RA);
        self.path.items.push(Item::Instruction {
            op: Op { run, word, pc },
            native,
            needs_parked,
        });
    }
}
