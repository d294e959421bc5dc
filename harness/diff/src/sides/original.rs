//! The original's side.

use serde_json::Value;
use shakedown_machine::{Machine, Model, Program};

use crate::{Cancel, Observations, Result, Served, Suite};

/// The original: in a machine, or as it was recorded.
pub(crate) trait Original<E> {
    /// Returns to the start state.
    fn restart(&mut self);

    fn apply(&mut self, event: &E) -> Result;

    /// What the last event left to compare.
    fn observed(&self) -> &Observations;
}

/// The original in a machine of its own.
pub(crate) struct Emulated<'a, S: Suite> {
    pub machine: Machine,
    pub out: Observations,
    suite: &'a S,
    start: S::Guest,
    guest: S::Guest,
}

impl<'a, S: Suite> Emulated<'a, S> {
    pub fn new(suite: &'a S, program: &Program, model: Model, cancel: &Cancel) -> Result<Self> {
        let mut machine = Machine::new(program, model)?;
        cancel.watch(&mut machine);
        let start = suite.set_up(&mut machine)?;
        machine.checkpoint();
        Ok(Self {
            machine,
            out: Observations::default(),
            suite,
            guest: start.clone(),
            start,
        })
    }
}

impl<S: Suite> Original<S::Event> for Emulated<'_, S> {
    fn restart(&mut self) {
        self.machine.reset();
        self.guest = self.start.clone();
    }

    #[inline]
    fn apply(&mut self, event: &S::Event) -> Result {
        self.out.clear();
        self.suite
            .apply(&mut self.guest, &mut self.machine, event, &mut self.out)
    }

    #[inline]
    fn observed(&self) -> &Observations {
        &self.out
    }
}

impl<S: Suite> Served<S::Event> for Emulated<'_, S> {
    fn apply(&mut self, event: &S::Event) -> Result<Value> {
        Original::apply(self, event)?;
        self.out.to_json()
    }

    fn restart(&mut self) -> Result {
        Original::restart(self);
        Ok(())
    }
}
