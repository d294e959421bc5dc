//! Calls into the guest, and the loop that hands control between the engine, the stepper and hooks.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::abi::{self, Returned, Value};
use crate::cpu::{GP, General, RA, SP, T9};
use crate::error::{Error, Result};
use crate::fault::FaultKind;
use crate::machine::{Hook, Machine};
use crate::memory::Memory;
use crate::pointer::Place;
use crate::step::Position;
use crate::trace::{Event, Writer};

/// The stack pointer that a call starts with, unless the program has live data there.
pub const STACK_TOP: u32 = 0x01ff_f000;
/// The return address that ends a call.
pub const RETURN_ADDRESS: u32 = 0xffff_fff0;
/// A few milliseconds of guest code.
const STEPS_PER_TICK: u64 = 1 << 21;
/// Keeps a guest that recurses through a hook from overflowing the host's stack.
const MAX_NESTING: u32 = 64;

/// A call in progress, for a driver that serves breakpoints itself.
pub struct Run {
    position: Position,
    until: u32,
    limit: u64,
    steps: u64,
    /// What its hooks have charged, and what the hook that started it had.
    charged: u64,
    charged_outside: u64,
    next_tick: u64,
    /// Whether it paused at a breakpoint, and so goes on at ra.
    returning: bool,
    /// Who was writing before that breakpoint.
    writer: Option<Writer>,
    /// The registers of the call that this one interrupted.
    outer: Option<Box<General>>,
}

/// Why [`Machine::advance`] gave control back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// The run reached its end.
    Finished,
    /// The function at this address was called. The run goes on at ra.
    Breakpoint(u32),
    /// Some milliseconds have passed: a chance to look for an interrupt.
    Tick,
}

impl Machine {
    /// Calls a guest function by the program's calling convention.
    ///
    /// The general registers start from zero, apart from gp, sp and ra. Inside a hook, the call
    /// uses the stack below the hooked function's, whose registers are restored afterwards.
    #[inline(always)]
    pub fn call(&mut self, place: impl Place, arguments: &[Value]) -> Result<Returned> {
        self.call_address(place.resolve(&self.program)?, arguments)
    }

    /// Unicorn stops by a `longjmp`, after which the host mispredicts every return on the way out.
    /// So all from here down to the engine is inlined.
    fn call_address(&mut self, address: u32, arguments: &[Value]) -> Result<Returned> {
        let mut run = if self.depth == 0 {
            self.start(address, arguments)?
        } else {
            self.start_nested(address, arguments)?
        };
        let outcome = self.complete(&mut run);
        let returned = self.finish(run);
        outcome.map(|()| returned)
    }

    /// Runs from one address until another is reached, with the registers as they are.
    pub fn run(&mut self, from: u32, until: u32) -> Result<()> {
        let mut run = self.start_at(from, until);
        let outcome = self.complete(&mut run);
        self.finish(run);
        outcome
    }

    /// Prepares a call at the top of the stack, for [`advance`](Self::advance).
    #[inline(always)]
    pub fn start(&mut self, address: u32, arguments: &[Value]) -> Result<Run> {
        self.start_below(self.stack_top, address, arguments)
    }

    /// Prepares a call inside one that is paused. [`finish`](Self::finish) restores its registers.
    pub fn start_nested(&mut self, address: u32, arguments: &[Value]) -> Result<Run> {
        let outer = Box::new(self.cpu.general());
        let started = self.start_below(self.cpu.get32(SP) & !15, address, arguments);
        let run = started.inspect_err(|_| self.cpu.restore_general(&outer))?;
        Ok(Run {
            outer: Some(outer),
            ..run
        })
    }

    #[inline(always)]
    fn start_below(&mut self, stack_top: u32, address: u32, arguments: &[Value]) -> Result<Run> {
        (self.cpu.core.gpr, self.cpu.upper) = ([0; 32], [0; 32]);
        self.cpu.set32(GP, self.gp);
        self.cpu.set32(RA, RETURN_ADDRESS);
        if self.program.abi() == crate::Abi::O32 {
            // Position-independent code derives gp from its own address.
            self.cpu.set32(T9, address);
        }
        abi::pass(&mut self.cpu, self.program.abi(), arguments, stack_top)?;
        self.note(|| Event::Call {
            from: None,
            to: address,
        });
        Ok(self.new_run(address, RETURN_ADDRESS))
    }

    /// Prepares a run from one address to another, for [`advance`](Self::advance).
    pub fn start_at(&mut self, from: u32, until: u32) -> Run {
        self.engine.stop_at(until, &self.cpu.memory);
        self.new_run(from, Memory::unmirrored(until))
    }

