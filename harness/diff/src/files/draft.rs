//! A file that appears whole or not at all, and replaces only one of its own kind.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::saving::temporary;
use crate::{Error, Result};

/// A recording or a page being written. Dropping it unsaved leaves nothing behind.
pub struct Draft {
    file: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    /// How every page starts.
    pub const PAGE: &str = "<!doctype html>\n<!-- shakedown report -->";

    /// Says whether a page may be saved at `path`, so that a wrong one is refused before a long run.
    pub fn check_page(path: &Path) -> Result {
        Self::page(path)
            .map(drop)
            .map_err(|error| Error::file(path, error))
    }

    /// Saves the page that `write` gives, whole or not at all. It replaces only an earlier page.
    pub fn save_page(
        path: &Path,
        write: impl FnOnce(&mut BufWriter<Self>) -> io::Result<()>,
    ) -> Result {
        let save = || {
            let mut file = BufWriter::new(Self::page(path)?);
            write(&mut file)?;
            file.into_inner()?.save()
        };
        save().map_err(|error| Error::file(path, error))
    }

    fn page(path: &Path) -> io::Result<Self> {
        Self::create(path, Self::PAGE.as_bytes(), "a Shakedown page")
    }

    /// Refuses a `path` that holds anything but an empty file or one that starts with `signature`.
    /// `kind` names such a file in the message, as in `a recording`.
    pub fn create(path: &Path, signature: &[u8], kind: &str) -> io::Result<Self> {
        let refuse = |why: &str| Err(io::Error::other(why));
        if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return refuse("it is a folder, so it is left alone; name a file");
        }
        // A link stays a link: it is its target that is replaced.
        let path = match path.canonicalize() {
            Ok(path) if is_replaceable(&path, signature)? => path,
            Ok(_) => return refuse(&format!("it exists and is not {kind}, so it is left alone")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => std::path::absolute(path)?,
            Err(error) => return Err(error),
        };
        let Some(folder) = path.parent().filter(|folder| folder.is_dir()) else {
            return refuse("its folder does not exist");
        };
        let file = temporary(folder)?;
        Ok(Self { file, path })
    }

    /// Puts the file at its path.
    pub fn save(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist(self.path)?;
        Ok(())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn is_replaceable(path: &Path, signature: &[u8]) -> io::Result<bool> {
    let found = path.metadata()?;
    Ok(found.is_file() && (found.len() == 0 || starts_with(&mut File::open(path)?, signature)?))
}

/// Whether `expected` comes next.
pub(super) fn starts_with(file: &mut File, expected: &[u8]) -> io::Result<bool> {
    let mut found = Vec::new();
    Read::take(file, expected.len() as u64).read_to_end(&mut found)?;
    Ok(found == expected)
}
