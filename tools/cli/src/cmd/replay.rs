//! `shakedown replay`.

use std::path::PathBuf;

use clap::Args;
use shakedown_diff::{ScenarioFile, Source, View};

use crate::failure::{Failure, Result};
use crate::flags::{self, DEFAULT_SUITE, Original, Page, Port, Shrinking, Style, Tracing, parse};
use crate::session;
use crate::suites::{self, FindSuite};

const EXAMPLES: &str = "\
Examples:
  shakedown replay 7 --suite field
  shakedown replay 7 --frame 12 --trace
  shakedown replay scenario.json --instructions";

/// Compare one scenario, and show it frame by frame
#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub(crate) struct Replay {
    /// A seed, or a scenario file such as a shrunk one
    #[arg(value_name = "SEED|FILE")]
    source: PathBuf,
    /// What to compare [default: the file's suite, or else camera]
    #[arg(long, value_parser = parse::suite(), ignore_case = true)]
    suite: Option<String>,
    /// The length of a seed's scenario, as it was given to `run`
    #[arg(long, value_name = "N", value_parser = parse::number::<usize>)]
    frames: Option<usize>,
    #[command(flatten)]
    original: Original,
    #[command(flatten)]
    port: Port,
    #[command(flatten)]
    shrinking: Shrinking,
    /// Show only this frame, counting from 0; all are still compared
    #[arg(long, value_name = "N", value_parser = parse::number::<usize>, help_heading = "Output")]
    frame: Option<usize>,
    #[command(flatten)]
    tracing: Tracing,
    #[command(flatten)]
    page: Page,
    #[command(flatten)]
    style: Style,
}

impl Replay {
    pub fn run(self, own: &FindSuite) -> Result<u8> {
        let source = self.source()?;
        let harness = match (&self.suite, &source) {
            (Some(suite), _) => suites::named(suite, own)?,
            (None, Source::Seed(_)) => shakedown_suites::by_name(DEFAULT_SUITE)?,
            (None, Source::File(path)) => suites::of_file(path, &ScenarioFile::open(path)?.suite)?,
        };
        let mut options = flags::options(&[&self.original, &self.port, &self.shrinking]);
        options.frames = self.frames.unwrap_or(options.frames);
        let view = View {
            frame: self.frame,
            trace: self.tracing.level(),
        };
        let page = self.page.html.as_deref();
        session::compare(
            &*harness,
            self.suite.as_deref(),
            options,
            page,
            &self.style,
            |options| harness.replay(&source, view, options),
        )
    }

    fn source(&self) -> Result<Source> {
        let path = &self.source;
        if let Some(seed @ Source::Seed(_)) = path.to_str().map(Source::from) {
            Ok(seed)
        } else if !path.exists() {
            let message = format!("`{}` is neither a seed nor a file", path.display());
            Err(Failure::invalid(message)
                .hint("a seed is a number, and a suite goes after --suite"))
        } else if self.frames.is_some() {
            let message = "--frames is for a seed: a scenario file has its own length";
            Err(Failure::invalid(message).hint("--frame N shows one frame"))
        } else {
            Ok(Source::File(path.clone()))
        }
    }
}
