//! Finds the changes to memory that a suite does not observe.
//!
//! A change is observed if the suite reads it afterwards, in the same event or in a later one that
//! has not changed it again, and adds it to its observations. A sample says where it was read.
//! Any other value is recognised by its bits.

use std::ops::Range;

use rangemap::{RangeMap, RangeSet};
use shakedown_machine::{Effect, Machine};

use super::place::Place;
use super::samples::{Hidden, Samples};
use super::votes::{Plain, Votes};
use super::waivers::Waivers;
use crate::values::Observations;

/// How many runs of bytes may wait for a later event to read them.
const MAX_OPEN: usize = 256;

/// A change that was not observed.
pub(super) struct Missed {
    pub place: Place,
    pub address: u32,
    /// The number of the event that made it.
    pub event: usize,
    /// Whether the suite read it, but did not add it.
    pub was_read: bool,
}

/// The changes of one scenario.
#[derive(Default)]
pub(super) struct Changes {
    samples: Samples,
    /// The changes that no event has read yet, each with the number of the event that made it.
    open: RangeMap<u32, usize>,
    /// Changes by events before this one could have been observed. Silent events observe nothing.
    due_before: usize,
    /// The bytes that were observed only in a later event.
    late: RangeSet<u32>,
    votes: Votes,
    missed: Vec<Missed>,
    /// The places in `missed`, which need no second look.
    known: RangeSet<u32>,
}

/// One event, while its changes are looked at.
struct Event<'a> {
    machine: &'a Machine,
    out: &'a Observations,
    waivers: &'a mut Waivers,
    /// Its plain numbers, once they have been asked for.
    plain: Option<Plain>,
    /// The sampled numbers that memory still holds, once that has been asked.
    current: Option<RangeSet<u32>>,
    /// Where the last search of each list ended. Changes mostly come in the order of both.
    hints: [usize; 2],
}

impl Changes {
    pub fn start(&mut self) {
        let mut samples = std::mem::take(&mut self.samples);
        samples.compared.clear();
        *self = Self {
            samples,
            ..Self::default()
        };
    }

    pub fn are_open(&self) -> bool {
        !self.open.is_empty()
    }

    #[inline]
    pub fn add(
        &mut self,
        machine: &Machine,
        (journal, reads): (&[Effect], &[Range<u32>]),
        out: &Observations,
        waivers: &mut Waivers,
        number: usize,
    ) {
        self.samples.find(machine, out);
        let event = &mut Event {
            machine,
            out,
            waivers,
            plain: None,
            current: None,
            hints: [0; 2],
        };
        if self.are_open() {
            self.carry_over(event, journal);
        }
        let mut later = reads;
        for effect in journal {
            match effect {
                Effect::Changed(bytes) => self.settle(event, bytes.clone(), number, later),
                Effect::Read(_) => later = &later[1..],
                _ => {}
            }
        }
        if !out.entries().is_empty() {
            self.due_before = number + 1;
            if self.open.len() > MAX_OPEN {
                self.give_up(machine);
            }
        }
    }

    /// What the scenario left unobserved.
    pub fn finish(&mut self, machine: &Machine) -> Vec<Missed> {
        // The scenario merely ended before the event that observes these.
        for bytes in self.late.iter().chain(&self.samples.compared) {
            if !bytes.is_empty() {
                self.open.remove(bytes.clone());
            }
        }
        self.give_up(machine);
        for (event, address) in self.votes.lost() {
            self.miss(Place::at(machine, address), address, event, true);
        }
        self.missed.sort_by_key(|missed| missed.event);
        std::mem::take(&mut self.missed)
    }

    /// Settles the changes of earlier events that this one reads or overwrites.
    fn carry_over(&mut self, event: &mut Event, journal: &[Effect]) {
        for effect in journal {
            let is_read = match effect {
                Effect::Read(_) if !event.out.entries().is_empty() => true,
                Effect::Changed(_) | Effect::Written(_) => false,
                _ => continue,
            };
            let (Effect::Read(bytes) | Effect::Changed(bytes) | Effect::Written(bytes)) = effect
            else {
                continue;
            };
            let cut = |(open, &by): (&Range<u32>, &usize)| {
                (open.start.max(bytes.start)..open.end.min(bytes.end), by)
            };
            let read = std::slice::from_ref(bytes);
            for (bytes, by) in self.open.overlapping(bytes).map(cut).collect::<Vec<_>>() {
                self.open.remove(bytes.clone());
                if is_read {
                    self.late.insert(bytes.clone());
                    self.settle(event, bytes, by, read);
                } else if by < self.due_before {
                    self.miss_all(event.machine, bytes, by);
                }
            }
        }
    }

