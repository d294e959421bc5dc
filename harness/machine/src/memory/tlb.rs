//! The pages that Rust's loads or stores may use with no further question.

use crate::unicorn::PAGE;

const ENTRIES: usize = 1024;
const PAGE_MASK: u32 = !(PAGE as u32 - 1);
/// Bits that no masked address has.
const EMPTY: (u32, u32) = (u32::MAX, 0);

/// For each recent page, its address and the distance from there to its offset.
pub struct Tlb([(u32, u32); ENTRIES]);

impl Tlb {
    pub fn new() -> Self {
        Self([EMPTY; ENTRIES])
    }

    /// The offset of a `T` at `address`, if that is aligned and its page is here.
    #[inline(always)]
    pub fn offset<T>(&self, address: u32) -> Option<usize> {
        let (page, distance) = self.0[address as usize / PAGE % ENTRIES];
        (address & (PAGE_MASK | (size_of::<T>() as u32 - 1)) == page)
            .then_some(address.wrapping_add(distance) as usize)
    }

    pub fn insert(&mut self, address: u32, offset: usize) {
        self.0[address as usize / PAGE % ENTRIES] =
            (address & PAGE_MASK, (offset as u32).wrapping_sub(address));
    }

    pub fn clear(&mut self) {
        self.0.fill(EMPTY);
    }
}
