//! Which symbol an address belongs to.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Source, Symbol};

/// A file may leave out its bss, as a PS-X EXE does. There, a name from a symbol file is taken to
/// reach to the next if that is this near.
const LARGEST_VARIABLE: u64 = 64 << 10;

/// Disjoint runs of addresses, each with the index of the innermost symbol that covers it.
#[derive(Clone)]
pub(super) struct Spans(Vec<(u64, Option<usize>)>);

impl Spans {
    /// `segments` bound the symbols that have no size.
    pub fn new<'a>(
        symbols: impl Iterator<Item = (usize, &'a Symbol)>,
        segments: &[Range<u32>],
    ) -> Self {
        let mut symbols: Vec<_> = symbols.collect();
        let key = |it: &Symbol| {
            (
                it.address,
                it.size == 0,
                it.kind,
                Reverse(it.size),
                it.source,
            )
        };
        symbols.sort_unstable_by(|(index, it), (other_index, other)| {
            (key(it).cmp(&key(other)))
                .then_with(|| it.rarity().cmp(&other.rarity()))
                .then(index.cmp(other_index))
        });
        symbols.dedup_by_key(|(_, symbol)| symbol.address);

        let mut spans = Self(Vec::with_capacity(2 * symbols.len()));
        let mut open = vec![];
        for (position, (index, symbol)) in symbols.iter().enumerate() {
            let start = u64::from(symbol.address);
            spans.close(&mut open, start);
            let end = if symbol.size != 0 {
                start + u64::from(symbol.size)
            } else if open.is_empty() {
                let segment = segments.iter().rfind(|it| it.contains(&symbol.address));
                let next = symbols
                    .get(position + 1)
                    .map_or(u64::MAX, |(_, it)| it.address.into());
                match segment {
                    Some(segment) => next.min(segment.end.into()),
                    None if symbol.source == Source::User && next - start <= LARGEST_VARIABLE => {
                        next
                    }
                    None => next.min((start | 3) + 1),
                }
            } else {
                // A label inside a function does not split it.
                continue;
            };
            spans.0.push((start, Some(*index)));
            open.push((end, *index));
        }
        spans.close(&mut open, u64::MAX);
        spans
    }

    /// Ends the open symbols that stop by `address`, giving what follows each to the one around it.
    fn close(&mut self, open: &mut Vec<(u64, usize)>, address: u64) {
        while let Some((end, _)) = open.pop_if(|(end, _)| *end <= address) {
            while open.pop_if(|(outer_end, _)| *outer_end <= end).is_some() {}
            self.0.push((end, open.last().map(|(_, index)| *index)));
        }
    }

    fn count_up_to(&self, address: u32) -> usize {
        self.0
            .partition_point(|(start, _)| *start <= address.into())
    }

    pub fn at(&self, address: u32) -> Option<usize> {
        self.0[..self.count_up_to(address)].last()?.1
    }

    /// The first symbol that covers an address above this one.
    pub fn after(&self, address: u32) -> Option<usize> {
        let rest = &self.0[self.count_up_to(address)..];
        rest.iter().find_map(|(_, index)| *index)
    }
}
