//! Finds where the effects of two runs differ.

use super::arguments::Wanted;
use super::input::Key;
use super::run::Trial;
use super::stack::{ENTRY, STACK};
use super::trace::{Call, Datum, End, EventKind, Trace, Via, Write};
use crate::build::{Likeness, Pair, Side};
use crate::code::{Reg, Regs};

/// More differences than this in one trial add nothing.
const ENOUGH: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum What {
    /// One side makes another call or hardware access, or ends in another way.
    Course,
    Argument(Reg),
    Behind(Via, u32),
    /// An address and a size.
    Write(u32, u8),
    Result(Reg),
    Preserved(Reg),
}

/// Why a difference may be none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    Result,
    Argument,
    /// The bytes may belong to another local.
    Extent,
    /// One side uses a variable or a function that has no partner in the other.
    Unmatched,
    /// It needs a value above 1 in something that may be a `bool`.
    Boolean,
    /// It needs a huge value, and arithmetic that overflows.
    Overflow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shown {
    Nothing,
    Number {
        bits: u128,
        size: u8,
        is_pointer: bool,
    },
    /// An input that it passes on without reading it.
    Input(Key),
}

impl Shown {
    pub(super) fn number(bits: u128, size: u8, is_pointer: bool) -> Self {
        Self::Number {
            bits,
            size,
            is_pointer,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    /// The index of the event at or before which it shows. The end comes after the last.
    pub event: usize,
    pub what: What,
    pub shown: [Shown; 2],
    pub pcs: [u32; 2],
    pub doubt: Option<Doubt>,
}

pub(crate) struct Judge<'a> {
    pair: &'a Pair<'a>,
    likeness: Likeness<'a>,
    /// Whose the two traces are.
    pub(super) sides: [Side; 2],
    /// Whether the original is unoptimised, and so stores locals that it never reads.
    pub(super) is_plain: bool,
    pub(super) found: Vec<Difference>,
    /// Worked out again when more code is followed.
    results: (usize, Wanted),
}

impl<'a> Judge<'a> {
    pub fn new(trial: &Trial<'a>) -> Self {
        let (pair, is_plain) = (trial.pair, trial.codes[0].function.frame.is_plain);
        Self {
            pair,
            likeness: Likeness::of_values(pair),
            sides: [0, 1],
            is_plain,
            found: vec![],
            results: Default::default(),
        }
    }

    /// The differences between the original's trace and that of `side`, in order.
    pub fn compare(&mut self, trial: &Trial, traces: [&Trace; 2], side: Side) -> Vec<Difference> {
        self.sides = [0, side];
        let mut written = [0; 2];
        for event in 0.. {
            let events = traces.map(|it| it.events.get(event));
            let pcs = [0, 1].map(|side| events[side].map_or(traces[side].pc, |it| it.pc));
            let base = Difference {
                event,
                what: What::Course,
                shown: [Shown::Nothing; 2],
                pcs,
                doubt: None,
            };
            let calls = match events.map(|it| it.map(|it| &it.kind)) {
                [Some(EventKind::Call(a)), Some(EventKind::Call(b))] if a.callee == b.callee => {
                    Some([a, b])
                }
                [
                    Some(EventKind::Ordered(a, x)),
                    Some(EventKind::Ordered(b, y)),
                ] if (a, x) == (b, y) => continue,
                [
                    Some(&EventKind::Hardware {
                        address,
                        size,
                        written: x,
                    }),
                    Some(&EventKind::Hardware {
                        address: other,
                        size: width,
                        written: y,
                    }),
                ] if (address, size) == (other, width)
                    && (x == y
                        || size == 4
                            && x.zip(y).is_some_and(|(x, y)| {
                                self.is_same_word([x as u32, y as u32], true)
                            })) =>
                {
                    continue;
                }
                [None, None] if traces[0].end == traces[1].end => None,
                _ => {
                    self.found.push(base);
                    break;
                }
            };
            let ends =
                [0, 1].map(|side| events[side].map_or(traces[side].writes.len(), |it| it.writes));
            // What a trap leaves in memory depends on where the compiler put it.
            if calls.is_some() || traces[0].end == End::Returned {
                self.writes(
                    trial,
                    [0, 1].map(|side| &traces[side].writes[written[side]..ends[side]]),
                    base,
                );
            }
            written = ends;
            match calls {
                Some(calls) if self.found.len() < ENOUGH => self.call(trial, calls, traces, base),
                None if traces[0].end == End::Returned => {
                    self.end(trial, traces, base);
                    break;
                }
                _ => break,
            }
        }
        std::mem::take(&mut self.found)
    }

