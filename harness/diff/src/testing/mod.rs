//! Runs a suite from a test, as the environment says.

mod environment;

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use self::environment::parsed;
use crate::words::{counted, quoted};
use crate::{Error, Harness, Options, Recording, Report, Result, Source, Status, Trace};

/// A suite as the body of a test, under any test runner.
#[derive(Clone)]
pub struct Test {
    /// The shell command that runs the test alone.
    pub command: String,
    /// The test's own options. [`run`](Self::run) lets the `SHAKEDOWN_` variables override them.
    pub options: Options,
    /// The names of options that the test gives, which a recording then has to satisfy.
    pub given: Vec<String>,
    /// A recording to check in place of a run.
    pub recording: Option<PathBuf>,
}

impl Test {
    /// The calling `#[test]`.
    pub(crate) fn in_cargo(options: Options, recording: Option<PathBuf>) -> Self {
        let folder = Some(Path::new("regressions")).filter(|folder| folder.exists());
        Self {
            command: cargo_test(),
            options: Options {
                regressions: options.regressions.or(folder.map(Into::into)),
                ..options
            },
            given: Vec::new(),
            recording,
        }
    }

    /// Runs, replays, records or checks. A failure's report has commands that run this test.
    pub fn run<H: Harness + ?Sized>(&mut self, harness: &H) -> Result<Report> {
        self.options = self
            .options
            .clone()
            .with_environment(harness.elf_variable())?;
        let view = environment::view()?;
        let mut report = match (parsed::<String>("SHAKEDOWN_REPLAY")?, &self.recording) {
            (Some(source), _) => harness.replay(&source.as_str().into(), view, &self.options),
            _ if view.frame.is_some() || view.trace != Trace::Off => Err(Error::invalid(
                "SHAKEDOWN_FRAME and SHAKEDOWN_TRACE need SHAKEDOWN_REPLAY: a seed or a scenario file",
            )),
            (None, Some(path)) => self.check(harness, path),
            (None, None) => harness.run(&self.options),
        }?;
        let is_check = report.recording.is_some();
        report.name_replays(|source, frame| {
            let replay = (!is_check).then_some((source, frame));
            self.again(harness.elf_variable(), replay)
        });
        Ok(report)
    }

    #[track_caller]
    pub(crate) fn assert_equal<H: Harness + ?Sized>(mut self, harness: &H) {
        match self.run(harness) {
            Ok(report) if report.status == Status::Equal => {
                println!("{report}");
                // The test runner holds back what `println!` prints, but not this.
                _ = io::stderr().write_all(format!("{}\n", report.brief()).as_bytes());
            }
            Ok(report) => panic!("\n{report}\n"),
            Err(error) => panic!("{error}"),
        }
    }

    fn check<H: Harness + ?Sized>(&self, harness: &H, path: &Path) -> Result<Report> {
        if let Some(replace) = environment::record()? {
            harness.record(
                path,
                &Options {
                    replace,
                    ..self.options.clone()
                },
            )?;
        } else if !path.exists() {
            let cause =
                "there is no such recording; SHAKEDOWN_RECORD=1 makes it from the executable";
            return Err(Error::file(path, cause));
        }
        let (held, wanted) = (Recording::open(path)?, &self.options);
        let is_given = |name: &str| {
            let variable = env::var_os(format!("SHAKEDOWN_{}", name.to_uppercase()));
            self.given.iter().any(|it| it == name) || variable.is_some_and(|it| !it.is_empty())
        };
        let skipped = if is_given("seed") {
            wanted.seed.wrapping_sub(held.seed)
        } else {
            0
        };
        let runs = if is_given("runs") { wanted.runs } else { 1 };
        let frames = if is_given("frames") { wanted.frames } else { 1 };
        if runs > held.runs.saturating_sub(skipped) || frames > held.frames {
            let cause = format!(
                "the test asks for more than its {} of {} from seed {}",
                counted(held.runs, "run"),
                counted(held.frames as u64, "frame"),
                held.seed
            );
            return Err(Recording::out_of_date(path, cause, "1"));
        }
        harness.check_current(path, wanted)
    }

    /// The test keeps its own options, so only what the environment gave is repeated.
    fn again(&self, elf_variable: &str, replay: Option<(&Source, Option<usize>)>) -> String {
        let mut variables = Vec::new();
        if let Some((source, frame)) = replay {
            variables.push(("SHAKEDOWN_REPLAY", source.argument()));
            variables.extend(frame.map(|frame| ("SHAKEDOWN_FRAME", frame.to_string())));
        }
        let names = [elf_variable].into_iter().chain(environment::REPEATED);
        variables.extend(names.filter_map(|name| Some((name, parsed(name).ok()??))));
        let words = variables
            .iter()
            .map(|(name, value)| format!("{name}={} ", quoted(value)));
        words.collect::<String>() + &self.command
    }
}

/// The command that runs the calling `#[test]` alone, from any folder.
fn cargo_test() -> String {
    let mut command = String::from("cargo test");
    // Overflow panics in one profile and wraps in the other.
    if !cfg!(debug_assertions) {
        command += " --release";
    }
    if let Ok(manifest) = env::var("CARGO_MANIFEST_PATH") {
        command += &format!(" --manifest-path {}", quoted(&manifest));
    }
    command += " -- --nocapture";
    if env::args_os().any(|word| word == "--ignored" || word == "--include-ignored") {
        command += " --include-ignored";
    }
    // The test runner names each thread after its test.
    match std::thread::current().name().filter(|&name| name != "main") {
        Some(test) => format!("{command} --exact {}", quoted(test)),
        None => command,
    }
}
