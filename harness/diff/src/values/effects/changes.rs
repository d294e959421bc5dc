//! Finds the changes to memory that a suite does not observe.
//!
//! A change is observed if the suite reads it afterwards, in the same event or in a later one that
//! has not changed it again, and adds it to its observations. A sample says where it was read.
//! Any other value is recognised by its bits.

use std::ops::Range;

use rangemap::{RangeMap, RangeSet};
use rustc_hash::FxHashMap;
use shakedown_machine::{Effect, Journal, Machine};

use super::event::{Applied, Change, common};
use super::misses::{Missed, Misses};
use super::parts::Hidden;
use super::place::Place;
use super::votes::Votes;

/// How many runs of bytes may wait for a later event to read them.
const MAX_OPEN: usize = 256;
const LINE: u32 = Journal::LINE;

/// The changes of one scenario.
#[derive(Default)]
pub(super) struct Changes {
    /// The changes that no event has read yet, each with the number of the event that made it.
    open: RangeMap<u32, usize>,
    /// The bits that they changed, by line.
    open_flips: FxHashMap<u32, [u8; LINE as usize]>,
    /// Changes by events before this one could have been observed. Silent events observe nothing.
    due_before: usize,
    /// The bytes that were observed only in a later event.
    late: RangeSet<u32>,
    votes: Votes,
    misses: Misses,
}

impl Changes {
    pub fn are_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// `overwrites` is whether the suite wrote anything after the event's first change.
    #[inline]
    pub fn add(&mut self, event: &mut Applied, overwrites: bool) {
        if self.are_open() {
            self.carry_over(event);
        }
        if overwrites {
            (event.changes_around_writes().into_iter()).for_each(|it| self.settle(event, it));
        } else {
            self.settle_in_order(event);
        }
        if !event.sampled.hidden.is_empty() || self.are_open() {
            self.look_at_bits(event);
        }
    }

    #[inline]
    pub fn end_event(&mut self, event: &Applied) {
        if !event.is_silent() {
            self.due_before = event.number + 1;
            if self.open.len() > MAX_OPEN {
                self.give_up(event.machine);
            }
        }
    }

    /// What the scenario left unobserved. Its last event that changed anything `compared` these.
    pub fn finish(mut self, machine: &Machine, compared: &[Range<u32>]) -> Vec<Missed> {
        // The scenario merely ended before the event that observes these.
        for bytes in self.late.iter().chain(compared) {
            self.open.remove(bytes.clone());
        }
        self.give_up(machine);
        for (event, address) in self.votes.lost() {
            (self.misses).add(Place::at(machine, address), address, event, true);
        }
        self.misses.take()
    }

    /// Settles the changes of earlier events that this one reads or overwrites.
    fn carry_over(&mut self, event: &mut Applied) {
        let mut reads = 0..0;
        for effect in &event.journal.effects {
            let (bytes, is_read) = match effect {
                Effect::Read(bytes) if !event.is_silent() => (bytes, true),
                Effect::Changed(bytes) | Effect::Written(bytes) => (bytes, false),
                _ => continue,
            };
            if is_read {
                reads = reads.end..reads.end + 1;
            }
            let cut = |(open, &by): (&Range<u32>, &usize)| (common(open, bytes), by);
            for (bytes, by) in self.open.overlapping(bytes).map(cut).collect::<Vec<_>>() {
                self.open.remove(bytes.clone());
                if is_read {
                    self.late.insert(bytes.clone());
                    self.settle_late(event, bytes, by, reads.clone());
                } else if by < self.due_before {
                    self.misses.add_all(event.machine, bytes, by);
                }
            }
        }
    }

    fn settle_late(
        &mut self,
        event: &mut Applied,
        bytes: Range<u32>,
        by: usize,
        reads: Range<usize>,
    ) {
        for &(address, hidden) in event.sampled.hidden_in(bytes.clone()) {
            let line = self.open_flips.get(&(address - address % LINE));
            let flips = line.map_or(0, |line| line[(address % LINE) as usize]);
            self.misses.add_bits(event, address, flips & hidden, by);
        }
        for address in bytes.clone() {
            if let Some(line) = self.open_flips.get_mut(&(address - address % LINE)) {
                line[(address % LINE) as usize] = 0;
            }
        }
        let change = Change {
            bytes,
            by,
            reads,
            is_overwritten: false,
        };
        self.settle(event, change);
    }

