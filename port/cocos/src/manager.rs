//! `CCActionManager`.

use std::hash::Hash;
use std::ops::IndexMut;

use hashlink::LinkedHashMap;

use crate::clock::Clock;
use crate::{Action, Node};

/// Names one run of an action, for [`Manager::cancel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActionId<K> {
    key: K,
    serial: u64,
}

/// `CCActionManager`. It knows a node by its key `K` in the game's own collection.
pub struct Manager<K = usize> {
    /// The scheduler's factor on every time step. It starts at 1.
    pub time_scale: f32,
    /// Only nodes that have actions, in the order that they got their first.
    entries: LinkedHashMap<K, Entry>,
    started: u64,
}

impl<K> Default for Manager<K> {
    fn default() -> Self {
        Self {
            time_scale: 1.0,
            entries: LinkedHashMap::new(),
            started: 0,
        }
    }
}

impl<K: Copy + Eq + Hash> Manager<K> {
    /// A manager with nothing to run.
    pub fn new() -> Self {
        Self::default()
    }

    /// `runAction`. The action starts at once, so it reads the node as it is now.
    pub fn run(&mut self, key: K, node: &Node, mut action: impl Action + 'static) -> ActionId<K> {
        action.start(node);
        self.started += 1;
        let serial = self.started;
        let running = Running {
            clock: Clock::new(action.duration()),
            action: Box::new(action),
            serial,
        };
        // `entry` would send a node that has actions to the back.
        match self.entries.get_mut(&key) {
            Some(entry) => entry.actions.push(running),
            None => _ = self.entries.insert(key, Entry::new(running)),
        }
        ActionId { key, serial }
    }

    /// `stopAction`. The action is dropped without its [`stop`](Action::stop), so a shaking node
    /// stays displaced. Nothing happens if it has already ended.
    pub fn cancel(&mut self, id: ActionId<K>) {
        if let Some(Entry { actions, .. }) = self.entries.get_mut(&id.key) {
            actions.retain(|running| running.serial != id.serial);
            if actions.is_empty() {
                self.cancel_all(id.key);
            }
        }
    }

    /// `stopAllActions`. Call it before removing a node from the collection.
    pub fn cancel_all(&mut self, key: K) {
        self.entries.remove(&key);
    }

    /// `pauseSchedulerAndActions`. The pause lasts only while the node has actions: it does nothing
    /// to a node without any, and cancelling them all forgets it.
    pub fn pause(&mut self, key: K) {
        self.overrule(key, Some(true));
    }

    /// `resumeSchedulerAndActions`. It lasts as a pause does, and works outside the scene too.
    pub fn resume(&mut self, key: K) {
        self.overrule(key, Some(false));
    }

    /// `onEnter`: the node joins the running scene, which ends a pause.
    pub fn enter(&mut self, key: K, node: &mut Node) {
        node.paused = false;
        self.overrule(key, None);
    }

    /// `onExit`: the node leaves the running scene. Its actions wait, and so do later ones.
    pub fn exit(&mut self, key: K, node: &mut Node) {
        node.paused = true;
        self.overrule(key, None);
    }

    fn overrule(&mut self, key: K, paused: Option<bool>) {
        if let Some(entry) = self.entries.get_mut(&key) {
            entry.paused = paused;
        }
    }

    /// `numberOfRunningActions`.
    pub fn running(&self, key: K) -> usize {
        (self.entries.get(&key)).map_or(0, |entry| entry.actions.len())
    }

    /// Runs one frame of `dt` seconds. `rand` is C's, from 0 to `i32::MAX`.
    ///
    /// # Panics
    ///
    /// If `nodes` lacks a node that has actions.
    pub fn step<N>(&mut self, dt: f32, nodes: &mut N, rand: &mut dyn FnMut() -> i32)
    where
        N: IndexMut<K, Output = Node> + ?Sized,
    {
        let dt = dt * self.time_scale;
        self.entries.retain_with_order(|&key, entry| {
            let (node, actions) = (&mut nodes[key], &mut entry.actions);
            if !entry.paused.unwrap_or(node.paused) {
                actions.retain_mut(|running| running.step(dt, node, rand));
            }
            !actions.is_empty()
        });
    }
}

/// What the manager knows of a node, for as long as the node has actions.
struct Entry {
    actions: Vec<Running>,
    /// What the last pause or resume said. Without one, the node's place in the scene decides.
    paused: Option<bool>,
}

impl Entry {
    fn new(first: Running) -> Self {
        Self {
            actions: vec![first],
            paused: None,
        }
    }
}

struct Running {
    action: Box<dyn Action>,
    serial: u64,
    clock: Clock,
}

impl Running {
    /// Returns whether the action goes on.
    fn step(&mut self, dt: f32, node: &mut Node, rand: &mut dyn FnMut() -> i32) -> bool {
        self.action.update(self.clock.advance(dt), node, rand);
        let done = self.clock.is_done();
        if done {
            self.action.stop(node);
        }
        !done
    }
}
