//! Guest memory that belongs to a ready-made hook.

use std::sync::atomic::{AtomicU64, Ordering};

use shakedown_machine::{Machine, Ptr, Result};

use crate::HookError;

/// The size of the tag before the contents, which keeps them aligned.
const HEADER: usize = 16;

static NEXT_TAG: AtomicU64 = AtomicU64::new(u64::from_be_bytes(*b"hook\0\0\0\0"));

/// An allocation that notices when a reset has taken it away, and perhaps given it to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct State {
    header: Ptr<u64>,
    tag: u64,
}

impl State {
    /// `size` zeroed bytes.
    pub fn new(machine: &mut Machine, size: usize) -> Result<Self> {
        let header = Ptr::new(machine.services().alloc_private(HEADER + size)?);
        let tag = NEXT_TAG.fetch_add(1, Ordering::Relaxed);
        machine.write(header, tag)?;
        Ok(Self { header, tag })
    }

    #[inline]
    pub fn contents<T>(self, machine: &Machine) -> Result<Ptr<T>> {
        match machine.read(self.header) {
            Ok(tag) if tag == self.tag => Ok(self.header.field(HEADER)),
            _ => Err(HookError::StateLost.into()),
        }
    }
}
