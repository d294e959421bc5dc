//! Runs the compiler's helpers and the pure library routines, on the trial's own memory.

use shakedown_diff::hooks::Arithmetic;

use super::{Bytes, Routine};
use crate::code::{Place, Reg, Regs, Seen};
use crate::trial::comparisons::Scale;
use crate::trial::run::Trial;
use crate::trial::tag::{Is, Tag};
use crate::trial::trace::End;

/// A value and its tag.
pub(super) type Value = (u64, Tag);

impl Trial<'_> {
    pub(super) fn integer(&mut self, reg: Reg) -> Value {
        self.argument(Place::Register(reg), 'i')
    }

    pub(super) fn argument(&mut self, place: Place, letter: char) -> Value {
        let regs = place.registers();
        self.read_inputs(regs);
        let (value, tag) = match place {
            Place::Register(reg) => (self.get(reg), self.tags[reg.index()]),
            Place::Pair { low, high } => (
                self.get(high) << 32 | self.get(low) & 0xffff_ffff,
                self.tags[high.index()].with(&self.tags[low.index()]),
            ),
            Place::Stack(offset) => {
                let (bytes, tag) = self.read_stack(
                    (self.get(Reg::SP) as u32).wrapping_add(offset),
                    8,
                    Seen::empty(),
                );
                let mut words = bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|it| u64::from(self.pair.images[0].number(*it)));
                let (first, second) = (words.next().unwrap_or(0), words.next().unwrap_or(0));
                (
                    if letter != 'd' {
                        first
                    } else if self.pair.images[0].is_big_endian {
                        first << 32 | second
                    } else {
                        second << 32 | first
                    },
                    tag,
                )
            }
        };
        let seen = match letter {
            'd' => Seen::DOUBLE,
            'l' => Seen::WIDE,
            'f' => Seen::FLOAT,
            _ => Seen::empty(),
        };
        regs.iter()
            .for_each(|reg| self.show(self.tags[reg.index()], seen));
        (value, tag)
    }

    pub(in crate::trial) fn run_routine(
        &mut self,
        routine: Routine,
        limit: u64,
    ) -> Result<(), End> {
        let convention = &self.pair.cpu.convention;
        let signature = match routine {
            Routine::Arithmetic(routine) => routine.signature(),
            Routine::Complex(signature) => signature,
            Routine::Bytes(Bytes::Length) => "i>i",
            Routine::Bytes(Bytes::Clear | Bytes::CopyToEnd | Bytes::Append | Bytes::Find) => "ii>i",
            Routine::Bytes(
                Bytes::CopyText { is_bounded: false } | Bytes::CompareText { is_bounded: false },
            ) => "ii>i",
            Routine::Bytes(_) => "iii>i",
        };
        let (letters, result) = signature.split_once('>').unwrap_or_default();
        let mut values = [Value::default(); 4];
        for ((value, place), letter) in values
            .iter_mut()
            .zip(convention.places(letters))
            .zip(letters.chars())
        {
            *value = self.argument(place, letter);
        }
        let [a, b, c, _] = values;
        let mut second = None;
        let (value, tag) = match routine {
            Routine::Arithmetic(routine) => {
                let mut tag = a.1.with(&b.1);
                if let Arithmetic::Order(..) = routine {
                    let is_double = letters.starts_with('d');
                    let scale = if is_double {
                        Scale::Double
                    } else {
                        Scale::Float
                    };
                    self.compare(scale, [a.0, b.0], [a.1, b.1], false);
                    tag.is = Is::TRUTH;
                }
                let value = routine.compute(a.0, b.0);
                (value.ok_or(End::DividedByZero(b.1.origins[0]))?, tag)
            }
            Routine::Bytes(kind) => self.run_bytes(kind, [a, b, c], limit)?,
            Routine::Complex(_) => {
                let ([real, imaginary], tag) = (
                    self.multiply(values.map(|it| it.0), result == "d")?,
                    a.1.with(&c.1),
                );
                second = Some((imaginary, tag));
                (real, tag)
            }
        };
        self.finish_routine(result.chars().next().unwrap_or('i'), (value, tag), second);
        Ok(())
    }

    /// Sets the result, whose type has `letter`. A complex number has a second part.
    pub(super) fn finish_routine(
        &mut self,
        letter: char,
        (value, tag): Value,
        second: Option<Value>,
    ) {
        let convention = &self.pair.cpu.convention;
        let place = convention.result(letter);
        match place {
            Place::Pair { low, high } => {
                self.set(low, (value as i32 as u64).into(), tag);
                self.set(high, ((value >> 32) as i32 as u64).into(), tag);
            }
            Place::Register(reg) if matches!(letter, 'i' | 'f') => {
                self.set(reg, (value as i32 as u64).into(), tag)
            }
            Place::Register(reg) => self.set(reg, value.into(), tag),
            Place::Stack(_) => (),
        }
        let mut results = place.registers();
        if let Some(((value, tag), first)) = second.zip(results.iter().next()) {
            let next = first.0 + if first.is_float() { 2 } else { 1 };
            for (reg, shift) in (next..).map(Reg).zip([0, 32]).take(results.iter().count()) {
                self.set(reg, (value >> shift).into(), tag);
                results |= Regs::one(reg);
            }
        }
        results
            .iter()
            .for_each(|reg| self.setters[reg.index()] = self.trace.pc);
        self.stale = (self.stale | convention.scratch) - results;
        self.unread -= convention.scratch;
    }

    /// Floats are multiplied by the console's own instructions, as inlined code would do it.
    fn multiply(&mut self, [a, b, c, d]: [u64; 4], is_double: bool) -> Result<[u64; 2], End> {
        if is_double {
            let [a, b, c, d] = [a, b, c, d].map(f64::from_bits);
            // Which NaN comes out depends on the host and on the order of operands.
            let parts = [a * c - b * d, a * d + b * c];
            return Ok(parts.map(|it| if it.is_nan() { f64::NAN } else { it }.to_bits()));
        }
        self.trace.has_own_product = true;
        // `add.s`, `sub.s` and `mul.s`, from f4 and f6 into f4.
        let [add, subtract, multiply] = [0x4606_2100, 0x4606_2101, 0x4606_2102];
        let mut compute = |word: u32, left: u64, right: u64| {
            let operands = if self.sorts_operands && word != subtract && left > right {
                [right, left]
            } else {
                [left, right]
            };
            [36, 38]
                .into_iter()
                .zip(operands)
                .for_each(|(reg, value)| self.set(Reg(reg), value.into(), Tag::default()));
            self.machine
                .driver()
                .execute(self.trace.pc, word)
                .map(|_| self.get(Reg(36)))
                .map_err(|error| End::Unsupported(error.to_string()))
        };
        let products = [
            compute(multiply, a, c)?,
            compute(multiply, b, d)?,
            compute(multiply, a, d)?,
            compute(multiply, c, b)?,
        ];
        Ok([
            compute(subtract, products[0], products[1])?,
            compute(add, products[2], products[3])?,
        ])
    }
}
