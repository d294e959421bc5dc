//! The guest bytes that an event's observations were read from.

use std::ops::Range;

use rangemap::RangeSet;
use shakedown_machine::Machine;

use crate::values::compare::REMEMBERED_LAYOUTS;
use crate::values::{Entry, Location, Observations, Shape};

/// Finds the bytes of each observed value that knows its address.
#[derive(Default)]
pub(super) struct Samples {
    /// For each type, the runs of bytes that its numbers come from.
    types: Vec<(Entry, Vec<Range<u32>>)>,
    /// The addresses that the last event compared.
    pub compared: Vec<Range<u32>>,
}

/// A part of an observed value that is not compared: a field that starts with `_`, or padding.
pub(super) struct Hidden {
    /// The name under which the value is observed, and its address.
    pub value: (String, u32),
    /// The rest of the field's name, as in `[3]._pad`. For padding, that of its struct.
    pub path: String,
    /// The address after it.
    pub end: u32,
}

impl Samples {
    #[inline]
    pub fn find(&mut self, machine: &Machine, out: &Observations) {
        self.compared.clear();
        for (entry, origin) in out.samples() {
            let known = self.types.iter().position(|(it, _)| it.has_type_of(entry));
            let index = known.unwrap_or_else(|| self.learn(entry));
            let start = machine.platform().unmirrored(origin.address);
            let runs = self.types[index].1.iter();
            self.compared
                .extend(runs.map(|run| start + run.start..start + run.end));
        }
    }

    /// The bytes of the sampled numbers that memory holds at this moment.
    pub fn current(machine: &Machine, out: &Observations) -> RangeSet<u32> {
        let current = out.leaves().into_iter().filter_map(|leaf| {
            let Location { origin, size } =
                leaf.location.filter(|it| (1..=8).contains(&it.size))?;
            let held = machine.bytes(origin.address, size as usize).ok()?;
            let bytes = &leaf.value.pack().1.to_le_bytes()[..held.len()];
            let start = machine.platform().unmirrored(origin.address);
            (bytes == held || bytes.iter().rev().eq(held)).then(|| start..start + size)
        });
        current.collect()
    }

    #[cold]
    fn learn(&mut self, entry: &Entry) -> usize {
        let (mut numbers, mut runs) = (Vec::new(), Vec::<Range<u32>>::new());
        entry
            .shape()
            .walk(String::new(), 0, &mut |_, _, bytes| numbers.push(bytes));
        numbers.sort_by_key(|bytes| bytes.start);
        for bytes in numbers {
            match runs.last_mut().filter(|last| bytes.start <= last.end) {
                Some(last) => last.end = last.end.max(bytes.end),
                None => runs.push(bytes),
            }
        }
        self.types.truncate(REMEMBERED_LAYOUTS - 1);
        self.types.push((entry.clone(), runs));
        self.types.len() - 1
    }
}

impl Hidden {
    /// The part at `address`, which no number is read from, if that lies within an observed value.
    pub fn at(machine: &Machine, out: &Observations, address: u32) -> Option<Self> {
        out.samples().find_map(|(entry, origin)| {
            let start = machine.platform().unmirrored(origin.address);
            let (path, end) = part_at(&entry.shape(), address.checked_sub(start)?)?;
            let (value, end) = ((entry.name.to_string(), start), start + end);
            Some(Self { value, path, end })
        })
    }
}

/// The name of the part that holds the byte at `offset`, and the offset after that part.
fn part_at(shape: &Shape, offset: u32) -> Option<(String, u32)> {
    match shape {
        Shape::Number { .. } => None,
        Shape::Unobserved { size } => (offset < *size).then(|| (String::new(), *size)),
        Shape::List {
            item,
            count,
            stride,
        } => {
            let index = offset
                .checked_div(*stride)
                .filter(|&index| (index as usize) < *count)?;
            let inner = offset % stride;
            let (path, end) = part_at(item, inner).unwrap_or((String::new(), inner + 1));
            Some((format!("[{index}]{path}"), index * stride + end))
        }
        Shape::Struct(members) => {
            let named = members.iter().find_map(|member| {
                let (path, end) = part_at(member.shape(), offset.checked_sub(member.offset())?)?;
                Some((format!(".{}{path}", member.name()), member.offset() + end))
            });
            let is_padding = members.iter().any(|member| member.offset() > offset);
            named.or(is_padding.then(|| (String::new(), offset + 1)))
        }
    }
}
