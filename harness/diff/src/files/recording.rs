//! Recordings: scenarios with what the original observed, and none of its code.
//!
//! Each block is MessagePack: a [`Recording`], and then a [`Run`] for each scenario.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shakedown_machine::Model;

use super::container::{self, Block, Blocks, MAX_BLOCK};
use crate::play::Case;
use crate::side::{Changes, Layouts, Observed, Recorded};
use crate::values::{Account, Calls};
use crate::words::counted;
use crate::{Error, Event, Executable, Result, Scenario, Source};

const TOO_LARGE: &str = "a scenario is too large to record; use more runs of fewer frames";

/// What a recording holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// The name of its suite.
    pub suite: String,
    /// The executable that was recorded.
    pub executable: Executable,
    /// The float model that it ran under.
    pub float: Model,
    /// The seed of the first scenario.
    pub seed: u64,
    /// The number of scenarios.
    pub runs: u64,
    /// The number of frames in each.
    pub frames: usize,
    /// The effort of the search that followed them.
    #[serde(default)]
    pub search: u64,
    /// The number of scenarios that hold what it found.
    #[serde(default)]
    pub found: u64,
    /// What was taken out of the comparison, as in a report.
    #[serde(default)]
    pub waived: Vec<String>,
}

impl Recording {
    /// Verifies the file's checksum, and reads what it holds.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::start(path.as_ref())?.0)
    }

    /// `how` is the value of `SHAKEDOWN_RECORD` that mends it.
    pub(crate) fn out_of_date(path: &Path, cause: String, how: &str) -> Error {
        let remedy = format!("SHAKEDOWN_RECORD={how} records it again");
        Error::file(
            path,
            format!("the recording is out of date: {cause}; {remedy}"),
        )
    }

    fn start(path: &Path) -> Result<(Self, Blocks)> {
        let mut blocks = Blocks::open(path).map_err(|error| Error::file(path, error))?;
        Ok((unpack(path, blocks.next())?, blocks))
    }

    /// What the file holds, and its scenarios as a source.
    pub(crate) fn read<E: Event>(
        path: &Path,
    ) -> Result<(
        Self,
        impl Iterator<Item = impl FnOnce() -> Result<Case<E>> + Send> + Send,
    )> {
        let (recording, mut blocks) = Self::start(path)?;
        let (first, runs) = (recording.seed, recording.runs);
        let cases = (0..runs.saturating_add(recording.found)).map(move |number| {
            let block = blocks.next();
            move || {
                let run: Run<E> = unpack(path, block)?;
                let events = run.scenario.events().len();
                let recorded = Recorded::from_parts(run.layouts, run.changes, events)
                    .ok_or_else(|| Error::file(path, "its parts do not add up"))?;
                Ok(Case {
                    recorded: Some(recorded.with_effects(run.effects).with_opening(run.opening)),
                    source: (number < runs).then(|| Source::Seed(first.wrapping_add(number))),
                    ..Case::searched(run.scenario)
                })
            }
        });
        Ok((recording, cases))
    }
}

impl fmt::Display for Recording {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (runs, frames) = (
            counted(self.runs, "run"),
            counted(self.frames as u64, "frame"),
        );
        let (suite, seed, original) = (
            &self.suite,
            self.seed,
            self.executable.with_floats(self.float),
        );
        let found = match self.found {
            0 => String::new(),
            found => format!(" and {found} from search"),
        };
        write!(
            f,
            "{suite}: {runs} of {frames} from seed {seed}{found}, recorded from {original}"
        )
    }
}

/// One scenario.
#[derive(Serialize, Deserialize)]
#[serde(bound = "E: Event")]
struct Run<E> {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    opening: Option<E>,
    scenario: Scenario<E>,
    layouts: Layouts,
    changes: Changes,
    #[serde(default)]
    effects: Option<(Account, Calls)>,
}

/// One scenario as a block for a [`Recorder`].
pub(crate) fn pack<E: Event>(
    opening: Option<E>,
    scenario: Scenario<E>,
    observed: Observed,
    effects: Option<(Account, Calls)>,
) -> Result<Vec<u8>> {
    let (layouts, changes) = observed
        .into_parts()
        .ok_or_else(|| Error::invalid(TOO_LARGE))?;
    block(&Run {
        opening,
        scenario,
        layouts,
        changes,
        effects,
    })
}

fn block(value: &impl Serialize) -> Result<Vec<u8>> {
    // Fields go by name, so that reordering those of an event cannot change its meaning.
    let bytes = rmp_serde::to_vec_named(value).map_err(Error::invalid)?;
    if bytes.len() as u64 > MAX_BLOCK {
        return Err(Error::invalid(TOO_LARGE));
    }
    container::deflate(&bytes).map_err(Error::invalid)
}

fn unpack<T: DeserializeOwned>(path: &Path, block: io::Result<Block>) -> Result<T> {
    let bytes = block.and_then(Block::inflate);
    rmp_serde::from_slice(&bytes.map_err(|error| Error::file(path, error))?).map_err(|error| {
        let cause = format!("{error}; if the suite's events changed, record it again");
        Error::file(path, cause)
    })
}

/// Writes a recording.
pub(crate) struct Recorder {
    file: container::Writer,
    path: PathBuf,
}

impl Recorder {
    pub fn create(path: &Path, recording: &Recording) -> Result<Self> {
        let file = container::Writer::create(path).map_err(|error| Error::file(path, error))?;
        let mut recorder = Self {
            file,
            path: path.into(),
        };
        recorder.add(&block(recording)?)?;
        Ok(recorder)
    }

    /// Adds what [`pack`] gave.
    pub fn add(&mut self, block: &[u8]) -> Result {
        let written = self.file.write(block);
        written.map_err(|error| Error::file(&self.path, error))
    }

    pub fn finish(self) -> Result {
        let finished = self.file.finish();
        finished.map_err(|error| Error::file(&self.path, error))
    }
}
