//! Both models written for clarity: whole integers, no shortcuts, no code shared with the crate.

pub mod console;
pub mod truncate;

use shakedown_float::{Flags, MAX, Outcome, SIGN};

/// A word as `±m * 2^e`. A zero has `m == 0`.
#[derive(Clone, Copy)]
struct Number {
    negative: bool,
    m: u128,
    e: i32,
}

fn unpack(bits: u32) -> Number {
    let field = (bits >> 23 & 0xff) as i32;
    Number {
        negative: bits >= SIGN,
        m: if field == 0 {
            0
        } else {
            u128::from(bits % (1 << 23)) + (1 << 23)
        },
        e: field - 150,
    }
}

pub fn value(bits: u32) -> f64 {
    let Number { negative, m, e } = unpack(bits);
    m as f64 * 2f64.powi(e) * if negative { -1.0 } else { 1.0 }
}

/// Cuts `±m * 2^e` to a word.
pub fn pack(negative: bool, mut m: u128, mut e: i32) -> Outcome {
    while m >= 1 << 24 {
        (m, e) = (m / 2, e + 1);
    }
    while m != 0 && m < 1 << 23 {
        (m, e) = (m * 2, e - 1);
    }
    let (magnitude, flags) = match e + 150 {
        _ if m == 0 => (0, Flags::NONE),
        ..1 => (0, Flags::UNDERFLOW),
        256.. => (MAX, Flags::OVERFLOW),
        field => (((field as u32) << 23) + m as u32 - (1 << 23), Flags::NONE),
    };
    Outcome {
        bits: u32::from(negative) << 31 | magnitude,
        flags,
    }
}

/// Adds, keeping `guard` bits below the larger operand. `lost` stands in for a term shifted away.
/// Also returns the magnitude that was cut.
fn sum(s: u32, t: u32, guard: i32, lost: u128) -> (Outcome, u128) {
    let (s, t) = (unpack(s), unpack(t));
    let top = s.e.max(t.e);
    let term = |x: Number| {
        let aligned = (x.m << guard).checked_shr((top - x.e) as u32).unwrap_or(0);
        aligned.max(lost.min(x.m)) as i128 * if x.negative { -1 } else { 1 }
    };
    let total = term(s) + term(t);
    let negative = total < 0 || s.negative && t.negative;
    (
        pack(negative, total.unsigned_abs(), top - guard),
        total.unsigned_abs(),
    )
}

/// The rules for zeros and flags around a quotient `(m, e)` of non-zero operands.
fn quotient(s: u32, t: u32, divide: impl Fn(Number, Number) -> (u128, i32)) -> Outcome {
    let (s, t) = (unpack(s), unpack(t));
    let ((m, e), flags) = match (s.m, t.m) {
        (0, 0) => ((1, 999), Flags::INVALID),
        (_, 0) => ((1, 999), Flags::DIVIDE),
        (0, _) => ((0, 0), Flags::NONE),
        _ => (divide(s, t), Flags::NONE),
    };
    Outcome {
        flags,
        ..pack(s.negative != t.negative, m, e)
    }
}

/// The rules for zeros and flags around a root `(m, e)` of a non-zero operand.
fn root(t: u32, take: impl Fn(Number) -> (u128, i32)) -> Outcome {
    let t = unpack(t);
    let (m, e) = if t.m == 0 { (0, 0) } else { take(t) };
    let flags = if t.negative {
        Flags::INVALID
    } else {
        Flags::NONE
    };
    Outcome {
        flags,
        ..pack(false, m, e)
    }
}
