//! Runs one input on both sides, and says whether it counts.
//!
//! An input that C forbids, such as a wild index or a division by zero, proves nothing either way.

use super::Search;
use crate::code::Seen;
use crate::trial::{
    Difference, Doubt, End, FIRST_LIMIT, Input, Modes, Origin, Shown, Trace, What, slot,
};

/// How many times the original's steps the rebuilt code may take, at first and on a second try.
const SLOWER: [u64; 2] = [16, 256];
/// The fewest steps after which code is said not to end.
const ENDLESS: u64 = 500_000;
const MAX_STRAYED: usize = 32;
const MANY_CALLS: usize = 32;

pub(super) enum Outcome {
    Agrees,
    Invalid,
    Differs(Difference),
}

impl Search<'_> {
    fn run(&mut self, index: usize, junk: u8, limit: u64) {
        const OVERHEAD: u64 = 40;
        self.trial
            .run(index % 2, junk, limit, &mut self.traces[index]);
        self.work += self.traces[index].steps + OVERHEAD;
    }

    /// Does `work` with runs that note what a difference is examined by.
    pub(super) fn watch<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let was_watchful = std::mem::replace(&mut self.trial.is_watchful, true);
        let outcome = work(self);
        self.trial.is_watchful = was_watchful;
        outcome
    }

    /// How far a local reaches shows only on both sides together, so they first run up to the call.
    fn find_reaches(&mut self, input: Input) -> Input {
        self.trial.reaches.clear();
        let Modes {
            junk, overwrite, ..
        } = input.modes;
        let Some(overwrite) = overwrite else {
            return input;
        };
        self.trial.source.load(input);
        self.trial.begin();
        self.trial.most_events = usize::from(overwrite.event) + 1;
        self.run(0, junk, self.trial.limit);
        self.run(1, junk, (self.traces[0].steps + 200) * SLOWER[0]);
        self.trial.most_events = usize::MAX;
        self.trial.reaches = overwrite.reaches([&self.traces[0], &self.traces[1]]);
        self.trial.source.input.clone()
    }

    pub(super) fn evaluate(&mut self, input: Input) -> Outcome {
        self.work += input.cells.len() as u64;
        let input = self.find_reaches(input);
        self.trial.source.load(input);
        self.trial.begin();
        self.traces[1].end = End::Returned;
        self.traces[1].stray = None;
        let junk = self.trial.source.input.modes.junk;
        self.run(0, junk, self.trial.limit);
        let outcome = match self.traces[0].end {
            ref end if end.is_valid() => self.run_rebuilt(),
            End::Null(origin) if origin != Origin::NONE => self.run_rebuilt(),
            End::Wild(_) | End::Unrelated(..) => self.fail(0),
            End::Endless(_)
                if self.trial.limit > FIRST_LIMIT && self.traces[0].events.len() >= MANY_CALLS =>
            {
                self.run_to_last_call()
            }
            // A callee need not return, so what comes before a call counts whatever follows it.
            _ if self.traces[0].events.is_empty() || self.trial.partners.is_empty() => self.fail(0),
            _ => {
                self.trial.most_events = self.traces[0].events.len();
                let outcome = self.run_rebuilt();
                self.trial.most_events = usize::MAX;
                outcome
            }
        };
        self.trial.source.learn();
        self.endless += u64::from(self.traces[0].is_cut);
        let is_avoiding = self.avoids_overflow || self.avoids_collisions;
        match outcome {
            Outcome::Differs(_) if is_avoiding && !self.trial.is_watchful => {
                self.watch(|it| it.evaluate(it.trial.source.input.clone()))
            }
            outcome => outcome,
        }
    }

    /// A game's main loop never ends, so its trials count as far as their last call.
    fn run_to_last_call(&mut self) -> Outcome {
        let end = self.traces[0].end.clone();
        self.trial.most_events = self.traces[0].events.len();
        self.trial.begin();
        self.run(0, self.trial.source.input.modes.junk, self.trial.limit);
        let outcome = self.run_rebuilt();
        self.trial.most_events = usize::MAX;
        // A repair may yet make it end.
        if let Outcome::Agrees = outcome {
            (self.traces[0].end, self.endless) = (end, self.endless + 1);
        }
        outcome
    }

    fn fail(&mut self, side: usize) -> Outcome {
        let trace = &self.traces[side];
        self.endless += u64::from(matches!(trace.end, End::Endless(_)));
        // Any input that is not yet known to be a pointer ends so once.
        if !matches!(trace.end, End::Wild(_)) && self.failures.len() < 64 {
            let pc = if let End::Endless(_) = trace.end {
                0
            } else {
                trace.pc
            };
            *self
                .failures
                .entry((trace.end.to_string(), side, pc))
                .or_default() += 1;
        }
        Outcome::Invalid
    }

    fn run_rebuilt(&mut self) -> Outcome {
        let limit = |slower: u64, steps: u64| (steps + 200) * slower;
        let junk = self.trial.source.input.modes.junk;
        self.run(1, junk, limit(SLOWER[0], self.traces[0].steps));
        if matches!(self.traces[1].end, End::Endless(_)) && self.must_end() {
            self.run(1, junk, limit(SLOWER[1], self.traces[0].steps).max(ENDLESS));
        }
        let [original, rebuilt, _] = &self.traces;
        let is_end_an_effect = self.is_end_an_effect();
        if self.has_forbidden_alias() {
            return Outcome::Invalid;
        }
        let mut found = self.judge.compare(&self.trial, [original, rebuilt], 1);
        if !is_end_an_effect {
            let has_event =
                |trace: &Trace, event| trace.end == End::Returned || event < trace.events.len();
            found.retain(|it| has_event(original, it.event) && has_event(rebuilt, it.event));
        }
        let stray = (original.stray).or(rebuilt.stray.filter(|_| original.is_vague));
        if let Some((events, _)) = stray.filter(|_| !found.is_empty()) {
            // A check of the index may have called a function that never returns.
            found.retain(|it| it.event < events);
            if found.is_empty() {
                if self.strayed.len() < MAX_STRAYED {
                    self.strayed.push(self.trial.source.input.clone());
                }
                return Outcome::Invalid;
            }
        }
        let overflows = self.avoids_overflow && original.may_differ_by_overflow(rebuilt);
        if !found.is_empty() && (overflows || self.avoids_collisions && self.collision().is_some())
        {
            return Outcome::Invalid;
        }
        let mut is_stable = true;
        // A test of an unset local may go one way for a byte and for its inverse.
        for other in [!junk, u8::from(junk == 0)] {
            is_stable &= found.is_empty() || self.drop_unstable(&mut found, other);
        }
        let overwrite = self.trial.source.input.modes.overwrite;
        if let Some(bold) = overwrite.filter(|it| it.is_bold) {
            for later in found.iter_mut().filter(|it| it.event > bold.event.into()) {
                later.doubt.get_or_insert(Doubt::Overwrite);
            }
            // The difference may not need it.
            if !found.is_empty() {
                let mut input = self.trial.source.input.clone();
                input.modes.overwrite = None;
                self.leads.waiting.push(input);
            }
        }
        match (found.iter().find(|it| it.doubt.is_none()), found.first()) {
            (Some(difference), _) => return Outcome::Differs(*difference),
            (_, Some(doubt)) if self.doubt.is_none() => {
                self.doubt = Some((self.trial.source.input.clone(), *doubt))
            }
            _ => (),
        }
        match (is_end_an_effect, is_stable) {
            (true, true) => Outcome::Agrees,
            (true, false) => Outcome::Invalid,
            (false, _) => self.fail(usize::from(self.traces[0].end.is_valid())),
        }
    }

    /// Drops the differences in what the original itself leaves to chance, such as padding. Gives
    /// whether its course is the same with other junk.
    fn drop_unstable(&mut self, found: &mut Vec<Difference>, other: u8) -> bool {
        let most_events = std::mem::replace(&mut self.trial.most_events, usize::MAX);
        self.run(2, other, self.trial.limit);
        self.trial.most_events = most_events;
        let unstable = self
            .judge
            .compare(&self.trial, [&self.traces[0], &self.traces[2]], 0);
        let junk = u128::from_ne_bytes([self.trial.source.input.modes.junk; 16]);
        let changed = |it: &Difference| match it.shown {
            [Shown::Number { bits: a, .. }, Shown::Number { bits: b, .. }] => Some((a, a ^ b)),
            _ => None,
        };
        let hides = |loose: &Difference, it: &Difference| match (changed(loose), changed(it)) {
            _ if loose.what == What::Course => it.event >= loose.event,
            _ if (loose.event, loose.what) != (it.event, it.what) => false,
            // Junk that is only copied leaves the bits beside it to be compared.
            (Some((value, loose)), Some((_, bits)))
                if (value ^ junk) & loose & 0xffff_ffff == 0 =>
            {
                bits & !loose == 0
            }
            _ => true,
        };
        found.retain(|it| !unstable.iter().any(|loose| hides(loose, it)));
        !unstable.iter().any(|it| it.what == What::Course)
    }

    /// Whether a pointer that the user calls distinct shares its object.
    fn has_forbidden_alias(&self) -> bool {
        let (source, rules) = (&self.trial.source, self.trial.source.names.rules);
        let pointers = || {
            source
                .input
                .cells
                .iter()
                .enumerate()
                .filter(|it| it.1.read != 0)
        };
        let is_listed = |cell: usize| {
            let name = source.names.of(cell);
            rules.distinct.iter().any(|it| {
                it == "*" || name.is_some_and(|name| *it == name.typed || *it == name.raw)
            })
        };
        !rules.distinct.is_empty()
            && pointers()
                .filter(|it| is_listed(it.0))
                .any(|(index, cell)| match slot(cell.value) {
                    Some(own) => pointers()
                        .any(|(other, cell)| other != index && slot(cell.value) == Some(own)),
                    None => {
                        source.seen(cell).contains(Seen::POINTER)
                            && self.trial.pair.home(cell.value as u32).is_some()
                    }
                })
    }
}
