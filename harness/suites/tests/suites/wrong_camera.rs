//! Ports of the shake that are wrong on purpose.

use shakedown_camera::Camera;
use shakedown_camera::maths::atan2f;
use shakedown_diff::prelude::*;
use shakedown_float::{Arithmetic, Console, Flags, Float, Outcome, Truncate};
use shakedown_suites::camera::{
    CameraPort, CameraSuite, Event, Shake, observe_camera, observe_state,
};

use crate::scaled_target::ScaledTarget;
use crate::support::{Twist, Twisted, caught};

type Right = CameraPort<Console>;

pub fn twisted(twist: Twist<Right, Event>) -> Diff<CameraSuite> {
    Diff::new(CameraSuite, move |_| Twisted(Right::default(), twist))
}

/// `cameraSet` with another way to find the heading and the leverage.
fn set_with(
    port: &mut Right,
    event: &Event,
    out: &mut Observations,
    measure: fn(Camera<Console>) -> [Float<Console>; 2],
) -> Result {
    let Event::Set(view) = *event else {
        return port.apply(event, out);
    };
    let camera = Camera::from(view);
    let [heading, leverage] = measure(camera);
    let offset = port.shake.displacement(heading);
    let (eye, target) = (
        camera.eye + offset,
        camera.target + offset + offset * leverage,
    );
    observe_camera(Camera { eye, target }, out);
    observe_state(&port.shake, port.rand, out);
    Ok(())
}

#[test]
fn the_helpers_alone_change_nothing() {
    let right =
        twisted(|port, event, out| set_with(port, event, out, |it| [it.heading(), it.leverage()]));
    let report = right.run(&Options::default()).unwrap();
    assert_eq!(report.status, Status::Equal, "{report}");
}

#[test]
fn target_moved_only_by_the_scaled_part() {
    let diff = Diff::new(CameraSuite, |_| ScaledTarget::<Console>::default());
    caught(&diff, &["target"]);
}

#[test]
fn rotate_starting_at_minus_one() {
    let diff = Diff::new(CameraSuite, |_| {
        let mut port = Right::default();
        port.shake.rotate = None;
        port
    });
    caught(&diff, &["rotate"]);
}

#[test]
fn atan2f_for_atan2() {
    let diff = twisted(|port, event, out| {
        set_with(port, event, out, |camera| {
            let sight = camera.target - camera.eye;
            let heading = atan2f(sight.x, Float::new(-1.0) * sight.y);
            [heading, camera.leverage()]
        })
    });
    caught(&diff, &["eye", "target"]);
}

#[test]
fn hardware_root_for_sqrtf() {
    let diff = twisted(|port, event, out| {
        set_with(port, event, out, |camera| {
            let sight = camera.target - camera.eye;
            let (distance, far) = (sight.dot(sight).sqrt(), Float::new(280.0));
            let leverage = if distance < far {
                distance / far
            } else {
                Float::ONE
            };
            [camera.heading(), leverage]
        })
    });
    caught(&diff, &["target"]);
}

#[derive(Clone, Copy, Default)]
struct Ieee;

fn host(s: u32, t: u32, operation: fn(f32, f32) -> f32) -> Outcome {
    Outcome {
        bits: operation(f32::from_bits(s), f32::from_bits(t)).to_bits(),
        flags: Flags::NONE,
    }
}

impl Arithmetic for Ieee {
    fn add(s: u32, t: u32) -> Outcome {
        host(s, t, |s, t| s + t)
    }

    fn mul(s: u32, t: u32) -> Outcome {
        host(s, t, |s, t| s * t)
    }

    fn div(s: u32, t: u32) -> Outcome {
        host(s, t, |s, t| s / t)
    }

    fn sqrt(t: u32) -> Outcome {
        host(0, t, |_, t| t.abs().sqrt())
    }
}

const FLOATS: &[&str] = &["force", "matrix", "z", "eye", "target"];

#[test]
fn ieee_rounding() {
    let diff = Diff::new(CameraSuite, |_| CameraPort::<Ieee>::default());
    caught(&diff, FLOATS);
}

#[test]
fn truncating_where_the_console_does_not() {
    let diff = Diff::new(CameraSuite, |_| CameraPort::<Truncate>::default());
    caught(&diff, FLOATS);
}

#[test]
fn dirc_3_treated_as_0() {
    let diff = twisted(|port, event, out| match *event {
        Event::Shake(shake) if shake.dirc == 3 => {
            port.apply(&Event::Shake(Shake { dirc: 0, ..shake }), out)
        }
        _ => port.apply(event, out),
    });
    caught(&diff, &["sf"]);
}

#[test]
fn no_negative_zero_before_the_first_shake() {
    let diff = twisted(|port, event, out| {
        if *event != Event::Absorb {
            return port.apply(event, out);
        }
        port.shake.absorb();
        if port.shake.cycle == 0 {
            port.shake.offset = Float::ZERO;
        }
        port.apply(&Event::State, out)
    });
    caught(&diff, &["z"]);
}

#[test]
fn a_full_table_giving_up_its_last_slot() {
    let diff = twisted(|port, event, out| {
        if let Event::Shake(_) = event
            && port.shake.slots.iter().all(|slot| slot.power != -1)
        {
            port.shake.slots[7].power = -1;
        }
        port.apply(event, out)
    });
    caught(&diff, &["sf"]);
}

#[test]
fn time_0_expiring_like_time_1() {
    let diff = twisted(|port, event, out| {
        if *event == Event::Absorb {
            let unending = |slot: &&mut shakedown_camera::Slot| slot.power != -1 && slot.time == 0;
            let slots = port.shake.slots.iter_mut();
            slots.filter(unending).for_each(|slot| slot.time = 1);
        }
        port.apply(event, out)
    });
    caught(&diff, &["sf"]);
}