    #[inline]
    fn settle_in_order(&mut self, event: &mut Applied) {
        let mut reads = 0..event.reads.len();
        // What is compared by a sample that was read after the last change looked at.
        let mut settled = 0..0;
        for effect in &event.journal.effects {
            match effect {
                Effect::Changed(bytes)
                    if settled.contains(&bytes.start) && bytes.end <= settled.end => {}
                Effect::Changed(bytes) => {
                    let end = event.sampled_end(&reads, bytes.start);
                    settled = bytes.start..end.unwrap_or(bytes.start);
                    let rest = Change {
                        bytes: settled.end..bytes.end,
                        by: event.number,
                        reads: reads.clone(),
                        is_overwritten: false,
                    };
                    self.settle(event, rest);
                }
                Effect::Read(_) => (reads.start, settled) = (reads.start + 1, 0..0),
                _ => {}
            }
        }
    }

    /// Passes over the bytes that are compared.
    #[inline]
    fn settle(&mut self, event: &mut Applied, mut change: Change) {
        while !change.bytes.is_empty() {
            let address = change.bytes.start;
            let sampled = match change.is_overwritten {
                true => event.sampled_before_write(&change),
                false => event.sampled_end(&change.reads, address),
            };
            let end = sampled
                .or_else(|| event.waivers.quick_end(event.machine, address))
                .or_else(|| self.misses.known_end(address));
            change.bytes.start = end.unwrap_or_else(|| self.look_closer(event, &change));
        }
    }

    /// Deals with the first bytes of `change`, which no sample compares, and gives where to go on.
    fn look_closer(&mut self, event: &mut Applied, change: &Change) -> u32 {
        let (machine, address, by) = (event.machine, change.bytes.start, change.by);
        let read = event.held(&change.reads, address);
        // It may have been sampled earlier, perhaps by a hook, and counts if it has kept that value.
        if !change.is_overwritten
            && let Some(end) = event.current_end(address)
        {
            return end;
        }
        let hidden = read.filter(|_| event.sampled.end_at(address).is_none());
        let hidden = hidden.and_then(|_| Hidden::at(machine, event.out, address, u8::MAX));
        let (mut place, is_hidden) = (Place::at(machine, address), hidden.is_some());
        if let Some(hidden) = hidden {
            place.narrow(machine, address, hidden);
        }
        let mut end = place.extent.end.min(change.bytes.end);
        let is_last_chance = change.is_overwritten || self.open.len() > MAX_OPEN;
        if event.waivers.waives(&place) {
            return end;
        } else if is_hidden || read.is_none() && is_last_chance && !event.is_silent() {
            self.misses.add(place, address, by, false);
        } else if let Some(held) = read {
            // What a sample compares needs no vote.
            let sampled = event.sampled.next_run(address).map(|run| run.start);
            let limits = sampled.filter(|&start| start > address).into_iter();
            end = limits.fold(end.min(held.address + held.bytes.len() as u32), u32::min);
            self.votes.cast(event.plain(), address..end, held, by);
        } else {
            let starts = event.reads[change.reads.clone()].iter().map(|it| it.start);
            end = starts.filter(|&start| start > address).fold(end, u32::min);
            if !change.is_overwritten {
                self.open.insert(address..end, by);
            }
        }
        end
    }

    /// Looks at the bytes that samples compare in part, and keeps the bits of open changes for that.
    #[inline]
    fn look_at_bits(&mut self, event: &Applied) {
        for (line, flips) in &event.journal.flips {
            let addresses = *line..line + LINE;
            for &(address, hidden) in event.sampled.hidden_in(addresses.clone()) {
                match flips[(address - line) as usize] & hidden {
                    0 => {}
                    bits => self.misses.add_bits(event, address, bits, event.number),
                }
            }
            for (open, _) in self.open.overlapping(&addresses) {
                let kept = self.open_flips.entry(*line).or_insert([0; LINE as usize]);
                for at in common(open, &addresses).map(|address| (address - line) as usize) {
                    kept[at] |= flips[at];
                }
            }
        }
    }

    fn give_up(&mut self, machine: &Machine) {
        for (bytes, by) in std::mem::take(&mut self.open) {
            if by < self.due_before {
                self.misses.add_all(machine, bytes, by);
            }
        }
    }
}
