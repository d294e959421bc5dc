//! Memory outside the stack, which comes into being as it is read.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::access::Spot;
use super::input::{Key, Origin};
use super::run::Trial;
use super::source::Reader;
use super::stack::STACK;
use super::tag::{Is, Tag};
use super::trace::{Event, EventKind, Write};
use crate::build::Side;
use crate::code::{Seen, Stored};

/// A word that this run has written.
#[derive(Clone, Copy, Default)]
struct Word {
    bytes: [u8; 4],
    mask: u8,
    tag: Tag,
    /// Its latest entry in the trace's writes.
    write: Option<usize>,
}

impl Word {
    fn of(bytes: [u8; 4]) -> Self {
        Self {
            bytes,
            mask: 15,
            ..Self::default()
        }
    }
}

#[derive(Default)]
pub(super) struct Memory {
    words: FxHashMap<u32, Word>,
    /// How many calls have changed all of memory.
    pub epoch: u16,
    /// How many of the trace's writes came before the last call.
    pub flushed: usize,
    /// Pointers to the stack that were stored since the last call, by their place, since each build
    /// has its own order.
    pub escaped: BTreeMap<u32, u32>,
    /// How often each hardware register has been read, and each stub called.
    pub turns: FxHashMap<u32, u16>,
}

impl Memory {
    pub fn clear(&mut self) {
        self.change();
        self.turns.clear();
        self.escaped.clear();
        (self.epoch, self.flushed) = (0, 0);
    }

    /// Makes all of memory a new input.
    pub fn change(&mut self) {
        self.words.clear();
        self.epoch = self.epoch.wrapping_add(1);
    }

    /// Gives a word its value, which is no effect.
    pub fn preset(&mut self, address: u32, bytes: [u8; 4]) {
        self.words.insert(address, Word::of(bytes));
    }

    pub fn take_turn(&mut self, address: u32) -> u16 {
        let turns = self.turns.entry(address).or_default();
        std::mem::replace(turns, turns.wrapping_add(1))
    }
}

/// The bits for `length` bytes from `byte` on, in a word.
#[inline]
fn mask(byte: usize, length: usize) -> u8 {
    ((1 << length) - 1) << byte
}

/// Cuts `size` bytes at `address` at each aligned word: offsets, places in the word and lengths.
#[inline]
pub(super) fn words(address: u32, size: usize) -> impl Iterator<Item = (usize, usize, usize)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let byte = (address as usize + offset) % 4;
        let length = (4 - byte).min(size - offset);
        offset += length;
        (length > 0).then_some((offset - length, byte, length))
    })
}

/// The tag of a read whose later word has `next`.
#[inline]
pub(super) fn joined(first: Tag, next: Tag, offset: usize, size: usize) -> Tag {
    match offset {
        0 => next,
        // The two halves of one 64-bit value.
        _ if first.origins == next.origins && first.is == next.is => first,
        4 if size == 8 && (first.is & next.is).contains(Is::DIRECT) => Tag {
            origins: [first.origins[0], next.origins[0]],
            anchor: first.anchor,
            is: Is::PAIR,
        },
        _ => Tag {
            anchor: first.anchor,
            ..first.with(&next)
        },
    }
}

/// The tag for the word at `offset` of a stored value.
#[inline]
pub(super) fn part(tag: Tag, offset: usize) -> Tag {
    match tag.is.contains(Is::PAIR) {
        true => Tag::input(
            tag.origins[offset / 4 % 2],
            if offset == 0 { tag.anchor } else { 0 },
        ),
        false => tag,
    }
}

