//! Allocating in guest memory, and finding the guard zones that were overwritten.

use std::ops::Range;

use super::arena::{GUARD, offset_of};
use super::{Block, Memory};
use crate::fault::FaultKind;

impl Memory {
    /// The address of `size` zeroed bytes, aligned for any instruction.
    pub fn allocate(&mut self, size: usize, private: bool) -> Option<u32> {
        let block = self.arena.allocate(size, private, self.in_call)?;
        let (address, extent) = (block.address, block.extent());
        let start = offset_of(extent.start);
        let offsets = start..start + size + 2 * GUARD.len();
        let bytes = self.at_mut(offsets);
        bytes.fill(0);
        bytes[..GUARD.len()].copy_from_slice(&GUARD);
        bytes[GUARD.len() + size..].copy_from_slice(&GUARD);
        // A longer block that was here, earlier in the same call, may have changed more.
        self.accept(start..start + extent.len());
        Some(address)
    }

    /// Frees the block at `address`, and gives whether there was one. An overrun is found first.
    pub fn free(&mut self, address: u32) -> Result<bool, FaultKind> {
        self.check_guards(address..address.saturating_add(1))?;
        Ok(self.arena.free(address))
    }

    /// Bytes for the host or a hook to overwrite, at `addresses`, unless they pass a block's end.
    #[inline]
    pub fn guarded_mut(
        &mut self,
        addresses: Range<u32>,
        offsets: Range<usize>,
    ) -> Result<&mut [u8], FaultKind> {
        if !offsets.is_empty() && self.block_for(addresses)?.is_some_and(|it| it.private) {
            return Ok(self.private_mut(offsets));
        }
        self.audit_hook(offsets.clone());
        Ok(self.at_mut(offsets))
    }

    /// The block of `addresses`, or the fault for a write to them if they are partly outside it.
    #[inline]
    fn block_for(&self, addresses: Range<u32>) -> Result<Option<&Block>, FaultKind> {
        match self.arena.first_live(addresses.clone()) {
            Some(block) if !block.holds(&addresses) => Err(FaultKind::Overrun {
                address: match addresses.start < block.address {
                    true => addresses.start,
                    false => addresses.start.max(block.address + block.size),
                },
                block: block.address,
            }),
            block => Ok(block),
        }
    }

    /// Gives that fault, and mends the guards so that the next overrun shows too.
    pub(super) fn check_overrun(&mut self, addresses: Range<u32>) -> Result<(), FaultKind> {
        let outcome = self.block_for(addresses.clone()).map(drop);
        _ = self.check_guards(addresses);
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
        damaged.first().map_or(Ok(()), |&(_, address, block)| {
            Err(FaultKind::Overrun { address, block })
        })
    }
}
