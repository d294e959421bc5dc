//! The commands: playing scenarios on two sides, and explaining what differed.

mod blame;
mod check;
mod comparison;
mod conclude;
mod diff;
mod explain;
mod other_floats;
mod record;
mod replay;
mod schedule;
mod search;
mod trace;
mod unrelated;

use std::io::{Read, Write};
use std::path::Path;

pub use self::check::ExternalPort;
pub use self::diff::Diff;
pub use self::trace::{TRACED_STEPS, trace_lines};
use crate::{Field, Options, Recording, Report, Result, Side, Source, Test, View};

/// Is shown a frame, an event's place in it, and every number observed after that event.
pub type ShowValues<'a> = dyn FnMut(usize, usize, &[Field]) + 'a;

/// A port that can be compared with a recording. That needs no executable.
pub trait Checker: Sync {
    /// Compares the port with a recording.
    fn check(&self, path: &Path, options: &Options) -> Result<Report>;

    /// Plays the [scenario](Report::source) of `report` again, past any difference, and shows
    /// the values. The options must be those that gave the report. Nothing is kept or saved.
    fn watch(&self, report: &Report, options: &Options, show: &mut ShowValues) -> Result;

    /// The event of each frame of that scenario, if its frames are calls that have nothing to do
    /// with each other. Otherwise none.
    fn unrelated_calls(&self, _: &Report, _: &Options) -> Result<Vec<serde_json::Value>> {
        Ok(Vec::new())
    }
}

/// A suite with its port. [`Diff`] implements it, and a front end that picks a suite by name holds
/// a `Box<dyn Harness>`.
pub trait Harness: Checker {
    /// The suite's name.
    fn name(&self) -> &str;

    /// The environment variable that points this suite's tests at another executable.
    fn elf_variable(&self) -> &str;

    /// Replays the regressions, and then compares random scenarios up to the first that fails.
    fn run(&self, options: &Options) -> Result<Report>;

    /// Compares one scenario, and keeps both sides' values in the report's `timeline`.
    fn replay(&self, source: &Source, view: View, options: &Options) -> Result<Report>;

    /// Saves random scenarios with the original's observations. It replaces only a recording of
    /// the same suite and executable, or with [`Options::replace`] any recording.
    fn record(&self, path: &Path, options: &Options) -> Result<Recording>;

    /// As [`check`](Checker::check), but refuses a recording of scenarios that the suite does not
    /// draw, or of another executable than the one at hand. With the executable at hand, the
    /// regressions are replayed first.
    fn check_current(&self, path: &Path, options: &Options) -> Result<Report>;

    /// Serves one side in the suite's protocol until `input` ends.
    fn probe(
        &self,
        side: Side,
        input: &mut dyn Read,
        output: &mut dyn Write,
        options: &Options,
    ) -> Result;

    /// The body of a `#[test]`: replays the files in `regressions/` if that folder exists, runs
    /// the default scenarios, and panics with the report unless all is equal.
    #[track_caller]
    fn test(&self) {
        self.test_with(Options::default());
    }

    /// As [`test`](Self::test), with other options. The environment overrides them.
    #[track_caller]
    fn test_with(&self, options: Options) {
        Test::in_cargo(options, None).assert_equal(self);
    }

    /// The body of a `#[test]` that checks the port against a recording. With
    /// `SHAKEDOWN_RECORD=1` it first records that file from the executable.
    #[track_caller]
    fn test_recording(&self, path: &str) {
        Test::in_cargo(Options::default(), Some(path.into())).assert_equal(self);
    }
}
