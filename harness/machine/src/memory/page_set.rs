//! Sets of pages that are quick to test and to go through.

use crate::unicorn::{PAGE, RAM_BYTES};

pub const PAGES: usize = RAM_BYTES / PAGE;
/// Withdrawing the right to write pages costs about as much as looking at this many of them.
const LOOKS_PER_REST: usize = 1024;

pub struct PageSet {
    is_member: Box<[bool]>,
    members: Vec<usize>,
    looks: usize,
}

impl Default for PageSet {
    fn default() -> Self {
        Self {
            is_member: vec![false; PAGES].into(),
            members: Vec::new(),
            looks: 0,
        }
    }
}

impl PageSet {
    /// Gives whether the page is new.
    pub fn insert(&mut self, page: usize) -> bool {
        let is_new = !std::mem::replace(&mut self.is_member[page], true);
        if is_new {
            self.members.push(page);
        }
        is_new
    }

    pub fn members(&self) -> &[usize] {
        &self.members
    }

    pub fn take(&mut self) -> Vec<usize> {
        (self.members.iter()).for_each(|&page| self.is_member[page] = false);
        std::mem::take(&mut self.members)
    }

    /// For a set of written pages that is looked at after every call: now and then empties it and
    /// gives its pages, so that those which are not written again stop costing time.
    pub fn rest(&mut self) -> Vec<usize> {
        self.looks += self.members.len().saturating_sub(1);
        if self.looks < LOOKS_PER_REST {
            return Vec::new();
        }
        self.looks = 0;
        self.take()
    }
}
