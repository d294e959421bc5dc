//! [`shakedown_float`] for C and C++. The headers are in `include/`.
//!
//! A `float` here only carries a PS2 float's 32 bits. `s` is the instruction's fs, and `t` its ft.

// Exporting a name counts as unsafe. Nothing else here is.
#![allow(unsafe_code)]

use std::cmp::Ordering;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use shakedown_float::{Arithmetic, Model, with_model};

/// What the hardware does, down to the last bit. This is the default.
pub const PS2_CONSOLE: u32 = 0;
/// The exact result cut toward zero.
pub const PS2_TRUNCATE: u32 = 1;
/// The host's own arithmetic.
pub const PS2_IEEE: u32 = 2;

static MODEL: AtomicU32 = AtomicU32::new(PS2_CONSOLE);

/// Evaluates an expression with the type `A` standing for the model in use.
macro_rules! in_model {
    ($expression:expr) => {
        with_model!(Model::ALL[MODEL.load(Relaxed) as usize], A => $expression)
    };
}

/// Chooses the model for all threads. Returns false, and changes nothing, if there is no such model.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_use_model(model: u32) -> bool {
    if model <= PS2_IEEE {
        MODEL.store(model, Relaxed);
    }
    model <= PS2_IEEE
}

/// `add.s`: s + t.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_add(s: f32, t: f32) -> f32 {
    f32::from_bits(in_model!(A::add(s.to_bits(), t.to_bits()).bits))
}

/// `sub.s`: s - t.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_sub(s: f32, t: f32) -> f32 {
    f32::from_bits(in_model!(A::sub(s.to_bits(), t.to_bits()).bits))
}

/// `mul.s`: s * t, which need not equal t * s.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_mul(s: f32, t: f32) -> f32 {
    f32::from_bits(in_model!(A::mul(s.to_bits(), t.to_bits()).bits))
}

/// `div.s`: s / t.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_div(s: f32, t: f32) -> f32 {
    f32::from_bits(in_model!(A::div(s.to_bits(), t.to_bits()).bits))
}

/// `sqrt.s`: the root of the magnitude.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_sqrt(t: f32) -> f32 {
    f32::from_bits(in_model!(A::sqrt(t.to_bits()).bits))
}

/// `rsqrt.s`: s / sqrt(t).
#[unsafe(no_mangle)]
pub extern "C" fn ps2_rsqrt(s: f32, t: f32) -> f32 {
    f32::from_bits(in_model!(A::rsqrt(s.to_bits(), t.to_bits()).bits))
}

/// `madd.s`: acc + s * t, for an accumulator that has not overflowed.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_madd(acc: f32, s: f32, t: f32) -> f32 {
    in_model!(accumulate::<A>(acc, s, t, |product| product))
}

/// `msub.s`: acc - s * t, for an accumulator that has not overflowed.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_msub(acc: f32, s: f32, t: f32) -> f32 {
    in_model!(accumulate::<A>(acc, s, t, A::subtrahend))
}

fn accumulate<A: Arithmetic>(acc: f32, s: f32, t: f32, term: fn(u32) -> u32) -> f32 {
    let mut product = A::mul(s.to_bits(), t.to_bits());
    product.bits = term(product.bits);
    f32::from_bits(A::accumulate(acc.to_bits(), false, product).bits)
}

/// `max.s`: the greater operand. -0 is below +0.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_max(s: f32, t: f32) -> f32 {
    f32::from_bits(in_model!(A::max(s.to_bits(), t.to_bits())))
}

/// `min.s`: the lesser operand. -0 is below +0.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_min(s: f32, t: f32) -> f32 {
    f32::from_bits(in_model!(A::min(s.to_bits(), t.to_bits())))
}

/// `c.eq.s`: s == t.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_eq(s: f32, t: f32) -> bool {
    compare(s, t).is_some_and(Ordering::is_eq)
}

/// `c.lt.s`: s < t.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_lt(s: f32, t: f32) -> bool {
    compare(s, t).is_some_and(Ordering::is_lt)
}

/// `c.le.s`: s <= t.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_le(s: f32, t: f32) -> bool {
    compare(s, t).is_some_and(Ordering::is_le)
}

fn compare(s: f32, t: f32) -> Option<Ordering> {
    in_model!(A::compare(s.to_bits(), t.to_bits()))
}

/// `cvt.w.s` with 0 fraction bits, and `vftoi` with 4, 12 or 15. The count is taken modulo 32.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_to_int(s: f32, fraction_bits: u32) -> i32 {
    in_model!(A::to_int(s.to_bits(), fraction_bits % 32))
}

/// `cvt.s.w` with 0 fraction bits, and `vitof` with 4, 12 or 15. The count is taken modulo 32.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_from_int(value: i32, fraction_bits: u32) -> f32 {
    f32::from_bits(in_model!(A::from_int(value, fraction_bits % 32)))
}

/// The exact value, which is finite even where the host would read an infinity or a NaN.
#[unsafe(no_mangle)]
pub extern "C" fn ps2_to_double(s: f32) -> f64 {
    in_model!(A::to_f64(s.to_bits()))
}
