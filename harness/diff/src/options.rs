//! What to run, and how.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakedown_machine::{Machine, Model};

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
    /// The number of threads, or `None` for one per core. The calling thread is the first.
    pub jobs: Option<usize>,
    /// The part of the scenarios to run here.
    pub shard: Shard,
    /// The float model, or `None` for that of the file being read, and else the console's.
    pub float: Option<Model>,
    /// An executable in place of the suite's own.
    pub elf: Option<PathBuf>,
    /// Symbol files for the executable.
    pub symbols: Vec<PathBuf>,
    /// A shell command that serves the port, in place of the one in this process.
    pub port_cmd: Option<String>,
    /// How long that command may take over one reply.
    pub port_timeout: Duration,
    /// How long shrinking may take, or `None` for no shrinking.
    pub shrink: Option<Duration>,
    /// The folder for shrunk scenarios, by default `shakedown-UID` among the temporary files.
    /// No file in it is ever replaced.
    pub save_in: PathBuf,
    /// A folder of scenario files, subfolders included. A run replays those of its suite first.
    pub regressions: Option<PathBuf>,
    /// The command that runs the calling test. With it, a report's replay commands set
    /// environment variables for that test; without it, they call `shakedown replay`.
    pub test_command: Option<String>,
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
            jobs: None,
            shard: Shard::WHOLE,
            float: None,
            elf: None,
            symbols: Vec::new(),
            port_cmd: None,
            port_timeout: Duration::from_secs(10),
            shrink: Some(Duration::from_secs(5)),
            save_in: crate::files::private_folder(),
            regressions: None,
            test_command: None,
            cancel: Cancel::default(),
            progress: None,
        }
    }
}

impl Options {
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
        machine.on_poll(move || match cancel.is_raised() {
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

/// Where a scenario comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// The suite's generator, with this seed.
    Seed(u64),
    /// A scenario file.
    File(PathBuf),
}

impl Source {
    /// The seed and the file, as a report has them.
    pub(crate) fn split(self) -> (Option<u64>, Option<PathBuf>) {
        match self {
            Self::Seed(seed) => (Some(seed), None),
            Self::File(file) => (None, Some(file)),
        }
    }
}

/// A decimal or `0x` number is a seed, and anything else a file.
impl From<&str> for Source {
    fn from(text: &str) -> Self {
        shakedown_program::parse_number(text).map_or_else(|| Self::File(text.into()), Self::Seed)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Seed(seed) => write!(f, "{seed}"),
            Self::File(path) => write!(f, "{}", path.display()),
        }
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

impl View {
    /// The most frames that are shown at once, since every value in them is held in memory.
    fn most_frames(self) -> usize {
        match self.trace {
            Trace::Instructions => 2_000,
            Trace::Off | Trace::Calls => 20_000,
        }
    }

    /// `frame`, if a scenario of `frames` is too long to show whole.
    pub(crate) fn needed(frames: usize, frame: usize) -> Option<usize> {
        (frames > Self::default().most_frames()).then_some(frame)
    }

    pub(crate) fn validate(self, frames: usize) -> Result {
        let most = self.most_frames();
        let fault = match self.frame {
            Some(frame) if frame >= frames => {
                format!("there is no frame {frame}: the last is {}", frames - 1)
            }
            None if frames > most => format!(
                "{frames} frames are too many to show, since the limit is {most}: name one frame, and all are still compared"
            ),
            _ => return Ok(()),
        };
        Err(Error::Invalid(fault))
    }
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

/// One of the two things compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The emulated executable.
    Original,
    /// The code under test.
    Port,
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Original => "original",
            Self::Port => "port",
        })
    }
}
