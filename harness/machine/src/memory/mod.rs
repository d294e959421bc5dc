//! The guest's address space.
//!
//! Every area lives in one host buffer. An *offset* is a position in that buffer; RAM comes first.
//! Loads and stores, Unicorn's and Rust's, go straight to pages that are in their TLB. A page gets
//! there for writing only once all who care about writes have taken note of it.

mod arena;
mod audit;
mod blocks;
mod changes;
mod checkpoint;
mod code;
mod copies;
mod effects;
mod inversion;
mod journal;
mod map;
mod observer;
mod order;
mod page_set;
mod tlb;
mod write_log;

use std::ops::Range;

use bytemuck::{Pod, pod_read_unaligned};
use shakedown_program::ByteOrder;

use self::arena::Arena;
pub use self::arena::{Block, Mark};
use self::audit::Audit;
use self::changes::Changes;
use self::checkpoint::Checkpoint;
use self::code::CodeWords;
use self::copies::by_page;
use self::effects::Effects;
pub use self::inversion::Inverted;
pub use self::journal::{Call, Effect, Hooked, Journal};
pub use self::map::{AREAS_SIZE, Area, MemoryMap};
use self::map::{ARENA, ARENA_OFFSET, SINK_OFFSET};
pub use self::observer::{Comparison, ComparisonKind, Observer};
pub use self::order::in_order;
use self::page_set::PAGES;
use self::tlb::Tlb;
pub use self::write_log::{Origin, Sample, WriteLog, Writer};
use crate::fault::{Access, FaultKind};
use crate::unicorn::{PAGE, Ram};

pub struct Memory {
    pub ram: Ram,
    pub map: &'static MemoryMap,
    /// What is in force of the map's reserved addresses.
    reserved: Vec<Range<u32>>,
    /// The usual addresses of RAM past those, which is where nearly every access goes.
    plain: Range<u32>,
    /// Hardware pages whose writes are dropped.
    sinks: Vec<u32>,
    readable: Tlb,
    writable: Tlb,
    /// Whether Unicorn may remember a permission that has been withdrawn.
    pub stale_tlb: bool,
    /// Pages that need no bookkeeping on a write, because they have had it.
    ready: [bool; PAGES],
    checkpoint: Checkpoint,
    /// How many outside parties may write RAM without telling us.
    exposures: usize,
    pub code: CodeWords,
    /// Whether translated code is running, which must not outlive its source.
    pub in_translation: bool,
    pub arena: Arena,
    changes: Changes,
    pub(crate) audit: Audit,
    pub inverted: Vec<Inverted>,
    in_call: bool,
    stack_offsets: Range<usize>,
    pub effects: Option<Effects>,
    pub log: Option<WriteLog>,
    /// Who the host's next writes are from.
    pub writer: Writer,
    pub observer: Option<Box<dyn Observer>>,
}

impl Memory {
    pub fn new(ram: Ram, map: &'static MemoryMap) -> Self {
        Self {
            ram,
            map,
            reserved: map.reserved.to_vec(),
            plain: map.ram_past(map.reserved),
            sinks: Vec::new(),
            readable: Tlb::new(),
            writable: Tlb::new(),
            stale_tlb: false,
            ready: [false; PAGES],
            checkpoint: Checkpoint::default(),
            exposures: 0,
            code: CodeWords::default(),
            in_translation: false,
            arena: Arena::default(),
            changes: Changes::default(),
            audit: Audit::default(),
            inverted: Vec::new(),
            in_call: false,
            stack_offsets: 0..0,
            effects: None,
            log: None,
            writer: Writer::Host,
            observer: None,
        }
    }

    #[inline(always)]
    pub fn is_big_endian(&self) -> bool {
        self.map.order == ByteOrder::Big
    }

    /// Puts a part of the program at an address, reserved or not.
    pub fn load_segment(&mut self, place: u32, bytes: &[u8]) -> Result<(), FaultKind> {
        let area = self.map.offsets(place);
        let area = area.filter(|area| area.len() >= bytes.len());
        let area = area.ok_or_else(|| self.map.missing(place, Access::Write))?;
        self.ram.load(area.start, bytes);
        Ok(())
    }

