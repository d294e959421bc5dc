//! Runs one instruction, and carries tags from its operands to its results.

use super::comparisons::Scale;
use shakedown_machine::{ComparisonKind, Executed, FaultKind};

use super::run::{Hit, Trial};
use super::tag::{Is, Tag};
use super::trace::{End, Event, EventKind};
use crate::code::Bus;
use crate::code::{Class, Flow, Op, Reg};

/// Bit operations keep a pointer a pointer if they move it less than this.
pub(super) const NEAR: u32 = 1 << 16;

impl Trial<'_> {
    #[inline]
    pub(super) fn bus(&mut self) -> &mut Bus {
        self.machine
            .tracing()
            .observer_mut()
            .expect("the machine was made with a bus")
    }

    #[inline]
    pub(super) fn step(&mut self, op: &Op) -> Result<Executed, End> {
        if op.reads.meets(self.unread) {
            self.read_inputs(op.reads);
        }
        let (first, second) = (
            self.tags[op.sources[0].index()],
            self.tags[op.sources[1].index()],
        );
        let is_tainted = first.is_tainted()
            || second.is_tainted()
            || self.tags[op.sources[2].index()].is_tainted();
        if self.is_watchful {
            self.note_overflow(op, [first, second].map(|it| it.is_tainted()));
            self.note_stride(op, first);
        }
        if op.class == Class::Divide && is_tainted {
            self.last_divisor = self.get(op.rt()) as i32;
        }
        if self.is_probed[self.number] {
            self.probe(op);
        }
        if op.uses_bank {
            self.load_bank();
        }
        if is_tainted && !op.shows.is_empty() {
            self.show(first, op.shows);
            self.show(second, op.shows);
        }
        let mut word = op.word;
        let mut tag = match op.class {
            Class::Move => first,
            Class::Upper => {
                Tag::pointer(if op.anchor == 0 && self.pair.cpu.is_device(word << 16) {
                    word << 16
                } else {
                    op.anchor
                })
            }
            Class::AddImmediate => self.offset(op, first),
            Class::Add => first.plus(&second),
            Class::Subtract if is_tainted && op.results[0] == Reg::SP => return self.allocate(op),
            Class::Subtract | Class::Order => self.relate(op)?,
            Class::Load => self.before_load(op)?,
            Class::Store => return self.store(op).map(|()| Executed::Next),
            Class::Divide if self.side == 0 && self.get(op.rt()) == 0 => {
                return Err(End::DividedByZero(self.tags[op.rt().index()].origins[0]));
            }
            Class::Syscall => return self.syscall().map(|()| Executed::Next),
            Class::Foreign => {
                let what = self.pair.cpu.foreign();
                return Err(End::Unsupported(format!(
                    "a use of {what}, which is not compared"
                )));
            }
            Class::Ordered => {
                let operand = if op.opcode() == 0x10 {
                    self.get(op.sources[0]) as u32
                } else {
                    0
                };
                let kind = EventKind::Ordered(
                    word & if op.opcode() == 0x10 {
                        0xffe0_ffff
                    } else {
                        0xfc1f_0000
                    },
                    operand,
                );
                self.trace.events.push(Event {
                    kind,
                    pc: self.trace.pc,
                    writes: self.memory.flushed,
                });
                return Ok(Executed::Next);
            }
            Class::Other | Class::Divide => {
                if self.sorts_operands
                    && let Some((other, [s, t])) = op.commuted()
                {
                    let [s, t] = [s, t].map(|it| self.machine.register(it.register()));
                    word = if s > t { other } else { word };
                }
                first.with(&second).with(&self.tags[op.sources[2].index()])
            }
        };
        if is_tainted {
            self.bus().comparison = None;
        }
        let executed = self.execute(op, word)?;
        if is_tainted && let Some(comparison) = self.bus().comparison {
            let scale = match comparison.kind {
                ComparisonKind::Signed | ComparisonKind::Equal => Scale::Signed,
                ComparisonKind::Unsigned => Scale::Unsigned,
                ComparisonKind::Float => Scale::Float,
                ComparisonKind::Double => Scale::Double,
            };
            // A conditional move compares only `rt`.
            let tags = if op.flow == Flow::Next && comparison.kind == ComparisonKind::Equal {
                [self.tags[op.rt().index()], Tag::default()]
            } else {
                [first, second]
            };
            self.compare(
                scale,
                [comparison.left, comparison.right],
                tags,
                comparison.kind == ComparisonKind::Equal,
            );
            tag.is |= if comparison.kind == ComparisonKind::Equal {
                Is::empty()
            } else {
                Is::TRUTH
            };
        }
        if op.uses_bank {
            self.save_bank();
            tag = tag.with(&self.tags[Reg::FLAGS.index()]);
        }
        if op.flow != Flow::Next {
            self.hits[self.number] |= if is_tainted {
                Hit::TAINTED
            } else {
                Hit::empty()
            };
            (self.jumped, tag) = (first, Tag::default());
        } else if op.class == Class::Other && op.results[0].is_general() {
            let value = self.get(op.results[0]) as u32;
            let mut pointers = op.sources.iter().map(|it| self.tags[it.index()].anchor);
            tag.anchor = pointers
                .find(|it| *it != 0 && it.abs_diff(value) < NEAR)
                .unwrap_or(0);
        }
        if op.results[0] == Reg::SP {
            tag = Tag {
                is: Is::BASE,
                ..Tag::pointer(self.get(Reg::SP) as u32)
            };
        } else if op.class != Class::Move {
            tag.is.set(Is::QUAD, op.is_quad());
        }
        for reg in op.results {
            (self.tags[reg.index()], self.setters[reg.index()]) = (tag, self.trace.pc);
        }
        if !self.partners.is_empty() && tag.is_tainted() {
            self.sum(op.results[0]);
        }
        self.unread -= op.writes;
        self.stale -= op.writes;
        Ok(executed)
    }

    #[inline]
    pub(super) fn execute(&mut self, op: &Op, word: u32) -> Result<Executed, End> {
        self.machine
            .driver()
            .execute(self.trace.pc, word)
            .map_err(|error| match error.fault_kind() {
                _ if op.is_division_trap() => End::DividedByZero(self.last_compared),
                Some(FaultKind::Break | FaultKind::Trap | FaultKind::Overflow) => End::Trap,
                Some(kind) => End::Unsupported(kind.to_string()),
                None => End::Unsupported(error.to_string()),
            })
    }

    #[inline]
    fn offset(&self, op: &Op, from: Tag) -> Tag {
        let mut tag = Tag {
            is: from.is & (Is::LINEAR | Is::INDEXED | Is::SUM),
            ..from
        };
        if op.anchor != 0 {
            tag.anchor = op.anchor;
        } else if from.is.contains(Is::BASE) {
            tag.anchor = from.anchor.wrapping_add(op.immediate());
            tag.is.set(
                Is::BASE,
                op.rt() == Reg::FP
                    && self
                        .frames
                        .last()
                        .is_some_and(|it| it.code.function.frame.is_base(Reg::FP)),
            );
        }
        tag
    }
}
