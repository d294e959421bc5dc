//! A side that is an executable in a machine.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use shakedown_hooks::Startup;
use shakedown_machine::{Coverage, Machine, Model, Program};

use super::Player;
use crate::values::{Account, Accountant, Calls};
use crate::{Observations, Options, Result, Scenario, Suite};

/// An executable in a machine of its own, driven by a suite.
pub(crate) struct Emulated<'a, S: Suite> {
    machine: Machine,
    out: Observations,
    suite: &'a S,
    start: S::Guest,
    guest: S::Guest,
    waived: Vec<String>,
    accountant: Accountant,
    /// Whether the last scenario was played to its end.
    is_finished: bool,
}

/// What a side learns while it plays, besides the values.
#[derive(Default)]
pub(crate) struct Findings {
    pub stats: BTreeMap<String, u64>,
    pub coverage: Coverage,
    pub account: Account,
}

impl Findings {
    pub fn add(&mut self, next: Self) {
        for (name, count) in next.stats {
            *self.stats.entry(name).or_default() += count;
        }
        self.coverage.merge(&next.coverage);
        self.account.add(next.account);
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
        let mut waived = [suite.ignore(&start), options.ignore.clone()].concat();
        let accountant = Accountant::new(&mut machine, &waived)?;
        waived.extend(options.hooks.iter().map(ToString::to_string));
        Ok(Self {
            machine,
            out: Observations::default(),
            suite,
            guest: start.clone(),
            start,
            waived,
            accountant,
            is_finished: false,
        })
    }
}

impl<S: Suite> Player<S::Event> for Emulated<'_, S> {
    fn start(&mut self, _: &Scenario<S::Event>) -> Result {
        self.machine.reset();
        self.accountant.start();
        (self.guest, self.is_finished) = (self.start.clone(), false);
        Ok(())
    }

    fn opening(&self) -> Option<S::Event> {
        self.suite.opening(&self.start)
    }

    fn apply(&mut self, event: &S::Event, _: &Observations) -> Result {
        self.out.clear();
        self.suite
            .apply(&mut self.guest, &mut self.machine, event, &mut self.out)?;
        self.accountant.after_event(&mut self.machine, &self.out);
        Ok(())
    }

    fn finish(&mut self) -> Result {
        self.is_finished = true;
        Ok(())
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

    fn calls(&mut self, name: &str) -> Option<u64> {
        self.accountant.calls.count(Some(&self.machine), name)
    }

    fn recorded_calls(&self) -> Option<Calls> {
        Some(self.accountant.calls.recorded(&self.machine))
    }

    fn take_findings(&mut self, scenario: &Scenario<S::Event>) -> Findings {
        Findings {
            stats: self.out.take_counts(),
            coverage: self.machine.take_coverage(),
            account: self.take_account(scenario),
        }
    }

    fn take_account(&mut self, scenario: &Scenario<S::Event>) -> Account {
        let (mut guest, mut out) = (self.start.clone(), Observations::default());
        let replay = |machine: &mut Machine, number: usize| {
            out.clear();
            let event = &scenario.events()[number];
            self.suite
                .apply(&mut guest, machine, event, &mut out)
                .is_ok()
        };
        match std::mem::take(&mut self.is_finished) {
            true => (self.accountant).close(&mut self.machine, replay, |it| scenario.frame_of(it)),
            false => Account::default(),
        }
    }
}
