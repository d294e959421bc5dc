//! A journal of what calls did, and of what the host looked at.

use std::cell::RefCell;
use std::ops::Range;

use super::Memory;
use super::changes::join;
use super::copies::LINE;

/// Something that happened while changes were tracked. Addresses are unmirrored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// A call, or a hook in it, left other values in these bytes, which are not on its stack.
    /// Under an observer, so are the bytes to which it stored what they held without having read them.
    Changed(Range<u32>),
    /// Observed code stored to bits of a word, and they never changed. It may have set them, or
    /// only have kept them.
    Stored {
        /// The last instruction that did.
        pc: u32,
        /// The word.
        address: u32,
        /// Those bits, for each of its bytes.
        bits: [u8; 4],
        /// Whether the call changed other bits of the word.
        is_changed: bool,
    },
    /// The host overwrote these bytes between calls.
    Written(Range<u32>),
    /// The host read these bytes between calls.
    Read(Range<u32>),
    /// Observed code read outside a block that the host allocated.
    Strayed {
        /// The instruction.
        pc: u32,
        /// What it read.
        address: u32,
        /// The start of the nearest block.
        block: u32,
    },
    /// Observed code read an argument from the stack that the last call was not given.
    ReadUnpassed,
    /// A call entered a hook.
    Hook {
        /// What that stands for.
        hooked: Hooked,
        /// How many times.
        count: u64,
    },
    /// The host called a function.
    Called(Call),
    /// The host, or a hook, read a register of VU0 or the GTE.
    CoprocessorRead,
}

/// What the host does in place of the guest or its console.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hooked {
    /// The function at this address.
    Function(u32),
    /// The system call with this number.
    Syscall(i32),
    /// A function of a BIOS, by its table and its number.
    Bios(char, u8),
}

/// A function, and the registers in which it was given arguments: all, if the caller named any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Call {
    /// The function.
    pub address: u32,
    /// A bit for each general register.
    pub general: u32,
    /// A bit for each float register.
    pub floats: u32,
}

/// The effects since the last journal was taken, in order.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    /// What happened.
    pub effects: Vec<Effect>,
    /// For each call and each line of memory that it changed: the line's address, and the bits.
    pub flips: Vec<(u32, [u8; LINE])>,
    /// What the first reads gave, since memory may have changed after them, and where each ends.
    kept: (Vec<u8>, Vec<usize>),
    /// How many effects have been searched for such reads.
    searched: usize,
}

impl Journal {
    /// The number of bytes in a line of `flips`. Its address is a multiple of that.
    pub const LINE: u32 = LINE as u32;

    /// What the read with this number among the reads gave. If `None`, memory still holds it.
    pub fn kept(&self, read: usize) -> Option<&[u8]> {
        let (bytes, ends) = &self.kept;
        let start = read.checked_sub(1).map_or(Some(&0), |last| ends.get(last));
        Some(&bytes[*start?..*ends.get(read)?])
    }

    /// Counts these bits of the byte at `address` as changed.
    pub fn flip(&mut self, address: u32, bits: u8) {
        let line = address - address % Self::LINE;
        if self.flips.last().is_none_or(|last| last.0 != line) {
            self.flips.push((line, [0; LINE]));
        }
        self.flips.last_mut().expect("there is one").1[(address - line) as usize] |= bits;
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.effects.clear();
        self.flips.clear();
        self.kept.0.clear();
        self.kept.1.clear();
        self.searched = 0;
    }
}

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
            Some(effects) => effects.note(Effect::Read(self.addresses(&offsets))),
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
        effects.note(Effect::Read(self.addresses(&offsets)));
        self.keep_reads();
    }

    /// Must precede anything that may change what the host has read.
    #[inline]
    pub(super) fn keep_reads(&self) {
        let Some(effects) = &self.effects else {
            return;
        };
        let journal = &mut *effects.journal.borrow_mut();
        let (bytes, ends) = &mut journal.kept;
        for effect in &journal.effects[journal.searched..] {
            if let Effect::Read(read) = effect {
                let offsets = self.any_offsets(read.start, read.len());
                bytes.extend_from_slice(&self.ram[offsets.unwrap_or_default()]);
                ends.push(bytes.len());
            }
        }
        journal.searched = journal.effects.len();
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
