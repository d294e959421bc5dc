//! `CCEaseInOut`.

use crate::maths::powf;
use crate::{Action, Node};

/// `CCEaseInOut`: bends another action's time.
#[derive(Clone, Debug)]
pub struct EaseInOut<A> {
    inner: A,
    rate: f32,
}

impl<A: Action> EaseInOut<A> {
    /// A rate above 1 is slow at both ends, and one below 1 is slow in the middle.
    pub fn new(inner: A, rate: f32) -> Self {
        Self { inner, rate }
    }
}

impl<A: Action> Action for EaseInOut<A> {
    fn duration(&self) -> f32 {
        self.inner.duration()
    }

    fn start(&mut self, node: &Node) {
        self.inner.start(node);
    }

    fn update(&mut self, t: f32, node: &mut Node, rand: &mut dyn FnMut() -> i32) {
        let u = t * 2.0;
        let eased = if u < 1.0 {
            0.5 * powf(u, self.rate)
        } else {
            1.0 - 0.5 * powf(2.0 - u, self.rate)
        };
        self.inner.update(eased, node, rand);
    }

    fn stop(&mut self, node: &mut Node) {
        self.inner.stop(node);
    }
}
