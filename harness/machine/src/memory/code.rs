//! Which words translated code was made from, so that a write to one is noticed.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::page_set::PageSet;
use crate::unicorn::PAGE;

#[derive(Default)]
pub struct CodeWords {
    pages: FxHashMap<usize, Box<[bool; PAGE / 4]>>,
    /// The pages whose translations may be out of date.
    pub overwritten: PageSet,
}

impl CodeWords {
    /// Gives whether this is the first word on its page.
    pub fn insert(&mut self, offset: usize) -> bool {
        let count = self.pages.len();
        let words = self.pages.entry(offset / PAGE);
        words.or_insert_with(|| Box::new([false; PAGE / 4]))[offset % PAGE / 4] = true;
        self.pages.len() > count
    }

    pub fn remove_page(&mut self, page: usize) {
        self.pages.remove(&page);
    }

    pub fn has_page(&self, page: usize) -> bool {
        self.pages.contains_key(&page)
    }

    /// Whether any of `offsets`, which lie on one page, is in such a word.
    pub fn overlaps(&self, offsets: Range<usize>) -> bool {
        let words = offsets.start % PAGE / 4..=(offsets.end - 1) % PAGE / 4;
        let page = self.pages.get(&(offsets.start / PAGE));
        page.is_some_and(|page| page[words].contains(&true))
    }

    pub fn suspect_all(&mut self) {
        for &page in self.pages.keys() {
            self.overwritten.insert(page);
        }
    }
}
