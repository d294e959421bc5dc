//! A side that is an executable in a machine.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use shakedown_hooks::Startup;
use shakedown_machine::{Coverage, Machine, Model, Program};

use super::{Auditor, Player};
use crate::values::{Account, Accountant, Calls};
use crate::{Observations, Options, Reason, Result, Scenario, Suite};

/// An executable in a machine of its own, driven by a suite.
pub(crate) struct Emulated<'a, S: Suite> {
    pub(super) machine: Machine,
    out: Observations,
    pub(super) suite: &'a S,
    pub(super) start: S::Guest,
    guest: S::Guest,
    waived: Vec<String>,
    pub(super) accountant: Accountant,
    options: Options,
    /// Another like it, made when first needed, for trials that must leave no trace in this one.
    twin: Option<Box<Self>>,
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
            options: options.clone(),
            twin: None,
            is_finished: false,
        })
    }

    pub(super) fn twin(&mut self) -> Option<&mut Self> {
        if self.twin.is_none() {
            let (program, model) = (self.machine.program(), self.machine.model());
            self.twin = Some(Box::new(
                Self::new(self.suite, program, model, &self.options).ok()?,
            ));
        }
        self.twin.as_deref_mut()
    }

    pub(super) fn close_account(&mut self, scenario: &Scenario<S::Event>) -> Account {
        let (mut guest, mut out) = (self.start.clone(), Observations::default());
        let replay = |machine: &mut Machine, number: usize| {
            out.clear();
            let event = &scenario.events()[number];
            self.suite
                .apply(&mut guest, machine, event, &mut out)
                .is_ok()
        };
        (self.accountant).close(&mut self.machine, replay, |it| scenario.frame_of(it))
    }
}

impl<S: Suite> Player<S::Event> for Emulated<'_, S> {
    fn start(&mut self, _: &Scenario<S::Event>) -> Result {
        self.machine.reset();
        let is_searched = self.machine.tracing().observer_mut::<Auditor>().is_none();
        self.accountant.start(is_searched);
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
        let (stats, coverage) = (
            self.out.take_counts(),
            self.machine.tracing().take_coverage(),
        );
        let mut account = self.take_account(scenario);
        let reasons = self.accountant.code_reasons(&self.machine, &coverage);
        Reason::merge(&mut account.reasons, reasons);
        Findings {
            stats,
            coverage,
            account,
        }
    }

    fn take_account(&mut self, scenario: &Scenario<S::Event>) -> Account {
        if !std::mem::take(&mut self.is_finished) {
            return Account::default();
        }
        let (doubts, steps) = (
            self.accountant.take_doubts(),
            self.machine.inspect().instructions_run(),
        );
        let mut account = self.close_account(scenario);
        if !doubts.is_empty() {
            Reason::merge(
                &mut account.reasons,
                self.try_doubts(scenario, &doubts, steps),
            );
        }
        account
    }
}
