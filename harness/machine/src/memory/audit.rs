//! The effects that no comparison of pages can find, and so are noted only while code is observed:
//! a store of what was there already, and a read outside every block or past the arguments.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::copies::Line;
use super::journal::flip;
use super::map::{ARENA, ARENA_OFFSET};
use super::{Effect, Memory};
use crate::unicorn::PAGE;

const WORD: usize = 4;

/// What is known of the present call.
#[derive(Default)]
pub struct Audit {
    /// The words that it has used, in the order in which it came to them.
    words: Vec<Word>,
    /// Their positions, by offset.
    positions: FxHashMap<usize, usize>,
    /// The offsets that hooks have written, perhaps with what they held.
    by_hooks: Vec<Range<usize>>,
    has_strayed: bool,
    /// Where the next arguments would have been on the stack, until one is read.
    pub(crate) unpassed: Range<u32>,
}

/// Each mask has the word's first byte in its lowest bits.
#[derive(Default)]
struct Word {
    offset: usize,
    is_loaded: bool,
    /// The last instruction that stored to it.
    pc: u32,
    stored: u32,
    /// The bits that were given what they held, before any load could have shown what that was.
    blind: u32,
    /// The bits that any store has changed.
    flipped: u32,
    /// The bits that differ from what they were before the call.
    changed: u32,
}

impl Audit {
    fn word(&mut self, offset: usize) -> &mut Word {
        let position = *self.positions.entry(offset).or_insert_with(|| {
            self.words.push(Word {
                offset,
                ..Word::default()
            });
            self.words.len() - 1
        });
        &mut self.words[position]
    }

    pub(super) fn clear(&mut self) {
        self.words.clear();
        self.positions.clear();
        self.by_hooks.clear();
        self.has_strayed = false;
    }
}

/// The offset of each word that `offsets` touch.
fn words(offsets: &Range<usize>) -> impl Iterator<Item = usize> + use<> {
    (offsets.start / WORD..offsets.end.div_ceil(WORD)).map(|word| word * WORD)
}

impl Memory {
    fn audits(&self, offset: usize) -> bool {
        self.in_call && self.effects.is_some() && self.is_compared(offset / PAGE)
    }

    pub(super) fn audit_load(&mut self, pc: u32, address: u32, offsets: Range<usize>) {
        if self.audit.unpassed.contains(&address)
            && let Some(effects) = &self.effects
        {
            effects.note(Effect::ReadUnpassed);
            self.audit.unpassed = 0..0;
        }
        if !self.audits(offsets.start) {
            return;
        }
        words(&offsets).for_each(|word| self.audit.word(word).is_loaded = true);
        if offsets.start < ARENA_OFFSET || self.audit.has_strayed {
            return;
        }
        // String routines read whole words, so only the first byte has to be inside.
        let around = self.arena.touching(address..address + 1).next();
        let nearest = around.or_else(|| self.arena.touching(ARENA..address).last());
        // What the guest does with its own heap is not the suite's mistake.
        if let Some(block) = nearest.filter(|it| it.is_live() && !it.private && !it.from_hook)
            && !(block.address..block.address + block.size).contains(&address)
            && let Some(effects) = &self.effects
        {
            let block = block.address;
            effects.note(Effect::Strayed { pc, address, block });
            self.audit.has_strayed = true;
        }
    }

    pub(super) fn audit_store(&mut self, pc: u32, offsets: Range<usize>, bytes: &[u8]) {
        if !self.audits(offsets.start) {
            return;
        }
        // A word that the call has loaded may be getting its own value back.
        let is_blind = self.ram[offsets.clone()] == *bytes
            && words(&offsets).all(|word| !self.audit.word(word).is_loaded);
        for offset in words(&offsets) {
            let (mut stored, mut flipped) = ([0; WORD], [0; WORD]);
            for at in offsets.start.max(offset)..offsets.end.min(offset + WORD) {
                stored[at - offset] = u8::MAX;
                flipped[at - offset] = self.ram[at] ^ bytes[at - offsets.start];
            }
            let [stored, flipped] = [stored, flipped].map(u32::from_le_bytes);
            let word = self.audit.word(offset);
            word.pc = pc;
            word.stored |= stored;
            word.blind |= if is_blind { stored } else { 0 };
            word.flipped |= flipped;
            word.changed ^= flipped;
        }
    }

    /// A hook is about to write these bytes, perhaps with what they hold.
    #[inline]
    pub fn audit_hook(&mut self, offsets: Range<usize>) {
        if self.observer.is_some() && !offsets.is_empty() && self.audits(offsets.start) {
            self.audit.by_hooks.push(offsets);
        }
    }

    /// Ends the call's audit, and adds to `lines` the stores that count as changes.
    #[inline]
    pub(super) fn end_audit(&mut self, lines: &mut Vec<(u32, Line)>) {
        self.audit.unpassed = 0..0;
        if !self.audit.words.is_empty() || !self.audit.by_hooks.is_empty() {
            self.note_audit(lines);
            self.audit.clear();
        }
    }

    fn note_audit(&self, lines: &mut Vec<(u32, Line)>) {
        let effects = self.effects.as_ref().expect("only effects are audited");
        let by_hooks = self.audit.by_hooks.iter().flat_map(|it| self.addresses(it));
        by_hooks.for_each(|address| flip(lines, address, u8::MAX));
        for word in self.audit.words.iter().filter(|it| it.stored != 0) {
            let address = self.map.address_of(word.offset);
            let bytes = (address..).zip(word.blind.to_le_bytes());
            (bytes.filter(|byte| byte.1 != 0)).for_each(|(at, _)| flip(lines, at, u8::MAX));
            let bits = word.stored & !word.blind & !word.flipped;
            // A word that has its old value again was only borrowed.
            let is_borrowed = word.flipped != 0 && word.changed == 0;
            if bits != 0 && !is_borrowed && !self.is_unaccounted(address) {
                effects.note(Effect::Stored {
                    pc: word.pc,
                    address,
                    bits: bits.to_le_bytes(),
                    is_changed: word.changed != 0,
                });
            }
        }
    }

    fn is_unaccounted(&self, address: u32) -> bool {
        let block = self.arena.touching(address..address + 1).next();
        block.is_some_and(|it| self.leaves_out(it))
    }
}
