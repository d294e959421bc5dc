//! Division and square roots.
//!
//! The console never corrects its last digit, so its significand is the cut one or one more.
//! Four times in five, the leading bits of the divisor and of the exact remainder and the last
//! bits of the quotient settle which. Otherwise its recurrence has to be run.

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
    let (dividend, divisor) = (u64::from(ms) << 23, u64::from(mt));
    let (cut, remainder) = ((dividend / divisor) as u32, (dividend % divisor) as u32);
    // A quotient of 1 or more has a 25th digit, which is dropped.
    2 * cut + ending(cut, remainder, mt, ms >= mt).unwrap_or_else(|| quotient_ending(ms, mt))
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
    // Toward its end, the recurrence divides by the root.
    let remainder = (radicand << 23).wrapping_sub(cut.wrapping_mul(cut)) / 2;
    cut + ending(cut, remainder, cut, true).unwrap_or_else(|| root_ending(radicand)) / 2
}

/// `s / sqrt(|t|)` for non-zero operands, cut once.
pub(crate) fn cut_reciprocal_root(s: u32, t: u32) -> u32 {
    // The floor of a root is the floor of the root of the floor, so integers lose nothing.
    let square = (u128::from(significand(s)).pow(2) << 27) / u128::from(radicand(t));
    let scale = exponent(s) - (exponent(t) + 127) / 2 + 127 - 2;
    pack(s & SIGN, (square as u64).isqrt(), scale).bits
}

/// For each cell of 2^17 divisors by 2^17 remainders, two bits for each value of the cut
/// quotient's low five: the ending that all such divisions share, or 3. `tests/endings.rs` derives
/// the file.
static ENDINGS: &[u8; 64 * 128 * 8] = include_bytes!("endings.bin");

/// What the recurrence adds to `2 * cut`, from 0 to 2, where that is known without running it.
/// If the last digit is `dropped`, 0 may stand for 1.
#[inline]
fn ending(cut: u32, remainder: u32, divisor: u32, dropped: bool) -> Option<u32> {
    let cell = (divisor >> 17 & 63) << 7 | remainder >> 17 & 127;
    let endings = u64::from_le_bytes(ENDINGS.as_chunks().0[cell as usize]);
    let shared = (endings >> (cut % 32 * 2)) as u32 & 3;
    // An ending of 2 needs a last digit of 0 on a negative remainder, and so a small one.
    let ending = select(dropped & (remainder + (1 << 22) < divisor), 0, shared);
    (ending != 3).then_some(ending)
}

#[inline(never)]
fn quotient_ending(ms: u32, mt: u32) -> u32 {
    recurrence(ms << 2, |_, _| (mt << 2, mt << 2))
}

#[inline(never)]
fn root_ending(radicand: u32) -> u32 {
    recurrence(radicand << 1, |root, place| {
        (2 * root + place, (2 * root).wrapping_sub(place))
    })
}

/// Runs a radix-2 SRT recurrence on a carry-save remainder, and gives its [`ending`].
///
/// `steps` maps the digits so far and the weight of the next one to what a digit of 1 takes
/// from the remainder and what a digit of -1 adds to it.
#[inline(always)]
fn recurrence(start: u32, steps: impl Fn(u32, u32) -> (u32, u32)) -> u32 {
    let (mut sum, mut carry, mut digits) = (start, 0, 0u32);
    let (mut up, mut down) = (true, false);
    for place in (1..=24).rev().map(|bit| 1 << bit) {
        let (taken, added) = steps(digits, place);
        let addend = select(up, !taken, select(down, added, 0));
        digits = digits.wrapping_add(select(up, place, select(down, place.wrapping_neg(), 0)));
        // The selector adds the two words from some bit up. After the step, that is the same as
        // adding all three from one bit lower, which need not wait for it. After a zero digit
        // the selector sees the words as they were.
        let from = |bit: u32| (sum & !0 << bit).wrapping_add(carry & !0 << bit);
        let seen = |bit| select(addend == 0, from(bit), from(bit - 1).wrapping_add(addend)) as i32;
        (up, down) = (seen(23) >= 1 << 23, seen(24) < -1 << 24);
        let next = carry_save(sum, carry | addend >> 31, addend);
        (sum, carry) = (next.0 << 1, next.1 << 1);
    }
    // A negative remainder says that the digits before the last came to one more than the cut.
    2 * (sum.wrapping_add(carry) >> 31) + u32::from(up) - u32::from(down)
}
