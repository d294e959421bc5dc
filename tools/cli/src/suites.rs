//! Finding the suite that a command line names.

use std::path::Path;

use shakedown_diff::{Error, Harness};

use crate::failure::{Failure, Result};

/// Gives the user's own suite that a name such as `test_enemy.py:suite` stands for.
pub type FindSuite<'a> = dyn Fn(&str) -> shakedown_diff::Result<Box<dyn Harness>> + 'a;

/// A suite of the user's own has a colon in its name, unless that was forgotten.
pub(crate) fn is_own(name: &str) -> bool {
    name.contains(':') || name.ends_with(".py")
}

pub(crate) fn named(name: &str, own: &FindSuite) -> Result<Box<dyn Harness>> {
    match is_own(name) {
        true => Ok(own(name)?),
        false => Ok(shakedown_suites::by_name(name)?),
    }
}

/// The built-in suite that a file names.
pub(crate) fn of_file(file: &Path, name: &str) -> Result<Box<dyn Harness>> {
    shakedown_suites::by_name(name).map_err(|error| {
        Failure::from(Error::file(file, error)).hint(
            "a suite of your own reads it in its own test, or in Python with --suite FILE.py:NAME",
        )
    })
}

/// What the command does with such a name when no interpreter is at hand.
pub(crate) fn none(name: &str) -> shakedown_diff::Result<Box<dyn Harness>> {
    Err(Error::invalid(format!(
        "`{name}` is a suite in Python, which needs the Python package's command: \
         `python -m shakedown`"
    )))
}
