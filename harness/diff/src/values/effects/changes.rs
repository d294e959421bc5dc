//! Finds the changes to memory that a suite does not observe.
//!
//! A change is observed if the suite reads it afterwards, in the same event or in a later one that
//! has not changed it again, and adds it to its observations. A sample says where it was read.
//! Any other value is recognised by its bits.

use std::ops::Range;

use rangemap::{RangeMap, RangeSet};
use rustc_hash::FxHashMap;
use shakedown_machine::{Effect, Machine};

use super::place::Place;
use super::samples::{Hidden, Samples};
use super::waivers::Waivers;
use crate::values::Observations;

/// How many runs of bytes may wait for a later event to read them.
const MAX_OPEN: usize = 256;
/// A word that was found among the values this much more often than not is not looked for again.
const TRUSTED: i32 = 8;
/// About how many numbers an event may look through for such words.
const LOOKS: usize = 4096;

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
    /// For each word that was read without a sample: how much more often it was among the values
    /// than not, and its first changed byte with that event.
    votes: FxHashMap<u32, (i32, u32, usize)>,
    missed: Vec<Missed>,
    /// The places in `missed`, which need no second look.
    known: RangeSet<u32>,
}

/// One event, while its changes are looked at.
struct Event<'a> {
    machine: &'a Machine,
    out: &'a Observations,
    waivers: &'a mut Waivers,
    looks: usize,
    /// Where the last search of each list ended. Changes mostly come in the order of both.
    hints: [usize; 2],
}

impl Changes {
    pub fn start(&mut self) {
        let samples = std::mem::take(&mut self.samples);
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
        journal: &[Effect],
        out: &Observations,
        waivers: &mut Waivers,
        number: usize,
    ) {
        self.samples.find(machine, out);
        let event = &mut Event {
            machine,
            out,
            waivers,
            looks: 0,
            hints: [0; 2],
        };
        if self.are_open() {
            self.carry_over(event, journal);
        }
        for (index, effect) in journal.iter().enumerate() {
            if let Effect::Changed(bytes) = effect {
                self.settle(event, bytes.clone(), number, &journal[index + 1..]);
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
        self.late
            .iter()
            .for_each(|bytes| self.open.remove(bytes.clone()));
        self.give_up(machine);
        let mut votes: Vec<_> = self.votes.drain().map(|(_, vote)| vote).collect();
        votes.sort_unstable_by_key(|&(_, address, event)| (event, address));
        for (_, address, event) in votes.into_iter().filter(|vote| vote.0 < 0) {
            self.miss(Place::at(machine, address), address, event, true);
        }
        self.missed.sort_by_key(|missed| missed.event);
        std::mem::take(&mut self.missed)
    }

    /// Settles the changes of earlier events that this one reads or overwrites.
    fn carry_over(&mut self, event: &mut Event, journal: &[Effect]) {
        for (index, effect) in journal.iter().enumerate() {
            let is_read = match effect {
                Effect::Read(_) if !event.out.entries().is_empty() => true,
                Effect::Changed(_) => false,
                _ => continue,
            };
            let (Effect::Read(bytes) | Effect::Changed(bytes)) = effect else {
                continue;
            };
            let cut = |(open, &by): (&Range<u32>, &usize)| {
                (open.start.max(bytes.start)..open.end.min(bytes.end), by)
            };
            for (bytes, by) in self.open.overlapping(bytes).map(cut).collect::<Vec<_>>() {
                self.open.remove(bytes.clone());
                if is_read {
                    self.late.insert(bytes.clone());
                    self.settle(event, bytes, by, &journal[index..=index]);
                } else if by < self.due_before {
                    self.miss_all(event.machine, bytes, by);
                }
            }
        }
    }

    /// Passes over the `bytes` that are compared, given what happened `later`.
    #[inline]
    fn settle(&mut self, event: &mut Event, mut bytes: Range<u32>, by: usize, later: &[Effect]) {
        while !bytes.is_empty() {
            let [reads, samples] = &mut event.hints;
            let compared = end_at(&self.samples.compared, samples, bytes.start, |it| Some(it));
            if compared.is_none()
                && let Some(end) = event.waivers.known_end(event.machine, bytes.start)
            {
                bytes.start = end;
                continue;
            }
            let read = end_at(later, reads, bytes.start, read_bytes);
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
        later: &[Effect],
    ) -> u32 {
        let (Event { machine, out, .. }, address) = (&*event, bytes.start);
        let (machine, out, word_end) = (*machine, *out, (address | 3).saturating_add(1));
        let known = self.known.get(&address).map(|known| known.end);
        if let Some(end) = known.or_else(|| event.waivers.known_end(machine, address)) {
            return end;
        } else if let Some(read) = read
            && self
                .votes
                .get(&word_end)
                .is_some_and(|vote| vote.0 >= TRUSTED)
        {
            return word_end.min(read);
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
            if event.looks > LOOKS {
                return read.min(end);
            }
            event.looks += out.bits().len().max(64);
            let vote = self.votes.entry(word_end).or_insert((0, address, by));
            vote.0 += vote_on(machine, out, address);
            word_end.min(read).min(end)
        } else {
            let starts = later.iter().filter_map(read_bytes).map(|read| read.start);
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

fn read_bytes(effect: &Effect) -> Option<&Range<u32>> {
    match effect {
        Effect::Read(bytes) => Some(bytes),
        _ => None,
    }
}

/// The end of an item that holds `address`. The search starts at `hint`, and moves it.
#[inline]
fn end_at<T>(
    items: &[T],
    hint: &mut usize,
    address: u32,
    bytes: impl Fn(&T) -> Option<&Range<u32>>,
) -> Option<u32> {
    let first = items.len().min(*hint);
    (first..items.len()).chain(0..first).find_map(|index| {
        let found = bytes(&items[index]).filter(|it| it.contains(&address))?;
        *hint = index;
        Some(found.end)
    })
}

/// 1 if a number that holds the byte at `address` is among the values that have no sample, and -1
/// if not. A zero proves nothing, and may be what the suite left there after reading.
fn vote_on(machine: &Machine, out: &Observations, address: u32) -> i32 {
    let mut numbers = Vec::new();
    for size in [1, 2, 4, 8] {
        let Ok(bytes) = machine.bytes(address & !(size - 1), size as usize) else {
            continue;
        };
        let join = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        for number in [bytes.iter().fold(0, join), bytes.iter().rev().fold(0, join)] {
            let spare = 64 - 8 * size;
            numbers.extend([number, ((number << spare) as i64 >> spare) as u64]);
        }
    }
    match numbers.first() {
        None | Some(0) => 0,
        _ if out.unsampled_bits().any(|bits| numbers.contains(bits)) => 1,
        _ => -1,
    }
}
