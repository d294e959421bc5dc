//! The host's view of guest memory.

use std::ffi::CStr;
use std::ops::Range;

use bytemuck::{Pod, bytes_of, bytes_of_mut, pod_read_unaligned};

use super::{Machine, reverse_numbers};
use crate::error::{Error, Result};
use crate::fault::Access;
use crate::memory::Sample;
use crate::pointer::{Place, Ptr};

impl Machine {
    /// The global variable that `place` names, as a `T`.
    pub fn global<T>(&self, place: impl Place) -> Result<Ptr<T>> {
        place.resolve(&self.program).map(Ptr::new)
    }

    /// The value at `pointer`, aligned or not.
    ///
    /// On a big-endian console, each of its numbers is put in the host's order. A struct must then be
    /// known from `guest_struct!` or [`declare_fields!`](crate::declare_fields).
    #[inline(always)]
    pub fn read<T: Pod>(&self, pointer: Ptr<T>) -> Result<T> {
        self.in_other_order(pod_read_unaligned(
            self.bytes(pointer.address(), size_of::<T>())?,
        ))
    }

    /// The host's `value` as the guest stores it, or the reverse.
    #[inline(always)]
    fn in_other_order<T: Pod>(&self, mut value: T) -> Result<T> {
        if self.cpu.memory.is_big_endian() {
            reverse_numbers::<T>(bytes_of_mut(&mut value))?;
        }
        Ok(value)
    }

    /// As [`read`](Self::read), with what [`last_writer`](super::Inspector::last_writer) needs.
    #[inline(always)]
    pub fn sample<T: Pod>(&self, pointer: Ptr<T>) -> Result<Sample<T>> {
        Ok(Sample {
            value: self.read(pointer)?,
            origin: self.inspect().origin(pointer.address()),
        })
    }

    /// Stores `value`, aligned or not. If it replaces code, the guest runs the new code.
    #[inline]
    pub fn write<T: Pod>(&mut self, pointer: Ptr<T>, value: T) -> Result<()> {
        self.write_bytes(pointer.address(), bytes_of(&self.in_other_order(value)?))
    }

    /// `length` bytes of guest memory, in the guest's order.
    #[inline(always)]
    pub fn bytes(&self, address: u32, length: usize) -> Result<&[u8]> {
        let offsets = self.offsets(address, length, Access::Read)?;
        self.cpu.memory.note_host_read(offsets.clone());
        Ok(&self.cpu.memory.ram[offsets])
    }

    /// `length` bytes of guest memory to overwrite.
    #[inline]
    pub fn bytes_mut(&mut self, address: u32, length: usize) -> Result<&mut [u8]> {
        let offsets = self.offsets(address, length, Access::Write)?;
        let addresses = address..address.saturating_add(length as u32);
        (self.cpu.memory.guarded_mut(addresses, offsets)).map_err(Error::Memory)
    }

    /// Stores `bytes`.
    #[inline]
    pub fn write_bytes(&mut self, address: u32, bytes: &[u8]) -> Result<()> {
        self.bytes_mut(address, bytes.len())
            .map(|target| target.copy_from_slice(bytes))
    }

    /// The bytes from `address` up to the first zero.
    pub fn c_string(&self, address: u32) -> Result<&[u8]> {
        let area = self.cpu.memory.locate(address, Access::Read);
        let rest = &self.cpu.memory.ram[area.map_err(Error::Memory)?];
        // With no zero before the area's end, this is a read past it.
        let length = CStr::from_bytes_until_nul(rest).map_or(rest.len(), CStr::count_bytes);
        Ok(&self.bytes(address, length + 1)?[..length])
    }

    #[inline(always)]
    pub(super) fn offsets(
        &self,
        address: u32,
        length: usize,
        access: Access,
    ) -> Result<Range<usize>> {
        (self.cpu.memory.offsets(address, length, access)).map_err(Error::Memory)
    }
}
