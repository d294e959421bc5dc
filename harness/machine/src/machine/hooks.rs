//! Replacing guest functions and system calls with the host's.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Machine;
use crate::error::{Error, Result};
use crate::fault::FaultKind;
use crate::memory::{Hooked, Writer};
use crate::pointer::Place;

/// Keeps a guest that recurses through a hook from overflowing the host's stack.
const MAX_NESTING: u32 = 64;

pub type Hook = Arc<dyn Fn(&mut Machine) -> Result<()> + Send + Sync>;

#[derive(Default)]
pub struct Hooks {
    /// By unmirrored address. A breakpoint has no hook.
    pub functions: FxHashMap<u32, Option<Hook>>,
    labels: FxHashMap<u32, &'static str>,
    syscall: Option<Hook>,
    pub poll: Option<Box<dyn Fn() -> Result<()> + Send + Sync>>,
    /// How many are running.
    pub depth: u32,
}

impl Machine {
    /// Replaces the function at `place`: `hook` runs instead, and the guest resumes at ra.
    ///
    /// Hooks outlive a [`reset`](Self::reset), so one that has state should keep it in guest memory.
    pub fn hook(
        &mut self,
        place: impl Place,
        hook: impl Fn(&mut Self) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        self.set_hook(place, Some(Arc::new(hook)))
    }

    pub(super) fn set_hook(&mut self, place: impl Place, hook: Option<Hook>) -> Result<()> {
        let address = self.platform.unmirrored(place.resolve(&self.program)?);
        self.executor.stop_at(address, &mut self.cpu.memory);
        self.hooks.functions.insert(address, hook);
        self.hooks.labels.remove(&address);
        Ok(())
    }

    /// Whether there is a hook or a breakpoint at `address`.
    pub fn is_hooked(&self, address: u32) -> bool {
        (self.hooks.functions).contains_key(&self.platform.unmirrored(address))
    }

    /// The addresses of all hooks and breakpoints, in no order.
    pub fn hooked(&self) -> impl Iterator<Item = u32> {
        self.hooks.functions.keys().copied()
    }

    /// Says what the hook at `address` does, until another takes its place.
    pub fn label_hook(&mut self, address: u32, label: &'static str) {
        (self.hooks.labels).insert(self.platform.unmirrored(address), label);
    }

    /// The [label](Self::label_hook) of the hook at `address`. A ready-made one has its kind.
    pub fn hook_label(&self, address: u32) -> Option<&'static str> {
        (self.hooks.labels.get(&self.platform.unmirrored(address))).copied()
    }

    /// Serves `syscall`. Without a handler it is a fault.
    pub fn on_syscall(
        &mut self,
        handler: impl Fn(&mut Self) -> Result<()> + Send + Sync + 'static,
    ) {
        self.hooks.syscall = Some(Arc::new(handler));
    }

    /// Asks `poll` every few milliseconds of a long call. Its error ends the call.
    pub fn on_poll(&mut self, poll: impl Fn() -> Result<()> + Send + Sync + 'static) {
        self.hooks.poll = Some(Box::new(poll));
    }

    pub(super) fn serve_syscall(&mut self, pc: u32) -> Result<()> {
        let number = self.cpu.get(self.platform.syscall_register) as i32;
        let Some(handler) = self.hooks.syscall.clone() else {
            return Err(self.fault(FaultKind::Syscall { number }, pc));
        };
        self.ledger().note_hooked(Hooked::Syscall(number));
        self.run_hook(pc, &handler)
    }

    /// Runs a hook that stands at `address`. A bad pointer that it was given is the guest's fault.
    pub(super) fn run_hook(&mut self, address: u32, hook: &Hook) -> Result<()> {
        if self.hooks.depth == MAX_NESTING {
            return Err(self.fault(FaultKind::NestingLimit { limit: MAX_NESTING }, address));
        }
        self.hooks.depth += 1;
        let previous = std::mem::replace(&mut self.cpu.memory.writer, Writer::Hook(address));
        let outcome = catch_unwind(AssertUnwindSafe(|| hook(self)));
        self.cpu.memory.writer = previous;
        self.hooks.depth -= 1;
        match outcome.unwrap_or_else(|panic| resume_unwind(panic)) {
            Err(Error::Memory(kind)) => Err(self.fault(kind, address)),
            other => other,
        }
    }
}
