//! Adds a search to the seeded scenarios.

use std::ops::ControlFlow::{Break, Continue};

use shakedown_machine::Coverage;

use super::comparison::Comparison;
use super::schedule;
use crate::play::{Pair, Tally, seeds};
use crate::scenario::Generator;
use crate::search::{Search, Searched};
use crate::side::Maker;
use crate::{Event, Options, Result};

impl<'a, E: Event> Comparison<'a, E> {
    /// Plays this shard's seeds and then, in the last shard, searches.
    pub fn run(&self, pair: &mut Pair<'a, E>, generator: &dyn Generator<E>) -> Result<Tally<E>> {
        let (first, own) = (self.first_seeds(), self.options);
        let starts_alike = (first.frames, first.shard) == (own.frames, own.shard);
        let (numbers, mut seeded) = (own.shard.range(own.runs), None);
        let keep_coverage = |sum: &Tally<E>| {
            if starts_alike && sum.runs == first.runs {
                seeded = Some(sum.findings.coverage.clone());
            }
        };
        let (seeds, planned) = (seeds(generator, own), numbers.end - numbers.start);
        let mut tally = self.play_all_watched(pair, seeds, planned, keep_coverage)?;
        if tally.played.passed() && own.shard.is_last() {
            tally.add(self.search(pair, seeded.as_ref())?);
        }
        Ok(tally)
    }

    /// Searches, up to the first scenario that fails.
    fn search(&self, pair: &mut Pair<'a, E>, seeded: Option<&Coverage>) -> Result<Tally<E>> {
        let Searched {
            mut tally,
            mut finds,
        } = match self.port {
            Maker::Local(_) => self.search_with(pair, seeded, false)?,
            // A port in another process is started for each scenario, so it gets only the finds.
            _ => self.search_alone(seeded)?,
        };
        if !matches!(self.port, Maker::Local(_)) {
            finds.extend(tally.failed.take());
            (tally.played.failure, tally.searched) = Default::default();
        }
        if tally.played.passed() && !finds.is_empty() {
            let (planned, finds) = (
                finds.len() as u64,
                finds.into_iter().map(|it| move || Ok(it)),
            );
            let mut played = self.play_all(&mut self.pair()?, finds, planned)?;
            for reason in &mut played.findings.account.reasons {
                reason.cause += " (found by search)";
            }
            tally.add(played);
        }
        Ok(tally)
    }

    /// Searches the original with no port. Its tally fails only if the original faults.
    pub fn search_alone(&self, seeded: Option<&Coverage>) -> Result<Searched<E>> {
        let alone = self.alone();
        match self.options.search {
            0 => Ok(Searched::default()),
            _ => alone.search_with(&mut alone.pair()?, seeded, true),
        }
    }

    /// The seeds that a search measures itself against, which are the same in every shard.
    fn first_seeds(&self) -> Options {
        let usual = Options::default();
        Options {
            runs: self.options.runs.min(usual.runs),
            frames: self.options.frames.min(usual.frames),
            shard: usual.shard,
            progress: None,
            ..self.options.clone()
        }
    }

    /// `seeded` is the coverage of the first seeds, if that is known.
    fn search_with(
        &self,
        pair: &mut Pair<'a, E>,
        seeded: Option<&Coverage>,
        wants_finds: bool,
    ) -> Result<Searched<E>> {
        let (mut sum, searches) = (Searched::default(), Search::all(self.options));
        let (Some(generator), planned @ 1..) = (self.generator, searches.len() as u64) else {
            return Ok(sum);
        };
        let options = &self.first_seeds();
        let seeded = match seeded {
            Some(known) => known.clone(),
            None => {
                let alone = Comparison {
                    options,
                    ..self.alone()
                };
                let seeds = seeds(generator, options);
                alone
                    .play_all(&mut alone.pair()?, seeds, options.runs)?
                    .findings
                    .coverage
            }
        };
        schedule::in_order(
            (searches, planned),
            options,
            (pair, || self.pair()),
            |pair, search| search.run(pair, generator, &seeded, wants_finds),
            |searched| {
                sum.tally.add(searched.tally);
                sum.finds.extend(searched.finds);
                Ok(match sum.tally.played.passed() {
                    true => Continue(()),
                    false => Break(()),
                })
            },
        )?;
        Ok(sum)
    }
}
