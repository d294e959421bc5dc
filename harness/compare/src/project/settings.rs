//! The optional file of what only the user knows.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::rules::{Range, Rules};
use crate::text::read_text;
use crate::types::Types;
use crate::{Error, Result};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    /// A file of C declarations.
    pub context: Option<PathBuf>,
    /// More of them.
    pub declare: String,
    ranges: BTreeMap<String, Range>,
    distinct: Vec<String>,
    follow: Vec<String>,
    accept: Vec<String>,
    function: BTreeMap<String, Rules>,
}

impl Settings {
    pub const FILE: &str = "shakedown.toml";

    pub fn open(path: &Path) -> Result<Self> {
        let mut settings: Self = toml::from_str(&read_text(path)?)
            .map_err(|error| Error::file(path, error.to_string().trim_end()))?;
        if let Some(line) = Types::default().add_c(&settings.declare, 4) {
            return Err(Error::file(
                path,
                format!("line {line} of `declare` is not a C declaration; each ends with `;`"),
            ));
        }
        settings.context = settings.context.map(|it| path.with_file_name("").join(it));
        Ok(settings)
    }

    /// The functions that have rules of their own.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.function.keys().map(String::as_str)
    }

    /// Every callee that is to be followed, from any function.
    pub fn callees(&self) -> BTreeSet<String> {
        let own = self.function.values().flat_map(|it| &it.follow);
        own.chain(&self.follow).cloned().collect()
    }

    /// What holds for all functions, and for the one that has these names.
    pub fn rules(&self, names: [&str; 2]) -> Rules {
        let mut rules = names
            .iter()
            .find_map(|it| self.function.get(*it))
            .cloned()
            .unwrap_or_default();
        rules.own_ranges = rules.ranges.keys().cloned().collect();
        for (name, range) in &self.ranges {
            rules.ranges.entry(name.clone()).or_insert(*range);
        }
        rules.distinct.extend_from_slice(&self.distinct);
        rules.follow.extend_from_slice(&self.follow);
        rules.accept.extend_from_slice(&self.accept);
        rules
    }
}
