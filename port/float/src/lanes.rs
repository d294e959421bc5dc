//! Four sums or products at once, for results far from the ends of the range.
//!
//! The host rounds to nearest. Its exact error tells when that went away from zero, and then the
//! cut result is the pattern before.

use bytemuck::cast;
use wide::{f32x4, i32x4};

use crate::word::{EXPONENT, FRACTION, MAX, SIGN};

/// A VU0 vector's bit patterns, x first.
pub type Lanes = [u32; 4];

/// If the larger term lies between these, a sum neither overflows nor underflows.
const LEAST_TERM: u32 = 27 << 23;
const GREATEST_TERM: u32 = (254 << 23) - 1;

#[inline(always)]
fn splat(bits: u32) -> i32x4 {
    i32x4::splat(bits as i32)
}

#[inline(always)]
fn float(bits: i32x4) -> f32x4 {
    cast(bits)
}

#[inline(always)]
fn exponent(bits: i32x4) -> i32x4 {
    bits & splat(EXPONENT)
}

/// Leaves only the sign in the lanes of `mask`.
#[inline(always)]
fn vanish(bits: i32x4, mask: i32x4) -> i32x4 {
    bits & !(mask & splat(MAX))
}

/// All ones where `value` is above zero and below `bound`.
#[inline(always)]
fn is_small(value: i32x4, bound: u32) -> i32x4 {
    (value + splat(MAX)).simd_lt(splat(MAX + bound))
}

#[inline(always)]
pub(crate) fn add<const ONE_GUARD_BIT: bool>(s: Lanes, t: Lanes) -> Option<Lanes> {
    let [s, t]: [i32x4; 2] = cast([s, t]);
    let swap = (s ^ t) & exponent(t).simd_gt(exponent(s));
    let (larger, smaller) = (s ^ swap, t ^ swap);
    let size = larger & splat(MAX);
    if (is_small(size, LEAST_TERM) | size.simd_gt(splat(GREATEST_TERM))).any() {
        return None;
    }
    // Each sum waits for the last, so the steps are laid side by side wherever they can be.
    let [es, et] = [s, t].map(|term| float(exponent(term)));
    let [high, low]: [i32x4; 2] = cast([es.fast_max(et), es.fast_min(et)]);
    let (mut is_lost, mut kept) = (low.simd_eq(i32x4::ZERO), splat(u32::MAX));
    if ONE_GUARD_BIT {
        is_lost |= (high - low).simd_gt(splat(24 << 23));
        // The float -2^gap as an integer: a shift by a different amount in each lane.
        kept = float(high - low + splat(SIGN | 127 << 23)).fast_trunc_int() >> 1;
    }
    let smaller = vanish(smaller, is_lost);
    let sum: i32x4 = cast(float(larger) + float(smaller & kept));
    // Dekker's two-sum, on terms that are turned so that the larger is positive.
    let (size, turned) = (float(size), float((smaller ^ larger & splat(SIGN)) & kept));
    let too_large: i32x4 = cast((size + turned - size).simd_gt(turned));
    Some(cast(sum + too_large))
}

#[inline(always)]
pub(crate) fn mul<const LOSSY: bool>(s: Lanes, t: Lanes) -> Option<Lanes> {
    let [s, t]: [i32x4; 2] = cast([s, t]);
    let is_zero = exponent(s).simd_eq(i32x4::ZERO) | exponent(t).simd_eq(i32x4::ZERO);
    let product: i32x4 = cast(float(s) * float(t));
    let mut declined = exponent(product).simd_eq(splat(EXPONENT))
        | exponent(product).simd_lt(splat(2 << 23)) & !is_zero;
    // The error is small, so the low words of the exact and the rounded product give it.
    let significand = |bits| bits & splat(FRACTION) | splat(FRACTION + 1);
    let rounded: i32x4 = product << 23;
    let under_two: i32x4 = (product ^ s ^ t) << 8 >> 31;
    let error = significand(s) * significand(t) - rounded - (rounded & !under_two);
    // The rounded product is too large where the error is below this.
    let mut bound = is_zero & splat(SIGN);
    if LOSSY {
        declined |= is_small(error, 1 << 15);
        bound |= (round_product_loses_carry(t) & !is_zero) >> 31 & splat(1);
    }
    (!declined.any()).then_some(cast(vanish(product, is_zero) + error.simd_lt(bound)))
}

/// The multiplier's rule of the same name, in each lane's sign bit.
#[inline(always)]
fn round_product_loses_carry(t: i32x4) -> i32x4 {
    let (low_half, from_bit_11): (i32x4, i32x4) = (t << 16, t << 20);
    let middling = low_half.simd_lt(splat(0xe000_0000));
    (t & splat(0x2aa)).simd_gt(i32x4::ZERO) | (from_bit_11 ^ middling)
}
