//! Reads the files that users write.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Error, Result};

const MAX_TEXT: u64 = 256 << 20;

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
