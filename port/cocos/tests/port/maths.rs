//! Results must not depend on the host, which holds only while `powf` rounds correctly.

use shakedown_cocos::maths::powf;

#[test]
fn the_powers_that_a_parabola_takes_are_correctly_rounded() {
    for significand in (1u32 << 23..1 << 24).step_by(37) {
        let x = significand as f32 / (1 << 24) as f32;
        let cube = u128::from(significand).pow(3) as f32 / (1u128 << 72) as f32;
        assert_eq!(powf(x, 3.0), cube, "{x}");
        assert_eq!(powf(x, 0.5), x.sqrt(), "{x}");
    }
}
