//! Zeroed host memory that Unicorn also reads and writes.
#![allow(unsafe_code)]

use std::io;

use memmap2::{MmapOptions, MmapRaw};

pub const PAGE: usize = 4096;

/// `N` bytes at a fixed place. The host commits a page only when it is first touched.
pub struct Pages<const N: usize>(MmapRaw);

impl<const N: usize> Pages<N> {
    pub fn new() -> io::Result<Self> {
        Ok(Self(MmapOptions::new().len(N).map_anon()?.into()))
    }

    /// Copies `bytes` to untouched pages.
    pub fn load(&mut self, offset: usize, bytes: &[u8]) {
        // One request is much cheaper than a fault for each page. It is only a hint.
        #[cfg(target_os = "linux")]
        let _ = (self.0).advise_range(memmap2::Advice::PopulateWrite, offset, bytes.len());
        self.bytes_mut()[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn pointer(&self) -> *mut u8 {
        self.0.as_mut_ptr()
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8; N] {
        // SAFETY: the mapping holds N initialised bytes. Unicorn writes them only inside
        // `Unicorn::run`, which borrows their owner mutably, so no such borrow is live then.
        unsafe { &*self.pointer().cast() }
    }

    #[inline(always)]
    pub fn bytes_mut(&mut self) -> &mut [u8; N] {
        // SAFETY: as in `bytes`, and `self` is borrowed mutably.
        unsafe { &mut *self.pointer().cast() }
    }
}
