//! The changes of one scenario that were not observed.

use std::ops::Range;

use rangemap::RangeSet;
use rustc_hash::FxHashMap;
use shakedown_machine::Machine;

use super::event::Applied;
use super::parts::Hidden;
use super::place::Place;
use crate::Reason;

/// A change that was not observed.
pub(super) struct Missed {
    pub place: Place,
    pub address: u32,
    /// The number of the event that made it.
    pub event: usize,
    /// Whether the suite read it, but did not add it.
    pub was_read: bool,
}

#[derive(Default)]
pub(super) struct Misses {
    all: Vec<Missed>,
    /// Their places, which need no second look.
    known: RangeSet<u32>,
    /// The same for bytes that are compared in part: the bits that are missed or waived.
    known_bits: FxHashMap<u32, u8>,
}

impl Misses {
    /// The end of the bytes at `address` that have been missed already.
    pub fn known_end(&self, address: u32) -> Option<u32> {
        self.known.get(&address).map(|known| known.end)
    }

    pub fn add(&mut self, place: Place, address: u32, event: usize, was_read: bool) {
        if !place.is_block {
            self.known.insert(place.extent.clone());
        }
        self.push(Missed {
            place,
            address,
            event,
            was_read,
        });
    }

    pub fn add_all(&mut self, machine: &Machine, mut bytes: Range<u32>, event: usize) {
        while !bytes.is_empty() {
            let place = Place::at(machine, bytes.start);
            let address = std::mem::replace(&mut bytes.start, place.extent.end);
            self.add(place, address, event, false);
        }
    }

    /// The event `by` has changed these `bits` of a byte, whose others `event` may compare.
    #[cold]
    pub fn add_bits(&mut self, event: &Applied, address: u32, bits: u8, by: usize) {
        let known = self.known_bits.get(&address).copied().unwrap_or(0);
        if event.waivers.known_end(address).is_some() {
            return;
        }
        for bit in (0..8)
            .map(|bit| 1 << bit)
            .filter(|bit| bits & !known & bit != 0)
        {
            let mut place = Place::at(event.machine, address);
            if !place.is_block {
                *self.known_bits.entry(address).or_default() |= bit;
            }
            if let Some(hidden) = Hidden::at(event.machine, event.out, address, bit) {
                place.narrow(event.machine, address, hidden);
            }
            if !event.waivers.names(&place) {
                self.push(Missed {
                    place,
                    address,
                    event: by,
                    was_read: false,
                });
            }
        }
    }

    fn push(&mut self, missed: Missed) {
        let is_new = (self.all.iter()).all(|it| it.place.subject != missed.place.subject);
        if is_new && self.all.len() < Reason::MOST {
            self.all.push(missed);
        }
    }

    /// In the order of their events.
    pub fn take(&mut self) -> Vec<Missed> {
        self.all.sort_by_key(|missed| missed.event);
        std::mem::take(&mut self.all)
    }
}
