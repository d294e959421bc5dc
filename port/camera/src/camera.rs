//! Where a camera is and what it looks at.

use shakedown_float::{Arithmetic, Float};

use crate::maths::{Vector, atan2};

/// The two points that the game hands to `SetMatrix_PosTarget`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Camera<A> {
    /// The camera's position (`pos`).
    pub eye: Vector<A>,
    /// The point it looks at (`view`).
    pub target: Vector<A>,
}

impl<A: Arithmetic> Camera<A> {
    /// The direction of view about the z axis, in radians from -y.
    pub fn heading(&self) -> Float<A> {
        let sight = self.target - self.eye;
        // Not a negation: the console's product can be one bit short.
        atan2(sight.x, Float::new(-1.0) * sight.y)
    }

    /// The share of a shake that the target gets a second time: 1 from 280 units away, less nearer.
    pub fn leverage(&self) -> Float<A> {
        let (distance, far) = ((self.target - self.eye).length(), Float::new(280.0));
        if distance < far {
            distance / far
        } else {
            Float::ONE
        }
    }
}
