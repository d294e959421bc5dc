//! Every fast path against a plain model, on seeded operands that lean toward the edges.

mod plain;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use shakedown_float::{Arithmetic, Console, Float, SIGN, Truncate};

const CASES: usize = 300_000;

fn fraction(rng: &mut ChaCha8Rng) -> u32 {
    let (bits, shift) = (rng.random::<u32>(), rng.random_range(0..24));
    0x7f_ffff
        & match rng.random_range(0..8) {
            0 => 0,
            1 => bits << shift,
            2 => bits >> 9 >> shift,
            3 => !(bits >> 9 >> shift),
            4 => 1 << shift,
            _ => bits,
        }
}

fn operands(rng: &mut ChaCha8Rng) -> (u32, u32) {
    let es: i32 = match rng.random_range(0..4) {
        0 => [0, 1, 2, 63, 64, 65, 254, 255][rng.random_range(0..8)],
        _ => rng.random_range(0..256),
    };
    let et = match rng.random_range(0..8) {
        0 => 0,
        1 | 2 => es + rng.random_range(-2..=2),
        3 | 4 => es + rng.random_range(-60..=60),
        // Products at either end of the range.
        5 => (127 - es).rem_euclid(255) + rng.random_range(-2..=2),
        _ => rng.random_range(0..256),
    };
    let (fs, other) = (fraction(rng), fraction(rng));
    let ft = match rng.random_range(0..8) {
        0 => fs ^ other >> 20,
        // Products just above 2, whose carry is in doubt.
        1 => ((1 << 47) / u64::from(fs | 1 << 23) + 1) as u32 & 0x7f_ffff,
        _ => other,
    };
    let mut word = |e: i32, f| rng.random::<u32>() & SIGN | (e.clamp(0, 255) as u32) << 23 | f;
    (word(es, fs), word(et, ft))
}

fn check<T: PartialEq + std::fmt::Debug>(
    fast: impl Fn(u32, u32) -> T,
    plain: impl Fn(u32, u32) -> T,
) {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..CASES {
        let (s, t) = operands(&mut rng);
        let (got, expected) = (fast(s, t), plain(s, t));
        assert!(
            got == expected,
            "s {s:08x}, t {t:08x}: {got:x?}, not {expected:x?}"
        );
    }
}

#[test]
fn console_adds() {
    check(Console::add, plain::console::add);
}

#[test]
fn console_multiplies() {
    check(Console::mul, plain::console::mul);
}

#[test]
fn console_divides() {
    check(Console::div, plain::console::div);
}

#[test]
fn console_takes_roots() {
    check(|_, t| Console::sqrt(t), |_, t| plain::console::sqrt(t));
}

#[test]
fn truncate_adds() {
    check(Truncate::add, plain::truncate::add);
}

#[test]
fn truncate_multiplies() {
    check(Truncate::mul, plain::truncate::mul);
}

#[test]
fn truncate_divides() {
    check(Truncate::div, plain::truncate::div);
}

#[test]
fn truncate_takes_roots() {
    check(|_, t| Truncate::sqrt(t), |_, t| plain::truncate::sqrt(t));
}

#[test]
fn truncate_cuts_reciprocal_roots_once() {
    check(Truncate::rsqrt, plain::truncate::rsqrt);
}

#[test]
fn comparisons_follow_the_values() {
    check(shakedown_float::compare, |s, t| {
        plain::value(s).partial_cmp(&plain::value(t)).unwrap()
    });
}

#[test]
fn doubles_hold_every_value() {
    check(
        |s, _| Float::<Console>::from_bits(s).to_f64().to_bits(),
        |s, _| plain::value(s).to_bits(),
    );
}

#[test]
fn conversions_cut_toward_zero() {
    for places in [0, 4, 12, 15] {
        check(
            |s, _| shakedown_float::to_int(s, places),
            |s, _| (plain::value(s) * f64::from(1 << places)) as i32,
        );
        let integer = |s: u32, t: u32| s as i32 >> (t % 32);
        check(
            |s, t| shakedown_float::from_int(integer(s, t), places),
            |s, t| {
                let n = integer(s, t);
                plain::pack(n < 0, n.unsigned_abs().into(), -(places as i32)).bits
            },
        );
    }
}
