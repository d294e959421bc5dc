//! The effects that no comparison of pages can find, and so are noted only while code is observed:
//! a store of the value that was there already, and a read outside every block.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::map::{ARENA, ARENA_OFFSET};
use super::{Effect, Memory};
use crate::unicorn::PAGE;

/// String routines read whole quadwords, so the rest of a block's last one is no mistake.
const QUADWORD: u32 = 16;

/// What is known of the present call.
#[derive(Default)]
pub struct Audit {
    /// The offsets of the words that it has loaded, or has stored to, over four.
    seen: FxHashSet<usize>,
    /// The offsets at which it has stored, unasked, what they held.
    stores: Vec<Range<usize>>,
    has_strayed: bool,
}

fn words(offsets: &Range<usize>) -> Range<usize> {
    offsets.start / 4..offsets.end.div_ceil(4)
}

impl Memory {
    fn audits(&self, offset: usize) -> bool {
        self.in_call && self.effects.is_some() && self.is_compared(offset / PAGE)
    }

    pub(super) fn audit_load(&mut self, pc: u32, address: u32, offsets: Range<usize>) {
        if !self.audits(offsets.start) {
            return;
        }
        self.audit.seen.extend(words(&offsets));
        if offsets.start < ARENA_OFFSET || self.audit.has_strayed {
            return;
        }
        let start = address & !(QUADWORD - 1);
        let around = self.arena.touching(start..start + 1).next();
        let nearest = around.or_else(|| self.arena.touching(ARENA..address).last());
        // What the guest does with its own heap is not the suite's mistake.
        if let Some(block) = nearest.filter(|it| it.is_live() && !it.private && !it.from_hook)
            && !(block.address..block.address + block.size).contains(&start)
            && let Some(effects) = &mut self.effects
        {
            let block = block.address;
            (effects.journal.get_mut()).push(Effect::Strayed { pc, address, block });
            self.audit.has_strayed = true;
        }
    }

    /// A word that the call has loaded may be getting its own value back, which is no effect.
    pub(super) fn audit_store(&mut self, offsets: Range<usize>, bytes: &[u8]) {
        if self.audits(offsets.start)
            && self.ram[offsets.clone()] == *bytes
            && !words(&offsets).any(|word| self.audit.seen.contains(&word))
        {
            // A narrower store leaves its word open for those beside it.
            if offsets.len() >= 4 {
                self.audit.seen.extend(words(&offsets));
            } else if self
                .audit
                .stores
                .iter()
                .rev()
                .take(64)
                .any(|it| *it == offsets)
            {
                return;
            }
            self.audit.stores.push(offsets);
        }
    }

    /// A hook is about to write these bytes, perhaps with what they hold.
    pub fn audit_hook(&mut self, offsets: Range<usize>) {
        if self.observer.is_some() && !offsets.is_empty() && self.audits(offsets.start) {
            self.audit.stores.push(offsets);
        }
    }

    /// Ends the call's audit, and gives the stores that count as changes.
    #[inline]
    pub(super) fn take_audit(&mut self) -> std::vec::Drain<'_, Range<usize>> {
        if !self.audit.seen.is_empty() {
            self.audit.seen.clear();
        }
        self.audit.has_strayed = false;
        self.audit.stores.drain(..)
    }
}
