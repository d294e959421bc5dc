//! Two sides, and playing many scenarios on them.

use std::ops::ControlFlow::{Break, Continue};

use shakedown_machine::Model;

use super::schedule;
use crate::play::{Case, Pair, Tally};
use crate::scenario::Generator;
use crate::side::Maker;
use crate::suite::Rules;
use crate::{Event, Options, Result};

/// What is compared with what. Each thread makes a [`Pair`] of its own from it.
#[derive(Clone)]
pub(crate) struct Comparison<'a, E> {
    pub rules: &'a dyn Rules<E>,
    /// `None` if the original can play only the scenarios that it brings.
    pub generator: Option<&'a dyn Generator<E>>,
    pub original: Maker<'a, E>,
    pub port: Maker<'a, E>,
    pub model: Model,
    /// Whether the original has IEEE floats under any model, as the port then has to.
    pub is_ieee: bool,
    pub options: &'a Options,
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
        let theirs = if self.is_ieee { Model::Ieee } else { theirs };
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
