//! Copies of the pages that calls write, and how they differ from memory. No code is stepped.

use std::ops::Range;

use bytemuck::{cast, from_bytes, from_bytes_mut};
use multiversion::multiversion;

use super::page_set::PAGES;
use crate::unicorn::PAGE;

/// Memory is compared in lines of so many bytes.
pub const LINE: usize = 64;
/// Withdrawing the right to write pages costs about as much as comparing this many of them.
const LOOKS_PER_REST: usize = 1024;

/// Most lines are as they were, so this many are first tested together.
const GROUP: usize = 8;
const GROUP_BYTES: usize = GROUP * LINE;

pub type Line = [u8; LINE];

/// Wide loads are twice as fast when they are aligned.
#[repr(align(64))]
struct Aligned([u8; PAGE]);

struct Watched {
    page: usize,
    /// Whether a call has changed it since the last rest.
    is_active: bool,
    /// A bit for each group whose copy is known to be all zeros, as most of a game's variables are
    /// in a test. Fetching memory is the cost of comparing it, and those need not be fetched.
    zeros: u8,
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

fn zero_groups(page: &[u8]) -> u8 {
    let groups = page.as_chunks::<GROUP_BYTES>().0.iter().rev();
    groups.fold(0, |zeros, group| {
        zeros << 1 | u8::from(*group == [0; GROUP_BYTES])
    })
}

impl Copies {
    /// Must precede a call's write to a page that holds `bytes`.
    pub fn watch(&mut self, page: usize, bytes: &[u8]) {
        if self.positions[page] == 0 {
            self.watched.push(Watched {
                page,
                is_active: false,
                zeros: zero_groups(bytes),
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
                let (watched, start) = (&mut self.watched[position], part.start % PAGE);
                let groups = start / GROUP_BYTES..(start + part.len()).div_ceil(GROUP_BYTES);
                groups.for_each(|group| watched.zeros &= !(1 << group));
                watched.bytes.0[start..][..part.len()].copy_from_slice(&ram[part]);
            }
        }
    }

    pub fn accept_all(&mut self, ram: &[u8]) {
        for Watched {
            page, bytes, zeros, ..
        } in &mut self.watched
        {
            let now = &ram[*page * PAGE..][..PAGE];
            if bytes.0 != now {
                bytes.0.copy_from_slice(now);
                *zeros = zero_groups(now);
            }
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
    pub fn compare(&mut self, ram: &[u8], found: impl FnMut(usize, Line)) {
        if !self.watched.is_empty() {
            compare(&mut self.watched, ram, found);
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

/// This is most of the cost of a short call's effects, and wider registers divide it.
#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn compare(pages: &mut [Watched], ram: &[u8], mut found: impl FnMut(usize, Line)) {
    type Group = [[u64; LINE / 8]; GROUP];
    for watched in pages {
        let start = watched.page * PAGE;
        let now: &[Group; PAGE / LINE / GROUP] = from_bytes(&ram[start..][..PAGE]);
        let then: &mut [Group; PAGE / LINE / GROUP] = from_bytes_mut(&mut watched.bytes.0);
        for (group, (now, then)) in now.iter().zip(then).enumerate() {
            let (words, old) = (now.as_flattened().iter(), then.as_flattened());
            let any = match watched.zeros >> group & 1 {
                0 => words.zip(old).fold(0, |any, (now, then)| any | now ^ then),
                _ => words.fold(0, |any, now| any | now),
            };
            if any == 0 {
                continue;
            }
            (watched.is_active, watched.zeros) = (true, watched.zeros & !(1 << group));
            for (line, (now, then)) in (group * GROUP..).zip(now.iter().zip(then)) {
                if now != then {
                    let flips: [u64; LINE / 8] = std::array::from_fn(|at| now[at] ^ then[at]);
                    found(start + line * LINE, cast(flips));
                    *then = *now;
                }
            }
        }
    }
}
