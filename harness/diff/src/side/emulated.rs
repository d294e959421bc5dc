//! A side that is an executable in a machine.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use shakedown_hooks::Startup;
use shakedown_machine::{Coverage, Machine, Model, Program};

use super::Player;
use crate::{Observations, Options, Reason, Result, Scenario, Suite};

/// An executable in a machine of its own, driven by a suite.
pub(crate) struct Emulated<'a, S: Suite> {
    machine: Machine,
    out: Observations,
    suite: &'a S,
    start: S::Guest,
    guest: S::Guest,
    waived: Vec<String>,
}

/// What a side learns while it plays, besides the values.
#[derive(Default)]
pub(crate) struct Findings {
    pub stats: BTreeMap<String, u64>,
    pub coverage: Coverage,
    /// Why the run cannot be called equal.
    pub reasons: Vec<Reason>,
}

impl Findings {
    pub fn add(&mut self, next: Self) {
        for (name, count) in next.stats {
            *self.stats.entry(name).or_default() += count;
        }
        self.coverage.merge(&next.coverage);
        Reason::merge(&mut self.reasons, next.reasons);
    }
}

impl<'a, S: Suite> Emulated<'a, S> {
    pub fn new(suite: &'a S, program: &Program, model: Model, options: &Options) -> Result<Self> {
        let mut machine = Machine::new(program, model)?;
        options.cancel.watch(&mut machine);
        let startup = Startup {
            hooks: options.hooks.clone(),
            // Standard output is for the report, or for replies.
            output: Some(Arc::new(|_, bytes| io::stderr().write_all(bytes))),
            ..Startup::default()
        };
        let start = startup.bring_up_with(&mut machine, |machine| suite.set_up(machine))?;
        Ok(Self {
            machine,
            out: Observations::default(),
            suite,
            guest: start.clone(),
            start,
            waived: options.hooks.iter().map(ToString::to_string).collect(),
        })
    }
}

impl<S: Suite> Player<S::Event> for Emulated<'_, S> {
    fn start(&mut self, _: &Scenario<S::Event>) -> Result {
        self.machine.reset();
        self.guest = self.start.clone();
        Ok(())
    }

    fn opening(&self) -> Option<S::Event> {
        self.suite.opening(&self.start)
    }

    fn apply(&mut self, event: &S::Event, _: &Observations) -> Result {
        self.out.clear();
        self.suite
            .apply(&mut self.guest, &mut self.machine, event, &mut self.out)
    }

    fn observed(&self) -> &Observations {
        &self.out
    }

    fn waived(&self) -> Vec<String> {
        self.waived.clone()
    }

    fn machine(&mut self) -> Option<&mut Machine> {
        Some(&mut self.machine)
    }

    fn take_findings(&mut self) -> Findings {
        Findings {
            stats: self.out.take_counts(),
            coverage: self.machine.take_coverage(),
            reasons: Vec::new(),
        }
    }
}
