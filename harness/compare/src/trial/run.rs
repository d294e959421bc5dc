//! The loop that takes one side through a function.

use std::rc::Rc;

use bitflags::bitflags;
use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_machine::{Executed, Machine};
use shakedown_program::object::Content;

use super::calls::Callee;
use super::comparisons::Compared;
use super::input::{Key, Origin};
use super::memory::Memory;
use super::names::Names;
use super::stack::{ENTRY, Stack};
use super::tag::{Is, Tag};
use super::{End, Source, Trace};
use crate::build::{Found, Pair, Side};
use crate::code::{Flow, Function, Outline, Reg, Regs};
use crate::project::{Range, Rules};
use crate::types::Types;

/// Where the function returns to.
const CALLER: u32 = 0x6d5f_fff0;
const FIRST_LIMIT: u64 = 6000;

bitflags! {
    /// What an instruction did in a trial. The search keeps inputs that add to these.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Hit: u16 {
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
    /// Callees that run rather than being stubs, by the original's address.
    pub followed: FxHashSet<u32>,
    /// The instructions that the original may take.
    pub limit: u64,
    /// Whether both sides put the operands of float sums and products in one order.
    pub sorts_operands: bool,
    pub watches_overflow: bool,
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
    pub(super) counts: Vec<u8>,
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
            followed: FxHashSet::default(),
            limit: FIRST_LIMIT,
            sorts_operands: false,
            watches_overflow: false,
            has_loose_pointer: false,
            binds_pointers: false,
            hits: vec![],
            touched: vec![],
            compared: vec![],
            wishes: vec![],
            lenient: FxHashSet::default(),
            counts: vec![],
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
            jumped: Tag::default(),
        };
        functions
            .into_iter()
            .zip(decoded)
            .for_each(|(found, function)| _ = trial.add(found, function));
        trial
    }

    pub(super) fn add(&mut self, found: Found<'a>, mut function: Function) -> Rc<Code<'a>> {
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

    /// The code that has the instruction with this number.
    pub fn code_of(&self, number: usize) -> &Code<'a> {
        &self.codes[self.codes.partition_point(|it| it.first <= number) - 1]
    }

    /// Forgets the hits and comparisons of the last trial.
    pub fn begin(&mut self) {
        for number in self.touched.drain(..) {
            (self.hits[number], self.counts[number]) = (Hit::empty(), 0);
        }
        self.compared.clear();
        self.wishes.clear();
        self.has_loose_pointer = false;
        self.tables.indexed.clear();
    }

    /// Runs one side on the source's input, for at most `limit` steps.
    pub fn run(&mut self, side: Side, junk: u8, limit: u64, trace: &mut Trace) {
        std::mem::swap(&mut self.trace, trace);
        (self.side, self.junk) = (side, junk);
        self.enter();
        let Err(end) = self.go(limit);
        self.trace.end = end;
        self.trace.results = self.trace.registers.len();
        let convention = &self.pair.cpu.convention;
        let changed = self
            .codes
            .iter()
            .fold(Regs::NONE, |all, it| all | it.outline.writes);
        self.record(
            convention.results | (convention.preserved | Regs::one(Reg::SP) | Regs::VU0) & changed,
        );
        std::mem::swap(&mut self.trace, trace);
    }

    fn enter(&mut self) {
        let (code, convention) = (self.codes[self.side].clone(), &self.pair.cpu.convention);
        self.trace.clear();
        self.memory.clear();
        self.stack.clear();
        self.machine.reset();
        self.tags = [Tag::default(); Reg::COUNT];
        self.setters = [0; Reg::COUNT];
        self.last_compared = Origin::NONE;
        // Hand-written code may take a value in any register.
        let taken =
            (self.codes[0].outline.reads & self.codes[1].outline.reads) - convention.results;
        self.unread =
            (convention.arguments | Regs::VU0 | taken) - Regs::one(Reg::FLAGS) - convention.fixed;
        self.stale = convention.scratch - self.unread;
        for reg in self.unread.iter() {
            self.keys[reg.index()] = Key::Register { reg, lane: 0 };
        }
        let used = self.codes.iter().fold(Regs::NONE, |all, it| {
            all | it.outline.reads | it.outline.writes
        });
        for reg in
            ((used & (Regs::GENERAL | Regs::FLOATS) | convention.preserved) - self.unread).iter()
        {
            self.set(reg, self.junk_for(self.junk, reg).into(), Tag::default());
        }
        let gp = self.pair.images[code.found.side].gp;
        for (reg, value) in [
            (Reg::GP, gp),
            (Reg::RA, CALLER),
            (Reg::T9, code.function.address),
            (Reg::SP, ENTRY),
        ] {
            self.set(reg, (value as i32 as u64).into(), Tag::default());
        }
        self.tags[Reg::SP.index()] = Tag {
            is: Is::BASE,
            ..Tag::pointer(ENTRY)
        };
        self.frames.clear();
        self.frames.push(Frame {
            code,
            top: ENTRY,
            base: ENTRY,
            resume: CALLER,
        });
    }

    /// What a register holds on entry if that is no input.
    pub(super) fn junk_for(&self, junk: u8, reg: Reg) -> u64 {
        let own = if self.pair.cpu.convention.preserved.has(reg) {
            u32::from(reg.0) << 4
        } else {
            0
        };
        (u32::from_ne_bytes([junk; 4]) ^ own) as i32 as u64
    }

    #[inline]
    pub(super) fn hit(&mut self, number: usize, hit: Hit) {
        if self.hits[number].is_empty() {
            self.touched.push(number);
        }
        self.hits[number] |= hit;
    }

    fn go(&mut self, limit: u64) -> Result<std::convert::Infallible, End> {
        let mut index = 0;
        loop {
            let code = self.frames[self.frames.len() - 1].code.clone();
            let function = &code.function;
            // A branch that waits for its delay slot: its target and its index.
            let mut waiting: Option<(u32, usize)> = None;
            let (target, from) = loop {
                let Some(op) = function.ops.get(index) else {
                    // Nothing follows a call that never returns.
                    if index >= 2
                        && function
                            .ops
                            .get(index - 2)
                            .is_some_and(|it| matches!(it.flow, Flow::Call(_)))
                    {
                        return Err(End::Stopped);
                    }
                    break (function.pc(index), None);
                };
                self.trace.steps += 1;
                if self.trace.steps > limit {
                    return Err(End::Endless(self.last_compared));
                }
                (self.number, self.trace.pc) = (code.first + index, function.pc(index));
                self.hit(self.number, Hit::RAN);
                let executed = if op.word == 0 && self.pair.cpu.has_load_delay() {
                    self.execute(op, 0)?
                } else if op.word == 0 {
                    Executed::Next
                } else {
                    self.step(op)?
                };
                let arrived = waiting.take();
                index += 1;
                match executed {
                    Executed::Next => (),
                    Executed::Branch(target) => waiting = Some((target, index - 1)),
                    Executed::NotTaken => (),
                    Executed::Annul => index += 1,
                }
                if let Flow::Branch { always: false, .. } = op.flow {
                    self.hits[self.number] |= if waiting.is_some() {
                        Hit::TAKEN
                    } else {
                        Hit::NOT_TAKEN
                    };
                }
                if let Some((target, from)) = arrived {
                    let branch = &function.ops[from];
                    index = match (function.index(target), branch.flow) {
                        (None, _) | (Some(0), Flow::Call(_)) => break (target, Some(from)),
                        (_, Flow::Jump) if branch.rs() == Reg::RA => break (target, Some(from)),
                        (Some(inside), _) if function.is_idle(from, inside) => {
                            return Err(End::Trap);
                        }
                        (Some(inside), _) => inside,
                    };
                }
            };
            index = self.leave(&code, target, from, limit)?;
        }
    }
}
