//! Runs one instruction, and carries tags from its operands to its results.

use shakedown_machine::{ComparisonKind, Executed, FaultKind};

use super::access::Spot;
use super::bus::Bus;
use super::input::{HEAP, Key, Origin};
use super::run::{Hit, Trial};
use super::source::Reader;
use super::stack::STACK;
use super::tag::{Is, Tag};
use super::trace::{Datum, End, Event, EventKind};
use crate::code::{Class, Flow, Op, Reg, Regs, Seen};

/// How many of one instruction's comparisons are kept in a trial.
const KEPT: u8 = 4;
/// Bit operations keep a pointer a pointer if they move it less than this.
const NEAR: u32 = 1 << 16;

/// How the operands of a comparison are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scale {
    Signed,
    Unsigned,
    Float,
    Double,
}

/// A comparison of something that came from the input.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Compared {
    pub number: usize,
    /// How many this instruction had made before it.
    pub nth: u8,
    pub scale: Scale,
    pub operands: [u64; 2],
    pub origins: [Origin; 4],
}

impl Compared {
    /// The left operand minus the right, counted in steps of the smallest unit.
    pub fn gap(&self) -> i128 {
        let ordered = |bits: u64, sign: u64| {
            i128::from(bits & (sign - 1)) * if bits & sign == 0 { 1 } else { -1 }
        };
        let [left, right] = self.operands.map(|bits| match self.scale {
            Scale::Signed => (bits as i64).into(),
            Scale::Unsigned => bits.into(),
            Scale::Float => ordered(bits, 1 << 31),
            Scale::Double => ordered(bits, 1 << 63),
        });
        left - right
    }
}

