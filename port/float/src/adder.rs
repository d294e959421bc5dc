//! Addition. Signs, magnitudes and zeros follow no pattern in real code, so nothing branches on them.

use std::hint::select_unpredictable as select;

use crate::outcome::{Flags, Outcome};
use crate::word::{SIGN, exponent, is_zero, normalise, pack, significand};

/// The console keeps one bit below the larger operand's last place, and no sticky bit.
const CONSOLE_GUARD: u32 = 1;
/// The furthest that an operand is shifted. It is then under a quarter of the other's last
/// place, where only its sign can affect a cut sum. With this many guard bits none is lost.
const EXACT_GUARD: u32 = 26;

#[inline]
pub(crate) fn console(s: u32, t: u32) -> Outcome {
    add::<CONSOLE_GUARD>(s, t)
}

#[inline]
pub(crate) fn truncate(s: u32, t: u32) -> Outcome {
    add::<EXACT_GUARD>(s, t)
}

#[inline(always)]
fn add<const GUARD: u32>(s: u32, t: u32) -> Outcome {
    let widen = |bits| select(is_zero(bits), 0, u64::from(significand(bits)) << GUARD);
    let (large, small) = select(s << 1 < t << 1, (t, s), (s, t));
    let gap = exponent(s).abs_diff(exponent(t)).min(EXACT_GUARD);
    let (kept, aligned) = (widen(large), widen(small) >> gap);
    let total = select((s ^ t) & SIGN == 0, kept + aligned, kept - aligned);

    let sign = large & SIGN;
    let scale = exponent(large) - GUARD as i32;
    let (exponent, fraction) = normalise(total | u64::from(total == 0), scale);
    if !(1..=255).contains(&select(total == 0, 1, exponent)) {
        return out_of_range::<GUARD>(sign, total, scale);
    }
    let sum = sign | (exponent as u32) << 23 | fraction;
    Outcome::quiet(select(total == 0, s & t & SIGN, sum))
}

#[cold]
#[inline(never)]
fn out_of_range<const GUARD: u32>(sign: u32, total: u64, scale: i32) -> Outcome {
    let mut sum = pack(sign, total, scale);
    if GUARD == CONSOLE_GUARD && sum.flags == Flags::UNDERFLOW {
        // The console clears the exponent field alone. A store shows the fraction.
        sum.bits |= normalise(total, scale).1;
    }
    sum
}
