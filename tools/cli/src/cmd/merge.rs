//! `shakedown merge`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use shakedown_diff::{Error, Report};

use crate::failure::Result;
use crate::flags::Style;
use crate::session;

const EXAMPLES: &str = "\
Examples:
  shakedown run --runs 100 --shard 1/2 --json > 1.json
  shakedown run --runs 100 --shard 2/2 --json > 2.json
  shakedown merge 1.json 2.json";

const MAX_REPORT: u64 = 256 << 20;

/// Join the JSON reports of a run's shards into the report of the whole run
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Merge {
    /// What `run --shard K/N --json` printed, for every K, in any order
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    style: Style,
}

impl Merge {
    pub fn run(self) -> Result<u8> {
        let read = |path: &PathBuf| {
            read(path).map_err(|cause| Error::File {
                path: (path).into(),
                cause: cause.to_string(),
            })
        };
        let reports = self.files.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        Ok(session::present(
            &Report::merge(reports)?,
            &self.style,
            None,
        ))
    }
}

fn read(path: &Path) -> io::Result<Report> {
    let text = io::read_to_string(File::open(path)?.take(MAX_REPORT))?;
    let cause = match serde_json::from_str::<Report>(text.trim_start_matches('\u{feff}')) {
        Ok(report) if report.plan.is_some() => return Ok(report),
        Ok(_) => "it is a replay's".into(),
        Err(_) if text.len() as u64 == MAX_REPORT => format!("over {} MiB", MAX_REPORT >> 20),
        Err(error) => error.to_string(),
    };
    let message = format!("not a report of `run --json`: {cause}");
    Err(io::Error::other(message))
}
