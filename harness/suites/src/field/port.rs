//! The port's side.

use shakedown_camera::maths::{Axis, Matrix, atan2f, cos, sin, to_angle, to_radians};
use shakedown_camera::{FieldWorld, Map, Note, Rand};
use shakedown_diff::prelude::*;
use shakedown_float::{Arithmetic, Float};

use super::{Bounds, Event, Range};
use crate::camera::{declare_draws, floats, observe_camera, observe_state, vector};

/// Our port, under the float model `A`.
#[derive(Clone, Debug)]
pub struct FieldPort<A> {
    /// The shake and its surroundings.
    pub world: FieldWorld<A>,
    /// The battle's generator.
    pub rand: Rand,
}

impl<A: Arithmetic> Default for FieldPort<A> {
    fn default() -> Self {
        Self {
            world: FieldWorld::new(Bounds::TOWN.into()),
            rand: Rand::default(),
        }
    }
}

impl<A: Arithmetic> Port<Event> for FieldPort<A> {
    fn apply(&mut self, event: &Event, out: &mut Observations) -> Result {
        let Self { world, rand } = self;
        let before = *rand;
        let bits = |float: Float<A>| F32(float.to_bits());
        match *event {
            Event::Seed(state) => rand.state = state,
            Event::Shake(shake) => world.camera_shake(shake.into(), rand),
            Event::Absorb => world.shake.absorb(),
            Event::Set(view) => {
                world.camera = view.into();
                observe_camera(world.camera_set(), out);
            }
            Event::State => {}
            Event::Player(player) => world.player = player.map(vector),
            Event::Map(map) => world.map = map.into(),
            Event::Camera(id) => world.camera_id = id,
            Event::Note(note) => world.enemy_note(note.into(), vector(note.enemy), rand),
            Event::Effects(ref effects) => {
                for effect in effects {
                    world.effect(effect.shake.into(), vector(effect.position));
                }
                world.end_frame(rand);
            }
            Event::Rand => out.add("drawn", rand.draw()),
            Event::Range(range) => {
                let scene = FieldWorld::<A>::from(range);
                out.add("in_range", scene.in_shake_range(vector(range.point)));
            }
            Event::Convert(point) => {
                let (player, point) = (world.player.unwrap_or_default(), vector(point));
                out.add("relative", floats(world.map.to_player(player, point)));
                out.add("world", floats(world.map.to_world(player, point)));
            }
            Event::Sine(angle) => {
                out.add("sin", bits(sin(angle)));
                out.add("cos", bits(cos(angle)));
            }
            Event::Atan2f([y, x]) => {
                let radians = atan2f(Float::from_bits(y.0), Float::from_bits(x.0));
                out.add("radians", bits(radians));
                out.add("angle", to_angle(radians));
            }
            Event::Turn { angles, point } => {
                let [x, y, z] = angles.map(to_radians::<A>);
                let about = Matrix::rotation;
                let matrix = about(Axis::Z, z) * (about(Axis::Y, y) * about(Axis::X, x));
                out.add("turned", floats(matrix * vector(point)));
            }
        }
        if !matches!(event, Event::Seed(_)) {
            declare_draws(before, *rand, out);
        }
        observe_state(&world.shake, *rand, out);
        Ok(())
    }
}

impl<A: Arithmetic> From<Bounds> for Map<A> {
    fn from(bounds: Bounds) -> Self {
        let corner = |corner: [F32; 2]| corner.map(|float| Float::from_bits(float.0));
        Self {
            min: corner(bounds.min),
            max: corner(bounds.max),
        }
    }
}

impl<A: Arithmetic> From<Range> for FieldWorld<A> {
    fn from(range: Range) -> Self {
        Self {
            camera: range.view.into(),
            player: Some(vector(range.player)),
            ..Self::new(range.map.into())
        }
    }
}

impl From<super::Note> for Note {
    fn from(note: super::Note) -> Self {
        Self {
            event: note.event,
            parameter: note.parameter,
        }
    }
}
