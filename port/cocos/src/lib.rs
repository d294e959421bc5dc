//! Cocos2d-x 2.2.6 actions, with the community's `CCShake` and `ParabolaTo`, ported bit for bit.
//!
//! The game owns its [`Node`]s and its random numbers. A [`Manager`] runs [`Action`]s on them.
//!
//! ```
//! use shakedown_cocos::{Manager, Node, Point, RotateBy, Spawn, parabola_to};
//!
//! let (start, end) = (Point::new(50.0, 50.0), Point::new(450.0, 50.0));
//! let mut nodes = [Node::new(start, 0.0)];
//! let throw = Spawn::new(RotateBy::new(1.0, 360.0), parabola_to(1.0, start, end, 100.0, 60.0));
//!
//! let mut manager = Manager::new();
//! manager.run(0, &nodes[0], throw);
//! while manager.running(0) > 0 {
//!     manager.step(1.0 / 60.0, &mut nodes, &mut || 0);
//! }
//! assert_eq!((nodes[0].position, nodes[0].rotation_x), (end, 360.0));
//! ```

#![forbid(unsafe_code)]

mod action;
mod bezier;
mod clock;
mod ease;
mod manager;
mod node;
mod parabola;
mod rotate;
mod shake;
mod spawn;

pub use action::Action;
pub use bezier::Bezier;
pub use ease::EaseInOut;
pub use manager::{ActionId, Manager};
pub use node::{Node, Point};
pub use parabola::{Cosine, parabola_to, parabola_to_with};
pub use rotate::RotateBy;
pub use shake::Shake;
pub use spawn::Spawn;

/// The correctly rounded `powf`, `cos` and `cosf` that the actions use.
pub mod maths {
    pub use pxfm::{f_cos as cos, f_cosf as cosf, f_powf as powf};
}
