//! Parsers for the values of options.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PathBufValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use shakedown_machine::Model;

/// A decimal or `0x` number.
pub(crate) fn number<T: TryFrom<u64>>(text: &str) -> Result<T, &'static str> {
    shakedown_program::parse_number(text)
        .and_then(|number| number.try_into().ok())
        .ok_or("expected a whole number from 0 to 2^64 - 1, in decimal or in hex with 0x")
}

/// A time above zero, such as `2` or `0.5`.
pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    /// Far below what would overflow a deadline.
    const YEAR: f64 = 365.0 * 86_400.0;
    let whole = number::<u64>(text).map(|whole| whole as f64);
    (whole.ok().or_else(|| text.trim().parse().ok()))
        .filter(|&seconds| seconds > 0.0 && seconds <= YEAR)
        .map(Duration::from_secs_f64)
        .ok_or("expected a number of seconds, such as 2 or 0.5, above 0 and up to a year")
}

/// A float model. Listing the names gives help, suggestions and completions.
pub(crate) fn model() -> impl TypedValueParser<Value = Model> {
    PossibleValuesParser::new(Model::ALL.map(Model::name)).try_map(|name| name.parse::<Model>())
}

/// The name of a built-in suite, or of the user's own.
pub(crate) fn suite() -> impl TypedValueParser<Value = String> {
    SuiteParser(PossibleValuesParser::new(shakedown_suites::NAMES))
}

#[derive(Clone)]
struct SuiteParser(PossibleValuesParser);

impl TypedValueParser for SuiteParser {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        match value.to_str().filter(|name| crate::suites::is_own(name)) {
            Some(name) => Ok(name.into()),
            None => Ok(self.0.parse_ref(command, arg, value)?.to_ascii_lowercase()),
        }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        self.0.possible_values()
    }
}

/// The path of a page. `run --html cocos` would otherwise run another suite than was meant.
pub(crate) fn page() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        match shakedown_suites::NAMES
            .iter()
            .find(|name| path.as_os_str().eq_ignore_ascii_case(name))
        {
            Some(name) => Err(format!("that is a suite; name a file, such as {name}.html")),
            None => Ok(path),
        }
    })
}
