//! The registers of a run, which become inputs when they are first read.

use super::input::{Key, Origin};
use super::run::Trial;
use super::source::Reader;
use super::tag::{Is, Tag};
use super::trace::Datum;
use crate::code::{Reg, Regs, Seen};

impl Trial<'_> {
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
            self.source.input.cells[cell].read_by[self.side] = true;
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
                anchor: if unread.is_none() { tag.anchor } else { 0 },
                pc: self.setters[reg.index()],
            });
        }
    }

    /// Adds the current instruction's result to its sum.
    pub(super) fn sum(&mut self, reg: Reg) {
        if (reg.is_general() || reg.is_float()) && self.number < self.trace.sums.len() {
            // Each build has its own addresses.
            let value = (self.get(reg) as u32).wrapping_sub(self.tags[reg.index()].anchor);
            let sum = self.trace.sums[self.number].get_or_insert(0);
            *sum = sum.wrapping_add(value);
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
}
