//! What has run, and whether that is enough for `equal`.

use crate::build::Piece;
use crate::code::{Class, Flow, Focus, Op};
use crate::report::{Covered, Finding, Verdict};
use crate::search::{ENOUGH_COVERAGE, MIN_AGREED, Search};
use crate::trial::{Code, Hit};

const REMEDY: &str =
    "raise --search, give ranges in the settings, or start from a real state with --ram";

/// Whether one of an instruction's `users` passes, if it has any.
fn is_any(users: Vec<usize>, passes: impl Fn(usize) -> bool) -> bool {
    users.is_empty() || users.into_iter().any(passes)
}

impl<'a> Search<'a> {
    pub(super) fn is_covered(&self, code: &Code, index: usize) -> bool {
        self.covered
            .get(code.first + index)
            .is_some_and(|it| it.contains(Hit::RAN))
    }

    /// A side's function, and the parts that the optimiser split off.
    fn parts(&self, side: usize) -> impl Iterator<Item = &Code<'a>> {
        let own = &self.trial.codes[side].found.piece.name;
        let is_part = move |it: &Piece| {
            it.is_clone()
                && it
                    .name
                    .strip_prefix(own)
                    .is_some_and(|rest| rest.starts_with('.'))
        };
        let codes = self.trial.codes.iter().enumerate();
        codes
            .filter(move |(index, it)| {
                *index == side || it.found.side == side && is_part(it.found.piece)
            })
            .map(|it| &**it.1)
    }

    pub(in crate::search) fn coverage(&self) -> [Covered; 2] {
        [0, 1].map(|side| self.covered_in(self.parts(side)))
    }

    pub(super) fn covered_in<'c>(&self, codes: impl IntoIterator<Item = &'c Code<'a>>) -> Covered
    where
        'a: 'c,
    {
        let mut all = Covered::default();
        for code in codes {
            for index in (0..code.function.ops.len()).filter(|it| code.function.counted[*it]) {
                all.covered += usize::from(self.is_covered(code, index));
                all.total += 1;
            }
        }
        all
    }

    /// The place of a call of `memcpy` or its kin whose length is an input, and was always 0.
    fn idle_copy(&self) -> Option<String> {
        self.trial.codes[..2].iter().find_map(|code| {
            let is_idle = |index: &usize| {
                let hit = self
                    .covered
                    .get(code.first + index)
                    .copied()
                    .unwrap_or_default();
                code.function.ops[*index].flow == Flow::Next
                    && hit & (Hit::TAINTED | Hit::TAKEN) == Hit::TAINTED
            };
            let slot = (1..code.function.ops.len()).find(is_idle)?;
            Some(
                self.trial
                    .pair
                    .describe(code.found.side, code.function.pc(slot - 1)),
            )
        })
    }

    /// Whether an instruction has run, and a branch that it is or decides has gone both ways.
    fn is_exercised(&self, code: &Code, index: usize) -> bool {
        let function = &code.function;
        let has_branched = |index: usize| {
            let guards_division = (function.ops[index..].iter().take(4)).any(Op::is_division_trap);
            let wanted = match function.ops[index].flow {
                Flow::Branch { always: false, .. } if !guards_division => {
                    Hit::TAKEN | Hit::NOT_TAKEN
                }
                _ => Hit::RAN,
            };
            (self.covered.get(code.first + index)).is_some_and(|it| it.contains(wanted))
        };
        has_branched(index)
            && (function.ops[index].class != Class::Order
                || is_any(function.users(index), has_branched))
    }

    /// Where similar builds differ in an instruction that has not run, or whose result has not been used.
    pub(in crate::search) fn missed_change(&self) -> Option<String> {
        (0..2).flat_map(|side| self.parts(side)).find_map(|code| {
            let function = &code.function;
            let is_exercised = |index| self.is_exercised(code, index);
            let is_missed =
                |it: &usize| !(is_exercised(*it) && is_any(function.users(*it), is_exercised));
            let index = (0..function.ops.len())
                .filter(|it| function.ops[*it].focus == Focus::Changed && function.counted[*it])
                .find(is_missed)?;
            Some(
                self.trial
                    .pair
                    .describe(code.found.side, function.pc(index)),
            )
        })
    }

    /// Nothing differed.
    pub(super) fn agreed(&self) -> Finding {
        let coverage = self.coverage();
        let Some(side) = (0..2)
            .filter(|it| coverage[*it].share() < ENOUGH_COVERAGE)
            .min_by(|a, b| coverage[*a].share().total_cmp(&coverage[*b].share()))
        else {
            if let Some(place) = self.missed_change() {
                let reason = format!(
                    "the builds differ in few instructions, and the one at {place} never took effect"
                );
                return self.finding(Verdict::Inconclusive).because(reason, REMEDY);
            }
            if let Some(place) = self.idle_copy() {
                let reason =
                    format!("the library routine at {place} only ever ran with a length of 0");
                return self
                    .finding(Verdict::Inconclusive)
                    .because(reason, "raise --search, or give its length a range");
            }
            let has_inputs = self.entries.iter().any(|it| !it.input.cells.is_empty());
            return match has_inputs && self.agreed < MIN_AGREED {
                true => self.finding(Verdict::Inconclusive).because(
                    format!("only {} trials counted", self.agreed),
                    "raise --search",
                ),
                false => self.finding(Verdict::Equal),
            };
        };
        let (code, pair) = (&self.trial.codes[side], self.trial.pair);
        let missed = (0..code.function.ops.len())
            .find(|it| code.function.counted[*it] && !self.is_covered(code, *it));
        let place = missed.map(|it| {
            format!(
                "; the first not reached is {}",
                pair.describe(side, code.function.pc(it))
            )
        });
        let mut reason = format!(
            "only {} of {}'s instructions ran{}",
            coverage[side],
            ["the original", "the rebuilt code"][side],
            place.unwrap_or_default()
        );
        let mut remedy = REMEDY;
        let worst = self
            .failures
            .iter()
            .max_by_key(|(failure, count)| (failure.0.starts_with("stops at"), **count, *failure));
        if let Some(((end, side, pc), _)) = worst.filter(|(failure, count)| {
            **count * 4 > self.trials || failure.0.starts_with("stops at")
        }) {
            let place = if *pc == 0 {
                String::new()
            } else {
                format!(" at {}", pair.describe(*side, *pc))
            };
            reason += &format!(
                "; {} often {end}{place}",
                ["the original", "the rebuilt code"][*side]
            );
            if end.starts_with("stops at") {
                remedy = "check the code from there on by eye";
            }
        }
        self.finding(Verdict::Inconclusive).because(reason, remedy)
    }
}
