//! Runs one input on both sides, and says whether it counts.
//!
//! An input that C forbids, such as a wild index or a division by zero, proves nothing either way.

use rand::RngExt;

use super::Search;
use crate::code::Seen;
use crate::trial::{Cell, Difference, End, Input, Origin, Shown, What, slot};

/// How many times the original's steps the rebuilt code may take, at first and on a second try.
const SLOWER: [u64; 2] = [16, 256];
/// The fewest steps after which code is said not to end.
const ENDLESS: u64 = 500_000;
const MAX_STRAYED: usize = 32;

pub(super) enum Outcome {
    Agrees,
    Invalid,
    Differs(Difference),
}

impl Search<'_> {
    fn run(&mut self, index: usize, limit: u64) {
        const OVERHEAD: u64 = 40;
        let junk = self.trial.source.input.modes.junk;
        self.trial.run(
            index % 2,
            if index == 2 { !junk } else { junk },
            limit,
            &mut self.traces[index],
        );
        self.work += self.traces[index].steps + OVERHEAD;
    }

    pub(super) fn evaluate(&mut self, input: Input) -> Outcome {
        self.work += input.cells.len() as u64;
        self.trial.source.load(input);
        self.trial.begin();
        self.traces[1].end = End::Returned;
        self.traces[1].stray = None;
        self.run(0, self.trial.limit);
        let outcome = match self.traces[0].end {
            ref end if end.is_valid() => self.run_rebuilt(),
            End::Null(origin) if origin != Origin::NONE => self.run_rebuilt(),
            _ => self.fail(0),
        };
        self.trial.source.learn();
        self.endless += u64::from(self.traces[0].is_cut);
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

    /// Whether `side` looked at the input before relying on it, so that its value is one to expect.
    fn is_expected(&self, origin: Origin, side: usize) -> bool {
        origin
            .cell()
            .is_none_or(|cell| self.trial.source.input.cells[cell].tested[side])
    }

    fn run_rebuilt(&mut self) -> Outcome {
        let limit = |slower: u64, steps: u64| (steps + 200) * slower;
        self.run(1, limit(SLOWER[0], self.traces[0].steps));
        // An optimiser may turn a loop into a formula, so only a short one must end soon.
        let is_short = |it: &Cell| {
            !it.seen.contains(Seen::COMPARED)
                || (it.value as i32).unsigned_abs() <= 64
                || it.size < 4
                || slot(it.value).is_some()
        };
        let must_end = self.traces[0].end == End::Returned
            && self.trial.source.input.cells.iter().all(is_short);
        if matches!(self.traces[1].end, End::Endless(_)) && must_end {
            self.run(1, limit(SLOWER[1], self.traces[0].steps).max(ENDLESS));
        }
        let [original, rebuilt, _] = &self.traces;
        let is_fault_an_effect = match (&original.end, &rebuilt.end) {
            (End::Null(origin), end) if end.is_valid() && self.is_expected(*origin, 1) => true,
            (End::Null(_), _) => return self.fail(0),
            (_, End::Null(origin) | End::DividedByZero(origin)) => self.is_expected(*origin, 0),
            (_, End::Far(origin) | End::Misaligned(origin)) => *origin == Origin::NONE,
            (_, End::Endless(_)) => must_end,
            (_, end) => end.is_valid(),
        };
        if self.has_forbidden_alias() {
            return Outcome::Invalid;
        }
        let mut found = self.judge.compare(&self.trial, [original, rebuilt], 1);
        if !is_fault_an_effect {
            found.retain(|it| it.event < rebuilt.events.len());
        }
        if !found.is_empty()
            && (original.stray.is_some() || rebuilt.stray.is_some() && original.is_vague)
        {
            if self.strayed.len() < MAX_STRAYED {
                self.strayed.push(self.trial.source.input.clone());
            }
            return Outcome::Invalid;
        }
        if !found.is_empty()
            && self.avoids_overflow
            && (original.has_overflow || rebuilt.has_overflow)
        {
            return Outcome::Invalid;
        }
        let is_stable = found.is_empty() || self.drop_unstable(&mut found);
        match (found.iter().find(|it| it.doubt.is_none()), found.first()) {
            (Some(difference), _) => return Outcome::Differs(*difference),
            (_, Some(doubt)) if self.doubt.is_none() => {
                self.doubt = Some((self.trial.source.input.clone(), *doubt))
            }
            _ => (),
        }
        match (is_fault_an_effect, is_stable) {
            (true, true) => Outcome::Agrees,
            (true, false) => Outcome::Invalid,
            (false, _) => self.fail(1),
        }
    }

    /// Drops the differences in what the original itself leaves to chance, such as padding. Gives
    /// whether its course is the same with other junk.
    fn drop_unstable(&mut self, found: &mut Vec<Difference>) -> bool {
        self.run(2, self.trial.limit);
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

    /// The last input, with the value that spoiled it changed.
    pub(super) fn repair(&mut self, kept: Origin) -> Option<Input> {
        let [original, rebuilt, _] = &self.traces;
        let stray = original.stray.or(rebuilt.stray).map(|it| End::Far(it.1));
        let end = [&original.end, &rebuilt.end]
            .into_iter()
            .find(|it| !it.is_valid())
            .cloned()
            .or(stray)?;
        let source = &mut self.trial.source;
        let (End::Null(origin)
        | End::Wild(origin)
        | End::Unrelated(origin, _)
        | End::DividedByZero(origin)
        | End::Far(origin)
        | End::Misaligned(origin)
        | End::Endless(origin)) = end
        else {
            return None;
        };
        let cell = source.input.cells[origin.cell().filter(|it| Some(*it) != kept.cell())?];
        let (old, is_pointer) = (
            origin.get(&source.input.cells),
            slot(cell.value).is_some() && source.seen(&cell).contains(Seen::POINTER),
        );
        let value = match end {
            End::Null(_) | End::Wild(_) => source.new_object() as i64,
            End::Unrelated(_, address) => address.into(),
            End::DividedByZero(_) => self.random.random_range(1..9),
            End::Misaligned(_) => old & !15,
            // A list that goes on and on.
            _ if is_pointer => 0,
            _ => {
                source.teach(&cell, Seen::SMALL);
                if (0..5).contains(&old) && self.random.random_ratio(2, 3) {
                    return None;
                }
                self.random.random_range(0..3)
            }
        };
        let mut input = source.input.clone();
        origin.set(&mut input.cells, value);
        (value != old).then_some(input)
    }
}
