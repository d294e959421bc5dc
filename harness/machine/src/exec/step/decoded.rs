//! Guest code as the stepper knows it: decoded once, with what has run and how often.

use bytemuck::{Pod, Zeroable};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::memory::MemoryMap;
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

pub type Page = [Entry; PAGE / 4];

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

#[derive(Default)]
pub struct Pages(FxHashMap<u32, Box<Page>>);

pub fn flag(direction: Option<bool>) -> u8 {
    direction.map_or(RAN, |taken| if taken { TAKEN } else { NOT_TAKEN })
}

impl Pages {
    #[inline]
    pub fn page(&mut self, pc: u32) -> &mut Page {
        (self.0.entry(pc / PAGE as u32)).or_insert_with(bytemuck::zeroed_box)
    }

    pub fn entry(&mut self, pc: u32) -> &mut Entry {
        &mut self.page(pc)[pc as usize % PAGE / 4]
    }

    pub fn get(&self, pc: u32) -> Option<&Entry> {
        Some(&self.0.get(&(pc / PAGE as u32))?[pc as usize % PAGE / 4])
    }
}

impl Decoded {
    /// Gives whether the stop is new.
    pub fn stop_at(&mut self, address: u32, map: &MemoryMap) -> bool {
        let is_new = self.stops.insert(map.unmirrored(address));
        if is_new {
            for pc in map.mirrors(address) {
                if self.pages.get(pc).is_some() {
                    self.pages.entry(pc).flags &= !PLAIN;
                }
            }
        }
        is_new
    }

    pub fn reach(&mut self, reached: Reached) {
        if !self.has_reached(reached) {
            self.pages.entry(reached.0).flags |= flag(reached.1);
            self.fresh.push(reached);
        }
    }

    pub fn has_reached(&self, (pc, direction): Reached) -> bool {
        (self.pages.get(pc)).is_some_and(|entry| entry.flags & flag(direction) != 0)
    }

    pub fn heat(&self, pc: u32) -> u32 {
        self.pages.get(pc).map_or(0, |entry| entry.heat)
    }

    /// Where the jump at `pc` nearly always goes.
    pub fn usual_target(&self, pc: u32) -> Option<u32> {
        let entry = self.pages.get(pc)?;
        (entry.lead >= CONVINCING_LEAD).then_some(entry.target)
    }
}
