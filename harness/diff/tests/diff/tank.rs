//! A suite for the guest's tank, and its port with a choice of bugs.

use serde::{Deserialize, Serialize};
use shakedown_diff::float::{Arithmetic, Float, with_model};
use shakedown_diff::prelude::*;

use crate::support::GUEST;

/// The guest's 1.1, which its compiler rounded towards zero.
pub const WARMTH: f32 = f32::from_bits(0x3f8c_cccc);

guest_struct! {
    #[derive(Default)]
    pub struct Tank {
        pub level: i32,
        pub heat: f32,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Fill { amount: i32 },
    Warm { factor: f32 },
    Drain,
    Peek(u32),
    Spin,
    Rest,
}

pub struct TankSuite;

impl Suite for TankSuite {
    type Event = Event;
    type Guest = ();

    fn name(&self) -> &str {
        "tank"
    }

    fn program(&self) -> Result<Program> {
        Ok(Program::open(GUEST)?)
    }

    fn set_up(&self, m: &mut Machine) -> Result {
        m.hook("beep", |_| Ok(()))?;
        Ok(m.hook("roll", |m| {
            m.set_result(13);
            Ok(())
        })?)
    }

    fn shrinks_freely(&self) -> bool {
        true
    }

    fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<Event>) {
        |random, _, events| {
            let (amount, factor) = (random.random_range(0..40), random.random_range(0.0..1.0));
            events.push(Event::Warm { factor });
            events.push(match random.random_bool(0.4) {
                true => Event::Fill { amount },
                false => Event::Drain,
            });
        }
    }

    fn apply(&self, _: &mut (), m: &mut Machine, event: &Event, out: &mut Observations) -> Result {
        match *event {
            Event::Fill { amount } => m.call("fill", args![amount]),
            Event::Warm { factor } => m.call("warm", args![factor]),
            Event::Drain => m.call("drain", &[]),
            Event::Peek(address) => m.call("peek", args![address]),
            Event::Spin => m.call("spin", &[]),
            Event::Rest => return Ok(()),
        }?;
        out.count("drains", (*event == Event::Drain).into());
        out.add("tank", m.get::<Tank>("tank")?);
        Ok(())
    }

    fn validate(&self, scenario: &Scenario<Event>) -> Result<(), String> {
        let is_flood = |event: &Event| matches!(event, Event::Fill { amount: 40.. });
        match scenario.events().iter().any(is_flood) {
            true => Err("an amount is below 40".into()),
            false => Ok(()),
        }
    }

    fn is_silent(&self, event: &Event) -> bool {
        *event == Event::Rest
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Bug {
    None,
    /// Ignores the limit of 200, which few short scenarios reach.
    NoLimit,
    /// Panics at that limit.
    Panics,
    /// Rolls twice in a drain.
    RollsTwice,
    /// Rolls before it beeps, and drains too much.
    RollsFirst,
    /// Computes with this model, whichever is asked for.
    Always(Model),
    /// Is wrong only under the console's floats.
    WarmsUnderConsole,
    /// Has plain floats, and no limit either.
    PlainWithNoLimit,
}

pub struct TankPort {
    tank: Tank,
    model: Model,
    bug: Bug,
}

fn warmed<A: Arithmetic>(heat: f32, factor: f32) -> f32 {
    let ps2 = Float::<A>::new;
    (ps2(factor) * ps2(heat) + ps2(WARMTH)).to_f32()
}

impl Port<Event> for TankPort {
    fn apply(&mut self, event: &Event, out: &mut Observations) -> Result {
        let (tank, bug) = (&mut self.tank, self.bug);
        match *event {
            Event::Fill { amount } => {
                tank.level += amount;
                assert!(
                    bug != Bug::Panics || tank.level <= 200,
                    "spilt {}",
                    tank.level
                );
                if !matches!(bug, Bug::NoLimit | Bug::PlainWithNoLimit) {
                    tank.level = tank.level.min(200);
                }
            }
            Event::Warm { factor } => {
                tank.heat = match (bug, self.model) {
                    (Bug::WarmsUnderConsole, Model::Console) => 9.0,
                    (_, model) => with_model!(model, A => warmed::<A>(tank.heat, factor)),
                }
            }
            Event::Drain => {
                let (calls, drained): (&[_], _) = match bug {
                    Bug::RollsTwice => (&["beep", "roll", "roll"], 26),
                    Bug::RollsFirst => (&["roll", "beep"], 14),
                    _ => (&["beep", "roll"], 13),
                };
                calls.iter().for_each(|&name| out.calls(name, 1));
                tank.level -= drained;
            }
            Event::Peek(_) | Event::Spin => {}
            Event::Rest => return Ok(()),
        }
        out.add("tank", *tank);
        Ok(())
    }
}

pub fn tank(bug: Bug) -> Diff<TankSuite> {
    Diff::new(TankSuite, move |asked| TankPort {
        tank: Tank::default(),
        model: match bug {
            Bug::Always(own) => own,
            Bug::PlainWithNoLimit => Model::Ieee,
            _ => asked,
        },
        bug,
    })
}