impl Trial<'_> {
    /// The bytes of an input word, and the tag of `length` of them from `byte` on.
    #[inline]
    pub(super) fn input_word(
        &mut self,
        key: Key,
        byte: usize,
        length: usize,
        size: u8,
        hint: Seen,
    ) -> ([u8; 4], Tag) {
        let cell = self.source.read(
            key,
            Reader::Instruction(self.number),
            size,
            mask(byte, length),
            hint,
        );
        self.source.input.cells[cell].read_by[self.side] = true;
        let image = &self.pair.images[0];
        let shift = if image.is_big_endian {
            4 - byte - length
        } else {
            byte
        };
        let (value, tag) = self.input_value(cell, Origin::new(cell, shift as u32, length as u32));
        (image.bytes_of(value), tag)
    }

    fn file_word(&self, (side, address): (Side, u32)) -> ([u8; 4], Tag) {
        let image = &self.pair.images[side];
        let bytes = match image.bytes(address).first_chunk() {
            Some(bytes) => *bytes,
            None => [0, 1, 2, 3].map(|byte| image.byte(address.wrapping_add(byte))),
        };
        let pointer = match image.is_linked {
            true => Some(image.number(bytes)).filter(|it| image.piece(*it).is_some()),
            false => image
                .reference(address)
                .map(|it| it.symbol.unwrap_or(it.target)),
        };
        (bytes, Tag::pointer(pointer.unwrap_or(0)))
    }

    #[inline]
    pub(super) fn read(&mut self, spot: Spot, size: u8, hint: Seen) -> ([u8; 16], Tag) {
        let (mut bytes, mut tag) = ([0; 16], Tag::default());
        let (Spot::Stack(address)
        | Spot::Hardware(address)
        | Spot::Memory {
            common: address, ..
        }) = spot;
        let nth = match spot {
            Spot::Stack(address) => return self.read_stack(address, size, hint),
            Spot::Hardware(address) => {
                self.note_hardware(address, size, None);
                self.memory.take_turn(address)
            }
            Spot::Memory { .. } => 0,
        };
        for (offset, byte, length) in words(address, size.into()) {
            let by = (offset as u32).wrapping_sub(byte as u32);
            let address = address.wrapping_add(by);
            let written = self.memory.words.get(&address).copied().unwrap_or_default();
            let wanted = mask(byte, length);
            let (mut word, mut own) = match spot.moved(by) {
                _ if written.mask & wanted == wanted => (written.bytes, written.tag),
                Spot::Memory {
                    file: Some(file), ..
                } => self.file_word(file),
                Spot::Hardware(_) => {
                    self.input_word(Key::Hardware { address, nth }, byte, length, size, hint)
                }
                _ => self.input_word(
                    Key::Memory {
                        address,
                        epoch: self.memory.epoch,
                    },
                    byte,
                    length,
                    size,
                    hint,
                ),
            };
            if written.mask & wanted != 0 && written.mask & wanted != wanted {
                (0..4)
                    .filter(|it| written.mask >> it & 1 == 1)
                    .for_each(|it| word[it] = written.bytes[it]);
                own = own.with(&written.tag);
            }
            bytes[offset..offset + length].copy_from_slice(&word[byte..byte + length]);
            own.anchor = if length == 4 { own.anchor } else { 0 };
            tag = joined(tag, own, offset, size.into());
        }
        (bytes, tag)
    }

    fn note_hardware(&mut self, address: u32, size: u8, written: Option<u128>) {
        let kind = EventKind::Hardware {
            address,
            size,
            written,
        };
        self.trace.events.push(Event {
            kind,
            pc: self.trace.pc,
            writes: self.memory.flushed,
        });
    }

    #[inline]
    pub(super) fn write(
        &mut self,
        spot: Spot,
        bytes: &[u8],
        tag: Tag,
        purpose: Stored,
        through_sp: bool,
    ) {
        let address = match spot {
            Spot::Stack(address) => {
                return self.write_stack(address, bytes, tag, purpose, through_sp);
            }
            Spot::Hardware(address) => {
                let digits = |value: u128, byte: &u8| value << 8 | u128::from(*byte);
                let value = if self.pair.images[0].is_big_endian {
                    bytes.iter().fold(0, digits)
                } else {
                    bytes.iter().rfold(0, digits)
                };
                return self.note_hardware(address, bytes.len() as u8, Some(value));
            }
            Spot::Memory { common, .. } => common,
        };
        if let Some(word) = bytes.first_chunk().filter(|_| STACK.contains(&tag.anchor)) {
            self.memory
                .escaped
                .insert(address, self.pair.images[0].number(*word));
        }
        for (offset, byte, length) in words(address, bytes.len()) {
            let by = (offset as u32).wrapping_sub(byte as u32);
            let (address, epoch) = (address.wrapping_add(by), self.memory.epoch);
            let first = match spot.moved(by) {
                Spot::Memory {
                    file: Some(file), ..
                } => Some(self.file_word(file).0),
                _ => None,
            };
            let word = self.memory.words.entry(address);
            let word = word.or_insert_with(|| first.map_or_else(Word::default, Word::of));
            let open = word.write.filter(|it| *it >= self.memory.flushed);
            let index = *word.write.insert(open.unwrap_or(self.trace.writes.len()));
            if open.is_none() {
                let (before, known) = (word.bytes, word.mask);
                self.trace.writes.push(Write {
                    address,
                    epoch,
                    bytes: before,
                    mask: 0,
                    before,
                    known,
                    size: 0,
                    pcs: [0; 4],
                    is_copy: false,
                    anchor: 0,
                });
            }
            word.bytes[byte..byte + length].copy_from_slice(&bytes[offset..offset + length]);
            word.mask |= mask(byte, length);
            word.tag = if length == 4 {
                part(tag, offset)
            } else {
                tag.with(&word.tag)
            };
            let write = &mut self.trace.writes[index];
            (write.bytes, write.size, write.anchor) = (word.bytes, length as u8, tag.anchor);
            write.mask |= mask(byte, length);
            write.is_copy = !tag.is_tainted() || tag.is.intersects(Is::DIRECT | Is::PAIR);
            write.pcs[byte..byte + length].fill(self.trace.pc);
        }
    }
}
