//! What happens when control leaves a function: a return, a stub, a library routine, or a callee
//! that is followed.

use std::rc::Rc;

use super::input::{HEAP, Key};
use super::library::{self, Rewrite, Routine};
use super::run::{Code, Frame, Trial};
use super::tag::{Is, Tag};
use super::trace::{Call, End, Event, EventKind};
use crate::code::{Flow, Reg, Regs, Summary};

/// A trial may make one call for this many instructions of its limit.
const STEPS_PER_CALL: u64 = 24;
const MAX_DEPTH: usize = 64;
/// System calls have the addresses around this one.
const SYSCALLS: u32 = 0x800;

pub(super) struct Callee<'a> {
    /// The original's address for it.
    pub common: u32,
    summary: Summary,
    /// Whether a stub for it writes memory. Both sides agree on this.
    stores: bool,
    /// Whether it may write more than its arguments point to.
    is_opaque: bool,
    never_returns: bool,
    /// Whether the user accepts any difference in calls to it.
    is_accepted: bool,
    /// Whether it only ever gives one address, so that a compiler calls it as often as it likes.
    is_fixed: bool,
    routine: Option<Routine>,
    pub rewrite: Option<Rewrite>,
    code: Option<Rc<Code<'a>>>,
}

impl<'a> Trial<'a> {
    pub(super) fn never_returns(&self, side: usize, callee: u32) -> bool {
        let known = self
            .pair
            .find(side, callee)
            .and_then(|it| library::known(&it.piece.name));
        self.pair
            .summary(0, self.pair.common(side, callee))
            .never_returns
            || known.is_some_and(|it| it.never_returns)
    }

