//! `shakedown check`.

use std::path::PathBuf;

use clap::Args;
use shakedown_diff::{Checker, ExternalPort, Recording};

use crate::failure::Result;
use crate::flags::{self, Format, Jobs, Page, Port, Style};
use crate::session;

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
    pub fn run(self) -> Result<u8> {
        let suite = Recording::open(&self.file)?.suite;
        let options = flags::options(&[&self.jobs, &self.port]);
        let harness: Box<dyn Checker> = match session::suite_of(&self.file, &suite) {
            Err(_) if options.port_cmd.is_some() => Box::new(ExternalPort { suite }),
            known => known.map_err(|it| it.hint("or name a port for it with --port-cmd"))?,
        };
        // A recording holds no code, so it has no coverage.
        let style = Style {
            unreached: false,
            format: self.format,
        };
        let page = self.page.html.as_deref();
        session::compare(&*harness, options, page, &style, |options| {
            harness.check(&self.file, options)
        })
    }
}