impl Trial<'_> {
    #[inline]
    fn bus(&mut self) -> &mut Bus {
        self.machine
            .observer_mut()
            .expect("the machine was made with a bus")
    }

    #[inline]
    pub(super) fn get(&self, reg: Reg) -> u64 {
        self.machine.register(reg.register()) as u64
    }

    #[inline]
    pub(super) fn set(&mut self, reg: Reg, value: u128, tag: Tag) {
        self.machine.set_register(reg.register(), value);
        self.tags[reg.index()] = tag;
    }

    /// Gives those of `regs` that are unread inputs their values.
    #[cold]
    pub(super) fn read_inputs(&mut self, regs: Regs) {
        for reg in (regs & self.unread).iter() {
            let key = self.keys[reg.index()];
            let reader = match key {
                Key::Result { callee, .. } => Reader::Result(callee, reg),
                _ => Reader::Entry(reg),
            };
            let hint = if reg.is_general() {
                Seen::empty()
            } else {
                Seen::FLOAT
            };
            let cells = [0, 1, 2, 3].map(|lane| {
                (lane == 0 || reg.is_vector())
                    .then(|| self.source.read(key.with_lane(lane), reader, 4, 15, hint))
            });
            let cell = cells[0].unwrap_or_default();
            let size = if self.source.is_wide(&self.source.input.cells[cell]) {
                8
            } else {
                4
            };
            let (_, tag) = self.input_value(cell, Origin::new(cell, 0, size));
            self.set(reg, self.bits_of(key).unwrap_or_default(), tag);
        }
        self.unread -= regs;
    }

    /// What a register with this key holds on the running side, if the input has it.
    pub(super) fn bits_of(&self, key: Key) -> Option<u128> {
        self.bits_on(self.side, key)
    }

    pub(super) fn bits_on(&self, side: usize, key: Key) -> Option<u128> {
        let (reg, low) = (key.register()?, self.source.get(key)?);
        if reg.is_vector() {
            let lane = |lane: u8| {
                Some(u128::from(self.source.get(key.with_lane(lane))? as u32) << (32 * lane))
            };
            return (0..4).map(lane).sum();
        }
        let low = if low == low as i32 as u64 {
            self.translate(side, low as u32).0 as i32 as u64
        } else {
            low
        };
        // A vector may be passed whole in a general register, so the upper half has floats too.
        let upper =
            low.wrapping_mul(0x9e37_79b9_7f4a_7c15) & 0x81ff_ffff_81ff_ffff | 0x4000_0000_4000_0000;
        Some(u128::from(upper) << 64 | u128::from(low))
    }

    /// Adds `regs` to the trace, but for those that are stale.
    pub(super) fn record(&mut self, regs: Regs) {
        for reg in (regs - self.stale).iter() {
            let (tag, unread) = (
                &self.tags[reg.index()],
                self.unread.has(reg).then(|| self.keys[reg.index()]),
            );
            self.trace.registers.push(Datum {
                reg,
                bits: if unread.is_some() {
                    0
                } else {
                    self.machine.register(reg.register())
                },
                unread,
                is_quad: unread.is_none() && tag.is.contains(Is::QUAD),
                is_pointer: unread.is_none() && tag.anchor != 0,
                pc: self.setters[reg.index()],
            });
        }
    }

    /// Notes what the use of a value shows, if it is exactly an input.
    #[inline]
    pub(super) fn show(&mut self, tag: Tag, mut seen: Seen) {
        if let Some(cell) = tag.origins[0]
            .cell()
            .filter(|_| tag.is.intersects(Is::DIRECT | Is::PAIR))
        {
            // Only the original says how wide a value is.
            if self.side == 1 {
                seen -= Seen::WIDE | Seen::WORD;
            }
            self.source.input.cells[cell].seen |= seen;
        }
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
        if self.watches_overflow && is_tainted {
            self.trace.has_overflow |=
                op.overflows(self.get(op.rs()) as i32, self.get(op.rt()) as i32);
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
        self.unread -= op.writes;
        self.stale -= op.writes;
        Ok(executed)
    }

    #[inline]
    pub(super) fn execute(&mut self, op: &Op, word: u32) -> Result<Executed, End> {
        self.machine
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

    /// A difference or an order. C defines these for pointers only within one object.
    fn relate(&mut self, op: &Op) -> Result<Tag, End> {
        let right = if op.opcode() == 0 {
            self.tags[op.rt().index()]
        } else {
            Tag::default()
        };
        let left = self.tags[op.rs().index()];
        for (input, pointer) in [(left, right), (right, left)] {
            let is_offset = op.class == Class::Subtract && input.anchor == 0 && left.anchor != 0;
            let is_loose = input.is.contains(Is::DIRECT)
                && !is_offset
                && (input.anchor == 0 || HEAP.contains(&input.anchor));
            // A pointer that walks an array down to its start has to begin in it.
            let is_bound = op.class == Class::Order
                && input.is.contains(Is::LINEAR)
                && self.pair.find(self.side, pointer.anchor).is_some();
            if let Some(cell) = input.origins[0]
                .cell()
                .filter(|_| is_bound && self.side == 0 && self.counts[self.number] == 0)
            {
                let [left, right] = [op.rs(), op.rt()].map(|it| self.get(it) as u32);
                let moved = (self.source.input.cells[cell].value as u32).wrapping_sub(
                    if pointer.anchor.abs_diff(left) < pointer.anchor.abs_diff(right) {
                        right
                    } else {
                        left
                    },
                );
                if moved < NEAR {
                    self.source
                        .favour(cell, pointer.anchor.wrapping_add(moved).into());
                }
            }
            let array = self
                .pair
                .find(self.side, pointer.anchor)
                .filter(|_| input.is.contains(Is::DIRECT) && !is_offset);
            let value = input.origins[0]
                .cell()
                .map_or(0, |it| self.source.input.cells[it].value as u32);
            let is_astray = array.filter(|_| self.side == 0).is_some_and(|it| {
                let offset = value.wrapping_sub(it.piece.address);
                offset > it.piece.size || !offset.is_multiple_of(4)
            });
            self.has_loose_pointer |= is_astray;
            if is_astray && self.binds_pointers
                || is_loose
                    && self.side == 0
                    && pointer.anchor != 0
                    && self.is_moved(pointer.anchor)
            {
                return Err(End::Unrelated(input.origins[0], pointer.anchor));
            }
        }
        Ok(match op.class {
            Class::Subtract if right.anchor == 0 && op.rs() != Reg::ZERO => left.plus(&Tag {
                is: Is::empty(),
                ..right
            }),
            _ => left.with(&right),
        })
    }

    /// Whether the object at `anchor` has another address in the other build.
    fn is_moved(&self, anchor: u32) -> bool {
        let found = self.pair.find(self.side, anchor);
        found.is_some_and(|it| {
            !it.piece.is_shared && it.piece.twin.is_some_and(|twin| twin != it.piece.address)
        })
    }

    pub(super) fn compare(
        &mut self,
        scale: Scale,
        mut operands: [u64; 2],
        tags: [Tag; 2],
        is_equality: bool,
    ) {
        let origins = [
            tags[0].origins[0],
            tags[1].origins[0],
            tags[0].origins[1],
            tags[1].origins[1],
        ];
        for cell in origins.iter().filter_map(|it| it.cell()) {
            let cell = &mut self.source.input.cells[cell];
            cell.seen |= Seen::COMPARED;
            cell.tested[self.side] |= is_equality || operands.contains(&0) || operands[1] == 1;
        }
        let Some(origin) = origins.into_iter().find(|it| *it != Origin::NONE) else {
            return;
        };
        if tags
            .iter()
            .all(|it| it.is.contains(Is::TRUTH) || !it.is_tainted())
        {
            return;
        }
        self.last_compared = origin;
        // No input can point into this frame, or to a constant that only this build has.
        if let [pointer @ (1..), 0] | [0, pointer @ (1..)] = tags.map(|it| it.anchor) {
            let found = self.pair.find(self.side, pointer);
            if STACK.contains(&pointer) || found.is_some_and(|it| it.piece.twin.is_none()) {
                return;
            }
        }
        if self.side == 1 && tags.iter().any(|it| it.anchor != 0) {
            operands = operands.map(|it| {
                if it == it as i32 as u64 {
                    self.pair.common(1, it as u32) as i32 as u64
                } else {
                    it
                }
            });
        }
        let nth = self.counts[self.number];
        self.counts[self.number] = nth.saturating_add(1);
        let compared = Compared {
            number: self.number,
            nth,
            scale,
            operands,
            origins,
        };
        let edge = match compared.gap() {
            0 => Hit::EQUAL,
            -1 => Hit::JUST_BELOW | Hit::BELOW,
            1 => Hit::JUST_ABOVE | Hit::ABOVE,
            ..0 => Hit::BELOW,
            _ => Hit::ABOVE,
        };
        let repeated = match nth {
            1..=3 => 0x80 << nth,
            7 => 0x800,
            _ => 0,
        };
        self.hit(self.number, edge | Hit::from_bits_retain(repeated));
        if nth < KEPT {
            self.compared.push(compared);
        }
        let (input, constant) = if tags[0].is_tainted() {
            (tags[0], tags[1])
        } else {
            (tags[1], tags[0])
        };
        let is_plain = is_equality && input.is.contains(Is::DIRECT) && !constant.is_tainted();
        if let Some(cell) = origin.cell().filter(|_| nth == 0 && is_plain) {
            let own = self.source.input.cells[cell].value;
            self.source
                .favour(cell, operands[usize::from(operands[0] == own)]);
        }
    }

    /// Readies the bus for a load, and gives the tag of what it will read.
    #[inline]
    fn before_load(&mut self, op: &Op) -> Result<Tag, End> {
        let (address, spot) = self.locate_op(op)?;
        let start = address & !(u32::from(op.size) - 1);
        let hint = if op.results[0].is_general() {
            Seen::empty()
        } else if op.size == 8 {
            Seen::DOUBLE
        } else {
            Seen::FLOAT
        };
        let (bytes, mut tag) = self.read(spot.moved(start.wrapping_sub(address)), op.size, hint);
        let bus = self.bus();
        (bus.address, bus.length, bus.bytes) = (start, op.size.into(), bytes);
        let pointer = self.tags[op.rs().index()];
        if let Spot::Memory {
            file: Some(file), ..
        } = spot
            && pointer.is_tainted()
        {
            self.look_up(file, op.size, pointer);
        }
        if !tag.is_tainted() {
            // What a table gives depends on its index.
            tag.origins = self.tags[op.rs().index()]
                .origins
                .map(|it| if spot.is_constant() { it } else { Origin::NONE });
        }
        // What the GOT gives is an address in the object that is named.
        if op.anchor != 0 && spot.is_constant() && self.is_got_load(op) {
            tag.anchor = op.anchor;
        }
        Ok(if op.is_unaligned() {
            tag.with(&tag)
        } else {
            tag
        })
    }

    #[inline]
    fn store(&mut self, op: &Op) -> Result<(), End> {
        let (address, spot) = self.locate_op(op)?;
        self.execute(op, op.word)?;
        let Bus {
            address: start,
            length,
            bytes,
            ..
        } = *self.bus();
        let tag = self.tags[op.sources[0].index()];
        if op.size == 8 && !STACK.contains(&address) && !tag.is.contains(Is::PAIR) {
            self.show(tag, Seen::WIDE);
        }
        let through_sp = op.rs() == Reg::SP;
        self.write(
            spot.moved(start.wrapping_sub(address)),
            &bytes[..length],
            tag,
            op.stored,
            through_sp,
        );
        Ok(())
    }
}
