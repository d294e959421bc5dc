//! Compares the registers at a call and at the end.

use super::arguments::Wanted;
use super::{Difference, Doubt, Judge, Shown, What};
use crate::code::{Reg, Regs};
use crate::trial::run::Trial;
use crate::trial::stack::ENTRY;
use crate::trial::trace::{Call, Datum, Trace, Via};

impl Judge<'_> {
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
        let anchors = [a.anchor, b.map_or(0, |it| it.anchor)];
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
                        anchors != [0; 2],
                    ),
                    Err(key) => Shown::Input(key),
                },
            });
        if let [Shown::Number { bits: x, .. }, Shown::Number { bits: y, .. }] = shown {
            let is_word = reg.is_general()
                && (size == 4 || [x, y].iter().all(|it| *it == u128::from(*it as i32 as u64)));
            if if is_word {
                self.is_same_value([x as u32, y as u32], anchors)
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

    pub(super) fn call(
        &mut self,
        trial: &Trial,
        calls: [&Call; 2],
        traces: [&Trace; 2],
        base: Difference,
    ) {
        let data = [0, 1].map(|side| &traces[side].registers[calls[side].registers.clone()]);
        let views = [0, 1].map(|side| &traces[side].views[calls[side].views.clone()]);
        let is_alike = |(a, b): (&Datum, &Datum)| {
            (a.reg, a.unread, a.bits) == (b.reg, b.unread, b.bits)
                && !(a.anchor != 0 && self.pair.overlaps)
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

    pub(super) fn end(&mut self, trial: &Trial, traces: [&Trace; 2], base: Difference) {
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
