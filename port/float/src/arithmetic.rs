//! The operations that depend on the model.

use std::cmp::Ordering;

use crate::lanes::{self, Lanes};
use crate::outcome::{Flags, Outcome};
use crate::word::{self, MAX, SIGN, is_zero};
use crate::{adder, divider, multiplier};

/// A float model. Operands are bit patterns, in the instruction's order: `s` is fs and `t` is ft.
pub trait Arithmetic: Copy + Default + Send + Sync + 'static {
    /// `s + t`.
    fn add(s: u32, t: u32) -> Outcome;

    /// `s - t`.
    #[inline]
    fn sub(s: u32, t: u32) -> Outcome {
        Self::add(s, Self::subtrahend(t))
    }

    /// What to add in order to subtract `t`.
    #[inline]
    fn subtrahend(t: u32) -> u32 {
        t ^ SIGN
    }

    /// `s * t`.
    fn mul(s: u32, t: u32) -> Outcome;

    /// A shortcut for [`add`](Self::add), which may decline. It answers only if no flag is raised.
    #[inline]
    fn quick_add(_s: u32, _t: u32) -> Option<u32> {
        None
    }

    /// The same for [`mul`](Self::mul).
    #[inline]
    fn quick_mul(_s: u32, _t: u32) -> Option<u32> {
        None
    }

    /// As [`quick_add`](Self::quick_add), in four lanes at once.
    #[inline]
    fn add_lanes(_s: Lanes, _t: Lanes) -> Option<Lanes> {
        None
    }

    /// As [`quick_mul`](Self::quick_mul), in four lanes at once.
    #[inline]
    fn mul_lanes(_s: Lanes, _t: Lanes) -> Option<Lanes> {
        None
    }

    /// `s / t`.
    fn div(s: u32, t: u32) -> Outcome;

    /// The square root of the magnitude of `t`.
    fn sqrt(t: u32) -> Outcome;

    /// `s / sqrt(t)`.
    #[inline]
    fn rsqrt(s: u32, t: u32) -> Outcome {
        let root = Self::sqrt(t);
        let quotient = Self::div(s, root.bits);
        Outcome::raising(quotient.bits, root.flags | quotient.flags)
    }

    /// The second half of `madd` and `msub`. The flags are the sum's own.
    ///
    /// `product` is `mul(s, t)`, or its [`subtrahend`](Self::subtrahend) for `msub`.
    /// `acc_overflowed` tells whether the operation that wrote the accumulator overflowed.
    #[inline]
    fn accumulate(acc: u32, acc_overflowed: bool, product: Outcome) -> Outcome {
        let _ = acc_overflowed;
        Self::add(acc, product.bits)
    }

    /// Compares values. Only a NaN has no order, and the PS2 has none.
    #[inline]
    fn compare(s: u32, t: u32) -> Option<Ordering> {
        Some(word::compare(s, t))
    }

    /// The greater operand, unchanged. -0 is below +0.
    #[inline]
    fn max(s: u32, t: u32) -> u32 {
        word::max(s, t)
    }

    /// The lesser operand, unchanged. -0 is below +0.
    #[inline]
    fn min(s: u32, t: u32) -> u32 {
        word::min(s, t)
    }

    /// To fixed point with up to 31 fraction bits, cut toward zero, saturating.
    #[inline]
    fn to_int(bits: u32, fraction_bits: u32) -> i32 {
        word::to_int(bits, fraction_bits)
    }

    /// From fixed point with up to 31 fraction bits.
    #[inline]
    fn from_int(value: i32, fraction_bits: u32) -> u32 {
        word::from_int(value, fraction_bits)
    }

    /// The exact value.
    #[inline]
    fn to_f64(bits: u32) -> f64 {
        word::to_f64(bits)
    }
}

/// What the hardware does, down to the last bit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Console;

impl Arithmetic for Console {
    #[inline]
    fn add(s: u32, t: u32) -> Outcome {
        adder::console(s, t)
    }

    #[inline]
    fn mul(s: u32, t: u32) -> Outcome {
        multiplier::multiply::<true>(s, t)
    }

    #[inline]
    fn quick_add(s: u32, t: u32) -> Option<u32> {
        adder::quick_console(s, t)
    }

    #[inline]
    fn quick_mul(s: u32, t: u32) -> Option<u32> {
        multiplier::quick::<true>(s, t)
    }

    #[inline(always)]
    fn add_lanes(s: Lanes, t: Lanes) -> Option<Lanes> {
        lanes::add::<true>(s, t)
    }

    #[inline(always)]
    fn mul_lanes(s: Lanes, t: Lanes) -> Option<Lanes> {
        lanes::mul::<true>(s, t)
    }

    #[inline]
    fn div(s: u32, t: u32) -> Outcome {
        divider::divide(s, t, divider::console_quotient)
    }

    #[inline]
    fn sqrt(t: u32) -> Outcome {
        divider::square_root(t, divider::console_root)
    }

    #[inline]
    fn accumulate(acc: u32, acc_overflowed: bool, product: Outcome) -> Outcome {
        if product.flags.contains(Flags::OVERFLOW) {
            Outcome::raising(product.bits, Flags::OVERFLOW)
        } else if acc_overflowed {
            Outcome::raising(acc, Flags::OVERFLOW)
        } else {
            Self::add(acc, product.bits)
        }
    }
}

/// The exact result cut toward zero, which is what most PS2 interpreters and ports assume.
#[derive(Clone, Copy, Debug, Default)]
pub struct Truncate;

impl Arithmetic for Truncate {
    #[inline]
    fn add(s: u32, t: u32) -> Outcome {
        adder::truncate(s, t)
    }

    #[inline]
    fn mul(s: u32, t: u32) -> Outcome {
        multiplier::multiply::<false>(s, t)
    }

    #[inline]
    fn quick_add(s: u32, t: u32) -> Option<u32> {
        adder::quick_truncate(s, t)
    }

    #[inline]
    fn quick_mul(s: u32, t: u32) -> Option<u32> {
        multiplier::quick::<false>(s, t)
    }

    #[inline(always)]
    fn add_lanes(s: Lanes, t: Lanes) -> Option<Lanes> {
        lanes::add::<false>(s, t)
    }

    #[inline(always)]
    fn mul_lanes(s: Lanes, t: Lanes) -> Option<Lanes> {
        lanes::mul::<false>(s, t)
    }

    #[inline]
    fn div(s: u32, t: u32) -> Outcome {
        divider::divide(s, t, divider::cut_quotient)
    }

    #[inline]
    fn sqrt(t: u32) -> Outcome {
        divider::square_root(t, divider::cut_root)
    }

    #[inline]
    fn rsqrt(s: u32, t: u32) -> Outcome {
        let mut result = if is_zero(s) || is_zero(t) {
            Self::div(s, t & MAX)
        } else {
            Outcome::quiet(divider::cut_reciprocal_root(s, t))
        };
        result.flags |= Self::sqrt(t).flags;
        result
    }
}
