//! `ParabolaTo`.

use crate::maths::cos;
use crate::{Bezier, EaseInOut, Point};

#[expect(clippy::approx_constant, reason = "the original has only these digits")]
const ROUGH_PI: f64 = 3.14159;

/// `ParabolaTo`: a throw to `end`. The original defaults to `height` 0 and `angle` 60 degrees.
///
/// The curve is a cubic, and `start` only shapes it: the motion begins where the node is. The
/// control points rise with their absolute x, so the same throw arcs higher further right.
pub fn parabola_to(
    duration: f32,
    start: Point,
    end: Point,
    height: f32,
    angle: f32,
) -> EaseInOut<Bezier> {
    let radians = (f64::from(angle) * ROUGH_PI / 180.0) as f32;
    let slope = cos(radians.into());
    let control = |parts: f64| {
        let x = (f64::from(start.x) + f64::from(end.x - start.x) / parts) as f32;
        let y = f64::from(height + start.y) + slope * f64::from(x);
        Point::new(x, y as f32)
    };
    EaseInOut::new(Bezier::to(duration, control(4.0), control(2.0), end), 0.5)
}
