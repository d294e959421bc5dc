//! Compares the builds of `guest/traps.c` through the public API.

mod consoles;
mod damage;
mod page;
mod projects;
mod settings;
mod traps;

use std::fs;
use std::path::{Path, PathBuf};

use shakedown_compare::{Compare, Divergence, Function, Report, Verdict};
use tempfile::TempDir;

fn guest(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/guest")
        .join(name)
}

/// A folder for one test's files.
struct Bench(TempDir);

impl Bench {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    fn copy(&self, from: &str, to: &str) -> PathBuf {
        self.write(to, fs::read(guest(from)).unwrap())
    }

    /// Each of the two is a file of the guest, or a whole path.
    fn files(&self, original: impl AsRef<Path>, rebuilt: impl AsRef<Path>) -> Compare {
        let [original, rebuilt] =
            [original.as_ref(), rebuilt.as_ref()].map(|it| guest("").join(it));
        Compare {
            folder: Some(self.path("kept")),
            search: 200,
            ..Compare::files(original, rebuilt)
        }
    }

    /// The verdict on one function of the wrong build, with these settings.
    fn decide(&self, name: &str, settings: &str) -> Function {
        let settings = Some(self.write("shakedown.toml", settings));
        let compare = Compare {
            settings,
            ..self.files("original.o", "wrong.o")
        };
        compare.function(name).run().unwrap().functions.remove(0)
    }
}

fn verdict(report: &Report, name: &str) -> Verdict {
    report.function(name).unwrap().finding.verdict
}

fn difference(function: &Function) -> &Divergence {
    function.finding.difference.as_ref().unwrap()
}

#[track_caller]
fn assert_has(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from: {text}");
    }
}
