//! Copies of the pages that calls write, and how they differ from memory. No code is stepped.

use std::ops::Range;

use super::page_set::PAGES;
use crate::unicorn::PAGE;

/// Memory is compared in lines of so many bytes.
pub const LINE: usize = 64;
/// Withdrawing the right to write pages costs about as much as comparing this many of them.
const LOOKS_PER_REST: usize = 1024;

type Lines = [[u64; LINE / 8]; PAGE / LINE];

/// Wide loads are twice as fast when they are aligned.
#[repr(align(64))]
struct Aligned([u8; PAGE]);

struct Watched {
    page: usize,
    /// Whether a call has changed it since the last rest.
    is_active: bool,
    bytes: Box<Aligned>,
}

pub struct Copies {
    watched: Vec<Watched>,
    /// For each page, one more than its position among those, or else zero.
    positions: Box<[u16]>,
    looks: usize,
}

impl Default for Copies {
    fn default() -> Self {
        Self {
            watched: Vec::new(),
            positions: vec![0; PAGES].into(),
            looks: 0,
        }
    }
}

/// The parts of `offsets` that each lie on one page, with that page.
pub fn by_page(offsets: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
    let part = move |page| offsets.start.max(page * PAGE)..offsets.end.min((page + 1) * PAGE);
    (offsets.start / PAGE..offsets.end.div_ceil(PAGE)).map(move |page| (page, part(page)))
}

impl Copies {
    /// Must precede a call's write to a page that holds `bytes`.
    pub fn watch(&mut self, page: usize, bytes: &[u8]) {
        if self.positions[page] == 0 {
            self.watched.push(Watched {
                page,
                is_active: false,
                bytes: Box::new(Aligned(bytes.try_into().expect("it is a page"))),
            });
            self.positions[page] = self.watched.len() as u16;
        }
    }

    fn position(&self, page: usize) -> Option<usize> {
        usize::from(self.positions[page]).checked_sub(1)
    }

    /// Takes what `offsets` hold now as unchanged.
    #[inline]
    pub fn accept(&mut self, ram: &[u8], offsets: Range<usize>) {
        for (page, part) in by_page(offsets) {
            if let Some(position) = self.position(page) {
                let copy = &mut self.watched[position].bytes.0;
                copy[part.start % PAGE..][..part.len()].copy_from_slice(&ram[part]);
            }
        }
    }

    pub fn accept_all(&mut self, ram: &[u8]) {
        for Watched { page, bytes, .. } in &mut self.watched {
            bytes.0.copy_from_slice(&ram[*page * PAGE..][..PAGE]);
        }
    }

    /// Those of `offsets` at which memory differs from a copy.
    pub fn differing(&self, ram: &[u8], offsets: Range<usize>) -> Vec<usize> {
        let mut differing = Vec::new();
        for (page, part) in by_page(offsets) {
            if let Some(position) = self.position(page) {
                let copy = &self.watched[position].bytes.0;
                differing.extend(part.filter(|&at| ram[at] != copy[at % PAGE]));
            }
        }
        differing
    }

    /// Gives the offset of each line that differs, and the bits that do. Then the copies agree.
    #[inline]
    pub fn compare(&mut self, ram: &[u8], mut found: impl FnMut(usize, [u8; LINE])) {
        for watched in &mut self.watched {
            let start = watched.page * PAGE;
            let (now, then) = (&ram[start..][..PAGE], &mut watched.bytes.0);
            let mut lines = differing_lines(now, then);
            watched.is_active |= lines != 0;
            while lines != 0 {
                let line = lines.trailing_zeros() as usize;
                let now: [u8; LINE] = now.as_chunks().0[line];
                let then: [u8; LINE] = std::mem::replace(&mut then.as_chunks_mut().0[line], now);
                found(
                    start + line * LINE,
                    std::array::from_fn(|at| now[at] ^ then[at]),
                );
                lines &= lines - 1;
            }
        }
    }

    /// After each call. Now and then it drops the pages that have stayed as they were, and gives
    /// them, so that they stop costing time.
    #[inline]
    pub fn rest(&mut self) -> Vec<usize> {
        self.looks += self.watched.len();
        if self.looks < LOOKS_PER_REST {
            return Vec::new();
        }
        self.looks = 0;
        let idle = (self.watched).extract_if(.., |it| !std::mem::take(&mut it.is_active));
        let idle = Vec::from_iter(idle.map(|it| it.page));
        idle.iter().for_each(|&page| self.positions[page] = 0);
        for (watched, position) in self.watched.iter().zip(1..) {
            self.positions[watched.page] = position;
        }
        idle
    }
}

/// A bit for each line in which two pages differ.
#[inline]
fn differing_lines(now: &[u8], then: &[u8]) -> u64 {
    #[inline(always)]
    fn find(now: &Lines, then: &Lines) -> u64 {
        let mut lines = 0;
        for line in 0..now.len() {
            let words = now[line].iter().zip(&then[line]);
            let any = words.fold(0, |any, (now, then)| any | now ^ then);
            lines |= u64::from(any != 0) << line;
        }
        lines
    }

    let (now, then) = (bytemuck::from_bytes(now), bytemuck::from_bytes(then));
    // This is most of the cost of a short call's effects, and wider registers halve it.
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn find_widely(now: &Lines, then: &Lines) -> u64 {
            find(now, then)
        }
        #[allow(unsafe_code)]
        // SAFETY: the processor has the feature.
        return unsafe { find_widely(now, then) };
    }
    find(now, then)
}
