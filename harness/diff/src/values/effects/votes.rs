//! Recognises, by its bits, a value that the suite read from memory and added as a plain number.

use std::ops::Range;

use rangemap::{RangeMap, RangeSet};
use rustc_hash::FxHashMap;

use crate::values::{ByteOrder, Number, Observations, Slot};

/// Any one event may find a number by chance, so the events of a scenario vote.
#[derive(Default)]
pub(super) struct Votes {
    /// For each changed byte: how much more often it was added than not, and its first event.
    bytes: FxHashMap<u32, (i32, usize)>,
    /// The bytes that were zero when no zero was added, each with the first such event. Zeros are
    /// too common to vote, so these are lost unless they are `added` with another value.
    zeros: FxHashMap<u32, usize>,
    added: RangeSet<u32>,
}

/// The plain numbers of one event. Each vouches for one place in memory.
pub(super) struct Plain {
    order: ByteOrder,
    unused: FxHashMap<u64, u32>,
    /// The places, and whether each was found by a number other than zero.
    vouched: RangeMap<u32, bool>,
}

/// What one read gave.
#[derive(Clone, Copy)]
pub(super) struct Held<'a> {
    pub address: u32,
    pub bytes: &'a [u8],
}

impl Votes {
    /// Votes on the `bytes` that `event` changed, and that the suite read as part of `held`.
    pub fn cast(&mut self, plain: &mut Plain, mut bytes: Range<u32>, held: Held, event: usize) {
        while !bytes.is_empty() {
            let address = bytes.start;
            let mut vote = |vote| self.bytes.entry(address).or_insert((0, event)).0 += vote;
            bytes.start += 1;
            match plain.vouch(held, address) {
                Some((number, true)) => {
                    vote(1);
                    bytes.start = number.end;
                    self.added.insert(number);
                }
                Some((zero, false)) => bytes.start = zero.end,
                None if held.part(address..bytes.start) == Some(&[0]) => {
                    self.zeros.entry(address).or_insert(event);
                }
                None => vote(-1),
            }
        }
    }

    /// The bytes that were not mostly added, each after the first event that changed it.
    pub fn lost(&self) -> Vec<(usize, u32)> {
        let outvoted = self.bytes.iter().filter(|(_, (lead, _))| *lead <= 0);
        let outvoted = outvoted.map(|(&address, &(_, event))| (event, address));
        let zeros = self.zeros.iter().filter(|it| !self.added.contains(it.0));
        let mut lost = Vec::from_iter(outvoted.chain(zeros.map(|(&at, &event)| (event, at))));
        lost.sort_unstable();
        lost
    }
}

impl<'a> Held<'a> {
    pub fn part(self, addresses: Range<u32>) -> Option<&'a [u8]> {
        let start = addresses.start.checked_sub(self.address)? as usize;
        self.bytes.get(start..start + addresses.len())
    }
}

impl Plain {
    pub fn new(out: &Observations, order: ByteOrder) -> Self {
        let mut unused = FxHashMap::<u64, u32>::default();
        for &bits in out.unsampled_bits() {
            *unused.entry(bits).or_default() += 1;
        }
        Self {
            order,
            unused,
            vouched: RangeMap::new(),
        }
    }

    /// The bytes of an added number that holds the one at `address`, and whether it is not zero.
    fn vouch(&mut self, held: Held, address: u32) -> Option<(Range<u32>, bool)> {
        if let Some((place, &counts)) = self.vouched.get_key_value(&address) {
            return Some((place.clone(), counts));
        }
        [8, 4, 2, 1].into_iter().find_map(|size| {
            let start = address - address % size;
            let (place, bit, width) = (start..start + size, 0, 8 * size);
            let bytes = held.part(place.clone())?;
            let number = [Number::Unsigned, Number::Signed]
                .map(|number| Slot { bit, width, number }.read(bytes, self.order))
                .into_iter()
                .find(|number| self.unused.get(number).is_some_and(|&left| left > 0))?;
            *self.unused.get_mut(&number)? -= 1;
            self.vouched.insert(place.clone(), number != 0);
            Some((place, number != 0))
        })
    }
}
