//! Where the host's arithmetic parts from the PS2's.

use shakedown_float::{Arithmetic, Flags, Float, Ieee, SIGN};

type F = Float<Ieee>;
const NAN: u32 = 0x7fc0_0000;

#[test]
fn results_round_to_nearest() {
    assert_eq!((F::ONE / F::new(3.0)).to_bits(), 0x3eaa_aaab);
    assert_eq!((F::ONE * F::new(0.1)).to_bits(), 0x3dcc_cccd);
    assert_eq!((F::ONE + F::new(1e-7)).to_bits(), 0x3f80_0001);
    assert_eq!(F::new(5.0).sqrt().to_bits(), 0x400f_1bbd);
    assert_eq!(F::from_int(i32::MAX).to_bits(), 0x4f00_0000);
    assert_eq!(Ieee::from_int(-24, 4), (-1.5f32).to_bits());
    assert_eq!(Ieee::to_int((-1.53f32).to_bits(), 4), -24);
}

#[test]
fn denormals_are_numbers() {
    let least = F::from_bits(1);
    assert!(least > F::ZERO);
    assert_eq!((least + least).to_bits(), 2);
    assert_eq!(least.to_f64(), 2f64.powi(-149));
}

#[test]
fn a_nan_has_no_order_and_keeps_its_sign() {
    let nan = F::from_bits(NAN);
    assert_eq!(nan.partial_cmp(&F::ONE), None);
    assert!(F::new(-4.0).sqrt().to_f32().is_nan());
    assert_eq!(nan.to_int(), 0);
    assert_eq!((F::ONE - nan).to_bits(), NAN);
    assert_eq!([Ieee::max(NAN, 7), Ieee::min(7, NAN | SIGN)], [7, 7]);
}

#[test]
fn results_out_of_range_raise_flags_and_leave_the_shortcuts() {
    let [huge, tiny, one] = [1e30f32, 1e-30, 1.0].map(f32::to_bits);
    let overflow = Ieee::mul(huge, huge);
    assert_eq!(overflow.bits, f32::INFINITY.to_bits());
    assert_eq!(overflow.flags, Flags::OVERFLOW);
    assert_eq!(Ieee::mul(tiny, tiny).flags, Flags::UNDERFLOW);
    assert_eq!(Ieee::div(one, 0).flags, Flags::DIVIDE);
    assert_eq!(Ieee::quick_mul(tiny, tiny), None);
    assert_eq!(Ieee::mul_lanes([one, one, huge, one], [huge; 4]), None);
    assert_eq!(Ieee::mul_lanes([one; 4], [huge; 4]), Some([huge; 4]));
}
