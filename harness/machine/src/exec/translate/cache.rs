//! The translated regions, and the pages of code that they take.

use rustc_hash::FxHashMap;

use super::region::{Reach, Region};
use super::site::Sites;
use crate::unicorn::CODE_PAGES;

/// Unicorn compiles this many words into well less than its buffer, so it never has to empty that.
const MAX_WORDS: usize = 1 << 20;
/// How many requests a full cache refuses before it makes room. By then, stepping what was refused
/// has cost more than compiling the rest again will.
const REFUSALS: usize = 1 << 17;

pub struct Translated {
    pub page: usize,
    /// The blocks that have yet to run.
    pub unreached: FxHashMap<u64, Reach>,
    sites: Vec<usize>,
    words: usize,
    age: u64,
}

pub struct Cache {
    pub regions: FxHashMap<u32, Translated>,
    pub sites: Sites,
    /// The pages from this one on have never been used.
    unused: usize,
    free: Vec<usize>,
    /// The pages of dropped regions. Unicorn still has their blocks, so they must wait for a flush.
    dropped: Vec<usize>,
    /// The words that Unicorn may have compiled since the last flush.
    words: usize,
    made: u64,
    refusals: usize,
    /// The limits on pages and on refusals.
    pub limits: (usize, usize),
}

pub enum Room {
    Enough,
    /// Enough, once Unicorn's blocks are flushed.
    AfterFlush,
    None,
}

impl Cache {
    pub fn new() -> Self {
        Self {
            regions: FxHashMap::default(),
            sites: Sites::new(),
            unused: 0,
            free: Vec::new(),
            dropped: Vec::new(),
            words: 0,
            made: 0,
            refusals: 0,
            limits: (CODE_PAGES, REFUSALS),
        }
    }

    /// A full cache keeps what it has, and new code is stepped. If that goes on, the older half goes.
    pub fn make_room(&mut self) -> Room {
        if self.words < MAX_WORDS && (self.unused < self.limits.0 || !self.free.is_empty()) {
            return Room::Enough;
        }
        if self.dropped.len() < self.regions.len() {
            self.refusals += 1;
            if self.refusals < self.limits.1 {
                return Room::None;
            }
            let mut by_age = Vec::from_iter(self.regions.iter().map(|(&pc, it)| (it.age, pc)));
            by_age.sort_unstable();
            for &(_, pc) in &by_age[..by_age.len().div_ceil(2)] {
                self.remove(pc);
            }
        }
        self.free.append(&mut self.dropped);
        (self.words, self.refusals) = (self.regions.values().map(|it| it.words).sum(), 0);
        Room::AfterFlush
    }

    /// Gives the page for the region's words. There must be room.
    pub fn insert(&mut self, pc: u32, region: Region) -> usize {
        let page = self.free.pop().unwrap_or_else(|| {
            self.unused += 1;
            self.unused - 1
        });
        (self.words, self.made) = (self.words + region.words.len(), self.made + 1);
        let translated = Translated {
            page,
            unreached: region.reaches,
            sites: region.sites,
            words: region.words.len(),
            age: self.made,
        };
        self.regions.insert(pc, translated);
        page
    }

    /// Unicorn must forget its mappings before it runs again.
    pub fn remove(&mut self, pc: u32) {
        if let Some(region) = self.regions.remove(&pc) {
            (region.sites.into_iter()).for_each(|site| drop(self.sites.remove(site)));
            self.dropped.push(region.page);
        }
    }
}
