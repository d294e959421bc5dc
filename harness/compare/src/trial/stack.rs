//! The stack, and what callees can see of it.
//!
//! The two builds lay out their frames differently, so no address on the stack is compared. What
//! is compared is the bytes behind a pointer that a callee gets.

use std::ops::Range;

use shakedown_machine::Executed;

use super::access::Spot;
use super::input::{Key, Origin};
use super::memory::{joined, part, words};
use super::run::Trial;
use super::tag::{Is, Tag};
use super::trace::{End, Store};
use crate::code::{Op, Reg, Seen, Stored};

/// The stack pointer on entry.
pub(super) const ENTRY: u32 = 0x6d5b_0000;
pub(crate) const STACK: Range<u32> = ENTRY - (256 << 10)..ENTRY + 1024;

pub(super) struct Stack {
    /// From the top down. Each byte has its index in the trace's stores.
    pub(super) bytes: Vec<(u8, u32)>,
    pub(super) tags: Vec<Tag>,
}

impl Stack {
    pub fn new() -> Self {
        Self {
            bytes: vec![],
            tags: vec![],
        }
    }

    pub fn clear(&mut self) {
        self.release(STACK.end);
    }

    /// Forgets all below `address`.
    pub fn release(&mut self, address: u32) {
        let kept = STACK.end.saturating_sub(address) as usize & !3;
        self.bytes.truncate(kept);
        self.tags.truncate(kept / 4);
    }

    #[inline]
    pub fn index(address: u32) -> usize {
        (STACK.end - 1).wrapping_sub(address) as usize
    }

    #[inline]
    pub(super) fn get(&self, address: u32) -> (u8, u32) {
        self.bytes
            .get(Self::index(address))
            .copied()
            .unwrap_or_default()
    }

    #[inline]
    pub fn tag(&self, address: u32) -> Tag {
        self.tags
            .get(Self::index(address) / 4)
            .copied()
            .unwrap_or_default()
    }

    #[inline]
    pub fn reach(&mut self, address: u32) {
        let needed = Self::index(address & !15) + 1;
        if needed > self.bytes.len() {
            self.bytes.resize(needed, (0, 0));
            self.tags.resize(needed / 4, Tag::default());
        }
    }
}

