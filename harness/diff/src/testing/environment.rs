//! The `SHAKEDOWN_` variables.

use std::env::{self, VarError};
use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use crate::{Error, Options, Result, Trace, View};

/// The variables, besides the executable's, that a replay needs as the run had them.
pub(super) const REPEATED: [&str; 5] = [
    "SHAKEDOWN_FRAMES",
    "SHAKEDOWN_FLOAT",
    "SHAKEDOWN_SYMBOLS",
    "SHAKEDOWN_PORT_CMD",
    "SHAKEDOWN_PORT_TIMEOUT",
];

pub(super) fn view() -> Result<View> {
    let trace = variable("SHAKEDOWN_TRACE", |text| match text {
        "calls" => Ok(Trace::Calls),
        "instructions" => Ok(Trace::Instructions),
        _ => Err("expected `calls` or `instructions`"),
    })?;
    Ok(View {
        frame: number("SHAKEDOWN_FRAME")?,
        trace: trace.unwrap_or_default(),
    })
}

/// If a recording is wanted, whether it may replace any other.
pub(super) fn record() -> Result<Option<bool>> {
    let wanted = variable("SHAKEDOWN_RECORD", |text| match text {
        "0" => Ok(None),
        "1" => Ok(Some(false)),
        "replace" => Ok(Some(true)),
        _ => Err("expected 0, 1 or `replace`"),
    });
    wanted.map(Option::flatten)
}

impl Options {
    /// These options as the `SHAKEDOWN_` variables override them. `elf_variable` is the suite's.
    pub(super) fn with_environment(self, elf_variable: &str) -> Result<Self> {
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
            search: number("SHAKEDOWN_SEARCH")?.unwrap_or(self.search),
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

pub(super) fn parsed<T: FromStr<Err: Display>>(name: &str) -> Result<Option<T>> {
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
