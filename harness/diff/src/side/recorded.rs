//! A side that gives back what another one observed.

use serde::{Deserialize, Serialize};

use super::{Findings, Player};
use crate::values::{Account, Calls, Entry};
use crate::{Observations, Reason, Result, Scenario, Shape};

/// The most numbers that the layouts of one scenario may have together.
const MAX_NUMBERS: usize = 1 << 26;

/// Each distinct list of observations: name, shape and, for a list, length.
pub(crate) type Layouts = Vec<Vec<(String, Shape, Option<usize>)>>;

/// What each event observed, as a change from the last observation with its layout. Most numbers
/// are as the last event left them, so this takes little room.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Changes {
    /// For each event, the index of its layout and how many numbers changed.
    steps: Vec<(usize, usize)>,
    /// For each change, the index of the number in its layout.
    places: Vec<usize>,
    /// For each change, the old bits XORed with the new.
    flips: Vec<u64>,
}

/// Collects what a side observes in one scenario.
#[derive(Default)]
pub(crate) struct Observed {
    /// Each layout, with its last numbers.
    seen: Vec<(Vec<Entry>, Vec<u64>)>,
    changes: Changes,
}

impl Observed {
    pub fn push(&mut self, now: &Observations) {
        let (Self { seen, changes }, entries) = (self, now.entries());
        let known = seen.iter().position(|(known, _)| known == entries);
        let layout = known.unwrap_or_else(|| {
            seen.push((entries.to_vec(), vec![0; now.bits().len()]));
            seen.len() - 1
        });
        let before = changes.places.len();
        for (place, (last, &now)) in seen[layout].1.iter_mut().zip(now.bits()).enumerate() {
            if *last != now {
                changes.places.push(place);
                changes.flips.push(std::mem::replace(last, now) ^ now);
            }
        }
        changes.steps.push((layout, changes.places.len() - before));
    }

    /// How many numbers its layouts have together.
    pub fn numbers(&self) -> usize {
        self.seen.iter().map(|(_, bits)| bits.len()).sum()
    }

    /// What a file keeps of it, unless it is too large to be read again.
    pub fn into_parts(self) -> Option<(Layouts, Changes)> {
        let describe = |entry: &Entry| (entry.name.to_string(), entry.item(), entry.length);
        let layouts = self
            .seen
            .iter()
            .map(|(entries, _)| entries.iter().map(describe).collect());
        (self.numbers() <= MAX_NUMBERS).then(|| (layouts.collect(), self.changes))
    }
}

/// One scenario's observations, played back.
#[derive(Clone)]
pub(crate) struct Recorded<E> {
    opening: Option<E>,
    layouts: Vec<Observations>,
    changes: Changes,
    /// How many steps and changes have been applied.
    applied: (usize, usize),
    account: Account,
    /// `None` in version 1, which keeps none.
    calls: Option<Calls>,
}

impl<E> Default for Recorded<E> {
    fn default() -> Self {
        Self {
            opening: None,
            layouts: Vec::new(),
            changes: Changes::default(),
            applied: (0, 0),
            account: Account::default(),
            calls: None,
        }
    }
}

impl<E> Recorded<E> {
    /// `None` unless there is a step for each event, and each change lies within its layout.
    pub fn from_parts(layouts: Layouts, changes: Changes, events: usize) -> Option<Self> {
        let mut room = MAX_NUMBERS;
        let load = |layout: Vec<_>| {
            let load = |(name, item, length)| Entry::loaded(name, item, length);
            Observations::zeroed(layout.into_iter().map(load).collect(), room)
                .inspect(|layout| room -= layout.bits().len())
        };
        let layouts = layouts.into_iter().map(load).collect::<Option<Vec<_>>>()?;
        let mut places = &changes.places[..];
        let fits = |&(layout, count): &(usize, usize)| {
            let own = places.split_off(..count).zip(layouts.get(layout));
            own.is_some_and(|(own, layout)| own.iter().all(|&at| at < layout.bits().len()))
        };
        let fit = changes.steps.iter().all(fits)
            && places.is_empty()
            && (changes.steps.len(), changes.places.len()) == (events, changes.flips.len());
        fit.then_some(Self {
            layouts,
            changes,
            ..Self::default()
        })
    }

    /// Adds what the original did besides, if the file keeps that.
    pub fn with_effects(self, effects: Option<(Account, Calls)>) -> Self {
        let (account, calls) = effects.unzip();
        let account = account.unwrap_or(Account {
            ran_code: true,
            ..Account::default()
        });
        Self {
            account,
            calls,
            ..self
        }
    }

    pub fn with_opening(self, opening: Option<E>) -> Self {
        Self { opening, ..self }
    }
}

impl<E: Clone> Player<E> for Recorded<E> {
    fn opening(&self) -> Option<E> {
        self.opening.clone()
    }

    fn start(&mut self, _: &Scenario<E>) -> Result {
        self.applied = (0, 0);
        self.calls.iter_mut().for_each(Calls::rewind);
        self.layouts
            .iter_mut()
            .for_each(|layout| layout.bits_mut().fill(0));
        Ok(())
    }

    fn apply(&mut self, _: &E, _: &Observations) -> Result {
        let (step, start) = self.applied;
        let (layout, count) = self.changes.steps[step];
        let bits = self.layouts[layout].bits_mut();
        for change in start..start + count {
            bits[self.changes.places[change]] ^= self.changes.flips[change];
        }
        self.applied = (step + 1, start + count);
        self.calls.iter_mut().for_each(Calls::next_event);
        Ok(())
    }

    fn observed(&self) -> &Observations {
        &self.layouts[self.changes.steps[self.applied.0 - 1].0]
    }

    fn calls(&mut self, name: &str) -> Option<u64> {
        if self.calls.is_none() && !self.account.stubs.contains(name) {
            self.account.stubs.insert(name.into());
        }
        self.calls.as_mut()?.count(None, name)
    }

    fn take_findings(&mut self, _: &Scenario<E>) -> Findings {
        let mut account = self.account.clone();
        account
            .stubs
            .extend(self.calls.iter().flat_map(Calls::stubs));
        let unhooked = self.calls.iter().flat_map(Calls::reasons);
        Reason::merge(&mut account.reasons, unhooked.collect());
        Findings {
            account,
            ..Findings::default()
        }
    }
}
