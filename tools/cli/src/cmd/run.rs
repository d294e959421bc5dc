//! `shakedown run`.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use shakedown_diff::{Options, Shard};

use crate::failure::Result;
use crate::flags::{
    self, DEFAULT_SUITE, Jobs, Original, Page, Port, Scenarios, Shrinking, Style, parse,
};
use crate::session;
use crate::suites::{self, FindSuite};

const EXAMPLES: &str = "\
Examples:
  shakedown run
  shakedown run cocos --runs 100 --html report.html
  shakedown run camera --elf GAME.ELF --symbols symbol_addrs.txt --port-cmd ./shake_probe";

/// Compare the original and the port on random scenarios
#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub(crate) struct Run {
    /// What to compare: a built-in suite, or your own in Python as FILE.py:NAME
    #[arg(default_value = DEFAULT_SUITE, value_parser = parse::suite(), ignore_case = true)]
    suite: String,
    #[command(flatten)]
    scenarios: Scenarios,
    /// First replay this suite's scenario files in a folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    regressions: Option<PathBuf>,
    /// Run only part K of N of the scenarios; `merge` joins the parts' JSON reports
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    original: Original,
    #[command(flatten)]
    port: Port,
    #[command(flatten)]
    shrinking: Shrinking,
    #[command(flatten)]
    page: Page,
    #[command(flatten)]
    style: Style,
}

impl Run {
    pub fn run(self, own: &FindSuite) -> Result<u8> {
        let harness = suites::named(&self.suite, own)?;
        let options = Options {
            regressions: self.regressions,
            shard: self.shard.unwrap_or(Shard::WHOLE),
            ..flags::options(&[
                &self.scenarios,
                &self.jobs,
                &self.original,
                &self.port,
                &self.shrinking,
            ])
        };
        let page = self.page.html.as_deref();
        session::compare(
            &*harness,
            Some(&self.suite),
            options,
            page,
            &self.style,
            |options| harness.run(options),
        )
    }
}