impl Trial<'_> {
    #[inline]
    pub(super) fn read_stack(&mut self, address: u32, size: u8, hint: Seen) -> ([u8; 16], Tag) {
        let (mut bytes, mut tag) = ([0; 16], Tag::default());
        for (offset, _, length) in words(address, size.into()) {
            let start = address + offset as u32;
            let mut own = self.stack.tag(start);
            for at in (0..length).rev() {
                let here = start + at as u32;
                let (value, store) = self.stack.get(here);
                let record = &mut self.trace.stores[store as usize];
                record.is_used = true;
                let (key, distance) = match record.filled {
                    Some((
                        Key::Filled {
                            callee, nth, via, ..
                        },
                        base,
                    )) => (
                        Key::Filled {
                            callee,
                            nth,
                            via,
                            offset: (here - base) as u16 & !3,
                        },
                        here - base,
                    ),
                    _ if store == 0 && here >= ENTRY => (
                        Key::Stack {
                            offset: (here - ENTRY) & !3,
                        },
                        here,
                    ),
                    _ => {
                        bytes[offset + at] = if store == 0 { self.junk } else { value };
                        continue;
                    }
                };
                let byte = distance as usize % 4;
                let whole = if at == 0 && byte + length <= 4 {
                    length
                } else {
                    1
                };
                let word;
                (word, own) = self.input_word(key, byte, whole, size, hint);
                bytes[offset + at] = word[byte];
            }
            own.anchor = if length == 4 { own.anchor } else { 0 };
            tag = joined(tag, own, offset, size.into());
        }
        (bytes, tag)
    }

    #[inline]
    pub(super) fn write_stack(
        &mut self,
        address: u32,
        bytes: &[u8],
        tag: Tag,
        purpose: Stored,
        through_sp: bool,
    ) {
        let store = self.trace.stores.len() as u32;
        let through_sp = through_sp.then_some(self.trace.events.len() as u32);
        self.trace.stores.push(Store {
            pc: self.trace.pc,
            purpose,
            anchor: tag.anchor,
            filled: None,
            through_sp,
            shown_at: usize::MAX,
            is_used: false,
        });
        self.stack.reach(address);
        for (offset, value) in bytes.iter().enumerate() {
            if let Some(byte) = self
                .stack
                .bytes
                .get_mut(Stack::index(address + offset as u32))
            {
                *byte = (*value, store);
            }
        }
        for (offset, ..) in words(address, bytes.len()) {
            if let Some(slot) = self
                .stack
                .tags
                .get_mut(Stack::index(address + offset as u32) / 4)
            {
                *slot = part(tag, offset);
            }
        }
    }

    /// Whether `address` is in a local that nothing has written.
    pub(super) fn is_junk(&self, address: u32) -> bool {
        (STACK.start..ENTRY).contains(&address) && self.stack.get(address).1 == 0
    }

    pub(super) fn store_at(&self, address: u32) -> &Store {
        &self.trace.stores[self.stack.get(address).1 as usize]
    }

    /// What the offsets of the running function's locals count from.
    pub(super) fn frame_base(&self) -> u32 {
        let has_pointer = self
            .frames
            .last()
            .is_some_and(|it| it.code.function.frame.is_base(Reg::FP));
        let base = self.get(Reg::FP) as u32;
        if has_pointer && STACK.contains(&base) {
            base
        } else {
            self.get(Reg::SP) as u32
        }
    }

    /// For an address in a frame: the start of the next local whose address is taken, and the frame's end.
    pub(super) fn extent(&self, address: u32) -> (u32, u32) {
        let Some(depth) = self.frames.iter().rposition(|it| address < it.top) else {
            return (STACK.end, STACK.end);
        };
        let frame = &self.frames[depth];
        let base = if depth + 1 == self.frames.len() {
            self.frame_base()
        } else {
            frame.base
        };
        // What `alloca` gives ends at the base.
        let starts = frame
            .code
            .function
            .frame
            .starts
            .iter()
            .map(|it| base.wrapping_add(*it))
            .chain(
                [base]
                    .into_iter()
                    .filter(|it| *it != self.get(Reg::SP) as u32),
            );
        (
            starts
                .filter(|it| *it > address)
                .min()
                .unwrap_or(frame.top)
                .min(frame.top),
            frame.top,
        )
    }

    /// Moves `sp` as `alloca` does. The block gets room to spare, so that neither an empty one nor
    /// one that is overrun meets a local that each build has placed as it likes.
    pub(super) fn allocate(&mut self, op: &Op) -> Result<Executed, End> {
        const MAX_SIZE: u32 = 32 << 10;
        const SPARE: u32 = 64;
        let size = self.get(op.rt()) as u32;
        let top = (self.get(op.rs()) as u32)
            .wrapping_sub(size)
            .wrapping_sub(SPARE);
        if size > MAX_SIZE || !STACK.contains(&top) {
            return Err(End::Far(self.tags[op.rt().index()].origins[0]));
        }
        self.set(
            Reg::SP,
            top.into(),
            Tag {
                is: Is::BASE,
                ..Tag::pointer(top)
            },
        );
        Ok(Executed::Next)
    }

    pub(super) fn locate_local(&mut self, address: u32, tag: Tag) -> Result<Spot, End> {
        let is_indexed = tag.is.contains(Is::INDEXED);
        let index = if is_indexed {
            tag.origins[0]
        } else {
            Origin::NONE
        };
        let is_saved =
            self.store_at(address).purpose == Stored::Saved && !tag.is.contains(Is::BASE);
        if !STACK.contains(&address) || is_saved || address < self.get(Reg::SP) as u32 {
            return Err(End::Far(if is_indexed {
                index
            } else {
                self.last_compared
            }));
        }
        // A pointer to the end of an array walks back into it.
        let is_before = address < tag.anchor && (is_indexed || self.extent(address).0 < tag.anchor);
        // Variadic arguments run on from the frame into the caller's.
        let (next, top) = self.extent(tag.anchor);
        if is_before || address >= next && (next < top || is_indexed) {
            self.stray(index);
        }
        self.trace.is_vague |= is_indexed;
        Ok(Spot::Stack(address))
    }
}
