//! Where scenarios come from.
//!
//! A source is an iterator of closures that each make a [`Case`]. Threads take turns at the
//! iterator, so the work of drawing or unpacking belongs in the closure.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::Tape;
use crate::side::Recorded;
use crate::suite::Generator;
use crate::{Error, Options, Result, Scenario, ScenarioFile};

/// Where a scenario comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// The suite's generator, with this seed.
    Seed(u64),
    /// A scenario file.
    File(PathBuf),
}

impl Source {
    /// As a word of a command, where a file must be taken for neither a seed nor an option.
    pub fn argument(&self) -> String {
        let text = self.to_string();
        match (self, Self::from(text.as_str())) {
            (Self::File(_), Self::Seed(_)) => format!("./{text}"),
            _ if text.starts_with('-') => format!("./{text}"),
            _ => text,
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

/// A scenario to play, and where it came from.
pub(crate) struct Case<E> {
    /// `None` if a search found it.
    pub source: Option<Source>,
    /// The choices that it was drawn from, if a search found it here.
    pub tape: Option<Tape>,
    pub scenario: Scenario<E>,
    /// Whether it is shorter than a seed's. It may then end before the event that observes what an
    /// earlier one changed, so what it leaves unobserved does not count.
    pub is_cut: bool,
    /// What the original observed, if the scenario is from a recording.
    pub recorded: Option<Recorded<E>>,
}

impl<E> Case<E> {
    pub fn new(source: Source, scenario: Scenario<E>) -> Self {
        Self {
            source: Some(source),
            ..Self::searched(scenario)
        }
    }

    pub fn searched(scenario: Scenario<E>) -> Self {
        Self {
            source: None,
            tape: None,
            is_cut: false,
            scenario,
            recorded: None,
        }
    }

    /// Its seed and its file, as a report has them.
    pub fn seed_and_file(&self) -> (Option<u64>, Option<PathBuf>) {
        match &self.source {
            Some(Source::Seed(seed)) => (Some(*seed), None),
            Some(Source::File(file)) => (None, Some(file.clone())),
            None => (None, None),
        }
    }

    pub fn drawn(generator: &dyn Generator<E>, seed: u64, frames: usize) -> Self {
        Self::new(
            Source::Seed(seed),
            Scenario::from_seed(generator, seed, frames),
        )
    }
}

/// The scenarios of this shard's seeds.
pub(crate) fn seeds<E>(
    generator: &dyn Generator<E>,
    options: &Options,
) -> impl Iterator<Item = impl FnOnce() -> Result<Case<E>> + Send> + Send {
    let (first, frames) = (options.seed, options.frames);
    let numbers = options.shard.range(options.runs);
    numbers
        .map(move |number| move || Ok(Case::drawn(generator, first.wrapping_add(number), frames)))
}

/// The scenario files in a folder.
#[derive(Default)]
pub(crate) struct Regressions {
    /// The suite's own, in the order of their paths.
    pub own: Vec<PathBuf>,
    /// The number of files of each other suite.
    pub others: BTreeMap<String, u64>,
}

impl Regressions {
    pub fn find(suite: &str, options: &Options) -> Result<Self> {
        let mut found = Self::default();
        let Some(folder) = &options.regressions else {
            return Ok(found);
        };
        for path in scenario_files(folder)? {
            let named = ScenarioFile::open(&path)?.suite;
            // A name that is only typed differently is no other suite's: that file is refused.
            if letters(&named).eq(letters(suite)) {
                found.own.push(path);
            } else {
                *found.others.entry(named).or_default() += 1;
            }
        }
        Ok(found)
    }
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    let letters = name.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase)
}

/// All but hidden files and Markdown, so that a misnamed scenario is not passed over.
fn scenario_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || -> io::Result<Vec<_>> {
        let entries = folder.read_dir()?;
        entries.map(|entry| Ok(entry?.file_name())).collect()
    };
    let mut names = list().map_err(|error| Error::file(folder, error))?;
    names.sort();
    let mut files = Vec::new();
    for name in names {
        let (path, name) = (folder.join(&name), name.as_encoded_bytes());
        if name.starts_with(b".") || name.ends_with(b".md") {
            continue;
        } else if path.is_dir() {
            files.extend(scenario_files(&path)?);
        } else {
            files.push(path);
        }
    }
    Ok(files)
}
