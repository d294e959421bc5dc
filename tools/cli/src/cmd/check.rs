//! `shakedown check`.

use std::path::PathBuf;

use clap::Args;
use shakedown_diff::{Checker, ExternalPort, Recording};

use crate::failure::Result;
use crate::flags::{self, Format, Jobs, Page, Port, Style, parse};
use crate::session;
use crate::suites::{self, FindSuite};

const EXAMPLES: &str = "\
Examples:
  shakedown check camera.rec
  shakedown check camera.rec --port-cmd ./shake_probe";

/// Compare the port with a recording, without the executable
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Check {
    /// A file from `record`, which names its suite and float model
    file: PathBuf,
    /// Your own suite in Python, whose port is checked
    #[arg(long, value_name = "FILE.py:NAME", value_parser = parse::suite(), ignore_case = true)]
    suite: Option<String>,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    port: Port,
    #[command(flatten)]
    page: Page,
    #[command(flatten)]
    format: Format,
}

impl Check {
    pub fn run(self, own: &FindSuite) -> Result<u8> {
        let suite = Recording::open(&self.file)?.suite;
        let options = flags::options(&[&self.jobs, &self.port]);
        let harness: Box<dyn Checker> = match (&self.suite, suites::of_file(&self.file, &suite)) {
            (Some(name), _) => suites::named(name, own)?,
            (_, Err(_)) if options.port_cmd.is_some() => Box::new(ExternalPort { suite }),
            (_, known) => known.map_err(|it| {
                it.hint("name your own suite with --suite FILE.py:NAME, or a port with --port-cmd")
            })?,
        };
        // A recording holds no code, so it has no coverage.
        let style = Style {
            coverage: false,
            unreached: false,
            format: self.format,
        };
        let page = self.page.html.as_deref();
        session::compare(
            &*harness,
            self.suite.as_deref(),
            options,
            page,
            &style,
            |options| harness.check(&self.file, options),
        )
    }
}
