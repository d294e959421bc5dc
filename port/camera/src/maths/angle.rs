//! Between radians and the game's 16-bit angles. The two directions do not undo each other.

use std::f32::consts::PI;

use shakedown_float::{Arithmetic, Float};

const HALF_TURN: f32 = 32768.0;

/// `DEG2RAD`.
pub fn to_radians<A: Arithmetic>(angle: i16) -> Float<A> {
    Float::new(PI) * Float::from_int(angle.into()) / Float::new(HALF_TURN)
}

/// `RAD2DEG`.
pub fn to_angle<A: Arithmetic>(radians: Float<A>) -> i16 {
    let (pi, half_turn) = (Float::new(PI), Float::new(HALF_TURN));
    (half_turn * (pi + radians) / pi - half_turn).to_int() as i16
}
