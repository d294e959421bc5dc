//! Ports of the field that are wrong on purpose.

use shakedown_camera::FieldWorld;
use shakedown_camera::maths::Vector;
use shakedown_diff::prelude::*;
use shakedown_float::{Console, Float};
use shakedown_suites::field::{Event, FieldPort, FieldSuite, Note};

use crate::support::{Twist, Twisted, caught};

type Right = FieldPort<Console>;
type World = FieldWorld<Console>;

const CONE: i16 = World::SHAKE_CONE;

fn twisted(twist: Twist<Right, Event>) -> Diff<FieldSuite> {
    Diff::new(FieldSuite, move |_| Twisted(Right::default(), twist))
}

/// Answers `range` events with another test.
fn range_with(
    port: &mut Right,
    event: &Event,
    out: &mut Observations,
    test: fn(&World, Vector<Console>) -> bool,
) -> Result {
    let Event::Range(range) = *event else {
        return port.apply(event, out);
    };
    let [x, y, z] = range.point.map(F32::get);
    out.add("in_range", test(&range.into(), Vector::point(x, y, z)));
    port.apply(&Event::State, out)
}

fn distance(world: &World, point: Vector<Console>) -> Float<Console> {
    (point - world.camera.eye).length()
}

#[test]
fn the_helpers_alone_change_nothing() {
    let right = twisted(|port, event, out| {
        range_with(port, event, out, |world, point| {
            world.in_cone(point, CONE) && distance(world, point) < World::SHAKE_RANGE
        })
    });
    let report = right.run(&Options::default()).unwrap();
    assert_eq!(report.status, Status::Equal, "{report}");
}

#[test]
fn either_edge_of_the_cone_included() {
    fn with_edge<const EDGE: i16>(
        port: &mut Right,
        event: &Event,
        out: &mut Observations,
    ) -> Result {
        range_with(port, event, out, |world, point| {
            (world.in_cone(point, CONE) || world.bearing(point) == EDGE)
                && distance(world, point) < World::SHAKE_RANGE
        })
    }
    caught(&twisted(with_edge::<CONE>), &["in_range"]);
    caught(&twisted(with_edge::<{ -CONE }>), &["in_range"]);
}

#[test]
fn the_edge_of_the_range_included() {
    let diff = twisted(|port, event, out| {
        range_with(port, event, out, |world, point| {
            world.in_cone(point, CONE) && distance(world, point) <= World::SHAKE_RANGE
        })
    });
    caught(&diff, &["in_range"]);
}

#[test]
fn the_distance_wrapped_like_the_cone() {
    let diff = twisted(|port, event, out| {
        range_with(port, event, out, |world, point| {
            let near = |point| world.map.to_player(world.player.unwrap(), point);
            world.in_cone(point, CONE)
                && (near(point) - near(world.camera.eye)).length() < World::SHAKE_RANGE
        })
    });
    caught(&diff, &["in_range"]);
}

#[test]
fn every_camera_shaking() {
    let diff = twisted(|port, event, out| {
        port.world.camera_id = World::MAIN_CAMERA;
        port.apply(event, out)
    });
    caught(&diff, &["eye", "target"]);
}

#[test]
fn every_map_a_town() {
    let diff = twisted(|port, event, out| match event {
        Event::Map(_) => port.apply(&Event::State, out),
        _ => port.apply(event, out),
    });
    caught(&diff, &["eye", "target", "relative", "world"]);
}

#[test]
fn effects_handed_over_newest_first() {
    let diff = twisted(|port, event, out| match event {
        Event::Effects(effects) => {
            let reversed = effects.iter().rev().copied().collect();
            port.apply(&Event::Effects(reversed), out)
        }
        _ => port.apply(event, out),
    });
    caught(&diff, &["sf"]);
}

#[test]
fn a_note_of_power_3_shaking() {
    let diff = twisted(|port, event, out| match *event {
        Event::Note(note) if note.parameter == 3 => {
            let capped = Note {
                parameter: 2,
                ..note
            };
            port.apply(&Event::Note(capped), out)
        }
        _ => port.apply(event, out),
    });
    caught(&diff, &["sf"]);
}

#[test]
fn a_direct_shake_drawing_from_its_own_generator() {
    let diff = twisted(|port, event, out| match *event {
        Event::Shake(shake) => {
            let mut copy = port.rand;
            port.world.camera_shake(shake.into(), &mut copy);
            port.apply(&Event::State, out)
        }
        _ => port.apply(event, out),
    });
    caught(&diff, &["rand"]);
}
