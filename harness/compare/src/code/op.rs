//! One instruction, sorted by what it does to addresses and what it shows about its operands.
//!
//! The machine says which registers and memory an instruction uses. The encodings here are the few
//! that every MIPS shares and that compilers form addresses with.

use bitflags::bitflags;

use super::{Reg, Regs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Other,
    Move,
    /// `lui`.
    Upper,
    AddImmediate,
    Add,
    Subtract,
    /// `slt` and its kin.
    Order,
    Divide,
    Load,
    Store,
    /// Acts on the caches or the system coprocessor, so its place among the calls matters.
    Ordered,
    Syscall,
    /// Uses a coprocessor's own memory.
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    Next,
    Branch {
        target: u32,
        always: bool,
        likely: bool,
    },
    /// With no target, through `rs`.
    Call(Option<u32>),
    /// Through `rs`.
    Jump,
}

bitflags! {
    /// What the use of a value says about its type.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Seen: u16 {
        const POINTER = 1;
        const FLOAT = 1 << 1;
        const DOUBLE = 1 << 2;
        /// All 64 bits of a register matter.
        const WIDE = 1 << 3;
        /// Arithmetic that is defined only for 32 bits.
        const WORD = 1 << 4;
        /// Compared with zero.
        const TESTED = 1 << 5;
        /// Its lowest bit is flipped, as `!` does to a `bool`.
        const FLIPPED = 1 << 6;
        /// An index or a count.
        const SMALL = 1 << 7;
        /// Takes part in a comparison.
        const COMPARED = 1 << 8;
        /// Cut to 32 bits, which optimised code does only to what may have more.
        const CUT = 1 << 9;
    }
}

/// Why a function stores to its own frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stored {
    /// For a callee, or to be reached through a pointer.
    #[default]
    Data,
    /// The function itself loads it again, so it may be a spilled register.
    Reloaded,
    /// A register that it must preserve.
    Saved,
}

/// How near an instruction is to what tells two similar builds apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Focus {
    None,
    /// It comes soon after a changed one.
    After,
    /// The other build has none like it.
    Changed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Op {
    pub reads: Regs,
    pub writes: Regs,
    pub word: u32,
    /// If it forms an address, one inside the object that is meant. Otherwise 0.
    pub anchor: u32,
    pub flow: Flow,
    pub shows: Seen,
    /// The first of `reads` and of `writes`, padded. A store's first source is its value.
    pub sources: [Reg; 3],
    pub results: [Reg; 2],
    pub class: Class,
    /// The bytes that a load or store moves, at most.
    pub size: u8,
    pub stored: Stored,
    /// Whether it may use any of the platform's implied registers.
    pub uses_bank: bool,
    /// Whether it loads an address from the GOT.
    pub is_got_load: bool,
    pub focus: Focus,
}

impl Op {
    /// `access` is a size, and whether it is written.
    pub fn new(
        word: u32,
        mut reads: Regs,
        writes: Regs,
        flow: Flow,
        access: Option<(u8, bool)>,
    ) -> Self {
        let mut op = Self {
            reads,
            writes: writes - Regs::one(Reg::ZERO),
            word,
            anchor: 0,
            flow,
            shows: Seen::empty(),
            sources: [Reg::ZERO; 3],
            results: [Reg::NONE; 2],
            class: Class::Other,
            size: access.map_or(0, |it| it.0),
            stored: Stored::Data,
            uses_bank: false,
            is_got_load: false,
            focus: Focus::None,
        };
        op.class = match access {
            Some((_, true)) => Class::Store,
            Some((_, false)) => Class::Load,
            None => op.classify(),
        };
        // An unaligned load comes as a pair, which keeps nothing of the register between them.
        if op.class == Class::Load && op.rt() != op.rs() && op.is_unaligned() {
            reads -= op.writes;
        }
        op.reads = reads - Regs::one(Reg::ZERO);
        let mut sources = op.reads;
        if op.class == Class::Store && op.rt() != op.rs()
            || sources.meets(Regs::FLOATS | Regs::VU0) && op.size > 0
        {
            sources -= Regs::one(op.rs());
        }
        // Floats first, since an indexed store has its index too.
        let sources = (sources - Regs::GENERAL)
            .iter()
            .chain((sources & Regs::GENERAL).iter());
        op.sources
            .iter_mut()
            .zip(sources)
            .for_each(|(slot, reg)| *slot = reg);
        op.results
            .iter_mut()
            .zip(op.writes.iter())
            .for_each(|(slot, reg)| *slot = reg);
        op.shows = op.evidence();
        op
    }

    #[inline]
    pub fn opcode(&self) -> u32 {
        self.word >> 26
    }

    /// Which of the instructions with opcode 0 this is.
    pub fn special(&self) -> Option<u32> {
        (self.opcode() == 0).then_some(self.word & 63)
    }

    #[inline]
    pub fn rs(&self) -> Reg {
        Reg((self.word >> 21 & 31) as u8)
    }

    #[inline]
    pub fn rt(&self) -> Reg {
        Reg((self.word >> 16 & 31) as u8)
    }

    #[inline]
    pub fn immediate(&self) -> u32 {
        self.word as i16 as u32
    }

    /// `lwl`, `sdr` and the like.
    #[inline]
    pub fn is_unaligned(&self) -> bool {
        matches!(
            self.opcode(),
            0x1a | 0x1b | 0x22 | 0x26 | 0x2a | 0x2c..=0x2e
        )
    }

