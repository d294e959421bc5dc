//! One input or result of a function: its type, its ranges, and where the guest has it.

use std::ops::Bound;
use std::sync::{Arc, OnceLock};

use shakedown_machine::{Machine, Origin, Register, Value};

use super::draw::{Drawer, Ranks, rank, ranks};
use super::{HOST, Limit, Outline};
use crate::{ByteOrder, Error, Layout, Number, Observations, Result, Shape, Slot, Tiling};

/// How a value reaches the original, or comes back from it.
#[derive(Clone, Debug, PartialEq)]
pub enum Passing {
    /// A number, by the calling convention.
    Number,
    /// 16 bytes in one register, by the calling convention.
    Quad,
    /// In memory, whose address is passed. For a result, that is a hidden first argument.
    Pointer,
    /// An input that is not passed, since it lives in this global.
    Global(String),
    /// In these registers, each with an equal part of its bytes.
    Registers(Vec<Register>),
    /// A result that points into this array argument, as the item's index. Null is -1.
    Index(String),
    /// A struct or an array that the port takes by value. It needs one of the other ways.
    Unknown,
}

impl Passing {
    /// [`Passing::Registers`], from names such as `v0`, `f12` and `vf1`.
    pub fn registers<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let parse = |name: &str| {
            let found = Register::named(name);
            found.ok_or_else(|| Error::invalid(format!("no register is named `{name}`")))
        };
        let registers = names.into_iter().map(parse).collect::<Result<_>>();
        registers.map(Self::Registers)
    }
}

/// An input or the result of a [`Signature`](super::Signature).
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name in events and reports.
    pub name: String,
    /// How it travels.
    pub passing: Passing,
    /// Its numbers.
    pub outline: Outline,
    pub(super) size: usize,
    shape: Arc<Shape>,
    slots: Vec<Slot>,
    layout: Layout,
    tiling: OnceLock<Result<Tiling, String>>,
    /// For each slot, the pattern that gave it ranges, and those.
    ranges: Vec<(Arc<str>, Vec<Ranks>)>,
}

impl Parameter {
    /// An input or a result whose every value may be drawn.
    pub fn new(name: impl Into<String>, layout: &Layout, passing: Passing) -> Result<Self> {
        let (name, slots) = (name.into(), layout.slots());
        let refuse = |why| Error::invalid(format!("`{name}` cannot be compared: {why}"));
        Ok(Self {
            shape: Arc::new(layout.shape().map_err(refuse)?),
            outline: Outline::new(layout),
            size: layout.size() as usize,
            ranges: vec![Default::default(); slots.len()],
            name,
            passing,
            slots,
            layout: layout.clone(),
            tiling: OnceLock::new(),
        })
    }

    pub(super) fn numbers(&self) -> usize {
        self.slots.len()
    }

    /// Its `sizeof`.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Gives a range to each number that `pattern` names, and says whether there was any.
    pub(super) fn limit(
        &mut self,
        pattern: &str,
        limits: (Bound<Limit>, Bound<Limit>),
    ) -> Result<bool> {
        let (names, shared, mut is_found) =
            (self.outline.names(&self.name), Arc::from(pattern), false);
        for ((name, slot), (source, ranges)) in names.iter().zip(&self.slots).zip(&mut self.ranges)
        {
            if is_named(name, pattern) {
                let range = ranks(*slot, limits);
                if range.is_empty() {
                    let why = format!(
                        "`{name}` can hold nothing in the range for `{pattern}`: its low end must come first, and its type must reach it"
                    );
                    return Err(Error::invalid(why));
                }
                ranges.retain(|_| **source == *pattern);
                ranges.push(range);
                (*source, is_found) = (Arc::clone(&shared), true);
            }
        }
        Ok(is_found)
    }

    pub(super) fn draw(&self, drawer: &mut Drawer) -> serde_json::Value {
        let mut bytes = vec![0; self.size];
        for (slot, (_, ranges)) in self.slots.iter().zip(&self.ranges) {
            slot.write(&mut bytes, HOST, drawer.draw(*slot, ranges));
        }
        self.outline.to_json(&bytes)
    }

    /// The name of the first number in `bytes` that is outside its ranges.
    pub(super) fn stray(&self, bytes: &[u8]) -> Option<String> {
        let index = (self.slots.iter().zip(&self.ranges)).position(|(slot, (_, ranges))| {
            let rank = rank(*slot, slot.read(bytes, HOST));
            !ranges.is_empty() && !ranges.iter().any(|it| it.contains(&rank))
        })?;
        Some(self.outline.names(&self.name).swap_remove(index))
    }

    /// Whether a function may change it.
    pub fn is_in_memory(&self) -> bool {
        matches!(self.passing, Passing::Pointer | Passing::Global(_))
    }

    /// The slot, if this is one number.
    pub(super) fn number(&self) -> Option<Slot> {
        match self.outline {
            Outline::Number(slot) => Some(slot),
            _ => None,
        }
    }

