//! The files that are saved: scenarios and recordings.

mod changes;
mod event_json;
mod recording;
mod saving;
mod scenario_file;
mod sealed;
mod text;

pub(crate) use event_json::{readable, shown};
pub use recording::Recording;
pub(crate) use recording::{Recorded, Recorder};
pub use saving::draft;
pub(crate) use saving::private_folder;
pub use scenario_file::ScenarioFile;
pub(crate) use text::{parse, read_text};
