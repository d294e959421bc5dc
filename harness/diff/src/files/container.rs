//! The container of a recording: a signature line, blocks, and a SHA-256 of both.
//!
//! Each block is deflated alone, so that threads can pack and unpack them at once. In version 1
//! all are one deflate stream, in which each block is one MessagePack value.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take, Write};
use std::path::Path;

use flate2::Compression;
use flate2::bufread::{DeflateDecoder, DeflateEncoder};
use serde::de::IgnoredAny;
use sha2::{Digest, Sha256};

use super::draft::{Draft, starts_with};

pub(super) const NAME: &[u8] = b"shakedown recording ";
/// The most bytes that a block may take once it is inflated.
pub(super) const MAX_BLOCK: u64 = 1 << 30;
const START: u64 = NAME.len() as u64 + 2;
const DIGEST: u64 = 32;

/// A recording being written.
pub(super) struct Writer {
    draft: Draft,
    hash: Sha256,
}

impl Writer {
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut writer = Self {
            draft: Draft::create(path, NAME, "a recording")?,
            hash: Sha256::new(),
        };
        writer.write(&[NAME, b"2\n"].concat())?;
        Ok(writer)
    }

    /// Adds what [`deflate`] gave.
    pub fn write(&mut self, block: &[u8]) -> io::Result<()> {
        self.hash.update(block);
        self.draft.write_all(block)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.draft.write_all(&self.hash.finalize())?;
        self.draft.save()
    }
}

/// A block as the file holds it: its length, and its deflated bytes.
pub(super) fn deflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut block = vec![0; 4];
    let length = DeflateEncoder::new(bytes, Compression::new(3)).read_to_end(&mut block)?;
    block[..4].copy_from_slice(&(length as u32).to_le_bytes());
    Ok(block)
}

/// The blocks of a file, in order.
pub(super) struct Blocks {
    stream: Box<dyn BufRead + Send>,
    is_version_1: bool,
}

/// A block that has been read, and perhaps not yet inflated.
pub(super) enum Block {
    Deflated(Vec<u8>),
    Plain(Vec<u8>),
}

impl Blocks {
    /// Checks the whole file before any of it is believed, so that damage is never taken for a
    /// divergence.
    pub fn open(path: &Path) -> io::Result<Self> {
        let (mut file, mut version) = (File::open(path)?, [0; 2]);
        if !starts_with(&mut file, NAME)? {
            return Err(io::Error::other("not a recording"));
        } else if file.read_exact(&mut version).is_err() || !matches!(&version, b"1\n" | b"2\n") {
            return Err(io::Error::other(
                "the recording is damaged, or in an unknown version of the format",
            ));
        }
        let end = file.metadata()?.len().saturating_sub(DIGEST);
        file.rewind()?;
        let digest = digest(Read::take(&file, end))?;
        if !starts_with(&mut file, &digest)? {
            return Err(io::Error::other(
                "the recording is truncated or damaged: its checksum is wrong",
            ));
        }
        file.seek(SeekFrom::Start(START))?;
        let body = BufReader::new(file.take(end.saturating_sub(START)));
        let is_version_1 = &version == b"1\n";
        Ok(Self {
            stream: match is_version_1 {
                true => Box::new(BufReader::new(DeflateDecoder::new(body))),
                false => Box::new(body),
            },
            is_version_1,
        })
    }

    pub fn next(&mut self) -> io::Result<Block> {
        if self.is_version_1 {
            let mut copying = Copying(self.stream.by_ref().take(MAX_BLOCK), Vec::new());
            rmp_serde::from_read::<_, IgnoredAny>(&mut copying).map_err(io::Error::other)?;
            return Ok(Block::Plain(copying.1));
        }
        let (mut length, mut bytes) = ([0; 4], Vec::new());
        self.stream.read_exact(&mut length)?;
        let length = u32::from_le_bytes(length).into();
        self.stream.by_ref().take(length).read_to_end(&mut bytes)?;
        Ok(Block::Deflated(bytes))
    }
}

impl Block {
    pub fn inflate(self) -> io::Result<Vec<u8>> {
        match self {
            Self::Plain(bytes) => Ok(bytes),
            Self::Deflated(deflated) => {
                let mut bytes = Vec::with_capacity(deflated.len() * 4);
                let mut stream = DeflateDecoder::new(&deflated[..]).take(MAX_BLOCK);
                stream.read_to_end(&mut bytes).map(|_| bytes)
            }
        }
    }
}

/// Keeps what is read through it.
struct Copying<R>(Take<R>, Vec<u8>);

impl<R: Read> Read for Copying<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.extend(&buffer[..count]);
        Ok(count)
    }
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