    /// The host's `bytes` in the guest's order.
    fn for_guest(&self, bytes: &[u8], order: ByteOrder, target: &mut [u8]) -> Result {
        if order == HOST {
            target.copy_from_slice(bytes);
            return Ok(());
        }
        let tiling = self
            .tiling
            .get_or_init(|| Tiling::new(&self.layout).map_err(|why| why.to_string()));
        let refuse = |why| Error::invalid(format!("`{}` cannot be passed: {why}", self.name));
        (tiling.as_ref().map_err(refuse)?).convert(bytes, HOST, target, order);
        Ok(())
    }

    /// Hands `bytes` to the guest: in memory at `address`, or among `arguments`.
    pub(super) fn pass(
        &self,
        bytes: &[u8],
        machine: &mut Machine,
        address: u32,
        arguments: &mut Vec<Value>,
    ) -> Result {
        let order = order(machine);
        if self.is_in_memory() {
            self.for_guest(bytes, order, machine.bytes_mut(address, self.size)?)?;
            arguments.extend((self.passing == Passing::Pointer).then(|| Value::from(address)));
        } else if let (Passing::Number, Some(slot)) = (&self.passing, self.number()) {
            let bits = slot.read(bytes, HOST);
            arguments.push(match (slot.number, slot.width) {
                (Number::Float, 32) => Value::Float(bits as u32),
                (Number::Float, _) => Value::Double(bits),
                (_, 64) => Value::Long(bits as i64),
                _ => Value::Int(bits as i32),
            });
        } else {
            let (part, mut padded) = self.parts();
            self.for_guest(bytes, order, &mut padded[..self.size])?;
            let mut parts = padded.chunks(part).map(|it| self.widen(it, order));
            match &self.passing {
                Passing::Registers(all) => {
                    arguments.extend(all.iter().zip(parts).map(|(at, it)| Value::In(*at, it)));
                }
                _ => arguments.extend(parts.next().map(Value::Quad)),
            }
        }
        Ok(())
    }

    /// How many bytes each register has, and room for all of them.
    pub(super) fn parts(&self) -> (usize, Vec<u8>) {
        let count = match &self.passing {
            Passing::Registers(all) => all.len().max(1),
            _ => 1,
        };
        let part = self.size.div_ceil(count).next_power_of_two();
        (part, vec![0; part * count])
    }

    /// Refuses registers that the console lacks, or that are too small for their part.
    pub(super) fn fit_registers(&self, machine: &Machine) -> Result {
        let registers = match &self.passing {
            Passing::Registers(all) => &all[..],
            Passing::Quad => &[Register::Gpr(2)],
            _ => &[],
        };
        for &register in registers {
            let room = machine.platform().register_size(register)?;
            if room < self.parts().0 {
                return Err(Error::invalid(format!(
                    "`{}` has {} bytes, and each of its registers {room}: pass a pointer to it, \
                     or name enough registers",
                    self.name, self.size
                )));
            }
        }
        Ok(())
    }

    /// A register's value. Code expects 32 bits or fewer to be sign-extended to 64.
    fn widen(&self, part: &[u8], order: ByteOrder) -> u128 {
        let append = |number: u128, &byte: &u8| number << 8 | u128::from(byte);
        let value = match order {
            ByteOrder::Little => part.iter().rfold(0, append),
            ByteOrder::Big => part.iter().fold(0, append),
        };
        let extended = |value| self.number().map_or(value, |slot| slot.extend(value));
        match part.len() {
            ..=4 => (extended(value as u64) as i32 as u64).into(),
            _ => value,
        }
    }

    /// Adds the value that `registers` hold.
    pub(super) fn observe_registers(
        &self,
        registers: impl Iterator<Item = u128>,
        order: ByteOrder,
        out: &mut Observations,
    ) {
        let (part, mut bytes) = self.parts();
        for (target, value) in bytes.chunks_mut(part).zip(registers) {
            target.copy_from_slice(&value.to_le_bytes()[..part]);
            if order == ByteOrder::Big {
                target.reverse();
            }
        }
        self.observe(&bytes, order, None, out);
    }

    pub(super) fn observe(
        &self,
        bytes: &[u8],
        order: ByteOrder,
        origin: Option<Origin>,
        out: &mut Observations,
    ) {
        let bits: Vec<u64> = self.slots.iter().map(|it| it.read(bytes, order)).collect();
        self.observe_bits(&bits, origin, out);
    }

    pub(super) fn observe_bits(
        &self,
        bits: &[u64],
        origin: Option<Origin>,
        out: &mut Observations,
    ) {
        out.add_shaped(self.name.clone(), self.shape.clone(), None, bits, origin);
    }
}

pub(super) fn order(machine: &Machine) -> ByteOrder {
    machine.platform().byte_order()
}

/// Whether `name` is, or lies in, what `pattern` names. `*` is everything, and `[]` any item.
fn is_named(name: &str, pattern: &str) -> bool {
    match pattern.split_once("[]") {
        _ if pattern == "*" => true,
        Some((head, tail)) => (name.strip_prefix(head))
            .and_then(|rest| rest.strip_prefix('[')?.split_once(']'))
            .is_some_and(|(_, rest)| is_named(rest, tail)),
        None => (name.strip_prefix(pattern))
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '['])),
    }
}
