//! Differential runs, of the built-in suites and of those written in Python.

mod command;
mod event;
mod hang;
mod layout;
mod observations;
mod options;
mod report;
mod stop;
mod suite;

pub use command::{Command, recorded_suite, saved_suite};
pub use layout::Layout;
pub use observations::Observations;
pub use report::RawReport;

/// The deepest event or observation. A list that contains itself would overflow the stack.
const MAX_DEPTH: usize = 32;
