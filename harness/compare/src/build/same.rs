//! Whether an address in one build stands for the same thing as an address in the other.

use rustc_hash::FxHashMap;
use shakedown_program::object::{Content, Field};

use super::{Found, Pair, Piece};
use crate::code::{Address, Class, Function, Part};

/// Deeper chains of constants that point to constants count as different.
const MAX_DEPTH: u32 = 200;

pub(crate) struct Likeness<'a> {
    pair: &'a Pair<'a>,
    /// Whether a doubt counts as a difference, and variables must start with the same values.
    is_strict: bool,
    known: FxHashMap<[u32; 2], bool>,
    depth: u32,
}

impl<'a> Likeness<'a> {
    /// For values that two runs produced.
    pub fn of_values(pair: &'a Pair) -> Self {
        Self {
            pair,
            is_strict: false,
            known: FxHashMap::default(),
            depth: 0,
        }
    }

    /// Whether two functions are the same code over the same constants, strings and tables.
    pub fn is_identical(pair: &'a Pair, functions: [&Function; 2]) -> bool {
        Self {
            is_strict: true,
            ..Self::of_values(pair)
        }
        .code(functions)
    }

    fn code(&mut self, functions: [&Function; 2]) -> bool {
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
        const MAX_BIAS: u32 = 4096;
        let Some(found) = self.both(targets) else {
            return true;
        };
        let is_start = |side: usize| {
            let (piece, address) = (found[side].0.piece, found[side].1);
            piece.address == address && !piece.name.is_empty()
                || piece.is_text
                || self.text(found[side]).is_some_and(|it| it.len() > 2)
        };
        let ends = [0, 1].map(|side| found[side].0.piece.range().end);
        let is_table = |side: usize| {
            let next = self.pair.images[found[side].0.side].piece(ends[side]);
            ends[side] - found[side].1 <= MAX_BIAS
                && next.is_some_and(|it| !it.is_literal() && !it.is_code())
        };
        let Some(side) = (0..2)
            .find(|side| is_table(*side))
            .filter(|_| !is_start(0) && !is_start(1))
        else {
            return true;
        };
        let distance = ends[side] - found[side].1;
        self.addresses(targets.map(|it| it.wrapping_add(distance)))
    }

