//! Turns what the search finds into a verdict.

mod coverage;
mod excuses;
mod explain;
mod spell;

use crate::build::Piece;
use crate::report::{Coverage, Finding, Verdict};
use crate::search::{Case, Search};
use crate::trial::{Doubt, What};

/// How many times callees are added to those that are followed.
const MAX_FOLLOWS: usize = 24;

impl<'a> Search<'a> {
    /// Searches until there is a verdict. `case` is tried first.
    pub fn decide(&mut self, case: Option<&Case>) -> Finding {
        // A value of 64 bits is cut short until its use has been seen, so the case runs twice.
        let mut first = case.map_or(vec![], |it| vec![it.input(&mut self.trial); 2]);
        let rules = self.trial.source.names.rules;
        // Findings that stand unless something worse is found.
        let (mut order, mut doubtful) = (None, None);
        for round in 0.. {
            let found = self
                .explore(std::mem::take(&mut first))
                .map(|it| (it, false));
            let Some((input, is_doubt)) = found.or_else(|| Some((self.doubt.take()?.0, true)))
            else {
                break;
            };
            let input = self.shrink(input, is_doubt);
            let Some(mut difference) = self.watch(|it| it.difference(input.clone(), is_doubt))
            else {
                // What was learned of its types since has made the input another.
                if round < 2 * MAX_FOLLOWS {
                    continue;
                }
                return self.unsettled();
            };
            let callees = self.suspects(&difference);
            if round < MAX_FOLLOWS
                && callees
                    .iter()
                    .fold(false, |any, it| self.trial.follow(*it) | any)
            {
                first = self.restart();
                first.insert(0, input);
                continue;
            }
            if !is_doubt && (self.has_unmatched() || !callees.is_empty() && round >= MAX_FOLLOWS) {
                difference.doubt = Some(Doubt::Unmatched);
            }
            if difference.doubt.is_some() {
                return match order.filter(|_| is_doubt && !rules.accepts("operand order")) {
                    Some(order) => order,
                    None => self.explain(&input, difference, false),
                };
            }
            // The search goes on, for a difference that needs no excuse.
            let boolean = self.boolean().filter(|_| round < 2 * MAX_FOLLOWS);
            let binds = self.trial.has_loose_pointer && !self.trial.binds_pointers;
            difference.doubt = match boolean {
                Some(_) => Some(Doubt::Boolean),
                None if binds => None,
                None if difference.what == What::Course && self.may_be_slow() => Some(Doubt::Slow),
                None => self
                    .collision()
                    .or(self.needs_overflow().then_some(Doubt::Overflow)),
            };
            let is_accepted =
                difference.doubt == Some(Doubt::Overflow) && rules.accepts("overflow");
            if difference.doubt.is_some() && !is_accepted && doubtful.is_none() {
                doubtful = Some(self.explain(&input, difference, false));
            }
            match (boolean, difference.doubt) {
                (Some(cell), _) => {
                    self.trial.source.make_boolean(&cell);
                    continue;
                }
                _ if binds => self.trial.binds_pointers = true,
                (_, Some(Doubt::Overflow)) => self.avoids_overflow = true,
                (_, Some(Doubt::Slow)) => self.avoids_slow = true,
                (_, Some(_)) => self.avoids_collisions = true,
                _ if self.is_order_alone(&input) => {
                    let is_own = self.traces[..2].iter().any(|it| it.has_own_product);
                    difference.doubt = is_own.then_some(Doubt::OwnOrder);
                    order = Some(self.explain(&input, difference, true));
                    self.trial.sorts_operands = true;
                }
                _ => return self.explain(&input, difference, false),
            }
            first = self.restart();
        }
        let order = order.filter(|_| !rules.accepts("operand order"));
        order.or(doubtful).unwrap_or_else(|| self.agreed())
    }

    fn finding(&self, verdict: Verdict) -> Finding {
        let [original, rebuilt] = self.coverage();
        let marks = [0, 1].map(|side| {
            let code = &self.trial.codes[side];
            let mark = |index| {
                if self.is_covered(code, index) {
                    '+'
                } else if code.function.counted[index] {
                    '-'
                } else {
                    ' '
                }
            };
            (0..code.function.ops.len()).map(mark).collect()
        });
        Finding {
            trials: self.trials,
            coverage: Some(Coverage { original, rebuilt }),
            assumptions: self.assumptions(),
            marks,
            ..Finding::new(verdict)
        }
    }

    fn unsettled(&self) -> Finding {
        self.finding(Verdict::Inconclusive).because(
            "differences were found that did not repeat",
            "declare the function and its callees in the settings",
        )
    }

    fn assumptions(&self) -> Vec<String> {
        let (pair, names) = (self.trial.pair, &self.trial.source.names);
        let mut notes = vec![];
        let mut list = |what: &str, mut names: Vec<String>| {
            names.sort();
            names.dedup();
            notes.extend((!names.is_empty()).then(|| format!("{what}: {}", names.join(", "))));
        };
        list(
            "followed",
            self.trial.codes[2..]
                .iter()
                .map(|it| {
                    format!(
                        "{} ({} ran)",
                        pair.describe(it.found.side, it.function.address),
                        self.covered_in([&**it])
                    )
                })
                .collect(),
        );
        let named = || {
            pair.images[0].targets[&self.trial.codes[0].function.address]
                .iter()
                .filter_map(|it| pair.images[0].piece(it.target))
        };
        let describe = |it: &Piece| pair.describe(0, it.address);
        let is_held = |it: &&Piece| {
            it.is_constant
                && it.twin.is_none()
                && !it.is_literal()
                && it.content == Some(shakedown_program::object::Content::Data)
        };
        list(
            "taken to be constant",
            named().filter(is_held).map(describe).collect(),
        );
        list(
            "paired by their use",
            named()
                .filter(|it| pair.guessed.contains(&it.address))
                .map(describe)
                .collect(),
        );
        let narrow = self.trial.codes[..2]
            .iter()
            .flat_map(|it| &it.function.frame.narrow);
        list(
            "narrower than a word",
            narrow.map(|it| it.0.to_string()).collect(),
        );
        let lacks_code =
            |it: &&Piece| names.rules.follows(it) && pair.code(0, it.address).is_none();
        list(
            "not followed, for lack of code",
            named().filter(lacks_code).map(describe).collect(),
        );
        list("accepted", names.rules.accept.clone());
        list(
            "ranges that name no input",
            names
                .rules
                .own_ranges
                .iter()
                .filter(|it| !names.used.contains(it.as_str()))
                .cloned()
                .collect(),
        );
        notes
    }
}
