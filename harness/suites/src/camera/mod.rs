//! The suite `camera`: `cameraShake`, `cameraShockAbsorber` and `cameraSet` of .hack//Infection.
//!
//! To test another port, join it to [`CameraSuite`] in a [`Diff`].

pub(crate) mod draw;
mod event;
mod guest;
mod port;

use shakedown_diff::Protocol;
use shakedown_diff::prelude::*;
use shakedown_float::with_model;

pub use event::{Event, Point, Shake, View};
pub use guest::Guest;
pub(crate) use guest::{GuestCamera, Lanes, lanes};
pub use port::{CameraPort, observe_camera, observe_state};
pub(crate) use port::{declare_draws, floats, vector};

use crate::game;
use crate::probe::ShakeProbe;

/// The suite with our port.
pub fn harness() -> Box<dyn Harness> {
    Box::new(Diff::new(CameraSuite, |model| -> Box<dyn Port<Event>> {
        with_model!(model, A => Box::new(CameraPort::<A>::default()))
    }))
}

/// The original's side, and the scenarios.
#[derive(Clone, Copy, Debug)]
pub struct CameraSuite;

impl Suite for CameraSuite {
    type Event = Event;
    type Guest = Guest;

    fn name(&self) -> &str {
        "camera"
    }

    fn program(&self) -> Result<Program> {
        game::stand_in()
    }

    fn prepare(&self, program: Program) -> Result<Program> {
        game::with_any_overlay(program)
    }

    fn set_up(&self, machine: &mut Machine) -> Result<Guest> {
        Guest::new(machine)
    }

    fn ignore(&self, guest: &Guest) -> Vec<String> {
        guest.waivers()
    }

    fn shrinks_freely(&self) -> bool {
        true
    }

    fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<Event>) {
        draw::generator()
    }

    fn apply(
        &self,
        guest: &mut Guest,
        machine: &mut Machine,
        event: &Event,
        out: &mut Observations,
    ) -> Result {
        guest.apply(machine, event, out)
    }

    fn protocol(&self) -> &dyn Protocol<Event> {
        &ShakeProbe
    }
}
