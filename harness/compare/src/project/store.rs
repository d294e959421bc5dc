//! The files that a comparison reads as text, and the folder that it keeps its own in.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::search::Case;
use crate::{Error, Result};

const MAX_TEXT: u64 = 256 << 20;
const CASE_FORMAT: &str = "shakedown compare case 1";

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = vec![];
    File::open(path)
        .and_then(|it| it.take(MAX_TEXT + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::file(path, error))?;
    if bytes.len() as u64 > MAX_TEXT {
        return Err(Error::file(
            path,
            format!("larger than the limit of {} MiB", MAX_TEXT >> 20),
        ));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into())
}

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
    let mut file = tempfile::NamedTempFile::new_in(parent)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
