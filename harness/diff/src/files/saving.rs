//! Saving files without harm to others.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::process::geteuid;
use tempfile::NamedTempFile;

/// This user's folder among the temporary files.
pub(crate) fn private_folder() -> PathBuf {
    std::env::temp_dir().join(format!("shakedown-{}", geteuid().as_raw()))
}

/// A new file in `folder`, which is deleted unless it is given its final name.
pub(super) fn temporary(folder: &Path) -> io::Result<NamedTempFile> {
    // The umask applies, as to any file that a user saves.
    tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)
}

/// Saves `text` as `stem.json`, or under another name if that holds something else.
pub(super) fn write_new(folder: &Path, stem: &str, text: &str) -> io::Result<PathBuf> {
    make_folder(folder)?;
    let mut draft = temporary(folder)?;
    draft.write_all(text.as_bytes())?;
    let holds_text = |path: &Path| {
        let is_alike = |found: fs::Metadata| found.is_file() && found.len() == text.len() as u64;
        path.symlink_metadata().is_ok_and(is_alike)
            && fs::read(path).is_ok_and(|saved| saved == text.as_bytes())
    };
    let mut path = folder.join(format!("{stem}.json"));
    for copy in 2.. {
        match draft.persist_noclobber(&path) {
            Ok(_) => break,
            Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => {
                return Err(failed.error);
            }
            Err(_) if holds_text(&path) => break,
            Err(failed) => draft = failed.file,
        }
        path = folder.join(format!("{stem}-{copy}.json"));
    }
    std::path::absolute(path)
}

fn make_folder(folder: &Path) -> io::Result<()> {
    if folder != private_folder() {
        return fs::create_dir_all(folder);
    }
    // Its name is easy to guess, so someone else may have made it first.
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)?;
    let found = folder.symlink_metadata()?;
    if found.is_dir() && found.uid() == geteuid().as_raw() && found.mode() & 0o022 == 0 {
        Ok(())
    } else {
        Err(io::Error::other(
            "it is a link, or others can write to it; choose another folder to save in",
        ))
    }
}
