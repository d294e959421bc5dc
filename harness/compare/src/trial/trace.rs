//! Everything that one side did in one trial.

use std::fmt;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::accesses::Access;
use super::input::{HEAP, Key, Origin};
use crate::code::{Reg, Regs, Stored};
use crate::types::TypeId;

/// How a run ended. Some ends name the input to blame.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum End {
    #[default]
    Returned,
    /// At a callee that never returns, or after as many calls as a trial may make.
    Stopped,
    /// By an instruction or an empty loop that is there to stop the program.
    Trap,
    Null(Origin),
    DividedByZero(Origin),
    /// An input was used as a pointer, and is none.
    Wild(Origin),
    /// An input was subtracted from or ordered against this address, and points elsewhere.
    Unrelated(Origin, u32),
    /// An index led far from its array, or into the saved registers.
    Far(Origin),
    Misaligned(Origin),
    Endless(Origin),
    /// The machine cannot go on, for this reason.
    Unsupported(String),
}

impl End {
    /// Whether the run went as C allows, so that all of its effects count.
    pub fn is_valid(&self) -> bool {
        matches!(self, Self::Returned | Self::Stopped | Self::Trap)
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Returned => "returns",
            Self::Stopped => "stops in a callee",
            Self::Trap => "traps or halts",
            Self::Null(_) => "uses a null pointer",
            Self::DividedByZero(_) => "divides by zero",
            Self::Wild(_) | Self::Unrelated(..) => "uses a number as a pointer",
            Self::Far(_) => "goes far outside an array",
            Self::Misaligned(_) => "uses a misaligned address",
            Self::Endless(_) => "does not end",
            Self::Unsupported(why) => return write!(f, "stops at {why}"),
        })
    }
}

/// A register at a call or at the end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Datum {
    pub reg: Reg,
    pub bits: u128,
    /// The input that it still holds, if nothing has read it and so it has no bits yet.
    pub unread: Option<Key>,
    pub is_quad: bool,
    /// As in its tag, so 0 unless it is a pointer.
    pub anchor: u32,
    /// The instruction that set it, or 0.
    pub pc: u32,
}

/// The change to one aligned word between two calls.
#[derive(Clone, Copy, Debug)]
pub(super) struct Write {
    pub address: u32,
    pub epoch: u16,
    pub bytes: [u8; 4],
    pub mask: u8,
    /// What it held before, in the bytes of `known`.
    pub before: [u8; 4],
    pub known: u8,
    /// The size of the last store, and for each byte the instruction that stored it.
    pub size: u8,
    pub pcs: [u32; 4],
    /// Whether it is an input as it was read, or a constant.
    pub is_copy: bool,
    /// As in its tag, so 0 unless it is a pointer.
    pub anchor: u32,
}

/// How a callee can reach an object on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Via {
    Register(Reg),
    /// The arguments that did not fit in registers.
    Arguments,
    /// A pointer at this offset in those arguments.
    Argument(u16),
    /// A pointer at this offset in the object that a register points to.
    Inner(Reg, u16),
    /// The nth pointer that was stored outside the stack, in the order of their places.
    Stored(u8),
}

impl fmt::Display for Via {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Register(reg) => reg.fmt(f),
            Self::Arguments => f.write_str("sp"),
            Self::Argument(offset) => write!(f, "sp->{offset:#x}"),
            Self::Inner(reg, offset) => write!(f, "{reg}->{offset:#x}"),
            Self::Stored(_) => f.write_str("(a stored pointer)"),
        }
    }
}

/// Who last wrote some bytes of the stack.
#[derive(Clone, Copy, Debug)]
pub(super) struct Store {
    pub pc: u32,
    pub purpose: Stored,
    /// As in its tag, so 0 unless it is a pointer.
    pub anchor: u32,
    /// If a stub wrote them: the key of its first word, and the address of that.
    pub filled: Option<(Key, u32)>,
    /// If it went through `sp`, how many events came before it.
    pub through_sp: Option<u32>,
    /// Whether the function has loaded them, or shown them to a callee as part of an object.
    pub is_used: bool,
    /// The first event at which a callee was shown them.
    pub shown_at: usize,
}

