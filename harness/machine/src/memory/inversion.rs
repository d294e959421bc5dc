//! Inverts chosen bits for the length of each call, to see whether the call sets them or keeps them.

use super::Memory;
use crate::fault::Access;

/// Some bits of one byte.
pub struct Inverted {
    address: u32,
    bits: u8,
    /// During a call, if the byte exists: its offset, and what it held.
    before: Option<(usize, u8)>,
    /// Those of the bits that some call did not leave inverted.
    pub overwritten: u8,
}

impl Inverted {
    pub fn new(&(address, bits): &(u32, u8)) -> Self {
        Self {
            address,
            bits,
            before: None,
            overwritten: 0,
        }
    }
}

impl Memory {
    #[inline]
    pub(super) fn begin_inversion(&mut self) {
        for index in 0..self.inverted.len() {
            if let Ok(byte) = self.offsets(self.inverted[index].address, 1, Access::Read) {
                self.before_write(byte.clone());
                self.inverted[index].before = Some((byte.start, self.ram[byte.start]));
                self.ram[byte.start] ^= self.inverted[index].bits;
            }
        }
    }

    /// Gives the bits their own values again.
    #[inline]
    pub(super) fn end_inversion(&mut self) {
        for inverted in &mut self.inverted {
            if let Some((offset, before)) = inverted.before.take() {
                let still_inverted = (self.ram[offset] ^ before) & inverted.bits;
                inverted.overwritten |= inverted.bits ^ still_inverted;
                self.ram[offset] ^= still_inverted;
            }
        }
    }
}
