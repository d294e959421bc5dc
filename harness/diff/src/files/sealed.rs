//! The container of a recording: a signature line, a deflate stream, and a SHA-256 of both.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use sha2::{Digest, Sha256};

use super::draft::{Draft, starts_with};

pub(super) const NAME: &[u8] = b"shakedown recording ";
const VERSION: &[u8] = b"1\n";
const START: u64 = (NAME.len() + VERSION.len()) as u64;
const DIGEST: u64 = 32;

/// A recording being written.
pub(super) struct Writer {
    pub stream: DeflateEncoder<Draft>,
}

impl Writer {
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut draft = Draft::create(path, NAME, "a recording")?;
        draft.write_all(&[NAME, VERSION].concat())?;
        let stream = DeflateEncoder::new(draft, Compression::new(3));
        Ok(Self { stream })
    }

    pub fn finish(self) -> io::Result<()> {
        let mut draft = self.stream.finish()?;
        let digest = digest(draft.file.reopen()?)?;
        draft.write_all(&digest)?;
        draft.save()
    }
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

fn digest(mut bytes: impl Read) -> io::Result<[u8; DIGEST as usize]> {
    let (mut hash, mut chunk) = (Sha256::new(), vec![0; 1 << 16]);
    loop {
        match bytes.read(&mut chunk)? {
            0 => return Ok(hash.finalize().into()),
            count => hash.update(&chunk[..count]),
        }
    }
}
