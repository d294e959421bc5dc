//! Lays out the blocks that one guest address leads to, as many as fit in a page.
//!
//! Unicorn links blocks directly only within a page; any other jump costs a table look-up.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::block::Block;
use super::emit::{self, BEQ, FAR_JUMP_WORDS, NOP};
use super::path::{Reader, Start};
use super::site::Sites;
use crate::unicorn::PAGE;

const WORDS: usize = PAGE / 4;
/// Blocks that fall through into each other stop here, which leaves room for any other block.
/// So both outcomes of a region's first branch are in it, and no region can jump only to itself.
const FALL_THROUGH_WORDS: usize = WORDS - 290;
/// Bounds the work spent on code that may never run.
pub const MAX_STEPS: usize = 800;

/// What has run once a block has.
pub struct Reach {
    pub steps: Vec<u32>,
    pub direction: Option<(u32, bool)>,
}

pub struct Region {
    pub words: Vec<u32>,
    /// By the virtual address of each block.
    pub reaches: FxHashMap<u64, Reach>,
    pub sites: Vec<usize>,
}

struct Layout<'a, 'b> {
    reader: &'a mut Reader<'b>,
    sites: &'a mut Sites,
    stack_floor: u32,
    page: u64,
    region: Region,
    placed: FxHashMap<Start, usize>,
    /// Branches that wait for their offset, by position.
    branches: VecDeque<(usize, Start)>,
    steps: usize,
}

impl Region {
    pub fn new(pc: u32, reader: &mut Reader, sites: &mut Sites, stack_floor: u32) -> Self {
        let entry = emit::entry(pc);
        let offset = entry as usize % PAGE;
        let region = Self {
            words: vec![NOP; offset / 4],
            reaches: FxHashMap::default(),
            sites: Vec::new(),
        };
        let (page, placed, branches) =
            (entry - offset as u64, FxHashMap::default(), VecDeque::new());
        let mut layout = Layout {
            reader,
            sites,
            stack_floor,
            page,
            region,
            placed,
            branches,
            steps: 0,
        };
        layout.place_chain(Start::at(pc));
        let mut first = true;
        while let Some((position, target)) = layout.next_branch(first) {
            let destination = match layout.placed.get(&target) {
                Some(&destination) => destination,
                None if std::mem::take(&mut first) || layout.steps < MAX_STEPS => {
                    layout.place_chain(target)
                }
                None => layout.place_far_jump(target),
            };
            layout.region.words[position] |= destination.wrapping_sub(position + 1) as u32 & 0xffff;
        }
        layout.region
    }
}

impl Layout<'_, '_> {
    /// Whether the guest has gone this way. A jump through a register that goes where it was
    /// expected to has no record of that, and counts as having done so.
    fn is_trodden(&self, start: &Start) -> bool {
        let has_gone = |direction| self.reader.code.has_reached((start.pc, direction));
        has_gone(start.taken) || has_gone(None) && !has_gone(start.taken.map(|taken| !taken))
    }

    /// The oldest waiting branch. After the first, those to code that has run come before the rest.
    fn next_branch(&mut self, first: bool) -> Option<(usize, Start)> {
        let trodden = (self.branches.iter()).position(|(_, to)| first || self.is_trodden(to));
        self.branches.remove(trodden.unwrap_or(0))
    }

    /// Places `start` and the blocks that it falls through to, and gives its position.
    fn place_chain(&mut self, start: Start) -> usize {
        let position = self.region.words.len();
        let Some(mut next) = self.place(&start, WORDS) else {
            return self.place_far_jump(start);
        };
        while let Some(start) = next {
            let is_wanted = self.placed.len() == 1 || self.is_trodden(&start);
            let placeable =
                is_wanted && !self.placed.contains_key(&start) && self.steps < MAX_STEPS;
            next = placeable
                .then(|| self.place(&start, FALL_THROUGH_WORDS))
                .flatten()
                .unwrap_or_else(|| {
                    self.branches.push_back((self.region.words.len(), start));
                    self.region.words.extend([BEQ, NOP]);
                    None
                });
        }
        position
    }

    /// Places one block if it ends below `limit`, and gives the path that must follow it.
    fn place(&mut self, start: &Start, limit: usize) -> Option<Option<Start>> {
        let position = self.region.words.len();
        let path = self.reader.path(start);
        let Block {
            words,
            branch,
            next,
            added,
            ..
        } = Block::new(start, &path, self.sites, self.stack_floor);
        // Every waiting branch, and this block's two, may yet need a far jump.
        if position + words.len() + 2 + (self.branches.len() + 2) * FAR_JUMP_WORDS > limit {
            added
                .into_iter()
                .for_each(|site| drop(self.sites.remove(site)));
            return None;
        }
        self.region.words.extend(words);
        self.region.sites.extend(added);
        self.branches
            .extend(branch.map(|target| (self.region.words.len() - 2, target)));
        self.placed.insert(start.clone(), position);
        self.steps += path.steps.len();
        let reach = Reach {
            steps: path.steps,
            direction: path.direction,
        };
        self.region
            .reaches
            .insert(self.page + 4 * position as u64, reach);
        Some(next)
    }

    /// Goes on in the region of `start`. If that is a branch, it has had no effect yet, and is
    /// simply tested again.
    fn place_far_jump(&mut self, start: Start) -> usize {
        let position = self.region.words.len();
        self.region.words.extend(emit::jump_to(start.pc));
        self.placed.insert(start, position);
        position
    }
}
