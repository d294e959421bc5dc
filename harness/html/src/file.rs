//! Saves a page without harming any other file.

use std::io::{self, BufWriter};
use std::path::Path;

use askama::Template;
use shakedown_diff::{Draft, Error, Result};

/// How every page starts.
pub(crate) const SIGNATURE: &str = "<!doctype html>\n<!-- shakedown report -->";

/// Says whether [`write`](crate::write) may save a page at `path`, so that a caller can refuse a
/// wrong one before a long run.
pub fn check_path(path: &Path) -> Result {
    draft(path)
        .map(drop)
        .map_err(|error| Error::file(path, error))
}

pub(crate) fn save(path: &Path, page: &impl Template) -> Result {
    let save = || {
        let mut file = BufWriter::new(draft(path)?);
        Template::write_into(page, &mut file)?;
        file.into_inner()?.save()
    };
    save().map_err(|error| Error::file(path, error))
}

fn draft(path: &Path) -> io::Result<Draft> {
    Draft::create(path, SIGNATURE.as_bytes(), "a Shakedown page")
}
