//! Guest functions that do nothing but return a value.

use shakedown_hooks::{returning, run_constructors};
use shakedown_machine::{Machine, Value};

use crate::Result;

#[derive(Default)]
pub(crate) struct Stubs(Vec<(String, Value)>);

impl Stubs {
    pub fn add(&mut self, function: impl Into<String>, value: impl Into<Value>) {
        self.0.push((function.into(), value.into()));
    }

    /// Must be the first thing that `set_up` does.
    pub fn install(&self, machine: &mut Machine) -> Result {
        for (function, value) in &self.0 {
            returning(machine, function.as_str(), *value)?;
        }
        // They may have failed for want of a stub. If they still do, `set_up` gets its chance.
        if !self.0.is_empty() && run_constructors(machine).is_err() {
            machine.reset();
        }
        Ok(())
    }
}
