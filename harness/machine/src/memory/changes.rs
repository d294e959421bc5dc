//! What a call has changed, found by comparing written pages with copies. No code is stepped.
//!
//! The arena is always compared, for its guard zones. Other pages are when effects are tracked.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wide::u8x16;

use super::Memory;
use super::map::{ARENA_OFFSET, SINK_OFFSET};
use super::page_set::PageSet;
use crate::fault::FaultKind;
use crate::unicorn::PAGE;

/// Most of a written page is unchanged, and is passed over in pieces of these sizes.
const QUARTER: usize = PAGE / 4;
const PIECE: usize = 256;
/// The host writes this near the top of the stack only to pass arguments.
const ARGUMENT_ROOM: usize = 64 << 10;

#[derive(Default)]
pub struct Changes {
    written: PageSet,
    /// What the written pages held before the present call, in the same order.
    copies: Vec<[u8; PAGE]>,
    positions: FxHashMap<usize, usize>,
    /// What the host may have written since the copies were last brought up to date.
    host_write: Range<usize>,
    /// The offsets that the last call changed.
    runs: Vec<Range<usize>>,
}

impl Changes {
    /// Must precede a write to a page that holds `bytes`.
    pub fn watch(&mut self, page: usize, bytes: &[u8]) {
        if self.written.insert(page) {
            self.positions.insert(page, self.copies.len());
            self.copies.push(bytes.try_into().expect("it is a page"));
        }
    }

    fn copy(&mut self, page: usize) -> Option<&mut [u8; PAGE]> {
        Some(&mut self.copies[*self.positions.get(&page)?])
    }

    /// Finds the runs of changed bytes, none of which passes a page's end.
    fn compare(&mut self, ram: &[u8]) {
        for (&page, then) in self.written.members().iter().zip(&mut self.copies) {
            let now = &ram[page * PAGE..][..PAGE];
            if now == then {
                continue;
            }
            let first = self.runs.len();
            // The C library compares with wider registers than we may assume.
            let quarters = now.chunks(QUARTER).zip(then.chunks_mut(QUARTER));
            let quarters = (page * PAGE..).step_by(QUARTER).zip(quarters);
            for (start, (now, then)) in quarters.filter(|(_, (now, then))| **now != **then) {
                let pieces = now
                    .as_chunks::<PIECE>()
                    .0
                    .iter()
                    .zip(then.as_chunks_mut().0);
                for (start, (now, then)) in (start..).step_by(PIECE).zip(pieces) {
                    for_each_difference(now, then, |at, length| {
                        match self.runs[first..].last_mut() {
                            Some(run) if run.end == start + at => run.end += length,
                            _ => self.runs.push(start + at..start + at + length),
                        }
                    });
                }
            }
        }
    }
}

/// Gives the position and length of each short stretch that differs, and then makes `then` alike.
#[inline(always)]
fn for_each_difference(
    now: &[u8; PIECE],
    then: &mut [u8; PIECE],
    mut found: impl FnMut(usize, usize),
) {
    let rows = || now.as_chunks().0.iter().zip(then.as_chunks().0);
    let difference =
        |(now, then): (&[u8; 16], &[u8; 16])| u8x16::from_array(*now) ^ u8x16::from_array(*then);
    let any = rows()
        .map(difference)
        .fold(u8x16::ZERO, |all, row| all | row);
    if any == u8x16::ZERO {
        return;
    }
    for (start, row) in (0..).step_by(16).zip(rows().map(difference)) {
        let mut changed = !row.simd_eq(u8x16::ZERO).to_bitmask() & 0xffff;
        while changed != 0 {
            let at = changed.trailing_zeros();
            let length = (changed >> at).trailing_ones();
            found(start + at as usize, length as usize);
            changed &= u32::MAX << (at + length);
        }
    }
    *then = *now;
}

impl Memory {
    /// Whether writes to `page` have to be found.
    pub(super) fn is_compared(&self, page: usize) -> bool {
        let offsets = page * PAGE..(page + 1) * PAGE;
        let stack = &self.stack_offsets;
        let is_stack = stack.start <= offsets.start && offsets.end <= stack.end;
        let is_wanted = self.effects.is_some() || offsets.start >= ARENA_OFFSET;
        is_wanted && !is_stack && offsets.start != SINK_OFFSET
    }

    /// Takes what `offsets` hold now as unchanged.
    pub(super) fn accept(&mut self, offsets: Range<usize>) {
        for page in offsets.start / PAGE..offsets.end.div_ceil(PAGE) {
            if let Some(copy) = self.changes.copy(page) {
                let here = offsets.start.max(page * PAGE)..offsets.end.min((page + 1) * PAGE);
                copy[here.start % PAGE..][..here.len()].copy_from_slice(&self.ram[here]);
            }
        }
    }

    /// Accepts the host's last write, and notes its next one, whose bytes are not known yet.
    #[inline]
    pub(super) fn expect_host_write(&mut self, offsets: Range<usize>) {
        let stack = &mut self.stack_offsets;
        if stack.contains(&offsets.start) && offsets.end + ARGUMENT_ROOM < stack.end {
            // The host keeps data there, so from there down it is no stack, and changes count.
            let pages = stack.start / PAGE..offsets.end.div_ceil(PAGE);
            stack.start = pages.end * PAGE;
            self.protect(pages);
        }
        let last = std::mem::replace(&mut self.changes.host_write, offsets);
        self.accept(last);
    }

    /// Accepts whatever was written behind our back.
    pub(super) fn accept_all(&mut self) {
        let Changes {
            written, copies, ..
        } = &mut self.changes;
        for (&page, copy) in written.members().iter().zip(copies) {
            copy.copy_from_slice(&self.ram[page * PAGE..][..PAGE]);
        }
    }

    /// Notes the effects of the call that has just ended, and gives its first overrun.
    pub(super) fn collect_changes(&mut self) -> Result<(), FaultKind> {
        self.changes.compare(&self.ram[..]);
        self.note_hooks();
        let (mut runs, mut overruns) = (std::mem::take(&mut self.changes.runs), Vec::new());
        runs.extend(self.take_audit());
        for run in runs.drain(..) {
            let start = self.map.address_of(run.start);
            let addresses = start..start + run.len() as u32;
            // A run ends at an intact guard zone, so it lies in one block.
            let block = self.arena.touching(addresses.clone()).next();
            match block {
                Some(block) if block.private || !block.is_live() => (),
                Some(block) if !block.holds(&addresses) => overruns.push(addresses),
                _ => self.note_change(addresses),
            }
        }
        self.changes.runs = runs;
        let rested = self.changes.written.rest();
        if !rested.is_empty() {
            self.changes.copies.clear();
            self.changes.positions.clear();
            self.protect(rested);
        }
        // A long overrun also damages the next block's guard, and the first is to blame.
        overruns.sort_by_key(|addresses| addresses.start);
        let outcomes = Vec::from_iter(overruns.into_iter().map(|it| self.check_overrun(it)));
        outcomes.into_iter().collect()
    }
}
