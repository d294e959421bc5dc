//! The parts of an observed type: the bits that are compared, and the names of those that are not.

use std::collections::BTreeMap;
use std::ops::Range;

use shakedown_machine::Machine;

use crate::ByteOrder;
use crate::values::{Entry, Member, Observations, Shape};

/// What one type compares, by offset.
pub(super) struct Parts {
    pub entry: Entry,
    /// The bytes of its numbers and of all its bit-fields, in order.
    pub runs: Vec<Range<u32>>,
    /// The bytes of its bit-fields, in order, each with the bits that are compared, if not all are.
    pub shared: Vec<(u32, u8)>,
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

impl Parts {
    pub fn new(entry: &Entry, order: ByteOrder) -> Self {
        let (mut runs, mut fields) = (Vec::new(), Vec::new());
        add_parts(&entry.shape(), 0, order, &mut runs, &mut fields);
        join_runs(&mut runs);
        let mut shared = BTreeMap::<u32, u8>::new();
        // A union may have the same byte in a whole number.
        for (offset, bits) in fields.into_iter().filter(|it| !holds(&runs, it.0)) {
            *shared.entry(offset).or_default() |= bits;
        }
        runs.extend(shared.keys().map(|&offset| offset..offset + 1));
        join_runs(&mut runs);
        Self {
            entry: entry.clone(),
            runs,
            shared: shared.into_iter().filter(|it| it.1 != u8::MAX).collect(),
        }
    }

    /// The bits of the byte at `offset` that are compared.
    pub fn compared_bits(&self, offset: u32) -> u8 {
        match self.shared.binary_search_by_key(&offset, |it| it.0) {
            Ok(index) => self.shared[index].1,
            Err(_) if holds(&self.runs, offset) => u8::MAX,
            Err(_) => 0,
        }
    }
}

/// Adds the bytes of whole numbers to `runs`, and those of bit-fields, with their compared bits.
fn add_parts(
    shape: &Shape,
    offset: u32,
    order: ByteOrder,
    runs: &mut Vec<Range<u32>>,
    fields: &mut Vec<(u32, u8)>,
) {
    match shape {
        Shape::Number { size, .. } => runs.push(offset..offset + size),
        Shape::Unobserved { .. } => {}
        Shape::List {
            item,
            count,
            stride,
        } => {
            let (mut own_runs, mut own_fields) = (Vec::new(), Vec::new());
            add_parts(item, 0, order, &mut own_runs, &mut own_fields);
            for start in (0..*count as u32).map(|index| offset + index * stride) {
                runs.extend(own_runs.iter().map(|it| start + it.start..start + it.end));
                fields.extend(own_fields.iter().map(|&(at, bits)| (start + at, bits)));
            }
        }
        Shape::Struct(members) => {
            for member in members {
                let start = offset + member.offset();
                match member.masks(order) {
                    Some(masks) if member.is_observed() => fields.extend((start..).zip(masks)),
                    Some(masks) => fields.extend((start..).zip(masks.iter().map(|_| 0))),
                    None => add_parts(member.shape(), start, order, runs, fields),
                }
            }
        }
    }
}

fn holds(runs: &[Range<u32>], offset: u32) -> bool {
    let next = runs.get(runs.partition_point(|run| run.end <= offset));
    next.is_some_and(|run| run.start <= offset)
}

/// Sorts `runs`, and joins those that touch.
pub(super) fn join_runs(runs: &mut Vec<Range<u32>>) {
    runs.retain(|run| !run.is_empty());
    runs.sort_unstable_by_key(|run| run.start);
    runs.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
}

impl Hidden {
    /// The part that has these `bits` of the byte at `address`, which no number is read from, if
    /// that lies within an observed value.
    pub fn at(machine: &Machine, out: &Observations, address: u32, bits: u8) -> Option<Self> {
        out.samples().find_map(|(entry, origin)| {
            let start = machine.platform().unmirrored(origin.address);
            let sought = (bits, machine.platform().byte_order());
            let (path, end) = part_at(&entry.shape(), address.checked_sub(start)?, sought)?;
            let (value, end) = ((entry.name.to_string(), start), start + end);
            Some(Self { value, path, end })
        })
    }
}

/// The name of the part that holds some bits of the byte at `offset`, and the offset after it.
fn part_at(shape: &Shape, offset: u32, sought: (u8, ByteOrder)) -> Option<(String, u32)> {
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
            let (path, end) = part_at(item, inner, sought).unwrap_or((String::new(), inner + 1));
            Some((format!("[{index}]{path}"), index * stride + end))
        }
        Shape::Struct(members) => {
            let mask = |member: &Member| {
                let inner = offset.checked_sub(member.offset())?;
                member.masks(sought.1)?.get(inner as usize).copied()
            };
            let has_bits = |member: &&Member| mask(member).is_none_or(|it| it & sought.0 != 0);
            let named = members.iter().filter(has_bits).find_map(|member| {
                let inner = offset.checked_sub(member.offset())?;
                let (path, end) = part_at(member.shape(), inner, sought)?;
                Some((format!(".{}{path}", member.name()), member.offset() + end))
            });
            let is_padding =
                || (members.iter()).any(|it| it.offset() > offset || mask(it).is_some());
            named.or_else(|| is_padding().then(|| (String::new(), offset + 1)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NumberKind;

    #[test]
    fn each_byte_of_a_list_of_structs_has_its_name_and_its_end() {
        let (kind, size) = (NumberKind::Int, 1);
        let item = Shape::Struct(vec![
            Member::at("a", 0, Shape::Number { kind, size }),
            Member::at("_b", 3, Shape::Unobserved { size: 2 }),
        ]);
        let part = |shape, offset| part_at(shape, offset, (u8::MAX, ByteOrder::Little));
        assert_eq!(part(&item, 2), Some((String::new(), 3)));
        assert_eq!(part(&item, 5), None);
        let list = Shape::List {
            item: Box::new(item.clone()),
            count: 2,
            stride: 8,
        };
        assert_eq!(part(&list, 11), Some(("[1]._b".into(), 13)));
        assert_eq!(part(&list, 14), Some(("[1]".into(), 15)));
        assert_eq!(part(&list, 16), None);
    }
}
