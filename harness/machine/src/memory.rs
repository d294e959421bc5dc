//! The guest's address space, and which of its pages have been written.
//!
//! Every area lives in one host buffer. An *offset* is a position in that buffer; RAM comes first.

use std::io;
use std::ops::Range;

use bytemuck::{Pod, bytes_of};
use shakedown_program::{Abi, RAM_MIRRORS, RAM_SIZE, SCRATCHPAD};

use crate::fault::{Access, FaultKind};
use crate::pages::{PAGE, Pages};
use crate::trace::WriteLog;

const RAM: usize = RAM_SIZE as usize;
const SCRATCHPAD_SIZE: usize = (SCRATCHPAD.end - SCRATCHPAD.start) as usize;
const VU0_CODE: u32 = 0x1100_0000;
pub const VU0_DATA: u32 = 0x1100_4000;
const HARDWARE: Range<u32> = 0x1000_0000..0x2000_0000;
/// The harness allocates here, where no console has memory, so it overwrites nothing of a game's.
const ARENA: u32 = 0x0900_0000;
pub const ARENA_SIZE: usize = 16 << 20;

const SCRATCHPAD_OFFSET: usize = RAM;
const VU0_CODE_OFFSET: usize = SCRATCHPAD_OFFSET + SCRATCHPAD_SIZE;
const VU0_DATA_OFFSET: usize = VU0_CODE_OFFSET + PAGE;
const SINK_OFFSET: usize = VU0_DATA_OFFSET + PAGE;
const ARENA_OFFSET: usize = SINK_OFFSET + PAGE;
pub const SIZE: usize = ARENA_OFFSET + ARENA_SIZE;
const PAGES: usize = SIZE / PAGE;

/// A reset keeps this many saved pages, since the next scenario probably writes the same ones.
const KEPT_SAVED: usize = 64;
/// A page that holds both code and data is compared at every call. Past this many, it is cheaper
/// to wait for the next write.
const KEPT_WATCHED: usize = 4;

pub struct Memory {
    buffer: Pages<SIZE>,
    is_ps2: bool,
    /// Pages that need no bookkeeping on a write, because they have had it.
    written: [bool; PAGES],
    has_code: [bool; PAGES],
    is_saved: [bool; PAGES],
    /// What written pages held at the checkpoint. `None` is all zeros.
    saved: Vec<(usize, Option<Box<[u8]>>)>,
    /// Written pages that hold translated code.
    watched: Vec<usize>,
    /// How many outside parties may write RAM without telling us.
    exposures: usize,
    arena_used: usize,
    arena_at_checkpoint: usize,
    /// Hardware pages whose writes are dropped.
    sinks: Vec<u32>,
    /// Whether Unicorn may remember a permission that has been withdrawn.
    pub stale_tlb: bool,
    pub log: Option<WriteLog>,
}

