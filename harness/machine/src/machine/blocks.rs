//! Guest memory for the host's own use, and for its hooks'.

use std::sync::Arc;

use super::Machine;
use crate::error::{Error, Result};
use crate::memory::Mark;
use crate::pointer::Ptr;

impl Machine {
    /// A zeroed `T` outside the program's own memory. It lasts until it is freed, or until a reset
    /// to before it. A write just outside it is a fault when the call ends.
    pub fn alloc<T>(&mut self) -> Result<Ptr<T>> {
        self.alloc_bytes(size_of::<T>()).map(Ptr::new)
    }

    /// As [`alloc`](Self::alloc), for `size` bytes. There are 32 MB in all, and the guard zones of
    /// each block take 64 bytes.
    pub fn alloc_bytes(&mut self, size: usize) -> Result<u32> {
        (self.cpu.memory.allocate(size, false)).ok_or(Error::OutOfMemory(size))
    }

    /// Gives back the block that starts at `address`, and says whether there was one.
    pub fn free(&mut self, address: u32) -> Result<bool> {
        self.cpu.memory.free(address).map_err(Error::Memory)
    }

    /// Says what faults and reports are to call the block that starts at `address`.
    pub fn name_block(&mut self, address: u32, name: impl Into<Arc<str>>) {
        self.cpu.memory.arena.name(address, name.into());
    }

    /// A moment for [`release`](Self::release).
    pub fn mark_allocations(&self) -> Mark {
        self.cpu.memory.arena.mark()
    }

    /// Gives back what was allocated since `mark`, apart from the blocks of hooks.
    pub fn release(&mut self, mark: Mark) {
        self.cpu.memory.arena.release(mark);
    }
}
