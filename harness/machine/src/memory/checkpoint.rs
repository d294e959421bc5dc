//! Returning memory to an earlier state, at the cost of only the pages that were written.

use super::Memory;
use super::arena::Arena;
use super::page_set::PageSet;
use crate::unicorn::PAGE;

/// A reset keeps this many saved pages, since the next scenario probably writes the same ones.
const KEPT_SAVED: usize = 64;

#[derive(Default)]
pub struct Checkpoint {
    pages: PageSet,
    /// What each of `pages` held. `None` is all zeros.
    bytes: Vec<Option<Box<[u8]>>>,
    arena: Arena,
}

impl Checkpoint {
    /// Must precede a write to a page that holds `bytes`.
    pub fn save(&mut self, page: usize, bytes: &[u8]) {
        if self.pages.insert(page) {
            self.bytes.push((bytes != [0; PAGE]).then(|| bytes.into()));
        }
    }
}

impl Memory {
    pub fn checkpoint(&mut self) {
        self.checkpoint.arena.clone_from(&self.arena);
        self.forget_saved();
    }

    pub fn reset(&mut self) {
        let Checkpoint {
            pages,
            bytes,
            arena,
        } = &self.checkpoint;
        for (&page, saved) in pages.members().iter().zip(bytes) {
            let now = &mut self.ram[page * PAGE..][..PAGE];
            let saved = saved.as_deref().unwrap_or(&[0; PAGE]);
            // Comparing first leaves untouched pages uncommitted.
            if now != saved {
                now.copy_from_slice(saved);
                if self.code.has_page(page) {
                    self.code.overwritten.insert(page);
                }
            }
        }
        let unmaps = self.arena.used.div_ceil(PAGE) != arena.used.div_ceil(PAGE);
        if self.arena.edits != arena.edits {
            self.arena.clone_from(arena);
        }
        if pages.members().len() > KEPT_SAVED && self.exposures == 0 {
            self.forget_saved();
        } else if unmaps {
            self.flush_tlbs();
        }
        self.in_call = false;
        self.audit.clear();
        self.changes.copies.accept_all(&self.ram[..]);
        if let Some(effects) = &mut self.effects {
            effects.journal.get_mut().clear();
        }
    }

    fn forget_saved(&mut self) {
        self.checkpoint.bytes.clear();
        let pages = self.checkpoint.pages.take();
        self.protect(pages);
        self.flush_tlbs();
        if self.exposures > 0 {
            self.save_all_ram();
        }
    }

    fn save_all_ram(&mut self) {
        let ram = &self.ram[..self.map.areas[0].size as usize];
        for (page, bytes) in ram.chunks(PAGE).enumerate() {
            self.checkpoint.save(page, bytes);
        }
    }

    /// Lets an outside party write RAM without telling us, and gives its start.
    pub fn expose(&mut self) -> *mut u8 {
        self.keep_reads();
        self.exposures += 1;
        self.save_all_ram();
        self.ram.pointer()
    }

    pub fn conceal(&mut self) {
        self.accept_outside_writes();
        self.exposures = self.exposures.saturating_sub(1);
        self.code.suspect_all();
    }
}
