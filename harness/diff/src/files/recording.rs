//! Recordings: scenarios with what the original observed, and none of its code.
//!
//! The stream is MessagePack: a [`Recording`], and then a [`Run`] for each scenario.

use std::fmt;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shakedown_machine::Model;

use super::changes::Changes;
use super::sealed;
use crate::sides::Original;
use crate::values::Entry;
use crate::words::counted;
use crate::{Error, Event, Executable, Observations, Result, Scenario, Shape};

/// The most bytes that one scenario may take once it is decompressed.
const MAX_RUN_BYTES: u64 = 1 << 30;
/// The most numbers that the layouts of one scenario may have together.
const MAX_NUMBERS: usize = 1 << 26;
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
}

impl Recording {
    /// Verifies the file's checksum, and reads what it holds.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Recorded::open(path.as_ref())?.0)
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
        write!(
            f,
            "{suite}: {runs} of {frames} from seed {seed}, recorded from {original}"
        )
    }
}

/// One scenario.
#[derive(Serialize, Deserialize)]
#[serde(bound = "E: Event")]
struct Run<E> {
    scenario: Scenario<E>,
    /// Each distinct list of observations: name, shape and, for a list, length.
    layouts: Vec<Vec<(String, Shape, Option<usize>)>>,
    changes: Changes,
}

/// Writes a recording.
pub(crate) struct Recorder {
    file: sealed::Writer,
    path: PathBuf,
}

impl Recorder {
    pub fn create(path: &Path, recording: &Recording) -> Result<Self> {
        let file = sealed::Writer::create(path).map_err(|error| Error::file(path, error))?;
        let mut recorder = Self {
            file,
            path: path.into(),
        };
        recorder.write(recording)?;
        Ok(recorder)
    }

    /// Plays `scenario` on the original and saves it. Returns whether it observed any number.
    /// An error of the original goes through `failed`, with its frame.
    pub fn add<E: Event>(
        &mut self,
        original: &mut impl Original<E>,
        scenario: Scenario<E>,
        failed: impl Fn(usize, Error) -> Error,
    ) -> Result<bool> {
        let mut seen: Vec<(Vec<Entry>, Vec<u64>)> = Vec::new();
        let mut changes = Changes::default();
        original.restart();
        for (frame, events) in scenario.frames().enumerate() {
            for event in events {
                original
                    .apply(event)
                    .map_err(|error| failed(frame, error))?;
                let (entries, bits) = (original.observed().entries(), original.observed().bits());
                let layout = seen
                    .iter()
                    .position(|(known, _)| known == entries)
                    .unwrap_or_else(|| {
                        seen.push((entries.to_vec(), vec![0; bits.len()]));
                        seen.len() - 1
                    });
                changes.push(layout, &mut seen[layout].1, bits);
            }
        }
        let describe = |entry: &Entry| (entry.name.to_string(), entry.item(), entry.length);
        let layouts = seen
            .iter()
            .map(|(entries, _)| entries.iter().map(describe).collect())
            .collect();
        let numbers: usize = seen.iter().map(|(_, bits)| bits.len()).sum();
        if numbers > MAX_NUMBERS {
            return Err(Error::file(&self.path, TOO_LARGE));
        }
        self.write(&Run {
            scenario,
            layouts,
            changes,
        })?;
        Ok(numbers > 0)
    }

    pub fn finish(self) -> Result {
        self.file
            .finish()
            .map_err(|error| Error::file(&self.path, error))
    }

    fn write(&mut self, value: &impl Serialize) -> Result {
        // Fields go by name, so that reordering those of an event cannot change its meaning.
        let bytes =
            rmp_serde::to_vec_named(value).map_err(|error| Error::file(&self.path, error))?;
        if bytes.len() as u64 > MAX_RUN_BYTES {
            return Err(Error::file(&self.path, TOO_LARGE));
        }
        let written = self.file.stream.write_all(&bytes);
        written.map_err(|error| Error::file(&self.path, error))
    }
}

/// The original as a recording has it, one scenario at a time.
pub(crate) struct Recorded {
    stream: sealed::Reader,
    path: PathBuf,
    layouts: Vec<Observations>,
    changes: Changes,
    /// How many steps and changes have been applied.
    applied: (usize, usize),
}

impl Recorded {
    pub fn open(path: &Path) -> Result<(Recording, Self)> {
        let mut recorded = Self {
            stream: sealed::open(path).map_err(|error| Error::file(path, error))?,
            path: path.into(),
            layouts: Vec::new(),
            changes: Changes::default(),
            applied: (0, 0),
        };
        Ok((recorded.read()?, recorded))
    }

    /// Moves on to the next scenario.
    pub fn next<E: Event>(&mut self) -> Result<Scenario<E>> {
        let Run {
            scenario,
            layouts,
            changes,
        } = self.read::<Run<E>>()?;
        let mut room = MAX_NUMBERS;
        let load = |layout: Vec<_>| {
            let entries = layout
                .into_iter()
                .map(|(name, item, length)| Entry::loaded(name, item, length));
            Observations::zeroed(entries.collect(), room)
                .inspect(|layout| room -= layout.bits().len())
        };
        let layouts = layouts
            .into_iter()
            .map(load)
            .collect::<Option<Vec<_>>>()
            .filter(|layouts| changes.fit(scenario.events().len(), layouts));
        self.layouts = layouts.ok_or_else(|| Error::file(&self.path, "its parts do not add up"))?;
        self.changes = changes;
        Ok(scenario)
    }

    fn read<T: DeserializeOwned>(&mut self) -> Result<T> {
        rmp_serde::from_read(self.stream.by_ref().take(MAX_RUN_BYTES)).map_err(|error| {
            Error::file(
                &self.path,
                format!("{error}; if the suite's events changed, record it again"),
            )
        })
    }
}

impl<E> Original<E> for Recorded {
    fn restart(&mut self) {
        self.applied = (0, 0);
        self.layouts
            .iter_mut()
            .for_each(|layout| layout.bits_mut().fill(0));
    }

    fn apply(&mut self, _: &E) -> Result {
        let (step, start) = self.applied;
        let (layout, count) = self.changes.steps[step];
        let bits = self.layouts[layout].bits_mut();
        for change in start..start + count {
            bits[self.changes.places[change]] ^= self.changes.flips[change];
        }
        self.applied = (step + 1, start + count);
        Ok(())
    }

    fn observed(&self) -> &Observations {
        &self.layouts[self.changes.steps[self.applied.0 - 1].0]
    }
}
