//! Writes a report as one self-contained web page.

use std::io;
use std::path::Path;

use askama::Template;
use shakedown_diff::{Error, Harness, Options, Report, Result};

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    suite: &'a str,
    report: &'a Report,
}

/// Writes the page of `report`, which `harness` gave for these options.
pub fn write(path: &Path, harness: &dyn Harness, report: &Report, _options: &Options) -> Result {
    let suite = harness.name();
    save(path, &Page { suite, report }).map_err(|error| Error::File {
        path: path.into(),
        cause: error.to_string(),
    })
}

fn save(path: &Path, page: &Page) -> io::Result<()> {
    let folder = std::path::absolute(path)?;
    let mut file = tempfile::NamedTempFile::new_in(folder.parent().unwrap_or(path))?;
    page.write_into(&mut file)?;
    file.persist(path)?;
    Ok(())
}
