//! The host's view of guest memory.

use std::ops::Range;

use bytemuck::{Pod, bytes_of, pod_read_unaligned};

use crate::error::{Error, Result};
use crate::fault::{Access, FaultKind};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::pointer::{Place, Ptr};
use crate::trace::{Origin, Sample};

impl Machine {
    /// The global variable that `place` names, as a `T`.
    pub fn global<T>(&self, place: impl Place) -> Result<Ptr<T>> {
        place.resolve(&self.program).map(Ptr::new)
    }

    /// A zeroed `T` outside the program's own memory. It lasts until a reset to before it.
    pub fn alloc<T>(&mut self) -> Result<Ptr<T>> {
        self.alloc_bytes(size_of::<T>()).map(Ptr::new)
    }

    /// As [`alloc`](Self::alloc), for `size` bytes. There are 16 MB in all.
    pub fn alloc_bytes(&mut self, size: usize) -> Result<u32> {
        self.cpu
            .memory
            .allocate(size)
            .ok_or(Error::OutOfMemory(size))
    }

    /// The value at `pointer`, aligned or not.
    #[inline]
    pub fn read<T: Pod>(&self, pointer: Ptr<T>) -> Result<T> {
        self.bytes(pointer.address(), size_of::<T>())
            .map(pod_read_unaligned)
    }

    /// As [`read`](Self::read), with what [`last_writer`](Self::last_writer) needs.
    #[inline]
    pub fn sample<T: Pod>(&self, pointer: Ptr<T>) -> Result<Sample<T>> {
        Ok(Sample {
            value: self.read(pointer)?,
            origin: self.origin(pointer.address()),
        })
    }

    /// The origin of whatever is read from `address` now.
    #[inline]
    pub fn origin(&self, address: u32) -> Origin {
        Origin {
            address,
            moment: self.cpu.memory.log.as_ref().map_or(0, |log| log.moment()),
        }
    }

    /// Stores `value`, aligned or not. If it replaces code, the guest runs the new code.
    #[inline]
    pub fn write<T: Pod>(&mut self, pointer: Ptr<T>, value: T) -> Result<()> {
        self.write_bytes(pointer.address(), bytes_of(&value))
    }

    /// `length` bytes of guest memory.
    #[inline]
    pub fn bytes(&self, address: u32, length: usize) -> Result<&[u8]> {
        Ok(self
            .cpu
            .memory
            .at(self.offsets(address, length, Access::Read)?.start, length))
    }

    /// `length` bytes of guest memory to overwrite.
    #[inline]
    pub fn bytes_mut(&mut self, address: u32, length: usize) -> Result<&mut [u8]> {
        let offsets = self.offsets(address, length, Access::Write)?;
        Ok(self.cpu.memory.at_mut(offsets))
    }

    /// Stores `bytes`.
    #[inline]
    pub fn write_bytes(&mut self, address: u32, bytes: &[u8]) -> Result<()> {
        self.bytes_mut(address, bytes.len())
            .map(|target| target.copy_from_slice(bytes))
    }

    /// The bytes from `address` up to the first zero.
    pub fn c_string(&self, address: u32) -> Result<&[u8]> {
        let area = self
            .cpu
            .memory
            .locate(address, Access::Read)
            .map_err(Error::Memory)?;
        let bytes = self.cpu.memory.at(area.start, area.len());
        let text = std::ffi::CStr::from_bytes_until_nul(bytes);
        Ok(text
            .map_err(|_| past_the_end(address, area, Access::Read))?
            .to_bytes())
    }

    /// Accepts and forgets writes to the 4 KB page of hardware registers around `address`.
    pub fn ignore_writes(&mut self, address: u32) {
        self.cpu.memory.drop_writes(address);
    }

    /// The start of the [`RAM_SIZE`](crate::RAM_SIZE) bytes of RAM, for a buffer in another language.
    ///
    /// The pointer is valid while the machine lives, but not during one of its methods. Writes
    /// through it are noticed until the matching [`conceal_ram`](Self::conceal_ram), at the price
    /// of comparing all translated code at each call.
    pub fn expose_ram(&mut self) -> *mut u8 {
        self.cpu.memory.expose();
        self.cpu.memory.buffer().pointer()
    }

    /// Ends one [`expose_ram`](Self::expose_ram).
    pub fn conceal_ram(&mut self) {
        self.cpu.memory.conceal();
    }

    #[inline]
    pub(crate) fn offsets(
        &self,
        address: u32,
        length: usize,
        access: Access,
    ) -> Result<Range<usize>> {
        let area = match address {
            _ if Memory::is_plain_ram(address) => address as usize..crate::RAM_SIZE as usize,
            _ if length == 0 => 0..0,
            _ => self
                .cpu
                .memory
                .locate(address, access)
                .map_err(Error::Memory)?,
        };
        if length > area.len() {
            return Err(past_the_end(address, area, access));
        }
        Ok(area.start..area.start + length)
    }
}

#[cold]
fn past_the_end(start: u32, area: Range<usize>, access: Access) -> Error {
    Error::Memory(FaultKind::Unmapped {
        access,
        address: start + area.len() as u32,
    })
}
