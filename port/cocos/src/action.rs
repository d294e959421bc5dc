//! What every action can do.

use crate::node::Node;

/// A timed action (`CCActionInterval`). The [`Manager`](crate::Manager) keeps its clock.
pub trait Action: Send + Sync {
    /// Seconds from start to finish. As in the engine, 0 counts as `f32::EPSILON`.
    fn duration(&self) -> f32;

    /// Binds the action to a node. It may be started again later.
    fn start(&mut self, node: &Node);

    /// Shows the action at `t`, from 0 to 1. `rand` is C's, from 0 to `i32::MAX`.
    fn update(&mut self, t: f32, node: &mut Node, rand: &mut dyn FnMut() -> i32);

    /// Follows the last update, in the same frame. A cancelled action never gets it.
    fn stop(&mut self, _node: &mut Node) {}
}

impl<A: Action + ?Sized> Action for Box<A> {
    fn duration(&self) -> f32 {
        (**self).duration()
    }

    fn start(&mut self, node: &Node) {
        (**self).start(node);
    }

    fn update(&mut self, t: f32, node: &mut Node, rand: &mut dyn FnMut() -> i32) {
        (**self).update(t, node, rand);
    }

    fn stop(&mut self, node: &mut Node) {
        (**self).stop(node);
    }
}
