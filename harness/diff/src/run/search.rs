//! Adds a search to the seeded scenarios.

use std::ops::ControlFlow::{Break, Continue};

use super::comparison::{Comparison, Tally};
use super::{Pair, schedule};
use crate::scenario::{Search, Searched};
use crate::side::Maker;
use crate::{Event, Options, Result};

impl<'a, E: Event> Comparison<'a, E> {
    /// Searches, up to the first scenario that fails.
    pub fn search(&self, pair: &mut Pair<'a, E>) -> Result<Tally<E>> {
        let Searched {
            mut tally,
            mut finds,
        } = match self.port {
            Maker::Local(_) => self.search_with(pair, false)?,
            // A port in another process is started for each scenario, so it gets only the finds.
            _ => self.search_alone()?,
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
            tally.add(self.play_all(&mut self.pair()?, finds, planned)?);
        }
        Ok(tally)
    }

    /// Searches the original with no port. Its tally fails only if the original faults.
    pub fn search_alone(&self) -> Result<Searched<E>> {
        let alone = Self {
            port: Maker::Mirror,
            ..self.clone()
        };
        match self.options.search {
            0 => Ok(Searched::default()),
            _ => alone.search_with(&mut alone.pair()?, true),
        }
    }

    fn search_with(&self, pair: &mut Pair<'a, E>, wants_finds: bool) -> Result<Searched<E>> {
        let (mut sum, searches) = (Searched::default(), Search::all(self.options));
        let (Some(generator), planned) = (self.generator, searches.len() as u64) else {
            return Ok(sum);
        };
        schedule::in_order(
            (searches, planned),
            &Options {
                progress: None,
                ..self.options.clone()
            },
            (pair, || self.pair()),
            |pair, search| search.run(pair, generator, wants_finds),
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
