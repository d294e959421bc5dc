//! `CCRotateBy`.

use crate::{Action, Node};

/// `CCRotateBy`. It overwrites the rotation, so two at once do not add up.
#[derive(Clone, Debug)]
pub struct RotateBy {
    duration: f32,
    angle: f32,
    from: [f32; 2],
}

impl RotateBy {
    /// Turns by `angle` degrees in `duration` seconds.
    pub fn new(duration: f32, angle: f32) -> Self {
        Self {
            duration,
            angle,
            from: [0.0; 2],
        }
    }
}

impl Action for RotateBy {
    fn duration(&self) -> f32 {
        self.duration
    }

    fn start(&mut self, node: &Node) {
        self.from = [node.rotation_x, node.rotation_y];
    }

    fn update(&mut self, t: f32, node: &mut Node, _: &mut dyn FnMut() -> i32) {
        [node.rotation_x, node.rotation_y] = self.from.map(|from| from + self.angle * t);
    }
}
