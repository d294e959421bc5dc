//! Runs a suite from a test, as the environment says.

use std::env::{self, VarError};
use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use crate::{Error, Harness, Options, Report, Result, Source, Status, Trace, View, command};

pub(crate) fn run<H: Harness + ?Sized>(harness: &H, options: Options) -> Result<Report> {
    let options = options.with_environment(harness.elf_variable())?;
    let trace = variable("SHAKEDOWN_TRACE", |text| match text {
        "calls" => Ok(Trace::Calls),
        "instructions" => Ok(Trace::Instructions),
        _ => Err("expected `calls` or `instructions`"),
    })?;
    let view = View {
        frame: number("SHAKEDOWN_FRAME")?,
        trace: trace.unwrap_or_default(),
    };
    match parsed::<String>("SHAKEDOWN_REPLAY")? {
        Some(source) => harness.replay(&Source::from(source.as_str()), view, &options),
        None if view.frame.is_none() && trace.is_none() => harness.run(&options),
        None => Err(Error::invalid(
            "SHAKEDOWN_FRAME and SHAKEDOWN_TRACE need SHAKEDOWN_REPLAY: a seed or a scenario file",
        )),
    }
}

pub(crate) fn check<H: Harness + ?Sized>(
    harness: &H,
    path: &Path,
    options: Options,
) -> Result<Report> {
    let options = options.with_environment(harness.elf_variable())?;
    if number::<u8>("SHAKEDOWN_RECORD")?.is_some_and(|wanted| wanted != 0) {
        harness.record(path, &options)?;
    } else if !path.exists() {
        let cause = "there is no such recording; SHAKEDOWN_RECORD=1 makes it from the executable";
        return Err(Error::file(path, cause));
    }
    harness.check(path, &options)
}

pub(crate) fn in_cargo(options: Options) -> Options {
    let folder = Some(Path::new("regressions")).filter(|folder| folder.exists());
    Options {
        regressions: options.regressions.or(folder.map(Into::into)),
        test_command: options.test_command.or_else(|| Some(command::cargo_test())),
        ..options
    }
}

#[track_caller]
pub(crate) fn assert_equal(report: Result<Report>) {
    match report {
        Ok(report) if report.status == Status::Equal => println!("{report}"),
        Ok(report) => panic!("\n{report}\n"),
        Err(error) => panic!("{error}"),
    }
}

impl Options {
    /// These options as the `SHAKEDOWN_` variables override them. `elf_variable` is the suite's.
    pub fn with_environment(self, elf_variable: &str) -> Result<Self> {
        let symbols = parsed::<String>("SHAKEDOWN_SYMBOLS")?;
        let timeout = variable("SHAKEDOWN_PORT_TIMEOUT", |text| {
            let seconds = text.parse().ok();
            let timeout = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            timeout.ok_or("expected a number of seconds")
        })?;
        Ok(Self {
            jobs: number("SHAKEDOWN_JOBS")?.or(self.jobs),
            save_in: parsed("SHAKEDOWN_SAVE_IN")?.unwrap_or(self.save_in),
            port_timeout: timeout.unwrap_or(self.port_timeout),
            seed: number("SHAKEDOWN_SEED")?.unwrap_or(self.seed),
            runs: number("SHAKEDOWN_RUNS")?.unwrap_or(self.runs),
            frames: number("SHAKEDOWN_FRAMES")?.unwrap_or(self.frames),
            float: parsed("SHAKEDOWN_FLOAT")?.or(self.float),
            elf: parsed(elf_variable)?.or(self.elf),
            symbols: symbols.map_or(self.symbols, |list| env::split_paths(&list).collect()),
            port_cmd: parsed("SHAKEDOWN_PORT_CMD")?.or(self.port_cmd),
            ..self
        })
    }
}

fn number<T: TryFrom<u64>>(name: &str) -> Result<Option<T>> {
    variable(name, |text| {
        let number =
            shakedown_program::parse_number(text).and_then(|number| number.try_into().ok());
        number.ok_or("expected a decimal or 0x number")
    })
}

fn parsed<T: FromStr<Err: Display>>(name: &str) -> Result<Option<T>> {
    variable(name, str::parse)
}

/// An empty variable counts as unset.
fn variable<T, E: Display>(name: &str, parse: impl Fn(&str) -> Result<T, E>) -> Result<Option<T>> {
    match env::var(name) {
        Err(VarError::NotPresent) => Ok(None),
        Err(error) => Err(Error::invalid(format!("{name}: {error}"))),
        Ok(text) if text.is_empty() => Ok(None),
        Ok(text) => parse(&text)
            .map(Some)
            .map_err(|error| Error::invalid(format!("{name}={text}: {error}"))),
    }
}
