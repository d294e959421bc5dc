//! The console's adder, multiplier array and divider, run in full on every operand.

use shakedown_float::{Flags, Outcome};

use super::{pack, quotient, root, sum, unpack};

pub fn add(s: u32, t: u32) -> Outcome {
    let (mut result, total) = sum(s, t, 1, 0);
    if result.flags == Flags::UNDERFLOW {
        result.bits |= pack(false, total, 0).bits & 0x7f_ffff;
    }
    result
}

fn csa(x: i64, y: i64, z: i64) -> (i64, i64) {
    (x ^ y ^ z, 2 * (x & y | x & z | y & z))
}

pub fn mul(s: u32, t: u32) -> Outcome {
    let (s, t) = (unpack(s), unpack(t));
    let bit = |j: usize| (t.m * 2) as i64 >> j & 1;
    let digits: [i64; 8] =
        std::array::from_fn(|i| bit(2 * i) + bit(2 * i + 1) - 2 * bit(2 * i + 2));
    let n = digits.map(|digit| i64::from(digit < 0));
    let r: [i64; 8] =
        std::array::from_fn(|i| ((digits[i] * s.m as i64 - n[i]) << (2 * i)) & 0xffff);

    let first = csa(r[1], r[2], r[3]);
    let second = csa(r[4] & 0xf800, r[5] & 0xf000, r[6]);
    let third = csa(r[0], first.0, first.1);
    let fourth = csa(
        r[7] + (r[5] & 0x400) + n[5] * 0x400,
        second.0,
        second.1 + (r[5] & 0x800) + n[6] * 0x1000,
    );
    let fifth = csa(third.1, fourth.0, fourth.1);
    let last = csa(third.0, fifth.0, fifth.1);

    let exact = s.m * t.m;
    let lost = (last.0 ^ (last.1 + n[7] * 0x4000) ^ exact as i64) & 0x8000;
    pack(
        s.negative != t.negative,
        exact.saturating_sub(lost as u128),
        s.e + t.e,
    )
}

/// `divisor` is given the value of the earlier digits and that of the current one.
fn digits(start: u128, divisor: impl Fn(i64, i64) -> i64) -> u128 {
    let (mut s, mut c, mut digit, mut total) = (start as i64, 0, 1, 0);
    for k in 0..24 {
        let d = divisor(total, digit << (24 - k));
        total += digit << (24 - k);
        let next = match digit {
            1 => csa(s, c + 1, !d),
            -1 => csa(s, c, d),
            _ => csa(s, c, 0),
        };
        let (x, y) = if digit == 0 { (s, c) } else { next };
        digit = match 2 * i64::from(((x >> 24) + (y >> 24)) as i8) + ((x | y) >> 23 & 1) {
            1.. => 1,
            ..=-3 => -1,
            _ => 0,
        };
        (s, c) = ((2 * next.0) & 0xffff_ffff, (2 * next.1) & 0xffff_ffff);
    }
    (total + digit) as u128
}

pub fn div(s: u32, t: u32) -> Outcome {
    quotient(s, t, |s, t| {
        (digits(4 * s.m, |_, _| 4 * t.m as i64), s.e - t.e - 24)
    })
}

pub fn sqrt(t: u32) -> Outcome {
    root(t, |t| {
        let start = if t.e % 2 == 0 { 4 * t.m } else { 2 * t.m };
        (
            digits(start, |earlier, digit| 2 * earlier + digit) / 2,
            (t.e - 23) >> 1,
        )
    })
}
