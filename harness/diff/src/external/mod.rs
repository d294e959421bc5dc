//! Ports in another process, and serving a side to another process.

mod guard;
mod process;
mod protocol;
mod serve;

pub use protocol::{JsonLines, Protocol, Replies};
pub use serve::Served;
pub(crate) use serve::serve;

/// The longest request or reply, in bytes. One reply may hold a whole scenario.
const MAX_LINE: usize = 64 << 20;
