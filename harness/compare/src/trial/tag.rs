//! What is known of a value beside its bits.

use bitflags::bitflags;

use super::Origin;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Is: u8 {
        /// Exactly its first origin.
        const DIRECT = 1;
        /// Its first origin plus something, so that may be a pointer.
        const LINEAR = 1 << 1;
        /// Two words of input, in the order of their addresses.
        const PAIR = 1 << 2;
        /// A pointer with an input added. The first origin is that index.
        const INDEXED = 1 << 3;
        /// A frame's base, so the next offset says which local is meant.
        const BASE = 1 << 4;
        /// The outcome of a comparison.
        const TRUTH = 1 << 5;
        /// All 128 bits were set.
        const QUAD = 1 << 6;
        /// The sum of both its origins, so either may be a pointer.
        const SUM = 1 << 7;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tag {
    /// Two of the inputs that it was computed from.
    pub origins: [Origin; 2],
    /// If it is a pointer, an address in the object that it was derived from. Otherwise 0.
    pub anchor: u32,
    pub is: Is,
}

impl Tag {
    #[inline]
    pub fn input(origin: Origin, anchor: u32) -> Self {
        Self {
            origins: [origin, Origin::NONE],
            anchor,
            is: Is::DIRECT | Is::LINEAR,
        }
    }

    #[inline]
    pub fn pointer(anchor: u32) -> Self {
        Self {
            anchor,
            ..Self::default()
        }
    }

    #[inline]
    pub fn is_tainted(&self) -> bool {
        self.origins[0] != Origin::NONE
    }

    /// The tag of something computed from both.
    #[inline]
    pub fn with(&self, other: &Self) -> Self {
        let ([a, b], [c, d]) = (self.origins, other.origins);
        let origins = match (a == Origin::NONE, c == Origin::NONE) {
            (true, _) => [c, d],
            (_, true) => [a, b],
            _ if a == c => [a, if b == Origin::NONE { d } else { b }],
            _ => [a, c],
        };
        Self {
            origins,
            ..Self::default()
        }
    }

    /// The tag of a sum.
    #[inline]
    pub fn plus(&self, other: &Self) -> Self {
        let (pointer, index) = match (self.anchor, other.anchor) {
            (0, 0) => {
                let (first, second) = if self.is.contains(Is::LINEAR) {
                    (self, other)
                } else {
                    (other, self)
                };
                let mut sum = Self {
                    is: first.is & Is::LINEAR,
                    ..first.with(second)
                };
                if second.is.contains(Is::LINEAR) {
                    sum.is |= Is::SUM;
                } else if first.is.contains(Is::SUM) {
                    (sum.origins, sum.is) = (first.origins, sum.is | Is::SUM);
                }
                return sum;
            }
            (0, _) => (other, self),
            _ => (self, other),
        };
        let indexed = if index.is_tainted() {
            Is::INDEXED
        } else {
            Is::empty()
        };
        Self {
            anchor: pointer.anchor,
            is: pointer.is & (Is::BASE | Is::INDEXED) | indexed,
            ..index.with(pointer)
        }
    }
}