    pub(super) fn is_same_word(&mut self, words: [u32; 2], is_pointer: bool) -> bool {
        let is_equal = words[0] == words[1];
        if self.sides[1] == 0 || is_equal && !(is_pointer && self.pair.overlaps) {
            return is_equal;
        }
        match is_pointer {
            _ if words.iter().all(|it| STACK.contains(it)) => true,
            true => self.likeness.addresses(words),
            false => words[0] == self.pair.common(1, words[1]),
        }
    }

    fn writes(&mut self, trial: &Trial, writes: [&[Write]; 2], base: Difference) {
        let is_alike = |(a, b): (&Write, &Write)| {
            (a.address, a.mask, a.bytes) == (b.address, b.mask, b.bytes)
                && !(a.is_pointer && self.pair.overlaps)
        };
        if writes[0].len() == writes[1].len() && writes[0].iter().zip(writes[1]).all(is_alike) {
            return;
        }
        let mut all: Vec<_> = (0..2)
            .flat_map(|side| {
                writes[side]
                    .iter()
                    .enumerate()
                    .map(move |(order, it)| (side, order, it))
            })
            .collect();
        all.sort_unstable_by_key(|(side, _, it)| (it.address, *side));
        let mut found = vec![];
        for group in all.chunk_by(|a, b| a.2.address == b.2.address) {
            let both = [0, 1].map(|side| group.iter().find(|it| it.0 == side).map(|it| it.2));
            found.extend(self.write(trial, both, base).map(|it| (group[0].1, it)));
        }
        found.sort_by_key(|it| it.0);
        self.found
            .extend(found.into_iter().map(|it| it.1).take(ENOUGH));
    }

