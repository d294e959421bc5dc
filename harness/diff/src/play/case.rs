//! A scenario that is ready to be played.
//!
//! A source is an iterator of closures that each make a [`Case`]. Threads take turns at the
//! iterator, so the work of drawing or unpacking belongs in the closure.

use std::path::PathBuf;

use crate::scenario::{Generator, Tape};
use crate::side::Recorded;
use crate::{Options, Result, Scenario, Source};

/// A scenario to play, and where it came from.
pub(crate) struct Case<E> {
    /// `None` if a search found it.
    pub source: Option<Source>,
    /// The choices that it was drawn from, if a search found it here.
    pub tape: Option<Tape>,
    pub scenario: Scenario<E>,
    /// Whether it is shorter than a seed's. It may then end before the event that observes what an
    /// earlier one changed, so what it leaves unobserved does not count.
    pub is_cut: bool,
    /// What the original observed, if the scenario is from a recording.
    pub recorded: Option<Recorded<E>>,
}

impl<E> Case<E> {
    pub fn new(source: Source, scenario: Scenario<E>) -> Self {
        Self {
            source: Some(source),
            ..Self::searched(scenario)
        }
    }

    pub fn searched(scenario: Scenario<E>) -> Self {
        Self {
            source: None,
            tape: None,
            is_cut: false,
            scenario,
            recorded: None,
        }
    }

    /// Its seed and its file, as a report has them.
    pub fn seed_and_file(&self) -> (Option<u64>, Option<PathBuf>) {
        match &self.source {
            Some(Source::Seed(seed)) => (Some(*seed), None),
            Some(Source::File(file)) => (None, Some(file.clone())),
            None => (None, None),
        }
    }

    pub fn drawn(generator: &dyn Generator<E>, seed: u64, frames: usize) -> Self {
        Self::new(
            Source::Seed(seed),
            Scenario::from_seed(generator, seed, frames),
        )
    }
}

/// The scenarios of this shard's seeds.
pub(crate) fn seeds<E>(
    generator: &dyn Generator<E>,
    options: &Options,
) -> impl Iterator<Item = impl FnOnce() -> Result<Case<E>> + Send> + Send {
    let (first, frames) = (options.seed, options.frames);
    let numbers = options.shard.range(options.runs);
    numbers
        .map(move |number| move || Ok(Case::drawn(generator, first.wrapping_add(number), frames)))
}
