//! Puts a difference, and the input that shows it, in the user's terms.

use super::{Case, Search};
use crate::code::{Reg, Seen};
use crate::report::{Divergence, Effect, Finding, Value, Verdict};
use crate::trial::{
    Cell, Difference, Doubt, EventKind, Hit, Input, Key, STACK, Shown, Via, What, slot,
};

/// More inputs than this are left to the file that replays them.
const MAX_VALUES: usize = 64;

fn ordinal(nth: u16) -> String {
    if nth == 0 {
        String::new()
    } else {
        format!(" (call {})", nth + 1)
    }
}

fn integer(value: i64, size: u32) -> String {
    match value {
        -4096..=4096 => value.to_string(),
        _ => format!("{:#x}", value as u64 & u64::MAX >> (64 - 8 * size)),
    }
}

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
                declare(&callee),
            ),
            (Doubt::Boolean, _) => (
                format!("{effect} differs only for a value above 1 in what may be a bool"),
                "give it a type, or a range in the settings".into(),
            ),
            (Doubt::Overflow, _) => (
                format!(
                    "{effect} differs only when arithmetic overflows, which C forbids if it is signed"
                ),
                "give a range, or accept \"overflow\", in the settings".into(),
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

    fn callee(&self, difference: &Difference, side: usize) -> Option<String> {
        match &self.traces[side].events.get(difference.event)?.kind {
            EventKind::Call(call) => Some(
                self.trial
                    .source
                    .names
                    .callee(call.callee, &self.trial.source.input.cells),
            ),
            _ => None,
        }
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

    /// `own` is the cell that has the value, if it is an input.
    fn spell(&self, side: usize, value: i64, size: u32, seen: Seen, own: Option<usize>) -> String {
        let (pair, source, address) = (self.trial.pair, &self.trial.source, value as u32);
        if let Some(owner) = source.owner(address).filter(|it| {
            Some(*it) != own
                && size == 4
                && source
                    .seen(&source.input.cells[*it])
                    .contains(Seen::POINTER)
        }) {
            let name = source.names.of(owner).map_or("", |it| &it.typed);
            return match address.wrapping_sub(source.input.cells[owner].value as u32) as i32 {
                0 => name.into(),
                offset => format!(
                    "{name} {} {:#x}",
                    if offset < 0 { '-' } else { '+' },
                    offset.unsigned_abs()
                ),
            };
        }
        let found = pair
            .definition(side, address)
            .filter(|_| size == 4 && (seen.intersects(Seen::POINTER | Seen::COMPARED)));
        match (found, size) {
            (Some(found), _) if found.0.piece.is_constant && !found.0.piece.is_code() => {
                match crate::build::Likeness::of_values(pair).text(found) {
                    Some([text @ .., _]) if found.0.piece.is_literal() || text.len() > 2 => {
                        format!(
                            "{:?}",
                            String::from_utf8_lossy(&text[..text.len().min(200)])
                        )
                    }
                    _ => format!("&{}, a constant", pair.describe(side, address)),
                }
            }
            (Some(found), _) if !found.0.piece.name.is_empty() => {
                format!("&{}", pair.describe(side, address))
            }
            (_, 4) if STACK.contains(&address) => "the address of a local".into(),
            (_, 4) if seen.contains(Seen::FLOAT) => {
                format!("{:?} ({address:#010x})", f32::from_bits(address))
            }
            (_, 8) if seen.contains(Seen::DOUBLE) || value.unsigned_abs() >> 56 != 0 => {
                format!("{:?} ({value:#018x})", f64::from_bits(value as u64))
            }
            _ => integer(value, size),
        }
    }

    fn values(&self) -> Vec<Value> {
        let source = &self.trial.source;
        let cells = &source.input.cells;
        let mut values = vec![];
        let mut read: Vec<_> = cells
            .iter()
            .enumerate()
            .filter(|it| it.1.read != 0 && !source.is_as_in_ram(it.1))
            .collect();
        // Arguments come first, and then what is not 0.
        read.sort_by_key(|(_, it)| (!matches!(it.key, Key::Register { .. }), it.value == 0));
        for (index, cell) in read {
            let is_own_object =
                slot(cell.value).is_some() && source.owner(cell.value as u32) == Some(index);
            let is_used_object = is_own_object && source.seen(cell).contains(Seen::POINTER);
            let is_wide = source.is_wide(cell);
            let size = if is_wide {
                8
            } else if cell.key.register().is_some() {
                4
            } else {
                u32::from(cell.size).min(4)
            };
            for byte in (0..4)
                .step_by(size as usize)
                .filter(|it| cell.read >> it & 1 == 1 && !is_used_object)
            {
                let shift = if self.trial.pair.images[0].is_big_endian && size < 4 {
                    4 - size - byte
                } else {
                    byte
                };
                let number = crate::trial::Origin::new(index, shift, size).get(cells);
                let owner = match cell.key {
                    Key::Memory { address, .. } => source.owner(address),
                    _ => None,
                };
                let name = source.names.name(cell.key, byte, size, owner, cells).typed;
                let is_plain = number == 0
                    && !cell.seen.contains(Seen::COMPARED)
                    && cell.key.register().is_none();
                let value = self.spell(0, number, size, source.seen(cell), Some(index));
                values.push((
                    is_plain && self.trial.pair.ram.is_none(),
                    Value {
                        name: name + &Self::moment(cell),
                        value,
                        is_returned: matches!(cell.key, Key::Result { .. }),
                    },
                ));
            }
        }
        let is_long = values.len() > 6;
        let listed = values.into_iter().filter(|(is_plain, it)| {
            !(is_long && (*is_plain || it.value == "0" && cells.len() > 16))
        });
        listed.map(|it| it.1).take(MAX_VALUES).collect()
    }

    fn moment(cell: &Cell) -> String {
        match cell.key {
            Key::Memory {
                epoch: epoch @ 1.., ..
            } => format!(" after call {epoch}"),
            Key::Result { nth, .. } | Key::Filled { nth, .. } => ordinal(nth),
            Key::Hardware { nth: nth @ 1.., .. } => format!(" (read {})", nth + 1),
            _ => String::new(),
        }
    }

    /// What else the difference needs.
    fn conditions(&self) -> Vec<String> {
        let modes = self.trial.source.input.modes;
        let rest = if self.trial.pair.ram.is_some() {
            "other inputs are as in the RAM dump, or 0"
        } else {
            "other inputs are 0, or point to objects of their own"
        };
        let all = [
            (true, rest.into()),
            (modes.volatile, "callees change memory".into()),
            (
                modes.pristine,
                "variables have the first values that their files give them".into(),
            ),
            (
                modes.junk != 0,
                format!("unset locals hold bytes of {:#04x}", modes.junk),
            ),
        ];
        all.into_iter().filter(|it| it.0).map(|it| it.1).collect()
    }
}