    /// What the code of `side` calls at `target`.
    pub(super) fn callee_on(&mut self, side: usize, target: u32) -> Rc<Callee<'a>> {
        if let Some(callee) = self.callees.get(&(side, target)) {
            return callee.clone();
        }
        let pair = self.pair;
        let (common, summary) = (pair.common(side, target), pair.summary(side, target));
        let found = pair
            .find(side, target)
            .filter(|it| it.piece.address == target);
        let name = found.map_or("", |it| &it.piece.name);
        let routine = library::routine(name);
        let is_followed = self.followed.contains(&common) && !Rewrite::leads_to(name);
        let rewrite = Rewrite::of(name, pair.cpu).filter(|_| is_followed);
        // What only one build has, the other has inlined.
        let is_helper = |piece: &crate::build::Piece| {
            let is_private =
                piece.scope.is_some() || piece.name.is_empty() && !pair.images[side].is_linked;
            piece.is_clone() || piece.twin.is_none() && is_private
        };
        let rules = self.source.names.rules;
        let is_listed = found.is_some_and(|it| rules.follows(it.piece));
        let code = (pair.code(side, target))
            .filter(|it| {
                routine.is_none()
                    && rewrite.is_none()
                    && (is_followed || is_listed || is_helper(it.piece))
            })
            .map(|found| {
                let known = self
                    .codes
                    .iter()
                    .find(|it| std::ptr::eq(it.found.piece, found.piece))
                    .cloned();
                known.unwrap_or_else(|| self.add_callee(found))
            });
        let original = pair.summary(0, common);
        let known = library::known(name);
        let is_last = |code: &Rc<Code>| {
            let last = code
                .outline
                .sites
                .last()
                .filter(|it| it.slot + 1 == code.function.ops.len());
            last.is_some_and(|it| {
                !it.forwarded.meets(Regs::ALL)
                    && it
                        .callee
                        .is_some_and(|it| pair.common(code.found.side, it) == common)
            })
        };
        let callee = Rc::new(Callee {
            common,
            summary,
            stores: !original.has_code || original.stores,
            is_opaque: known.is_none()
                && !found.is_some_and(|it| rules.accepts(&it.piece.short_name())),
            never_returns: self.never_returns(side, target) || self.codes.iter().any(is_last),
            is_accepted: found.is_some_and(|it| rules.accepts(&it.piece.short_name())),
            is_fixed: name.starts_with("__errno")
                || name.starts_with("__ctype_") && name.ends_with("_loc"),
            routine,
            rewrite,
            code,
        });
        self.callees.insert((side, target), callee.clone());
        callee
    }

    /// Goes to `target` from the branch at `from` in `code`. Gives the index at which the
    /// function that is then running goes on.
    pub(super) fn leave(
        &mut self,
        code: &Code<'a>,
        target: u32,
        from: Option<usize>,
        limit: u64,
    ) -> Result<usize, End> {
        let op = from.map(|it| &code.function.ops[it]);
        let is_call = op.is_some_and(|it| matches!(it.flow, Flow::Call(_)));
        if let Some(from) = from {
            self.trace.pc = code.function.pc(from);
        }
        if !is_call && self.frames.last().is_some_and(|it| it.resume == target) {
            return self.back();
        }
        if let Some(op) = op.filter(|it| matches!(it.flow, Flow::Jump | Flow::Call(None))) {
            let is_function = HEAP.contains(&target) || self.pair.find(self.side, target).is_some();
            if op.rs() == Reg::RA && !is_call {
                return Err(End::Far(self.last_compared));
            } else if !is_function && let Some(end) = self.blame(target, self.jumped) {
                return Err(end);
            }
        }
        let (callee, resume) = (self.callee_on(self.side, target), self.get(Reg::RA) as u32);
        if let Some(inner) = &callee.code {
            if self.frames.len() == MAX_DEPTH {
                return Err(End::Far(self.last_compared));
            }
            let (top, base) = (self.get(Reg::SP) as u32, self.frame_base());
            match self.frames.last_mut() {
                Some(frame) if is_call => frame.base = base,
                _ => _ = self.frames.pop(),
            }
            self.set(Reg::T9, inner.function.address.into(), Tag::default());
            self.frames.push(Frame {
                code: inner.clone(),
                top,
                base: top,
                resume,
            });
            return Ok(0);
        }
        match callee.routine {
            Some(routine) => self.run_routine(routine, limit)?,
            None if self.rewrite(&callee, limit)? => (),
            None => {
                let site = from.and_then(|it| code.outline.site(it + 1));
                self.stub(
                    &callee,
                    target,
                    site.map_or(Regs::NONE, |it| it.explicit),
                    code.function.frame.is_plain,
                )?;
            }
        }
        match from {
            Some(from) if is_call => Ok(from + 2),
            _ => self.back(),
        }
    }

    fn back(&mut self) -> Result<usize, End> {
        let (Some(frame), Some(outer)) = (self.frames.pop(), self.frames.last()) else {
            return Err(End::Returned);
        };
        self.stack.release(frame.top);
        Ok((frame.resume.wrapping_sub(outer.code.function.address) / 4) as usize)
    }

    /// A system call is a stub whose number is its name.
    pub(super) fn syscall(&mut self) -> Result<(), End> {
        let number = self.pair.cpu.convention.syscall;
        self.read_inputs(Regs::one(number));
        let common = SYSCALLS.wrapping_add(self.get(number) as u32) % (2 * SYSCALLS);
        let callee = Callee {
            common,
            summary: Summary::default(),
            stores: true,
            is_opaque: true,
            never_returns: false,
            is_accepted: false,
            is_fixed: false,
            routine: None,
            rewrite: None,
            code: None,
        };
        self.stub(&callee, common, Regs::NONE, false)
    }

    pub(super) fn stub(
        &mut self,
        callee: &Callee,
        target: u32,
        explicit: Regs,
        is_plain: bool,
    ) -> Result<(), End> {
        let (convention, summary) = (&self.pair.cpu.convention, &callee.summary);
        let visible = (convention.arguments | summary.reads | explicit) - Regs::one(Reg::FLAGS);
        let (registers, views) = (self.trace.registers.len(), self.trace.views.len());
        self.record(visible);
        self.view_stack(visible);
        let (registers, views) = (
            registers..self.trace.registers.len(),
            views..self.trace.views.len(),
        );
        let fills = callee.stores && !callee.is_fixed;
        let pointer = (self.jumped.origins[0].cell())
            .filter(|_| HEAP.contains(&target) && self.jumped.is.contains(Is::DIRECT));
        let call = Call {
            may_write: fills && callee.is_opaque,
            callee: callee.common,
            target,
            pointer: pointer.and_then(|it| self.source.names.of(it)?.kind),
            explicit,
            is_plain,
            registers,
            views: views.clone(),
        };
        let certain = (fills && !views.is_empty()).then(|| self.certain(&call));
        if !callee.is_accepted && !callee.is_fixed {
            self.memory.flushed = self.trace.writes.len();
            self.trace.events.push(Event {
                kind: EventKind::Call(call),
                pc: self.trace.pc,
                writes: self.memory.flushed,
            });
        }
        self.trace.is_cut = self.trace.events.len() as u64 > self.limit / STEPS_PER_CALL;
        if callee.never_returns || self.trace.is_cut || self.trace.events.len() >= self.most_events
        {
            return Err(End::Stopped);
        }
        if self.source.is_exhausted() {
            return Err(End::Endless(self.last_compared));
        }

        let nth = if callee.is_fixed {
            0
        } else {
            self.memory.take_turn(callee.common)
        };
        if let Some(certain) = certain {
            self.fill(views, certain, callee.common, nth);
        }
        if fills && callee.is_opaque && self.source.input.modes.volatile {
            self.memory.change();
        }
        self.return_from(callee, nth);
        Ok(())
    }

    /// Leaves the registers as the callee's `nth` call does.
    pub(super) fn return_from(&mut self, callee: &Callee, nth: u16) {
        let (convention, summary) = (&self.pair.cpu.convention, &callee.summary);
        // A compiler that sees the callee keeps values in the registers that it leaves alone, so
        // the others are marked and keep their bits.
        let written = if summary.has_code {
            summary.writes
        } else {
            convention.scratch
        };
        let results = written & (convention.results | Regs::VU0);
        self.stale = (self.stale | written & convention.scratch) - results;
        self.unread = (self.unread - (written & convention.scratch)) | results;
        self.give_results(callee.common, nth, results);
    }

    /// Says which inputs `results` hold, once they are read.
    pub(super) fn give_results(&mut self, callee: u32, nth: u16, results: Regs) {
        for reg in results.iter() {
            self.keys[reg.index()] = Key::Result {
                callee,
                nth,
                reg,
                lane: 0,
            };
            self.setters[reg.index()] = self.trace.pc;
        }
    }
}
