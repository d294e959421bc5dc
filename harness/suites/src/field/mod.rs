//! The suite `field`: the shake of .hack//Infection with a player, the wrapping map, the range
//! test and the three ways a shake arrives.
//!
//! To test another port, join it to [`FieldSuite`] in a [`Diff`].

mod draw;
mod event;
mod guest;
mod places;
mod port;

use shakedown_diff::Protocol;
use shakedown_diff::prelude::*;
use shakedown_float::with_model;

pub use event::{Bounds, Effect, Event, Note, Range};
pub use guest::Guest;
pub use port::FieldPort;

use crate::game;
use crate::probe::ShakeProbe;

/// The suite with our port.
pub fn harness() -> Box<dyn Harness> {
    Box::new(Diff::new(FieldSuite, |model| -> Box<dyn Port<Event>> {
        with_model!(model, A => Box::new(FieldPort::<A>::default()))
    }))
}

/// The original's side, and the scenarios.
#[derive(Clone, Copy, Debug)]
pub struct FieldSuite;

impl Suite for FieldSuite {
    type Event = Event;
    type Guest = Guest;

    fn name(&self) -> &str {
        "field"
    }

    fn program(&self) -> Result<Program> {
        game::stand_in()
    }

    fn prepare(&self, program: Program) -> Result<Program> {
        game::with_overlay(program)
    }

    fn set_up(&self, machine: &mut Machine) -> Result<Guest> {
        Guest::new(machine)
    }

    fn ignore(&self, guest: &Guest) -> Vec<String> {
        let matrix = "turn_matrix # the suite's own, on its way from one call to the next";
        [guest.shake.waivers(), vec![matrix.into()]].concat()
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

    fn validate(&self, scenario: &Scenario<Event>) -> Result<(), String> {
        let mut has_player = false;
        for (frame, events) in scenario.frames().enumerate() {
            for event in events {
                match event {
                    Event::Player(player) => has_player = player.is_some(),
                    Event::Note(_) | Event::Effects(_) | Event::Convert(_) if !has_player => {
                        return Err(format!(
                            "frame {frame} has no player, but `note`, `effects` and `convert` \
                             need one"
                        ));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn protocol(&self) -> &dyn Protocol<Event> {
        &ShakeProbe
    }
}
