//! `shakedown compare`.

use std::path::{Path, PathBuf};

use clap::Args;
use shakedown_compare::{Builds, DEFAULT_SEARCH, Files};

use crate::failure::{Failure, Result};
use crate::flags::{ConsoleChoice, Floats, Format, parse};
use crate::{interrupt, output, progress};

const EXAMPLES: &str = "\
Examples:
  shakedown compare expected/enemy.o build/enemy.o enemy_hit
  shakedown compare --html report.html
  shakedown compare objdiff.json enemy_hit

Exit status: 1 if any function diverged, else 4 if any is inconclusive, a file was skipped or \
there were none, else 0.";

/// Find out whether two builds of each function behave alike
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(
    override_usage = "shakedown compare [OPTIONS] ORIGINAL REBUILT [FUNC]...\n       \
                            shakedown compare [OPTIONS] [objdiff.json] [FUNC]..."
)]
pub(crate) struct Compare {
    /// Two executables, objects or archives, or else a project; then the functions [default: all]
    #[arg(value_name = "FILE|FUNC")]
    words: Vec<PathBuf>,
    #[command(flatten)]
    choice: ConsoleChoice,
    /// A symbol file for the original (repeatable)
    #[arg(long, value_name = "FILE", help_heading = "The builds")]
    symbols: Vec<PathBuf>,
    /// An overlay to load: its name, its ELF section or its file (repeatable)
    #[arg(long, value_name = "NAME", help_heading = "The builds")]
    overlay: Vec<String>,
    /// Start from a dump of RAM or a PCSX2 save state
    #[arg(long, value_name = "FILE", help_heading = "The builds")]
    ram: Option<PathBuf>,
    /// C declarations [default: the project's ctx.c]
    #[arg(long, value_name = "FILE", help_heading = "The builds")]
    context: Option<PathBuf>,
    /// Ranges, callees to follow and accepted differences [default: the project's shakedown.toml]
    #[arg(long, value_name = "FILE", help_heading = "The builds")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    floats: Floats,
    /// The effort to spend on each function
    #[arg(long, value_name = "N", value_parser = parse::number::<u64>, default_value_t = DEFAULT_SEARCH,
          help_heading = "The search")]
    search: u64,
    /// Another seed tries other inputs
    #[arg(long, value_name = "N", value_parser = parse::number::<u64>, default_value_t = 0,
          help_heading = "The search")]
    seed: u64,
    /// Try this saved input first, on its function alone
    #[arg(long, value_name = "FILE", help_heading = "The search")]
    replay: Option<PathBuf>,
    /// Neither read nor write the cache in .shakedown
    #[arg(long, help_heading = "The search")]
    no_cache: bool,
    /// The number of threads, which does not change the result [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = parse::number::<usize>, help_heading = "The search")]
    jobs: Option<usize>,
    #[command(flatten)]
    format: Format,
    /// Show every function in full
    #[arg(short, long)]
    verbose: bool,
    /// Write a page with a table of the functions, and both disassemblies of each
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Fail only on functions that this file does not list
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// List in this file the functions that need attention today
    #[arg(long, value_name = "FILE")]
    save_baseline: Option<PathBuf>,
}

impl Compare {
    fn comparison(&self) -> Result<shakedown_compare::Compare> {
        use shakedown_compare::Compare;
        let project = Path::new(Builds::PROJECT_FILE);
        let is_project = |it: &Path| {
            it.extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("json"))
                || it.join(project).is_file()
        };
        // A function's name has no folder and no extension.
        let is_name =
            |it: &Path| !it.is_file() && it.extension().is_none() && it.components().count() == 1;
        let (comparison, functions) = match &self.words[..] {
            [first, rest @ ..] if is_project(first) => (Compare::project(first), rest),
            [original, rebuilt, ..] if original.is_dir() && rebuilt.is_dir() => {
                return Err(Failure::invalid("a build is a file, and not a folder")
                    .hint("name two objects, or pair the folders' objects in an objdiff.json"));
            }
            words if project.is_file() && words.first().is_none_or(|it| is_name(it)) => {
                (Compare::project(project), words)
            }
            [original, rebuilt, rest @ ..] => (Compare::files(original, rebuilt), rest),
            words => {
                let problem = if words.is_empty() {
                    "there is no objdiff.json here"
                } else {
                    "there is nothing to compare it with"
                };
                return Err(Failure::invalid(problem)
                    .hint("name both builds, as in `shakedown compare GAME.ELF build/enemy.o`"));
            }
        };
        Ok(Compare {
            functions: functions
                .iter()
                .map(|it| it.to_string_lossy().into())
                .collect(),
            files: Files {
                console: self.choice.console,
                symbols: self.symbols.clone(),
                overlays: self.overlay.clone(),
                ram: self.ram.clone(),
                ..Files::default()
            },
            settings: self.settings.clone(),
            context: self.context.clone(),
            baseline: self.baseline.clone(),
            replay: self.replay.clone(),
            uses_cache: !self.no_cache,
            has_listings: self.html.is_some(),
            model: self.floats.float.unwrap_or_default(),
            search: self.search,
            seed: self.seed,
            jobs: self.jobs.unwrap_or(0),
            progress: progress::bar_of("functions"),
            cancel: interrupt::catch()?,
            ..comparison
        })
    }

    pub fn run(self) -> Result<u8> {
        self.html
            .iter()
            .try_for_each(|it| shakedown_diff::Draft::check_page(it))?;
        let comparison = self.comparison()?;
        if self.save_baseline.is_some()
            && (!comparison.functions.is_empty() || self.replay.is_some())
        {
            return Err(Failure::invalid(
                "a baseline is of all functions, so --save-baseline takes no names",
            ));
        }
        let mut report = comparison.run()?;
        let is_full = self.verbose || !comparison.functions.is_empty();
        drop(comparison);
        self.save_baseline
            .iter()
            .try_for_each(|it| report.save_baseline(it))?;
        self.html.iter().try_for_each(|it| report.write_page(it))?;
        match self.format.json {
            true => output::json(&report)?,
            false if is_full => output::print(|out| writeln!(out, "{report:#}"))?,
            false => output::print(|out| writeln!(out, "{report}"))?,
        }
        Ok(report.status.exit_status())
    }
}
