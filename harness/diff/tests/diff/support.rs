//! What the tests share.

use std::fmt::{Debug, Display};
use std::path::PathBuf;
use std::time::Duration;

use shakedown_diff::prelude::*;
use shakedown_diff::{ClosureSuite, Report, Source, View};
use tempfile::TempDir;

pub const GUEST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/guest/guest.elf");

/// A folder that is deleted after the test.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// Saves a scenario of the tank, from its frames as JSON.
    pub fn scenario(&self, name: &str, frames: &str) -> PathBuf {
        self.write(name, scenario_text("tank", frames))
    }

    /// Options that shrink to the end, and save here.
    pub fn options(&self) -> Options {
        Options {
            save_in: self.path("saved"),
            // Enough for a busy machine.
            shrink: Some(Duration::from_secs(120)),
            ..Options::default()
        }
    }

    pub fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }
}

pub fn scenario_text(suite: &str, frames: &str) -> String {
    format!(r#"{{"version": 1, "suite": "{suite}", "float": "console", "frames": {frames}}}"#)
}

/// Options that neither search nor shrink, and so save nothing.
pub fn sized(runs: u64, frames: usize) -> Options {
    Options {
        runs,
        frames,
        search: 0,
        shrink: None,
        ..Options::default()
    }
}

pub fn replay_file(harness: &dyn Harness, path: impl Into<PathBuf>) -> Result<Report> {
    harness.replay(&Source::File(path.into()), View::default(), &sized(1, 1))
}

/// A suite whose events are amounts from 10 to 39, and which observes `level`.
pub fn filling() -> ClosureSuite<(), i32> {
    SuiteBuilder::new("filling", GUEST)
        .draw(|random| random.random_range(10..40))
        .original(|_, m, &amount, out| {
            m.call("fill", args![amount])?;
            out.add("level", m.get::<i32>("tank")?);
            Ok(())
        })
}

/// That suite, with a port that stops at `limit`. The original stops at 200.
pub fn filling_to(limit: i32) -> Diff<ClosureSuite<(), i32>> {
    filling().port(0, move |level, amount, out| {
        *level = limit.min(*level + amount);
        out.add("level", *level);
    })
}

#[track_caller]
pub fn assert_says(text: impl Display, expected: &str) {
    let text = text.to_string();
    assert!(text.contains(expected), "expected `{expected}` in:\n{text}");
}

/// Asserts that the result is an error of usage or input with `expected` in its message.
#[track_caller]
pub fn assert_refused(result: Result<impl Debug>, expected: &str) {
    let error = result.unwrap_err();
    assert_says(&error, expected);
    assert_eq!(error.exit_status(), 2, "{error}");
}

/// Options for effects that need a search, but only its first few scenarios.
pub fn brief() -> Options {
    Options {
        search: 1,
        ..sized(1, 10)
    }
}

#[track_caller]
pub fn assert_equal(test: &impl Harness) {
    let report = test.run(&brief()).unwrap();
    assert_eq!(report.status, Status::Equal, "{report}");
}

#[track_caller]
pub fn assert_withheld(test: &impl Harness, subject: &str) -> String {
    let report = test.run(&brief()).unwrap();
    let subjects = Vec::from_iter(report.reasons.iter().map(|it| &*it.subject));
    assert_eq!(
        (report.status, subjects),
        (Status::Inconclusive, vec![subject]),
        "{report}"
    );
    let ignore = vec![subject.into()];
    let waived = test.run(&Options { ignore, ..brief() }).unwrap();
    assert_eq!(waived.status, Status::Equal, "{waived}");
    report.to_string()
}