    fn both(&self, addresses: [u32; 2]) -> Option<[(Found<'a>, u32); 2]> {
        Some([
            self.pair.definition(0, addresses[0])?,
            self.pair.definition(1, addresses[1])?,
        ])
    }

    fn are_constants(&self, addresses: [u32; 2]) -> bool {
        self.both(addresses).is_some_and(|both| {
            both.iter()
                .all(|it| it.0.piece.is_constant && !it.0.piece.is_code())
        })
    }

    /// Constants are the same if their bytes are, and anything else if it has the same name.
    pub fn addresses(&mut self, addresses: [u32; 2]) -> bool {
        if let Some(known) = self.known.get(&addresses) {
            return *known;
        }
        let Some(found) = self.both(addresses) else {
            return addresses[0] == addresses[1]
                && !(self.is_strict && self.pair.overlaps && self.is_in_one(addresses))
                || self.are_ends(addresses);
        };
        if self.depth == MAX_DEPTH {
            return false;
        }
        // A table may point to itself.
        self.known.insert(addresses, true);
        self.depth += 1;
        let is_same = self.pieces(addresses, found) || !self.is_strict && self.are_ends(addresses);
        self.depth -= 1;
        self.known.insert(addresses, is_same);
        is_same
    }

    fn is_in_one(&self, addresses: [u32; 2]) -> bool {
        (0..2).any(|side| self.pair.find(side, addresses[side]).is_some())
    }

    /// Whether both point just past the same array.
    fn are_ends(&mut self, addresses: [u32; 2]) -> bool {
        let last = addresses.map(|it| it.wrapping_sub(1));
        let is_end = |found: [(Found, u32); 2]| {
            found
                .iter()
                .all(|(it, at)| it.piece.range().end - 1 == *at && it.piece.is_sized)
        };
        self.both(last).is_some_and(is_end) && self.addresses(last)
    }

    fn pieces(&mut self, addresses: [u32; 2], found: [(Found<'a>, u32); 2]) -> bool {
        let pieces = found.map(|it| it.0.piece);
        if std::ptr::eq(pieces[0], pieces[1]) {
            return found[0].1 == found[1].1;
        }
        if self.are_constants(addresses) {
            return self.contents(found);
        }
        if self.pair.common(0, addresses[0]) != self.pair.common(1, addresses[1]) {
            return false;
        }
        let has_value = |it: &Piece| matches!(it.content, Some(Content::Data | Content::Zeros));
        if self.is_strict && pieces.iter().all(|it| it.is_code()) && pieces[1].is_clone() {
            let [a, b] = found.map(|it| self.pair.decode(it.0));
            return self.code([&a, &b]);
        }
        let is_blank = pieces.iter().all(|it| it.content == Some(Content::Zeros));
        !self.is_strict || is_blank || !pieces.into_iter().all(has_value) || self.contents(found)
    }

    /// The string at an address, with its end, if all of it is printable.
    pub fn text(&self, (found, address): (Found, u32)) -> Option<&'a [u8]> {
        let bytes = self.pair.images[found.side].bytes(address);
        let text = std::ffi::CStr::from_bytes_until_nul(bytes)
            .ok()?
            .to_bytes_with_nul();
        let is_printable = |it: &u8| *it >= b' ' || b"\0\x08\t\n\r\x1b".contains(it);
        (found.piece.is_text || text.iter().all(is_printable)).then_some(text)
    }

    fn contents(&mut self, found: [(Found<'a>, u32); 2]) -> bool {
        let pieces = found.map(|it| it.0.piece);
        let rest = |side: usize| pieces[side].range().end - found[side].1;
        let texts = found.map(|it| self.text(it));
        if pieces.iter().any(|it| it.is_text) {
            let [a, b] = found.map(|it| {
                std::ffi::CStr::from_bytes_until_nul(self.pair.images[it.0.side].bytes(it.1)).ok()
            });
            return a.is_some() && a == b;
        }
        // A size from a symbol is exact, and covers what lies before the address too.
        if let Some(sized) = [1, 0].into_iter().find(|side| pieces[*side].is_sized) {
            let offset = found[sized].1 - pieces[sized].address;
            let size = |side: usize| {
                if pieces[side].is_sized && !pieces[side].is_nameless() {
                    offset + rest(side)
                } else {
                    pieces[sized].size
                }
            };
            return self.span(
                found.map(|it| (it.0, it.1.wrapping_sub(offset))),
                [size(0), size(1)],
            );
        }
        let shortest = texts.map(|it| it.map_or(0, |text| text.len() as u32));
        let is_text = |side: usize| shortest[side] > 2 || rest(side) <= 8 && shortest[side] > 0;
        if texts[0] == texts[1] && !self.is_strict && is_text(0) && is_text(1) {
            return true;
        }
        // An executable's piece may go on into data that nothing was seen to use.
        let exact = (0..2).find(|side| {
            !self.pair.images[found[*side].0.side].is_linked
                && self.pair.images[found[1 - side].0.side].is_linked
        });
        let sizes = [0, 1].map(|side| rest(side).max(shortest[side]));
        self.span(found, exact.map_or(sizes, |side| [sizes[side]; 2]))
    }

    /// The offsets of the words in which two tables differ.
    pub fn differences(&mut self, starts: [u32; 2], size: u32) -> Vec<u32> {
        let is_code = |side: usize| {
            self.pair.images[side]
                .word(starts[side])
                .and_then(|it| self.pair.find(side, it))
                .is_some_and(|it| {
                    it.piece.is_code()
                        && it.piece.address
                            != self.pair.images[side].word(starts[side]).unwrap_or(0)
                })
        };
        // The cases of a switch lie elsewhere in each build.
        if is_code(0) {
            return vec![];
        }
        let found = [0, 1].map(|side| {
            self.pair.images[side]
                .piece(starts[side])
                .map(|piece| (Found { side, piece }, starts[side]))
        });
        let [Some(first), Some(second)] = found else {
            return vec![];
        };
        let mut is_same = |offset: &u32| {
            self.span(
                [first, second].map(|it| (it.0, it.1 + offset)),
                [(size - offset).min(4); 2],
            )
        };
        (0..size).step_by(4).filter(|it| !is_same(it)).collect()
    }

    fn bytes(&mut self, addresses: [u32; 2], sizes: [u32; 2]) -> bool {
        self.both(addresses)
            .is_some_and(|found| self.span(found, sizes))
    }

    /// Compares bytes, of which the shorter run goes on as zeros, and what they point to.
    fn span(&mut self, found: [(Found<'a>, u32); 2], sizes: [u32; 2]) -> bool {
        let images = found.map(|it| &self.pair.images[it.0.side]);
        let bytes = [0, 1].map(|side| images[side].bytes(found[side].1));
        let length = (0..2)
            .map(|side| sizes[side].min(bytes[side].len() as u32))
            .max()
            .unwrap_or(0);
        (0..length).step_by(4).all(|offset| {
            let byte = |side: usize, at: u32| {
                bytes[side]
                    .get(at as usize)
                    .filter(|_| at < sizes[side])
                    .copied()
                    .unwrap_or(0)
            };
            let words = [0, 1]
                .map(|side| images[side].number([0, 1, 2, 3].map(|it| byte(side, offset + it))));
            let is_relocated = |side: usize| {
                images[side]
                    .reference(found[side].1.wrapping_add(offset))
                    .is_some_and(|it| it.field == Field::Word)
            };
            let may_point = self.pair.overlaps
                && (words[0] != words[1] || self.is_strict || self.are_constants(words));
            match is_relocated(0) || is_relocated(1) || may_point && self.both(words).is_some() {
                true => self.addresses(words),
                false => words[0] == words[1],
            }
        })
    }
}
