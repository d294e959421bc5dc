//! What an operation gives back.

use std::ops::{BitOr, BitOrAssign};

/// The conditions an operation raised, in the order of FCR31's U, O, D and I bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u8);

impl Flags {
    /// Nothing was raised.
    pub const NONE: Self = Self(0);
    /// A sum or product was too small for exponent field 1.
    pub const UNDERFLOW: Self = Self(1);
    /// A sum or product was too large for exponent field 255.
    pub const OVERFLOW: Self = Self(2);
    /// A non-zero number was divided by zero.
    pub const DIVIDE: Self = Self(4);
    /// Zero was divided by zero, or a root was taken of a word with its sign bit set.
    pub const INVALID: Self = Self(8);

    /// The flags as the low four bits of a byte.
    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Whether nothing was raised.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether all of `other` was raised.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// The result of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The word written to the destination.
    pub bits: u32,
    /// The conditions raised.
    pub flags: Flags,
}

impl Outcome {
    #[inline]
    pub(crate) const fn quiet(bits: u32) -> Self {
        Self::raising(bits, Flags::NONE)
    }

    #[inline]
    pub(crate) const fn raising(bits: u32, flags: Flags) -> Self {
        Self { bits, flags }
    }
}
