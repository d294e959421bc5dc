//! Which guest addresses exist, and where their bytes lie in the host's buffer.

use std::ops::Range;

use shakedown_program::ByteOrder;

use crate::fault::{Access, FaultKind};
use crate::unicorn::{PAGE, RAM_BYTES};

/// The harness allocates here, where no console has memory, so it overwrites nothing of a game's.
pub const ARENA: u32 = 0x0900_0000;
pub const ARENA_SIZE: usize = 32 << 20;
pub const ARENA_OFFSET: usize = RAM_BYTES - ARENA_SIZE;
/// Receives the writes that are to be forgotten.
pub const SINK_OFFSET: usize = ARENA_OFFSET - PAGE;
/// The room for all of a map's areas.
pub const AREAS_SIZE: usize = SINK_OFFSET;

/// Memory that shows at one or more addresses. The first is the usual one.
#[derive(Clone, Copy)]
pub struct Area {
    /// What reports call it, unless it is RAM.
    pub name: Option<&'static str>,
    pub starts: &'static [u32],
    pub size: u32,
}

/// A console's address space.
pub struct MemoryMap {
    pub order: ByteOrder,
    /// RAM comes first.
    pub areas: &'static [Area],
    /// Addresses in those areas that a game may not use, so that null pointers fault.
    pub reserved: &'static [Range<u32>],
    pub hardware: &'static [Range<u32>],
    /// Where a call's stack starts. Where games use all of a small RAM, it lies in the arena.
    pub stack_top: Option<u32>,
}

impl MemoryMap {
    /// Each area, with its offset in the host's buffer.
    fn placed(&self) -> impl Iterator<Item = (&Area, usize)> {
        self.areas.iter().scan(0, |next, area| {
            let offset = *next;
            *next += (area.size as usize).next_multiple_of(PAGE);
            Some((area, offset))
        })
    }

    /// The area that holds `address`, its offset, and how far into it the address is.
    #[inline]
    fn find(&self, address: u32) -> Option<(&Area, usize, u32)> {
        self.placed().find_map(|(area, offset)| {
            let mut distances = area.starts.iter().map(|&start| address.wrapping_sub(start));
            Some((area, offset, distances.find(|&by| by < area.size)?))
        })
    }

    /// The usual addresses of RAM after the last of `reserved` that lies in it.
    pub fn ram_past(&self, reserved: &[Range<u32>]) -> Range<u32> {
        let ram = self.areas[0].starts[0]..self.areas[0].starts[0] + self.areas[0].size;
        let inside = reserved.iter().filter(|it| it.start < ram.end);
        inside.map(|it| it.end).fold(ram.start, u32::max)..ram.end
    }

    /// The usual address of the same byte.
    #[inline]
    pub fn unmirrored(&self, address: u32) -> u32 {
        self.find(address)
            .map_or(address, |(area, _, by)| area.starts[0] + by)
    }

    /// Every address of the same byte.
    pub fn mirrors(&self, address: u32) -> Vec<u32> {
        self.find(address).map_or(vec![address], |(area, _, by)| {
            area.starts.iter().map(|start| start + by).collect()
        })
    }

    /// The usual address of the byte at `offset`.
    pub fn address_of(&self, offset: usize) -> u32 {
        let (start, base) = match self.placed().take_while(|&(_, at)| at <= offset).last() {
            Some((area, base)) if offset < ARENA_OFFSET => (area.starts[0], base),
            _ => (ARENA, ARENA_OFFSET),
        };
        start + (offset - base) as u32
    }

    /// The offsets from `address` to the end of its area, reserved or not.
    #[inline]
    pub fn offsets(&self, address: u32) -> Option<Range<usize>> {
        let (area, offset, by) = self.find(address)?;
        Some(offset + by as usize..offset + area.size as usize)
    }

    /// Why there is nothing at `address`.
    #[cold]
    pub fn missing(&self, address: u32, access: Access) -> FaultKind {
        if self.hardware.iter().any(|range| range.contains(&address)) {
            FaultKind::Hardware { access, address }
        } else {
            FaultKind::Unmapped { access, address }
        }
    }
}
