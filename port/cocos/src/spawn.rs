//! `CCSpawn`, and the sequence that it hides its shorter child in.

use crate::clock::{larger, stored};
use crate::{Action, Node};

/// `CCSpawn`: runs two actions side by side, for as long as the longer. The engine nests a list
/// of more from the left.
pub struct Spawn {
    duration: f32,
    children: [Child; 2],
}

impl Spawn {
    /// In each frame `first` acts before `second`.
    pub fn new(first: impl Action + 'static, second: impl Action + 'static) -> Self {
        let duration = larger(stored(first.duration()), stored(second.duration()));
        let actions: [Box<dyn Action>; 2] = [Box::new(first), Box::new(second)];
        Self {
            duration,
            children: actions.map(|action| Child::new(action, duration)),
        }
    }
}

impl Action for Spawn {
    fn duration(&self) -> f32 {
        self.duration
    }

    fn start(&mut self, node: &Node) {
        for child in &mut self.children {
            child.phase = Phase::Waiting;
            // A shorter child starts in its first update, so it sees what its sibling did there.
            if child.split.is_none() {
                child.start(node);
            }
        }
    }

    fn update(&mut self, t: f32, node: &mut Node, rand: &mut dyn FnMut() -> i32) {
        for child in &mut self.children {
            child.update(t, node, rand);
        }
    }

    fn stop(&mut self, node: &mut Node) {
        for child in &mut self.children {
            child.stop(node);
        }
    }
}

struct Child {
    action: Box<dyn Action>,
    /// The `t` at which a shorter child ends. The engine follows it with a `CCDelayTime`.
    split: Option<f32>,
    phase: Phase,
}

#[derive(PartialEq)]
enum Phase {
    Waiting,
    Running,
    Stopped,
}

impl Child {
    fn new(action: Box<dyn Action>, longest: f32) -> Self {
        let own = stored(action.duration());
        Self {
            action,
            // Rounding can leave the divisor a little off `longest`.
            split: (own < longest).then(|| own / stored(own + (longest - own))),
            phase: Phase::Waiting,
        }
    }

    /// Starts the action, unless it is running.
    fn start(&mut self, node: &Node) {
        if self.phase != Phase::Running {
            self.action.start(node);
            self.phase = Phase::Running;
        }
    }

    fn update(&mut self, t: f32, node: &mut Node, rand: &mut dyn FnMut() -> i32) {
        match self.split {
            None => self.action.update(t, node, rand),
            Some(split) if t < split => {
                // A child's clock stays at 0, so one of negative duration is done once started.
                if self.phase == Phase::Running && self.action.duration() < 0.0 {
                    return;
                }
                // When time runs backwards, a child that has stopped begins afresh.
                self.start(node);
                self.action.update(t / split, node, rand);
            }
            Some(_) if self.phase == Phase::Stopped => {}
            Some(_) => {
                self.start(node);
                self.action.update(1.0, node, rand);
                self.stop(node);
            }
        }
    }

    /// Stops the action, if it is running.
    fn stop(&mut self, node: &mut Node) {
        if self.phase == Phase::Running {
            self.action.stop(node);
            self.phase = Phase::Stopped;
        }
    }
}
