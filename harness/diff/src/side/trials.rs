//! Plays a scenario again to learn which bits its doubtful stores set, and accounts for those.

use shakedown_machine::{Machine, Observer};

use super::emulated::Emulated;
use crate::panic::catch;
use crate::values::Doubt;
use crate::{Observations, Reason, Scenario, Suite};

/// With other bits in memory a call may never end. It gets as many steps as the whole scenario
/// took, and so many more.
const SPARE_STEPS: u64 = 1 << 20;

/// Some effects are noted only under an observer. This one does nothing else.
pub(crate) struct Auditor;

impl Observer for Auditor {}

impl<S: Suite> Emulated<'_, S> {
    /// The reasons that the `doubts` about `scenario` turn out to be. It took so many `steps`.
    pub(super) fn try_doubts(
        &mut self,
        scenario: &Scenario<S::Event>,
        doubts: &[Doubt],
        steps: u64,
    ) -> Vec<Reason> {
        let mut proven = Vec::new();
        if let Some(twin) = self.twin() {
            twin.machine.set_limit(steps.saturating_add(SPARE_STEPS));
            (doubts.iter()).for_each(|doubt| proven.extend(twin.bits_set(scenario, doubt)));
        }
        if proven.is_empty() {
            return Vec::new();
        }
        let observer = self.machine.tracing().stop_observing();
        self.machine.tracing().observe(Box::new(Auditor));
        self.machine.reset();
        self.accountant.start(false);
        self.accountant.set_proven(&proven);
        let (mut guest, mut out) = (self.start.clone(), Observations::default());
        let is_played = scenario.events().iter().all(|event| {
            out.clear();
            let outcome = (self.suite).apply(&mut guest, &mut self.machine, event, &mut out);
            self.accountant.after_event(&mut self.machine, &out);
            outcome.is_ok()
        });
        self.accountant.set_proven(&[]);
        self.machine.tracing().stop_observing();
        observer
            .into_iter()
            .for_each(|it| self.machine.tracing().observe(it));
        match is_played {
            true => self.close_account(scenario).reasons,
            false => Vec::new(),
        }
    }

    /// The bytes and bits of `doubt` that the original sets. An event that fails shows nothing.
    fn bits_set(&mut self, scenario: &Scenario<S::Event>, doubt: &Doubt) -> Vec<(u32, u8)> {
        let (mut guest, mut out) = (self.start.clone(), Observations::default());
        let (mut found, needed) = (Vec::new(), doubt.keys().last().map_or(0, |last| last + 1));
        self.machine.reset();
        for (number, event) in scenario.events()[..needed].iter().enumerate() {
            let bytes = Vec::from_iter(doubt.get(&number).cloned().unwrap_or_default());
            let apply = |machine: &mut Machine| {
                out.clear();
                catch(|| self.suite.apply(&mut guest, machine, event, &mut out))
            };
            let (Ok(()), bits) = self.machine.ledger().with_inverted(&bytes, apply) else {
                break;
            };
            found.extend(bytes.iter().map(|byte| byte.0).zip(bits));
        }
        found.retain(|byte| byte.1 != 0);
        found
    }
}
