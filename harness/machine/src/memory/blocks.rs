//! Allocating in guest memory, and finding the guard zones that were overwritten.

use std::ops::Range;

use super::Memory;
use super::arena::{GUARD, offset_of};
use crate::fault::FaultKind;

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

    /// The fault for a write to `addresses`, which are partly outside their block.
    pub fn overrun(&self, addresses: &Range<u32>) -> Option<FaultKind> {
        let block = self.arena.live(addresses.clone()).next()?;
        let address = match addresses.start < block.address {
            true => addresses.start,
            false => addresses.start.max(block.address + block.size),
        };
        let (is_inside, block) = (block.holds(addresses), block.address);
        (!is_inside).then_some(FaultKind::Overrun { address, block })
    }

    /// Gives that fault, and mends the guards so that the next overrun shows too.
    pub(super) fn check_overrun(&mut self, addresses: Range<u32>) -> Result<(), FaultKind> {
        let fault = self.overrun(&addresses);
        _ = self.check_guards(addresses);
        fault.map_or(Ok(()), Err)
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
