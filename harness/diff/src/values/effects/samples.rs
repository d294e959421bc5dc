//! The guest bytes that an event's observations were read from.

use std::ops::Range;
use std::sync::Arc;

use rangemap::RangeSet;
use shakedown_machine::{Journal, Machine};

use super::cover::Cover;
use super::parts::{Parts, join_runs};
use crate::values::compare::REMEMBERED_LAYOUTS;
use crate::values::{Location, Observations};

/// Most suites observe the same values at the same places, in one of a few ways.
const REMEMBERED_WAYS: usize = 8;

/// Finds the bytes of each observed value that knows its address.
#[derive(Default)]
pub(super) struct Samples {
    types: Vec<Arc<Parts>>,
    ways: Vec<(Sampled, Cover)>,
    /// How many ways have been worked out. Each takes the place of the oldest.
    made: usize,
}

/// The samples of one event.
#[derive(Default)]
pub(super) struct Sampled {
    values: Vec<Value>,
    /// The addresses that they compare, in order. Bytes that they compare in part are among them.
    pub compared: Vec<Range<u32>>,
    /// Those bytes, in order, each with the bits that no value compares.
    pub hidden: Vec<(u32, u8)>,
}

struct Value {
    parts: Arc<Parts>,
    /// As the suite gave it.
    address: u32,
}

impl Samples {
    /// The number of the way in which `out` was sampled. It holds until the next is found.
    #[inline]
    pub fn find(&mut self, machine: &Machine, out: &Observations) -> usize {
        let is_it = |(way, _): &(Sampled, Cover)| {
            way.values.len() == out.samples().len()
                && (way.values.iter().zip(out.samples())).all(|(value, (entry, origin))| {
                    value.address == origin.address && value.parts.entry.has_type_of(entry)
                })
        };
        let known = self.ways.iter().position(is_it);
        known.unwrap_or_else(|| self.work_out(machine, out))
    }

    #[inline]
    pub fn way(&self, number: usize) -> &Sampled {
        &self.ways[number].0
    }

    /// Tells the lines whose changes that way compares, given the `reads` that followed them.
    #[inline]
    pub fn cover(
        &mut self,
        number: usize,
        reads: &[Range<u32>],
    ) -> impl FnMut(u32, &[u8; Journal::LINE as usize]) -> bool + use<'_> {
        let (way, cover) = &mut self.ways[number];
        let is_compared =
            |it: &Range<u32>| way.next_run(it.start).is_some_and(|run| run.start < it.end);
        cover.rest_on(reads, is_compared);
        |line, flips| cover.has(line, flips, |address| way.bits_at(address))
    }

    fn work_out(&mut self, machine: &Machine, out: &Observations) -> usize {
        let number = self.made % REMEMBERED_WAYS;
        self.made += 1;
        self.ways
            .resize_with(self.made.min(REMEMBERED_WAYS), Default::default);
        let ((way, cover), platform) = (&mut self.ways[number], machine.platform());
        *cover = Cover::default();
        way.values.clear();
        for (entry, origin) in out.samples() {
            let known = self.types.iter().find(|it| it.entry.has_type_of(entry));
            let parts = known.cloned().unwrap_or_else(|| {
                let parts = Arc::new(Parts::new(entry, platform.byte_order()));
                self.types.truncate(REMEMBERED_LAYOUTS - 1);
                self.types.push(parts.clone());
                parts
            });
            let address = origin.address;
            way.values.push(Value { parts, address });
        }
        let placed = || (way.values.iter()).map(|it| (platform.unmirrored(it.address), &it.parts));
        way.compared.clear();
        way.hidden.clear();
        for (start, parts) in placed() {
            let runs = parts.runs.iter();
            (way.compared).extend(runs.map(|run| start + run.start..start + run.end));
            for address in parts.shared.iter().map(|shared| start + shared.0) {
                let compared = placed().fold(0, |bits, (start, parts)| {
                    bits | parts.compared_bits(address.wrapping_sub(start))
                });
                way.hidden.push((address, !compared));
            }
        }
        join_runs(&mut way.compared);
        way.hidden.sort_unstable();
        way.hidden.dedup();
        number
    }

    /// The bytes of the sampled numbers that are what `held` gives for their addresses.
    pub fn matching<'a>(
        machine: &Machine,
        out: &Observations,
        held: impl Fn(Range<u32>) -> Option<&'a [u8]>,
    ) -> RangeSet<u32> {
        let current = out.leaves().into_iter().filter_map(|leaf| {
            let Location { origin, size } =
                leaf.location.filter(|it| (1..=8).contains(&it.size))?;
            let start = machine.platform().unmirrored(origin.address);
            let held = held(start..start + size)?;
            let mut bytes = leaf.value.pack().1.to_le_bytes();
            machine
                .platform()
                .byte_order()
                .arrange(&mut bytes[..held.len()]);
            bytes.starts_with(held).then(|| start..start + size)
        });
        current.collect()
    }
}

impl Sampled {
    /// The end of the compared bytes at `address`.
    #[inline]
    pub fn end_at(&self, address: u32) -> Option<u32> {
        let next = self.next_run(address)?;
        (next.start <= address).then_some(next.end)
    }

    /// The first run of compared bytes that ends after `address`.
    #[inline]
    pub fn next_run(&self, address: u32) -> Option<&Range<u32>> {
        (self.compared).get(self.compared.partition_point(|run| run.end <= address))
    }

    /// The partly compared bytes among `addresses`.
    #[inline]
    pub fn hidden_in(&self, addresses: Range<u32>) -> &[(u32, u8)] {
        let position = |address| self.hidden.partition_point(|it| it.0 < address);
        &self.hidden[position(addresses.start)..position(addresses.end)]
    }

    /// The bits of the byte at `address` that are compared.
    pub fn bits_at(&self, address: u32) -> u8 {
        match self.hidden_in(address..address + 1) {
            [(_, hidden), ..] => !hidden,
            [] => self.end_at(address).map_or(0, |_| u8::MAX),
        }
    }
}