    /// A byte that only one side writes is the same if it gets the value that it had.
    fn write(
        &mut self,
        trial: &Trial,
        both: [Option<&Write>; 2],
        base: Difference,
    ) -> Option<Difference> {
        let (image, any) = (&self.pair.images[0], both[0].or(both[1])?);
        let has = |side: usize, byte: usize| both[side].is_some_and(|it| it.mask >> byte & 1 == 1);
        let input = trial.source.get(Key::Memory {
            address: any.address,
            epoch: any.epoch,
        });
        let is_kept = |side: usize, byte: usize| {
            let first = || {
                input.map(|it| image.bytes_of(trial.translate(self.sides[side], it as u32).0)[byte])
            };
            both[side].is_some_and(|it| {
                Some(it.bytes[byte])
                    == if it.known >> byte & 1 == 1 {
                        Some(it.before[byte])
                    } else {
                        first()
                    }
            })
        };
        let differs = |byte: &usize| match (both, has(0, *byte), has(1, *byte)) {
            ([Some(a), Some(b)], true, true) => {
                a.bytes[*byte] != b.bytes[*byte] || a.is_pointer && a.mask & b.mask == 15
            }
            (_, true, _) => !is_kept(0, *byte),
            // Padding beside a field that both write.
            ([Some(_), Some(b)], _, true)
                if b.bytes[*byte] == trial.source.input.modes.junk && self.sides[1] == 1 =>
            {
                false
            }
            (_, _, true) => !is_kept(1, *byte),
            _ => false,
        };
        let byte = (0..4).find(differs)?;
        if let [Some(a), Some(b)] = both
            && a.mask & b.mask == 15
            && self.is_same_word(
                [a, b].map(|it| image.number(it.bytes)),
                a.is_pointer || b.is_pointer,
            )
        {
            return None;
        }
        let size = (0..2)
            .filter(|side| has(*side, byte))
            .filter_map(|side| Some(both[side]?.size))
            .min()?;
        let size = if size == 3 { 1 } else { usize::from(size) };
        let start = byte / size * size;
        let shown = [0, 1].map(|side| match both[side].filter(|_| has(side, byte)) {
            Some(it) => {
                let shift = 8 * if image.is_big_endian {
                    4 - start - size
                } else {
                    start
                };
                Shown::number(
                    (image.number(it.bytes) >> shift).into(),
                    size as u8,
                    it.is_pointer,
                )
            }
            None => Shown::Nothing,
        });
        let address = any.address + start as u32;
        let home = self.pair.home(address).map(|it| it.0);
        let piece = home.map(|it| it.piece);
        if home.is_some_and(|it| self.pair.images[it.side].is_unread(it.piece)) {
            return None;
        }
        if piece.is_some_and(|it| {
            trial.source.names.rules.accepts(&it.short_name())
                || trial.source.names.rules.accepts(it.stem())
        }) {
            return None;
        }
        let is_private = piece.is_some_and(|it| {
            it.twin.is_none()
                && (it.scope.is_some() || it.is_literal() && !self.pair.images[0].is_linked)
        });
        let pcs = [0, 1].map(|side| {
            both[side]
                .filter(|_| has(side, byte))
                .map_or(base.pcs[side], |it| it.pcs[byte])
        });
        let doubt = (is_private && shown.contains(&Shown::Nothing)).then_some(Doubt::Unmatched);
        Some(Difference {
            what: What::Write(address, size as u8),
            shown,
            pcs,
            doubt,
            ..base
        })
    }

    /// What each side shows, if they differ. A register that the original leaves stale is no output.
    fn registers(
        &mut self,
        trial: &Trial,
        data: [&[Datum]; 2],
        reg: Reg,
    ) -> Option<([Shown; 2], [u32; 2])> {
        let [a, b] = data.map(|all| all.iter().find(|it| it.reg == reg));
        let a = a?;
        if b.is_some_and(|b| a.unread.is_some() && a.unread == b.unread) {
            return None;
        }
        let size = match b {
            _ if reg.is_vector() => 16,
            _ if !reg.is_general() => 4,
            Some(b) if a.is_quad && b.is_quad => 16,
            _ => self.pair.cpu.convention.register_size.min(8),
        };
        let is_pointer = a.is_pointer || b.is_some_and(|it| it.is_pointer);
        let shown =
            [(self.sides[0], Some(a)), (self.sides[1], b)].map(|(side, datum)| match datum {
                None => Shown::Nothing,
                Some(datum) => match datum
                    .unread
                    .map_or(Ok(datum.bits), |key| trial.bits_on(side, key).ok_or(key))
                {
                    Ok(bits) => Shown::number(
                        bits & u128::MAX >> (128 - 8 * u32::from(size)),
                        size,
                        is_pointer,
                    ),
                    Err(key) => Shown::Input(key),
                },
            });
        if let [Shown::Number { bits: x, .. }, Shown::Number { bits: y, .. }] = shown {
            let is_word = reg.is_general()
                && (size == 4 || [x, y].iter().all(|it| *it == u128::from(*it as i32 as u64)));
            if if is_word {
                self.is_same_word([x as u32, y as u32], is_pointer)
            } else {
                x == y
            } {
                return None;
            }
        }
        Some((shown, [a.pc, b.map_or(0, |it| it.pc)]))
    }

