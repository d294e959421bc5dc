//! IEEE results with their exceptions, in any rounding mode.
//!
//! The host computes ordinary results to nearest. Anything else is worked out in software with 113
//! bits, whose last one says whether any were lost, and then rounded once.

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float as _, FloatConvert, Round, Status, StatusAnd};

use super::format::Format;

/// The exceptions, as the control register orders them.
pub type Causes = u32;
pub const INEXACT: Causes = 1;
pub const UNDERFLOW: Causes = 2;
pub const OVERFLOW: Causes = 4;
pub const DIVIDE: Causes = 8;
pub const INVALID: Causes = 16;
/// The unit leaves the operation to software. It always traps.
pub const UNIMPLEMENTED: Causes = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Of the first operand.
    SquareRoot,
}

/// The result to nearest, if it raises nothing but perhaps inexactness.
#[inline(always)]
pub fn quickly<F: Format>(operation: Operation, s: F, t: F) -> Option<(F, Causes)> {
    let sum = |t| (s + t, (s + t) - s == t && (s + t) - t == s);
    let (result, exact) = match operation {
        Operation::Add => sum(t),
        Operation::Subtract => sum(-t),
        Operation::Multiply => (s * t, (s * t).is_product(s, t)),
        Operation::Divide => (s / t, s.is_product(s / t, t)),
        Operation::SquareRoot => (s.sqrt(), s.is_product(s.sqrt(), s.sqrt())),
    };
    ordinary(result, exact)
}

#[inline(always)]
pub fn ordinary<F: Format>(result: F, exact: bool) -> Option<(F, Causes)> {
    let size = result.abs();
    let is_plain = size <= F::max_value() && (size > F::min_positive_value() || exact);
    is_plain.then_some((result, Causes::from(!exact)))
}

pub fn compute<F: Format>(operation: Operation, s: F, t: F, mode: Round) -> (F, Causes) {
    if mode == Round::NearestTiesToEven
        && let Some(found) = quickly(operation, s, t)
    {
        return found;
    }
    if s.is_nan() || t.is_nan() {
        // The first quiet operand goes on, unless one signals.
        return match s.signals() || t.signals() {
            true => (F::DEFAULT_NAN, INVALID),
            false => (if s.is_nan() { s } else { t }, 0),
        };
    }
    let (a, b) = (widen(s), widen(t));
    let run = |mode| match operation {
        Operation::Add => a.add_r(b, mode),
        Operation::Subtract => a.sub_r(b, mode),
        Operation::Multiply => a.mul_r(b, mode),
        Operation::Divide => a.div_r(b, mode),
        Operation::SquareRoot => root(s),
    };
    let StatusAnd { status, value } = run(Round::TowardZero);
    if value.is_nan() {
        (F::DEFAULT_NAN, INVALID)
    } else if status.contains(Status::DIV_BY_ZERO) {
        (round::<F>(value, mode).0, DIVIDE)
    } else if value.is_zero() {
        // The sign of an exact zero depends on the mode.
        round(run(mode).value, mode)
    } else {
        let lost = u128::from(status.contains(Status::INEXACT));
        round(Quad::from_bits(value.to_bits() | lost), mode)
    }
}

/// A number that rounds as the root does: the nearest one, moved a little towards it.
fn root<F: Format>(s: F) -> StatusAnd<Quad> {
    let nearest = widen(s.sqrt());
    Status::OK.and(match (nearest * nearest).value.partial_cmp(&widen(s)) {
        Some(std::cmp::Ordering::Less) => nearest.next_up().value,
        Some(std::cmp::Ordering::Greater) => nearest.next_down().value,
        _ => nearest,
    })
}

pub fn widen<F: Format>(value: F) -> Quad {
    F::Soft::from_bits(value.bits().into())
        .convert(&mut false)
        .value
}

/// `value`, which is no NaN, in the format `F`.
pub fn round<F: Format>(value: Quad, mode: Round) -> (F, Causes) {
    let StatusAnd {
        status,
        value: soft,
    } = F::narrow(value, mode);
    let result = F::of_bits(soft.to_bits() as u64);
    if !status.contains(Status::INEXACT) {
        return (result, 0);
    }
    // Both are judged after rounding with an unbounded exponent, which a scaled copy shows.
    let scaled = |value: Quad, by| F::narrow(value.scalbn(by), mode).value.abs();
    let overflows = scaled(value, -64) > scaled(widen(F::max_value()), -64);
    let is_tiny = scaled(value, 64) < scaled(widen(F::min_positive_value()), 64);
    (
        result,
        INEXACT | (Causes::from(overflows) * OVERFLOW) | (Causes::from(is_tiny) * UNDERFLOW),
    )
}

pub fn from_long<F: Format>(long: i64, mode: Round) -> (F, Causes) {
    round(Quad::from_i128(long.into()).value, mode)
}

#[inline(always)]
pub fn whole(value: f64, mode: Round) -> f64 {
    match mode {
        // The cast below cuts, and is much quicker than `trunc` where the host has no such instruction.
        Round::TowardZero if value.abs() < f64::from(i32::MAX) => f64::from(value as i32),
        Round::TowardZero => value.trunc(),
        Round::TowardPositive => value.ceil(),
        Round::TowardNegative => value.floor(),
        _ => value.round_ties_even(),
    }
}

/// Whatever does not fit gives the largest integer, even if it is negative.
pub fn to_word(value: f64, mode: Round) -> (i32, Causes) {
    let whole = whole(value, mode);
    match (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&whole) {
        true => (whole as i32, Causes::from(whole != value)),
        false => (i32::MAX, INVALID),
    }
}
