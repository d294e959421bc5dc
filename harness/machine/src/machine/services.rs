//! What a library of hooks needs in order to stand in for a console's system.

use std::any::Any;
use std::sync::Arc;

use super::Machine;
use crate::error::{Error, Result};

/// Sets up what serves the guest. [`Machine::services`] gives it.
pub struct Services<'a> {
    machine: &'a mut Machine,
}

impl Machine {
    /// The means to serve system calls, and to keep a hook's own state.
    pub fn services(&mut self) -> Services<'_> {
        Services { machine: self }
    }
}

impl Services<'_> {
    /// As [`alloc_bytes`](Machine::alloc_bytes), for a hook's own state, whose changes are no effects.
    pub fn alloc_private(&mut self, size: usize) -> Result<u32> {
        (self.machine.cpu.memory.allocate(size, true)).ok_or(Error::OutOfMemory(size))
    }

    /// Says what the hook at `address` does, until another takes its place.
    pub fn label_hook(&mut self, address: u32, label: &'static str) {
        (self.machine.hooks.labels).insert(self.machine.platform.unmirrored(address), label);
    }

    /// Serves `syscall`. Without a handler it is a fault.
    pub fn on_syscall(
        &mut self,
        handler: impl Fn(&mut Machine) -> Result<()> + Send + Sync + 'static,
    ) {
        self.machine.hooks.syscall = Some(Arc::new(handler));
    }

    /// Accepts and forgets writes to the 4 KB page of hardware registers around `address`.
    pub fn ignore_writes(&mut self, address: u32) {
        self.machine.cpu.memory.drop_writes(address);
    }

    /// Keeps `value` with the machine, in place of any other of its type. A reset leaves it alone.
    pub fn attach<T: Any + Send + Sync>(&mut self, value: T) {
        self.machine.attachments.retain(|other| !other.is::<T>());
        self.machine.attachments.push(Box::new(value));
    }
}
