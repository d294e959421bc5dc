//! The port's side.

use std::iter::successors;

use shakedown_camera::maths::Vector;
use shakedown_camera::{Camera, Rand, Request, Shake};
use shakedown_diff::prelude::*;
use shakedown_float::Arithmetic;

use super::{Event, Lanes, Point, View};

/// More calls of `rand` than this in one event go undeclared.
const MAX_DRAWS: usize = 64;

/// Our port, under the float model `A`.
#[derive(Clone, Copy, Debug)]
pub struct CameraPort<A> {
    /// The shake.
    pub shake: Shake<A>,
    /// The game's generator.
    pub rand: Rand,
}

impl<A: Arithmetic> Default for CameraPort<A> {
    fn default() -> Self {
        Self {
            shake: Shake::default(),
            rand: Rand::default(),
        }
    }
}

impl<A: Arithmetic> Port<Event> for CameraPort<A> {
    fn apply(&mut self, event: &Event, out: &mut Observations) -> Result {
        match *event {
            Event::Seed(state) => self.rand.state = state,
            Event::Shake(shake) => {
                let before = self.rand;
                self.shake.start(shake.into(), &mut self.rand);
                declare_draws(before, self.rand, out);
            }
            Event::Absorb => self.shake.absorb(),
            Event::Set(view) => observe_camera(self.shake.apply(view.into()), out),
            Event::State => {}
        }
        observe_state(&self.shake, self.rand, out);
        Ok(())
    }
}

/// A slot, with the fields that the protocol lists.
struct Slot {
    power: i8,
    cycle: u8,
    rot: bool,
    time: i16,
    dirc: i16,
}

observe!(Slot {
    power,
    cycle,
    rot,
    time,
    dirc
});

/// Adds what is compared after every event.
#[inline]
pub fn observe_state<A: Arithmetic>(shake: &Shake<A>, rand: Rand, out: &mut Observations) {
    let slots = shake.slots.map(|slot| Slot {
        power: slot.power,
        cycle: slot.cycle,
        rot: slot.rot,
        time: slot.time,
        dirc: slot.dirc,
    });
    let matrix: [F32; 16] = bytemuck::cast(shake.matrix.to_bits());
    out.add("sf", slots);
    out.add("force", F32(shake.force.to_bits()));
    out.add("cycle", shake.cycle);
    out.add("rotate", shake.rotate.map_or(-1, |index| index as i32));
    out.add("matrix", matrix);
    out.add("z", F32(shake.offset.to_bits()));
    out.add("osc", shake.oscillator);
    out.add("rand", rand.state);
}

/// Adds what is compared after `cameraSet`, ahead of the state.
#[inline]
pub fn observe_camera<A: Arithmetic>(camera: Camera<A>, out: &mut Observations) {
    out.add("eye", floats(camera.eye));
    out.add("target", floats(camera.target));
}

/// Declares the calls of `rand` that lead from one state to the other.
pub(crate) fn declare_draws(before: Rand, after: Rand, out: &mut Observations) {
    let states = successors(Some(before), |&(mut rand)| {
        rand.draw();
        Some(rand)
    });
    if let Some(draws) = states.take(MAX_DRAWS).position(|rand| rand == after) {
        out.calls("rand", draws);
    }
}

pub(crate) fn vector<A: Arithmetic>([x, y, z]: Point) -> Vector<A> {
    Vector::point(x.get(), y.get(), z.get())
}

pub(crate) fn floats<A: Arithmetic>(vector: Vector<A>) -> Lanes {
    vector.to_bits().map(F32)
}

impl<A: Arithmetic> From<View> for Camera<A> {
    fn from(view: View) -> Self {
        Self {
            eye: vector(view.eye),
            target: vector(view.target),
        }
    }
}

impl From<super::Shake> for Request {
    fn from(shake: super::Shake) -> Self {
        Self {
            power: shake.power,
            cycle: shake.cycle,
            time: shake.time,
            dirc: shake.dirc,
        }
    }
}
