//! What a command found, as data. Every type here round-trips through serde.

mod coverage;
mod failure;
mod failure_text;
mod merge;
mod reason;
mod text;
mod timeline;
mod timeline_text;
pub mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};
use shakedown_machine::{Model, Platform, Program};

pub use coverage::{FunctionReport, Reached};
pub use failure::{Divergence, Field, FloatHint, HookedCalls, LastWriter, Shrunk, SideFault, Site};
pub use reason::Reason;
pub(crate) use timeline::TimelineWriter;
pub use timeline::{Frame, Step, Timeline};

use crate::{Result, Shard, Source, files};

/// A scenario of more frames is too long to read whole.
const LONG: usize = 20_000;

/// The outcome of a run, a replay or a check.
///
/// `{}` prints it for people. `{:+}` adds a row for each function that was entered, and `{:#}` also
/// every instruction that was never reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use = "only the status tells whether the sides were equal"]
pub struct Report {
    /// The verdict.
    pub status: Status,
    /// The name of the suite.
    pub suite: String,
    /// The original.
    pub executable: Executable,
    /// A digest of the names that it was run with, which tells shards of unlike runs apart.
    #[serde(default)]
    pub symbols: String,
    /// The float model that it ran under.
    pub float: Model,
    /// What identifies the port, if it ran in this process.
    #[serde(default)]
    pub port: Option<String>,
    /// The command that served the port, if it ran in another process.
    pub port_cmd: Option<String>,
    /// The seed of the first scenario, unless a file was replayed.
    pub seed: Option<u64>,
    /// The scenario file, if one was replayed.
    #[serde(serialize_with = "path_as_text")]
    pub file: Option<PathBuf>,
    /// The recording, if the port was checked against one.
    #[serde(serialize_with = "path_as_text")]
    pub recording: Option<PathBuf>,
    /// The scenarios compared, the failing one included.
    pub runs: u64,
    /// The frames in which something was compared, in all.
    pub frames: u64,
    /// The numbers compared, in all.
    pub values: u64,
    /// What the search compared besides.
    #[serde(default)]
    pub searched: SearchCount,
    /// The regression files that were replayed first, and found equal.
    pub regressions: u64,
    /// The regression files that were passed over, counted by the suite that they name.
    pub other_suites: BTreeMap<String, u64>,
    /// What was asked for, unless this is a replay.
    pub plan: Option<Plan>,
    /// The observations that the port's protocol does not carry.
    pub not_compared: Vec<String>,
    /// What the suite and the options ignore, and the hooks that the options gave.
    #[serde(default)]
    pub waived: Vec<String>,
    /// The hooked functions that the original called, and whose calls were not compared.
    #[serde(default)]
    pub stubs: BTreeSet<String>,
    /// The unobserved variables that the original read in the search, and that were zero each time.
    #[serde(default)]
    pub unset: BTreeSet<String>,
    /// Why the run did not earn "equal", if the status is [`Status::Inconclusive`].
    #[serde(default)]
    pub reasons: Vec<Reason>,
    /// The line that waives those reasons, once a front end has [named it](Self::name_waiver).
    #[serde(default)]
    pub waiver: Option<String>,
    /// What the suite counted.
    pub stats: BTreeMap<String, u64>,
    /// The first difference, if the status is [`Status::Diverged`].
    pub divergence: Option<Divergence>,
    /// The fault, if the status is [`Status::Fault`].
    pub fault: Option<SideFault>,
    /// Each function that the original entered, in address order.
    pub coverage: Vec<FunctionReport>,
    /// In a replay, the frames with both sides' values. They go on past the first difference.
    #[serde(default, skip_serializing_if = "Timeline::is_empty")]
    pub timeline: Timeline,
}

