//! The commands, for a suite whose type is not known.

use std::io::{Read, Write};
use std::path::Path;

use crate::{Options, Recording, Report, Result, See, Side, Source, View, testing};

/// A suite with its port. [`Diff`](crate::Diff) implements it, and a front end that picks a suite
/// by name holds a `Box<dyn Harness>`.
pub trait Harness: Sync {
    /// The suite's name.
    fn name(&self) -> &str;

    /// The environment variable that points this suite's tests at another executable.
    fn elf_variable(&self) -> &str;

    /// Replays the regressions, and then compares random scenarios up to the first that fails.
    fn run(&self, options: &Options) -> Result<Report>;

    /// Compares one scenario, and keeps both sides' values in the report's `timeline`.
    fn replay(&self, source: &Source, view: View, options: &Options) -> Result<Report>;

    /// Plays the [scenario](Report::source) of `report` again, past any difference, and shows
    /// `see` the values. The options must be those that gave the report. Nothing is kept or saved.
    fn watch(&self, report: &Report, options: &Options, see: &mut See) -> Result;

    /// Saves random scenarios with the original's observations. Replaces only a recording.
    fn record(&self, path: &Path, options: &Options) -> Result<Recording>;

    /// Compares the port with a recording. No executable is needed.
    fn check(&self, path: &Path, options: &Options) -> Result<Report>;

    /// Serves one side in the suite's protocol until `input` ends.
    fn probe(
        &self,
        side: Side,
        input: &mut dyn Read,
        output: &mut dyn Write,
        options: &Options,
    ) -> Result;

    /// What [`test`](Self::test) does, for another test runner: runs, or replays, as `options`
    /// and the `SHAKEDOWN_` variables say.
    fn run_test(&self, options: Options) -> Result<Report> {
        testing::run(self, options)
    }

    /// What [`test_recording`](Self::test_recording) does, for another test runner.
    fn check_test(&self, path: &Path, options: Options) -> Result<Report> {
        testing::check(self, path, options)
    }

    /// The body of a `#[test]`: replays the files in `regressions/` if that folder exists, runs
    /// the default scenarios, and panics with the report unless all is equal.
    #[track_caller]
    fn test(&self) {
        self.test_with(Options::default());
    }

    /// As [`test`](Self::test), with other options. The environment overrides them.
    #[track_caller]
    fn test_with(&self, options: Options) {
        testing::assert_equal(self.run_test(testing::in_cargo(options)));
    }

    /// The body of a `#[test]` that checks the port against a recording. With
    /// `SHAKEDOWN_RECORD=1` it first records that file from the executable.
    #[track_caller]
    fn test_recording(&self, path: &str) {
        testing::assert_equal(
            self.check_test(path.as_ref(), testing::in_cargo(Options::default())),
        );
    }
}
