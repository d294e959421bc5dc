//! The files that are saved: scenarios and recordings.

mod container;
mod draft;
mod recording;
mod regressions;
mod saving;
mod scenario_file;
mod text;

pub(crate) use self::regressions::Regressions;
pub use draft::Draft;
pub use recording::Recording;
pub(crate) use recording::{Recorder, pack};
pub(crate) use saving::private_folder;
pub use scenario_file::ScenarioFile;
pub(crate) use text::{parse, read_text};
