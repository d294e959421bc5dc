//! The library routines against the true functions, where a wrong constant or branch would show.

use std::f64::consts::TAU;

use shakedown_camera::maths::{Vector, atan2f, cos, sin, to_radians};
use shakedown_float::{Arithmetic, Console, Float, Truncate};

fn every_angle_is_accurate<A: Arithmetic>() {
    for angle in i16::MIN..=i16::MAX {
        let radians = to_radians::<A>(angle).to_f64();
        assert!((radians - f64::from(angle) * TAU / 65536.0).abs() < 1e-6);
        let (sine, cosine) = (sin::<A>(angle), cos::<A>(angle));
        assert!((sine.to_f64() - radians.sin()).abs() < 4e-7, "sin {angle}");
        assert!(
            (cosine.to_f64() - radians.cos()).abs() < 4e-7,
            "cos {angle}"
        );
        let exact = sine.to_f64().atan2(cosine.to_f64());
        assert!(
            (atan2f(sine, cosine).to_f64() - exact).abs() < 6e-7,
            "atan2f {angle}"
        );
    }
}

#[test]
fn trigonometry_is_accurate_under_both_models() {
    every_angle_is_accurate::<Console>();
    every_angle_is_accurate::<Truncate>();
}

#[test]
fn lengths_round_to_nearest_unlike_the_hardware_root() {
    let vector = Vector::<Truncate>::point(1.0, 0.0, 2.0);
    assert_eq!(vector.length().to_bits(), 0x400f_1bbd);
    assert_eq!(Float::<Truncate>::new(5.0).sqrt().to_bits(), 0x400f_1bbc);
}
