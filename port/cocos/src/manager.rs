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
    lists: LinkedHashMap<K, Vec<Running>>,
    started: u64,
}

impl<K> Default for Manager<K> {
    fn default() -> Self {
        Self {
            time_scale: 1.0,
            lists: LinkedHashMap::new(),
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
        match self.lists.get_mut(&key) {
            Some(list) => list.push(running),
            None => _ = self.lists.insert(key, vec![running]),
        }
        ActionId { key, serial }
    }

    /// `stopAction`. The action is dropped without its [`stop`](Action::stop), so a shaking node
    /// stays displaced. Nothing happens if it has already ended.
    pub fn cancel(&mut self, id: ActionId<K>) {
        if let Some(list) = self.lists.get_mut(&id.key) {
            list.retain(|running| running.serial != id.serial);
            if list.is_empty() {
                self.cancel_all(id.key);
            }
        }
    }

    /// `stopAllActions`. Call it before removing a node from the collection.
    pub fn cancel_all(&mut self, key: K) {
        self.lists.remove(&key);
    }

    /// `numberOfRunningActions`.
    pub fn running(&self, key: K) -> usize {
        self.lists.get(&key).map_or(0, Vec::len)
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
        self.lists.retain_with_order(|&key, list| {
            let node = &mut nodes[key];
            if !node.paused {
                list.retain_mut(|running| running.step(dt, node, rand));
            }
            !list.is_empty()
        });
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
