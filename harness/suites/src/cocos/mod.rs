//! The suite `cocos`: Cocos2d-x actions, against a game's MIPS32 library.

mod action;
mod draw;
mod event;
mod names;
mod original;
mod port;
mod protocol;

pub use shakedown_cocos::Cosine;
use shakedown_diff::Protocol;
use shakedown_diff::prelude::*;

pub use self::action::{Action, Point};
pub use self::event::{Below, Cue, Event, NODES, REACH};
pub use self::original::Stage;
pub use self::port::{CocosPort, Replace};

/// The suite with the port in `shakedown-cocos`.
pub fn harness() -> Box<dyn Harness> {
    Box::new(Diff::new(Cocos, |_| CocosPort::default()))
}

/// The suite. It starts with its nodes unrotated at the origin, in the running scene, and the state
/// of `rand` at 1.
#[derive(Clone, Copy, Debug)]
pub struct Cocos;

impl Suite for Cocos {
    type Event = Event;
    type Guest = Stage;

    fn name(&self) -> &str {
        "cocos"
    }

    fn program(&self) -> Result<Program> {
        Ok(Program::from_bytes(
            "libactions.so",
            shakedown_fixtures::COCOS,
        )?)
    }

    fn set_up(&self, m: &mut Machine) -> Result<Self::Guest> {
        Stage::set_up(m)
    }

    fn ignore(&self, stage: &Stage) -> Vec<String> {
        stage.waivers()
    }

    fn opening(&self, stage: &Stage) -> Option<Event> {
        let cosine = stage.cosine;
        (cosine != Cosine::default()).then_some(Event::Library { cosine })
    }

    fn shrinks_freely(&self) -> bool {
        true
    }

    fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<Event>) {
        draw::generator()
    }

    fn apply(
        &self,
        stage: &mut Stage,
        m: &mut Machine,
        event: &Event,
        out: &mut Observations,
    ) -> Result {
        stage.apply(m, event, out)
    }

    fn validate(&self, scenario: &Scenario<Event>) -> Result<(), String> {
        for (frame, events) in scenario.frames().enumerate() {
            for (index, event) in events.iter().enumerate() {
                let located = |cause| format!("`frames[{frame}][{index}]`: {cause}");
                event.validate().map_err(located)?;
            }
        }
        if scenario.events().iter().all(|event| self.is_silent(event)) {
            return Err("there is no `step`, so nothing would be compared".into());
        }
        Ok(())
    }

    fn is_silent(&self, event: &Event) -> bool {
        !matches!(event, Event::Step { .. })
    }

    fn protocol(&self) -> &dyn Protocol<Event> {
        &protocol::WholeScenes
    }

    fn elf_variable(&self) -> &str {
        "SHAKEDOWN_COCOS_ELF"
    }
}
