//! A second suite, for what a probe request cannot say: several nodes, cancelling, pausing and
//! the time scale.

use serde::{Deserialize, Serialize};
use shakedown_camera::Rand;
use shakedown_cocos::{ActionId, Manager, Node};
use shakedown_diff::prelude::*;
use shakedown_suites::cocos::{Action, Cocos, Engine, GuestNode, Point, Scene};

const NODES: usize = 3;

#[derive(Clone, Serialize, Deserialize)]
pub enum Event {
    Run(usize, Action),
    /// Cancels the action with this many later ones on its node, even if it has ended.
    Cancel(usize, usize),
    /// Cancels a node's actions, and puts it back at the origin or leaves it.
    CancelAll(usize, bool),
    Pause(usize, bool),
    TimeScale(f32),
    Step(F32),
}

pub struct Stage;

impl Suite for Stage {
    type Event = Event;
    /// Each node comes with every action that it was given.
    type Guest = (Engine, Vec<(GuestNode, Vec<Ptr<()>>)>);

    fn name(&self) -> &str {
        "cocos-stage"
    }

    fn program(&self) -> Result<Program> {
        Cocos.program()
    }

    fn set_up(&self, m: &mut Machine) -> Result<Self::Guest> {
        let engine = Engine::start(m)?;
        // A game keeps a reference to an action that it may cancel, so no other gets its address.
        m.hook("_ZdlPv", |_| Ok(()))?;
        let nodes = (0..NODES).map(|_| Ok((GuestNode::create(m)?, Vec::new())));
        Ok((engine, nodes.collect::<Result<_>>()?))
    }

    fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<Event>) {
        let mut scene = None;
        move |random, _, events| {
            let scene = *scene.get_or_insert_with(|| Scene::draw(random));
            while random.random_ratio(1, 3) {
                let node = random.random_range(0..NODES);
                events.push(match random.random_range(0..16) {
                    0..8 => Event::Run(node, scene.action(random).0),
                    8..12 => Event::Cancel(node, random.random_range(0..3)),
                    12 => Event::CancelAll(node, random.random()),
                    13 => Event::TimeScale(random.random_range(0.0..3.0)),
                    _ => Event::Pause(node, random.random_ratio(1, 4)),
                });
            }
            events.push(Event::Step(scene.dt(random)));
        }
    }

    fn apply(
        &self,
        (engine, nodes): &mut Self::Guest,
        m: &mut Machine,
        event: &Event,
        out: &mut Observations,
    ) -> Result {
        match *event {
            Event::Run(key, ref action) => {
                let (node, actions) = &mut nodes[key];
                actions.push(engine.run(m, node, action)?);
            }
            Event::Cancel(key, later) => {
                let (node, actions) = &nodes[key];
                if let Some(&action) = actions.iter().nth_back(later) {
                    m.call("CCNode::stopAction", args![node.this, action])?;
                }
            }
            Event::CancelAll(key, home) => {
                engine.cancel_all(m, &nodes[key].0)?;
                if home {
                    nodes[key].0.place(m, Point::default(), F32::default())?;
                }
            }
            Event::Pause(key, paused) => {
                let verb = if paused { "pause" } else { "resume" };
                m.call(
                    &*format!("{verb}SchedulerAndActions"),
                    args![nodes[key].0.this],
                )?;
            }
            Event::TimeScale(scale) => {
                _ = m.call("setTimeScale", args![engine.scheduler, scale])?
            }
            Event::Step(dt) => engine.step(m, dt)?,
        }
        for (key, (node, _)) in nodes.iter().enumerate() {
            out.add(format!("position{key}"), m.sample(node.position)?);
            out.add(format!("rotation{key}"), m.sample(node.rotation_x)?);
            out.add(format!("running{key}"), engine.running(m, node)?);
        }
        Ok(())
    }

    fn elf_variable(&self) -> &str {
        Cocos.elf_variable()
    }
}

#[derive(Default)]
pub struct StagePort {
    manager: Manager,
    nodes: [Node; NODES],
    actions: [Vec<ActionId<usize>>; NODES],
    rand: Rand,
}

impl Port<Event> for StagePort {
    fn apply(&mut self, event: &Event, out: &mut Observations) -> Result {
        let Self {
            manager,
            nodes,
            actions,
            rand,
        } = self;
        match *event {
            Event::Run(key, ref action) => {
                actions[key].push(manager.run(key, &nodes[key], action.build(|_| None)));
            }
            Event::Cancel(key, later) => {
                if let Some(&action) = actions[key].iter().nth_back(later) {
                    manager.cancel(action);
                }
            }
            Event::CancelAll(key, home) => {
                manager.cancel_all(key);
                if home {
                    nodes[key] = Node {
                        paused: nodes[key].paused,
                        ..Node::default()
                    };
                }
            }
            Event::Pause(key, paused) => nodes[key].paused = paused,
            Event::TimeScale(scale) => manager.time_scale = scale,
            Event::Step(dt) => manager.step(dt.get(), nodes, &mut || rand.draw()),
        }
        for (key, node) in nodes.iter().enumerate() {
            out.add(format!("position{key}"), Point::from(node.position));
            out.add(format!("rotation{key}"), node.rotation_x);
            out.add(format!("running{key}"), manager.running(key));
        }
        Ok(())
    }
}
