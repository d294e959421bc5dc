//! The ports of the built-in suites, for `shakedown.port`.

mod camera;
mod cocos;

pub use camera::{FieldWorld, Shake};
pub use cocos::{Action, ActionId, Manager, Node};
