//! Calls into the guest, and the loop that hands control between its code and the hooks.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Machine;
use crate::call::{Returned, Value};
use crate::cpu::{GP, General, RA};
use crate::error::{Error, Result};
use crate::exec::{Exit, Position};
use crate::fault::FaultKind;
use crate::inspect::Traced;
use crate::memory::Writer;
use crate::pointer::Place;

/// The step limit of a new machine: about a second of a PS2's time.
pub const DEFAULT_LIMIT: u64 = 300_000_000;
/// The return address that ends a call.
pub const RETURN_ADDRESS: u32 = 0xffff_fff0;
/// A few milliseconds of guest code.
const STEPS_PER_TICK: u64 = 1 << 21;
/// Between calls and in a hook, as many instructions are taken to pass as any result needs.
const SETTLING_TIME: u32 = 64;

/// How calls start, and what they have cost.
pub struct Calls {
    /// Kept here, since the program may have to search its symbols for it.
    gp: u32,
    pub(super) stack_top: u32,
    pub(super) limit: u64,
    pub(super) steps: u64,
    /// Work of hooks that the running call has yet to count.
    pub(super) charged: u64,
    pub instructions: u64,
}

impl Calls {
    pub fn new(gp: u32, stack_top: u32) -> Self {
        Self {
            gp,
            stack_top,
            limit: DEFAULT_LIMIT,
            steps: 0,
            charged: 0,
            instructions: 0,
        }
    }
}

/// A call in progress, for a driver that serves breakpoints itself.
pub struct Run {
    pub(super) from: u32,
    pub(super) position: Position,
    pub(super) until: u32,
    pub(super) limit: u64,
    pub(super) steps: u64,
    /// What its hooks have charged, and what the hook that started it had.
    pub(super) charged: u64,
    pub(super) charged_outside: u64,
    pub(super) next_tick: u64,
    /// Whether it is in a hook or at a breakpoint, and so goes on at ra.
    pub(super) returning: bool,
    /// Who was writing before that breakpoint.
    pub(super) writer: Option<Writer>,
    /// The registers of the call that this one interrupted.
    pub(super) outer: Option<Box<General>>,
}

impl Run {
    /// Sets how many steps it has taken, as far as its limit is concerned.
    pub fn set_steps(&mut self, steps: u64) {
        (self.steps, self.charged) = (steps, 0);
        self.next_tick = steps.saturating_add(STEPS_PER_TICK);
    }
}

