//! Multiplication. The console's array omits its lowest columns, so it can lose a carry.

use crate::outcome::Outcome;
use crate::word::{BIAS, EXPONENT, FRACTION, SIGN, exponent, pack, significand};

/// The weight of the carry that can be lost.
const CARRY: u32 = 1 << 15;

#[inline]
pub(crate) fn multiply<const LOSSY: bool>(s: u32, t: u32) -> Outcome {
    quick::<LOSSY>(s, t).map_or_else(|| with_care::<LOSSY>(s, t), Outcome::quiet)
}

#[inline(always)]
pub(crate) fn quick<const LOSSY: bool>(s: u32, t: u32) -> Option<u32> {
    let (es, et) = (s & EXPONENT, t & EXPONENT);
    let sign = (s ^ t) & SIGN;
    if es == 0 || et == 0 {
        std::hint::cold_path();
        return Some(sign);
    }
    // One short, since the significand's leading one is added to it.
    let field = (es + et).wrapping_sub(128 << 23);
    if field >= 254 << 23 {
        return None;
    }
    let mut product = exact_product(s, t);
    // A lost carry shows only if bits 15 to 22 are clear, and needs a bit in the low half of `t`.
    if LOSSY && (product as u32 & (FRACTION + 1 - CARRY)) << 1 < t & 0xffff {
        std::hint::cold_path();
        if product as u32 & FRACTION != 0 {
            return None;
        }
        product -= u64::from(round_product_loses_carry(t)) * u64::from(CARRY);
    }
    // A product of 2 or more is halved and adds to the exponent, and then that is the lesser.
    let cut = ((product >> 23) as u32).min((product >> 24) as u32 + (1 << 23));
    Some((sign | field) + cut)
}

#[inline]
fn exact_product(s: u32, t: u32) -> u64 {
    u64::from(significand(s)) * u64::from(significand(t))
}

/// Multiplies non-zero operands whose product may be out of range or short of a carry.
#[cold]
#[inline(never)]
fn with_care<const LOSSY: bool>(s: u32, t: u32) -> Outcome {
    let mut product = exact_product(s, t);
    if LOSSY {
        let lost = if product as u32 & FRACTION == 0 {
            round_product_loses_carry(t)
        } else {
            (low_columns(significand(s), t) ^ product as u32) & CARRY != 0
        };
        product -= u64::from(lost) * u64::from(CARRY);
    }
    pack((s ^ t) & SIGN, product, exponent(s) + exponent(t) - BIAS)
}

/// When the product's low 23 bits are clear, as in `0.5 * t`, only `t` decides.
#[inline]
fn round_product_loses_carry(t: u32) -> bool {
    (t & 0x2aa != 0) | ((t & 0x800 != 0) != (8..=13).contains(&(t >> 12 & 15)))
}

/// Adds the eight lowest Booth rows as the array does. Only bit 15 of the result means anything.
fn low_columns(multiplicand: u32, t: u32) -> u32 {
    // A negative row is a one's complement. The one that completes it is added apart, if at all.
    let negative = |i: usize| t >> (2 * i + 1) & 1 & !(t >> (2 * i) & t << 1 >> (2 * i));
    let row: [u32; 8] = std::array::from_fn(|i| {
        let window = t << 1 >> (2 * i);
        let digit = ((window & 1) + (window >> 1 & 1)).wrapping_sub(window >> 1 & 2);
        digit.wrapping_mul(multiplicand).wrapping_sub(negative(i)) << (2 * i)
    });

    let (u1, v1) = carry_save(row[1], row[2], row[3]);
    let (u2, v2) = carry_save(row[4] & 0xf800, row[5] & 0xf000, row[6]);
    let (u3, v3) = carry_save(row[0], u1, v1);
    let (u4, v4) = carry_save(
        row[7].wrapping_add((row[5] & 0x400) + (negative(5) << 10)),
        u2,
        v2.wrapping_add((row[5] & 0x800) + (negative(6) << 12)),
    );
    let (u5, v5) = carry_save(v3, u4, v4);
    let (u6, v6) = carry_save(u3, u5, v5);
    u6 ^ v6.wrapping_add(negative(7) << 14)
}

/// Reduces three addends to two with the same sum.
#[inline]
pub(crate) fn carry_save(x: u32, y: u32, z: u32) -> (u32, u32) {
    (x ^ y ^ z, (x & y | (x ^ y) & z) << 1)
}