    /// Makes reserved addresses usable from `offset` into RAM on.
    pub fn unreserve_from(&mut self, offset: u32) {
        let kept = offset & !(PAGE as u32 - 1);
        for range in &mut self.reserved {
            range.end = range.end.min(range.start.saturating_add(kept));
        }
        self.plain = self.map.ram_past(&self.reserved);
    }

    /// Says where calls keep their stack, whose changes are no effects.
    pub fn set_stack(&mut self, addresses: Range<u32>) {
        let start = self.locate(addresses.start, Access::Write);
        self.stack_offsets = start.map_or(0..0, |at| at.start..at.start + addresses.len());
    }

    pub fn drop_writes(&mut self, address: u32) {
        self.sinks.push(address & !(PAGE as u32 - 1));
    }

    /// The offsets from `address` to the end of its area.
    #[inline(always)]
    pub fn locate(&self, address: u32, access: Access) -> Result<Range<usize>, FaultKind> {
        if self.plain.contains(&address) {
            let start = self.map.areas[0].starts[0];
            return Ok((address - start) as usize..(self.plain.end - start) as usize);
        }
        let (into_arena, mapped) = (
            address.wrapping_sub(ARENA) as usize,
            self.arena.used.next_multiple_of(PAGE),
        );
        if into_arena < mapped {
            return Ok(ARENA_OFFSET + into_arena..ARENA_OFFSET + mapped);
        }
        self.locate_elsewhere(address, access)
    }

    #[cold]
    fn locate_elsewhere(&self, address: u32, access: Access) -> Result<Range<usize>, FaultKind> {
        match self.map.offsets(address) {
            Some(area) if !self.reserved.iter().any(|it| it.contains(&address)) => Ok(area),
            _ if access == Access::Write
                && self.sinks.contains(&(address & !(PAGE as u32 - 1))) =>
            {
                Ok(SINK_OFFSET + address as usize % PAGE..SINK_OFFSET + PAGE)
            }
            _ => Err(self.map.missing(address, access)),
        }
    }

    /// Whether a page that was once located is still there. Only the arena ever shrinks.
    #[inline(always)]
    pub fn is_still_mapped(&self, page_offset: usize) -> bool {
        page_offset < ARENA_OFFSET + self.arena.used
    }

    /// The offsets of `length` bytes at `address`.
    #[inline(always)]
    pub fn offsets(
        &self,
        address: u32,
        length: usize,
        access: Access,
    ) -> Result<Range<usize>, FaultKind> {
        if length == 0 {
            return Ok(0..0);
        }
        let area = self.locate(address, access)?;
        if length > area.len() {
            let address = address.wrapping_add(area.len() as u32);
            return Err(FaultKind::Unmapped { access, address });
        }
        Ok(area.start..area.start + length)
    }

    /// The same where the console keeps the guest out too, as it does of a kernel's part of RAM.
    #[inline]
    pub fn any_offsets(&self, address: u32, length: usize) -> Result<Range<usize>, FaultKind> {
        self.offsets(address, length, Access::Read)
            .or_else(|fault| {
                let area = self.map.offsets(address).filter(|it| length <= it.len());
                area.map(|it| it.start..it.start + length).ok_or(fault)
            })
    }

    /// The instruction at `pc`, and its offset.
    pub fn fetch(&self, pc: u32) -> Result<(u32, usize), FaultKind> {
        aligned(pc, 4, Access::Execute)?;
        let area = self.locate(pc, Access::Execute);
        let found = area.map(|area| {
            (
                in_order(self.is_big_endian(), self.value_at(area.start)),
                area.start,
            )
        });
        match found {
            Ok((0, _)) | Err(_) if pc == 0 => Err(FaultKind::NullCall),
            Ok((0, offset)) if self.is_empty_around(offset) => Err(FaultKind::NoCode),
            found => found,
        }
    }

