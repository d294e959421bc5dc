//! `shakedown check`.

use std::path::PathBuf;

use clap::Args;
use shakedown_diff::Recording;

use crate::failure::Result;
use crate::flags::{self, Format, Page, Port, Style};
use crate::{session, unknown_suite};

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
    port: Port,
    #[command(flatten)]
    page: Page,
    #[command(flatten)]
    format: Format,
}

impl Check {
    pub fn run(self) -> Result<u8> {
        let suite = Recording::open(&self.file)?.suite;
        let options = flags::options(&[&self.port]);
        let harness = match session::suite_of(&self.file, &suite) {
            Err(_) if options.port_cmd.is_some() => unknown_suite::harness(suite),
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
