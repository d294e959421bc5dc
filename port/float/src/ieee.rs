//! The host's own `f32`, behind the PS2's instructions.

use std::cmp::Ordering;

use crate::arithmetic::Arithmetic;
use crate::lanes::Lanes;
use crate::outcome::{Flags, Outcome};
use crate::word::{self, SIGN};

/// IEEE 754 as the host computes it: rounded to nearest, with denormals, infinities and NaNs.
///
/// No PS2 does this. It holds a port in plain floats to the original's logic.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ieee;

#[inline]
fn value(bits: u32) -> f32 {
    f32::from_bits(bits)
}

/// Raises the flags that a PS2 would for a result out of range. `vanished` says that a zero is
/// not exact.
#[inline]
fn ranged(result: f32, vanished: bool) -> Outcome {
    let flags = if result.is_infinite() {
        Flags::OVERFLOW
    } else if result.is_subnormal() || result == 0.0 && vanished {
        Flags::UNDERFLOW
    } else {
        Flags::NONE
    };
    Outcome::raising(result.to_bits(), flags)
}

/// Of two NaNs the first comes out, as on x86, whichever way round the compiler puts the operands.
#[inline]
fn second(s: u32, t: u32) -> f32 {
    value(if value(s).is_nan() { s } else { t })
}

#[inline]
fn quiet(outcome: Outcome) -> Option<u32> {
    outcome.flags.is_empty().then_some(outcome.bits)
}

#[inline(always)]
fn quiet_lanes(s: Lanes, t: Lanes, operation: fn(u32, u32) -> Outcome) -> Option<Lanes> {
    let lanes = [0, 1, 2, 3].map(|lane| operation(s[lane], t[lane]));
    let quiet = lanes.iter().all(|lane| lane.flags.is_empty());
    quiet.then(|| lanes.map(|lane| lane.bits))
}

/// As `f32::max` and `fmaxf` do, takes a number before a NaN.
#[inline]
fn pick(s: u32, t: u32, among_numbers: fn(u32, u32) -> u32) -> u32 {
    match (value(s).is_nan(), value(t).is_nan()) {
        (true, _) => t,
        (_, true) => s,
        _ => among_numbers(s, t),
    }
}

impl Arithmetic for Ieee {
    #[inline]
    fn add(s: u32, t: u32) -> Outcome {
        ranged(value(s) + second(s, t), false)
    }

    /// Subtraction leaves the sign of a NaN alone.
    #[inline]
    fn subtrahend(t: u32) -> u32 {
        if value(t).is_nan() { t } else { t ^ SIGN }
    }

    #[inline]
    fn mul(s: u32, t: u32) -> Outcome {
        ranged(value(s) * second(s, t), value(s) != 0.0 && value(t) != 0.0)
    }

    #[inline]
    fn quick_add(s: u32, t: u32) -> Option<u32> {
        quiet(Self::add(s, t))
    }

    #[inline]
    fn quick_mul(s: u32, t: u32) -> Option<u32> {
        quiet(Self::mul(s, t))
    }

    #[inline(always)]
    fn add_lanes(s: Lanes, t: Lanes) -> Option<Lanes> {
        quiet_lanes(s, t, Self::add)
    }

    #[inline(always)]
    fn mul_lanes(s: Lanes, t: Lanes) -> Option<Lanes> {
        quiet_lanes(s, t, Self::mul)
    }

    #[inline]
    fn div(s: u32, t: u32) -> Outcome {
        let flags = match (value(s) == 0.0, value(t) == 0.0) {
            (true, true) => Flags::INVALID,
            (false, true) => Flags::DIVIDE,
            _ => Flags::NONE,
        };
        Outcome::raising((value(s) / value(t)).to_bits(), flags)
    }

    /// The root of a negative number is a NaN.
    #[inline]
    fn sqrt(t: u32) -> Outcome {
        let flags = match value(t) < 0.0 {
            true => Flags::INVALID,
            false => Flags::NONE,
        };
        Outcome::raising(value(t).sqrt().to_bits(), flags)
    }

    #[inline]
    fn compare(s: u32, t: u32) -> Option<Ordering> {
        value(s).partial_cmp(&value(t))
    }

    #[inline]
    fn max(s: u32, t: u32) -> u32 {
        pick(s, t, word::max)
    }

    #[inline]
    fn min(s: u32, t: u32) -> u32 {
        pick(s, t, word::min)
    }

    /// A NaN gives 0, as with Rust's `as`.
    #[inline]
    fn to_int(bits: u32, fraction_bits: u32) -> i32 {
        (value(bits) * (1u32 << fraction_bits) as f32) as i32
    }

    #[inline]
    fn from_int(value: i32, fraction_bits: u32) -> u32 {
        (value as f32 / (1u32 << fraction_bits) as f32).to_bits()
    }

    #[inline]
    fn to_f64(bits: u32) -> f64 {
        value(bits).into()
    }
}