    /// Passes over the `bytes` that are compared, given the `later` reads.
    #[inline]
    fn settle(
        &mut self,
        event: &mut Event,
        mut bytes: Range<u32>,
        by: usize,
        later: &[Range<u32>],
    ) {
        while !bytes.is_empty() {
            let [reads, samples] = &mut event.hints;
            let compared = end_at(&self.samples.compared, samples, bytes.start);
            if compared.is_none()
                && let Some(end) = event.waivers.known_end(event.machine, bytes.start)
            {
                bytes.start = end;
                continue;
            }
            let read = end_at(later, reads, bytes.start);
            bytes.start = match (read, compared) {
                (Some(read), Some(compared)) => read.min(compared),
                _ => self.look_closer(event, bytes.clone(), by, read, later),
            };
        }
    }

    /// Deals with the first of `bytes`, which no sample compares, and gives where to go on.
    fn look_closer(
        &mut self,
        event: &mut Event,
        bytes: Range<u32>,
        by: usize,
        read: Option<u32>,
        later: &[Range<u32>],
    ) -> u32 {
        let (Event { machine, out, .. }, address) = (&*event, bytes.start);
        let (machine, out) = (*machine, *out);
        let known = self.known.get(&address).map(|known| known.end);
        if let Some(end) = known.or_else(|| event.waivers.known_end(machine, address)) {
            return end;
        } else if read.is_none() && end_at(&self.samples.compared, &mut 0, address).is_some() {
            // It was sampled earlier, perhaps by a hook, and counts if it has kept that value.
            let current = event
                .current
                .get_or_insert_with(|| Samples::current(machine, out));
            if let Some(current) = current.get(&address) {
                return current.end;
            }
        }
        let hidden = read.and_then(|_| Hidden::at(machine, out, address));
        let (mut place, is_hidden) = (Place::at(machine, address), hidden.is_some());
        if let Some(hidden) = hidden {
            place.narrow(machine, address, hidden);
        }
        let end = place.extent.end.min(bytes.end);
        if event.waivers.waives(&place) {
            end
        } else if is_hidden {
            self.miss(place, address, by, false);
            end
        } else if let Some(read) = read {
            let (plain, end) = (
                event.plain.get_or_insert_with(|| Plain::new(out)),
                end.min(read),
            );
            // What a sample compares needs no vote.
            let starts = self.samples.compared.iter().map(|it| it.start);
            let end = starts.filter(|&start| start > address).fold(end, u32::min);
            self.votes.cast(machine, plain, address..end, read, by);
            end
        } else if self.open.len() > MAX_OPEN && !out.entries().is_empty() {
            self.miss(place, address, by, false);
            end
        } else {
            let starts = later.iter().map(|read| read.start);
            let end = starts.filter(|&start| start > address).fold(end, u32::min);
            self.open.insert(address..end, by);
            end
        }
    }

    fn give_up(&mut self, machine: &Machine) {
        for (bytes, by) in std::mem::take(&mut self.open) {
            if by < self.due_before {
                self.miss_all(machine, bytes, by);
            }
        }
    }

    fn miss_all(&mut self, machine: &Machine, mut bytes: Range<u32>, event: usize) {
        while !bytes.is_empty() {
            let place = Place::at(machine, bytes.start);
            let address = std::mem::replace(&mut bytes.start, place.extent.end);
            self.miss(place, address, event, false);
        }
    }

    fn miss(&mut self, place: Place, address: u32, event: usize, was_read: bool) {
        if !place.is_block {
            self.known.insert(place.extent.clone());
        }
        let is_new = self
            .missed
            .iter()
            .all(|it| it.place.subject != place.subject);
        if is_new && self.missed.len() < crate::Reason::MOST {
            self.missed.push(Missed {
                place,
                address,
                event,
                was_read,
            });
        }
    }
}

/// The end of a run that holds `address`. The search starts at `hint`, and moves it.
#[inline]
fn end_at(runs: &[Range<u32>], hint: &mut usize, address: u32) -> Option<u32> {
    let holds = |run: &Range<u32>| address.wrapping_sub(run.start) < run.end - run.start;
    if !runs.get(*hint).is_some_and(holds) {
        let next = *hint + 1;
        *hint = if runs.get(next).is_some_and(holds) {
            next
        } else {
            runs.iter().position(holds)?
        };
    }
    Some(runs[*hint].end)
}
