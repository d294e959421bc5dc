//! For a front end that takes calls to their end itself, as Python does to run its own hooks.

use super::{Machine, Pause, Run};
use crate::call::{Returned, Value};
use crate::cpu::SP;
use crate::error::{Error, Result};
use crate::pointer::Place;

/// Runs guest code a piece at a time. [`Machine::driver`] gives it.
pub struct Driver<'a> {
    pub(super) machine: &'a mut Machine,
}

impl Machine {
    /// The means to run calls a piece at a time.
    #[inline(always)]
    pub fn driver(&mut self) -> Driver<'_> {
        Driver { machine: self }
    }
}

impl Driver<'_> {
    /// Prepares a call at the top of the stack, for [`advance`](Self::advance).
    #[inline(always)]
    pub fn start(&mut self, address: u32, arguments: &[Value]) -> Result<Run> {
        self.machine
            .start_below(self.machine.calls.stack_top, address, arguments)
    }

    /// Prepares a call inside one that is paused. [`finish`](Self::finish) restores its registers.
    pub fn start_nested(&mut self, address: u32, arguments: &[Value]) -> Result<Run> {
        let outer = Box::new(self.machine.cpu.general());
        let started =
            self.machine
                .start_below(self.machine.cpu.get32(SP) & !15, address, arguments);
        let run = started.inspect_err(|_| self.machine.cpu.restore_general(&outer))?;
        let outer = Some(outer);
        Ok(Run { outer, ..run })
    }

    /// Prepares a run from one address to another, for [`advance`](Self::advance).
    pub fn start_at(&mut self, from: u32, until: u32) -> Run {
        self.machine
            .executor
            .stop_at(until, &mut self.machine.cpu.memory);
        self.machine
            .new_run(from, self.machine.platform.unmirrored(until))
    }

    /// Runs the guest and its hooks until the next pause.
    #[inline(always)]
    pub fn advance(&mut self, run: &mut Run) -> Result<Pause> {
        self.machine.leave_breakpoint(run);
        self.machine.cpu.memory.begin_call();
        let pause = self.machine.next_pause(run);
        self.machine.calls.steps = run.steps;
        if matches!(pause, Ok(Pause::Finished)) && self.machine.is_outermost(run) {
            (self.machine.cpu.memory.end_call())
                .map_err(|kind| self.machine.inspect().fault(kind, run.from))?;
        }
        pause
    }

    /// Advances `run` to its end. A breakpoint's function returns at once.
    #[inline(always)]
    pub fn complete(&mut self, run: &mut Run) -> Result<()> {
        loop {
            match (self.advance(run)?, &self.machine.hooks.poll) {
                (Pause::Finished, _) => return Ok(()),
                (Pause::Tick, Some(poll)) => poll()?,
                _ => (),
            }
        }
    }

    /// Ends a run, and gives what is in the result registers.
    #[inline(always)]
    pub fn finish(&mut self, mut run: Run) -> Returned {
        self.machine.leave_breakpoint(&mut run);
        let returned = self.machine.convention.returned(&self.machine.cpu);
        if let Some(outer) = &run.outer {
            self.machine.cpu.restore_general(outer);
        }
        if self.machine.is_outermost(&run) {
            // Only a run that failed or was abandoned is still open, and that matters more.
            _ = self.machine.cpu.memory.end_call();
        } else {
            for steps in [run.charged_outside, run.charged, run.steps] {
                self.machine.charge(steps);
            }
        }
        returned
    }

    /// Asks `poll` every few milliseconds of a long call. Its error ends the call.
    pub fn on_poll(&mut self, poll: impl Fn() -> Result<()> + Send + Sync + 'static) {
        self.machine.hooks.poll = Some(Box::new(poll));
    }

    /// Translates code for Unicorn once `jumps` have led to it. Results do not depend on this.
    pub fn translate_after(&mut self, jumps: u32) {
        self.machine.executor.hot = jumps;
    }

    /// Replaces the function at `place` with a pause of [`advance`](Self::advance).
    pub fn breakpoint(&mut self, place: impl Place) -> Result<()> {
        self.machine.set_hook(place, None)
    }

    /// Removes the hook or breakpoint at `place`, if there is one.
    pub fn unhook(&mut self, place: impl Place) -> Result<()> {
        let address = self
            .machine
            .platform
            .unmirrored(place.resolve(&self.machine.program)?);
        self.machine.hooks.functions.remove(&address);
        Ok(())
    }

    /// Drops the checks that `eemu` scripts do not expect. All of RAM is usable, the stack has no
    /// floor, and misaligned accesses, overflows and early reads of VU0 go through.
    pub fn use_flat_memory(&mut self) {
        (self.machine.cpu.strict, self.machine.cpu.stack_floor) = (false, 0);
        self.machine.cpu.memory.unreserve_from(0);
    }

    /// As [`Machine::bytes`], for a view of all of RAM, with the part that the guest may not use.
    #[inline]
    pub fn any_bytes(&self, address: u32, length: usize) -> Result<&[u8]> {
        let memory = &self.machine.cpu.memory;
        let offsets = memory.any_offsets(address, length).map_err(Error::Memory)?;
        memory.note_host_read(offsets.clone());
        Ok(&memory.ram[offsets])
    }

    /// Overwrites such bytes.
    #[inline]
    pub fn write_any_bytes(&mut self, address: u32, bytes: &[u8]) -> Result<()> {
        let memory = &mut self.machine.cpu.memory;
        let offsets = memory
            .any_offsets(address, bytes.len())
            .map_err(Error::Memory)?;
        memory.audit_hook(offsets.clone());
        memory.at_mut(offsets).copy_from_slice(bytes);
        Ok(())
    }

    /// The start of RAM, for a buffer in another language.
    ///
    /// The pointer is valid while the machine lives, but not during one of its methods. Writes
    /// through it are noticed until the matching [`conceal_ram`](Self::conceal_ram), at the price
    /// of comparing all translated code at each call.
    pub fn expose_ram(&mut self) -> *mut u8 {
        self.machine.cpu.memory.expose()
    }

    /// Ends one [`expose_ram`](Self::expose_ram).
    pub fn conceal_ram(&mut self) {
        self.machine.cpu.memory.conceal();
    }
}