impl Memory {
    pub fn new<'a>(abi: Abi, segments: impl Iterator<Item = (u32, &'a [u8])>) -> io::Result<Self> {
        let mut buffer = Pages::new()?;
        for (address, bytes) in segments {
            buffer.load(address as usize, bytes);
        }
        Ok(Self {
            buffer,
            is_ps2: abi != Abi::O32,
            written: [false; PAGES],
            has_code: [false; PAGES],
            is_saved: [false; PAGES],
            saved: Vec::new(),
            watched: Vec::new(),
            exposures: 0,
            arena_used: 0,
            arena_at_checkpoint: 0,
            sinks: Vec::new(),
            stale_tlb: false,
            log: None,
        })
    }

    pub fn buffer(&self) -> &Pages<SIZE> {
        &self.buffer
    }

    /// Whether `address` is its own offset on every CPU. Only the PS2 has the first page.
    #[inline(always)]
    pub fn is_plain_ram(address: u32) -> bool {
        (PAGE..RAM).contains(&(address as usize))
    }

    /// The offset of an aligned `T` in plain RAM or the arena, where nearly all accesses go.
    #[inline(always)]
    pub fn plain_offset<T>(&self, address: u32) -> Option<usize> {
        if !(address as usize).is_multiple_of(size_of::<T>()) {
            None
        } else if Self::is_plain_ram(address) {
            Some(address as usize)
        } else {
            let distance = address.wrapping_sub(ARENA) as usize;
            // The arena never outgrows its size. Saying so lets the compiler drop a bounds check.
            (distance < self.arena_used.min(ARENA_SIZE)).then_some(ARENA_OFFSET + distance)
        }
    }

    /// The lowest address of the same byte.
    pub fn unmirrored(address: u32) -> u32 {
        let offset = address % RAM_SIZE;
        if RAM_MIRRORS.contains(&(address - offset)) {
            offset
        } else {
            address
        }
    }

    /// The offsets from `address` to the end of its area.
    pub fn locate(&self, address: u32, access: Access) -> Result<Range<usize>, FaultKind> {
        let within = |start: u32, offset: usize, size: usize| {
            let distance = address.wrapping_sub(start) as usize;
            (distance < size).then(|| offset + distance..offset + size)
        };
        let found =
            within(ARENA, ARENA_OFFSET, self.arena_used.next_multiple_of(PAGE)).or_else(|| {
                if !self.is_ps2 {
                    return within(PAGE as u32, PAGE, RAM - PAGE);
                }
                let page = address & !(PAGE as u32 - 1);
                let dropped = access == Access::Write && self.sinks.contains(&page);
                within(address - Self::unmirrored(address), 0, RAM)
                    .or_else(|| within(SCRATCHPAD.start, SCRATCHPAD_OFFSET, SCRATCHPAD_SIZE))
                    .or_else(|| within(VU0_CODE, VU0_CODE_OFFSET, PAGE))
                    .or_else(|| within(VU0_DATA, VU0_DATA_OFFSET, PAGE))
                    .or_else(|| within(page, SINK_OFFSET, PAGE).filter(|_| dropped))
            });
        found.ok_or_else(|| {
            // The kernel's segments show the same devices.
            let physical = if address >> 30 == 2 {
                address & 0x1fff_ffff
            } else {
                address
            };
            if self.is_ps2 && HARDWARE.contains(&physical) {
                FaultKind::Hardware { access, address }
            } else {
                FaultKind::Unmapped { access, address }
            }
        })
    }

    pub fn locate_aligned(
        &self,
        address: u32,
        alignment: usize,
        access: Access,
    ) -> Result<usize, FaultKind> {
        if address as usize & (alignment - 1) != 0 {
            return Err(FaultKind::Misaligned { access, address });
        }
        Ok(self.locate(address, access)?.start)
    }

    /// The instruction at `pc`, and its offset.
    pub fn fetch(&self, pc: u32) -> Result<(u32, usize), FaultKind> {
        let offset = self.locate_aligned(pc, 4, Access::Execute)?;
        match self.value_at(offset) {
            // Zeros are nops, and would slide on into whichever function comes next.
            0 if pc == 0 => Err(FaultKind::NullCall),
            0 if self.is_empty_around(offset) => Err(FaultKind::NoCode),
            word => Ok((word, offset)),
        }
    }

    /// Whether a page's worth of zeros starts one word before `offset`, which spares a delay slot.
    fn is_empty_around(&self, offset: usize) -> bool {
        let rest = &self.buffer.bytes()[offset.saturating_sub(4)..];
        rest.starts_with(&[0; PAGE])
    }

    #[inline(always)]
    pub fn at(&self, offset: usize, length: usize) -> &[u8] {
        &self.buffer.bytes()[offset..offset + length]
    }

    #[inline(always)]
    pub fn value_at<T: Pod>(&self, offset: usize) -> T {
        bytemuck::pod_read_unaligned(self.at(offset, size_of::<T>()))
    }

    /// Stores `value` if that needs no bookkeeping, and gives whether it did.
    #[inline(always)]
    pub fn store_plainly<T: Pod>(&mut self, address: u32, value: T) -> bool {
        let Some(offset) = self.plain_offset::<T>(address) else {
            return false;
        };
        let plain = self.written[offset / PAGE] && self.log.is_none();
        if plain {
            self.buffer.bytes_mut()[offset..offset + size_of::<T>()]
                .copy_from_slice(bytes_of(&value));
        }
        plain
    }

    /// Bytes for the caller to overwrite.
    pub fn at_mut(&mut self, offsets: Range<usize>) -> &mut [u8] {
        self.before_write(offsets.clone());
        &mut self.buffer.bytes_mut()[offsets]
    }

    #[inline(never)]
    fn before_write(&mut self, offsets: Range<usize>) {
        (offsets.start / PAGE..offsets.end.div_ceil(PAGE)).for_each(|page| self.mark_written(page));
        if let Some(log) = &mut self.log {
            log.record(offsets);
        }
    }

    /// Must precede any write to `page`.
    pub fn mark_written(&mut self, page: usize) {
        if std::mem::replace(&mut self.written[page], true) {
            return;
        }
        if !std::mem::replace(&mut self.is_saved[page], true) {
            let bytes = self.at(page * PAGE, PAGE);
            self.saved
                .push((page, (bytes != [0; PAGE]).then(|| bytes.into())));
        }
        if self.has_code[page] {
            self.watched.push(page);
        }
    }

    pub fn mark_code(&mut self, page: usize) {
        if !std::mem::replace(&mut self.has_code[page], true) && self.written[page] {
            self.watched.push(page);
        }
    }

    /// The pages whose translated code may be out of date.
    pub fn watched(&self) -> &[usize] {
        &self.watched
    }

    /// Says that the code of every watched page is up to date.
    pub fn code_checked(&mut self) {
        if self.watched.len() > KEPT_WATCHED && self.exposures == 0 {
            for page in self.watched.drain(..) {
                self.written[page] = false;
            }
            self.stale_tlb = true;
        }
    }

    /// Forgets the saved pages. Watched pages stay watched, so they must be saved again now.
    fn forget_saved(&mut self) {
        for (page, _) in self.saved.drain(..) {
            (self.is_saved[page], self.written[page]) = (false, false);
        }
        std::mem::take(&mut self.watched)
            .into_iter()
            .for_each(|page| self.mark_written(page));
        if self.exposures > 0 {
            self.mark_all_ram();
        }
        self.stale_tlb = true;
    }

    fn mark_all_ram(&mut self) {
        (0..RAM / PAGE).for_each(|page| self.mark_written(page));
    }

    pub fn expose(&mut self) {
        self.exposures += 1;
        self.mark_all_ram();
    }

    pub fn conceal(&mut self) {
        self.exposures = self.exposures.saturating_sub(1);
    }

    pub fn checkpoint(&mut self) {
        self.arena_at_checkpoint = self.arena_used;
        self.forget_saved();
    }

    pub fn reset(&mut self) {
        for index in 0..self.saved.len() {
            let page = self.saved[index].0;
            self.mark_written(page);
            let bytes = &mut self.buffer.bytes_mut()[page * PAGE..][..PAGE];
            let saved = self.saved[index].1.as_deref().unwrap_or(&[0; PAGE]);
            // Comparing first leaves untouched pages uncommitted.
            if bytes != saved {
                bytes.copy_from_slice(saved);
            }
        }
        self.stale_tlb |= self.arena_used.div_ceil(PAGE) != self.arena_at_checkpoint.div_ceil(PAGE);
        self.arena_used = self.arena_at_checkpoint;
        if self.saved.len() > KEPT_SAVED && self.exposures == 0 {
            self.forget_saved();
        }
    }

    /// The address of `size` fresh bytes, aligned for any instruction.
    pub fn allocate(&mut self, size: usize) -> Option<u32> {
        let start = self.arena_used;
        let end = size
            .max(1)
            .checked_next_multiple_of(16)?
            .checked_add(start)?;
        if end > ARENA_SIZE {
            return None;
        }
        self.arena_used = end;
        self.at_mut(ARENA_OFFSET + start..ARENA_OFFSET + end)
            .fill(0);
        Some(ARENA + start as u32)
    }

    pub fn drop_writes(&mut self, address: u32) {
        self.sinks.push(address & !(PAGE as u32 - 1));
    }
}
