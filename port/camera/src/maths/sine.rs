//! newlib's `sinf` and `cosf`, on the 65,536 arguments that `DEG2RAD` can give them.
//!
//! None of those is beyond pi or close enough to a multiple of pi/2 to need the library's
//! further cases, so they are left out.

use shakedown_float::{Arithmetic, Float};

use super::{horner, negate_if, to_radians};

/// The largest magnitude that needs no reduction, a little under pi/4.
const UNREDUCED: u32 = 0x3f49_0fd8;
/// Pi/2 as a head and what remains, then that remainder split in the same way.
const HALF_PI: [u32; 4] = [0x3fc9_0f80, 0x3735_4443, 0x3735_4400, 0x2e85_a308];
const TWO_OVER_PI: u32 = 0x3f22_f984;

const SINE_FIRST: u32 = 0xbe2a_aaab;
const SINE_REST: [u32; 5] = [
    0x3c08_8889,
    0xb950_0d01,
    0x3638_ef1b,
    0xb2d7_2f34,
    0x2f2e_c9d3,
];
const COSINE: [u32; 6] = [
    0x3d2a_aaab,
    0xbab6_0b61,
    0x37d0_0d01,
    0xb493_f27c,
    0x310f_74f6,
    0xad47_d74e,
];

/// `sinf(DEG2RAD(angle))`.
pub fn sin<A: Arithmetic>(angle: i16) -> Float<A> {
    sine_ahead(to_radians(angle), 0)
}

/// `cosf(DEG2RAD(angle))`.
pub fn cos<A: Arithmetic>(angle: i16) -> Float<A> {
    sine_ahead(to_radians(angle), 1)
}

/// The sine of `x` plus some quarter turns.
fn sine_ahead<A: Arithmetic>(x: Float<A>, quarters: i32) -> Float<A> {
    let (turns, head, tail) = if x.abs().to_bits() <= UNREDUCED {
        (0, x, None)
    } else {
        let (turns, head, tail) = reduce(x.abs());
        if x.is_sign_negative() {
            (-turns, -head, Some(-tail))
        } else {
            (turns, head, Some(tail))
        }
    };
    let quadrant = turns + quarters;
    let value = match quadrant & 1 {
        0 => kernel_sin(head, tail),
        _ => kernel_cos(head, tail.unwrap_or_default()),
    };
    negate_if(quadrant & 2 != 0, value)
}

/// `__ieee754_rem_pio2f`: the quarter turns in a positive `x`, and the rest as a head and a tail.
fn reduce<A: Arithmetic>(x: Float<A>) -> (i32, Float<A>, Float<A>) {
    let [coarse, coarse_rest, fine, fine_rest] = HALF_PI.map(Float::from_bits);
    let (turns, rest, correction) = match x.to_bits() {
        // At pi/2 and at pi nearly everything cancels, so more digits of pi are needed.
        0x3fc9_0fd0..=0x3fc9_0fdf => (1, x - coarse - fine, fine_rest),
        ..0x4016_cbe4 => (1, x - coarse, coarse_rest),
        bits => {
            let turns = (x * Float::from_bits(TWO_OVER_PI) + Float::new(0.5)).to_int();
            let times = Float::from_int(turns);
            let rest = x - times * coarse;
            if bits < 0x4049_0f00 {
                (turns, rest, times * coarse_rest)
            } else {
                (turns, rest - times * fine, times * fine_rest)
            }
        }
    };
    let head = rest - correction;
    (turns, head, rest - head - correction)
}

/// `__kernel_sinf`.
fn kernel_sin<A: Arithmetic>(x: Float<A>, tail: Option<Float<A>>) -> Float<A> {
    let z = x * x;
    let cube = z * x;
    let (first, rest) = (Float::from_bits(SINE_FIRST), horner(z, SINE_REST));
    match tail {
        None => x + cube * (first + z * rest),
        Some(y) => x - (z * (Float::new(0.5) * y - cube * rest) - y - cube * first),
    }
}

/// `__kernel_cosf`.
fn kernel_cos<A: Arithmetic>(x: Float<A>, tail: Float<A>) -> Float<A> {
    let z = x * x;
    let series = z * (z * horner(z, COSINE)) - x * tail;
    // Taken from both 1 and z/2, so that their difference loses less.
    let share = match x.abs().to_bits() {
        ..0x3e99_999a => Float::ZERO,
        0x3f48_0001.. => Float::new(0.28125),
        bits => Float::from_bits(bits - (2 << 23)),
    };
    Float::ONE - share - (Float::new(0.5) * z - share - series)
}
