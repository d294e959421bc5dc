//! The port's sine leaves out cases of the library's that no angle needs. This tries every angle.

use shakedown_camera::maths::{cos, sin};
use shakedown_diff::prelude::*;
use shakedown_float::{Arithmetic, Console, Truncate};
use shakedown_suites::camera::CameraSuite;

fn every_angle<A: Arithmetic>(model: Model) -> Result {
    let mut m = Machine::new(&CameraSuite.program()?, model)?;
    for angle in i16::MIN..=i16::MAX {
        let radians = m.call("DEG2RAD__Fs", args![angle])?.float();
        for (name, port) in [("sinf", sin::<A>(angle)), ("cosf", cos(angle))] {
            let original = m.call(name, args![radians])?.float();
            assert_eq!(original.to_bits(), port.to_bits(), "{name} {angle} {model}");
        }
    }
    Ok(())
}

#[test]
fn every_angle_gives_the_original_bits() -> Result {
    every_angle::<Console>(Model::Console)?;
    every_angle::<Truncate>(Model::Truncate)
}
