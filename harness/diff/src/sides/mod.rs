//! The two sides of a comparison.

mod original;
mod panic;
mod port;

pub(crate) use original::{Emulated, Original};
pub(crate) use panic::catch;
pub(crate) use port::{Local, MakePort, PortSide};
