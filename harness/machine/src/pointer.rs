//! Guest addresses that know what they point at.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use shakedown_program::Program;

use crate::error::Result;

/// The guest address of a `T`. It can be a field of a guest struct.
#[repr(transparent)]
pub struct Ptr<T>(u32, PhantomData<fn() -> T>);

#[allow(unsafe_code)]
// SAFETY: it is a transparent `u32`.
unsafe impl<T> Zeroable for Ptr<T> {}

#[allow(unsafe_code)]
// SAFETY: it is a transparent `u32`.
unsafe impl<T: 'static> Pod for Ptr<T> {}

impl<T> Ptr<T> {
    /// The null pointer.
    pub const NULL: Self = Self::new(0);

    /// The `T` at `address`.
    pub const fn new(address: u32) -> Self {
        Self(address, PhantomData)
    }

    /// Where it points.
    pub const fn address(self) -> u32 {
        self.0
    }

    /// The `T` that lies `index` further on.
    pub const fn at(self, index: usize) -> Self {
        self.field(index.wrapping_mul(size_of::<T>()))
    }

    /// The `U` that lies `offset` bytes in, such as `offset_of!(Camera, view)`.
    pub const fn field<U>(self, offset: usize) -> Ptr<U> {
        Ptr::new(self.0.wrapping_add(offset as u32))
    }

    /// The same address as another type.
    pub const fn cast<U>(self) -> Ptr<U> {
        self.field(0)
    }
}

impl<T> Clone for Ptr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ptr<T> {}

impl<T> PartialEq for Ptr<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Ptr<T> {}

impl<T> fmt::Debug for Ptr<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:#010x}", self.0)
    }
}

/// Something that names a guest address: the address, a pointer, or a symbol as text.
pub trait Place {
    /// The address in `program`.
    fn resolve(self, program: &Program) -> Result<u32>;
}

impl Place for u32 {
    fn resolve(self, _: &Program) -> Result<u32> {
        Ok(self)
    }
}

impl<T> Place for Ptr<T> {
    fn resolve(self, _: &Program) -> Result<u32> {
        Ok(self.0)
    }
}

impl Place for &str {
    fn resolve(self, program: &Program) -> Result<u32> {
        Ok(program.address(self)?)
    }
}
