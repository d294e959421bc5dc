//! Finding out what the guest does: coverage, observers and traces.

use std::any::Any;

use super::Machine;
use crate::fault::Access;
use crate::inspect::{Coverage, FunctionCoverage, TraceLog, Traced};
use crate::memory::{Observer, WriteLog};

impl Coverage {
    /// Every function that was entered, in address order. `machine` supplies the code and names.
    pub fn functions(&self, machine: &Machine) -> Vec<FunctionCoverage> {
        self.functions_in(machine.code())
    }
}

/// Watches the guest: its coverage, an observer, and a record of what it does. [`Machine::tracing`] gives it.
pub struct Tracing<'a> {
    machine: &'a mut Machine,
}

impl<'a> Tracing<'a> {
    /// What the guest has reached for the first time since this was last called.
    pub fn take_coverage(&mut self) -> Coverage {
        let reached = self.machine.executor.take_reached();
        let instructions = reached.iter().filter(|it| it.1.is_none()).map(|it| it.0);
        Coverage {
            instructions: instructions.collect(),
            directions: reached
                .iter()
                .filter_map(|&(pc, way)| Some((pc, way?)))
                .collect(),
        }
    }

    /// Tells `observer` all that the guest does from now on, in place of any other.
    pub fn observe(&mut self, observer: Box<dyn Observer>) {
        self.machine.cpu.memory.observer = Some(observer);
        self.machine.cpu.memory.forget_shortcuts();
    }

    /// The observer, if it is a `T`.
    #[inline]
    pub fn observer_mut<T: Observer>(self) -> Option<&'a mut T> {
        let observer: &mut dyn Any = self.machine.cpu.memory.observer.as_deref_mut()?;
        observer.downcast_mut()
    }

    /// Removes the observer, and gives it.
    pub fn stop_observing(&mut self) -> Option<Box<dyn Observer>> {
        self.machine.cpu.memory.observer.take()
    }

    /// Starts a fresh record of calls, hooks and writes. The guest is stepped, to the same result.
    pub fn start(&mut self) {
        self.start_write_log();
        self.machine.executor.trace = Some(TraceLog {
            platform: self.machine.platform,
            events: Vec::new(),
            instructions: false,
        });
    }

    /// While tracing, also records each instruction and its results, or stops doing so.
    pub fn show_instructions(&mut self, wanted: bool) {
        if let Some(trace) = &mut self.machine.executor.trace {
            trace.instructions = wanted;
        }
    }

    /// Starts a fresh record of writes alone, for [`last_writer`](super::Inspector::last_writer). It does not
    /// grow with the length of a call.
    pub fn start_write_log(&mut self) {
        self.machine.cpu.memory.log = Some(WriteLog::default());
        self.machine.cpu.memory.forget_shortcuts();
    }

    /// Keeps that record to the writes that touch these addresses.
    pub fn narrow_write_log(&mut self, wanted: impl IntoIterator<Item = std::ops::Range<u32>>) {
        let offsets =
            |it: std::ops::Range<u32>| self.machine.offsets(it.start, it.len(), Access::Read).ok();
        let wanted = wanted.into_iter().filter_map(offsets).collect();
        if let Some(log) = &mut self.machine.cpu.memory.log {
            log.wanted = Some(wanted);
        }
    }

    /// Ends tracing and drops the record.
    pub fn stop(&mut self) {
        (self.machine.executor.trace, self.machine.cpu.memory.log) = (None, None);
    }
}

impl Machine {
    /// The means to trace the guest.
    #[inline(always)]
    pub fn tracing(&mut self) -> Tracing<'_> {
        Tracing { machine: self }
    }

    #[inline]
    pub(super) fn note(&mut self, event: Traced) {
        if let Some(trace) = &mut self.executor.trace {
            trace.events.push(event);
        }
    }
}
