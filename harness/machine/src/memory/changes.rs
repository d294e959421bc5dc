//! What a call has changed: its effects, and the blocks that it overran.
//!
//! The arena is always compared, for its guard zones. Other pages are when effects are tracked.

use std::ops::Range;

use wide::u8x16;

use super::copies::{Copies, LINE};
use super::map::{ARENA_OFFSET, SINK_OFFSET};
use super::{Block, Effect, Memory};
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
    /// The addresses that the last call changed.
    runs: Vec<Range<u32>>,
}

/// Adds the stretches of a line at `address` whose `flips` are not zero.
#[inline(always)]
fn add_runs(runs: &mut Vec<Range<u32>>, address: u32, flips: &[u8; LINE]) {
    let same = |row: &[u8; 16]| u8x16::from_array(*row).simd_eq(u8x16::ZERO).to_bitmask() as u16;
    let rows = flips.as_chunks().0.iter().rev();
    let mut changed = !rows.fold(0, |all, row| (all << 16) + u64::from(same(row)));
    while changed != 0 {
        let start = changed.trailing_zeros();
        let end = start + (changed >> start).trailing_ones();
        join(runs, address + start..address + end);
        changed &= u64::MAX.unbounded_shl(end);
    }
}

#[inline(always)]
pub(super) fn join(runs: &mut Vec<Range<u32>>, next: Range<u32>) {
    match runs.last_mut() {
        Some(run) if run.end == next.start => run.end = next.end,
        _ => runs.push(next),
    }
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
            add_runs(&mut written, map.address_of(offset), &flips);
        });
        if let Some(effects) = &mut self.effects {
            effects.note_written(written);
        }
    }

    /// Notes the effects of the call that has just ended, and gives its first overrun.
    pub(super) fn collect_changes(&mut self) -> Result<(), FaultKind> {
        self.end_inversion();
        let (Changes { copies, runs, .. }, map) = (&mut self.changes, self.map);
        let mut journal = self.effects.as_mut().map(|it| it.journal.get_mut());
        copies.compare(&self.ram[..], |offset, flips| {
            let address = map.address_of(offset);
            add_runs(runs, address, &flips);
            if let Some(journal) = &mut journal {
                journal.flips.push((address, flips));
            }
        });
        let mut runs = std::mem::take(runs);
        self.note_hooks();
        self.end_audit(&mut runs);
        let mut overruns = self.note_changes(&mut runs);
        self.changes.runs = runs;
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

    /// Empties `runs` into the journal, but for those outside their block, which it gives.
    #[inline]
    fn note_changes(&self, runs: &mut Vec<Range<u32>>) -> Vec<Range<u32>> {
        let (mut overruns, mut block) = (Vec::new(), None::<&Block>);
        for run in runs.drain(..) {
            // A run ends at an intact guard zone, so it lies in one block: mostly that of the last.
            block = block.filter(|it| it.holds(&run));
            block = block.or_else(|| self.arena.touching(run.clone()).next());
            if block.is_some_and(|it| !it.holds(&run) && it.is_live() && !it.private) {
                overruns.push(run);
            } else if block.is_none_or(|it| !self.leaves_out(it))
                && let Some(effects) = &self.effects
            {
                effects.note(Effect::Changed(run));
            }
        }
        overruns
    }

    /// Whether changes to `block` are no effects.
    #[inline]
    pub(super) fn leaves_out(&self, block: &Block) -> bool {
        let skips_heap = self.effects.as_ref().is_some_and(|it| it.skips_heap);
        block.private || !block.is_live() || block.from_hook && skips_heap
    }
}
