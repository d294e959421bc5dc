//! The number format, and the operations on it that the PS2's two models share.

use std::cmp::Ordering;

use crate::outcome::{Flags, Outcome};

/// The largest magnitude. Exponent field 255 is an ordinary number.
pub const MAX: u32 = 0x7fff_ffff;
/// The sign bit.
pub const SIGN: u32 = 0x8000_0000;

pub(crate) const EXPONENT: u32 = 0x7f80_0000;
pub(crate) const FRACTION: u32 = 0x007f_ffff;
/// A word's magnitude is its significand times 2 to the power of (exponent field - `BIAS`).
pub(crate) const BIAS: i32 = 150;

#[inline]
pub(crate) const fn exponent(bits: u32) -> i32 {
    (bits << 1 >> 24) as i32
}

/// The fraction with its leading one, which a zero gets too.
#[inline]
pub(crate) const fn significand(bits: u32) -> u32 {
    bits & FRACTION | 1 << 23
}

/// Exponent field 0 is a zero, whatever the fraction holds.
#[inline]
pub(crate) const fn is_zero(bits: u32) -> bool {
    exponent(bits) == 0
}

/// Cuts the non-zero magnitude `n * 2^(scale - BIAS)` to an exponent field and a fraction.
#[inline]
pub(crate) const fn normalise(n: u64, scale: i32) -> (i32, u32) {
    let zeros = n.leading_zeros();
    let fraction = (n << zeros >> 40) as u32 & FRACTION;
    (scale + 40 - zeros as i32, fraction)
}

/// Encodes the non-zero magnitude `n * 2^(scale - BIAS)`, cut toward zero.
#[inline]
pub(crate) const fn pack(sign: u32, n: u64, scale: i32) -> Outcome {
    match normalise(n, scale) {
        (..=0, _) => Outcome::raising(sign, Flags::UNDERFLOW),
        (256.., _) => Outcome::raising(sign | MAX, Flags::OVERFLOW),
        (exponent, fraction) => Outcome::quiet(sign | (exponent as u32) << 23 | fraction),
    }
}

/// Orders words by sign and then by their other 31 bits, so -0 is below +0.
#[inline]
fn rank(bits: u32) -> i32 {
    (bits ^ (bits as i32 >> 31) as u32 >> 1) as i32
}

/// Compares values as `c.eq.s` and `c.lt.s` do: all zeros are equal and nothing is unordered.
#[inline]
pub fn compare(s: u32, t: u32) -> Ordering {
    let value = |bits| if is_zero(bits) { 0 } else { rank(bits) };
    value(s).cmp(&value(t))
}

/// `max.s`: the greater operand, unchanged. -0 is below +0.
#[inline]
pub fn max(s: u32, t: u32) -> u32 {
    if rank(s) > rank(t) { s } else { t }
}

/// `min.s`: the lesser operand, unchanged. -0 is below +0.
#[inline]
pub fn min(s: u32, t: u32) -> u32 {
    if rank(s) < rank(t) { s } else { t }
}

/// The exact value. A double has room for exponent field 255.
#[inline]
pub(crate) fn to_f64(bits: u32) -> f64 {
    let rebiased = (u64::from(bits & MAX) << 29) + ((1023 - 127) << 52);
    let magnitude = std::hint::select_unpredictable(is_zero(bits), 0, rebiased);
    f64::from_bits(u64::from(bits & SIGN) << 32 | magnitude)
}

/// `cvt.w.s` and `vftoi`: to fixed point with up to 31 fraction bits, cut toward zero, saturating.
#[inline]
pub fn to_int(bits: u32, fraction_bits: u32) -> i32 {
    (to_f64(bits) * f64::from(1u32 << fraction_bits)) as i32
}

/// `cvt.s.w` and `vitof`: from fixed point with up to 31 fraction bits, cut toward zero.
#[inline]
pub fn from_int(value: i32, fraction_bits: u32) -> u32 {
    if value == 0 {
        return 0;
    }
    let (exponent, fraction) = normalise(value.unsigned_abs().into(), BIAS - fraction_bits as i32);
    value as u32 & SIGN | (exponent as u32) << 23 | fraction
}
