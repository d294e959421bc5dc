//! What callees can see of the stack, and what they write there.

use super::input::Key;
use super::reach::FIRST_WORD;
use super::run::Trial;
use super::stack::{STACK, Stack};
use super::trace::{Store, Via, View};
use crate::code::{Reg, Regs, Stored};
use std::ops::Range;

/// How much of one local a callee is taken to see.
const MAX_VIEW: u32 = 4096;
/// How much is recorded after the arguments, where the other build may seem to have more of them.
const BEYOND_ARGUMENTS: u32 = 256;

impl Trial<'_> {
    /// Records the stack from `address` to the saved registers. Gives the pointers to the stack in its first local.
    fn view(&mut self, via: Via, address: u32, limit: u32) -> Vec<(u16, u32)> {
        let (next, top) = self.extent(address);
        let mut end = top.min(address + MAX_VIEW).min(limit);
        end = (address..end)
            .step_by(4)
            .find(|it| self.store_at(*it).purpose == Stored::Saved)
            .unwrap_or(end);
        let start = self.trace.viewed.len();
        let beyond = match via {
            Via::Arguments => top.saturating_sub(end).min(BEYOND_ARGUMENTS),
            _ => 0,
        };
        self.trace
            .viewed
            .extend((address..end + beyond).map(|it| self.stack.get(it)));
        let first = (next.min(end).max(address) - address) as usize;
        for (_, store) in &self.trace.viewed[start..start + first] {
            let store = &mut self.trace.stores[*store as usize];
            (store.is_used, store.shown_at) = (true, store.shown_at.min(self.trace.events.len()));
        }
        self.trace.views.push(View {
            via,
            address,
            bytes: start..self.trace.viewed.len() - beyond as usize,
            beyond: beyond as usize,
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
            .into_values()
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
    /// number, which is surely the callee's to change. The rest may belong to another local, unless
    /// `reaches` says otherwise.
    pub(super) fn fill(&mut self, views: Range<usize>, certain: Regs, callee: u32, nth: u16) {
        let mut views = self.trace.views[views].to_vec();
        views.retain(|it| match it.via {
            Via::Register(reg) | Via::Inner(reg, _) => certain.has(reg),
            via => via != Via::Arguments,
        });
        views.sort_by_key(|it| std::cmp::Reverse(it.address));
        // One build may have left a second pointer to the same local lying about.
        views.dedup_by_key(|it| it.address);
        let fresh = self.trace.stores.len() as u32;
        let is_chosen = (self.source.input.modes.overwrite)
            .is_some_and(|it| usize::from(it.event) + 1 == self.trace.events.len());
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
                anchor: 0,
                filled,
                through_sp: None,
                shown_at: usize::MAX,
                is_used: true,
            });
            self.stack.reach(view.address);

            let first = self.stack.get(view.address).1;
            let reach = (self.reaches.iter())
                .find(|it| is_chosen && it.0 == view.via)
                .map_or(0, |it| it.1);
            for offset in 0..view.bytes.len() {
                let byte = &mut self.stack.bytes[Stack::index(view.address + offset as u32)];
                // A pointer into the middle of a buffer looks like the start of the next local, and so
                // does the end of a copy's loop.
                let is_own = |(_, start): (Key, u32)| offset < view.first || start <= view.address;
                let is_refilled = byte.1 < fresh
                    && self.trace.stores[byte.1 as usize]
                        .filled
                        .is_some_and(is_own);
                if byte.1 == 0
                    || is_refilled
                    || byte.1 == first && offset < FIRST_WORD
                    || offset < reach && byte.1 < fresh
                {
                    byte.1 = store;
                }
            }
        }
    }
}
