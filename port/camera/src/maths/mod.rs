//! The library routines under the shake: libvu0's vectors and newlib's trigonometry.
//!
//! The game keeps angles in an `i16`, where 0x10000 is a full turn.

mod angle;
mod arctangent;
mod matrix;
mod sine;
mod vector;

use shakedown_float::{Arithmetic, Float};

pub use angle::{to_angle, to_radians};
pub use arctangent::{atan2, atan2f};
pub use matrix::{Axis, Matrix};
pub use sine::{cos, sin};
pub use vector::Vector;

/// `c[0] + z * (c[1] + z * (...))`, for coefficients given as bit patterns.
fn horner<A: Arithmetic, const N: usize>(z: Float<A>, coefficients: [u32; N]) -> Float<A> {
    let terms = coefficients.into_iter().rev().map(Float::from_bits);
    terms
        .reduce(|inner, term| term + z * inner)
        .unwrap_or_default()
}

fn negate_if<A: Arithmetic>(negative: bool, x: Float<A>) -> Float<A> {
    if negative { -x } else { x }
}
