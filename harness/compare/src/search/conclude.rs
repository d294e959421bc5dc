//! Turns what the search finds into a verdict.

use super::{Case, ENOUGH_COVERAGE, Search};
use crate::build::Piece;
use crate::code::{Flow, Seen};
use crate::report::{Coverage, Covered, Finding, Verdict};
use crate::trial::{Call, Cell, Code, Difference, Doubt, EventKind, Hit, Input, Key, Shown, What};

/// How many times callees are added to those that are followed.
const MAX_FOLLOWS: usize = 24;
/// Fewer trials than this earn nothing, whatever they cover.
const MIN_AGREED: u64 = 20;

impl<'a> Search<'a> {
    /// Searches until there is a verdict. `case` is tried first.
    pub fn decide(&mut self, case: Option<&Case>) -> Finding {
        // A value of 64 bits is cut short until its use has been seen, so the case runs twice.
        let mut first = case.map_or(vec![], |it| vec![it.input(&mut self.trial); 2]);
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
            let Some(mut difference) = self.difference(input.clone(), is_doubt) else {
                // What was learned of its types since has made the input another.
                if round < 2 * MAX_FOLLOWS {
                    continue;
                } else {
                    return self.unsettled();
                }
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
            if difference.doubt.is_none()
                && round < 2 * MAX_FOLLOWS
                && let Some(cell) = self.boolean()
            {
                doubtful.get_or_insert(self.explain(
                    &input,
                    Difference {
                        doubt: Some(Doubt::Boolean),
                        ..difference
                    },
                    false,
                ));
                self.trial.source.make_boolean(&cell);
                continue;
            }
            if difference.doubt.is_none()
                && self.trial.has_loose_pointer
                && !std::mem::replace(&mut self.trial.binds_pointers, true)
            {
                first = self.restart();
                continue;
            }
            if difference.doubt.is_none() && self.needs_overflow(&input) {
                let finding = self.explain(
                    &input,
                    Difference {
                        doubt: Some(Doubt::Overflow),
                        ..difference
                    },
                    false,
                );
                doubtful = doubtful
                    .or(Some(finding)
                        .filter(|_| !self.trial.source.names.rules.accepts("overflow")));
                self.avoids_overflow = true;
                first = self.restart();
                continue;
            }
            if difference.doubt.is_none() && self.is_order_alone(&input) {
                order = Some(self.explain(&input, difference, true));
                self.trial.sorts_operands = true;
                first = self.restart();
                continue;
            }
            if is_doubt
                && order.is_some()
                && !self.trial.source.names.rules.accepts("operand order")
            {
                break;
            }
            return self.explain(&input, difference, false);
        }
        let is_accepted = self.trial.source.names.rules.accepts("operand order");
        match (order, doubtful) {
            (Some(order), _) if !is_accepted => order,
            (_, Some(doubtful)) => doubtful,
            _ => self.agreed(),
        }
    }

