//! Two sides, and playing many scenarios on them.

use std::mem::take;
use std::ops::ControlFlow::{Break, Continue};

use shakedown_machine::Model;

use super::play::{Pair, Played, Watcher};
use super::schedule;
use crate::scenario::Case;
use crate::side::{Findings, Maker};
use crate::suite::{Generator, Rules};
use crate::{Event, Options, Result, SearchCount};

/// What is compared with what. Each thread makes a [`Pair`] of its own from it.
#[derive(Clone)]
pub(crate) struct Comparison<'a, E> {
    pub rules: &'a dyn Rules<E>,
    /// `None` if the original can play only the scenarios that it brings.
    pub generator: Option<&'a dyn Generator<E>>,
    pub original: Maker<'a, E>,
    pub port: Maker<'a, E>,
    pub model: Model,
    pub options: &'a Options,
}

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

impl<'a, E: Event> Comparison<'a, E> {
    pub fn pair(&self) -> Result<Pair<'a, E>> {
        self.pair_with([self.model; 2])
    }

    /// The same with no port.
    pub fn alone(&self) -> Self {
        let port = Maker::Mirror;
        Self {
            port,
            ..self.clone()
        }
    }

    /// With a float model for the original, and one for the port.
    pub fn pair_with(&self, [ours, theirs]: [Model; 2]) -> Result<Pair<'a, E>> {
        let original = self.original.make(ours, self.options)?;
        let port = self.port.make(theirs, self.options)?;
        Ok(Pair::new(original, port, self.rules, &self.options.cancel))
    }

    /// Plays the `planned` cases of a source on all threads, up to the first that fails. The
    /// calling thread works too, with `pair`.
    pub fn play_all(
        &self,
        pair: &mut Pair<'a, E>,
        source: impl Iterator<Item = impl FnOnce() -> Result<Case<E>> + Send> + Send,
        planned: u64,
    ) -> Result<Tally<E>> {
        self.play_all_watched(pair, source, planned, |_| ())
    }

    /// The same, and shows `look` the sum after each case.
    pub fn play_all_watched(
        &self,
        pair: &mut Pair<'a, E>,
        source: impl Iterator<Item = impl FnOnce() -> Result<Case<E>> + Send> + Send,
        planned: u64,
        mut look: impl FnMut(&Tally<E>) + Send,
    ) -> Result<Tally<E>> {
        let mut sum = Tally::default();
        schedule::in_order(
            (source, planned),
            self.options,
            (pair, || self.pair()),
            |pair, case| Tally::play(pair, case()?, &mut ()),
            |tally| {
                sum.add(tally);
                look(&sum);
                Ok(if sum.played.passed() {
                    Continue(())
                } else {
                    Break(())
                })
            },
        )?;
        Ok(sum)
    }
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
