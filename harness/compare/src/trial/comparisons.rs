//! Records the comparisons that depend on an input, for the search to steer.

use super::input::{HEAP, Origin};
use super::run::{Hit, Trial};
use super::stack::STACK;
use super::step::NEAR;
use super::tag::{Is, Tag};
use super::trace::End;
use crate::code::{Class, Focus, Op, Reg, Seen};

/// How many of one instruction's comparisons are kept in a trial.
const KEPT: u8 = 4;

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
    /// Whether it is made up for the search, and the code compares nothing here.
    pub is_probe: bool,
    /// What an input was last divided by before it, or 0.
    pub divisor: i32,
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
    /// A difference or an order. C defines these for pointers only within one object.
    pub(super) fn relate(&mut self, op: &Op) -> Result<Tag, End> {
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
        let origins = origins_of(tags);
        for (origin, cell) in origins.iter().filter_map(|it| Some((it, it.cell()?))) {
            // A pointer that is measured against its own end has not been checked.
            let is_check = !tags.iter().all(|it| it.origins.contains(origin));
            let cell = &mut self.source.input.cells[cell];
            cell.seen |= Seen::COMPARED;
            if let Some(own) = operands
                .iter()
                .position(|it| *it as u32 == cell.value as u32)
            {
                cell.rival = Some(operands[1 - own] as u32);
            }
            cell.tested[self.side] |=
                is_check && (is_equality || operands.contains(&0) || operands[1] == 1);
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
        let nth = self.keep(scale, operands, origins, false);
        self.turns = nth;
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

    /// Gives how many the instruction had made before.
    fn keep(
        &mut self,
        scale: Scale,
        operands: [u64; 2],
        origins: [Origin; 4],
        is_probe: bool,
    ) -> u8 {
        let nth = self.counts[self.number];
        self.counts[self.number] = nth.saturating_add(1);
        let compared = Compared {
            number: self.number,
            nth,
            scale,
            operands,
            origins,
            is_probe,
            divisor: self.last_divisor,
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
        nth
    }

    /// A change to arithmetic may hide behind an operand of 0, or in the bits that a division
    /// drops. No branch shows either, so the search is given them as comparisons.
    #[cold]
    pub(super) fn probe(&mut self, op: &Op) {
        let sources = op
            .sources
            .into_iter()
            .filter(|it| it.is_general() && *it != Reg::ZERO);
        let is_changed = op.focus == Focus::Changed;
        if is_changed && sources.clone().all(|it| self.get(it) != 0) {
            self.hit(self.number, Hit::BUSY);
        }
        let is_number =
            |it: &Reg| self.tags[it.index()].is_tainted() && self.tags[it.index()].anchor == 0;
        let word = |reg: Reg| i64::from(self.get(reg) as i32);
        let is_sum = matches!(op.class, Class::Add | Class::Subtract);
        let (reg, divisor) = match op.dropped_bits() {
            Some(bits) => (Some(op.rt()), 1 << bits),
            None if op.class == Class::Divide => (Some(op.rs()), word(op.rt()).abs().max(1)),
            None if is_changed && is_sum => (
                sources.filter(is_number).min_by_key(|it| word(*it) != 0),
                1 << 32,
            ),
            None => return,
        };
        if let Some(reg) = reg.filter(is_number) {
            let rest = (word(reg) + divisor / 2).rem_euclid(divisor) - divisor / 2;
            let origins = origins_of([self.tags[reg.index()], Tag::default()]);
            self.keep(Scale::Signed, [rest as u64, 0], origins, true);
        }
    }
}

fn origins_of([left, right]: [Tag; 2]) -> [Origin; 4] {
    [
        left.origins[0],
        right.origins[0],
        left.origins[1],
        right.origins[1],
    ]
}
