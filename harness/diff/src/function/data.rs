//! The Rust types that can be drawn and compared.
//!
//! The parameter `How` only keeps the implementations apart, and is always inferred.

use bytemuck::Pod;
use shakedown_float::{Arithmetic, Float};

use crate::{Layout, Number, Observe, Result};

/// A type that can be drawn and compared: a number, a `bool`, a [`Float`], a struct from
/// [`guest_struct!`](crate::guest_struct), or an array of these.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be drawn or compared",
    note = "use numbers, `Float`, structs from `guest_struct!`, and arrays of these"
)]
pub trait Data<How>: Copy + 'static {
    /// Whether it is a 128-bit integer.
    const IS_QUAD: bool = false;

    /// Its layout in the guest.
    fn layout() -> Result<Layout>;

    /// The value with these bytes, which are in the host's order.
    fn load(bytes: &[u8]) -> Self;

    /// Overwrites `bytes` with its own.
    fn store(&self, bytes: &mut [u8]);
}

pub struct Plain;
pub struct Converted;

impl<T: Pod + Observe> Data<Plain> for T {
    fn layout() -> Result<Layout> {
        // Only the value shows which integers have a sign.
        let mut numbers = Vec::new();
        Self::load(&vec![0xff; size_of::<T>()]).push(&mut numbers);
        Layout::of_shape(&T::shape(), size_of::<T>() as u32, &numbers)
    }

    fn load(bytes: &[u8]) -> Self {
        bytemuck::pod_read_unaligned(bytes)
    }

    fn store(&self, bytes: &mut [u8]) {
        bytes.copy_from_slice(bytemuck::bytes_of(self));
    }
}

impl Data<Converted> for bool {
    fn layout() -> Result<Layout> {
        Layout::number(Number::Bool, 1)
    }

    fn load(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }

    fn store(&self, bytes: &mut [u8]) {
        bytes[0] = (*self).into();
    }
}

impl Data<Converted> for u128 {
    const IS_QUAD: bool = true;

    fn layout() -> Result<Layout> {
        <[u64; 2] as Data<Plain>>::layout()
    }

    fn load(bytes: &[u8]) -> Self {
        bytemuck::pod_read_unaligned(bytes)
    }

    fn store(&self, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.to_ne_bytes());
    }
}

impl<A: Arithmetic + 'static> Data<Converted> for Float<A> {
    fn layout() -> Result<Layout> {
        Layout::number(Number::Float, 4)
    }

    fn load(bytes: &[u8]) -> Self {
        Self::from_bits(u32::load(bytes))
    }

    fn store(&self, bytes: &mut [u8]) {
        self.to_bits().store(bytes);
    }
}

impl<T: Data<Converted>, const N: usize> Data<Converted> for [T; N] {
    fn layout() -> Result<Layout> {
        Layout::array(T::layout()?, N as u32)
    }

    fn load(bytes: &[u8]) -> Self {
        std::array::from_fn(|index| T::load(&bytes[index * bytes.len() / N..][..bytes.len() / N]))
    }

    fn store(&self, bytes: &mut [u8]) {
        let size = bytes.len() / N.max(1);
        (self.iter().enumerate()).for_each(|(at, it)| it.store(&mut bytes[at * size..][..size]));
    }
}
