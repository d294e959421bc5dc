//! `CCBezierBy` and `CCBezierTo`.

use crate::maths::powf;
use crate::{Action, Node, Point};

/// Moves along a cubic curve from wherever the node is at the start.
///
/// Actions stack: whatever else moves the node carries the curve along, end point and all.
#[derive(Clone, Debug)]
pub struct Bezier {
    duration: f32,
    points: [Point; 3],
    absolute: bool,
    offsets: [Point; 3],
    origin: Point,
    last: Point,
}

impl Bezier {
    /// `CCBezierBy`: the three points are offsets from the start.
    pub fn by(duration: f32, control_1: Point, control_2: Point, end: Point) -> Self {
        let points = [control_1, control_2, end];
        Self {
            duration,
            points,
            absolute: false,
            offsets: points,
            origin: Point::default(),
            last: Point::default(),
        }
    }

    /// `CCBezierTo`: the three points are positions.
    pub fn to(duration: f32, control_1: Point, control_2: Point, end: Point) -> Self {
        Self {
            absolute: true,
            ..Self::by(duration, control_1, control_2, end)
        }
    }
}

impl Action for Bezier {
    fn duration(&self) -> f32 {
        self.duration
    }

    fn start(&mut self, node: &Node) {
        (self.origin, self.last) = (node.position, node.position);
        if self.absolute {
            self.offsets = self.points.map(|point| point - node.position);
        }
    }

    fn update(&mut self, t: f32, node: &mut Node, _: &mut dyn FnMut() -> i32) {
        let [control_1, control_2, end] = self.offsets;
        let s = 1.0 - t;
        // The first term is the start's, and shows only when it is a NaN. A cube by `powf` rounds
        // once, not twice.
        let offset = powf(s, 3.0) * Point::default()
            + 3.0 * t * (s * s) * control_1
            + 3.0 * (t * t) * s * control_2
            + powf(t, 3.0) * end;
        self.origin = self.origin + (node.position - self.last);
        self.last = self.origin + offset;
        node.position = self.last;
    }
}
