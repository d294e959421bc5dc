//! What a harness may look at without changing it, and without the journal noting a read.

use std::any::Any;

use super::{Machine, STACK_SIZE};
use crate::error::Error;
use crate::fault::{Access, FaultKind};
use crate::inspect::Traced;
use crate::memory::{Block, Origin, Writer};

/// Answers questions about a machine. [`Machine::inspect`] gives it.
#[derive(Clone, Copy)]
pub struct Inspector<'a> {
    machine: &'a Machine,
}

impl Machine {
    /// The means to ask about its blocks, hooks and records.
    #[inline(always)]
    pub fn inspect(&self) -> Inspector<'_> {
        Inspector { machine: self }
    }
}

impl<'a> Inspector<'a> {
    /// `length` bytes of guest memory, if they exist. The journal does not note this as a read.
    #[inline]
    pub fn peek(self, address: u32, length: usize) -> Option<&'a [u8]> {
        let offsets = self.machine.cpu.memory.any_offsets(address, length);
        Some(&self.machine.cpu.memory.ram[offsets.ok()?])
    }

    /// The origin of whatever is read from `address` now.
    #[inline]
    pub fn origin(self, address: u32) -> Origin {
        Origin {
            address,
            moment: self
                .machine
                .cpu
                .memory
                .log
                .as_ref()
                .map_or(0, |log| log.note_moment()),
        }
    }

    /// The events recorded so far.
    pub fn trace(self) -> &'a [Traced] {
        self.machine
            .executor
            .trace
            .as_ref()
            .map_or(&[], |it| &it.events)
    }

    /// Who last wrote any of the `length` bytes at `origin` before they were read, if the trace saw it.
    pub fn last_writer(self, origin: Origin, length: usize) -> Option<Writer> {
        let offsets = self
            .machine
            .offsets(origin.address, length, Access::Read)
            .ok()?;
        (self.machine.cpu.memory.log.as_ref())?.last_writer(offsets, origin.moment)
    }

    /// The block that holds `address`, or whose guard zone does.
    pub fn block_at(self, address: u32) -> Option<&'a Block> {
        let arena = &self.machine.cpu.memory.arena;
        arena.first_live(address..address.saturating_add(1))
    }

    /// Every block, in address order.
    pub fn blocks(self) -> impl Iterator<Item = &'a Block> {
        self.machine.cpu.memory.arena.live(0..u32::MAX)
    }

    /// Whether there is a hook or a breakpoint at `address`.
    pub fn is_hooked(self, address: u32) -> bool {
        (self.machine.hooks.functions).contains_key(&self.machine.platform.unmirrored(address))
    }

    /// The addresses of all hooks and breakpoints, in no order.
    pub fn hooked(self) -> impl Iterator<Item = u32> {
        self.machine.hooks.functions.keys().copied()
    }

    /// The [label](super::Services::label_hook) of the hook at `address`. A ready-made one has its kind.
    pub fn hook_label(self, address: u32) -> Option<&'static str> {
        (self
            .machine
            .hooks
            .labels
            .get(&self.machine.platform.unmirrored(address)))
        .copied()
    }

    /// The addresses at which calls keep their stack.
    pub fn stack(self) -> std::ops::Range<u32> {
        self.machine.calls.stack_top - STACK_SIZE..self.machine.calls.stack_top
    }

    /// The value of this type that was last [attached](super::Services::attach).
    pub fn attached<T: Any>(self) -> Option<&'a T> {
        self.machine
            .attachments
            .iter()
            .find_map(|it| it.downcast_ref())
    }

    /// How many of the guest's own instructions have run since the last reset.
    pub fn instructions_run(self) -> u64 {
        self.machine.calls.instructions
    }

    /// An error that places `kind` at `pc`.
    #[cold]
    pub fn fault(self, kind: FaultKind, pc: u32) -> Error {
        Error::Fault(Box::new(self.machine.code().fault(
            &self.machine.cpu,
            kind,
            pc,
        )))
    }
}
