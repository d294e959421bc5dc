//! Memory for what a game links outside RAM, and would map through the TLB.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use shakedown_program::Program;

use super::{PLATFORM, Platform};
use crate::error::{Error, Result};
use crate::memory::{AREAS_SIZE, Area, MemoryMap};
use crate::unicorn::PAGE;

type Ranges = Vec<Range<u32>>;

/// Ranges that are closer than this become one, which keeps the map short.
const GAP: u32 = 0x1_0000;

/// The N64, with memory of its own wherever `program` lies outside RAM.
pub fn for_program(program: &Program) -> Result<&'static Platform> {
    /// A platform lasts as long as the process, so each different one is made once.
    static MADE: Mutex<Vec<(Ranges, &Platform)>> = Mutex::new(Vec::new());

    let ranges = pages(program);
    let size = ranges.iter().map(Range::len).sum::<usize>();
    if ranges.is_empty() {
        return Ok(&PLATFORM);
    } else if PLATFORM.ram_size() as usize + size > AREAS_SIZE {
        return Err(Error::OutOfMemory(size));
    }
    let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, platform)) = made.iter().find(|it| it.0 == ranges) {
        return Ok(platform);
    }
    let mapped = ranges.iter().map(|range| Area {
        name: None,
        starts: vec![range.start].leak(),
        size: range.len() as u32,
    });
    let areas = Vec::from_iter(PLATFORM.map.areas.iter().copied().chain(mapped)).leak();
    let map = MemoryMap {
        areas,
        ..PLATFORM.map
    };
    let platform = Box::leak(Box::new(Platform { map, ..PLATFORM }));
    made.push((ranges, platform));
    Ok(platform)
}

fn pages(program: &Program) -> Ranges {
    let page = PAGE as u32;
    let whole = |it: Range<u32>| it.start / page * page..it.end.next_multiple_of(page);
    let mut ranges = Vec::from_iter(program.mapped().map(whole));
    ranges.sort_by_key(|it| it.start);
    ranges.dedup_by(|next, last| {
        let is_near = next.start <= last.end.saturating_add(GAP);
        if is_near {
            last.end = last.end.max(next.end);
        }
        is_near
    });
    ranges
}
