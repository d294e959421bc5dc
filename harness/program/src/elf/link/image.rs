//! One file's bytes while they are being relocated.

use std::ops::Range;

use bytes::Bytes;

use crate::error::Parsed;

/// All of a file's segments as one run of bytes, indexed by the addresses that the file uses.
pub(super) struct Image {
    pub start: u32,
    pub bias: u32,
    pub bytes: Vec<u8>,
}

impl Image {
    pub fn join(segments: &[(u32, Bytes)], bias: u32) -> Self {
        let start = segments.iter().map(|it| it.0).min().unwrap_or(0);
        let mut bytes = vec![];
        for (address, segment) in segments {
            let offset = (address - start) as usize;
            bytes.resize(bytes.len().max(offset + segment.len()), 0);
            bytes[offset..][..segment.len()].copy_from_slice(segment);
        }
        Self { start, bias, bytes }
    }

    fn range(&self, what: &str, address: u64, size: u64) -> Parsed<Range<usize>> {
        if size == 0 {
            return Ok(0..0);
        }
        (address + u64::from(self.bias))
            .checked_sub(self.start.into())
            .filter(|offset| offset + size <= self.bytes.len() as u64)
            .map(|offset| offset as usize..(offset + size) as usize)
            .ok_or_else(|| format!("{what}: {size:#x} bytes at {address:#010x} are in no segment"))
    }

    pub fn get(&self, what: &str, address: u64, size: u64) -> Parsed<&[u8]> {
        Ok(&self.bytes[self.range(what, address, size)?])
    }

    pub fn words<const N: usize>(&self, what: &str, address: u64) -> Parsed<[u32; N]> {
        let words = self.get(what, address, 4 * N as u64)?.as_chunks().0;
        Ok(std::array::from_fn(|index| {
            u32::from_le_bytes(words[index])
        }))
    }

    pub fn update(&mut self, what: &str, address: u64, change: impl Fn(u32) -> u32) -> Parsed<()> {
        let range = self.range(what, address, 4)?;
        let word = &mut self.bytes[range].as_chunks_mut().0[0];
        *word = change(u32::from_le_bytes(*word)).to_le_bytes();
        Ok(())
    }
}
