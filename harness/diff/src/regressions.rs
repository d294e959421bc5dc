//! Saved scenarios that a run replays before it draws any.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use shakedown_machine::Program;

use crate::run::Tally;
use crate::{Diff, Error, Options, Report, Result, ScenarioFile, Source, Suite};

/// What became of the files in the folder.
#[derive(Default)]
pub(crate) struct Replayed {
    pub equal: u64,
    /// The number of files of each other suite.
    pub other_suites: BTreeMap<String, u64>,
    /// The report of the first file that was not found equal.
    pub stopped: Option<Report>,
}

impl<S: Suite> Diff<S> {
    pub(crate) fn regressions(&self, program: &Program, options: &Options) -> Result<Replayed> {
        let mut replayed = Replayed::default();
        let Some(folder) = &options.regressions else {
            return Ok(replayed);
        };
        for path in scenario_files(folder)? {
            let file = ScenarioFile::open(&path)?;
            // A name that is only typed differently is no other suite's: that file is refused.
            if letters(&file.suite).ne(letters(self.suite.name())) {
                *replayed.other_suites.entry(file.suite).or_default() += 1;
                continue;
            }
            let scenario = file.scenario(&self.suite)?;
            let mut player = self.player(options, Some(file.float))?;
            let mut original = player.emulate(program)?;
            let played = player.play(&mut original, &scenario, &mut ())?;
            if !played.passed() {
                let tally = Tally::of(played, &mut original);
                let failing = || (Source::File(path), scenario);
                replayed.stopped = Some(player.conclude(&mut original, &tally, failing));
                break;
            } else if played.values == 0 {
                let cause = "none of its events leaves anything to compare";
                return Err(Error::file(&path, cause));
            }
            replayed.equal += 1;
        }
        Ok(replayed)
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
