//! Addition.
//!
//! The work is done in a host double, whose 29 further bits keep its rounding away from ours.
//! Signs, magnitudes and zeros follow no pattern in real code, so nothing branches on them: only
//! results near the ends of the range leave for the integer adder.

use std::hint::select_unpredictable as select;

use crate::outcome::{Flags, Outcome};
use crate::word::{EXPONENT, MAX, SIGN, exponent, is_zero, normalise, pack, significand};

/// The console keeps one bit below the larger operand's last place, and no sticky bit.
const CONSOLE_GUARD: i32 = 1;
/// An operand whose exponent is this far behind is too small for more than its sign to matter.
const FAR: i32 = 26;
/// How far a single's fields move to become a double's.
const WIDEN: u32 = 29;

#[inline]
pub(crate) fn console(s: u32, t: u32) -> Outcome {
    quick_console(s, t).map_or_else(|| in_integers::<CONSOLE_GUARD>(s, t), Outcome::quiet)
}

#[inline]
pub(crate) fn quick_console(s: u32, t: u32) -> Option<u32> {
    // What the smaller operand has below the guard bit is never subtracted. Filling the larger
    // with ones down there has the same effect. Exponents at most 1 apart lose nothing.
    let ones = ((s ^ t) as i32 >> 31) as u32 >> (32 - WIDEN + 1);
    let gap = (s & EXPONENT) as i32 - (t & EXPONENT) as i32;
    let sum = wide_sum(
        widen(s) | u64::from(select(gap > 1 << 23, ones, 0)),
        widen(t) | u64::from(select(gap < -1 << 23, ones, 0)),
    );
    narrow(sum)
}

#[inline]
pub(crate) fn truncate(s: u32, t: u32) -> Outcome {
    quick_truncate(s, t).map_or_else(|| in_integers::<FAR>(s, t), Outcome::quiet)
}

#[inline]
pub(crate) fn quick_truncate(s: u32, t: u32) -> Option<u32> {
    // The double may round a far smaller operand away, yet it must still pull the sum down.
    let smaller = exponent(s).min(exponent(t));
    let far = exponent(s).max(exponent(t)) - smaller >= FAR;
    let borrow = u32::from(far & (smaller != 0)) & (s ^ t) >> 31;
    narrow(wide_sum(widen(s), widen(t)) - u64::from(borrow))
}

/// A double with the same sign, exponent field and fraction, which is the value over 2^896.
#[inline]
fn widen(bits: u32) -> u64 {
    (i64::from(bits as i32) << WIDEN) as u64 & (1 << 63 | u64::from(MAX) << WIDEN)
}

#[inline]
fn wide_sum(s: u64, t: u64) -> u64 {
    (f64::from_bits(s) + f64::from_bits(t)).to_bits()
}

/// Cuts a wide sum to a word. Refuses an overflow, and a non-zero sum below exponent field 64,
/// which may have underflowed or have counted the fraction of a zero.
#[inline]
fn narrow(sum: u64) -> Option<u32> {
    let magnitude = (sum >> WIDEN) as u32;
    let tiny = (sum << 1).wrapping_sub(1) < 64 << 53;
    (!tiny && magnitude <= MAX).then_some((sum >> 32) as u32 & SIGN | magnitude)
}

#[cold]
#[inline(never)]
fn in_integers<const GUARD: i32>(s: u32, t: u32) -> Outcome {
    let top = exponent(s).max(exponent(t));
    let term = |bits| {
        let shift = (top - exponent(bits)).min(FAR);
        let aligned = i64::from(significand(bits)) << GUARD >> shift;
        match (is_zero(bits), bits & SIGN) {
            (true, _) => 0,
            (false, 0) => aligned,
            (false, _) => -aligned,
        }
    };
    let total = term(s) + term(t);
    if total == 0 {
        return Outcome::quiet(s & t & SIGN);
    }
    let sign = if total < 0 { SIGN } else { 0 };
    let mut sum = pack(sign, total.unsigned_abs(), top - GUARD);
    if GUARD == CONSOLE_GUARD && sum.flags == Flags::UNDERFLOW {
        // The console clears the exponent field alone. A store shows the fraction.
        sum.bits |= normalise(total.unsigned_abs(), 0).1;
    }
    sum
}
