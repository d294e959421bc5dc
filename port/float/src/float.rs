//! Rust's operators on top of a model.

use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use crate::arithmetic::Arithmetic;
use crate::word::{MAX, SIGN};

/// A PS2 float whose operators follow the model `A`. The left operand is fs.
///
/// Comparisons are by value, so -0 equals +0. To compare results, use [`to_bits`](Self::to_bits).
#[derive(Clone, Copy, Default)]
pub struct Float<A>(u32, PhantomData<A>);

impl<A: Arithmetic> Float<A> {
    /// +0.
    pub const ZERO: Self = Self::new(0.0);
    /// 1.
    pub const ONE: Self = Self::new(1.0);

    /// The float with the same bits as `value`.
    #[inline]
    pub const fn new(value: f32) -> Self {
        Self::from_bits(value.to_bits())
    }

    /// The float with this bit pattern.
    #[inline]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits, PhantomData)
    }

    /// `cvt.s.w`, which cuts toward zero on the PS2.
    #[inline]
    pub fn from_int(value: i32) -> Self {
        Self::from_bits(A::from_int(value, 0))
    }

    /// The bit pattern.
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The host's float with the same bits. It reads exponent field 255 as infinity or NaN.
    #[inline]
    pub const fn to_f32(self) -> f32 {
        f32::from_bits(self.0)
    }

    /// The exact value, which is always finite on the PS2.
    #[inline]
    pub fn to_f64(self) -> f64 {
        A::to_f64(self.0)
    }

    /// `cvt.w.s`: cuts toward zero and saturates.
    #[inline]
    pub fn to_int(self) -> i32 {
        A::to_int(self.0, 0)
    }

    /// Whether the sign bit is set, as it is in -0.
    #[inline]
    pub const fn is_sign_negative(self) -> bool {
        self.0 & SIGN != 0
    }

    /// `abs.s`: clears the sign bit.
    #[inline]
    pub const fn abs(self) -> Self {
        Self::from_bits(self.0 & MAX)
    }

    /// `sqrt.s`: on the PS2, the root of the magnitude.
    #[inline]
    pub fn sqrt(self) -> Self {
        Self::from_bits(A::sqrt(self.0).bits)
    }
}

macro_rules! operator {
    ($Operator:ident::$method:ident, $Assign:ident::$assign:ident) => {
        impl<A: Arithmetic> $Operator for Float<A> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self::from_bits(A::$method(self.0, other.0).bits)
            }
        }

        impl<A: Arithmetic> $Assign for Float<A> {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = $Operator::$method(*self, other);
            }
        }
    };
}

operator!(Add::add, AddAssign::add_assign);
operator!(Sub::sub, SubAssign::sub_assign);
operator!(Mul::mul, MulAssign::mul_assign);
operator!(Div::div, DivAssign::div_assign);

impl<A: Arithmetic> Neg for Float<A> {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::from_bits(self.0 ^ SIGN)
    }
}

impl<A: Arithmetic> PartialEq for Float<A> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        A::compare(self.0, other.0) == Some(Ordering::Equal)
    }
}

impl<A: Arithmetic> PartialOrd for Float<A> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        A::compare(self.0, other.0)
    }
}

impl<A> fmt::Debug for Float<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} ({:#010x})", f32::from_bits(self.0), self.0)
    }
}
