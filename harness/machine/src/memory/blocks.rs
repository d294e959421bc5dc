//! Allocating in guest memory, and finding the guard zones that were overwritten.

use std::ops::Range;

use super::Memory;
use super::arena::{GUARD, offset_of};
use crate::fault::FaultKind;
use crate::unicorn::PAGE;

impl Memory {
    /// The address of `size` zeroed bytes, aligned for any instruction.
    pub fn allocate(&mut self, size: usize, private: bool) -> Option<u32> {
        let block = self.arena.allocate(size, private, self.in_call)?;
        let (address, [before, _]) = (block.address, block.guards());
        let start = offset_of(before);
        let offsets = start..start + size + 2 * GUARD.len();
        let bytes = self.at_mut(offsets.clone());
        bytes.fill(0);
        bytes[..GUARD.len()].copy_from_slice(&GUARD);
        bytes[GUARD.len() + size..].copy_from_slice(&GUARD);
        self.accept(offsets);
        Some(address)
    }

    /// Frees the block at `address`, and gives whether there was one. An overrun is found first.
    pub fn free(&mut self, address: u32) -> Result<bool, FaultKind> {
        self.check_guards(address..address.saturating_add(1))?;
        Ok(self.arena.free(address))
    }

    /// Looks at the guard zones on the pages that were written.
    #[inline]
    pub(super) fn check_written_guards(&mut self) -> Result<(), FaultKind> {
        let mut outcome = Ok(());
        for index in 0..self.guarded.members().len() {
            let start = self.map.address_of(self.guarded.members()[index] * PAGE);
            outcome = outcome.and(self.check_guards(start..start + PAGE as u32));
        }
        let rested = self.guarded.rest();
        self.protect(rested);
        outcome
    }

    /// Reports the first damaged guard of the blocks at `addresses`, and mends them all.
    fn check_guards(&mut self, addresses: Range<u32>) -> Result<(), FaultKind> {
        let mut damaged = Vec::new();
        for block in self.arena.live(addresses).filter(|block| !block.private) {
            for guard in block.guards() {
                let bytes: [u8; GUARD.len()] = self.value_at(offset_of(guard));
                if bytes != GUARD {
                    let intact = bytes.iter().zip(GUARD).take_while(|(a, b)| *a == b).count();
                    damaged.push((guard, guard + intact as u32, block.address));
                }
            }
        }
        for &(guard, ..) in &damaged {
            let offsets = offset_of(guard)..offset_of(guard) + GUARD.len();
            self.before_write(offsets.clone());
            self.ram[offsets.clone()].copy_from_slice(&GUARD);
            self.accept(offsets);
        }
        // A long overrun also damages the guard before the next block, which is not to blame.
        damaged.first().map_or(Ok(()), |&(_, address, block)| {
            Err(FaultKind::Overrun { address, block })
        })
    }
}
