//! The original's side: the engine's classes, called in the guest.

mod engine;
mod factories;
mod node;
mod trials;

use std::collections::VecDeque;

use shakedown_diff::prelude::*;

use self::engine::Engine;
use self::node::GuestNode;
use super::{Action, Cosine, Cue, Event, NODES, Point, REACH, names};

/// The engine and its nodes, in a machine.
#[derive(Clone, Debug)]
pub struct Stage {
    engine: Engine,
    pub(super) cosine: Cosine,
    object_counter: Option<Ptr<u32>>,
    nodes: Vec<GuestNode>,
    /// Each node's last actions, newest first. They are retained, as a game retains an action that
    /// it may cancel.
    recent: [VecDeque<Ptr<()>>; NODES],
    /// Whether this scene has had a cue. Until then only the first node takes part.
    cued: bool,
}

impl Stage {
    pub(super) fn set_up(m: &mut Machine) -> Result<Self> {
        let engine = Engine::start(m)?;
        let nodes = (0..NODES).map(|_| GuestNode::create(m));
        let nodes = nodes.collect::<Result<Vec<_>>>()?;
        Ok(Self {
            cosine: engine.cosine(m, &nodes[0])?,
            object_counter: engine.object_counter(m, &nodes[0])?,
            engine,
            nodes,
            recent: Default::default(),
            cued: false,
        })
    }

    /// What the library does that the port does not model, and what was left out to start it.
    pub(super) fn waivers(&self) -> Vec<String> {
        let heap = "heap # the engine's objects, but for what is observed of the nodes";
        let counter = self.object_counter.map(|counter| {
            let [start, end] = [counter, counter.at(1)].map(Ptr::address);
            format!("{start:#x}..{end:#x} # the engine's count of objects")
        });
        let Engine {
            has_lrand48,
            cut_short,
            ..
        } = self.engine;
        let rand = has_lrand48
            .then(|| "calls of rand # it may be lrand48, whose state is compared".into());
        let constructors = (cut_short > 0)
            .then(|| format!("constructors # {cut_short} ended at an import that nothing serves"));
        [Some(heap.into()), counter, rand, constructors]
            .into_iter()
            .flatten()
            .collect()
    }

    pub(super) fn apply(
        &mut self,
        m: &mut Machine,
        event: &Event,
        out: &mut Observations,
    ) -> Result {
        match *event {
            Event::Library { cosine } if cosine != self.cosine => Err(Error::invalid(
                "`cosine` is not the one that this library's `ParabolaTo` takes",
            )),
            Event::Library { .. } => Ok(()),
            Event::Scene {
                position,
                rotation,
                rand_state,
            } => {
                out.count("scenes", 1);
                self.clear(m)?;
                self.nodes[0].place(m, position, rotation)?;
                Ok(m.write(self.engine.rand_state, rand_state)?)
            }
            Event::Run(ref action) => self.run(m, 0, action, out),
            Event::Cue(ref cue) => self.follow(m, cue, out),
            Event::Step { dt } => {
                self.engine.step(m, dt)?;
                self.observe(m, out)
            }
        }
    }

    /// Returns to the start state.
    fn clear(&mut self, m: &mut Machine) -> Result {
        let Self { engine, .. } = *self;
        for (node, recent) in self.nodes.iter().zip(&mut self.recent) {
            m.call(engine.methods.cancel_all, args![node.this])?;
            m.call(engine.methods.enter, args![node.this])?;
            node.place(m, Point::default(), F32::default())?;
            (recent.drain(..)).try_for_each(|action| engine.release(m, action))?;
        }
        self.cued = false;
        Ok(m.write(engine.time_scale, 1.0.into())?)
    }

    fn run(
        &mut self,
        m: &mut Machine,
        node: usize,
        action: &Action,
        out: &mut Observations,
    ) -> Result {
        out.count("actions", 1);
        let recent = &mut self.recent[node];
        recent.push_front(self.engine.run(m, &self.nodes[node], action)?);
        let mut out_of_reach = recent.drain(recent.len().min(REACH)..);
        out_of_reach.try_for_each(|action| self.engine.release(m, action))
    }

    fn follow(&mut self, m: &mut Machine, cue: &Cue, out: &mut Observations) -> Result {
        out.count("cues", 1);
        self.cued = true;
        let methods = self.engine.methods;
        let (node, method) = match *cue {
            Cue::Place {
                node,
                position,
                rotation,
            } => return self.nodes[node.get()].place(m, position, rotation),
            Cue::Run { node, ref action } => return self.run(m, node.get(), action, out),
            Cue::Cancel { node, later } => {
                let action = self.recent[node.get()].get(later.get());
                let node = &self.nodes[node.get()];
                return action.map_or(Ok(()), |&action| self.engine.cancel(m, node, action));
            }
            Cue::TimeScale { scale } => return Ok(m.write(self.engine.time_scale, scale)?),
            Cue::CancelAll { node } => (node, methods.cancel_all),
            Cue::Pause { node } => (node, methods.pause),
            Cue::Resume { node } => (node, methods.resume),
            Cue::Enter { node } => (node, methods.enter),
            Cue::Exit { node } => (node, methods.exit),
        };
        m.call(method, args![self.nodes[node.get()].this])?;
        Ok(())
    }

    fn observe(&self, m: &mut Machine, out: &mut Observations) -> Result {
        let mut busy = false;
        for (node, names) in self.nodes.iter().zip(names::of_nodes(self.cued)) {
            let running = m.call(self.engine.methods.running, args![node.this])?.int();
            out.add(names.position, m.sample(node.position)?);
            out.add(names.rotation_x, m.sample(node.rotation_x)?);
            out.add(names.rotation_y, m.sample(node.rotation_y)?);
            out.add(names.running, running);
            busy |= running > 0;
        }
        out.add(names::RAND_STATE, m.sample(self.engine.rand_state)?);
        out.count("busy_frames", busy.into());
        Ok(())
    }
}
