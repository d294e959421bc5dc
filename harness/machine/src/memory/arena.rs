//! The blocks that the harness and its hooks allocate, each between two guard zones.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::map::{ARENA, ARENA_OFFSET, ARENA_SIZE};

/// What a guard zone holds. No two neighbours are alike, so that no fill can go unnoticed.
pub const GUARD: [u8; 32] = *b"\xa5\xc3\x99\xdb\xb7\x8d\xe9\x93\xa7\xcb\x9d\xd3\xb1\x8b\xe3\x97\
                               \xad\xc5\x9b\xd7\xb3\x89\xe7\x95\xa9\xc7\x9f\xd9\xb5\x8f\xe5\x91";
const HINTS: usize = 31;
const GUARD_SIZE: u32 = GUARD.len() as u32;

/// An allocated block of guest memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// Its first byte.
    pub address: u32,
    /// How many bytes were asked for.
    pub size: u32,
    /// What faults and reports call it.
    pub name: Option<Arc<str>>,
    /// Whether it is a hook's own state.
    pub private: bool,
    /// Whether a hook made it during a call, as `malloc` does.
    pub from_hook: bool,
    capacity: u32,
    /// How many blocks had been allocated before it. A free block has none.
    serial: Option<u64>,
}

/// A moment to which allocations can be given back.
#[derive(Clone, Copy, Debug)]
pub struct Mark(u64);

#[derive(Clone, Default)]
pub struct Arena {
    /// In address order, the free ones too.
    blocks: Vec<Block>,
    /// The indices of free blocks, by capacity.
    free: BTreeMap<u32, Vec<usize>>,
    /// The serial numbers and indices of the host's blocks, oldest first.
    of_host: Vec<(u64, usize)>,
    /// By some bits of an address, the index of the block that was last found there.
    hints: [Cell<u32>; HINTS],
    allocations: u64,
    /// Grows with every change, so that a reset can tell whether there was one.
    pub edits: u64,
    pub used: usize,
}

pub fn offset_of(address: u32) -> usize {
    ARENA_OFFSET + (address - ARENA) as usize
}

#[inline]
pub fn is_in_arena(address: u32) -> bool {
    (address.wrapping_sub(ARENA) as usize) < ARENA_SIZE
}

impl Block {
    pub(super) fn is_live(&self) -> bool {
        self.serial.is_some()
    }

    pub(super) fn holds(&self, addresses: &Range<u32>) -> bool {
        self.address <= addresses.start && addresses.end <= self.address + self.size
    }

    /// The addresses of the guard zones before and after it.
    pub(super) fn guards(&self) -> [u32; 2] {
        [self.address - GUARD_SIZE, self.address + self.size]
    }

    /// All that belongs to it, guards included.
    pub(super) fn extent(&self) -> Range<u32> {
        self.address - GUARD_SIZE..self.address + self.capacity + GUARD_SIZE
    }
}

impl Arena {
    pub fn allocate(&mut self, size: usize, private: bool, from_hook: bool) -> Option<&Block> {
        let size = u32::try_from(size).ok().filter(|_| size <= ARENA_SIZE)?;
        // Eight capacities to each power of two, so that freed blocks fit later requests.
        let capacity = size
            .max(1)
            .next_multiple_of((size.next_power_of_two() / 16).max(16));
        let mut block = Block {
            address: ARENA + self.used as u32 + GUARD_SIZE,
            size,
            name: None,
            private,
            from_hook,
            capacity,
            serial: Some(self.allocations),
        };
        let index = match self.free.get_mut(&capacity).and_then(Vec::pop) {
            Some(index) => {
                block.address = self.blocks[index].address;
                self.blocks[index] = block;
                index
            }
            None => {
                let used = self.used + block.extent().len();
                self.used = Some(used).filter(|&used| used <= ARENA_SIZE)?;
                self.blocks.push(block);
                self.blocks.len() - 1
            }
        };
        if !from_hook && !private {
            self.of_host.push((self.allocations, index));
        }
        (self.allocations, self.edits) = (self.allocations + 1, self.edits + 1);
        Some(&self.blocks[index])
    }

    /// The index of the live block that starts at `address`.
    fn index(&self, address: u32) -> Option<usize> {
        let found = self.blocks.binary_search_by_key(&address, |it| it.address);
        found.ok().filter(|&index| self.blocks[index].is_live())
    }

    /// Gives whether a live block starts at `address`.
    pub fn name(&mut self, address: u32, name: Arc<str>) -> bool {
        self.edits += 1;
        let index = self.index(address);
        index.map(|at| self.blocks[at].name = Some(name)).is_some()
    }

    /// Gives whether a live block started at `address`.
    pub fn free(&mut self, address: u32) -> bool {
        self.index(address).map(|at| self.free_at(at)).is_some()
    }

    fn free_at(&mut self, index: usize) {
        let block = &mut self.blocks[index];
        (block.serial, self.edits) = (None, self.edits + 1);
        self.free.entry(block.capacity).or_default().push(index);
        let is_gone = |&mut (serial, at): &mut (u64, usize)| self.blocks[at].serial != Some(serial);
        while self.of_host.pop_if(is_gone).is_some() {}
    }

    pub fn mark(&self) -> Mark {
        Mark(self.allocations)
    }

    /// Frees what the host has allocated since `mark`.
    pub fn release(&mut self, mark: Mark) {
        while let Some((serial, index)) = self.of_host.pop_if(|newest| newest.0 >= mark.0) {
            if self.blocks[index].serial == Some(serial) {
                self.free_at(index);
            }
        }
    }

    fn first_touching(&self, addresses: &Range<u32>) -> usize {
        match addresses.end <= ARENA {
            true => self.blocks.len(),
            false => (self.blocks).partition_point(|it| it.extent().end <= addresses.start),
        }
    }

    /// The blocks, live or free, that have any of `addresses` in their extent.
    pub fn touching(&self, addresses: Range<u32>) -> impl Iterator<Item = &Block> {
        let rest = self.blocks[self.first_touching(&addresses)..].iter();
        rest.take_while(move |it| it.extent().start < addresses.end)
    }

    /// The first of [`live`](Self::live). Suites go back to the same few blocks again and again.
    #[inline]
    pub fn first_live(&self, addresses: Range<u32>) -> Option<&Block> {
        if !is_in_arena(addresses.start) && !is_in_arena(addresses.end.wrapping_sub(1)) {
            return None;
        }
        let hint = &self.hints[addresses.start as usize / 64 % HINTS];
        let hinted = self.blocks.get(hint.get() as usize);
        hinted
            .filter(|it| it.is_live() && it.holds(&addresses))
            .or_else(|| {
                hint.set(self.first_touching(&addresses) as u32);
                self.live(addresses).next()
            })
    }

    pub fn live(&self, addresses: Range<u32>) -> impl Iterator<Item = &Block> {
        self.touching(addresses).filter(|block| block.is_live())
    }
}
