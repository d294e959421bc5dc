//! A journal of what calls did, and of what the host looked at.

use std::cell::RefCell;
use std::ops::Range;

use super::Memory;

/// Something that happened while changes were tracked. Addresses are unmirrored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// A call, or a hook in it, left other values in these bytes, which are not on its stack.
    /// Under an observer, so are the bytes to which it stored what they held without having read them.
    Changed(Range<u32>),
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
    /// A call entered a hook.
    Hook {
        /// The hooked function.
        address: u32,
        /// How many times.
        count: u64,
    },
    /// The host called a function with arguments.
    Called(Call),
}

/// A function, and the registers in which it was given arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Call {
    /// The function.
    pub address: u32,
    /// A bit for each general register.
    pub general: u32,
    /// A bit for each float register.
    pub floats: u32,
}

#[derive(Default)]
pub struct Effects {
    hooks: Vec<(u32, u64)>,
    pub journal: RefCell<Vec<Effect>>,
}

impl Effects {
    pub fn count_hook(&mut self, address: u32) {
        match self.hooks.iter_mut().find(|hook| hook.0 == address) {
            Some((_, count)) => *count += 1,
            None => self.hooks.push((address, 1)),
        }
    }
}

impl Memory {
    /// Starts afresh to keep a journal of effects.
    pub fn track_changes(&mut self) {
        self.effects = Some(Effects::default());
        self.ready.fill(false);
        self.flush_tlbs();
    }

    #[inline]
    pub fn note_host_read(&self, offsets: Range<usize>) {
        if let Some(effects) = self.effects.as_ref().filter(|_| !self.in_call) {
            let start = self.map.address_of(offsets.start);
            let read = Effect::Read(start..start + offsets.len() as u32);
            effects.journal.borrow_mut().push(read);
        }
    }

    #[inline]
    pub(super) fn note_host_write(&mut self, offsets: Range<usize>) {
        if let Some(effects) = self.effects.as_mut().filter(|_| !offsets.is_empty()) {
            let start = self.map.address_of(offsets.start);
            let written = Effect::Written(start..start + offsets.len() as u32);
            effects.journal.get_mut().push(written);
        }
    }

    pub(super) fn note_hooks(&mut self) {
        if let Some(Effects { hooks, journal }) = &mut self.effects {
            let entered = hooks
                .drain(..)
                .map(|(address, count)| Effect::Hook { address, count });
            journal.get_mut().extend(entered);
        }
    }

    pub(super) fn note_change(&mut self, addresses: Range<u32>) {
        if let Some(effects) = &mut self.effects {
            effects.journal.get_mut().push(Effect::Changed(addresses));
        }
    }
}
