//! The folder that a comparison keeps its own files in.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::search::Case;
use crate::text::read_text;
use crate::{Error, Result};

const CASE_FORMAT: &str = "shakedown compare case 1";

/// A saved input, and the function that it is for.
#[derive(Serialize, Deserialize)]
pub(super) struct CaseFile {
    format: String,
    pub function: String,
    pub unit: Option<String>,
    pub case: Case,
}

impl CaseFile {
    pub fn new(function: String, unit: Option<String>, case: Case) -> Self {
        Self {
            format: CASE_FORMAT.into(),
            function,
            unit,
            case,
        }
    }

    pub fn open(path: &Path) -> Result<Self> {
        let refuse = |why: String| {
            Error::file(
                path,
                format!("not an input that `shakedown compare` saved: {why}"),
            )
        };
        let file: Self =
            serde_json::from_str(&read_text(path)?).map_err(|error| refuse(error.to_string()))?;
        if file.format == CASE_FORMAT {
            Ok(file)
        } else {
            Err(refuse(format!("its format is `{}`", file.format)))
        }
    }
}

/// A path in `folder` that shows `label`, and that no other `identity` has.
pub(super) fn path_in(folder: &Path, kind: &str, label: &str, identity: &str) -> PathBuf {
    let plain: String = label
        .chars()
        .map(|it| if it.is_ascii_alphanumeric() { it } else { '_' })
        .take(80)
        .collect();
    folder.join(kind).join(format!(
        "{plain}-{}.json",
        hex::encode(&Sha256::digest(identity)[..6])
    ))
}

/// Writes a file from [`path_in`], whole or not at all. A folder that this makes is hidden from git.
pub(super) fn save(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    let (parent, is_new) = (path.with_file_name(""), !folder.exists());
    fs::create_dir_all(&parent)?;
    if is_new {
        fs::write(folder.join(".gitignore"), "*\n")?;
    }
    // The umask applies, so that another user of the project can replay an input.
    let mode = Permissions::from_mode(0o666);
    let mut file = tempfile::Builder::new()
        .permissions(mode)
        .tempfile_in(parent)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
