//! Leads an index to the entries in which the two builds of a table differ.
//!
//! No branch depends on which entry is read, so nothing else would find one wrong entry in
//! thousands. The distance to the nearest is given to the search as if it were a comparison.

use rustc_hash::FxHashMap;

use super::comparisons::Scale;
use super::input::Origin;
use super::run::Trial;
use super::tag::Tag;
use crate::build::{Likeness, Side};

#[derive(Default)]
pub(super) struct Tables {
    /// What the original indexed in this trial: with which input, its address and its size.
    pub indexed: Vec<(Origin, u32, u32)>,
    /// By the addresses of both.
    differences: FxHashMap<[u32; 2], Vec<u32>>,
}

impl Trial<'_> {
    /// Notes a read of `size` bytes at `address` in the file of `side`, through a pointer with `tag`.
    pub(super) fn look_up(&mut self, (side, address): (Side, u32), size: u8, tag: Tag) {
        const MAX_INDEXED: usize = 16;
        let Some(piece) = self.pair.images[side]
            .piece(address)
            .filter(|_| side == self.side)
        else {
            return;
        };
        let indexed = &mut self.tables.indexed;
        if side == 0 {
            indexed.extend((indexed.len() < MAX_INDEXED).then_some((
                tag.origins[0],
                piece.address,
                piece.size,
            )));
            return;
        }
        // A table with no name is the one that the original indexes with the same input.
        let is_alike = |it: &&(Origin, u32, u32)| {
            it.0 == tag.origins[0] && it.2 >= piece.size && it.2 - piece.size < 16
        };
        let Some(original) = piece
            .twin
            .or_else(|| Some(indexed.iter().find(is_alike)?.1))
        else {
            return;
        };
        let (pair, starts) = (self.pair, [original, piece.address]);
        let differences = self
            .tables
            .differences
            .entry(starts)
            .or_insert_with(|| Likeness::of_values(pair).differences(starts, piece.size));
        let offset = address - piece.address;
        let next = differences.partition_point(|it| *it < offset);
        let near = differences[next.saturating_sub(1)..]
            .iter()
            .take(2)
            .min_by_key(|it| it.abs_diff(offset));
        let differs = |at: &u32| {
            pair.images[0].byte(original.wrapping_add(*at))
                != pair.images[1].byte(piece.address + at)
        };
        if let Some(target) = near
            .map(|word| (*word..word + 4).find(differs).unwrap_or(*word) & !(u32::from(size) - 1))
        {
            self.compare(
                Scale::Unsigned,
                [offset.into(), target.into()],
                [Tag { anchor: 0, ..tag }, Tag::default()],
                false,
            );
        }
    }
}
