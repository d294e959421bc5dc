//! Every fast path against a plain model, on seeded operands that lean toward the edges.

mod plain;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use shakedown_float::{Arithmetic, Console, Flags, Float, Lanes, Outcome, SIGN, Truncate};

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
        // Products on either side of 2, whose carry is in doubt.
        1 | 2 => ((1 << 47) / u64::from(fs | 1 << 23) + rng.random_range(0..2)) as u32 & 0x7f_ffff,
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

/// Each pair takes its turn in a lane, beside the last three pairs that were answered.
fn check_lanes(at_once: fn(Lanes, Lanes) -> Option<Lanes>, one: fn(u32, u32) -> Outcome) {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let (mut kept, mut answered) = (([0; 4], [0; 4]), 0);
    for case in 0..3 * CASES {
        let (mut s, mut t) = kept;
        (s[case % 4], t[case % 4]) = operands(&mut rng);
        let Some(lanes) = at_once(s, t) else { continue };
        let quiet = lanes.map(|bits| Outcome {
            bits,
            flags: Flags::NONE,
        });
        assert_eq!(
            quiet,
            std::array::from_fn(|i| one(s[i], t[i])),
            "s {s:08x?}, t {t:08x?}"
        );
        (kept, answered) = ((s, t), answered + 1);
    }
    assert!(answered > CASES / 2, "only {answered} were answered");
}

#[test]
fn four_lanes_at_once_equal_one_at_a_time() {
    check_lanes(Console::add_lanes, Console::add);
    check_lanes(Console::mul_lanes, Console::mul);
    check_lanes(Truncate::add_lanes, Truncate::add);
    check_lanes(Truncate::mul_lanes, Truncate::mul);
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
