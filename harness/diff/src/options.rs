//! What to run, and how.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakedown_hooks::Request;
use shakedown_machine::{Console, Machine, Model};
use shakedown_program::Files;

use crate::{Error, Result};

/// The most frames that one scenario may have. A scenario is held in memory whole.
pub const MAX_FRAMES: usize = 1_000_000;

/// The settings of every command. Each uses those that apply to it.
#[derive(Clone)]
pub struct Options {
    /// The seed of the first scenario. Scenario `i` has `seed + i`.
    pub seed: u64,
    /// The number of scenarios, in all shards together.
    pub runs: u64,
    /// The number of frames in each scenario.
    pub frames: usize,
    /// The effort of the search that follows them, in percent of the usual. 0 turns it off.
    pub search: u64,
    /// The number of threads, or `None` for one per core. The calling thread is the first.
    pub jobs: Option<usize>,
    /// The part of the scenarios to run here.
    pub shard: Shard,
    /// The float model, or `None` for that of the file being read, and else the console's.
    pub float: Option<Model>,
    /// An executable in place of the suite's own.
    pub elf: Option<PathBuf>,
    /// The console that it is for, if not the one that it suggests.
    pub console: Option<Console>,
    /// Symbol files for the executable.
    pub symbols: Vec<PathBuf>,
    /// Overlays to load, each by its name or path.
    pub overlays: Vec<String>,
    /// Shared libraries whose symbols serve the executable's imports.
    pub libraries: Vec<PathBuf>,
    /// A save state or a dump of RAM to start from.
    pub ram: Option<PathBuf>,
    /// Guest functions to replace, each parsed from `WHERE=KIND`.
    pub hooks: Vec<Request>,
    /// What to waive besides the suite's own list. See [`Suite::ignore`](crate::Suite::ignore).
    pub ignore: Vec<String>,
    /// A shell command that serves the port, in place of the one in this process.
    pub port_cmd: Option<String>,
    /// How long a port may take over one event.
    pub port_timeout: Duration,
    /// How long shrinking may take, or `None` for no shrinking.
    pub shrink: Option<Duration>,
    /// The folder for shrunk scenarios, by default `shakedown-UID` among the temporary files.
    /// No file in it is ever replaced.
    pub save_in: PathBuf,
    /// A folder of scenario files, subfolders included. A run replays those of its suite first.
    pub regressions: Option<PathBuf>,
    /// Whether `record` may replace a recording of another suite or another executable.
    pub replace: bool,
    /// Stops the work. The report then tells what was compared so far.
    pub cancel: Cancel,
    /// Called on the calling thread, after each scenario of that thread.
    pub progress: Option<Progress>,
}

/// Is told the number of scenarios done, and the number planned.
pub type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 0,
            runs: 12,
            frames: 400,
            search: Self::SEARCH,
            jobs: None,
            shard: Shard::WHOLE,
            float: None,
            elf: None,
            console: None,
            symbols: Vec::new(),
            overlays: Vec::new(),
            libraries: Vec::new(),
            ram: None,
            hooks: Vec::new(),
            ignore: Vec::new(),
            port_cmd: None,
            port_timeout: Duration::from_secs(10),
            shrink: Some(Duration::from_secs(5)),
            save_in: crate::files::private_folder(),
            regressions: None,
            replace: false,
            cancel: Cancel::default(),
            progress: None,
        }
    }
}

impl Options {
    /// The usual effort of a search.
    pub(crate) const SEARCH: u64 = 100;

    pub(crate) fn validate(&self) -> Result {
        let fault = if self.runs == 0 || self.frames == 0 {
            "nothing would be compared: runs and frames must be at least 1".into()
        } else if self.frames > MAX_FRAMES {
            format!(
                "{} frames are too many: a scenario has at most {MAX_FRAMES}",
                self.frames
            )
        } else if self.jobs == Some(0) {
            "jobs must be at least 1".into()
        } else {
            return Ok(());
        };
        Err(Error::Invalid(fault))
    }

    /// What is added to the executable.
    pub(crate) fn files(&self) -> Files {
        Files {
            console: self.console,
            symbols: self.symbols.clone(),
            overlays: self.overlays.clone(),
            libraries: self.libraries.clone(),
            ram: self.ram.clone(),
        }
    }

    /// The float model, given that of the file being read.
    pub(crate) fn model(&self, file: Option<Model>) -> Model {
        self.float.or(file).unwrap_or_default()
    }

    pub(crate) fn tell_progress(&self, done: u64, planned: u64) {
        if let Some(progress) = &self.progress {
            progress(done, planned);
        }
    }
}

/// A flag that stops the work when raised, from any thread. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(pub Arc<AtomicBool>);

impl Cancel {
    /// Asks the work to stop.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the work should stop.
    #[inline]
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Makes a long call on `machine` end with [`Error::Interrupted`] once this is raised.
    pub fn watch(&self, machine: &mut Machine) {
        let cancel = self.clone();
        machine.driver().on_poll(move || match cancel.is_raised() {
            true => Err(shakedown_machine::Error::hook(Error::Interrupted)),
            false => Ok(()),
        });
    }
}

/// Part `K` of `N` of a run's seeds, written `K/N` with `K` from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    part: u64,
    parts: u64,
}

impl Shard {
    /// All of the seeds.
    pub const WHOLE: Self = Self { part: 1, parts: 1 };

    /// Part `part` of `parts`, counting from 1.
    pub fn new(part: u64, parts: u64) -> Result<Self> {
        if (1..=parts).contains(&part) {
            Ok(Self { part, parts })
        } else {
            Err(Error::invalid(format!(
                "there is no shard {part}/{parts}: K runs from 1 to N"
            )))
        }
    }

    /// Whether it is the shard that does what follows the seeds. It always has one of them.
    pub(crate) fn is_last(self) -> bool {
        self.part == self.parts
    }

    /// The numbers of this shard's scenarios, out of `runs`.
    pub fn range(self, runs: u64) -> std::ops::Range<u64> {
        let edge =
            |part: u64| (u128::from(runs) * u128::from(part) / u128::from(self.parts)) as u64;
        edge(self.part - 1)..edge(self.part)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| shakedown_program::parse_number(text.trim());
        match text
            .split_once('/')
            .and_then(|(part, parts)| number(part).zip(number(parts)))
        {
            Some((part, parts)) => Self::new(part, parts),
            None => Err(Error::invalid(format!(
                "`{text}` is not a shard: write K/N, as in 2/8"
            ))),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.part, self.parts)
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

/// What a replay shows.
#[derive(Clone, Copy, Debug, Default)]
pub struct View {
    /// The one frame to show, or `None` for all. The whole scenario is compared either way.
    pub frame: Option<usize>,
    /// How much of the guest's work to show in those frames.
    pub trace: Trace,
}

/// How much of the guest's work a replay shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trace {
    /// None.
    #[default]
    Off,
    /// Its calls, hooked ones included.
    Calls,
    /// Its calls, and every instruction with its results.
    Instructions,
}
