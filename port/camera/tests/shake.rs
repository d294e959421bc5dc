//! The slot table and the game's quirks.

use shakedown_camera::maths::Vector;
use shakedown_camera::{Camera, Rand, Request, Slot};
use shakedown_float::{Console, SIGN};

type Shake = shakedown_camera::Shake<Console>;

fn start(shake: &mut Shake, [power, cycle, time, dirc]: [i32; 4]) -> Rand {
    let mut rand = Rand::default();
    shake.start(
        Request {
            power,
            cycle,
            time,
            dirc,
        },
        &mut rand,
    );
    rand
}

fn started(request: [i32; 4]) -> Shake {
    let mut shake = Shake::default();
    start(&mut shake, request);
    shake
}

fn run(shake: &mut Shake, frames: usize) {
    (0..frames).for_each(|_| shake.absorb());
}

#[test]
fn before_any_shake_slot_0_turns_and_the_offset_is_negative_zero() {
    let mut shake = Shake::default();
    run(&mut shake, 3);
    assert_eq!(shake.slots[0].dirc, 0x3000);
    assert_eq!((shake.offset.to_bits(), shake.oscillator), (SIGN, 0));
}

#[test]
fn a_request_replaces_joins_or_yields() {
    let mut shake = started([1, 0, 10, 0]);
    let before = shake.slots;
    assert_eq!(start(&mut shake, [0, 0, 9, 2]), Rand::default());
    assert_eq!(shake.slots, before);

    start(&mut shake, [1, 2, 10, 1]);
    start(&mut shake, [0, 0, 10, 0]);
    assert_eq!(
        shake.slots.map(|slot| slot.power),
        [1, 0, -1, -1, -1, -1, -1, -1]
    );
    assert_eq!((shake.slots[0].cycle, shake.slots[0].dirc), (2, 0x4000));
}

#[test]
fn a_full_table_drops_a_request_without_drawing() {
    let mut shake = Shake::default();
    (0..8).for_each(|index| _ = start(&mut shake, [1, 0, 30 - index, 0]));
    let before = shake.slots;
    assert_eq!(start(&mut shake, [2, 0, 5, 2]), Rand::default());
    assert_eq!(shake.slots, before);
}

#[test]
fn a_turning_slot_outlives_its_shake_and_dirc_3_inherits_it() {
    // The first number that newlib draws is 0x5851f42d.
    let mut shake = started([0, 0, 1, 2]);
    assert_eq!(shake.slots[0].dirc, 0x1000);
    run(&mut shake, 4);
    assert_eq!(shake.slots[0].power, Slot::FREE);
    start(&mut shake, [0, 0, 5, 3]);
    assert_eq!((shake.slots[0].dirc, shake.slots[0].rot), (0x5000, true));
}

#[test]
fn the_force_fades_only_once_the_slot_is_free_and_time_0_never_frees_it() {
    let (mut timed, mut endless) = (started([2, 2, 20, 0]), started([2, 2, 0, 0]));
    run(&mut timed, 19);
    assert_eq!(timed.force.to_f32(), 30.0);
    run(&mut timed, 10);
    assert_eq!((timed.force.to_bits(), timed.oscillator), (0, 0));
    run(&mut endless, 1001);
    assert_eq!(endless.force.to_f32(), 30.0);
}

#[test]
fn the_target_moves_twice_and_less_when_near() {
    let mut shake = started([1, 2, 20, 0]);
    shake.absorb();
    for (distance, lift) in [(1000.0, 20.0), (140.0, 15.0), (0.0, 10.0)] {
        let shaken = shake.apply(Camera {
            eye: Vector::point(0.0, 0.0, 0.0),
            target: Vector::point(0.0, distance, 0.0),
        });
        assert_eq!(
            [shaken.eye.z, shaken.target.z].map(|z| z.to_f32().round()),
            [10.0, lift]
        );
    }
}

#[test]
fn arguments_out_of_range_are_cut_to_their_fields() {
    let slot = started([0x1a, 0x1f, 0x1_8000, -7]).slots[0];
    assert_eq!(
        (slot.power, slot.cycle, slot.time, slot.dirc),
        (-6, 15, i16::MIN, 0)
    );

    let extremes = [i32::MIN, -2, -1, 0, 2, 3, 7, 0x1_0000, i32::MAX];
    for (power, other) in extremes.into_iter().flat_map(|a| extremes.map(|b| (a, b))) {
        let mut shake = started([power, other, other, other]);
        run(&mut shake, 3);
        assert!(shake.force.to_f32() <= 30.0);
    }
}
