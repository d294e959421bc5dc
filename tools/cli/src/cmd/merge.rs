//! `shakedown merge`.

use std::path::{Path, PathBuf};

use clap::Args;
use shakedown_diff::{Error, Report};

use crate::failure::{Failure, Result};
use crate::flags::Style;
use crate::session;

const EXAMPLES: &str = "\
Examples:
  shakedown run --runs 100 --shard 1/2 --json > 1.json
  shakedown run --runs 100 --shard 2/2 --json > 2.json
  shakedown merge 1.json 2.json";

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
        let reports = self.files.iter().map(|path| read(path));
        let mut whole = Report::merge(reports.collect::<Result<Vec<_>>>()?)?;
        crate::replays::name_waiver(&mut whole);
        Ok(session::present(&whole, &self.style, None))
    }
}

fn read(path: &Path) -> Result<Report> {
    let report = Report::open(path).map_err(|error| {
        Failure::from(error).hint("each file is what one `run --shard K/N --json` printed")
    })?;
    match report.plan {
        Some(_) => Ok(report),
        None => Err(Error::file(path, "a replay's report cannot be merged").into()),
    }
}
