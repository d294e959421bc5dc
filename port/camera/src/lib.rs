//! The camera shake of .hack//Infection, ported bit for bit.
//!
//! [`Shake`] is the effect itself. [`FieldWorld`] adds the player, the wrapping map and the ways
//! a shake arrives. Both are generic over the float model.
//!
//! ```
//! use shakedown_camera::{Camera, Rand, Request, Shake, maths::Vector};
//! use shakedown_float::Console;
//!
//! let (mut shake, mut rand) = (Shake::<Console>::default(), Rand::default());
//! shake.start(Request { power: 2, cycle: 2, time: 20, dirc: 0 }, &mut rand);
//!
//! // Once a frame:
//! shake.absorb();
//! let shaken = shake.apply(Camera {
//!     eye: Vector::point(0.0, -900.0, 300.0),
//!     target: Vector::point(0.0, 0.0, 150.0),
//! });
//! assert_eq!(shaken.eye.z.to_f32().round(), 315.0);
//! ```
//!
//! The order of operations and of operands is the game's throughout. Rearranging a formula, even
//! `a * b` to `b * a`, changes its result.

#![forbid(unsafe_code)]

mod camera;
mod field;
mod map;
pub mod maths;
mod rand;
mod shake;

pub use camera::Camera;
pub use field::{FieldWorld, Note};
pub use map::Map;
pub use rand::Rand;
pub use shake::{Request, Shake, Slot};
