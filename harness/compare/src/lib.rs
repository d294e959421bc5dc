//! Finds out whether two builds of a function behave alike.
//!
//! ```no_run
//! use shakedown_compare::Compare;
//!
//! let report = Compare::files("GAME.ELF", "build/enemy.o").run()?;
//! assert!(report.passed(), "{report}");
//! # Ok::<(), shakedown_compare::Error>(())
//! ```
//!
//! Each layer uses only those above it here:
//!
//! | Folder | Job |
//! | --- | --- |
//! | `code`, `build` | Links the two builds and decodes their functions; infers arguments and results, and decides `identical` |
//! | `types` | Reads DWARF and C declarations |
//! | `trial` | Runs one input on both sides, and compares the effects |
//! | `search`, `report` | Chooses inputs, shrinks one that differs and gives the verdict; its text, JSON, page and baseline |
//! | `project` | Units, settings, the cache, and threads |

mod build;
mod code;
mod listing;
mod project;
mod report;
mod rules;
mod search;
mod text;
mod trial;
mod types;

use std::path::PathBuf;

pub use shakedown_diff::{Cancel, Error, Progress, Result, Status};
pub use shakedown_machine::Model;
pub use shakedown_program::Files;

pub use crate::report::{
    Coverage, Covered, Divergence, Effect, Finding, Function, Report, Value, Verdict,
};

/// The effort that the search spends on a function unless it is told otherwise.
pub const DEFAULT_SEARCH: u64 = 1000;

/// What is compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Builds {
    /// Two files, each an executable, an object or an archive.
    Files {
        /// The game's own code.
        original: PathBuf,
        /// What was compiled from the decompiled source.
        rebuilt: PathBuf,
    },
    /// An `objdiff.json`, or the folder that has one.
    Project(PathBuf),
}

impl Builds {
    /// The name of a project's file.
    pub const PROJECT_FILE: &str = "objdiff.json";
}

/// A comparison and its options. The project's folder is that of its `objdiff.json`, or else the
/// current one.
#[derive(Clone)]
pub struct Compare {
    /// The two builds.
    pub builds: Builds,
    /// With none, every function that both builds have.
    pub functions: Vec<String>,
    /// The original's symbol files, overlays and RAM dump.
    pub files: Files,
    /// In place of `shakedown.toml` in the project's folder.
    pub settings: Option<PathBuf>,
    /// C declarations, in place of the project's `ctx.c`.
    pub context: Option<PathBuf>,
    /// An earlier report. What it lists does not fail this one.
    pub baseline: Option<PathBuf>,
    /// A saved input, which is tried first on its function.
    pub replay: Option<PathBuf>,
    /// For the cache and saved inputs, in place of `.shakedown` in the project's folder.
    pub folder: Option<PathBuf>,
    /// Whether findings are taken from the cache and kept there.
    pub uses_cache: bool,
    /// Whether the report keeps the disassembly that [`Report::write_page`] shows.
    pub has_listings: bool,
    /// How PS2 code computes with floats.
    pub model: Model,
    /// The effort for each function, in thousands of instructions or so.
    pub search: u64,
    /// Another seed gives other inputs.
    pub seed: u64,
    /// The number of threads, or 0 for one on each core.
    pub jobs: usize,
    /// Told how many functions are done, and of about how many.
    pub progress: Option<Progress>,
    /// Raising it ends the run with [`Error::Interrupted`].
    pub cancel: Cancel,
}

impl Compare {
    /// Compares the functions of two files.
    pub fn files(original: impl Into<PathBuf>, rebuilt: impl Into<PathBuf>) -> Self {
        Self::new(Builds::Files {
            original: original.into(),
            rebuilt: rebuilt.into(),
        })
    }

    /// Compares the units of an `objdiff.json`.
    pub fn project(path: impl Into<PathBuf>) -> Self {
        Self::new(Builds::Project(path.into()))
    }

    fn new(builds: Builds) -> Self {
        Self {
            builds,
            functions: vec![],
            files: Files::default(),
            settings: None,
            context: None,
            baseline: None,
            replay: None,
            folder: None,
            uses_cache: true,
            has_listings: false,
            model: Model::default(),
            search: DEFAULT_SEARCH,
            seed: 0,
            jobs: 0,
            progress: None,
            cancel: Cancel::default(),
        }
    }

    /// Adds a function to compare, in place of all of them.
    pub fn function(mut self, name: impl Into<String>) -> Self {
        self.functions.push(name.into());
        self
    }

    /// Gives each function its verdict.
    pub fn run(&self) -> Result<Report> {
        project::run(self)
    }
}
