//! Whether an address in one build stands for the same thing as an address in the other.

use rustc_hash::FxHashMap;
use shakedown_program::object::{Content, Field};

use super::{Found, Pair, Piece};

/// Deeper chains of constants that point to constants count as different.
const MAX_DEPTH: u32 = 200;

pub(crate) struct Likeness<'a> {
    pub(super) pair: &'a Pair<'a>,
    /// Whether a doubt counts as a difference, and variables must start with the same values.
    pub(super) is_strict: bool,
    pub(super) known: FxHashMap<[u32; 2], bool>,
    pub(super) depth: u32,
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

    /// For data as the files have it. Between executables, a number may only look like an address.
    pub fn of_data(pair: &'a Pair) -> Self {
        Self {
            is_strict: !pair.overlaps,
            ..Self::of_values(pair)
        }
    }

    pub(super) fn both(&self, addresses: [u32; 2]) -> Option<[(Found<'a>, u32); 2]> {
        Some([
            self.pair.definition(0, addresses[0])?,
            self.pair.definition(1, addresses[1])?,
        ])
    }

    pub(super) fn are_constants(&self, addresses: [u32; 2]) -> bool {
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
            // The other build was linked to use this variable, and may define it with other bytes.
            return found[0].1 == found[1].1 && !(self.is_strict && self.is_changed(found[0].0));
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

    /// The two definitions of some data, if both builds have one.
    fn definitions(&self, found: Found<'a>) -> Option<[(Found<'a>, u32); 2]> {
        let (side, twin) = (1 - found.side, found.piece.twin?);
        let piece = self.pair.images[side].piece(twin)?;
        let mut both = [(found, found.piece.address), (Found { side, piece }, twin)];
        both.rotate_left(found.side);
        let is_data = |it: &(Found, u32)| it.0.piece.content.is_some() && !it.0.piece.is_code();
        let is_blank = |it: &(Found, u32)| it.0.piece.content == Some(Content::Zeros);
        (both.iter().all(is_data) && !both.iter().all(is_blank)).then_some(both)
    }

    fn is_changed(&mut self, found: Found<'a>) -> bool {
        self.definitions(found).is_some_and(|it| !self.contents(it))
    }

    /// The offset of the first word in which the two definitions of some data differ.
    pub fn first_change(&mut self, found: Found<'a>) -> Option<u32> {
        let both = self.definitions(found).filter(|_| self.is_changed(found))?;
        let size = both[0].0.piece.size.min(both[1].0.piece.size);
        let differs = |offset: &u32| {
            let words = both.map(|it| (it.0, it.1 + offset));
            !self.span(words, [(size - offset).min(4); 2])
        };
        Some((0..size).step_by(4).find(differs).unwrap_or(size))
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

    pub(super) fn bytes(&mut self, addresses: [u32; 2], sizes: [u32; 2]) -> bool {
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
