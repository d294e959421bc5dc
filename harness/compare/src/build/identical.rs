//! Whether two functions are the same code over the same data.

use super::Likeness;
use super::Pair;
use crate::code::{Address, Class, Function, Part};

/// How far before its table an address that is meant for it may lie.
pub(crate) const MAX_BIAS: u32 = 4096;

impl<'a> Likeness<'a> {
    /// Whether two functions are the same code over the same constants, strings and tables.
    pub fn is_identical(pair: &'a Pair, functions: [&Function; 2]) -> bool {
        Self {
            is_strict: true,
            ..Self::of_values(pair)
        }
        .code(functions)
    }

    pub(super) fn code(&mut self, functions: [&Function; 2]) -> bool {
        let [a, b] = functions;
        // In an executable a number may look like an address. An object's relocations know better.
        let addresses = [0, 1].map(|side| {
            let (other, is_sure) = (
                &functions[1 - side].addresses,
                self.pair.overlaps || !self.pair.images[side].is_linked,
            );
            let is_address = |it: &&Address| {
                is_sure || other.binary_search_by_key(&it.index, |it| it.index).is_ok()
            };
            Vec::from_iter(functions[side].addresses.iter().filter(is_address))
        });
        let places = |side: usize| addresses[side].iter().map(|it| (it.index, it.part));
        if a.ops.len() != b.ops.len() || a.ops.is_empty() || !places(0).eq(places(1)) {
            return false;
        }
        let mut masks = vec![u32::MAX; a.ops.len()];
        addresses[0]
            .iter()
            .for_each(|it| masks[it.index] = it.mask(a.ops[it.index].word));
        // An executable's upper half whose other half was not found may stand for any data.
        let is_unexplained = |index: usize| {
            let half = a.ops[index].word << 16;
            let is_near_data = |side: usize| {
                [half, half.wrapping_sub(1)]
                    .iter()
                    .any(|it| self.pair.images[side].piece(*it).is_some())
            };
            let is_number = a.ops[index + 1..]
                .iter()
                .find(|it| it.reads.has(a.ops[index].rt()))
                .is_some_and(|it| it.class == Class::Other);
            self.pair.overlaps
                && a.ops[index].class == Class::Upper
                && masks[index] == u32::MAX
                && is_near_data(0)
                && !is_number
        };
        if (0..a.ops.len())
            .any(|at| (a.ops[at].word ^ b.ops[at].word) & masks[at] != 0 || is_unexplained(at))
        {
            return false;
        }
        addresses[0].iter().zip(&addresses[1]).all(|(x, y)| {
            let (targets, op) = ([x.target, y.target], &a.ops[x.index]);
            let inside = [a.index(x.target), b.index(y.target)];
            let symbol = |side: usize| {
                self.pair.images[side]
                    .reference(functions[side].pc(x.index))?
                    .symbol
            };
            match x.part {
                _ if inside != [None; 2] => inside[0] == inside[1],
                // The instruction that completes it is compared.
                Part::Upper
                    if a.addresses
                        .iter()
                        .any(|it| it.part != Part::Upper && it.target == x.target) =>
                {
                    true
                }
                Part::Upper if targets == [0, 1].map(|side| self.pair.images[side].gp) => true,
                Part::Taken if targets == [0, 1].map(|side| self.pair.images[side].gp) => true,
                // An executable's GOT has no relocations to say what its pages lead to.
                Part::Accessed
                    if self.pair.overlaps
                        && a.ops.iter().any(|it| it.writes.has(crate::code::Reg::GP)) =>
                {
                    false
                }
                Part::Accessed if self.are_constants(targets) => {
                    self.bytes(targets, [op.size.into(); 2])
                }
                _ => {
                    let tables = [0, 1].map(|side| {
                        Vec::from_iter(
                            functions[side].table(&self.pair.images[side], targets[side]),
                        )
                    });
                    // The object that a relocation names is the one meant, wherever the sum points.
                    let named = [1, 0]
                        .into_iter()
                        .find_map(|side| Some(targets[side].wrapping_sub(symbol(side)?)));
                    match named {
                        _ if !tables[0].is_empty() || !tables[1].is_empty() => {
                            tables[0] == tables[1]
                        }
                        Some(offset) => self.addresses(targets.map(|it| it.wrapping_sub(offset))),
                        None => {
                            self.addresses(targets)
                                && (x.part != Part::Taken || self.next_is_same(targets))
                        }
                    }
                }
            }
        })
    }

    /// `table[i - 1]` compiles to an address just before the table, in whatever lies there.
    fn next_is_same(&mut self, targets: [u32; 2]) -> bool {
        let Some(found) = self.both(targets) else {
            return true;
        };
        let ends = [0, 1].map(|side| found[side].0.piece.range().end);
        let table = |side: usize| {
            let next = self.pair.images[found[side].0.side].piece(ends[side])?;
            let is_near = ends[side] - found[side].1 <= MAX_BIAS;
            (is_near && !next.is_literal() && !next.is_code()).then_some(next)
        };
        // The variable before a table may be just as long as the bias.
        let may_be_bias =
            (0..2).any(|side| table(side).is_some_and(|it| it.size > found[side].0.piece.size));
        let is_start = |side: usize| {
            let (piece, address) = (found[side].0.piece, found[side].1);
            piece.address == address && !piece.name.is_empty() && !may_be_bias
                || piece.is_text
                || self.text(found[side]).is_some_and(|it| it.len() > 2)
        };
        let Some(side) = (0..2)
            .find(|side| table(*side).is_some())
            .filter(|_| !is_start(0) && !is_start(1))
        else {
            return true;
        };
        let distance = ends[side] - found[side].1;
        self.addresses(targets.map(|it| it.wrapping_add(distance)))
    }
}
