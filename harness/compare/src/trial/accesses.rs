//! A list of a run's loads and stores, which is kept only to examine a difference.

use super::access::Spot;
use super::input::Origin;
use super::run::Trial;
use super::tag::{Is, Tag};
use crate::code::{Class, Op};

const MAX_ACCESSES: usize = 50_000;
/// Few arrays are shorter, so an index or a count up to this is taken to stay inside.
const SHORT: u8 = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    /// On the stack its own address, and elsewhere the original's.
    pub address: u32,
    pub size: u8,
    pub is_write: bool,
    /// The number of its instruction.
    pub number: usize,
    /// The input that is its pointer.
    pub through: Option<usize>,
    pub place: Place,
    /// Whether its index is negative or large, or it comes late in a loop whose count is an input.
    pub is_far: bool,
    /// Whether it loads or stores what is known to be a pointer.
    pub moves_pointer: bool,
}

/// How an access came by its place in its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// The code has its offset, as for a field or a plain local.
    Fixed,
    /// Its pointer moves in a loop.
    Walked,
    /// An input was added to its pointer.
    Indexed,
}

impl Trial<'_> {
    /// `op` is `None` for a library routine.
    #[cold]
    pub(super) fn note_access(&mut self, spot: Spot, tag: Tag, op: Option<&Op>) {
        let address = match spot {
            Spot::Stack(address) => address,
            // Nothing shows the sizes of what a routine copies.
            Spot::Memory { common, .. } if op.is_some_and(|it| !it.is_unaligned()) => common,
            _ => return,
        };
        if self.trace.accesses.len() == MAX_ACCESSES {
            return;
        }
        let first = *self.trace.firsts.entry(self.number).or_insert(address);
        let cells = &self.source.input.cells;
        let is_pointer = |it: &Origin| {
            it.bits() == 32 && self.translate(self.side, it.get(cells) as u32).1 == tag.anchor
        };
        let through = tag
            .origins
            .into_iter()
            .find(is_pointer)
            .filter(|_| tag.anchor != 0);
        let is_far = |it: &Origin| {
            it.cell().is_some() && !is_pointer(it) && !(0..=SHORT.into()).contains(&it.get(cells))
        };

        let place = match tag.is.contains(Is::INDEXED) {
            true => Place::Indexed,
            false if first == address && op.is_some() => Place::Fixed,
            false => Place::Walked,
        };
        let is_far = place == Place::Indexed && tag.origins.iter().any(is_far)
            || first != address && self.turns >= SHORT;
        let moves_pointer = op.is_some_and(|it| match it.class {
            Class::Store => self.tags[it.sources[0].index()].anchor != 0,
            _ => self.source.loads_pointers(self.number),
        });
        self.trace.accesses.push(Access {
            address,
            size: op.map_or(1, |it| it.size),
            is_write: op.is_none_or(|it| it.class == Class::Store),
            number: self.number,
            through: through.and_then(Origin::cell),
            place,
            is_far,
            moves_pointer,
        });
    }

    /// Notes the step of a pointer that walks a variable.
    #[cold]
    pub(super) fn note_stride(&mut self, op: &Op, tag: Tag) {
        let is_walk = op.class == Class::AddImmediate && op.rt() == op.rs() && op.anchor == 0;
        if let Some(found) = self.pair.find(self.side, tag.anchor).filter(|_| is_walk) {
            let start = self.pair.common_in(found, found.piece.address);
            self.trace
                .strides
                .insert((start, (op.immediate() as i32).unsigned_abs()));
        }
    }
}