    /// A load or store whose address is `rs + rt`.
    #[inline]
    pub fn is_indexed(&self) -> bool {
        self.opcode() == 0x13
    }

    /// Whether a load extends the sign.
    pub fn is_signed(&self) -> bool {
        matches!(self.opcode(), 0x20 | 0x21)
    }

    /// Whether it sets all 128 bits of a general register: `lq`, `qmfc2`, or a multimedia instruction.
    #[inline]
    pub fn is_quad(&self) -> bool {
        let is_parallel =
            self.opcode() == 0x1c && matches!(self.word & 63, 8 | 9 | 0x28 | 0x29 | 0x30..);
        is_parallel || self.size == 16 || self.word >> 21 == 0x241
    }

    /// `break 7`, which compilers put where a divisor is zero, or its twin for an overflow.
    pub fn is_division_trap(&self) -> bool {
        matches!(self.word, 0x0007_000d | 0x01cd | 0x0006_000d | 0x018d)
            || self.word & 0xfc00_ffff == 0x01f4
    }

    /// The word with its operands exchanged, and those operands, if it is a float sum or product.
    pub fn commuted(&self) -> Option<(u32, [Reg; 2])> {
        let (s, t) = (self.word >> 11 & 31, self.word >> 16 & 31);
        let bank = match (self.opcode(), self.rs().0, self.word & 63) {
            (0x11, 16, 0 | 2 | 0x18 | 0x1a | 0x1c..=0x1f) => 32,
            (0x12, 16.., 0x28..=0x2a | 0x2d) => 64,
            (0x12, 16.., _) if matches!(self.word & 0x7ff, 0x2bc..=0x2be | 0x2fd) => 64,
            _ => return None,
        };
        Some((
            self.word & !(0x3ff << 11) | t << 11 | s << 16,
            [s, t].map(|n| Reg(bank + n as u8)),
        ))
    }

    /// Whether it multiplies two signed words.
    pub fn is_product(&self) -> bool {
        matches!(
            (self.opcode(), self.word & 63),
            (0, 0x18) | (0x1c, 2 | 0x18)
        )
    }

    /// Whether it is a sum, product or shift whose result for these values passes 32 signed bits.
    pub fn overflows(&self, rs: i32, rt: i32) -> bool {
        match (self.opcode(), self.word & 63) {
            (0x09, _) => rs.checked_add(self.immediate() as i32).is_none(),
            (0, 0x21) => rs.checked_add(rt).is_none(),
            (0, 0x23) => rs.checked_sub(rt).is_none(),
            _ if self.is_product() => rs.checked_mul(rt).is_none(),
            (0, 0) => i32::try_from(i64::from(rt) << (self.word >> 6 & 31)).is_err(),
            _ => false,
        }
    }

    /// The bits that a shift to the right drops.
    pub fn dropped_bits(&self) -> Option<u32> {
        matches!(self.special(), Some(2 | 3))
            .then_some(self.word >> 6 & 31)
            .filter(|it| *it > 0)
    }

    fn classify(&self) -> Class {
        let has_zero = self.rs() == Reg::ZERO || self.rt() == Reg::ZERO;
        match (self.opcode(), self.word & 63) {
            (0, 0x20 | 0x21 | 0x25 | 0x2c | 0x2d) if has_zero => Class::Move,
            (0, 0x20 | 0x21 | 0x2c | 0x2d) if self.rs() != self.rt() => Class::Add,
            (0, 0x22 | 0x23 | 0x2e | 0x2f) => Class::Subtract,
            (0, 0x2a | 0x2b) | (0x0a | 0x0b, _) => Class::Order,
            (0 | 0x1c, 0x1a | 0x1b) | (0, 0x1e | 0x1f) => Class::Divide,
            (0, 0x0c) => Class::Syscall,
            (0, 0x0f) | (0x2f, _) => Class::Ordered,
            (0x10, _) if matches!(self.rs().0, 4 | 16) => Class::Ordered,
            (0x08 | 0x09 | 0x18 | 0x19, _) => Class::AddImmediate,
            (0x0f, _) => Class::Upper,
            // `mfc1`, `mtc1` and `mov.s`.
            (0x11, function) if matches!((self.rs().0, function), (0 | 4, _) | (16, 6)) => {
                Class::Move
            }
            // CodeWarrior moves registers with `paddub`, and others with `por`.
            (0x1c, _) if has_zero && matches!(self.word & 0x7ff, 0x628 | 0x4a9) => Class::Move,
            _ => Class::Other,
        }
    }

    fn evidence(&self) -> Seen {
        let shift = self.word >> 6 & 31;
        let is_move = self.class == Class::Move;
        match (self.opcode(), self.special()) {
            (0x11, _) if self.rs().0 == 17 => Seen::DOUBLE,
            (0x11, _) if matches!(self.rs().0, 4 | 16) => Seen::FLOAT,
            _ if is_move => Seen::empty(),
            (_, Some(0)) if shift == 0 => Seen::CUT,
            // `dsll32` by 0 also clears the top of a 32-bit value.
            (_, Some(0x3c)) if shift == 0 => Seen::empty(),
            (0x18 | 0x19, _) | (_, Some(0x14..=0x17 | 0x1c..=0x1f | 0x2c..=0x2f | 0x38..)) => {
                Seen::WIDE
            }
            (0x08 | 0x09, _) | (_, Some(2 | 3 | 0x18..=0x1b | 0x20..=0x23)) => Seen::WORD,
            (0x0e, _) if self.immediate() == 1 => Seen::FLIPPED,
            _ => Seen::empty(),
        }
    }
}
