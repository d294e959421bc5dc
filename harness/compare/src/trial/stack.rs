//! The stack, and what callees can see of it.
//!
//! The two builds lay out their frames differently, so no address on the stack is compared. What
//! is compared is the bytes behind a pointer that a callee gets.

use std::ops::Range;

use super::access::Spot;
use super::input::{Key, Origin};
use super::memory::{joined, part, words};
use super::run::Trial;
use super::tag::{Is, Tag};
use super::trace::{End, Store, Via, View};
use crate::code::{Reg, Regs, Seen, Stored};

/// The stack pointer on entry.
pub(super) const ENTRY: u32 = 0x6d5b_0000;
pub(crate) const STACK: Range<u32> = ENTRY - (256 << 10)..ENTRY + 1024;
/// How much of one local a callee is taken to see.
const MAX_VIEW: u32 = 4096;

pub(super) struct Stack {
    /// From the top down. Each byte has its index in the trace's stores.
    bytes: Vec<(u8, u32)>,
    tags: Vec<Tag>,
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
    fn index(address: u32) -> usize {
        (STACK.end - 1).wrapping_sub(address) as usize
    }

    #[inline]
    fn get(&self, address: u32) -> (u8, u32) {
        self.bytes
            .get(Self::index(address))
            .copied()
            .unwrap_or_default()
    }

    #[inline]
    fn tag(&self, address: u32) -> Tag {
        self.tags
            .get(Self::index(address) / 4)
            .copied()
            .unwrap_or_default()
    }

    #[inline]
    fn reach(&mut self, address: u32) {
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
            is_pointer: tag.anchor != 0,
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

    fn store_at(&self, address: u32) -> &Store {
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
    fn extent(&self, address: u32) -> (u32, u32) {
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

    /// Records the stack from `address` to the saved registers. Gives the pointers to the stack in its first local.
    fn view(&mut self, via: Via, address: u32, limit: u32) -> Vec<(u16, u32)> {
        let (next, top) = self.extent(address);
        let mut end = top.min(address + MAX_VIEW).min(limit);
        end = (address..end)
            .step_by(4)
            .find(|it| self.store_at(*it).purpose == Stored::Saved)
            .unwrap_or(end);
        let start = self.trace.viewed.len();
        self.trace
            .viewed
            .extend((address..end).map(|it| self.stack.get(it)));
        let first = (next.min(end).max(address) - address) as usize;
        for (_, store) in &self.trace.viewed[start..start + first] {
            let store = &mut self.trace.stores[*store as usize];
            (store.is_used, store.shown_at) = (true, store.shown_at.min(self.trace.events.len()));
        }
        self.trace.views.push(View {
            via,
            address,
            bytes: start..self.trace.viewed.len(),
            first,
        });
        let pointers = (0..first as u32 & !3)
            .step_by(4)
            .filter(|it| STACK.contains(&self.stack.tag(address + it).anchor));
        let value = |offset: u32| {
            self.pair.images[0]
                .number([0, 1, 2, 3].map(|it| self.stack.get(address + offset + it).0))
        };
        pointers
            .map(|offset| (offset as u16, value(offset)))
            .filter(|it| STACK.contains(&it.1))
            .collect()
    }

    /// Records all that a callee can see of the stack through `regs`, through the arguments there,
    /// and through pointers that were stored elsewhere.
    pub(super) fn view_stack(&mut self, regs: Regs) {
        let convention = &self.pair.cpu.convention;
        let mut inner = vec![];
        for reg in ((regs & Regs::GENERAL) - self.stale - self.unread).iter() {
            let pointer = self.get(reg) as u32;
            if STACK.contains(&pointer) {
                let found = self.view(Via::Register(reg), pointer, u32::MAX);
                inner.extend(
                    found
                        .into_iter()
                        .map(|(offset, pointer)| (Via::Inner(reg, offset), pointer)),
                );
            }
        }
        let start = (self.get(Reg::SP) as u32).wrapping_add(convention.stack_start);
        let since = self
            .trace
            .events
            .iter()
            .rposition(|it| matches!(it.kind, super::EventKind::Call(_)))
            .map_or(0, |it| it as u32 + 1);
        let is_argument = |slot: &u32| {
            let stores = (0..convention.slot_size).map(|byte| self.store_at(slot + byte));
            stores
                .clone()
                .any(|it| it.through_sp >= Some(since) && it.purpose == Stored::Data)
        };
        if STACK.contains(&start) {
            let slots = (start..self.extent(start - 1).0).step_by(convention.slot_size as usize);
            if let Some(last) = slots.take_while(is_argument).last() {
                let found = self.view(Via::Arguments, start, last + convention.slot_size);
                inner.extend(
                    found
                        .into_iter()
                        .map(|(offset, pointer)| (Via::Argument(offset), pointer)),
                );
            }
        }
        let escaped = std::mem::take(&mut self.memory.escaped)
            .into_iter()
            .filter(|it| STACK.contains(it));
        inner.extend(
            (0..8)
                .zip(escaped)
                .map(|(nth, pointer)| (Via::Stored(nth), pointer)),
        );
        for (via, pointer) in inner.into_iter().take(16) {
            self.view(via, pointer, u32::MAX);
        }
    }

    /// Lets a stub write behind the pointers of `views`: whatever has no value yet, and the first
    /// number, which is surely the callee's to change. The rest may belong to another local.
    pub(super) fn fill(&mut self, views: Range<usize>, certain: Regs, callee: u32, nth: u16) {
        let mut views = self.trace.views[views].to_vec();
        views.retain(|it| it.via != Via::Arguments);
        views.sort_by_key(|it| std::cmp::Reverse(it.address));
        let fresh = self.trace.stores.len() as u32;
        for view in views {
            let store = self.trace.stores.len() as u32;
            let filled = Some((
                Key::Filled {
                    callee,
                    nth,
                    via: view.via,
                    offset: 0,
                },
                view.address,
            ));
            self.trace.stores.push(Store {
                pc: self.trace.pc,
                purpose: Stored::Data,
                is_pointer: false,
                filled,
                through_sp: None,
                shown_at: usize::MAX,
                is_used: true,
            });
            self.stack.reach(view.address);
            let is_certain = match view.via {
                Via::Register(reg) | Via::Inner(reg, _) => certain.has(reg),
                _ => true,
            };
            let first = self.stack.get(view.address).1;
            for offset in (0..view.bytes.len()).filter(|_| is_certain) {
                let byte = &mut self.stack.bytes[Stack::index(view.address + offset as u32)];
                let is_refilled = offset < view.first
                    && byte.1 < fresh
                    && self.trace.stores[byte.1 as usize].filled.is_some();
                if byte.1 == 0 || is_refilled || byte.1 == first && offset < 4 {
                    byte.1 = store;
                }
            }
        }
    }
}
