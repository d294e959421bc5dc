//! The container of a recording: a signature line, a deflate stream, and a SHA-256 of both.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::saving::draft;

pub(super) const NAME: &[u8] = b"shakedown recording ";
const VERSION: &[u8] = b"1\n";
const START: u64 = (NAME.len() + VERSION.len()) as u64;
const DIGEST: u64 = 32;

/// A recording being written. It appears at its path whole, or not at all.
pub(super) struct Writer {
    pub stream: DeflateEncoder<NamedTempFile>,
    path: PathBuf,
}

impl Writer {
    pub fn create(path: &Path) -> io::Result<Self> {
        // A link stays a link: it is its target that is replaced.
        let path = match path.canonicalize() {
            Ok(path) if is_replaceable(&path)? => path,
            Ok(_) => {
                return Err(io::Error::other(
                    "it exists and is not a recording, so it is left alone",
                ));
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => std::path::absolute(path)?,
            Err(error) => return Err(error),
        };
        let mut file = draft(path.parent().unwrap_or(&path))?;
        file.write_all(&[NAME, VERSION].concat())?;
        let stream = DeflateEncoder::new(file, Compression::new(3));
        Ok(Self { stream, path })
    }

    pub fn finish(self) -> io::Result<()> {
        let mut file = self.stream.finish()?;
        let digest = digest(file.reopen()?)?;
        file.write_all(&digest)?;
        file.as_file().sync_all()?;
        file.persist(self.path)?;
        Ok(())
    }
}

fn is_replaceable(path: &Path) -> io::Result<bool> {
    let found = path.metadata()?;
    Ok(found.is_file() && (found.len() == 0 || starts_with(&mut File::open(path)?, NAME)?))
}

pub(super) type Reader = BufReader<DeflateDecoder<File>>;

/// Checks the whole file before any of it is believed, so that damage is never taken for a
/// divergence.
pub(super) fn open(path: &Path) -> io::Result<Reader> {
    let mut file = File::open(path)?;
    if !starts_with(&mut file, NAME)? {
        return Err(io::Error::other("not a recording"));
    } else if !starts_with(&mut file, VERSION)? {
        return Err(io::Error::other(
            "the recording is damaged, or in an unknown version of the format",
        ));
    }
    let body = file.metadata()?.len().saturating_sub(DIGEST);
    file.rewind()?;
    let digest = digest(Read::take(&file, body))?;
    if !starts_with(&mut file, &digest)? {
        return Err(io::Error::other(
            "the recording is truncated or damaged: its checksum is wrong",
        ));
    }
    file.seek(SeekFrom::Start(START))?;
    Ok(BufReader::new(DeflateDecoder::new(file)))
}

/// Whether `expected` comes next.
fn starts_with(file: &mut File, expected: &[u8]) -> io::Result<bool> {
    let mut found = Vec::new();
    Read::take(file, expected.len() as u64).read_to_end(&mut found)?;
    Ok(found == expected)
}

fn digest(mut bytes: impl Read) -> io::Result<[u8; DIGEST as usize]> {
    let (mut hash, mut chunk) = (Sha256::new(), vec![0; 1 << 16]);
    loop {
        match bytes.read(&mut chunk)? {
            0 => return Ok(hash.finalize().into()),
            count => hash.update(&chunk[..count]),
        }
    }
}
