//! `malloc` and its relatives: a free list for each power of two, over the machine's allocator.

use bytemuck::{Pod, Zeroable};
use shakedown_machine::{Error, Machine, Ptr, Result};

use crate::charge_for;
use crate::error::stop;
use crate::state::State;

const SMALLEST: u32 = 16;
const CLASSES: usize = u32::BITS as usize;

/// Lies just before each block, and keeps it aligned for `lq`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// The block's address while it is in use, and its complement while it is free.
    mark: u32,
    /// The size that was asked for.
    size: u32,
    next_free: u32,
    padding: u32,
}

fn header(block: u32) -> Ptr<Header> {
    Ptr::new(block.wrapping_sub(size_of::<Header>() as u32))
}

/// Its state is the first free block of each size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Heap(State);

impl Heap {
    pub fn new(machine: &mut Machine) -> Result<Self> {
        State::new(machine, size_of::<[u32; CLASSES]>()).map(Self)
    }

    /// The capacity of blocks that hold `size`, and their free list.
    fn class(self, machine: &Machine, size: u32) -> Result<(usize, Ptr<u32>)> {
        let capacity = size.max(SMALLEST).checked_next_power_of_two();
        let capacity = capacity.ok_or(Error::OutOfMemory(size as usize))?;
        let lists = self.0.contents::<u32>(machine)?;
        Ok((capacity as usize, lists.at(capacity.ilog2() as usize)))
    }

    /// A zeroed block. Running out is an error and not a null, since the limit is not the game's.
    pub fn allocate(self, machine: &mut Machine, size: u32) -> Result<u32> {
        let (capacity, list) = self.class(machine, size)?;
        let mut block = machine.read(list)?;
        if block == 0 {
            let start = machine.alloc_bytes(size_of::<Header>() + capacity)?;
            block = start + size_of::<Header>() as u32;
        } else {
            let Header {
                mark, next_free, ..
            } = machine.read(header(block))?;
            if mark != !block {
                let reason = format!("the heap was overwritten just before {block:#010x}");
                return Err(stop(machine, reason));
            }
            machine.write(list, next_free)?;
            machine.bytes_mut(block, capacity)?.fill(0);
            charge_for(machine, capacity);
        }
        let (mark, zeros) = (block, Header::zeroed());
        machine.write(
            header(block),
            Header {
                mark,
                size,
                ..zeros
            },
        )?;
        Ok(block)
    }

    pub fn free(self, machine: &mut Machine, block: u32) -> Result<()> {
        if block == 0 {
            return Ok(());
        }
        let mut freed = live_header(machine, block)?;
        let (_, list) = self.class(machine, freed.size)?;
        (freed.mark, freed.next_free) = (!block, machine.read(list)?);
        machine.write(header(block), freed)?;
        machine.write(list, block)
    }

    pub fn reallocate(self, machine: &mut Machine, block: u32, size: u32) -> Result<u32> {
        if block == 0 {
            return self.allocate(machine, size);
        }
        let kept = live_header(machine, block)?.size.min(size);
        let contents = machine.bytes(block, kept as usize)?.to_vec();
        self.free(machine, block)?;
        let moved = self.allocate(machine, size)?;
        machine.write_bytes(moved, &contents).map(|()| moved)
    }
}

fn live_header(machine: &Machine, block: u32) -> Result<Header> {
    let problem = match machine.read(header(block)) {
        Ok(header) if header.mark == block => return Ok(header),
        Ok(header) if header.mark == !block => "is already free",
        _ => "did not come from the hooked malloc",
    };
    let reason = format!("free of {block:#010x}, which {problem}");
    Err(stop(machine, reason))
}