    fn new_run(&mut self, from: u32, until: u32) -> Run {
        let position = Position::at(from);
        Run {
            position,
            until,
            limit: self.limit,
            steps: 0,
            charged: 0,
            charged_outside: std::mem::take(&mut self.charged),
            next_tick: STEPS_PER_TICK,
            returning: false,
            writer: None,
            outer: None,
        }
    }

    /// Ends a run, and gives what is in the result registers.
    #[inline(always)]
    pub fn finish(&mut self, mut run: Run) -> Returned {
        self.leave_breakpoint(&mut run);
        let returned = Returned::new(&self.cpu, self.program.abi());
        if let Some(outer) = &run.outer {
            self.cpu.restore_general(outer);
        }
        if run.outer.is_some() || self.depth > 0 {
            for steps in [run.charged_outside, run.charged, run.steps] {
                self.charge(steps);
            }
        }
        returned
    }

    /// Advances `run` to its end. A breakpoint's function returns at once.
    #[inline(always)]
    pub fn complete(&mut self, run: &mut Run) -> Result<()> {
        loop {
            match (self.advance(run)?, &self.on_poll) {
                (Pause::Finished, _) => return Ok(()),
                (Pause::Tick, Some(poll)) => poll()?,
                _ => (),
            }
        }
    }

    /// Runs the guest and its hooks until the next pause.
    #[inline(always)]
    pub fn advance(&mut self, run: &mut Run) -> Result<Pause> {
        self.leave_breakpoint(run);
        let pause = self.next_pause(run);
        self.steps = run.steps;
        pause
    }

    #[inline]
    fn leave_breakpoint(&mut self, run: &mut Run) {
        if let Some(writer) = run.writer.take() {
            self.attribute(writer);
        }
    }

    #[inline(always)]
    fn next_pause(&mut self, run: &mut Run) -> Result<Pause> {
        // After the engine stops, the instruction there is the stepper's unless it is hooked.
        let mut engine_stopped = false;
        loop {
            if std::mem::take(&mut run.returning) {
                self.note(|| Event::Return);
                run.position = Position::at(self.cpu.get32(RA));
            }
            let Position { pc, then } = run.position;
            let address = Memory::unmirrored(pc);
            run.charged = (run.charged).saturating_add(std::mem::take(&mut self.charged));
            let spent = run.steps.saturating_add(run.charged);
            if spent > run.limit {
                return Err(self.fault(FaultKind::StepLimit { limit: run.limit }, pc));
            }
            if address == run.until {
                return Ok(Pause::Finished);
            }
            if spent > run.next_tick {
                run.next_tick = spent.saturating_add(STEPS_PER_TICK);
                return Ok(Pause::Tick);
            }
            let must_step =
                std::mem::take(&mut engine_stopped) || then.is_some() || self.trace.is_some();

            // A delay slot belongs to its branch, even if a hooked function starts there.
            if let Some(hook) = self.hooks.get(&address).filter(|_| then.is_none()).cloned() {
                (run.steps, run.returning) = (run.steps + 1, true);
                self.steps = run.steps;
                self.note(|| Event::Hook { address });
                match hook {
                    Some(hook) => self.run_hook(address, &hook)?,
                    None => {
                        run.writer = Some(self.attribute(Writer::Hook(address)));
                        return Ok(Pause::Breakpoint(address));
                    }
                }
            } else if must_step {
                run.steps += 1;
                run.position = self.step(run.position)?;
            } else {
                let budget = run.limit.min(run.next_tick) - spent;
                let stop = self
                    .engine
                    .run(&mut self.cpu, pc, budget as u32, &mut self.coverage);
                (run.position, run.steps) = (Position::at(stop.pc), run.steps + stop.steps);
                if let Some(kind) = self.cpu.fault.take() {
                    return Err(self.fault(kind, stop.pc));
                }
                engine_stopped = true;
            }
        }
    }

    /// Runs a hook that stands at `address`. A bad pointer that it was given is the guest's fault.
    pub(crate) fn run_hook(&mut self, address: u32, hook: &Hook) -> Result<()> {
        if self.depth == MAX_NESTING {
            return Err(self.fault(FaultKind::NestingLimit { limit: MAX_NESTING }, address));
        }
        self.depth += 1;
        let previous = self.attribute(Writer::Hook(address));
        let outcome = catch_unwind(AssertUnwindSafe(|| hook(self)));
        self.attribute(previous);
        self.depth -= 1;
        match outcome.unwrap_or_else(|panic| resume_unwind(panic)) {
            Err(Error::Memory(kind)) => Err(self.fault(kind, address)),
            other => other,
        }
    }
}
