//! Scenarios as JSON files, which outlive changes to the generator.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use sha2::{Digest, Sha256};
use shakedown_machine::Model;

use super::event_json::unknown_field;
use crate::{Error, MAX_FRAMES, Result, Scenario, Suite};

const VERSION: u64 = 1;
const MAX_BYTES: u64 = 256 << 20;

/// A saved scenario, read far enough to know whose it is.
#[derive(Debug)]
pub struct ScenarioFile {
    /// The name of its suite.
    pub suite: String,
    /// The float model that it was found under.
    pub float: Model,
    /// Where it is.
    pub path: PathBuf,
    text: String,
}

#[derive(Deserialize)]
#[serde(expecting = "a scenario file")]
struct Versioned {
    version: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents<Frames> {
    #[serde(rename = "version")]
    _version: u64,
    suite: String,
    float: Model,
    #[serde(rename = "note")]
    _note: Option<String>,
    frames: Frames,
}

impl ScenarioFile {
    /// Reads the file, and checks all but its events.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = |file| io::read_to_string(io::Read::take(file, MAX_BYTES));
        let text = File::open(path)
            .and_then(read)
            .map_err(|error| match error.kind() {
                ErrorKind::InvalidData => {
                    Error::file(path, "not UTF-8 text, as a scenario file is")
                }
                _ => Error::file(path, error),
            })?;
        if text.len() as u64 == MAX_BYTES {
            return Err(Error::file(
                path,
                format!("over {} MB long", MAX_BYTES >> 20),
            ));
        }
        let Versioned { version } = parse(path, &text)?;
        if version != VERSION {
            return Err(Error::file(
                path,
                format!("`version` is {version}; only {VERSION} is known"),
            ));
        }
        let Contents::<IgnoredAny> { suite, float, .. } = parse(path, &text)?;
        Ok(Self {
            suite,
            float,
            path: path.into(),
            text,
        })
    }

    /// Opens every `.json` file in `folder`, in the order of their names.
    pub(crate) fn open_all(folder: &Path) -> Result<Vec<Self>> {
        let list = || {
            fs::read_dir(folder)?
                .map(|entry| Ok(entry?.path()))
                .collect::<io::Result<Vec<_>>>()
        };
        let mut paths = list().map_err(|error| Error::file(folder, error))?;
        paths.retain(|path| {
            path.extension()
                .is_some_and(|end| end.eq_ignore_ascii_case("json"))
        });
        paths.sort();
        paths.iter().map(Self::open).collect()
    }

    /// The events, which `suite` must know and find valid.
    pub fn scenario<S: Suite>(&self, suite: &S) -> Result<Scenario<S::Event>> {
        let refuse = |cause: String| Err(Error::file(&self.path, cause));
        if self.suite != suite.name() {
            return refuse(format!(
                "`suite` is `{}`, not `{}`",
                self.suite,
                suite.name()
            ));
        }
        let scenario = parse::<Contents<Scenario<S::Event>>>(&self.path, &self.text)?.frames;
        if scenario.events().is_empty() || scenario.frames().len() > MAX_FRAMES {
            return refuse(format!(
                "`frames` must hold an event, and at most {MAX_FRAMES} frames"
            ));
        }
        // A suite's own types need not deny unknown fields, yet a misspelt one must not be lost.
        let given = parse::<Contents<Value>>(&self.path, &self.text)?.frames;
        if let Some(field) = unknown_field(&given, &serde_json::to_value(&scenario)?) {
            return refuse(format!("unknown field `frames{field}`"));
        }
        suite
            .validate(&scenario)
            .map_or_else(refuse, |()| Ok(scenario))
    }

    /// Saves a scenario in `folder`, under a name made from its contents. Replaces no file.
    pub(crate) fn save(
        folder: &Path,
        suite: &str,
        float: Model,
        note: &str,
        frames: &[Vec<Value>],
    ) -> Result<PathBuf> {
        let frames: Vec<_> = frames
            .iter()
            .map(|events| Value::from(&events[..]).to_string())
            .collect();
        let text = format!(
            "{{\n  \"version\": {VERSION},\n  \"suite\": {},\n  \"float\": \"{float}\",\n  \
             \"note\": {},\n  \"frames\": [\n    {}\n  ]\n}}\n",
            Value::from(suite),
            Value::from(note),
            frames.join(",\n    ")
        );
        let hash = Sha256::digest(&text);
        let hash = u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]);
        let stem = format!(
            "{}-{hash:08x}",
            suite.replace(|c: char| !c.is_alphanumeric(), "-")
        );
        write_new(folder, &stem, &text).map_err(|error| Error::file(folder, error))
    }
}

fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::file(path, error))
}

fn write_new(folder: &Path, stem: &str, text: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let mut draft = super::sealed::draft(folder)?;
    draft.write_all(text.as_bytes())?;
    let mut path = folder.join(format!("{stem}.json"));
    for copy in 2.. {
        match draft.persist_noclobber(&path) {
            Ok(_) => break,
            Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => {
                return Err(failed.error);
            }
            Err(_) if fs::read(&path).is_ok_and(|saved| saved == text.as_bytes()) => break,
            Err(failed) => draft = failed.file,
        }
        path = folder.join(format!("{stem}-{copy}.json"));
    }
    std::path::absolute(path)
}
