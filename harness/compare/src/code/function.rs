//! A function's instructions and the ways between them.

use std::collections::BTreeSet;

use super::addresses::{self, Address};
use super::frame::Frame;
use super::{Class, Cpu, Flow, Op, Part, Reg, Seen};
use crate::build::{Image, Piece};

/// Far above any compiled function, and small enough to analyse at once.
const MAX_INSTRUCTIONS: u32 = 1 << 17;
const NO_EDGE: u32 = u32::MAX;

/// How control leaves the function after an instruction, which is a delay slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    None,
    /// With the callee, if it is always the same.
    Call(Option<u32>),
    Tail(Option<u32>),
    Return,
    /// Not out of the function, but to one of its cases.
    Switch,
}

pub(crate) struct Function {
    pub address: u32,
    pub ops: Vec<Op>,
    pub exits: Vec<Exit>,
    /// Whether coverage counts each instruction. Padding and dead code are left out.
    pub counted: Vec<bool>,
    /// The addresses that it forms, in the order of their instructions.
    pub addresses: Vec<Address>,
    pub frame: Frame,
    edges: Vec<[u32; 2]>,
    cases: Vec<u32>,
}

impl Function {
    pub fn decode(image: &Image, piece: &Piece, cpu: &Cpu) -> Self {
        let count = (piece.size / 4).min(MAX_INSTRUCTIONS);
        let places = (0..count).map(|index| piece.address + 4 * index);
        let ops: Vec<_> = cpu.with_machine(|machine| {
            places
                .map_while(|pc| Some(Cpu::decode(machine, pc, image.word(pc)?)))
                .collect()
        });
        let mut function = Self {
            address: piece.address,
            exits: vec![Exit::None; ops.len()],
            ops,
            counted: vec![],
            addresses: vec![],
            frame: Frame::default(),
            edges: vec![],
            cases: vec![],
        };
        function.connect();
        function.addresses = addresses::find(&mut function, image);
        function.find_cases(image);
        function.count(piece.is_sized);
        function.frame = Frame::study(&mut function, &cpu.convention);
        function.weigh_evidence();
        function
    }

    pub fn pc(&self, index: usize) -> u32 {
        self.address.wrapping_add(4 * index as u32)
    }

    #[inline]
    pub fn index(&self, pc: u32) -> Option<usize> {
        let index = pc.wrapping_sub(self.address).rotate_right(2) as usize;
        (index < self.ops.len()).then_some(index)
    }

    /// The instructions that may run next. A call leads to where it returns.
    pub fn successors(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        let cases = if self.exits[index] == Exit::Switch {
            &self.cases[..]
        } else {
            &[]
        };
        let all = self.edges[index]
            .iter()
            .chain(cases)
            .map(|next| *next as usize);
        all.filter(|next| *next < self.ops.len())
    }

    /// Visits what follows `from` until `visit` says that a path ends.
    pub fn walk(&self, from: usize, mut visit: impl FnMut(usize) -> bool) {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut waiting: Vec<_> = self.successors(from).collect();
        while let Some(index) = waiting.pop() {
            if seen.insert(index) && visit(index) {
                waiting.extend(self.successors(index));
            }
        }
    }

    /// The instructions that may read what the one at `index` writes.
    pub fn users(&self, index: usize) -> Vec<usize> {
        let (written, mut users) = (self.ops[index].writes, vec![]);
        self.walk(index, |later| {
            let op = &self.ops[later];
            users.extend(op.reads.meets(written).then_some(later));
            !written.is_empty() && !op.writes.meets(written)
        });
        users
    }

    /// A branch leads to its delay slot, and the slot to where the branch goes.
    fn connect(&mut self) {
        self.edges = (1..=self.ops.len() as u32)
            .map(|next| [next, NO_EDGE])
            .collect();
        for index in 0..self.ops.len().saturating_sub(1) {
            let (op, slot) = (&self.ops[index], index + 1);
            let after = slot as u32 + 1;
            (self.edges[slot], self.exits[slot]) = match op.flow {
                Flow::Next => continue,
                Flow::Call(target) => ([after, NO_EDGE], Exit::Call(target)),
                Flow::Jump if op.rs() == Reg::RA => ([NO_EDGE; 2], Exit::Return),
                Flow::Jump => ([NO_EDGE; 2], Exit::Tail(None)),
                Flow::Branch {
                    target,
                    always,
                    likely,
                } => {
                    if likely && !always {
                        self.edges[index][1] = after;
                    }
                    let untaken = if always || likely { NO_EDGE } else { after };
                    match self.index(target) {
                        Some(inside) => ([inside as u32, untaken], Exit::None),
                        None => ([NO_EDGE, untaken], Exit::Tail(Some(target))),
                    }
                }
            };
        }
        // A slot that is also a branch's target runs on from there.
        for index in 0..self.ops.len() {
            if let Flow::Branch { target, .. } = self.ops[index].flow
                && let Some(slot) = self
                    .index(target)
                    .filter(|it| *it > 0 && self.ops[it - 1].flow != Flow::Next)
                && let Some(free) = self.edges[slot].iter_mut().find(|it| **it == NO_EDGE)
            {
                *free = slot as u32 + 1;
            }
        }
    }

