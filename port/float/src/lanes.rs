//! Four sums or products at once, for operands far from the ends of the range.
//!
//! The host rounds to nearest. Its exact error tells when that went away from zero, and then the
//! cut result is the pattern before.

use bytemuck::cast;
use wide::{f32x4, i32x4};

use crate::word::{EXPONENT, FRACTION, MAX};

/// A VU0 vector's bit patterns, x first.
pub type Lanes = [u32; 4];

/// Between these exponent fields no sum, product or error leaves the host's normal range.
const LOWEST: u32 = 65 << 23;
const HIGHEST: u32 = 189 << 23;

#[derive(Clone, Copy)]
struct Operand {
    /// With the fraction of a zero cleared.
    bits: i32x4,
    exponent: i32x4,
    /// All ones where it is not zero.
    live: i32x4,
    out_of_range: i32x4,
}

#[inline(always)]
fn splat(bits: u32) -> i32x4 {
    i32x4::splat(bits as i32)
}

#[inline(always)]
fn float(bits: i32x4) -> f32x4 {
    cast(bits)
}

impl Operand {
    #[inline(always)]
    fn new(lanes: Lanes) -> Self {
        let bits: i32x4 = cast(lanes);
        let exponent = bits & splat(EXPONENT);
        let live = exponent.simd_gt(i32x4::ZERO);
        let out_of_range =
            live & exponent.simd_lt(splat(LOWEST)) | exponent.simd_gt(splat(HIGHEST));
        Self {
            bits: bits & (live | splat(!MAX)),
            exponent,
            live,
            out_of_range,
        }
    }

    /// Less the bits that lie below the guard bit of `other`.
    #[inline(always)]
    fn aligned_to(self, other: Self) -> i32x4 {
        let gap = other.exponent - self.exponent;
        // The float 2^(gap - 1) as an integer: a shift by a different amount in each lane.
        let last_kept = float((gap & gap.simd_gt(i32x4::ZERO)) + splat(126 << 23)).fast_trunc_int();
        let kept = -last_kept | last_kept.simd_eq(i32x4::ZERO);
        self.bits & kept & gap.simd_lt(splat(25 << 23))
    }
}

#[inline(always)]
pub(crate) fn add<const ONE_GUARD_BIT: bool>(s: Lanes, t: Lanes) -> Option<Lanes> {
    let (s, t) = (Operand::new(s), Operand::new(t));
    if (s.out_of_range | t.out_of_range).any() {
        return None;
    }
    let (s, t) = if ONE_GUARD_BIT {
        (s.aligned_to(t), t.aligned_to(s))
    } else {
        (s.bits, t.bits)
    };
    let (s, t) = (float(s), float(t));
    // Knuth's two-sum.
    let sum = s + t;
    let part = sum - s;
    let error = (s - (sum - part)) + (t - part);
    let [sum, error]: [i32x4; 2] = cast([sum, error]);
    let inward = error ^ sum & splat(!MAX);
    Some(cast(
        sum + cast::<_, i32x4>(float(inward).simd_lt(f32x4::ZERO)),
    ))
}

#[inline(always)]
pub(crate) fn mul<const LOSSY: bool>(s: Lanes, t: Lanes) -> Option<Lanes> {
    let (s, t) = (Operand::new(s), Operand::new(t));
    if (s.out_of_range | t.out_of_range).any() {
        return None;
    }
    let product: i32x4 = cast(float(s.bits) * float(t.bits));
    // The error is small, so the low words of the exact and the rounded product give it.
    let significand = |bits| bits & splat(FRACTION) | splat(FRACTION + 1);
    let rounded: i32x4 = product << 23;
    let under_two: i32x4 = (product ^ s.bits ^ t.bits) << 8 >> 31;
    let error = significand(s.bits) * significand(t.bits) - rounded - (rounded & !under_two);
    let live = s.live & t.live;
    let mut too_large = error.simd_lt(i32x4::ZERO);
    if LOSSY {
        let has_low_bits = !(t.bits & splat(0xffff)).simd_eq(i32x4::ZERO);
        if (live & has_low_bits & error.simd_gt(i32x4::ZERO) & error.simd_lt(splat(1 << 15))).any()
        {
            return None;
        }
        too_large |= error.simd_eq(i32x4::ZERO) & round_product_loses_carry(t.bits);
    }
    Some(cast(product + (too_large & live)))
}

/// The multiplier's rule of the same name, as a mask.
#[inline(always)]
fn round_product_loses_carry(t: i32x4) -> i32x4 {
    let high = t & splat(0xf000);
    let middling = high.simd_gt(splat(0x7000)) & high.simd_lt(splat(0xe000));
    let bit_11: i32x4 = t << 20 >> 31;
    !(t & splat(0x2aa)).simd_eq(i32x4::ZERO) | (bit_11 ^ middling)
}
