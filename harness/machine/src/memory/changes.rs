//! What a call has changed: its effects, and the blocks that it overran.
//!
//! The arena is always compared, for its guard zones. Other pages are when effects are tracked.

use std::ops::Range;

use super::arena::is_in_arena;
use super::copies::{Copies, Line};
use super::journal::{add_runs, changed_bytes};
use super::map::{ARENA_OFFSET, SINK_OFFSET};
use super::{Block, Effect, Journal, Memory};
use crate::fault::FaultKind;
use crate::unicorn::PAGE;

/// The host writes this near the top of the stack only to pass arguments.
const ARGUMENT_ROOM: usize = 64 << 10;

#[derive(Default)]
pub struct Changes {
    /// What the written pages held before the present call.
    pub(super) copies: Copies,
    /// What the host may have written since the copies were last brought up to date.
    host_write: Range<usize>,
    /// The lines that the last call changed, by address.
    lines: Vec<(u32, Line)>,
}

/// The part of `addresses` that lies in a line, counted from its start.
#[inline(always)]
fn part_in(line: u32, addresses: Range<u32>) -> Range<u32> {
    let position = |address: u32| address.saturating_sub(line).min(Journal::LINE);
    position(addresses.start)..position(addresses.end)
}

#[inline(always)]
fn mask(bits: Range<u32>) -> u64 {
    u64::MAX.unbounded_shl(bits.start) & !u64::MAX.unbounded_shl(bits.end)
}

impl Memory {
    /// Whether writes to `page` have to be found.
    pub(super) fn is_compared(&self, page: usize) -> bool {
        let (start, stack) = (page * PAGE, &self.stack_offsets);
        let is_stack = stack.start <= start && start + PAGE <= stack.end;
        let is_wanted = self.effects.is_some() || start >= ARENA_OFFSET;
        is_wanted && !is_stack && start != SINK_OFFSET
    }

    /// Takes what `offsets` hold now as unchanged.
    #[inline]
    pub(super) fn accept(&mut self, offsets: Range<usize>) {
        self.changes.copies.accept(&self.ram[..], offsets);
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

    /// Notes what an outside party has written since the last call, and accepts it.
    #[inline]
    pub(super) fn accept_outside_writes(&mut self) {
        if self.exposures == 0 || self.in_call {
            return;
        }
        self.expect_host_write(0..0);
        let (map, mut written) = (self.map, Vec::new());
        self.changes.copies.compare(&self.ram[..], |offset, flips| {
            add_runs(&mut written, map.address_of(offset), changed_bytes(&flips));
        });
        if let Some(effects) = &mut self.effects {
            effects.note_written(written);
        }
    }

    /// Notes the effects of the call that has just ended, and gives its first overrun.
    pub(super) fn collect_changes(&mut self) -> Result<(), FaultKind> {
        self.end_inversion();
        let (mut lines, map) = (std::mem::take(&mut self.changes.lines), self.map);
        (self.changes.copies).compare(&self.ram[..], |offset, flips| {
            lines.push((map.address_of(offset), flips));
        });
        self.note_hooks();
        self.end_audit(&mut lines);
        let mut overruns = Vec::new();
        lines.retain_mut(|(line, flips)| {
            !is_in_arena(*line) || self.sift(*line, flips, &mut overruns)
        });
        if let Some(effects) = self.effects.as_mut().filter(|_| !lines.is_empty()) {
            let Journal { effects, flips, .. } = effects.journal.get_mut();
            let first = flips.len() as u32;
            flips.append(&mut lines);
            effects.push(Effect::Flipped(first..flips.len() as u32));
        }
        lines.clear();
        self.changes.lines = lines;
        // An outside party's write over an earlier change shows only beside a copy.
        if self.exposures == 0 || self.effects.is_none() {
            let rested = self.changes.copies.rest();
            self.protect(rested);
        }
        if overruns.is_empty() {
            return Ok(());
        }
        // A long overrun also damages the next block's guard, and the first is to blame.
        overruns.sort_by_key(|addresses| addresses.start);
        let outcomes = Vec::from_iter(overruns.into_iter().map(|it| self.check_overrun(it)));
        outcomes.into_iter().collect()
    }

    /// Takes out of a line's `flips` those that are no effects, and gives whether any are left.
    /// Those outside their block go to `overruns`.
    fn sift(&self, line: u32, flips: &mut Line, overruns: &mut Vec<Range<u32>>) -> bool {
        let mut changed = changed_bytes(flips);
        for block in self.arena.touching(line..line + Journal::LINE) {
            let extent = mask(part_in(line, block.extent()));
            let outside = extent & !mask(part_in(line, block.address..block.address + block.size));
            if block.is_live() && !block.private {
                add_runs(overruns, line, changed & outside);
            }
            let mut dropped = changed
                & if self.leaves_out(block) {
                    extent
                } else {
                    outside
                };
            changed &= !dropped;
            while dropped != 0 && changed != 0 {
                flips[dropped.trailing_zeros() as usize] = 0;
                dropped &= dropped - 1;
            }
        }
        changed != 0
    }

    /// Whether changes to `block` are no effects.
    #[inline]
    pub(super) fn leaves_out(&self, block: &Block) -> bool {
        let skips_heap = self.effects.as_ref().is_some_and(|it| it.skips_heap);
        block.private || !block.is_live() || block.from_hook && skips_heap
    }
}