impl Report {
    /// Reads a report that was saved as JSON.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        files::parse(path.as_ref(), &files::read_text(path.as_ref())?)
    }

    /// The scenario that failed, or else the first one.
    pub fn source(&self) -> Option<Source> {
        let own = (self.seed, &self.file);
        let (seed, file) = self.site().map_or(own, |site| (site.seed, &site.file));
        seed.map(Source::Seed).or(file.clone().map(Source::File))
    }

    /// Fills in the commands that show a failure again. `command` is given the scenario and, if
    /// that is too long to read whole, the frame to show.
    pub fn name_replays(&mut self, mut command: impl FnMut(&Source, Option<usize>) -> String) {
        let (source, planned) = (self.source(), self.plan.map_or(0, |plan| plan.frames));
        let divergence = self.divergence.as_mut().map(|it| &mut it.site);
        let site = divergence.or(self.fault.as_mut().map(|it| &mut it.site));
        let Some((site, source)) = site.zip(source) else {
            return;
        };
        let only = |frame: usize, frames: usize| (frames.max(frame) > LONG).then_some(frame);
        site.replay = command(&source, only(site.frame, planned));
        if let Some(shrunk) = &mut site.shrunk {
            let frame = only(shrunk.frames - 1, 0);
            shrunk.replay = (shrunk.file.clone()).map(|file| command(&Source::File(file), frame));
        }
    }

    /// Where the divergence or the fault was.
    pub fn site(&self) -> Option<&Site> {
        let divergence = self.divergence.as_ref().map(|divergence| &divergence.site);
        divergence.or(self.fault.as_ref().map(|fault| &fault.site))
    }
}

/// JSON holds only text, and a path need not be any.
fn path_as_text<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_deref()
        .map(Path::to_string_lossy)
        .serialize(serializer)
}

/// The verdict of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Every scenario was played to its end, something was compared, and nothing differed.
    Equal,
    /// Nothing differed, but the run did not earn "equal". The report has the [`Reason`]s.
    Inconclusive,
    /// A value differed.
    Diverged,
    /// The guest faulted, or the port died.
    Fault,
    /// The work was cancelled before anything differed.
    Interrupted,
    /// Nothing was compared.
    Empty,
}

impl Status {
    /// The exit status of a command with this verdict.
    pub fn exit_status(self) -> u8 {
        match self {
            Self::Equal => 0,
            Self::Diverged => 1,
            Self::Empty => 2,
            Self::Fault => 3,
            Self::Inconclusive => 4,
            Self::Interrupted => 130,
        }
    }
}

/// The scenarios that were asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// The first seed of the whole run.
    pub seed: u64,
    /// The number of scenarios, in all shards together.
    pub runs: u64,
    /// The number of frames in each.
    pub frames: usize,
    /// The effort of the search that follows them.
    #[serde(default)]
    pub search: u64,
    /// The part of them that the report is about.
    pub shard: Shard,
}

/// How much a search compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SearchCount {
    /// Its scenarios, most of which are a few frames long.
    pub scenarios: u64,
    /// Their frames in which something was compared.
    pub frames: u64,
}

impl SearchCount {
    pub(crate) fn add(&mut self, next: Self) {
        self.scenarios += next.scenarios;
        self.frames += next.frames;
    }
}

/// Which executable was the original.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Executable {
    /// Its path or name. A recording keeps no folder.
    pub name: String,
    /// Its SHA-256 in hex, which covers its overlay too.
    pub sha256: String,
    /// Whether its CPU has IEEE floats, to which no float model applies.
    pub ieee: bool,
    /// `PS2`, `PS1`, `N64` or `MIPS32`. Older files do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub console: Option<String>,
}

impl Executable {
    /// The same, without the folders in its name.
    pub(crate) fn without_folder(self) -> Self {
        let name = Path::new(&self.name).file_name().unwrap_or_default();
        let name = name.to_string_lossy().into();
        Self { name, ..self }
    }

    /// The executable and the floats that it has under `model`, in words.
    pub(crate) fn with_floats(&self, model: Model) -> String {
        let floats = if self.ieee { "IEEE" } else { model.name() };
        match self.console.as_deref() {
            // Of the other two, the floats say which it is.
            Some(console @ ("PS1" | "N64")) => format!("{self}, on the {console}"),
            _ => format!("{self}, {floats} floats"),
        }
    }
}

impl From<&Program> for Executable {
    fn from(program: &Program) -> Self {
        Self {
            name: program.name().into(),
            sha256: program.sha256().into(),
            ieee: !Platform::of(program.console()).has_float_models(),
            console: Some(program.console().to_string()),
        }
    }
}

impl fmt::Display for Executable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} (sha256 {:.12})", self.name, self.sha256)
    }
}
