//! The files that are saved: scenarios and recordings.

mod event_json;
mod recording;
mod scenario_file;
mod sealed;

pub(crate) use event_json::{readable, shown};
pub use recording::Recording;
pub(crate) use recording::{Recorded, Recorder};
pub use scenario_file::ScenarioFile;
