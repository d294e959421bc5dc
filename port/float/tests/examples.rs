//! Single values that show each rule.

use shakedown_float::{Arithmetic, Console, Flags, Float, MAX, Model, Outcome, SIGN, Truncate};

const ONE: u32 = 0x3f80_0000;

fn outcome(bits: u32, flags: Flags) -> Outcome {
    Outcome { bits, flags }
}

/// Recorded on a console by the ps2autotests project.
#[test]
fn the_multiplier_can_lose_a_carry() {
    assert_eq!(Console::mul(ONE, MAX).bits, 0x7fff_fffe);
    assert_eq!(Console::mul(MAX, ONE).bits, MAX);
}

/// Recorded on an SCPH-90000 by the ARMSX2 project.
#[test]
fn roots_match_the_console() {
    assert_eq!(Console::sqrt(0x3f15_f9ac).bits, 0x3f43_f16a);
    assert_eq!(Console::rsqrt(0x3f85_2b38, 0x3f80_0001).bits, 0x3f85_2b38);
}

#[test]
fn only_truncate_feels_a_tiny_subtrahend() {
    assert_eq!(Console::sub(ONE, 0x0080_0000).bits, ONE);
    assert_eq!(Truncate::sub(ONE, 0x0080_0000).bits, ONE - 1);
}

#[test]
fn only_the_console_keeps_the_fraction_of_an_underflowed_sum() {
    let (s, t) = (0x0080_0003, 0x0080_0000);
    assert_eq!(Console::sub(s, t), outcome(0x0040_0000, Flags::UNDERFLOW));
    assert_eq!(Truncate::sub(s, t), outcome(0, Flags::UNDERFLOW));
}

#[test]
fn rsqrt_raises_what_both_steps_raise() {
    let expected = outcome(MAX, Flags::INVALID | Flags::DIVIDE);
    assert_eq!(Console::rsqrt(ONE, SIGN), expected);
    assert_eq!(Truncate::rsqrt(ONE, SIGN), expected);
}

#[test]
fn only_the_console_lets_an_overflow_win_a_multiply_add() {
    let (huge, cancelled) = (Console::mul(MAX, MAX), outcome(0, Flags::NONE));
    assert_eq!(Console::accumulate(MAX | SIGN, false, huge), huge);
    assert_eq!(Truncate::accumulate(MAX | SIGN, false, huge), cancelled);

    let largest = Console::mul(MAX | SIGN, ONE);
    assert_eq!(Console::accumulate(MAX, true, largest), huge);
    assert_eq!(Console::accumulate(MAX, false, largest), cancelled);
    assert_eq!(Truncate::accumulate(MAX, true, largest), cancelled);
}

#[test]
fn max_and_min_tell_zeros_apart_and_comparisons_do_not() {
    assert_eq!(shakedown_float::max(SIGN, 1), 1);
    assert_eq!(shakedown_float::min(0, SIGN), SIGN);
    assert!(shakedown_float::compare(SIGN, 1).is_eq());
}

#[test]
fn operators_follow_the_model() {
    let mut x = Float::<Truncate>::from_int(-7).abs() - Float::new(2.0);
    assert_eq!(x.sqrt().to_bits(), 0x400f_1bbc);
    x /= -Float::new(3.0);
    assert_eq!((x.to_bits(), x.to_int()), (0xbfd5_5555, -1));
    assert!(x.is_sign_negative() && x < Float::ZERO);
}

#[test]
fn models_are_read_by_name() {
    for model in Model::ALL {
        assert_eq!(model.to_string().to_uppercase().parse(), Ok(model));
    }
    assert_eq!(
        "nearest".parse::<Model>().unwrap_err().to_string(),
        "unknown float model `nearest`: expected `console`, `truncate` or `ieee`"
    );
}
