//! Guest code as the stepper knows it: decoded once, with what has run and how often.

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashSet;

use crate::fault::Access;
use crate::memory::{Memory, MemoryMap};
use crate::unicorn::PAGE;

/// `row` belongs to `word`, the instruction has run, and the machine does not want control here.
pub const PLAIN: u8 = 1;
pub const RAN: u8 = 2;
pub const NOT_TAKEN: u8 = 4;
pub const TAKEN: u8 = 8;
/// How far one target must lead all others for a jump to be expected to go there.
const CONVINCING_LEAD: u8 = 8;

/// One instruction. Memory is compared with `word` at each step, so new code takes effect at once.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub word: u32,
    /// Where a jump through a register mostly goes, and by what lead.
    target: u32,
    lead: u8,
    pub flags: u8,
    pub row: u16,
    /// How often a jump or a call has led here.
    pub heat: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Page {
    pub entries: [Entry; PAGE / 4],
    /// Where its words lie in memory.
    pub offset: usize,
}

impl Entry {
    /// Takes a majority vote, which needs only the leader.
    #[inline(always)]
    pub fn vote(&mut self, target: u32) {
        match self.lead {
            _ if self.target == target => self.lead = self.lead.saturating_add(1),
            0 => self.target = target,
            _ => self.lead -= 1,
        }
    }
}

/// An instruction, or else a direction of a branch.
pub type Reached = (u32, Option<bool>);

#[derive(Default)]
pub struct Decoded {
    pub pages: Pages,
    /// The unmirrored addresses at which the machine wants control. They are never removed, so a
    /// hook that comes and goes costs one translation.
    pub stops: FxHashSet<u32>,
    /// What has been reached for the first time.
    pub fresh: Vec<Reached>,
}

/// By the top and the middle ten bits of their addresses.
#[derive(Default)]
pub struct Pages(Vec<Vec<Option<Box<Page>>>>);

pub fn flag(direction: Option<bool>) -> u8 {
    direction.map_or(RAN, |taken| if taken { TAKEN } else { NOT_TAKEN })
}

fn indices(pc: u32) -> [usize; 3] {
    [pc >> 22, pc >> 12 & 1023, pc >> 2 & 1023].map(|index| index as usize)
}

impl Pages {
    /// The page of `pc`, unless there is no memory there.
    #[inline(always)]
    pub fn page(&mut self, pc: u32, memory: &Memory) -> Option<&mut Page> {
        let [top, middle, _] = indices(pc);
        if self.get(pc).is_none() {
            self.add(pc, memory)?;
        }
        let page = self.0.get_mut(top)?.get_mut(middle)?.as_deref_mut()?;
        memory.is_still_mapped(page.offset).then_some(page)
    }

    #[inline(never)]
    fn add(&mut self, pc: u32, memory: &Memory) -> Option<()> {
        let offset = memory.locate(pc, Access::Execute).ok()?.start / PAGE * PAGE;
        let [top, middle, _] = indices(pc);
        self.0.resize(self.0.len().max(top + 1), Vec::new());
        self.0[top].resize(1024, None);
        self.0[top][middle].insert(bytemuck::zeroed_box()).offset = offset;
        Some(())
    }

    pub fn entry(&mut self, pc: u32, memory: &Memory) -> Option<&mut Entry> {
        Some(&mut self.page(pc, memory)?.entries[indices(pc)[2]])
    }

    #[inline(always)]
    pub fn get(&self, pc: u32) -> Option<&Entry> {
        let [top, middle, word] = indices(pc);
        Some(&self.0.get(top)?.get(middle)?.as_ref()?.entries[word])
    }

    fn get_mut(&mut self, pc: u32) -> Option<&mut Entry> {
        let [top, middle, word] = indices(pc);
        Some(&mut self.0.get_mut(top)?.get_mut(middle)?.as_mut()?.entries[word])
    }
}

impl Decoded {
    /// Gives whether the stop is new.
    pub fn stop_at(&mut self, address: u32, map: &MemoryMap) -> bool {
        let is_new = self.stops.insert(map.unmirrored(address));
        if is_new {
            for pc in map.mirrors(address) {
                if let Some(entry) = self.pages.get_mut(pc) {
                    entry.flags &= !PLAIN;
                }
            }
        }
        is_new
    }

    pub fn reach(&mut self, reached: Reached, memory: &Memory) {
        if !self.has_reached(reached)
            && let Some(entry) = self.pages.entry(reached.0, memory)
        {
            entry.flags |= flag(reached.1);
            self.fresh.push(reached);
        }
    }

    pub fn has_reached(&self, (pc, direction): Reached) -> bool {
        (self.pages.get(pc)).is_some_and(|entry| entry.flags & flag(direction) != 0)
    }

    /// Changes the heat of `pc`, and gives the result.
    pub fn warm(&mut self, pc: u32, memory: &Memory, change: impl Fn(u32) -> u32) -> Option<u32> {
        let entry = self.pages.entry(pc, memory)?;
        entry.heat = change(entry.heat);
        Some(entry.heat)
    }

    /// Where the jump at `pc` nearly always goes.
    pub fn usual_target(&self, pc: u32) -> Option<u32> {
        let entry = self.pages.get(pc)?;
        (entry.lead >= CONVINCING_LEAD).then_some(entry.target)
    }
}
