//! What the trials of one function share, and the state of one run.

use std::rc::Rc;

use bitflags::bitflags;
use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_machine::Machine;
use shakedown_program::object::Content;

use super::calls::Callee;
use super::comparisons::Compared;
use super::input::{Key, Origin};
use super::memory::Memory;
use super::names::Names;
use super::stack::Stack;
use super::tag::Tag;
use super::{Source, Trace, Via};
use crate::build::{Found, Pair, Partner, Side};
use crate::code::{Focus, Function, Outline, Reg, Regs};
use crate::rules::{Range, Rules};
use crate::types::Types;

pub(crate) const FIRST_LIMIT: u64 = 6000;

bitflags! {
    /// What an instruction did in a trial. The search keeps inputs that add to these.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Hit: u32 {
        const RAN = 1;
        const TAKEN = 1 << 1;
        const NOT_TAKEN = 1 << 2;
        const EQUAL = 1 << 3;
        const BELOW = 1 << 4;
        const ABOVE = 1 << 5;
        const JUST_BELOW = 1 << 6;
        const JUST_ABOVE = 1 << 7;
        /// It compared inputs twice, three times, four times, and eight times.
        const REPEATED = 0xf << 8;
        /// A branch depended on an input.
        const TAINTED = 1 << 12;
        const STRAYED = 1 << 13;
        /// None of a changed instruction's operands was 0.
        const BUSY = 1 << 14;
        /// It is the first that ran while its partner in the other build did not.
        const PARTED = 1 << 15;
        /// Its results were not those of its partner. The bit says by how much.
        const UNLIKE = 0xff << 16;
    }
}

impl Hit {
    /// For two results that are not the same.
    pub fn unlike(a: u32, b: u32) -> Self {
        let gap = (a.wrapping_sub(b) as i32).unsigned_abs();
        Self::from_bits_retain(1 << (16 + gap.ilog2() / 4))
    }
}

/// The bytes that would have made two strings the same.
pub(crate) type Wish = Vec<(Origin, u8)>;

/// A function that runs in trials: one of the two, or a callee that is followed.
pub(crate) struct Code<'a> {
    pub function: Function,
    pub found: Found<'a>,
    pub outline: &'a Outline,
    /// The number of its first instruction among those of all codes.
    pub first: usize,
}

pub(super) struct Frame<'a> {
    pub code: Rc<Code<'a>>,
    /// The stack pointer on entry.
    pub top: u32,
    /// What its locals' offsets count from, while it waits for a callee.
    pub base: u32,
    /// Where it returns to.
    pub resume: u32,
}

pub(crate) struct Trial<'a> {
    pub pair: &'a Pair<'a>,
    pub source: Source<'a>,
    /// The first two are the original and the rebuilt function.
    pub codes: Vec<Rc<Code<'a>>>,
    /// Where the builds are alike, each instruction's partner in the other. Otherwise empty.
    pub partners: Vec<Option<Partner>>,
    /// Callees that run rather than being stubs, by the original's address.
    pub followed: FxHashSet<u32>,
    /// The instructions that the original may take.
    pub limit: u64,
    /// Whether both sides put the operands of float sums and products in one order.
    pub sorts_operands: bool,
    /// Whether runs note what a difference is examined by: overflows and accesses.
    pub is_watchful: bool,
    /// A run stops at the call that brings it to this many events.
    pub most_events: usize,
    /// Whether the trial measured an input against an array that it does not point into, and
    /// whether that ends a run. It need not while both sides agree.
    pub has_loose_pointer: bool,
    pub binds_pointers: bool,
    /// By instruction number. `touched` lists those that are not empty.
    pub hits: Vec<Hit>,
    pub touched: Vec<usize>,
    pub compared: Vec<Compared>,
    pub wishes: Vec<Wish>,
    /// Instructions that leave their object on every input, which is then taken to be misjudged.
    pub lenient: FxHashSet<usize>,
    /// How many bytes the input's [`Overwrite`](super::Overwrite) covers behind each pointer.
    pub reaches: Vec<(Via, usize)>,
    pub(super) counts: Vec<u8>,
    /// By instruction, whether a difference may vanish in it.
    pub is_probed: Vec<bool>,
    /// By pure callee, the arguments that it has had in this trial, each with its number.
    pub(super) questions: FxHashMap<u32, FxHashMap<[u64; 2], u16>>,
    pub(super) machine: &'a mut Machine,
    pub(super) callees: FxHashMap<(Side, u32), Rc<Callee<'a>>>,
    /// The original's addresses of the variables and functions that the code names.
    pub(super) named: FxHashSet<u32>,

    // The rest belongs to one run.
    pub(super) side: Side,
    pub(super) junk: u8,
    pub(super) trace: Trace,
    pub(super) frames: Vec<Frame<'a>>,
    pub(super) tags: [Tag; Reg::COUNT],
    pub(super) setters: [u32; Reg::COUNT],
    /// Registers whose value is an input that nothing has read yet, and their keys.
    pub(super) unread: Regs,
    pub(super) keys: [Key; Reg::COUNT],
    /// Registers that hold nothing that the code may rely on.
    pub(super) stale: Regs,
    pub(super) memory: Memory,
    pub(super) tables: super::tables::Tables,
    pub(super) stack: Stack,
    /// The number of the current instruction.
    pub(super) number: usize,
    pub(super) last_compared: Origin,
    pub(super) last_divisor: i32,
    /// If the last product overflowed and its high half is unread: whether it was of two inputs.
    pub(super) lost_half: Option<bool>,
    /// How often the last comparison of an input had been made before.
    pub(super) turns: u8,
    pub(super) bank: super::bank::Bank,
    /// The tag of the register that the last jump went through.
    pub(super) jumped: Tag,
}

