//! Which bits of its bytes a member of a struct stands for.

use std::marker::PhantomData;

use bytemuck::Pod;
use shakedown_machine::reverse_numbers;

use super::{ByteOrder, Number, Observe, Slot};
use crate::panic::catch;

/// A shape names whole bytes, and so do its files. The account of effects needs the bits.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Bits {
    #[default]
    All,
    /// A bit-field, with the number of bits before it in its first byte, and its width.
    Field(u32, u32),
    /// Those that a method looks at, if they can be found.
    Probed(Probing),
}

/// Gives a mask for each byte of a field, in the guest's order.
pub(super) type Probing = fn(ByteOrder) -> Option<Vec<u8>>;

impl Bits {
    /// A mask for each of the member's bytes, unless it has all of their bits.
    pub fn masks(self, order: ByteOrder) -> Option<Vec<u8>> {
        match self {
            Self::All => None,
            Self::Field(before, width) => {
                let mut masks = vec![0; (before + width).div_ceil(8) as usize];
                let (bit, number) = (before.into(), Number::Unsigned);
                Slot { bit, width, number }.write(&mut masks, order, u64::MAX);
                Some(masks)
            }
            Self::Probed(probe) => probe(order),
        }
    }
}

impl PartialEq for Bits {
    fn eq(&self, other: &Self) -> bool {
        let field = |bits: &Self| match *bits {
            Self::Field(before, width) => Some((before, width)),
            _ => None,
        };
        field(self) == field(other)
    }
}

/// Finds the bits that a method of `S` looks at, for [`observe!`](crate::observe).
#[doc(hidden)]
pub struct Probe<S>(pub PhantomData<S>);

impl<S: Pod> Probe<S> {
    /// A bit counts if changing it, among zeros or among ones, changes what `get` gives.
    pub fn masks<T: Observe, U>(
        self,
        order: ByteOrder,
        offset: usize,
        get: fn(&S) -> T,
        _storage: fn(&S) -> U,
    ) -> Option<Vec<u8>> {
        let numbers = |background: u8, byte: usize, bit: u8| {
            let (mut value, mut numbers) = (S::zeroed(), Vec::new());
            let field = &mut bytemuck::bytes_of_mut(&mut value)[offset..][..size_of::<U>()];
            field.fill(background);
            field[byte] ^= bit;
            // A method may refuse a pattern that the guest never makes.
            catch(|| Ok(get(&value))).ok()?.push(&mut numbers);
            Some(numbers)
        };
        let mask = |byte| {
            let bits = (0..8).map(|bit| 1 << bit);
            let differs = |among, bit| numbers(among, byte, bit) != numbers(among, byte, 0);
            (bits.filter(|&bit| differs(0, bit) || differs(u8::MAX, bit))).sum()
        };
        let mut masks = Vec::from_iter((0..size_of::<U>()).map(mask));
        if order == ByteOrder::Big {
            reverse_numbers::<U>(&mut masks).ok()?;
        }
        Some(masks)
    }
}

/// What [`Probe`] falls back on for a type that is not `Pod`, and so never comes from the guest.
#[doc(hidden)]
pub trait NoProbe<S>: Sized {
    fn masks<T, U>(
        self,
        _: ByteOrder,
        _: usize,
        _: fn(&S) -> T,
        _: fn(&S) -> U,
    ) -> Option<Vec<u8>> {
        None
    }
}

impl<S> NoProbe<S> for Probe<S> {}