    /// Whether a page's worth of zeros starts one word before `offset`, which spares a delay slot.
    /// Zeros are nops, and would slide on into whichever function comes next.
    #[inline]
    pub fn is_empty_around(&self, offset: usize) -> bool {
        let start = offset.saturating_sub(4);
        self.value_at::<u32>(start) == 0 && self.ram[start..].starts_with(&[0; PAGE])
    }

    #[inline(always)]
    pub fn value_at<T: Pod>(&self, offset: usize) -> T {
        pod_read_unaligned(&self.ram[offset..offset + size_of::<T>()])
    }

    /// The aligned value at `address`, if its page needs no question.
    #[inline(always)]
    pub fn load_quickly<T: Pod>(&self, address: u32) -> Option<T> {
        let offset = self.readable.offset::<T>(address)?;
        Some(pod_read_unaligned(
            self.ram.get(offset..offset + size_of::<T>())?,
        ))
    }

    /// Stores `bytes` if they are aligned for a `T` and their page needs no question.
    #[inline(always)]
    pub fn store_quickly<T>(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        let offset = self.writable.offset::<T>(address)?;
        (self.ram.get_mut(offset..offset + bytes.len())?).copy_from_slice(bytes);
        Some(())
    }

    /// A load by the instruction at `pc`, of bytes that lie within one aligned quadword.
    #[inline(always)]
    pub fn load(
        &mut self,
        pc: u32,
        address: u32,
        alignment: usize,
        bytes: &mut [u8],
    ) -> Result<(), FaultKind> {
        aligned(address, alignment, Access::Read)?;
        if (self.observer.as_mut()).is_some_and(|it| it.serve_read(pc, address, bytes)) {
            return Ok(());
        }
        let area = self.locate(address, Access::Read)?;
        let offset = area.start;
        bytes.copy_from_slice(&self.ram[offset..offset + bytes.len()]);
        match &mut self.observer {
            Some(observer) => {
                observer.read(pc, address, bytes);
                self.audit_load(pc, address, offset..offset + bytes.len());
            }
            None if area.end % PAGE == 0 => self.readable.insert(address, offset),
            None => (),
        }
        Ok(())
    }

    /// A store by the instruction at `pc`, of bytes that lie within one aligned quadword.
    #[inline(always)]
    pub fn store(
        &mut self,
        pc: u32,
        address: u32,
        alignment: usize,
        bytes: &[u8],
    ) -> Result<(), FaultKind> {
        aligned(address, alignment, Access::Write)?;
        if (self.observer.as_mut()).is_some_and(|it| it.serve_write(pc, address, bytes)) {
            return Ok(());
        }
        let area = self.locate(address, Access::Write)?;
        let offset = area.start;
        let offsets = offset..offset + bytes.len();
        if self.prepare(offset / PAGE) {
            // A page that an area only begins must not be opened as a whole.
            if !self.is_watched() && area.end % PAGE == 0 {
                self.writable.insert(address, offset);
            }
        } else if self.code.overlaps(offsets.clone()) {
            if self.in_translation {
                // The stepper takes over, and repeats the store.
                return Err(FaultKind::Unsupported("a store into translated code"));
            }
            self.code.overwritten.insert(offset / PAGE);
        }
        if let Some(observer) = &mut self.observer {
            observer.write(pc, address, &self.ram[offsets.clone()], bytes);
            self.audit_store(pc, offsets.clone(), bytes);
        }
        if let Some(log) = &mut self.log {
            log.record(offsets.clone(), Writer::Instruction(pc));
        }
        self.ram[offsets].copy_from_slice(bytes);
        Ok(())
    }

    /// Bytes for the host or a hook to overwrite.
    #[inline]
    pub fn at_mut(&mut self, offsets: Range<usize>) -> &mut [u8] {
        if self.in_call {
            self.before_write(offsets.clone());
        } else {
            self.before_host_write(offsets.clone());
            self.expect_host_write(offsets.clone());
            self.note_host_write(offsets.clone());
        }
        self.watched_mut(offsets)
    }

    /// The same for a hook's own state, whose changes are never looked for.
    #[inline]
    pub fn private_mut(&mut self, offsets: Range<usize>) -> &mut [u8] {
        self.before_host_write(offsets.clone());
        self.watched_mut(offsets)
    }

