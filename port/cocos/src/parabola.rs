//! `ParabolaTo`.

use crate::maths::{cos, cosf};
use crate::{Bezier, EaseInOut, Point};

#[expect(clippy::approx_constant, reason = "the original has only these digits")]
const ROUGH_PI: f64 = 3.14159;

/// What a toolchain made of the `cos` that `ParabolaTo` calls on a `float`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cosine {
    /// `cos`, with the product and the sum after it in doubles, as a plain C `math.h` has it.
    #[default]
    Double,
    /// `cosf`, with the rest in floats, as the C++ overloads in g++ 12's `math.h` have it.
    Float,
}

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
    parabola_to_with(Cosine::default(), duration, start, end, height, angle)
}

/// [`parabola_to`] with either cosine. The two differ in the last bits of the height.
pub fn parabola_to_with(
    cosine: Cosine,
    duration: f32,
    start: Point,
    end: Point,
    height: f32,
    angle: f32,
) -> EaseInOut<Bezier> {
    let radians = (f64::from(angle) * ROUGH_PI / 180.0) as f32;
    let base = height + start.y;
    let control = |parts: f64| {
        let x = (f64::from(start.x) + f64::from(end.x - start.x) / parts) as f32;
        let y = match cosine {
            Cosine::Double => (f64::from(base) + cos(radians.into()) * f64::from(x)) as f32,
            Cosine::Float => base + cosf(radians) * x,
        };
        Point::new(x, y)
    };
    EaseInOut::new(Bezier::to(duration, control(4.0), control(2.0), end), 0.5)
}
