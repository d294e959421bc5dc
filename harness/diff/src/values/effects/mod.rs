//! Accounts for all that the original does: each change to memory is observed or waived, each
//! hooked call is compared or waived, and its arguments reach it. What is left is a [`Reason`].

mod arguments;
mod calls;
mod changes;
mod cover;
mod doubts;
mod event;
mod misses;
mod parts;
mod place;
mod registers;
mod replaced;
mod samples;
mod strays;
mod votes;
mod waivers;
mod writers;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use shakedown_machine::{Call, Coverage, Effect, Journal, Machine};

use self::arguments::{Arguments, TOO_FEW};
pub(crate) use self::calls::Calls;
use self::changes::Changes;
pub(crate) use self::doubts::Doubt;
use self::doubts::Doubts;
use self::event::{Applied, Found};
use self::registers::Registers;
use self::samples::Samples;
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
    /// The variables with no first value that a search saw read, and whether each ever had one.
    #[serde(skip)]
    pub variables: BTreeMap<String, bool>,
}

impl Account {
    pub fn add(&mut self, next: Self) {
        Reason::merge(&mut self.reasons, next.reasons);
        self.ran_code |= next.ran_code;
        self.stubs.extend(next.stubs);
        for (name, is_set) in next.variables {
            *self.variables.entry(name).or_default() |= is_set;
        }
    }

    pub fn unset(&self) -> BTreeSet<String> {
        let unset = self.variables.iter().filter(|(_, is_set)| !**is_set);
        unset.map(|(name, _)| name.clone()).collect()
    }
}

/// Keeps the account of one machine.
pub(crate) struct Accountant {
    pub calls: Calls,
    journal: Journal,
    waivers: Waivers,
    samples: Samples,
    doubts: Doubts,
    arguments: Arguments,
    registers: Registers,
    writers: Writers,
    scenario: Scenario,
}

/// What starts afresh with each scenario.
#[derive(Default)]
struct Scenario {
    /// The number of its next event.
    event: usize,
    changes: Changes,
    /// How the last event that changed anything was sampled.
    way: Option<usize>,
    /// The ways in which the suite has called functions.
    called: Vec<Call>,
    /// Whether it has read a coprocessor's register after a call.
    reads_coprocessor: bool,
    /// The first read outside a block, or past the arguments.
    stray: Option<Reason>,
}

impl Accountant {
    /// `ignored` are the names, patterns and ranges that the user waives.
    pub fn new(machine: &mut Machine, ignored: &[String]) -> Result<Self> {
        machine.ledger().start();
        let without_remark = |text| str::split(text, " #").next().unwrap_or(text).trim();
        let ignored = ignored.iter().map(String::as_str).map(without_remark);
        Ok(Self {
            calls: Calls::new(machine, ignored.clone()),
            journal: Journal::default(),
            waivers: Waivers::new(machine, ignored)?,
            samples: Samples::default(),
            doubts: Doubts::default(),
            arguments: Arguments::default(),
            registers: Registers::default(),
            writers: Writers::default(),
            scenario: Scenario::default(),
        })
    }

    /// Begins a scenario, which may be one of the many that a search tries.
    pub fn start(&mut self, is_searched: bool) {
        self.calls.start();
        self.doubts.start(is_searched);
        self.scenario = Scenario::default();
    }

    /// Accounts for one event, after which the suite observed `out`.
    #[inline]
    pub fn after_event(&mut self, machine: &mut Machine, out: &Observations) {
        machine.ledger().take(&mut self.journal);
        self.doubts.apply_proofs(&mut self.journal);
        self.calls.next_event();
        let (scenario, mut reads_coprocessor, mut function) = (&mut self.scenario, false, 0);
        let (mut has_changes, mut has_stores, mut overwrites) = (false, false, false);
        let (mut reads, mut reads_before) = (0, 0);
        for effect in &self.journal.effects {
            match *effect {
                Effect::Written(_) => overwrites |= has_changes,
                Effect::Changed(_) | Effect::Flipped(_) => {
                    (has_changes, reads_before) = (true, reads)
                }
                Effect::Stored { .. } => has_stores = true,
                Effect::Read(_) => reads += 1,
                Effect::Hook { hooked, count } => self.calls.add(machine, hooked, count),
                Effect::Strayed { pc, address, block } => {
                    let found = || strays::reason(machine, &self.waivers, pc, address, block);
                    scenario.stray = scenario.stray.take().or_else(found);
                }
                Effect::ReadUnpassed => {
                    let found = || arguments::reason(machine, &self.waivers, function, TOO_FEW);
                    scenario.stray = scenario.stray.take().or_else(found);
                }
                Effect::CoprocessorRead => reads_coprocessor = true,
                Effect::Called(call) => {
                    (reads_coprocessor, function) = (false, call.address);
                    if !scenario.called.contains(&call) {
                        scenario.called.push(call);
                    }
                }
            }
        }
        scenario.reads_coprocessor |= reads_coprocessor;
        let number = scenario.event;
        scenario.event += 1;
        if !(has_changes || has_stores || scenario.changes.are_open()) {
            return;
        }
        let way = *scenario.way.insert(self.samples.find(machine, out));
        let mut is_settled = !(overwrites || scenario.changes.are_open());
        if is_settled && has_changes {
            let mut is_covered = self.samples.cover(way, &self.journal.reads[reads_before..]);
            is_settled = (self.journal.flips.iter()).all(|(line, flips)| is_covered(*line, flips));
            if !is_settled {
                self.journal
                    .spell_out(|line, flips| !is_covered(line, flips));
            }
        } else {
            self.journal.spell_out(|_, _| true);
        }
        let event = &mut Applied {
            number,
            machine,
            out,
            journal: &self.journal,
            reads: &self.journal.reads,
            sampled: self.samples.way(way),
            waivers: &mut self.waivers,
            found: Found::default(),
        };
        if !is_settled {
            scenario.changes.add(event, overwrites);
        }
        scenario.changes.end_event(event);
        if has_stores {
            self.doubts.add(event);
        }
    }

    /// The reasons that lie in the code that `ran`.
    pub fn code_reasons(&self, machine: &Machine, ran: &Coverage) -> Vec<Reason> {
        replaced::reasons(machine, &self.waivers, ran)
    }

    /// The stores of the scenario that may be effects, if they set their bits.
    pub fn take_doubts(&mut self) -> Vec<Doubt> {
        self.doubts.take()
    }

    /// From now on, a store to these bits of these bytes is a change.
    pub fn set_proven(&mut self, proven: &[(u32, u8)]) {
        self.doubts.set_proven(proven);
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
        let (scenario, waivers) = (std::mem::take(&mut self.scenario), &mut self.waivers);
        let ran_code = machine.inspect().instructions_run() > 0;
        let mut reasons = self.arguments.reasons(machine, &scenario.called, waivers);
        if !scenario.reads_coprocessor {
            reasons.extend(self.registers.reasons(machine, &scenario.called, waivers));
        }
        reasons.extend(self.calls.reasons().chain(scenario.stray));
        let compared = scenario.way.map(|way| &*self.samples.way(way).compared);
        let missed = (scenario.changes).finish(machine, compared.unwrap_or_default());
        let events = (scenario.event, replay);
        reasons.extend(
            self.writers
                .name(machine, missed, waivers, events, frame_of),
        );
        Account {
            reasons,
            ran_code,
            stubs: self.calls.stubs(),
            ..Account::default()
        }
    }
}
