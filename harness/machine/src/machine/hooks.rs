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
    pub labels: FxHashMap<u32, &'static str>,
    pub syscall: Option<Hook>,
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

    pub(super) fn serve_syscall(&mut self, pc: u32) -> Result<()> {
        let number = self.cpu.get(self.platform.syscall_register) as i32;
        let Some(handler) = self.hooks.syscall.clone() else {
            return Err(self.inspect().fault(FaultKind::Syscall { number }, pc));
        };
        self.ledger().note_hooked(Hooked::Syscall(number));
        self.run_hook(pc, &handler)
    }

    /// Runs a hook that stands at `address`. A bad pointer that it was given is the guest's fault.
    pub(super) fn run_hook(&mut self, address: u32, hook: &Hook) -> Result<()> {
        if self.hooks.depth == MAX_NESTING {
            return Err(self
                .inspect()
                .fault(FaultKind::NestingLimit { limit: MAX_NESTING }, address));
        }
        self.hooks.depth += 1;
        let previous = std::mem::replace(&mut self.cpu.memory.writer, Writer::Hook(address));
        let outcome = catch_unwind(AssertUnwindSafe(|| hook(self)));
        self.cpu.memory.writer = previous;
        self.hooks.depth -= 1;
        match outcome.unwrap_or_else(|panic| resume_unwind(panic)) {
            Err(Error::Memory(kind)) => Err(self.inspect().fault(kind, address)),
            other => other,
        }
    }
}