impl<'a> Trial<'a> {
    pub fn new(
        pair: &'a Pair<'a>,
        functions: [Found<'a>; 2],
        types: &'a Types,
        rules: &'a Rules,
        machine: &'a mut Machine,
    ) -> Self {
        let decoded = functions.map(|it| pair.decode(it));
        let narrow = decoded.iter().flat_map(|it| &it.frame.narrow);
        let narrow = narrow
            .map(|(reg, size, is_signed)| (*reg, Range::of_integer((*size).into(), *is_signed)));
        let names = Names::new(
            pair,
            types,
            rules,
            &functions[1].piece.name,
            narrow.collect(),
        );
        let mut trial = Self {
            pair,
            source: Source::new(names, pair.cpu.convention.register_size > 4),
            codes: vec![],
            partners: vec![],
            followed: FxHashSet::default(),
            limit: FIRST_LIMIT,
            sorts_operands: false,
            is_watchful: false,
            most_events: usize::MAX,
            has_loose_pointer: false,
            binds_pointers: false,
            hits: vec![],
            touched: vec![],
            compared: vec![],
            wishes: vec![],
            lenient: FxHashSet::default(),
            reaches: vec![],
            counts: vec![],
            is_probed: vec![],
            questions: FxHashMap::default(),
            machine,
            callees: FxHashMap::default(),
            named: FxHashSet::default(),
            side: 0,
            junk: 0,
            trace: Trace::default(),
            frames: vec![],
            tags: [Tag::default(); Reg::COUNT],
            setters: [0; Reg::COUNT],
            unread: Regs::NONE,
            keys: std::array::from_fn(|reg| Key::Register {
                reg: Reg(reg as u8),
                lane: 0,
            }),
            stale: Regs::NONE,
            memory: Memory::default(),
            tables: Default::default(),
            stack: Stack::new(),
            number: 0,
            last_compared: Origin::NONE,
            last_divisor: 0,
            lost_half: None,
            turns: 0,
            bank: Default::default(),
            jumped: Tag::default(),
        };
        trial.add_both(functions, decoded);
        trial
    }

    /// Adds the original's and the rebuilt code of one function.
    fn add_both(&mut self, both: [Found<'a>; 2], mut decoded: [Function; 2]) -> [Rc<Code<'a>>; 2] {
        let (first, partners) = (
            self.hits.len(),
            crate::build::align(self.pair, &mut decoded),
        );
        if !partners.is_empty() {
            self.partners.resize(first, None);
            let moved = |it: Partner| Partner {
                number: first + it.number,
                ..it
            };
            (self.partners).extend(partners.into_iter().map(|it| it.map(moved)));
        }
        let [original, rebuilt] = decoded;
        [self.add(both[0], original), self.add(both[1], rebuilt)]
    }

    /// What an optimiser split off in both builds is lined up as the function itself is.
    pub(super) fn add_callee(&mut self, found: Found<'a>) -> Rc<Code<'a>> {
        let (pair, other) = (self.pair, 1 - found.side);
        let twin = (found.piece.twin)
            .and_then(|it| pair.code(other, it))
            .filter(|it| it.side == other && found.piece.is_clone());
        let Some(twin) = twin else {
            return self.add(found, pair.decode(found));
        };
        let both = [[found, twin], [twin, found]][found.side];
        self.add_both(both, both.map(|it| pair.decode(it)))[found.side].clone()
    }

    fn add(&mut self, found: Found<'a>, mut function: Function) -> Rc<Code<'a>> {
        let pair = self.pair;
        function.end_at(|callee| self.never_returns(found.side, callee));
        let pieces = function
            .ops
            .iter()
            .filter_map(|op| pair.find(found.side, op.anchor));
        self.named.extend(
            pieces
                .filter(|it| it.piece.twin.is_some())
                .map(|it| pair.common_in(it, it.piece.address)),
        );
        let first = self.hits.len();
        self.hits.resize(first + function.ops.len(), Hit::empty());
        self.counts.resize(self.hits.len(), 0);
        (self.is_probed).extend(function.ops.iter().map(|it| it.focus != Focus::None));
        let outline = &pair.images[found.side].outlines[&found.piece.address];
        self.codes
            .push_mut(Rc::new(Code {
                function,
                found,
                outline,
                first,
            }))
            .clone()
    }

    /// From now on, probes the instructions that use the result of the one with this number.
    pub fn probe_users(&mut self, number: usize) {
        if let Some(code) = self.codes.iter().rfind(|it| it.first <= number) {
            for user in code.function.users(number - code.first) {
                self.is_probed[code.first + user] = true;
            }
        }
    }

    pub fn follow(&mut self, callee: u32) -> bool {
        self.callees.clear();
        self.followed.insert(callee)
    }

    /// Whether the code names a variable that a file gives a value.
    pub fn has_first_values(&self) -> bool {
        let has_value = |address: &u32| {
            self.pair.home(*address).is_some_and(|it| {
                !it.0.piece.is_constant && it.0.piece.content == Some(Content::Data)
            })
        };
        self.named.iter().any(has_value)
    }

    /// Forgets the hits and comparisons of the last trial.
    pub fn begin(&mut self) {
        for number in self.touched.drain(..) {
            (self.hits[number], self.counts[number]) = (Hit::empty(), 0);
        }
        self.compared.clear();
        self.wishes.clear();
        self.questions.clear();
        self.has_loose_pointer = false;
        self.tables.indexed.clear();
    }
}
