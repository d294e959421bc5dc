//! The map wrap, the range test and the ways a shake arrives.

use shakedown_camera::maths::Vector;
use shakedown_camera::{Camera, FieldWorld, Map, Note, Rand, Request, Slot};
use shakedown_float::{Float, Truncate};

fn at(x: f32, y: f32) -> Vector<Truncate> {
    Vector::point(x, y, 0.0)
}

/// A town with the player and the eye at `x`, looking along +x.
fn town(x: f32) -> FieldWorld<Truncate> {
    let map = Map {
        min: [Float::new(-24000.0); 2],
        max: [Float::new(24000.0); 2],
    };
    FieldWorld {
        camera: Camera {
            eye: at(x, 0.0),
            target: at(x + 500.0, 0.0),
        },
        player: Some(at(x, 0.0)),
        ..FieldWorld::new(map)
    }
}

#[test]
fn the_camera_is_drawn_on_the_players_side_of_the_seam() {
    let mut world = town(23000.0);
    world.camera.target = at(-23500.0, 0.001);
    world.player = Some(at(23000.0, 20000.0));
    let target = world.camera_set().target;
    assert_eq!(target.x.to_f32(), 24500.0);
    assert_eq!(
        target.y.to_f32(),
        1.0 / 512.0,
        "the round trip loses low bits"
    );
}

#[test]
fn only_the_main_camera_shakes() {
    let mut world = town(0.0);
    world.camera_shake(
        Request {
            power: 2,
            cycle: 2,
            time: 9,
            dirc: 0,
        },
        &mut Rand::default(),
    );
    world.shake.absorb();
    assert_eq!(world.camera_set().eye.z.to_f32().round(), 15.0);
    world.camera_id = 2;
    assert_eq!(world.camera_set().eye.to_bits(), world.camera.eye.to_bits());
}

#[test]
fn the_cone_and_the_range_exclude_their_edges() {
    let world = town(0.0);
    for point in [at(100.0, 200.0), at(100.0, -200.0)] {
        let edge = world.bearing(point).abs();
        assert!(!world.in_cone(point, edge) && world.in_cone(point, edge + 1));
    }
    assert!(world.in_shake_range(at(100.0, 241.0)) && !world.in_shake_range(at(100.0, 242.0)));
    assert!(world.in_shake_range(at(1999.999, 0.0)) && !world.in_shake_range(at(2000.0, 0.0)));
}

#[test]
fn the_cone_wraps_and_the_distance_does_not() {
    let (world, across) = (town(23400.0), at(-23900.0, 0.0));
    assert!(world.in_cone(across, 100) && !world.in_shake_range(across));
}

#[test]
fn only_a_shake_note_in_range_with_a_valid_power_shakes() {
    for (event, parameter, x, power) in [
        (Note::SHAKE, 2, 100.0, 2),
        (Note::SHAKE, 3, 100.0, Slot::FREE),
        (Note::SHAKE, 2, -100.0, Slot::FREE),
        (0x8001, 2, 100.0, Slot::FREE),
    ] {
        let mut world = town(0.0);
        world.enemy_note(Note { event, parameter }, at(x, 0.0), &mut Rand::default());
        assert_eq!(world.shake.slots[0].power, power);
    }
}

#[test]
fn effects_are_tested_when_they_fire_and_start_after_the_frames_notes() {
    let (mut world, mut rand) = (town(0.0), Rand::default());
    let effect = |time| Request {
        power: 2,
        cycle: 2,
        time,
        dirc: 0,
    };
    world.effect(effect(10), at(100.0, 0.0));
    world.effect(effect(30), at(-100.0, 0.0));
    world.effect(effect(2), at(100.0, 0.0));
    world.enemy_note(
        Note {
            event: Note::SHAKE,
            parameter: 0,
        },
        at(100.0, 0.0),
        &mut rand,
    );
    world.camera.target = at(-500.0, 0.0);
    world.end_frame(&mut rand);
    assert_eq!(
        world.shake.slots.map(|slot| slot.time),
        [20, 10, 2, 0, 0, 0, 0, 0]
    );
    assert!(world.pending.is_empty());
}
