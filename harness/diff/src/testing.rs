//! Runs a suite from a test, as the environment says.

use std::env::{self, VarError};
use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use crate::{Error, Harness, Options, Report, Result, Source, Status, Trace, View, command};

pub(crate) fn run<H: Harness + ?Sized>(harness: &H, options: Options) -> Result<Report> {
    let options = with_environment(options, harness.elf_variable())?;
    let Some(source) = parsed::<String>("SHAKEDOWN_REPLAY")? else {
        return harness.run(&options);
    };
    let trace = variable("SHAKEDOWN_TRACE", |text| match text {
        "calls" => Ok(Trace::Calls),
        "instructions" => Ok(Trace::Instructions),
        _ => Err("expected `calls` or `instructions`"),
    })?;
    let view = View {
        frame: number("SHAKEDOWN_FRAME")?,
        trace: trace.unwrap_or_default(),
    };
    harness.replay(&Source::from(source.as_str()), view, &options)
}

pub(crate) fn check<H: Harness + ?Sized>(
    harness: &H,
    path: &Path,
    options: Options,
) -> Result<Report> {
    let options = with_environment(options, harness.elf_variable())?;
    if number::<u8>("SHAKEDOWN_RECORD")?.is_some_and(|wanted| wanted != 0) {
        harness.record(path, &options)?;
    }
    harness.check(path, &options)
}

pub(crate) fn in_cargo(options: Options) -> Options {
    Options {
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

fn with_environment(given: Options, elf_variable: &str) -> Result<Options> {
    let symbols = parsed::<String>("SHAKEDOWN_SYMBOLS")?;
    Ok(Options {
        seed: number("SHAKEDOWN_SEED")?.unwrap_or(given.seed),
        runs: number("SHAKEDOWN_RUNS")?.unwrap_or(given.runs),
        frames: number("SHAKEDOWN_FRAMES")?.unwrap_or(given.frames),
        float: parsed("SHAKEDOWN_FLOAT")?.or(given.float),
        elf: parsed(elf_variable)?.or(given.elf),
        symbols: symbols.map_or(given.symbols, |list| env::split_paths(&list).collect()),
        port_cmd: parsed("SHAKEDOWN_PORT_CMD")?.or(given.port_cmd),
        ..given
    })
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
