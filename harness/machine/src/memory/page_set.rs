//! Sets of pages that are quick to test and to go through.

use crate::unicorn::{PAGE, RAM_BYTES};

pub const PAGES: usize = RAM_BYTES / PAGE;

pub struct PageSet {
    is_member: Box<[bool]>,
    members: Vec<usize>,
}

impl Default for PageSet {
    fn default() -> Self {
        Self {
            is_member: vec![false; PAGES].into(),
            members: Vec::new(),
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
}