    /// The stubs that may be all that makes the sides differ. A compiler that sees a callee may
    /// inline it, drop a call, or keep a variable in a register across one.
    fn suspects(&self, difference: &Difference) -> Vec<u32> {
        let (pair, input) = (self.trial.pair, &self.trial.source.input);
        let call = |side: usize, event: usize| match &self.traces[side].events.get(event)?.kind {
            EventKind::Call(call) => Some((side, call)),
            _ => None,
        };
        let has_code = |(side, call): &(usize, &Call)| pair.code(*side, call.target).is_some();
        let here = [0, 1].map(|side| call(side, difference.event));
        if difference.what == What::Course {
            // One that the other side never calls is the likelier to have been inlined.
            let is_lone = |it: &&(usize, &Call)| {
                let sites = self
                    .trial
                    .codes
                    .iter()
                    .filter(|code| code.found.side != it.0)
                    .flat_map(|code| &code.outline.sites);
                !sites
                    .filter_map(|site| site.callee)
                    .any(|callee| pair.common(1 - it.0, callee) == it.1.callee)
            };
            let all: Vec<_> = here.into_iter().flatten().filter(has_code).collect();
            let lone: Vec<_> = all.iter().filter(is_lone).map(|it| it.1.callee).collect();
            if !all.is_empty() {
                return if lone.is_empty() {
                    all.iter().map(|it| it.1.callee).collect()
                } else {
                    lone
                };
            }
        }
        let is_visible = |it: &(usize, &Call)| {
            let (caller, image) = (self.trial.codes[it.0].found, &pair.images[it.0]);
            let found = pair.code(it.0, it.1.target);
            found.is_some_and(|found| {
                found.side == it.0
                    && found.piece.object == caller.piece.object
                    && (pair.overlaps || !image.is_linked)
            })
        };
        let is_timing = match difference.what {
            What::Write(address, _) => {
                let times = self.traces[..2]
                    .iter()
                    .flat_map(|it| it.written())
                    .filter(|it| it.0 == address & !3)
                    .count();
                times
                    > if difference.shown.contains(&Shown::Nothing) {
                        1
                    } else {
                        2
                    }
            }
            _ => difference.doubt == Some(Doubt::Extent),
        };
        let has_filled = |callee: u32| {
            input.cells.iter().any(|it| {
                it.read != 0
                    && matches!(it.key, Key::Filled { callee: other, .. } if other == callee)
            })
        };
        let earlier = (0..2)
            .flat_map(|side| (0..=difference.event).filter_map(move |event| call(side, event)));
        let is_extent = |it: &(usize, &Call)| {
            difference.doubt == Some(Doubt::Extent)
                && here
                    .iter()
                    .flatten()
                    .any(|here| here.1.callee == it.1.callee)
                && has_code(it)
        };
        let suspects = earlier.filter(|it| {
            is_extent(it)
                || is_visible(it) && (is_timing || input.modes.volatile || has_filled(it.1.callee))
        });
        suspects.map(|it| it.1.callee).collect()
    }

