//! The folder of scenarios that a run replays first.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::{Error, Options, Result, ScenarioFile};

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
