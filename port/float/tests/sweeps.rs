//! The console's divider against the plain model, on far more operands than a quick test has.
//!
//! `cargo test --release -p shakedown-float --test sweeps -- --ignored` takes some minutes.

#[allow(dead_code)]
mod plain;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use shakedown_float::{Arithmetic, Console};

const ONE: u32 = 127 << 23;
const FRACTIONS: u32 = 1 << 23;

fn check_division(s: u32, t: u32) {
    let (s, t) = (ONE | s, ONE | t);
    let expected = plain::console::div(s, t);
    assert_eq!(Console::div(s, t), expected, "s {s:08x}, t {t:08x}");
}

#[test]
#[ignore = "slow"]
fn every_root() {
    let roots = ONE..ONE + 2 * FRACTIONS;
    let wrong = roots.filter(|&t| Console::sqrt(t) != plain::console::sqrt(t));
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

#[test]
#[ignore = "slow"]
fn every_reciprocal() {
    (0..FRACTIONS).for_each(|t| check_division(0, t));
}

#[test]
#[ignore = "slow"]
fn every_dividend_over_divisors_at_the_edges_of_cells() {
    for cell in (0..64).step_by(3) {
        for t in [cell << 17, ((cell + 1) << 17) - 1] {
            (0..FRACTIONS).for_each(|s| check_division(s, t));
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_billion_random_quotients() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for _ in 0..1_000_000_000 {
        let bits = rng.random::<u64>();
        check_division(bits as u32 % FRACTIONS, (bits >> 41) as u32);
    }
}
