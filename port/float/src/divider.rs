//! Division and square roots.
//!
//! The console never corrects its last digit, so its significand is the cut one or one more.
//! Where the exact remainder does not settle which, its recurrence has to be run.

use std::hint::select_unpredictable as select;

use crate::multiplier::carry_save;
use crate::outcome::{Flags, Outcome};
use crate::word::{BIAS, FRACTION, MAX, SIGN, exponent, is_zero, pack, significand};

/// Divides, given a way to find `ms / mt` with 24 bits after the point.
#[inline]
pub(crate) fn divide(s: u32, t: u32, quotient: impl Fn(u32, u32) -> u32) -> Outcome {
    let sign = (s ^ t) & SIGN;
    match (is_zero(s), is_zero(t)) {
        (true, true) => Outcome::raising(sign | MAX, Flags::INVALID),
        (false, true) => Outcome::raising(sign | MAX, Flags::DIVIDE),
        (true, false) => Outcome::quiet(sign),
        (false, false) => {
            let digits = quotient(significand(s), significand(t));
            let scale = exponent(s) - exponent(t) + BIAS - 24;
            // The divider reports neither overflow nor underflow.
            Outcome::quiet(pack(sign, digits.into(), scale).bits)
        }
    }
}

#[inline]
pub(crate) fn cut_quotient(ms: u32, mt: u32) -> u32 {
    ((u64::from(ms) << 24) / u64::from(mt)) as u32
}

#[inline]
pub(crate) fn console_quotient(ms: u32, mt: u32) -> u32 {
    // A quotient of 1 or more has a 25th digit, which is dropped.
    let spare = u32::from(ms >= mt);
    let (dividend, divisor) = (u64::from(ms) << (24 - spare), u64::from(mt));
    let reach = select(ms >= mt, 1 << 22, (mt - (1 << 22)).max(1 << 23));
    if mt - (dividend % divisor) as u32 > reach {
        return ((dividend / divisor) as u32) << spare;
    }
    recurrence(ms << 2, |_, _| (mt << 2, mt << 2))
}

/// Takes the root of the magnitude, given a way to find the root of `radicand << 23`.
#[inline]
pub(crate) fn square_root(t: u32, root: impl Fn(u32) -> u32) -> Outcome {
    let flags = select(t & SIGN == 0, Flags::NONE, Flags::INVALID);
    if is_zero(t) {
        return Outcome::raising(0, flags);
    }
    let field = (exponent(t) as u32 + 127) / 2;
    Outcome::raising(field << 23 | root(radicand(t)) & FRACTION, flags)
}

/// The significand, doubled where that makes the power of two beside it a square.
#[inline]
fn radicand(t: u32) -> u32 {
    significand(t) << (!exponent(t) & 1)
}

#[inline]
pub(crate) fn cut_root(radicand: u32) -> u32 {
    // 48 bits are too few for a double's rounding to reach the next integer.
    (f64::from(radicand) * f64::from(1 << 23)).sqrt() as u32
}

#[inline]
pub(crate) fn console_root(radicand: u32) -> u32 {
    let cut = cut_root(radicand);
    if u64::from(cut + 1).pow(2) - (u64::from(radicand) << 23) > 1 << 23 {
        return cut;
    }
    recurrence(radicand << 1, |root, place| {
        (2 * root + place, (2 * root).wrapping_sub(place))
    }) / 2
}

/// `s / sqrt(|t|)` for non-zero operands, cut once.
pub(crate) fn cut_reciprocal_root(s: u32, t: u32) -> u32 {
    // The floor of a root is the floor of the root of the floor, so integers lose nothing.
    let square = (u128::from(significand(s)).pow(2) << 27) / u128::from(radicand(t));
    let scale = exponent(s) - (exponent(t) + 127) / 2 + 127 - 2;
    pack(s & SIGN, (square as u64).isqrt(), scale).bits
}

/// Sums the 25 digits, each -1, 0 or 1, of a radix-2 SRT recurrence on a carry-save remainder.
///
/// `steps` maps the digits so far and the weight of the next one to what a digit of 1 takes
/// from the remainder and what a digit of -1 adds to it.
#[inline(never)]
fn recurrence(start: u32, steps: impl Fn(u32, u32) -> (u32, u32)) -> u32 {
    let (mut sum, mut carry) = (start, 0);
    let (mut up, mut down) = (true, false);
    let mut digits = 0;
    let advance = |digits: u32, up, down, place| {
        select(
            up,
            digits + place,
            select(down, digits.wrapping_sub(place), digits),
        )
    };
    for place in (1..=24).rev().map(|bit| 1 << bit) {
        let (taken, added) = steps(digits, place);
        digits = advance(digits, up, down, place);
        let addend = select(up, !taken, select(down, added, 0));
        let next = carry_save(sum, carry | u32::from(up), addend);
        // After a zero digit the selector sees the remainder as it was before the step.
        let estimate = select(up | down, estimate(next), estimate((sum, carry)));
        (up, down) = (estimate >= 1 << 23, estimate < -2 << 23);
        (sum, carry) = (next.0 << 1, next.1 << 1);
    }
    advance(digits, up, down, 1)
}

/// The selector's view of a remainder: the top bytes added, and the next bits or-ed.
#[inline]
fn estimate((sum, carry): (u32, u32)) -> i32 {
    (sum | carry & 1 << 23).wrapping_add(carry & 0xff00_0000) as i32
}