    #[inline]
    fn watched_mut(&mut self, offsets: Range<usize>) -> &mut [u8] {
        if let Some(observer) = &mut self.observer {
            observer.host_write(self.map.address_of(offsets.start), offsets.len());
        }
        if let Some(log) = &mut self.log {
            log.record(offsets.clone(), self.writer);
        }
        &mut self.ram[offsets]
    }

    #[inline]
    fn before_write(&mut self, offsets: Range<usize>) {
        for (page, part) in by_page(offsets) {
            if !self.prepare(page) && self.code.overlaps(part) {
                self.code.overwritten.insert(page);
            }
        }
    }

    /// Leaves the pages unready, so that those which only the host writes are never compared.
    #[inline]
    fn before_host_write(&mut self, offsets: Range<usize>) {
        for (page, part) in by_page(offsets).filter(|&(page, _)| !self.ready[page]) {
            self.checkpoint.save(page, &self.ram[page * PAGE..][..PAGE]);
            if self.code.overlaps(part) {
                self.code.overwritten.insert(page);
            }
        }
    }

    /// Must precede any write to `page`. Gives whether further writes may go unannounced, which
    /// those to a page with translated code never do.
    #[inline]
    pub fn prepare(&mut self, page: usize) -> bool {
        self.ready[page] || self.announce(page)
    }

    fn announce(&mut self, page: usize) -> bool {
        let (is_compared, bytes) = (self.is_compared(page), &self.ram[page * PAGE..][..PAGE]);
        self.checkpoint.save(page, bytes);
        if is_compared {
            self.changes.copies.watch(page, bytes);
        }
        self.ready[page] = !self.code.has_page(page);
        self.ready[page]
    }

    /// Makes the next write to each of `pages` be announced again.
    #[inline]
    fn protect(&mut self, pages: impl IntoIterator<Item = usize>) {
        let mut was_ready = false;
        for page in pages {
            was_ready |= std::mem::take(&mut self.ready[page]);
        }
        if was_ready {
            self.writable.clear();
            self.stale_tlb = true;
        }
    }

    /// Sends Rust's next access to each page the long way, where it can be watched.
    pub fn forget_shortcuts(&mut self) {
        self.readable.clear();
        self.writable.clear();
    }

    fn flush_tlbs(&mut self) {
        self.forget_shortcuts();
        self.stale_tlb = true;
    }

    /// Notes that translated code was made from the word at `offset`.
    pub fn mark_code(&mut self, offset: usize) {
        if self.code.insert(offset) {
            self.protect([offset / PAGE]);
        }
    }

    /// The pages whose translated code may be out of date.
    #[inline]
    pub fn take_overwritten(&mut self) -> Vec<usize> {
        if self.exposures > 0 {
            self.code.suspect_all();
        }
        self.code.overwritten.take()
    }

    #[inline]
    pub fn note_hook(&mut self, address: u32) {
        if let Some(observer) = &mut self.observer {
            observer.hook(address);
        }
        if let Some(effects) = &mut self.effects {
            effects.count_hook(Hooked::Function(address));
        }
    }

    /// Whether every access must be seen.
    #[inline]
    pub fn is_watched(&self) -> bool {
        self.observer.is_some() || self.log.is_some()
    }

    /// From here to [`end_call`](Self::end_call), writes are the guest's, even those of hooks.
    #[inline]
    pub fn begin_call(&mut self) {
        if !self.in_call {
            self.keep_reads();
            self.expect_host_write(0..0);
            self.accept_outside_writes();
            self.begin_inversion();
            self.in_call = true;
        }
    }

    /// Gives the fault if the call wrote past a block.
    #[inline]
    pub fn end_call(&mut self) -> Result<(), FaultKind> {
        if !std::mem::take(&mut self.in_call) {
            return Ok(());
        }
        self.collect_changes()
    }
}

#[inline(always)]
fn aligned(address: u32, alignment: usize, access: Access) -> Result<(), FaultKind> {
    match address as usize & (alignment - 1) {
        0 => Ok(()),
        _ => Err(FaultKind::Misaligned { access, address }),
    }
}
