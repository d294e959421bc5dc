//! What calls have changed, found by comparing written pages with copies. No code is stepped.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Memory;
use super::map::{ARENA_OFFSET, SINK_OFFSET};
use super::page_set::PageSet;
use crate::unicorn::PAGE;

/// Most of a written page is unchanged, and is passed over in pieces of these sizes.
const LARGE_PIECE: usize = 512;
const SMALL_PIECE: usize = 32;

/// Something that happened while changes were tracked. Addresses are unmirrored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// A call, or a hook in it, left other values in these bytes, which are not on its stack.
    Changed(Range<u32>),
    /// The host read these bytes between calls.
    Read(Range<u32>),
    /// A call entered a hook.
    Hook {
        /// The hooked function.
        address: u32,
        /// How many times.
        count: u64,
    },
}

#[derive(Default)]
pub struct Effects {
    written: PageSet,
    /// What the written pages held before the present call.
    copies: FxHashMap<usize, Box<[u8; PAGE]>>,
    /// What the host may have written since the copies were last brought up to date.
    host_write: Range<usize>,
    hooks: Vec<(u32, u64)>,
    pub journal: RefCell<Vec<Effect>>,
}

impl Effects {
    /// Must precede a write to a page that holds `bytes`.
    pub fn watch(&mut self, page: usize, bytes: &[u8]) {
        if self.written.insert(page) {
            let copy = self
                .copies
                .entry(page)
                .or_insert_with(|| Box::new([0; PAGE]));
            copy.copy_from_slice(bytes);
        }
    }

    pub fn count_hook(&mut self, address: u32) {
        match self.hooks.iter_mut().find(|hook| hook.0 == address) {
            Some((_, count)) => *count += 1,
            None => self.hooks.push((address, 1)),
        }
    }
}

/// The runs of positions at which two pages differ.
fn differences(now: &[u8], then: &[u8; PAGE], mut found: impl FnMut(Range<usize>)) {
    let mut run = 0..0;
    let large = (0..PAGE).step_by(LARGE_PIECE);
    for large in large.filter(|&at| now[at..at + LARGE_PIECE] != then[at..at + LARGE_PIECE]) {
        let small = (large..large + LARGE_PIECE).step_by(SMALL_PIECE);
        for small in small.filter(|&at| now[at..at + SMALL_PIECE] != then[at..at + SMALL_PIECE]) {
            for at in (small..small + SMALL_PIECE).filter(|&at| now[at] != then[at]) {
                if at != run.end {
                    found(std::mem::replace(&mut run, at..at));
                }
                run.end = at + 1;
            }
        }
    }
    found(run);
}

impl Memory {
    /// Starts afresh to keep a journal of effects.
    pub fn track_changes(&mut self) {
        self.effects = Some(Effects::default());
        self.ready.fill(false);
        self.flush_tlbs();
    }

    /// Whether changes to `page` can be effects.
    pub(super) fn is_tracked(&self, page: usize) -> bool {
        let offsets = page * PAGE..(page + 1) * PAGE;
        let is_stack =
            self.stack_offsets.start <= offsets.start && offsets.end <= self.stack_offsets.end;
        !is_stack && offsets.start != SINK_OFFSET
    }

    /// Takes what `offsets` hold now as unchanged.
    pub(super) fn accept(&mut self, offsets: Range<usize>) {
        let Some(effects) = self.effects.as_mut().filter(|_| !offsets.is_empty()) else {
            return;
        };
        for page in offsets.start / PAGE..offsets.end.div_ceil(PAGE) {
            if let Some(copy) = effects.copies.get_mut(&page) {
                let (start, end) = (
                    offsets.start.max(page * PAGE),
                    offsets.end.min((page + 1) * PAGE),
                );
                copy[start % PAGE..][..end - start].copy_from_slice(&self.ram[start..end]);
            }
        }
    }

    /// Accepts the host's last write, and notes its next one, whose bytes are not known yet.
    #[inline]
    pub(super) fn expect_host_write(&mut self, offsets: Range<usize>) {
        if let Some(effects) = &mut self.effects {
            let last = std::mem::replace(&mut effects.host_write, offsets);
            self.accept(last);
        }
    }

    /// Accepts whatever was written behind our back.
    pub(super) fn accept_all(&mut self) {
        if let Some(effects) = &mut self.effects {
            for &page in effects.written.members() {
                let copy = effects.copies.get_mut(&page).expect("it was watched");
                copy.copy_from_slice(&self.ram[page * PAGE..][..PAGE]);
            }
        }
    }

    #[inline]
    pub fn note_host_read(&self, offsets: Range<usize>) {
        if let Some(effects) = self.effects.as_ref().filter(|_| !self.in_call) {
            let start = self.map.address_of(offsets.start);
            let read = Effect::Read(start..start + offsets.len() as u32);
            effects.journal.borrow_mut().push(read);
        }
    }

    /// Adds the effects of the call that has just ended to the journal.
    pub(super) fn collect_effects(&mut self) {
        let Some(effects) = &mut self.effects else {
            return;
        };
        let journal = effects.journal.get_mut();
        let hooks = effects.hooks.drain(..);
        journal.extend(hooks.map(|(address, count)| Effect::Hook { address, count }));
        for &page in effects.written.members() {
            let now = &self.ram[page * PAGE..][..PAGE];
            let then = effects.copies.get_mut(&page).expect("it was watched");
            if now == &then[..] {
                continue;
            }
            let (base, mut first, mut end) = (self.map.address_of(page * PAGE), PAGE, 0);
            differences(now, then, |run| {
                if run.is_empty() {
                    return;
                }
                (first, end) = (first.min(run.start), run.end);
                let addresses = base + run.start as u32..base + run.end as u32;
                // A run ends at an intact guard zone, so it lies in one block.
                let is_nobodys = page * PAGE >= ARENA_OFFSET
                    && (self.arena.touching(addresses.clone()).next())
                        .is_some_and(|block| block.private || !block.is_live());
                if !is_nobodys {
                    journal.push(Effect::Changed(addresses));
                }
            });
            then[first..end].copy_from_slice(&now[first..end]);
        }
        let rested = effects.written.rest();
        self.protect(rested);
    }
}
