//! Takes one side through a function, from its entry to its end.

use shakedown_machine::Executed;

use super::input::{Key, Origin};
use super::run::{Frame, Hit, Trial};
use super::stack::ENTRY;
use super::tag::{Is, Tag};
use super::{End, Trace};
use crate::build::Side;
use crate::code::{Flow, Reg, Regs};

/// Where the function returns to.
const CALLER: u32 = 0x6d5f_fff0;

impl Trial<'_> {
    /// Runs one side on the source's input, for at most `limit` steps.
    pub fn run(&mut self, side: Side, junk: u8, limit: u64, trace: &mut Trace) {
        std::mem::swap(&mut self.trace, trace);
        (self.side, self.junk) = (side, junk);
        self.enter();
        let Err(end) = self.go(limit);
        self.trace.end = end;
        self.trace.results = self.trace.registers.len();
        let convention = &self.pair.cpu.convention;
        let changed = self
            .codes
            .iter()
            .fold(Regs::NONE, |all, it| all | it.outline.writes);
        self.record(
            convention.results | (convention.preserved | Regs::one(Reg::SP) | Regs::VU0) & changed,
        );
        std::mem::swap(&mut self.trace, trace);
    }

    fn enter(&mut self) {
        let (code, convention) = (self.codes[self.side].clone(), &self.pair.cpu.convention);
        self.trace.clear();
        self.trace.sums.resize(self.partners.len(), None);
        self.memory.clear();
        self.stack.clear();
        self.machine.reset();
        self.tags = [Tag::default(); Reg::COUNT];
        self.setters = [0; Reg::COUNT];
        (self.last_compared, self.turns, self.bank.epoch) = (Origin::NONE, 0, None);
        (self.last_divisor, self.lost_half) = (0, None);
        // Hand-written code may take a value in any register.
        let taken =
            (self.codes[0].outline.reads & self.codes[1].outline.reads) - convention.results;
        self.unread =
            (convention.arguments | Regs::VU0 | taken) - Regs::one(Reg::FLAGS) - convention.fixed;
        self.stale = convention.scratch - self.unread;
        for reg in self.unread.iter() {
            self.keys[reg.index()] = Key::Register { reg, lane: 0 };
        }
        let used = self.codes.iter().fold(Regs::NONE, |all, it| {
            all | it.outline.reads | it.outline.writes
        });
        for reg in
            ((used & (Regs::GENERAL | Regs::FLOATS) | convention.preserved) - self.unread).iter()
        {
            self.set(reg, self.junk_for(self.junk, reg).into(), Tag::default());
        }
        let gp = self.pair.images[code.found.side].gp;
        for (reg, value) in [
            (Reg::GP, gp),
            (Reg::RA, CALLER),
            (Reg::T9, code.function.address),
            (Reg::SP, ENTRY),
        ] {
            self.set(reg, (value as i32 as u64).into(), Tag::default());
        }
        self.tags[Reg::SP.index()] = Tag {
            is: Is::BASE,
            ..Tag::pointer(ENTRY)
        };
        self.frames.clear();
        self.frames.push(Frame {
            code,
            top: ENTRY,
            base: ENTRY,
            resume: CALLER,
        });
    }

    /// What a register holds on entry if that is no input.
    pub(super) fn junk_for(&self, junk: u8, reg: Reg) -> u64 {
        let own = if self.pair.cpu.convention.preserved.has(reg) {
            u32::from(reg.0) << 4
        } else {
            0
        };
        (u32::from_ne_bytes([junk; 4]) ^ own) as i32 as u64
    }

    #[inline]
    pub(super) fn hit(&mut self, number: usize, hit: Hit) {
        if self.hits[number].is_empty() {
            self.touched.push(number);
        }
        self.hits[number] |= hit;
    }

    fn go(&mut self, limit: u64) -> Result<std::convert::Infallible, End> {
        let mut index = 0;
        loop {
            let code = self.frames[self.frames.len() - 1].code.clone();
            let function = &code.function;
            // A branch that waits for its delay slot: its target and its index.
            let mut waiting: Option<(u32, usize)> = None;
            let (target, from) = loop {
                // Running off the end counts too, or a callee with no code would never be left.
                self.trace.steps += 1;
                if self.trace.steps > limit {
                    return Err(End::Endless(self.last_compared));
                }
                let Some(op) = function.ops.get(index) else {
                    // Nothing follows a call that never returns.
                    if index >= 2
                        && function
                            .ops
                            .get(index - 2)
                            .is_some_and(|it| matches!(it.flow, Flow::Call(_)))
                    {
                        return Err(End::Stopped);
                    }
                    break (function.pc(index), None);
                };
                (self.number, self.trace.pc) = (code.first + index, function.pc(index));
                self.hit(self.number, Hit::RAN);
                let executed = if op.word == 0 && self.pair.cpu.has_load_delay() {
                    self.execute(op, 0)?
                } else if op.word == 0 {
                    Executed::Next
                } else {
                    self.step(op)?
                };
                let arrived = waiting.take();
                index += 1;
                match executed {
                    Executed::Next => (),
                    Executed::Branch(target) => waiting = Some((target, index - 1)),
                    Executed::NotTaken => (),
                    Executed::Annul => index += 1,
                }
                if let Flow::Branch { always: false, .. } = op.flow {
                    self.hits[self.number] |= if waiting.is_some() {
                        Hit::TAKEN
                    } else {
                        Hit::NOT_TAKEN
                    };
                }
                if let Some((target, from)) = arrived {
                    let branch = &function.ops[from];
                    index = match (function.index(target), branch.flow) {
                        (None, _) | (Some(0), Flow::Call(_)) => break (target, Some(from)),
                        (_, Flow::Jump) if branch.rs() == Reg::RA => break (target, Some(from)),
                        (Some(inside), _) if function.is_idle(from, inside) => {
                            return Err(End::Trap);
                        }
                        (Some(inside), _) => inside,
                    };
                }
            };
            index = self.leave(&code, target, from, limit)?;
        }
    }
}
