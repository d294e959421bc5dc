//! Accounts for all that the original does: each change to memory is observed or waived, each
//! hooked call is compared or waived, and its arguments reach it. What is left is a [`Reason`].

mod arguments;
mod calls;
mod changes;
mod place;
mod samples;
mod strays;
mod votes;
mod waivers;
mod writers;

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use shakedown_machine::{Effect, Machine};

use self::arguments::Arguments;
pub(crate) use self::calls::Calls;
use self::changes::Changes;
use self::waivers::Waivers;
use self::writers::Writers;
use super::Observations;
use crate::{Reason, Result};

/// What one scenario, or several, did besides the values that were compared.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Account {
    /// Why it cannot earn "equal", whatever the port does.
    pub reasons: Vec<Reason>,
    /// Whether any instruction of the guest's ran.
    pub ran_code: bool,
    /// The hooked functions that were called, and whose calls the port does not declare.
    #[serde(skip)]
    pub stubs: BTreeSet<String>,
}

impl Account {
    pub fn add(&mut self, next: Self) {
        Reason::merge(&mut self.reasons, next.reasons);
        self.ran_code |= next.ran_code;
        self.stubs.extend(next.stubs);
    }
}

/// Keeps the account of one machine.
pub(crate) struct Accountant {
    pub calls: Calls,
    journal: Vec<Effect>,
    /// The reads among those.
    reads: Vec<Range<u32>>,
    waivers: Waivers,
    changes: Changes,
    arguments: Arguments,
    /// The scenario's first read outside a block.
    stray: Option<Reason>,
    writers: Writers,
    /// The number of the next event in its scenario.
    event: usize,
}

impl Accountant {
    /// `ignored` are the names, patterns and ranges that the user waives.
    pub fn new(machine: &mut Machine, ignored: &[String]) -> Result<Self> {
        machine.track_changes();
        let without_remark = |text| str::split(text, " #").next().unwrap_or(text).trim();
        let ignored = ignored.iter().map(String::as_str).map(without_remark);
        Ok(Self {
            calls: Calls::new(ignored.clone()),
            journal: Vec::new(),
            reads: Vec::new(),
            waivers: Waivers::new(machine, ignored)?,
            changes: Changes::default(),
            arguments: Arguments::default(),
            stray: None,
            writers: Writers::default(),
            event: 0,
        })
    }

    /// Begins a scenario.
    pub fn start(&mut self) {
        self.calls.start();
        self.changes.start();
        self.arguments.start();
        self.stray = None;
        self.event = 0;
    }

    /// Accounts for one event, after which the suite observed `out`.
    #[inline]
    pub fn after_event(&mut self, machine: &mut Machine, out: &Observations) {
        self.journal.clear();
        self.reads.clear();
        machine.take_effects(&mut self.journal);
        self.calls.next_event();
        let mut has_changes = false;
        for effect in &self.journal {
            match *effect {
                Effect::Written(_) => {}
                Effect::Changed(_) => has_changes = true,
                Effect::Read(ref bytes) => self.reads.push(bytes.clone()),
                Effect::Hook { address, count } => self.calls.add(machine, address, count),
                Effect::Strayed { pc, address, block } => {
                    let found = || strays::reason(machine, &self.waivers, pc, address, block);
                    self.stray = self.stray.take().or_else(found);
                }
                Effect::Called(call) => self.arguments.add(call),
            }
        }
        if has_changes || self.changes.are_open() {
            self.changes.add(
                machine,
                (&self.journal, &self.reads),
                out,
                &mut self.waivers,
                self.event,
            );
            // Our own reads are no observations.
            machine.take_effects(&mut self.journal);
        }
        self.event += 1;
    }

    /// The account of a scenario that was played to its end.
    ///
    /// To find who wrote an unobserved value, the machine is reset and `replay` is asked to apply
    /// the events again, each by its number. It says whether that event went well.
    pub fn close(
        &mut self,
        machine: &mut Machine,
        replay: impl FnMut(&mut Machine, usize) -> bool,
        frame_of: impl Fn(usize) -> usize,
    ) -> Account {
        let ran_code = machine.instructions_run() > 0;
        let mut reasons = self.arguments.reasons(machine, &self.waivers);
        reasons.extend(self.calls.reasons().chain(self.stray.take()));
        let missed = self.changes.finish(machine);
        let events = (self.event, replay);
        reasons.extend(
            self.writers
                .name(machine, missed, &mut self.waivers, events, frame_of),
        );
        Account {
            reasons,
            ran_code,
            stubs: self.calls.stubs(),
        }
    }
}
