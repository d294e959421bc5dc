//! Saves a page without harming any other file.

use std::fs::File;
use std::io::{self, BufWriter, Read};
use std::path::{Path, PathBuf};

use askama::Template;
use shakedown_diff::{Error, Result, draft};

/// How every page starts.
pub(crate) const SIGNATURE: &str = "<!doctype html>\n<!-- shakedown report -->";

/// Says whether [`write`](crate::write) may save a page at `path`, so that a caller can refuse a
/// wrong one before a long run.
pub fn check_path(path: &Path) -> Result {
    folder_of(path)
        .and_then(|folder| draft(&folder).map(drop))
        .map_err(|error| Error::file(path, error))
}

pub(crate) fn save(path: &Path, page: &impl Template) -> Result {
    let save = || -> io::Result<()> {
        let mut file = BufWriter::new(draft(&folder_of(path)?)?);
        Template::write_into(page, &mut file)?;
        let file = file.into_inner()?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    save().map_err(|error| Error::file(path, error))
}

/// The folder of `path`, if a page may be saved there.
fn folder_of(path: &Path) -> io::Result<PathBuf> {
    let refuse = |why| Err(io::Error::other(why));
    let absolute = std::path::absolute(path)?;
    let folder = absolute.parent().unwrap_or(&absolute);
    if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return refuse("it is a folder; name the page's file");
    } else if !folder.is_dir() {
        return refuse("its folder does not exist");
    } else if path.exists() && !is_replaceable(path)? {
        return refuse("it exists and is not a Shakedown page, so it is left alone");
    }
    Ok(folder.into())
}

fn is_replaceable(path: &Path) -> io::Result<bool> {
    if !path.is_file() {
        return Ok(false);
    }
    let mut start = Vec::new();
    File::open(path)?
        .take(SIGNATURE.len() as u64)
        .read_to_end(&mut start)?;
    Ok(start.is_empty() || start == SIGNATURE.as_bytes())
}
