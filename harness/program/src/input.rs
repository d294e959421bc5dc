//! Reading files, and the limits on their size.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::ByteOrder;
use crate::error::{Error, Result};

const MIB: u64 = 1 << 20;
pub(crate) const MAX_EXECUTABLE: u64 = 512 * MIB;
pub(crate) const MAX_SYMBOL_FILE: u64 = 64 * MIB;
/// For each symbol table or symbol file.
pub(crate) const MAX_SYMBOLS: usize = 1_000_000;

/// Reads a whole file of at most `limit` bytes. `what` names its kind for the message.
pub(crate) fn read(path: &Path, what: &str, limit: u64) -> Result<Vec<u8>> {
    let io = |cause| Error::Io {
        path: path.to_owned(),
        cause,
    };
    let too_large = || {
        let problem = format!("larger than the {} MiB limit for {what}", limit / MIB);
        Error::invalid(path.display(), problem)
    };
    let file = File::open(path).map_err(io)?;
    let size = file.metadata().map_err(io)?.len();
    if size > limit {
        return Err(too_large());
    }
    // A pipe has no size, so the read is limited too.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit + 1).read_to_end(&mut bytes).map_err(io)?;
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

/// The little-endian word at `offset`, if it lies inside `bytes`.
pub(crate) fn word(bytes: &[u8], offset: usize) -> Option<u32> {
    word_in(ByteOrder::Little, bytes, offset)
}

pub(crate) fn word_in(order: ByteOrder, bytes: &[u8], offset: usize) -> Option<u32> {
    Some(order.word(*bytes.get(offset..)?.first_chunk()?))
}