/// The stack from a pointer on, at the time of a call.
#[derive(Clone, Debug)]
pub(super) struct View {
    pub via: Via,
    pub address: u32,
    /// Into [`Trace::viewed`].
    pub bytes: Range<usize>,
    /// The distance to the next local whose address is taken.
    pub first: usize,
    /// How many more bytes were recorded after these.
    pub beyond: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// The original's address for it.
    pub callee: u32,
    /// The address at which this side called it.
    pub target: u32,
    /// The type of the pointer through which it was made.
    pub(super) pointer: Option<TypeId>,
    pub(super) explicit: Regs,
    pub(super) is_plain: bool,
    /// Whether the callee may write anything that it can reach.
    pub(super) may_write: bool,
    pub(super) registers: Range<usize>,
    pub(super) views: Range<usize>,
}

impl Call {
    /// Whether its callee is an input, and no function of either build.
    pub fn is_indirect(&self) -> bool {
        HEAP.contains(&self.target)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum EventKind {
    Call(Call),
    Hardware {
        address: u32,
        size: u8,
        written: Option<u128>,
    },
    /// An instruction without its register fields, and the value of its operand.
    Ordered(u32, u32),
}

#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub kind: EventKind,
    pub pc: u32,
    /// The end in [`Trace::writes`] of what was written before it. Only a call has any.
    pub(super) writes: usize,
}

#[derive(Default)]
pub(crate) struct Trace {
    pub events: Vec<Event>,
    pub end: End,
    /// The last instruction.
    pub pc: u32,
    pub steps: u64,
    /// How many events came before an index first left its object, and the input to blame.
    pub stray: Option<(usize, Origin)>,
    /// Whether an input indexed something whose size is not known.
    pub is_vague: bool,
    /// Whether arithmetic on an input passed 32 signed bits, if the trial is watchful.
    pub overflows: u32,
    /// Whether it kept all 64 bits of a product of two inputs that needs them.
    pub has_wide_product: bool,
    /// Whether our own routine multiplied complex floats, in an order that the game's need not share.
    pub has_own_product: bool,
    /// Whether it made as many calls as a trial may.
    pub is_cut: bool,
    /// If the trial is watchful: its loads and stores, and variables with the steps of pointers into them.
    pub accesses: Vec<Access>,
    pub strides: FxHashSet<(u32, u32)>,
    /// By instruction, if the builds are alike: the sum of those of its results that depend on inputs.
    pub sums: Vec<Option<u32>>,
    /// By instruction, the first address that it accessed.
    pub(super) firsts: FxHashMap<usize, u32>,
    pub(super) writes: Vec<Write>,
    pub(super) registers: Vec<Datum>,
    /// Where in `registers` those at the end start.
    pub(super) results: usize,
    pub(super) views: Vec<View>,
    /// Bytes of the stack, each with its index in `stores`. Store 0 stands for none.
    pub(super) viewed: Vec<(u8, u32)>,
    pub(super) stores: Vec<Store>,
}

impl Trace {
    pub(super) fn clear(&mut self) {
        self.events.clear();
        self.accesses.clear();
        self.strides.clear();
        self.sums.clear();
        self.firsts.clear();
        self.writes.clear();
        self.registers.clear();
        self.views.clear();
        self.viewed.clear();
        self.stores.clear();
        self.stores.push(Store {
            pc: 0,
            purpose: Stored::Data,
            anchor: 0,
            filled: None,
            through_sp: None,
            shown_at: usize::MAX,
            is_used: true,
        });
        (self.stray, self.is_vague, self.steps, self.results) = (None, false, 0, 0);
        (self.overflows, self.has_wide_product) = (0, false);
        (self.has_own_product, self.is_cut) = (false, false);
    }

    /// Each write outside the stack: its address, its size, and whether it may be of a pointer.
    pub fn written(&self) -> impl Iterator<Item = (u32, u8, bool)> {
        self.writes
            .iter()
            .map(|it| (it.address, it.size, it.anchor != 0 || it.is_copy))
    }
}
