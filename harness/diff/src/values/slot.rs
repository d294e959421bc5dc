//! One number of a [`Layout`](super::Layout), in the guest's bytes.

use std::ops::Range;

pub use shakedown_machine::ByteOrder;

use super::{NumberKind, Shape};

/// What the bits of a number mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// An integer in two's complement.
    Signed,
    /// An integer with no sign, or a pointer.
    Unsigned,
    /// 0 or 1.
    Bool,
    /// A `float` or a `double`.
    Float,
}

impl Number {
    pub(super) fn shape(self, width: u32, size: u32) -> Shape {
        let kind = match (self, width) {
            (Self::Float, 32) => NumberKind::F32,
            (Self::Float, _) => NumberKind::F64,
            (Self::Unsigned, 64) => NumberKind::Unsigned,
            _ => NumberKind::Int,
        };
        Shape::Number { kind, size }
    }
}

/// Where a number lies in a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// Its first bit.
    pub bit: u64,
    /// How many bits it has, from 1 to 64.
    pub width: u32,
    /// What they mean.
    pub number: Number,
}

impl Slot {
    /// The number in `value`, as observations hold it: sign-extended if it has a sign.
    #[inline]
    pub fn read(self, value: &[u8], order: ByteOrder) -> u64 {
        let (span, shift) = self.span(order);
        self.extend((gather(&value[span], order) >> shift) as u64)
    }

    /// Stores the low bits of `bits` in `value`.
    pub fn write(self, value: &mut [u8], order: ByteOrder, bits: u64) {
        let (span, shift) = self.span(order);
        let (bytes, mask) = (&mut value[span], ((1 << self.width) - 1) << shift);
        let merged = gather(bytes, order) & !mask | u128::from(bits) << shift & mask;
        bytes.copy_from_slice(&merged.to_le_bytes()[..bytes.len()]);
        order.arrange(bytes);
    }

    /// The low bits of `bits`, as [`read`](Self::read) would give them.
    #[inline]
    pub fn extend(self, bits: u64) -> u64 {
        let spare = 64 - self.width;
        match self.number {
            Number::Signed => ((bits << spare) as i64 >> spare) as u64,
            _ => bits << spare >> spare,
        }
    }

    /// The bytes that hold it, and how many of their bits are below it. A packed bit-field may
    /// touch nine.
    #[inline]
    fn span(self, order: ByteOrder) -> (Range<usize>, u32) {
        let (start, before) = ((self.bit / 8) as usize, (self.bit % 8) as u32);
        let length = (before + self.width).div_ceil(8);
        let shift = match order {
            ByteOrder::Little => before,
            ByteOrder::Big => 8 * length - before - self.width,
        };
        (start..start + length as usize, shift)
    }
}

#[inline]
fn gather(bytes: &[u8], order: ByteOrder) -> u128 {
    let append = |number: u128, &byte: &u8| number << 8 | u128::from(byte);
    match order {
        ByteOrder::Little => bytes.iter().rfold(0, append),
        ByteOrder::Big => bytes.iter().fold(0, append),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Declaration, Layout, Packing};

    /// The bytes are what GCC 12 emits with `-EL` and with `-EB`.
    #[test]
    fn one_declaration_serves_both_byte_orders() {
        let members = [
            ("timer", Number::Unsigned, 4, Some(8)),
            ("alive", Number::Bool, 1, Some(1)),
            ("mode", Number::Signed, 1, Some(3)),
            ("", Number::Signed, 4, Some(0)),
            ("hp", Number::Signed, 2, None),
            ("wide", Number::Signed, 8, Some(41)),
            ("last", Number::Signed, 1, None),
        ];
        let members = members.map(|(name, number, size, width)| Declaration {
            name: name.into(),
            layout: Layout::number(number, size).unwrap(),
            width,
        });
        let layout = Layout::record(members.into(), Packing::default()).unwrap();
        let numbers = [0xab, 1, -3, -2, 0x91_a2b3_c480_i64, 7].map(|it| it as u64);
        for (order, bytes) in [
            (
                ByteOrder::Little,
                0xab0b0000_feff0000_80c4b3a2_91000700_u128,
            ),
            (ByteOrder::Big, 0xabd00000_fffe0000_48d159e2_40000700),
        ] {
            let mut value = vec![0; layout.size() as usize];
            for (slot, number) in layout.slots().into_iter().zip(numbers) {
                slot.write(&mut value, order, number);
                assert_eq!(slot.read(&bytes.to_be_bytes(), order), number);
            }
            assert_eq!(value, bytes.to_be_bytes());
        }
    }
}
