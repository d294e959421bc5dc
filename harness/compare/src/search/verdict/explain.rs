//! Puts a difference, and the input that shows it, in the user's terms.

use crate::code::{Reg, Seen};
use crate::report::{Divergence, Effect, Finding, Verdict};
use crate::search::{Case, Search};
use crate::trial::{Call, Difference, Doubt, EventKind, Hit, Input, Shown, Via, What};

impl Search<'_> {
    pub(super) fn explain(
        &mut self,
        input: &Input,
        difference: Difference,
        is_operand_order: bool,
    ) -> Finding {
        let was_needed = std::mem::replace(&mut self.trial.source.names.is_needed, true);
        self.evaluate(input.clone());
        // The way to a divergence is shown as having run.
        if difference.doubt.is_none() {
            self.covered.resize(self.trial.hits.len(), Hit::empty());
            self.covered
                .iter_mut()
                .zip(&self.trial.hits)
                .for_each(|(all, hit)| *all |= *hit & Hit::RAN);
        }
        let (effect, [original, rebuilt]) = (
            self.effect(&difference),
            [0, 1].map(|side| self.side(&difference, side)),
        );
        let mut finding = self.finding(if difference.doubt.is_some() {
            Verdict::Inconclusive
        } else {
            Verdict::Diverged
        });
        if let Some(doubt) = difference.doubt {
            let (reason, remedy) = self.doubt(doubt, &difference, &effect);
            finding = finding.because(reason, remedy);
        }
        let (input, conditions) = (self.values(), self.conditions());
        finding.case = Some(Case::new(&self.trial));
        finding.difference = Some(Divergence {
            input,
            conditions,
            effect,
            original,
            rebuilt,
            is_operand_order,
            replay: None,
        });
        self.trial.source.names.is_needed = was_needed;
        finding
    }

    fn doubt(&self, doubt: Doubt, difference: &Difference, effect: &str) -> (String, String) {
        let (own, callee) = (
            &self.trial.codes[1].found.piece.name,
            self.callee(difference, 0).unwrap_or_default(),
        );
        let declare =
            |name: &str| format!("declare {name} in the settings or in ctx.c, or build with -g");
        match (doubt, difference.what) {
            (Doubt::Result, What::Result(reg)) => (
                format!("{reg} differs, and nothing shows whether it is a result"),
                declare(own),
            ),
            (
                Doubt::Argument,
                What::Argument(reg) | What::Behind(Via::Register(reg) | Via::Inner(reg, _), _),
            ) => (
                format!(
                    "{reg} differs at a call of {callee}, and nothing shows whether it is an argument"
                ),
                match self.call(difference, 0).is_some_and(Call::is_indirect) {
                    true => format!("let ctx.c or -g give {callee} a type that lists its parameters, or check by eye"),
                    false => declare(&callee),
                },
            ),
            (Doubt::Boolean, _) => (
                format!("{effect} differs only for a value above 1 in what may be a bool"),
                "give it a type, or a range in the settings".into(),
            ),
            (Doubt::Overflow, _) => (
                format!(
                    "{effect} differs only when 32-bit arithmetic overflows, which C forbids if it is signed"
                ),
                "look for a missing cast; else give a range, or accept \"overflow\", in the settings".into(),
            ),
            (Doubt::Slow, _) => (
                "the rebuilt code does not end soon on a huge or negative count, and may only be slow".into(),
                "check the loop's test and its sign; else give the count a range in the settings".into(),
            ),
            (Doubt::Sharing(own, other), _) => {
                let name = |cell| {
                    self.trial
                        .source
                        .names
                        .of(cell)
                        .map_or("a pointer", |it| &it.typed)
                };
                let how = other.map_or("points to a variable".into(), |it| {
                    format!("and {} reach one object", name(it))
                });
                (
                    format!(
                        "{effect} differs only when {} {how}, which their types may forbid",
                        name(own)
                    ),
                    format!(
                        "if that cannot be, add \"{}\" to `distinct` in the settings",
                        name(own)
                    ),
                )
            }
            (Doubt::Overrun, _) => (
                format!(
                    "{effect} differs only when an index or a count seems to overrun its array"
                ),
                "give it a range in the settings".into(),
            ),
            (Doubt::Misplaced, _) => (
                format!("{effect} differs only when a pointer lies between two items of an array"),
                "give it a range in the settings, or start from a real state with --ram".into(),
            ),
            (Doubt::OwnOrder, _) => (
                format!(
                    "{effect} differs only in float operand order, which is not known for __mulsc3"
                ),
                "accept \"operand order\" in the settings, or check by eye".into(),
            ),
            (Doubt::Overwrite, _) => (
                format!("{effect} differs only if a callee changes what seems part of a local that it gets"),
                "follow that callee in the settings, or check by eye".into(),
            ),
            (Doubt::Extent, _) => (
                format!("{effect} differs, but may belong to another local"),
                format!("give the code of {callee}, or check by eye"),
            ),
            _ => {
                let names = [0, 1].map(|side| {
                    let mut names = Vec::from_iter(
                        self.unmatched(side)
                            .map(|it| self.trial.pair.describe(side, it.address)),
                    );
                    names.sort();
                    names.dedup();
                    if names.is_empty() {
                        "nothing".into()
                    } else {
                        names.join(", ")
                    }
                });
                let reason = format!(
                    "{effect} differs, but not all names match: only the original has {}, and only the rebuilt code {}",
                    names[0], names[1]
                );
                (
                    reason,
                    "give both the same names, with --symbols or symbol_mappings".into(),
                )
            }
        }
    }

    fn call(&self, difference: &Difference, side: usize) -> Option<&Call> {
        match &self.traces[side].events.get(difference.event)?.kind {
            EventKind::Call(call) => Some(call),
            _ => None,
        }
    }

    fn callee(&self, difference: &Difference, side: usize) -> Option<String> {
        let (source, call) = (&self.trial.source, self.call(difference, side)?);
        Some(source.names.callee(call.callee, &source.input.cells))
    }

    fn memory(&self, address: u32, size: u32) -> crate::trial::Name {
        let source = &self.trial.source;
        source
            .names
            .memory(address, size, source.owner(address), &source.input.cells)
    }

    fn effect(&self, difference: &Difference) -> String {
        let callee = self.callee(difference, 0);
        let call = format!("{}()", callee.as_deref().unwrap_or_default());
        match difference.what {
            What::Course => "what happens next".into(),
            What::Argument(reg) => format!("argument {reg} of {call}"),
            What::Behind(via, offset) => format!("{via}->{offset:#x} as {call} gets it"),
            What::Write(address, size) if callee.is_some() => format!(
                "{} when {call} is called",
                self.memory(address, size.into()).typed
            ),
            What::Write(address, size) => {
                format!("{} on return", self.memory(address, size.into()).typed)
            }
            What::Result(Reg::V0 | Reg::F0) => "the result".into(),
            What::Result(reg) => format!("the result in {reg}"),
            What::Preserved(reg) => format!("{reg}, which must be preserved"),
        }
    }

    fn side(&self, difference: &Difference, side: usize) -> Effect {
        let (pair, trace, pc) = (self.trial.pair, &self.traces[side], difference.pcs[side]);
        let source = &self.trial.source;
        let word = pair
            .find(side, pc)
            .and_then(|found| pair.images[found.side].word(pc));
        let is_float = match difference.what {
            What::Argument(reg) | What::Result(reg) => !reg.is_general(),
            _ => [0, 1].iter().any(|it| {
                pair.images[*it]
                    .word(difference.pcs[*it])
                    .is_some_and(|word| matches!(word >> 26, 0x39 | 0x3e))
            }),
        };
        let value = match (difference.what, difference.shown[side]) {
            (What::Course, _) => match trace.events.get(difference.event).map(|it| &it.kind) {
                Some(EventKind::Call(_)) => format!(
                    "calls {}()",
                    self.callee(difference, side).unwrap_or_default()
                ),
                Some(EventKind::Hardware {
                    address,
                    size,
                    written: Some(value),
                }) => format!("writes {value:#x} to {size} bytes at {address:#010x}"),
                Some(EventKind::Hardware { address, size, .. }) => {
                    format!("reads {size} bytes at {address:#010x}")
                }
                Some(EventKind::Ordered(_, operand)) => {
                    format!("runs a system instruction with {operand:#x}")
                }
                None => trace.end.to_string(),
            },
            (What::Write(..) | What::Preserved(_), Shown::Nothing) => "unchanged".into(),
            (_, Shown::Nothing) => "not set".into(),
            (_, Shown::Input(key)) => format!(
                "{}, as it came",
                source
                    .names
                    .name(key, 0, 4, None, &source.input.cells)
                    .typed
            ),
            (_, Shown::Number { bits, size: 16, .. }) => format!(
                "{:?}",
                [0, 32, 64, 96].map(|it| f32::from_bits((bits >> it) as u32))
            ),
            (
                _,
                Shown::Number {
                    bits,
                    size,
                    is_pointer,
                },
            ) => {
                let size = if bits == u128::from(bits as i32 as u64) {
                    size.min(4)
                } else {
                    size
                };
                let seen = if is_pointer {
                    Seen::POINTER
                } else if is_float {
                    Seen::FLOAT
                } else {
                    Seen::empty()
                };
                let value = (bits as i64) << (64 - 8 * size) >> (64 - 8 * size);
                self.spell(side, value, size.into(), seen, None)
            }
        };
        let offset = self.trial.codes[side]
            .function
            .index(pc)
            .map(|it| 4 * it as u32);
        let instruction = word.map(|word| crate::listing::instruction(pair, side, pc, word));
        Effect {
            value,
            location: pair.describe(side, pc),
            offset,
            instruction: instruction.unwrap_or_default(),
        }
    }
}
