//! The suite `cocos`: Cocos2d-x actions on one node, against an Android MIPS32 library.

mod draw;
mod engine;
mod event;
mod port;
mod protocol;

use shakedown_diff::Protocol;
use shakedown_diff::prelude::*;

pub use self::draw::Scene;
pub use self::engine::{Engine, GuestNode};
pub use self::event::{Action, Event, Point};
pub use self::port::{CocosPort, Replace};

/// The names of what both sides observe.
mod names {
    pub const POSITION: &str = "position";
    pub const ROTATION_X: &str = "rotation_x";
    pub const ROTATION_Y: &str = "rotation_y";
    pub const RUNNING: &str = "running";
    pub const RAND_STATE: &str = "rand_state";
}

/// The suite with the port in `shakedown-cocos`.
pub fn harness() -> Box<dyn Harness> {
    Box::new(Diff::new(Cocos, |_| CocosPort::default()))
}

/// The suite. It starts with an unrotated node at the origin, and the state of `rand` at 1.
#[derive(Clone, Copy, Debug)]
pub struct Cocos;

impl Suite for Cocos {
    type Event = Event;
    type Guest = (Engine, GuestNode);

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
        Ok((Engine::start(m)?, GuestNode::create(m)?))
    }

    fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<Event>) {
        draw::generator()
    }

    fn apply(
        &self,
        (engine, node): &mut Self::Guest,
        m: &mut Machine,
        event: &Event,
        out: &mut Observations,
    ) -> Result {
        match *event {
            Event::Scene {
                position,
                rotation,
                rand_state,
            } => {
                engine.cancel_all(m, node)?;
                node.place(m, position, rotation)?;
                m.write(engine.rand_state, rand_state)?;
                out.count("scenes", 1);
            }
            Event::Run(ref action) => {
                engine.run(m, node, action)?;
                out.count("actions", 1);
            }
            Event::Step { dt } => {
                engine.step(m, dt)?;
                let running = engine.running(m, node)?;
                out.add(names::POSITION, m.sample(node.position)?);
                out.add(names::ROTATION_X, m.sample(node.rotation_x)?);
                out.add(names::ROTATION_Y, m.sample(node.rotation_y)?);
                out.add(names::RUNNING, running);
                out.add(names::RAND_STATE, m.sample(engine.rand_state)?);
                out.count("busy_frames", (running > 0).into());
            }
        }
        Ok(())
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
