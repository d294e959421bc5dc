//! Values for inputs whose type is not known, or is known only by their use.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Random;

use super::input::HEAP;
use crate::code::Seen;

/// How often, of 16 times, a draw is a small number. Each trial has its own, since some code goes
/// deep only on small values, and some shows a difference only on large ones.
pub(super) const SMALLNESS: [u32; 4] = [15, 10, 6, 1];

/// An integer of `bits` bits, with its sign extended.
pub(super) fn integer(random: &mut Random, bits: u32, smallness: u32) -> u64 {
    let any: u64 = random.random();
    let value = if random.random_range(0..16) < smallness {
        [
            0,
            0,
            1,
            1,
            2,
            any % 4,
            any % 8,
            any % 16,
            any % 40,
            !(any % 2),
        ][random.random_range(0..10)]
    } else {
        let shift = random.random_range(0..bits);
        match random.random_range(0..8) {
            0 => (1_u64 << shift).wrapping_add(any % 3).wrapping_sub(1),
            1 => (any % 256).wrapping_neg(),
            2 => any % 256,
            3..6 => (any as i64 >> (63 - shift)) as u64,
            _ => any,
        }
    };
    ((value as i64) << (64 - bits) >> (64 - bits)) as u64
}

/// A float with `fraction` bits of fraction and `exponent` bits of exponent.
fn float(random: &mut Random, exponent: u32, fraction: u32, smallness: u32) -> u64 {
    let (bias, any) = (
        (1 << (exponent - 1)) - 1_u64,
        random.random::<u64>() >> (64 - fraction),
    );
    let short = any >> (fraction - 3) << (fraction - 3);
    let (power, digits) = match random.random_range(0..16 + smallness) {
        0 => (0, 0),
        1 => (random.random_range(0..2 * bias + 2), any),
        2 => (
            [0, 1, 2 * bias, 2 * bias + 1][random.random_range(0..4)],
            [0, any][random.random_range(0..2)],
        ),
        3..6 => (bias - 30 + random.random_range(0..70), any),
        6..18 => (bias - 3 + random.random_range(0..11), any),
        _ => (bias - 1 + random.random_range(0..5), short),
    };
    // Just below a round number is where a conversion to an integer has its edge.
    let is_below = digits == short && power > 0 && random.random_ratio(1, 8);
    let size = (power << fraction | digits) - u64::from(is_below);
    u64::from(random.random_ratio(1, 3)) << (exponent + fraction) | size
}

pub(super) fn double(random: &mut Random, smallness: u32) -> u64 {
    float(random, 11, 52, smallness)
}

/// A value for something that is read `size` bytes at a time. Less than a word fills the word.
pub(super) fn value(random: &mut Random, seen: Seen, size: u8, smallness: u32) -> u64 {
    let is_small = seen.contains(Seen::SMALL) && random.random_ratio(15, 16);
    let bits = 8 * u32::from(size.min(8));
    match size {
        1 | 2 => (0..32).step_by(bits as usize).fold(0, |word, shift| {
            let part = match random.random_range(0..16) {
                _ if is_small => random.random_range(0..4),
                0..5 if size == 1 => random.random_range(32..127),
                _ => integer(random, bits, smallness),
            };
            word | (part & ((1 << bits) - 1)) << shift
        }),
        _ if is_small && !seen.intersects(Seen::FLOAT | Seen::DOUBLE) => {
            [!0, 0, 0, 1, 1, 2, 3, 4][random.random_range(0..8)]
        }
        8.. if seen.contains(Seen::DOUBLE) || random.random_ratio(1, 2) => {
            double(random, smallness)
        }
        _ if seen.contains(Seen::FLOAT) => float(random, 8, 23, smallness),
        // A number that fell among the objects would be taken for a pointer.
        _ => match integer(random, bits, smallness) {
            value if HEAP.contains(&(value as u32)) => value ^ 1 << 30,
            value => value,
        },
    }
}
