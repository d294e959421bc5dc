//! Searches again from where two similar builds differ.
//!
//! Reaching a changed instruction or its edge is not enough, since what follows may hide the
//! difference. So each such event gets a small search of its own, which keeps only inputs that
//! have the event, and covers the rest of the function again.

use std::mem::take;

use super::{Search, Stop, WORK_PER_EFFORT};
use crate::code::Focus;
use crate::trial::{Hit, Input};

const MAX_EVENTS: usize = 16;
/// Each event runs at least once, which for a long function may be more than all of their shares.
const MAX_SHARES: u64 = 4;
const MAX_LEADS: usize = 6;

impl Search<'_> {
    /// The present round's part of the effort. It is more where the sides have surely differed.
    pub(super) fn share(&self) -> u64 {
        match self.event {
            Some((_, hit)) if hit.intersects(Hit::PARTED | Hit::UNLIKE) => self.effort / 3,
            Some(_) => self.effort / 8,
            None => self.effort,
        }
    }

    /// The events that have been seen, those first that most likely hide something.
    fn events(&self) -> Vec<(usize, Hit)> {
        let edges = Hit::EQUAL | Hit::JUST_BELOW | Hit::JUST_ABOVE;
        let ops = || self.trial.codes.iter().flat_map(|it| &it.function.ops);
        let kinds = [
            (None, Hit::PARTED),
            (Some(Focus::Changed), edges),
            (Some(Focus::Changed), Hit::BUSY),
            (Some(Focus::After), edges),
        ];
        let each = kinds.into_iter().flat_map(|(focus, wanted)| {
            let all = ops().zip(&self.seen).enumerate();
            all.filter(move |(_, (op, _))| focus.is_none_or(|it| it == op.focus))
                .flat_map(move |(number, (_, seen))| {
                    (*seen & wanted).iter().map(move |it| (number, it))
                })
                .take(MAX_EVENTS / 2)
        });
        each.take(MAX_EVENTS).collect()
    }

    /// An input on which the sides differ, if one is found.
    pub(super) fn focus(&mut self) -> Option<Input> {
        let events = self.events();
        let (entries, done, steered) =
            (take(&mut self.entries), self.done, take(&mut self.steered));
        let mut all = [take(&mut self.seen), take(&mut self.covered)];
        let last_work = self
            .work
            .saturating_add(self.effort.saturating_mul(MAX_SHARES * WORK_PER_EFFORT));
        let found = events.into_iter().find_map(|event| {
            let has_event = entries.iter().filter(|it| {
                it.events
                    .iter()
                    .any(|it| it.0 == event.0 && it.1.contains(event.1))
            });
            let first = has_event.rev().take(32).map(|it| it.input.clone());
            (self.work <= last_work).then(|| self.search_from(event, first.collect(), &mut all))?
        });
        // Each of these searches may add a lead that goes further still.
        let found = found.or_else(|| {
            (0..MAX_LEADS).find_map(|_| {
                let (event, input) = self.leads.furthest.pop()?;
                self.search_from(event, vec![input], &mut all)
            })
        });
        (self.entries, self.done, self.steered) = (entries, done, steered);
        ([self.seen, self.covered], self.event) = (all, None);
        found
    }

    /// One event's search. What it sees and covers is added to `all`.
    fn search_from(
        &mut self,
        event: (usize, Hit),
        first: Vec<Input>,
        all: &mut [Vec<Hit>; 2],
    ) -> Option<Input> {
        (self.event, self.done) = (Some(event), 0);
        self.budget = self
            .work
            .saturating_add(self.share().saturating_mul(WORK_PER_EFFORT));
        let outcome = self.round(first);
        for (all, own) in all.iter_mut().zip([&mut self.seen, &mut self.covered]) {
            all.resize(all.len().max(own.len()), Hit::empty());
            all.iter_mut()
                .zip(take(own))
                .for_each(|(all, hit)| *all |= hit);
        }
        self.entries.clear();
        self.cheapest.clear();
        self.steered.clear();
        match outcome {
            Err(Stop::Differs(input)) => Some(input),
            _ => None,
        }
    }
}