/// Why [`Driver::advance`](super::Driver::advance) gave control back.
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
    /// Makes any later call fail if it takes more than `steps`.
    pub fn set_limit(&mut self, steps: u64) {
        self.calls.limit = steps;
    }

    /// In a hook, counts its work against the call's limit as that many steps, so that an endless
    /// loop around a costly hook ends soon. A nested call counts by itself.
    pub fn charge(&mut self, steps: u64) {
        self.calls.charged = self.calls.charged.saturating_add(steps);
    }

    /// The length of the last call: one step for each instruction and each hook.
    pub fn steps(&self) -> u64 {
        self.calls.steps
    }

    /// Calls a guest function by the program's calling convention.
    ///
    /// The general registers start from zero, apart from gp, sp and ra. Inside a hook, the call
    /// uses the stack below the hooked function's, whose registers are restored afterwards.
    #[inline(always)]
    pub fn call(&mut self, place: impl Place, arguments: &[Value]) -> Result<Returned> {
        self.call_address(place.resolve(&self.program)?, arguments)
    }

    fn call_address(&mut self, address: u32, arguments: &[Value]) -> Result<Returned> {
        let mut run = match self.hooks.depth {
            0 => self.driver().start(address, arguments)?,
            _ => self.driver().start_nested(address, arguments)?,
        };
        let outcome = self.driver().complete(&mut run);
        let returned = self.driver().finish(run);
        outcome.map(|()| returned)
    }

    /// Runs from one address until another is reached, with the registers as they are.
    pub fn run(&mut self, from: u32, until: u32) -> Result<()> {
        let mut run = self.driver().start_at(from, until);
        let outcome = self.driver().complete(&mut run);
        self.driver().finish(run);
        outcome
    }

    #[inline(always)]
    pub(super) fn start_below(
        &mut self,
        stack_top: u32,
        address: u32,
        arguments: &[Value],
    ) -> Result<Run> {
        (self.cpu.core.gpr, self.cpu.upper) = ([0; 32], [0; 32]);
        self.cpu.set32(GP, self.calls.gp);
        self.cpu.set32(RA, RETURN_ADDRESS);
        if let Some(register) = self.convention.entry_register {
            self.cpu.set32(register, address);
        }
        self.convention.pass(&mut self.cpu, arguments, stack_top)?;
        for &argument in arguments {
            if let Value::In(register, value) = argument {
                self.platform.register_size(register)?;
                self.set_register(register, value);
            }
        }
        if self.hooks.depth == 0 {
            self.note_call(address, arguments);
        }
        let (from, to) = (None, address);
        self.note(Traced::Call { from, to });
        Ok(self.new_run(address, RETURN_ADDRESS))
    }

    pub(super) fn new_run(&mut self, from: u32, until: u32) -> Run {
        self.cpu.wait(SETTLING_TIME);
        Run {
            from,
            position: Position::at(from),
            until,
            limit: self.calls.limit,
            steps: 0,
            charged: 0,
            charged_outside: std::mem::take(&mut self.calls.charged),
            next_tick: STEPS_PER_TICK,
            returning: false,
            writer: None,
            outer: None,
        }
    }

    pub(super) fn is_outermost(&self, run: &Run) -> bool {
        run.outer.is_none() && self.hooks.depth == 0
    }

    #[inline]
    pub(super) fn leave_breakpoint(&mut self, run: &mut Run) {
        if let Some(writer) = run.writer.take() {
            self.cpu.memory.writer = writer;
        }
    }

    #[inline(always)]
    pub(super) fn next_pause(&mut self, run: &mut Run) -> Result<Pause> {
        loop {
            if std::mem::take(&mut run.returning) {
                self.note(Traced::Return);
                self.cpu.wait(SETTLING_TIME);
                run.position = Position::at(self.cpu.get32(RA));
            }
            let Position { pc, then } = run.position;
            run.charged = (run.charged).saturating_add(std::mem::take(&mut self.calls.charged));
            let spent = run.steps.saturating_add(run.charged);
            if spent > run.limit {
                return Err(self
                    .inspect()
                    .fault(FaultKind::StepLimit { limit: run.limit }, pc));
            }
            let address = if pc == run.until {
                pc
            } else {
                self.platform.unmirrored(pc)
            };
            if address == run.until {
                return Ok(Pause::Finished);
            }
            if spent > run.next_tick {
                run.next_tick = spent.saturating_add(STEPS_PER_TICK);
                return Ok(Pause::Tick);
            }

            // A delay slot belongs to its branch, even if a hooked function starts there.
            let Some(hook) = self
                .hooks
                .functions
                .get(&address)
                .filter(|_| then.is_none())
                .cloned()
            else {
                self.run_code(run, run.limit.min(run.next_tick) - spent + 1)?;
                continue;
            };
            (run.steps, run.returning) = (run.steps + 1, true);
            self.calls.steps = run.steps;
            self.note(Traced::Hook { address });
            self.cpu.memory.note_hook(address);
            match hook {
                Some(hook) => self.run_hook(address, &hook)?,
                None => {
                    run.writer = Some(std::mem::replace(
                        &mut self.cpu.memory.writer,
                        Writer::Hook(address),
                    ));
                    return Ok(Pause::Breakpoint(address));
                }
            }
        }
    }

    #[inline(always)]
    fn run_code(&mut self, run: &mut Run, limit: u64) -> Result<()> {
        let work = || self.executor.run(&mut self.cpu, &mut run.position, limit);
        let (exit, steps) = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(outcome) => outcome.map_err(|error| Error::Internal(error.to_string()))?,
            Err(panic) => return Err(Error::from_panic(&*panic)),
        };
        (run.steps, self.calls.instructions) = (run.steps + steps, self.calls.instructions + steps);
        match exit {
            Exit::Stop | Exit::Hot => Ok(()),
            Exit::Fault(kind) => Err(self.inspect().fault(kind, run.position.pc)),
            Exit::Syscall(pc) => {
                self.cpu.wait(SETTLING_TIME);
                self.serve_syscall(pc)
            }
        }
    }
}
