//! newlib's arctangents.

use std::f32::consts::FRAC_PI_2;

use shakedown_float::{Arithmetic, Float};

use super::{horner, negate_if};

// Each angle is a head and what remains.
const ATAN_HALF: [u32; 2] = [0x3eed_6338, 0x31ac_3769];
const ATAN_ONE: [u32; 2] = [0x3f49_0fda, 0x3322_2168];
const ATAN_THREE_HALVES: [u32; 2] = [0x3f7b_985e, 0x3314_0fb4];
const HALF_PI: [u32; 2] = [0x3fc9_0fda, 0x33a2_2168];
const PI: [u32; 2] = [0x4049_0fda, 0x3422_2168];

// Alternate coefficients of the series, which is summed in two halves.
const ADDED: [u32; 6] = [
    0x3eaa_aaab,
    0x3e12_4925,
    0x3dba_2e6e,
    0x3d88_6b35,
    0x3d4b_da59,
    0x3c85_69d7,
];
const SUBTRACTED: [u32; 5] = [
    0xbe4c_cccd,
    0xbde3_8e38,
    0xbd9d_8795,
    0xbd6e_f16b,
    0xbd15_a221,
];

/// `atan2` in software doubles, rounded to the nearest float.
pub fn atan2<A: Arithmetic>(y: Float<A>, x: Float<A>) -> Float<A> {
    Float::new(libm::atan2(y.to_f64(), x.to_f64()) as f32)
}

/// `atan2f`, which runs on the FPU and is less accurate.
pub fn atan2f<A: Arithmetic>(y: Float<A>, x: Float<A>) -> Float<A> {
    let [pi, pi_rest] = PI.map(Float::from_bits);
    let (below, behind) = (y.is_sign_negative(), x.is_sign_negative());
    if x == Float::ONE {
        return atanf(y);
    }
    // The library tests the exponent field, which matters where denormals are not zeros.
    let is_zero = |it: Float<A>| it.abs().to_bits() < 1 << 23;
    if is_zero(y) {
        return if behind { negate_if(below, pi) } else { y };
    }
    if is_zero(x) {
        return negate_if(below, Float::new(FRAC_PI_2));
    }
    let acute = match (y.abs().to_bits() as i32 - x.abs().to_bits() as i32) >> 23 {
        61.. => Float::from_bits(0x3fc9_0fdc),
        ..-60 if behind => Float::ZERO,
        _ => atanf((y / x).abs()),
    };
    match (behind, below) {
        (false, _) => negate_if(below, acute),
        (true, false) => pi - (acute - pi_rest),
        (true, true) => acute - pi_rest - pi,
    }
}

fn atanf<A: Arithmetic>(x: Float<A>) -> Float<A> {
    let [one, three_halves, two] = [1.0, 1.5, 2.0].map(Float::new);
    let m = x.abs();
    let from = |angle: [u32; 2], t| {
        let [head, rest] = angle.map(Float::from_bits);
        head - (shortfall(t) - rest - t)
    };
    let angle = match m.to_bits() {
        ..0x3100_0000 => m,
        0x3100_0000..0x3ee0_0000 => m - shortfall(m),
        0x3ee0_0000..0x3f30_0000 => from(ATAN_HALF, (m + m - one) / (m + two)),
        0x3f30_0000..0x3f98_0000 => from(ATAN_ONE, (m - one) / (m + one)),
        0x3f98_0000..0x401c_0000 => from(
            ATAN_THREE_HALVES,
            (m - three_halves) / (m * three_halves + one),
        ),
        0x401c_0000..0x5080_0000 => from(HALF_PI, -one / m),
        0x5080_0000.. => Float::from_bits(HALF_PI[0]) + Float::from_bits(HALF_PI[1]),
    };
    negate_if(x.is_sign_negative(), angle)
}

/// `t - atan(t)`, for a small `t`.
fn shortfall<A: Arithmetic>(t: Float<A>) -> Float<A> {
    let z = t * t;
    let w = z * z;
    t * (z * horner(w, ADDED) + w * horner(w, SUBTRACTED))
}
