//! Keeps the journal of what calls do, and of what the host looks at.

use std::cell::RefCell;
use std::ops::Range;

use super::Memory;
use super::journal::{Effect, Hooked, Journal, join};

#[derive(Default)]
pub struct Effects {
    hooks: Vec<(Hooked, u64)>,
    pub journal: RefCell<Journal>,
    /// Whether changes to the blocks that hooks have allocated are left out.
    pub skips_heap: bool,
}

impl Effects {
    pub fn count_hook(&mut self, hooked: Hooked) {
        match self.hooks.iter_mut().find(|hook| hook.0 == hooked) {
            Some((_, count)) => *count += 1,
            None => self.hooks.push((hooked, 1)),
        }
    }

    #[inline]
    pub fn note(&self, effect: Effect) {
        self.journal.borrow_mut().effects.push(effect);
    }

    #[inline]
    fn note_read(&self, addresses: Range<u32>) {
        self.journal.borrow_mut().reads.push(addresses);
    }

    pub(super) fn note_written(&self, runs: Vec<Range<u32>>) {
        (self.journal.borrow_mut().effects).extend(runs.into_iter().map(Effect::Written));
    }
}

impl Memory {
    /// Starts afresh to keep a journal of effects.
    pub fn track_changes(&mut self) {
        self.effects = Some(Effects::default());
        self.ready.fill(false);
        self.flush_tlbs();
    }

    /// Exchanges the journal for `journal`, which it empties first.
    #[inline]
    pub fn take_journal(&mut self, journal: &mut Journal) {
        journal.clear();
        self.accept_outside_writes();
        if let Some(effects) = &mut self.effects {
            std::mem::swap(journal, effects.journal.get_mut());
        }
    }

    #[inline]
    pub(super) fn addresses(&self, offsets: &Range<usize>) -> Range<u32> {
        let start = self.map.address_of(offsets.start);
        start..start + offsets.len() as u32
    }

    #[inline]
    pub fn note_host_read(&self, offsets: Range<usize>) {
        match self.effects.as_ref().filter(|_| !self.in_call) {
            Some(effects) if self.exposures > 0 => self.note_exposed_read(effects, offsets),
            Some(effects) => effects.note_read(self.addresses(&offsets)),
            None => (),
        }
    }

    /// An outside party may have written these bytes just before, and may do so just after.
    #[cold]
    fn note_exposed_read(&self, effects: &Effects, offsets: Range<usize>) {
        let mut written = Vec::new();
        for offset in (self.changes.copies).differing(&self.ram[..], offsets.clone()) {
            join(&mut written, self.addresses(&(offset..offset + 1)));
        }
        effects.note_written(written);
        effects.note_read(self.addresses(&offsets));
        self.keep_reads();
    }

    /// Must precede anything that may change what the host has read.
    #[inline]
    pub fn keep_reads(&self) {
        let Some(effects) = &self.effects else {
            return;
        };
        let journal = &mut *effects.journal.borrow_mut();
        journal.list_reads();
        let (bytes, ends) = &mut journal.kept;
        for read in &journal.reads[ends.len()..] {
            let offsets = self.any_offsets(read.start, read.len());
            bytes.extend_from_slice(&self.ram[offsets.unwrap_or_default()]);
            ends.push(bytes.len());
        }
    }

    #[inline]
    pub(super) fn note_host_write(&mut self, offsets: Range<usize>) {
        if let Some(effects) = self.effects.as_ref().filter(|_| !offsets.is_empty()) {
            self.keep_reads();
            effects.note(Effect::Written(self.addresses(&offsets)));
        }
    }

    #[inline]
    pub(super) fn note_hooks(&mut self) {
        if let Some(Effects { hooks, journal, .. }) = &mut self.effects {
            let entered = hooks
                .drain(..)
                .map(|(hooked, count)| Effect::Hook { hooked, count });
            journal.get_mut().effects.extend(entered);
        }
    }
}
