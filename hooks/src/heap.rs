//! `malloc` and its relatives, over the machine's blocks, which have guard zones.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use shakedown_machine::{Machine, Ptr, Result};

use crate::charge_for;
use crate::error::{call_site, caller, stop};

/// What every block is aligned to.
const ALIGNMENT: u32 = 16;

/// It keeps only the name of the blocks from each call site, which is slow to work out.
#[derive(Clone, Default)]
pub(crate) struct Heap(Arc<Mutex<BTreeMap<u32, Arc<str>>>>);

impl Heap {
    /// A zeroed block. Running out is an error and not a null, since the limit is not the game's.
    pub fn allocate(&self, machine: &mut Machine, size: u32) -> Result<u32> {
        let block = machine.alloc_bytes(size as usize)?;
        let mut names = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let name = names.entry(call_site(machine));
        let name = name.or_insert_with(|| format!("the allocation by {}", caller(machine)).into());
        machine.name_block(block, name.clone());
        charge_for(machine, size as usize);
        Ok(block)
    }

    /// For more than the usual alignment, the memory lies inside a larger block, after a word that
    /// points to that block.
    pub fn allocate_aligned(
        &self,
        machine: &mut Machine,
        alignment: u32,
        size: u32,
    ) -> Result<u32> {
        if alignment <= ALIGNMENT {
            return self.allocate(machine, size);
        }
        let block = self.allocate(machine, size.saturating_add(alignment))?;
        let address = (block + 4).next_multiple_of(alignment);
        machine
            .write(Ptr::new(address - 4), block)
            .map(|()| address)
    }

    pub fn free(&self, machine: &mut Machine, address: u32) -> Result<()> {
        if address != 0 {
            machine.free(find(machine, address)?.0)?;
        }
        Ok(())
    }

    pub fn reallocate(&self, machine: &mut Machine, address: u32, size: u32) -> Result<u32> {
        let kept = self.size(machine, address)?.min(size);
        let contents = machine.bytes(address, kept as usize)?.to_vec();
        self.free(machine, address)?;
        let moved = self.allocate(machine, size)?;
        machine.write_bytes(moved, &contents).map(|()| moved)
    }

    pub fn size(&self, machine: &Machine, address: u32) -> Result<u32> {
        match address {
            0 => Ok(0),
            _ => find(machine, address).map(|(_, size)| size),
        }
    }
}

/// The block that was handed out as `address`, and how much of it lies from there on.
fn find(machine: &Machine, address: u32) -> Result<(u32, u32)> {
    let block = machine
        .inspect()
        .block_at(address)
        .filter(|block| !block.private);
    let found = block.and_then(|block| {
        let offset = address.checked_sub(block.address)?;
        let pointer = || machine.read(Ptr::<u32>::new(address - 4)).ok();
        let is_aligned =
            || address.is_multiple_of(2 * ALIGNMENT) && pointer() == Some(block.address);
        (offset == 0 || is_aligned()).then_some((block.address, block.size.checked_sub(offset)?))
    });
    found.ok_or_else(|| {
        let problem = "is already free, or did not come from the hooked malloc";
        stop(machine, format!("free of {address:#010x}, which {problem}"))
    })
}
