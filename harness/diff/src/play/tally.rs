//! Adds up scenarios.

use std::mem::take;

use super::{Case, Pair, Played, Watcher};
use crate::side::Findings;
use crate::{Event, Result, SearchCount};

/// The sum of the scenarios played so far.
pub(crate) struct Tally<E> {
    pub runs: u64,
    /// Its failure or interruption, if any, is that of the last scenario.
    pub played: Played,
    /// The scenarios from a search, which count in neither `runs` nor `played`.
    pub searched: SearchCount,
    pub findings: Findings,
    /// The last scenario, if it failed.
    pub failed: Option<Case<E>>,
}

impl<E> Default for Tally<E> {
    fn default() -> Self {
        Self {
            runs: 0,
            played: Played::default(),
            searched: SearchCount::default(),
            findings: Findings::default(),
            failed: None,
        }
    }
}

impl<E: Event> Tally<E> {
    /// Plays one case.
    pub fn play(pair: &mut Pair<E>, case: Case<E>, watcher: &mut impl Watcher<E>) -> Result<Self> {
        let (mut played, mut findings) = pair.play_in_full(&case, watcher)?;
        let mut runs = (played.failure.is_some() || !played.interrupted).into();
        let mut searched = SearchCount::default();
        if case.source.is_none() {
            (searched.scenarios, searched.frames) = (take(&mut runs), take(&mut played.frames));
            played.values = 0;
            findings.stats.clear();
        }
        Ok(Self {
            runs,
            searched,
            findings,
            failed: played.failure.is_some().then_some(case),
            played,
        })
    }

    pub fn add(&mut self, next: Self) {
        self.runs += next.runs;
        self.searched.add(next.searched);
        self.played = Played {
            frames: self.played.frames + next.played.frames,
            values: self.played.values + next.played.values,
            declined: self.played.declined.or(next.played.declined),
            ..next.played
        };
        self.findings.add(next.findings);
        self.failed = next.failed;
    }
}
