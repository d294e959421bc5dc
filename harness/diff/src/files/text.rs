//! Reading the JSON files that users keep and edit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// The longest scenario file or report.
pub(super) const MAX_BYTES: usize = 64 << 20;

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::file(path, error))?;
    if bytes.starts_with(super::container::NAME) {
        return Err(Error::file(path, "it is a recording, which `check` reads"));
    } else if bytes.len() > MAX_BYTES {
        return Err(Error::file(path, too_long()));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub(crate) fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| Error::file(path, error))
}

pub(super) fn too_long() -> String {
    format!("over {} MB long", MAX_BYTES >> 20)
}
