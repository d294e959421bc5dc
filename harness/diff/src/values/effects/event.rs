//! One event, while its changes are looked at: what the suite read, and when.

use std::ops::Range;

use rangemap::{RangeMap, RangeSet};
use shakedown_machine::{Effect, Journal, Machine};

use super::samples::{Sampled, Samples};
use super::votes::{Held, Plain};
use super::waivers::Waivers;
use crate::values::Observations;

pub(super) struct Applied<'a> {
    /// Its number in its scenario.
    pub number: usize,
    pub machine: &'a Machine,
    pub out: &'a Observations,
    pub journal: &'a Journal,
    /// The reads in that.
    pub reads: &'a [Range<u32>],
    pub sampled: &'a Sampled,
    pub waivers: &'a mut Waivers,
    pub found: Found,
}

/// What is worked out only when it is asked for.
#[derive(Default)]
pub(super) struct Found {
    plain: Option<Plain>,
    /// The sampled numbers that memory still holds.
    current: Option<RangeSet<u32>>,
    /// The read that was last found. Changes mostly come in the order of the reads.
    hint: usize,
}

/// Some bytes that a call has changed.
#[derive(Clone)]
pub(super) struct Change {
    pub bytes: Range<u32>,
    /// The number of the event that made it.
    pub by: usize,
    /// The numbers of the reads that could have seen it.
    pub reads: Range<usize>,
    /// Whether the suite wrote over it after those.
    pub is_overwritten: bool,
}

impl<'a> Applied<'a> {
    /// Whether it observes nothing, and so leaves its changes to a later event.
    pub fn is_silent(&self) -> bool {
        self.out.entries().is_empty()
    }

    /// The number of one of `reads` that has the byte at `address`.
    #[inline]
    pub fn read_of(&mut self, reads: &Range<usize>, address: u32) -> Option<usize> {
        let has = |read: &usize| reads.contains(read) && self.reads[*read].contains(&address);
        let near = self.found.hint..self.found.hint + 2;
        self.found.hint = near.chain(reads.clone()).find(has)?;
        Some(self.found.hint)
    }

    /// The end of the bytes at `address` that a sample compares, and that one of `reads` has.
    #[inline]
    pub fn sampled_end(&mut self, reads: &Range<usize>, address: u32) -> Option<u32> {
        let compared = self.sampled.end_at(address)?;
        let read = self.read_of(reads, address)?;
        Some(compared.min(self.reads[read].end))
    }

    /// The same for a change that the suite wrote over. If it read those bytes again, the sample
    /// may be of what it wrote.
    pub fn sampled_before_write(&mut self, change: &Change) -> Option<u32> {
        let address = change.bytes.start;
        let end = self.sampled_end(&change.reads, address)?;
        let held = self.held(&change.reads, address)?;
        if self
            .read_of(&(change.reads.end..self.reads.len()), address)
            .is_none()
        {
            return Some(end);
        }
        let matching = Samples::matching(self.machine, self.out, |bytes| held.part(bytes));
        Some(matching.get(&address)?.end)
    }

    /// What the last of `reads` that has the byte at `address` gave.
    pub fn held(&mut self, reads: &Range<usize>, address: u32) -> Option<Held<'a>> {
        let any = self.read_of(reads, address)?;
        // If memory has stayed as that read found it, later reads gave the same.
        let has = |read: &usize| self.reads[*read].contains(&address);
        let last = (self.journal.kept(any)).and_then(|_| reads.clone().rfind(has));
        let read = last.unwrap_or(any);
        let (address, length) = (self.reads[read].start, self.reads[read].len());
        let bytes =
            (self.journal.kept(read)).or_else(|| self.machine.inspect().peek(address, length))?;
        Some(Held { address, bytes })
    }

    pub fn plain(&mut self) -> &mut Plain {
        let order = self.machine.platform().byte_order();
        (self.found.plain).get_or_insert_with(|| Plain::new(self.out, order))
    }

    /// The end of the sampled bytes at `address`, if memory still holds what was sampled.
    pub fn current_end(&mut self, address: u32) -> Option<u32> {
        self.sampled.end_at(address)?;
        let held = |bytes: Range<u32>| self.machine.inspect().peek(bytes.start, bytes.len());
        let find = || Samples::matching(self.machine, self.out, held);
        Some(
            self.found
                .current
                .get_or_insert_with(find)
                .get(&address)?
                .end,
        )
    }

    /// Its changes, each cut where the suite has written over a part of it.
    pub fn changes_around_writes(&self) -> Vec<Change> {
        let (mut changes, mut reads) = (Vec::new(), self.reads.len());
        // For each byte, how many reads come before the next write to it.
        let mut written = RangeMap::<u32, usize>::new();
        for effect in self.journal.effects.iter().rev() {
            match effect {
                Effect::Read(_) => reads -= 1,
                Effect::Written(bytes) => written.insert(bytes.clone(), reads),
                Effect::Changed(bytes) => {
                    let change = |bytes, end: Option<usize>| Change {
                        bytes,
                        by: self.number,
                        reads: reads..end.unwrap_or(self.reads.len()),
                        is_overwritten: end.is_some(),
                    };
                    let cut = |(part, &end)| change(common(part, bytes), Some(end));
                    changes.extend(written.overlapping(bytes).map(cut));
                    changes.extend(written.gaps(bytes).map(|part| change(part, None)));
                }
                _ => {}
            }
        }
        changes.reverse();
        changes
    }
}

/// What two runs that overlap have in common.
pub(super) fn common(a: &Range<u32>, b: &Range<u32>) -> Range<u32> {
    a.start.max(b.start)..a.end.min(b.end)
}
