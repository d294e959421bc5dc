//! Lets two pointers share an object.

use super::{Entry, Search};
use crate::code::Seen;
use crate::trial::{Input, Key, slot};
use rand::seq::IndexedRandom;

/// How far apart two pointers into one array are put.
const NEIGHBOURS: i32 = 16;

/// A use of the object behind a pointer.
#[derive(Clone, Copy)]
struct Use {
    owner: usize,
    offset: i32,
    size: u8,
    /// What a read showed of its type. `None` for a write.
    seen: Option<Seen>,
}

impl Search<'_> {
    /// Makes two pointers share an object, so that a write through one meets a use of the other.
    /// C allows that only for objects of one type, so their uses must have the same shape.
    pub(super) fn alias(&mut self, entry: &Entry) -> Option<Input> {
        let (cells, source) = (&entry.input.cells, &self.trial.source);
        let pointers: Vec<_> = (0..cells.len())
            .filter(|it| cells[*it].read != 0 && slot(cells[*it].value).is_some())
            .take(32)
            .collect();
        let reads = cells
            .iter()
            .filter(|it| it.read != 0)
            .take(256)
            .filter_map(|it| match it.key {
                Key::Memory { address, .. } => Some((
                    address,
                    it.size.min(4),
                    Some(source.seen(it) & (Seen::POINTER | Seen::FLOAT)),
                )),
                _ => None,
            });
        let accesses: Vec<_> = reads
            .chain(entry.written.iter().map(|it| (it.0, it.1, None)))
            .collect();
        let numbers: Vec<_> = entry
            .written
            .iter()
            .filter(|it| !it.2)
            .map(|it| it.0)
            .collect();
        let uses: Vec<_> = (accesses.iter())
            .filter_map(|&(address, size, seen)| {
                let owner = *pointers
                    .iter()
                    .find(|it| slot(cells[**it].value) == slot(address.into()))?;
                Some(Use {
                    owner,
                    offset: address.wrapping_sub(cells[owner].value as u32) as i32,
                    size,
                    seen,
                })
            })
            .collect();
        let moved = *uses.choose(&mut self.random)?;
        let is_argument = |it: Use| {
            matches!(
                cells[it.owner].key,
                Key::Register { .. } | Key::Stack { .. }
            )
        };
        let of = |owner: usize| uses.iter().filter(move |it| it.owner == owner);
        let is_array = |owner: usize| {
            of(owner).all(|it| {
                it.size == moved.size && it.seen.is_none_or(|seen| !seen.contains(Seen::POINTER))
            })
        };
        let fits =
            |a: &Use, b: &Use| a.size == b.size && a.seen.zip(b.seen).is_none_or(|(a, b)| a == b);
        // A number that was worked out is not stored over a pointer.
        let clashes = |a: &Use, b: &Use| {
            a.seen == Some(Seen::POINTER)
                && numbers.contains(&(cells[b.owner].value as u32).wrapping_add_signed(b.offset))
        };

        let mut targets = vec![];
        for other in uses
            .iter()
            .filter(|it| it.owner != moved.owner && (it.seen.is_none() || moved.seen.is_none()))
        {
            let shift = other.offset - moved.offset;
            let are_arguments = is_argument(moved) && is_argument(*other);
            let is_small = |it: &Use| it.offset.abs() <= 4 * NEIGHBOURS;
            let are_neighbours = shift.abs() <= NEIGHBOURS
                && are_arguments
                && is_array(moved.owner)
                && is_array(other.owner)
                && is_small(other);
            let is_alike = of(moved.owner).all(|a| {
                of(other.owner).all(|b| {
                    a.offset + shift != b.offset || fits(a, b) && !clashes(a, b) && !clashes(b, a)
                })
            });
            // Two pointers in memory have one type if one instruction loads both.
            let are_kin = is_argument(moved)
                || is_argument(*other)
                || cells[moved.owner].site == cells[other.owner].site;
            if (shift == 0 && are_kin || are_neighbours) && is_alike {
                targets.push((cells[other.owner].value as u32).wrapping_add_signed(shift));
            }
        }
        // A pointer to a plain number may point to a global one.
        if is_argument(moved) && of(moved.owner).all(|it| it.offset == 0) {
            let is_global = |address: u32| {
                self.trial
                    .pair
                    .home(address)
                    .is_some_and(|it| it.0.piece.scope.is_none() && it.0.piece.twin.is_some())
            };
            let fitting = accesses.iter().filter(|it| {
                (it.2.is_none() || moved.seen.is_none())
                    && fits(
                        &moved,
                        &Use {
                            size: it.1,
                            seen: it.2,
                            ..moved
                        },
                    )
            });
            targets.extend(fitting.map(|it| it.0).filter(|it| is_global(*it)));
        }
        let target = *targets.choose(&mut self.random)?;
        let mut input = self.child(&entry.input);
        input.cells[moved.owner].value = target.into();
        // Equal values would hide which was read.
        input.cells.retain(|it| {
            it.seen.contains(Seen::COMPARED)
                || slot(it.value).is_some()
                || it.key == cells[moved.owner].key
        });
        Some(input)
    }
}
