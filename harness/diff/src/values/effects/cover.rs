//! The quick way through the usual event: its samples compare every bit that it changed.

use std::ops::Range;

use rustc_hash::FxHashMap;
use shakedown_machine::Journal;

use super::event::common;

type Line = [u8; Journal::LINE as usize];

/// What one way of sampling compares, a line of memory at a time.
#[derive(Default)]
pub(super) struct Cover {
    /// The reads that the samples were taken from when `lines` were worked out, in order.
    reads: Vec<Range<u32>>,
    /// The bits that are both compared and among those reads.
    lines: FxHashMap<u32, Line>,
}

impl Cover {
    /// Makes it hold for an event that ended with these `reads`.
    #[inline]
    pub fn rest_on(&mut self, reads: &[Range<u32>], is_compared: impl Fn(&Range<u32>) -> bool) {
        let mut rest = reads.iter();
        if self.reads.is_empty() || !self.reads.iter().all(|old| rest.any(|new| new == old)) {
            self.reads = reads.iter().filter(|it| is_compared(it)).cloned().collect();
            self.lines.clear();
        }
    }

    /// Whether it has all the `flips` of the line at `start`.
    #[inline]
    pub fn has(&mut self, start: u32, flips: &Line, compared_bits: impl Fn(u32) -> u8) -> bool {
        let Some(bits) = self.lines.get(&start) else {
            return self.add(start, &compared_bits) && self.has(start, flips, compared_bits);
        };
        (flips.iter().zip(bits)).fold(0, |left, (flips, bits)| left | flips & !*bits) == 0
    }

    /// Gives whether any of the line was read.
    #[cold]
    fn add(&mut self, start: u32, compared_bits: impl Fn(u32) -> u8) -> bool {
        let line = start..start + Journal::LINE;
        for address in self.reads.iter().flat_map(|read| common(read, &line)) {
            let bits = self.lines.entry(start).or_insert([0; _]);
            bits[(address - start) as usize] = compared_bits(address);
        }
        self.lines.contains_key(&start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether flips of these bytes in the line at 64 are covered, when all but bit 7 is compared.
    fn has(cover: &mut Cover, reads: &[Range<u32>], bytes: &[(usize, u8)]) -> bool {
        let mut flips = [0; _];
        bytes.iter().for_each(|&(at, bits)| flips[at] = bits);
        cover.rest_on(reads, |_| true);
        cover.has(64, &flips, |_| 0x7f)
    }

    #[test]
    fn only_bits_that_are_read_and_compared_are_covered() {
        let (cover, reads) = (&mut Cover::default(), [60..66, 127..130]);
        assert!(has(cover, &reads, &[(0, 1), (1, 0x7f), (63, 2)]));
        assert!(!has(cover, &reads, &[(1, 0x80)]));
        assert!(!has(cover, &reads, &[(2, 1)]));
        assert!(!has(cover, &reads, &[(2, 1), (3, 1)]));
    }

    #[test]
    fn a_read_of_an_earlier_event_covers_nothing() {
        let cover = &mut Cover::default();
        assert!(has(cover, &[64..65, 70..71], &[(0, 1)]));
        assert!(has(cover, &[0..1, 64..65, 70..71], &[(0, 1)]));
        assert!(!has(cover, &[0..1, 70..71, 80..81], &[(0, 1)]));
        assert!(!has(cover, &[], &[(6, 1)]));
    }
}
