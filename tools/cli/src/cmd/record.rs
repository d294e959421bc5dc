//! `shakedown record`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use crate::failure::Result;
use crate::flags::{self, Format, Jobs, Original, Scenarios, parse};
use crate::suites::{self, FindSuite};
use crate::{output, session};

const EXAMPLES: &str = "\
Examples:
  shakedown record camera camera.rec --elf GAME.ELF --runs 50";

/// Save random scenarios with what the original did, and none of its code
#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub(crate) struct Record {
    /// What to record: a built-in suite, or your own in Python as FILE.py:NAME
    #[arg(value_parser = parse::suite(), ignore_case = true)]
    suite: String,
    /// Where to save it; only a recording of the same suite and executable is replaced
    file: PathBuf,
    /// Also replace a recording of another suite or executable
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    scenarios: Scenarios,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    original: Original,
    #[command(flatten)]
    format: Format,
}

impl Record {
    pub fn run(self, own: &FindSuite) -> Result<u8> {
        let harness = suites::named(&self.suite, own)?;
        let mut options = flags::options(&[&self.scenarios, &self.jobs, &self.original]);
        options.replace = self.replace;
        let recording = session::watched(&mut options, |it| harness.record(&self.file, it))?;
        let file = self.file.to_string_lossy();
        if self.format.json {
            output::json(&json!({"status": "done", "file": file, "recording": recording}))?;
        } else {
            output::print(|out| writeln!(out, "{recording}\nSaved in {file}"))?;
        }
        Ok(0)
    }
}