    /// What each side names that has no partner in the other, and is no constant.
    pub(super) fn unmatched(&self, side: usize) -> impl Iterator<Item = &'a Piece> {
        let pair = self.trial.pair;
        let codes = self
            .trial
            .codes
            .iter()
            .filter(move |it| it.found.side == side);
        let targets = codes.flat_map(move |it| &pair.images[side].targets[&it.function.address]);
        let is_followed = |piece: &Piece| {
            self.trial
                .codes
                .iter()
                .any(|it| std::ptr::eq(it.found.piece, piece))
        };
        let pieces = targets.filter_map(move |it| pair.images[side].piece(it.target));
        pieces.filter(move |it| {
            it.twin.is_none()
                && (it.is_code() || !it.is_constant)
                && !is_followed(it)
                && !pair.images[side].is_unread(it)
        })
    }

    /// Whether the two sides may use one thing under two names.
    fn has_unmatched(&self) -> bool {
        let is_vague = |it: &Piece| it.is_nameless() || it.scope.is_some() && it.stem() != it.name;
        let (pair, source) = (self.trial.pair, &self.trial.source);
        let addresses = source
            .input
            .cells
            .iter()
            .filter(|it| it.read != 0)
            .filter_map(|it| match it.key {
                Key::Memory { address, .. } => Some(address),
                _ => None,
            });
        let mut guessed: Vec<_> = (addresses.chain(self.traces[0].written().map(|it| it.0)))
            .filter_map(|it| {
                Some(pair.images[0].piece(it)?.address).filter(|it| pair.guessed.contains(it))
            })
            .collect();
        guessed.sort_unstable();
        guessed.dedup();
        let has_partner = |piece: &Piece, side: usize| {
            self.unmatched(1 - side)
                .any(|it| !pair.overlaps || it.address != piece.address)
        };
        // A symbol file may lack a static function.
        let lacks_function = pair.images[0].is_linked
            && self
                .unmatched(1)
                .any(|it| it.is_code() && it.scope.is_some());
        guessed.len() > 1
            || lacks_function
            || (0..2).any(|side| {
                self.unmatched(side)
                    .any(|it| is_vague(it) && (it.content.is_none() || has_partner(it, side)))
            })
    }

    /// An input that is used as a `bool` is, and in which the difference needs more than 1.
    fn boolean(&self) -> Option<Cell> {
        let source = &self.trial.source;
        let is_suspect = |(index, cell): &(usize, &Cell)| {
            let is_byte = cell.size == 1 && cell.key.register().is_none();
            let is_flipped =
                cell.seen.contains(Seen::FLIPPED) && (is_byte || cell.key.register().is_some());
            let mut comparisons = self
                .trial
                .compared
                .iter()
                .filter(|it| it.origins.iter().any(|it| it.cell() == Some(*index)))
                .peekable();
            let is_tested = is_byte
                && comparisons.peek().is_some()
                && comparisons.all(|it| it.operands.contains(&0) && it.operands.contains(&2));
            let is_typed = source.names.of(*index).is_some_and(|it| it.kind.is_some());
            let has_two = if is_byte {
                (cell.value as u32).to_ne_bytes().contains(&2)
            } else {
                cell.value == 2
            };
            cell.read != 0
                && has_two
                && !is_typed
                && (is_flipped || is_tested && cell.tested != [true; 2])
        };
        source
            .input
            .cells
            .iter()
            .enumerate()
            .find(is_suspect)
            .map(|it| *it.1)
    }

    /// C forbids signed overflow, and optimisers rely on that. Code cannot show whether a sum is signed.
    fn needs_overflow(&mut self, input: &Input) -> bool {
        let source = &self.trial.source;
        let is_number = |it: &&Cell| {
            it.read != 0
                && it.size >= 4
                && !source.is_wide(it)
                && !source.seen(it).intersects(Seen::POINTER | Seen::FLOAT)
        };
        if self.avoids_overflow
            || !input
                .cells
                .iter()
                .filter(is_number)
                .any(|it| (it.value as i32).unsigned_abs() >= 1 << 29)
        {
            return false;
        }
        self.trial.watches_overflow = true;
        self.evaluate(input.clone());
        self.traces[..2].iter().any(|it| it.has_overflow)
    }

    fn is_order_alone(&mut self, input: &Input) -> bool {
        if std::mem::replace(&mut self.trial.sorts_operands, true) {
            return false;
        }
        let is_gone = self.difference(input.clone(), false).is_none();
        self.trial.sorts_operands = false;
        is_gone
    }

    pub(super) fn is_covered(&self, code: &Code, index: usize) -> bool {
        self.covered
            .get(code.first + index)
            .is_some_and(|it| it.contains(Hit::RAN))
    }

    /// Each side's function, with the parts that the optimiser split off.
    pub(super) fn coverage(&self) -> [Covered; 2] {
        [0, 1].map(|side| {
            let own = &self.trial.codes[side].found.piece.name;
            let is_part = |it: &Piece| {
                it.is_clone()
                    && it
                        .name
                        .strip_prefix(own)
                        .is_some_and(|rest| rest.starts_with('.'))
            };
            let codes = self.trial.codes.iter().enumerate().filter(|(index, it)| {
                *index == side || it.found.side == side && is_part(it.found.piece)
            });
            self.covered_in(codes.map(|it| &**it.1))
        })
    }

    fn covered_in<'c>(&self, codes: impl IntoIterator<Item = &'c Code<'a>>) -> Covered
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

    pub(super) fn finding(&self, verdict: Verdict) -> Finding {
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

    /// Nothing differed.
    fn agreed(&self) -> Finding {
        let coverage = self.coverage();
        let Some(side) = (0..2)
            .filter(|it| coverage[*it].share() < ENOUGH_COVERAGE)
            .min_by(|a, b| coverage[*a].share().total_cmp(&coverage[*b].share()))
        else {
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
        let mut remedy =
            "raise --search, give ranges in the settings, or start from a real state with --ram";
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
