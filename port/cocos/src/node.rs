//! What actions act on.

use std::ops::{Add, Mul, Sub};

/// `CCPoint`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// To the right.
    pub x: f32,
    /// Upward.
    pub y: f32,
}

impl Point {
    /// The point with these coordinates.
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<Point> for f32 {
    type Output = Point;

    fn mul(self, point: Point) -> Point {
        Point::new(self * point.x, self * point.y)
    }
}

/// The part of `CCNode` that these actions touch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Node {
    /// Where the node is.
    pub position: Point,
    /// The X rotation in degrees. It does not wrap at 360.
    pub rotation_x: f32,
    /// The Y rotation. The node is skewed when the two differ.
    pub rotation_y: f32,
    /// Whether it is outside the running scene, where its actions wait.
    /// [`Manager::pause`](crate::Manager::pause) and `resume` overrule this.
    pub paused: bool,
}

impl Node {
    /// A running node with both rotations equal.
    pub const fn new(position: Point, rotation: f32) -> Self {
        Self {
            position,
            rotation_x: rotation,
            rotation_y: rotation,
            paused: false,
        }
    }
}
