//! Which guest words each region was made from, so that a change to one is noticed.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::memory::Memory;
use crate::unicorn::PAGE;

#[derive(Default)]
pub struct Sources(FxHashMap<usize, SourcePage>);

struct SourcePage {
    /// The page as it was when it was last compared.
    bytes: Box<[u8]>,
    is_source: Box<[bool; PAGE / 4]>,
    /// The bytes from the first source word to the last.
    span: Range<usize>,
    regions: FxHashSet<u32>,
}

impl Sources {
    /// Notes that the region of `pc` depends on the words at `offsets`.
    pub fn add(&mut self, pc: u32, offsets: &[usize], memory: &mut Memory) {
        for neighbours in offsets.chunk_by(|a, b| a / PAGE == b / PAGE) {
            let (number, first) = (neighbours[0] / PAGE, neighbours[0] % PAGE);
            let page = self.0.entry(number).or_insert_with(|| SourcePage {
                bytes: vec![0; PAGE].into(),
                is_source: Box::new([false; PAGE / 4]),
                span: first..first,
                regions: FxHashSet::default(),
            });
            page.regions.insert(pc);
            for &offset in neighbours {
                let at = offset % PAGE;
                page.bytes[at..at + 4].copy_from_slice(&memory.ram[offset..offset + 4]);
                memory.mark_code(offset);
                page.is_source[at / 4] = true;
                page.span = page.span.start.min(at)..page.span.end.max(at + 4);
            }
        }
    }

    /// If page `number` has changed under its regions, forgets it and gives them.
    pub fn take_if_changed(
        &mut self,
        number: usize,
        memory: &mut Memory,
    ) -> Option<FxHashSet<u32>> {
        let page = self.0.get_mut(&number)?;
        let now = &memory.ram[number * PAGE..][page.span.clone()];
        let then = &mut page.bytes[page.span.clone()];
        if now == then {
            return None;
        }
        let mut words = now
            .chunks(4)
            .zip(then.chunks(4))
            .zip(&page.is_source[page.span.start / 4..]);
        if words.any(|((now, then), &is_source)| is_source && now != then) {
            return self.take(number, memory);
        }
        then.copy_from_slice(now);
        None
    }

    /// If a region depends on the word at `offset`, forgets its page and gives the page's regions.
    pub fn take_if_source(&mut self, offset: usize, memory: &mut Memory) -> Option<FxHashSet<u32>> {
        let is_source = self.0.get(&(offset / PAGE))?.is_source[offset % PAGE / 4];
        is_source.then(|| self.take(offset / PAGE, memory))?
    }

    fn take(&mut self, number: usize, memory: &mut Memory) -> Option<FxHashSet<u32>> {
        memory.code.remove_page(number);
        self.0.remove(&number).map(|page| page.regions)
    }
}
