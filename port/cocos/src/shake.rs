//! `CCShake`.

use crate::{Action, Node, Point};

/// `CCShake`. The node shakes around (0, 0), wherever it was, and is put back at the end.
#[derive(Clone, Debug)]
pub struct Shake {
    duration: f32,
    strength: Point,
    home: Point,
}

impl Shake {
    /// Shakes for `duration` seconds, up to the given distance each way along each axis.
    pub fn new(duration: f32, strength_x: f32, strength_y: f32) -> Self {
        Self {
            duration,
            strength: Point::new(strength_x, strength_y),
            home: Point::default(),
        }
    }
}

impl Action for Shake {
    fn duration(&self) -> f32 {
        self.duration
    }

    fn start(&mut self, node: &Node) {
        self.home = node.position;
    }

    fn update(&mut self, _: f32, node: &mut Node, rand: &mut dyn FnMut() -> i32) {
        let mut between =
            |low: f32, high: f32| rand() as f32 / i32::MAX as f32 * (high - low) + low;
        let Point { x, y } = self.strength;
        node.position = Point::new(between(-x, x), between(-y, y));
    }

    fn stop(&mut self, node: &mut Node) {
        node.position = self.home;
    }
}
