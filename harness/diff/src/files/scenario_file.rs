//! Scenarios as JSON files, which outlive changes to the generator.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use sha2::{Digest, Sha256};
use shakedown_machine::Model;

use super::saving::write_new;
use super::text::{MAX_BYTES, parse, read_text, too_long};
use crate::scenario::Generator;
use crate::scenario::unknown_field;
use crate::{Error, Event, MAX_FRAMES, Result, Scenario, Suite};

const VERSION: u64 = 1;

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
        let text = read_text(path)?;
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

    /// The events, which `suite` must know and find valid.
    pub fn scenario<S: Suite>(&self, suite: &S) -> Result<Scenario<S::Event>> {
        self.load(suite.name(), suite)
    }

    pub(crate) fn load<E: Event>(
        &self,
        suite: &str,
        generator: &dyn Generator<E>,
    ) -> Result<Scenario<E>> {
        let refuse = |cause: String| Err(Error::file(&self.path, cause));
        if self.suite != suite {
            return refuse(format!("`suite` is `{}`, not `{suite}`", self.suite));
        }
        let scenario = parse::<Contents<Scenario<E>>>(&self.path, &self.text)?.frames;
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
        generator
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
        if text.len() > MAX_BYTES {
            return Err(Error::invalid(format!("it would be {}", too_long())));
        }
        let hash = Sha256::digest(&text);
        let hash = u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]);
        let stem = format!(
            "{}-{hash:08x}",
            suite.replace(|c: char| !c.is_alphanumeric(), "-")
        );
        write_new(folder, &stem, &text).map_err(|error| Error::file(folder, error))
    }
}