    /// The entries of a jump table at `table`. Position-independent code keeps them relative to gp.
    pub fn table<'a>(&'a self, image: &'a Image, table: u32) -> impl Iterator<Item = usize> + 'a {
        (0..MAX_INSTRUCTIONS).map_while(move |row| {
            let word = image.word(table.wrapping_add(4 * row))?;
            self.index(word)
                .or_else(|| self.index(word.wrapping_add(image.gp)))
                .filter(|it| *it != 0)
        })
    }

    fn find_cases(&mut self, image: &Image) {
        if !self.exits.contains(&Exit::Tail(None)) {
            return;
        }
        let tables: BTreeSet<_> = (self.addresses.iter())
            .filter(|it| it.part != Part::Upper && self.index(it.target).is_none())
            .map(|it| it.target)
            .collect();
        let cases: BTreeSet<_> = tables
            .into_iter()
            .flat_map(|it| self.table(image, it))
            .collect();
        if cases.is_empty() {
            return;
        }
        self.cases = cases.into_iter().map(|it| it as u32).collect();
        for exit in self.exits.iter_mut().filter(|it| **it == Exit::Tail(None)) {
            *exit = Exit::Switch;
        }
        // The cases may use an upper half from before the jump.
        self.addresses = addresses::find(self, image);
    }

    /// Unoptimised code cuts every argument to 32 bits. And
    /// `x == 1` also compiles to a flip of the lowest bit, which is then tested at once.
    fn weigh_evidence(&mut self) {
        for index in 0..self.ops.len() {
            let op = self.ops[index];
            if self.frame.is_plain {
                self.ops[index].shows -= Seen::CUT;
            }
            if op.shows == Seen::FLIPPED {
                let user = self.ops[index + 1..]
                    .iter()
                    .find(|it| it.reads.meets(op.writes));
                let is_test =
                    |it: &Op| it.class == Class::Order || it.opcode() == 0 && it.word & 62 == 10;
                let is_tested = user.is_some_and(is_test);
                self.ops[index].shows.set(Seen::FLIPPED, !is_tested);
            }
        }
    }

    /// Whether the branch at `index` goes round and round with nothing else to do.
    pub fn is_idle(&self, index: usize, target: usize) -> bool {
        let is_always = matches!(self.ops[index].flow, Flow::Branch { always: true, .. });
        is_always && target <= index && self.ops[target..index].iter().all(|it| it.word == 0)
    }

    /// Leaves out of `counted` what runs only after a call of something that never returns.
    pub fn end_at(&mut self, never_returns: impl Fn(u32) -> bool) {
        let ends = |index: usize| matches!(self.exits[index], Exit::Call(Some(callee)) if never_returns(callee));
        if (0..self.ops.len()).any(ends) && !self.exits.contains(&Exit::Tail(None)) {
            let mut reached = vec![false; self.ops.len()];
            reached[0] = true;
            self.walk(0, |index| {
                reached[index] = true;
                !ends(index)
            });
            self.counted
                .iter_mut()
                .zip(reached)
                .for_each(|(counted, reached)| *counted &= reached);
        }
    }

    fn count(&mut self, is_sized: bool) {
        let mut reached = vec![false; self.ops.len()];
        if !reached.is_empty() {
            reached[0] = true;
            self.walk(0, |index| {
                reached[index] = true;
                !(self.ops[index].is_division_trap() && self.ops[index].reads.is_empty())
            });
        }
        // A jump whose table was not found may lead anywhere.
        let is_open = (self.exits.iter().zip(&reached))
            .any(|(exit, reached)| *reached && *exit == Exit::Tail(None));
        let is_kept =
            |index: usize| reached[index] || (is_open || is_sized) && self.ops[index].word != 0;
        let last = (0..self.ops.len()).rfind(|index| is_kept(*index));
        let length = last.map_or(0, |last| {
            last + 1 + usize::from(self.ops[last].flow != Flow::Next)
        });
        self.ops.truncate(length);
        self.addresses.retain(|it| it.index < length);
        self.exits.truncate(length);
        self.counted = (self.ops.iter().zip(reached))
            .map(|(op, reached)| (reached || is_open) && op.word != 0 && !op.is_division_trap())
            .collect();
    }
}