    fn wanted(
        &mut self,
        trial: &Trial,
        data: [&[Datum]; 2],
        wanted: Wanted,
        base: Difference,
        is_call: bool,
    ) {
        for reg in (wanted.sure | wanted.possible).iter() {
            let Some((shown, pcs)) = self.registers(trial, data, reg) else {
                continue;
            };
            let (what, doubt) = if is_call {
                (What::Argument(reg), Doubt::Argument)
            } else {
                (What::Result(reg), Doubt::Result)
            };
            let pcs = [0, 1].map(|side| {
                if pcs[side] == 0 || is_call {
                    base.pcs[side]
                } else {
                    pcs[side]
                }
            });
            self.found.push(Difference {
                what,
                shown,
                pcs,
                doubt: (!wanted.sure.has(reg)).then_some(doubt),
                ..base
            });
        }
    }

    fn call(&mut self, trial: &Trial, calls: [&Call; 2], traces: [&Trace; 2], base: Difference) {
        let data = [0, 1].map(|side| &traces[side].registers[calls[side].registers.clone()]);
        let views = [0, 1].map(|side| &traces[side].views[calls[side].views.clone()]);
        let is_alike = |(a, b): (&Datum, &Datum)| {
            (a.reg, a.unread, a.bits) == (b.reg, b.unread, b.bits)
                && !(a.is_pointer && self.pair.overlaps)
        };
        if views[0].is_empty()
            && data[0].len() == data[1].len()
            && data[0].iter().zip(data[1]).all(is_alike)
        {
            return;
        }
        let wanted = trial.arguments(calls, traces, &self.likeness);
        self.wanted(trial, data, wanted, base, true);
        let convention = &self.pair.cpu.convention;
        let is_full = |bank: &[Reg]| {
            bank.last()
                .is_some_and(|last| (wanted.sure | wanted.possible).has(*last))
        };
        for view in views[0] {
            let other = views[1].iter().find(|it| it.via == view.via);
            let is_seen = match view.via {
                Via::Register(reg) | Via::Inner(reg, _) => {
                    (wanted.sure | wanted.possible).has(reg) && other.is_some()
                }
                Via::Arguments => {
                    other.is_some() || is_full(&convention.integers) || is_full(&convention.floats)
                }
                Via::Argument(_) | Via::Stored(_) => other.is_some(),
            };
            let before = self.found.len();
            if is_seen {
                self.views(trial, traces, view, other, base);
            }
            if matches!(view.via, Via::Register(reg) | Via::Inner(reg, _) if !wanted.sure.has(reg))
            {
                self.found[before..]
                    .iter_mut()
                    .for_each(|it| it.doubt = Some(Doubt::Argument));
            }
        }
    }

    fn end(&mut self, trial: &Trial, traces: [&Trace; 2], base: Difference) {
        let data = traces.map(|it| &it.registers[it.results..]);
        if self.results.0 != trial.codes.len() {
            let is_accepted = trial.source.names.rules.accepts("result");
            self.results = (
                trial.codes.len(),
                if is_accepted {
                    Wanted::default()
                } else {
                    trial.results()
                },
            );
        }
        self.wanted(trial, data, self.results.1, base, false);
        // A run with other junk starts with other values in these.
        let preserved = if self.sides[1] == 0 {
            Regs::NONE
        } else {
            self.pair.cpu.convention.preserved | Regs::one(Reg::SP)
        };
        for datum in data[1].iter().filter(|it| preserved.has(it.reg)) {
            let first = if datum.reg == Reg::SP {
                ENTRY
            } else {
                trial.junk_for(trial.source.input.modes.junk, datum.reg) as u32
            };
            let original = data[0]
                .iter()
                .find(|it| it.reg == datum.reg)
                .map_or(first, |it| it.bits as u32);
            if datum.unread.is_none() && original != datum.bits as u32 {
                let shown = [original, datum.bits as u32].map(|it| {
                    if it == first {
                        Shown::Nothing
                    } else {
                        Shown::number(it.into(), 4, false)
                    }
                });
                self.found.push(Difference {
                    what: What::Preserved(datum.reg),
                    shown,
                    pcs: [base.pcs[0], datum.pc],
                    ..base
                });
            }
        }
    }
}
