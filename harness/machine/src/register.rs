//! The guest's registers by name.

use std::fmt;

const GPR_NAMES: [&str; 32] = [
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6",
    "t7", "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp",
    "ra",
];

/// A register. Numbers count modulo 32, and a vector has x in its lowest bits. One that a console
/// lacks reads as zero there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Register {
    /// A general register, all 128 bits.
    Gpr(u8),
    /// HI of the first multiplier.
    Hi,
    /// LO of the first multiplier.
    Lo,
    /// HI of the second multiplier.
    Hi1,
    /// LO of the second multiplier.
    Lo1,
    /// The funnel shift's amount, in bytes.
    Sa,
    /// A float register's bits.
    Fpr(u8),
    /// The FPU's accumulator.
    Acc,
    /// The FPU's flags.
    Fcr31,
    /// A VU0 vector.
    Vf(u8),
    /// A VU0 integer or control register, numbered as for `cfc2`.
    Vi(u8),
    /// VU0's accumulator.
    VuAcc,
    /// The thread pointer of MIPS32, which `rdhwr` reads.
    UserLocal,
    /// A register of the PS1's GTE: 32 of data, and then 32 of control. Setting one changes no other.
    Gte(u8),
}

impl Register {
    /// The system call number on the PS2, and the second half of an o32 result.
    pub const V1: Self = Self::Gpr(3);
    /// The stack pointer.
    pub const SP: Self = Self::Gpr(29);
    /// The return address, at which a hook resumes.
    pub const RA: Self = Self::Gpr(31);
    /// VU0's quotient.
    pub const Q: Self = Self::Vi(22);

    /// The register with a name such as `a0`, `$f12` or `vf1`.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|it| it.to_string() == name.trim_start_matches('$'))
    }

    /// Every register.
    pub fn all() -> impl Iterator<Item = Self> {
        let scalars = (0..32).map(Self::Gpr).chain((0..32).map(Self::Fpr));
        let numbered = scalars
            .chain((0..32).map(Self::Vf))
            .chain((0..32).map(Self::Vi))
            .chain((0..64).map(Self::Gte));
        numbered.chain([
            Self::Hi,
            Self::Lo,
            Self::Hi1,
            Self::Lo1,
            Self::Sa,
            Self::Acc,
            Self::Fcr31,
            Self::VuAcc,
            Self::UserLocal,
        ])
    }

    /// Whether it is one of the vector or geometry unit's, in which a function may leave its work.
    pub fn is_in_coprocessor(self) -> bool {
        matches!(self, Self::Vf(_) | Self::VuAcc | Self::Gte(_))
    }

    /// The register `count` further on in the same bank.
    pub(crate) fn plus(self, count: u8) -> Self {
        match self {
            Self::Gpr(n) => Self::Gpr(n + count),
            Self::Fpr(n) => Self::Fpr(n + count),
            Self::Vf(n) => Self::Vf(n + count),
            Self::Vi(n) => Self::Vi(n + count),
            other => other,
        }
    }

    fn bit(self) -> u128 {
        match self {
            Self::Gpr(n) => 1 << index(n) & !1,
            Self::Fpr(n) => 1 << (32 + index(n)),
            Self::Vf(n) => 1 << (64 + index(n)),
            Self::Hi => 1 << 96,
            Self::Lo => 1 << 97,
            Self::Gte(_) => 1 << 98,
            _ => 0,
        }
    }
}

/// A set of general, float and vector registers, HI and LO, and the GTE's as a whole. It never has the register `zero`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet(u128);

impl RegisterSet {
    /// Whether it has `register`.
    pub fn contains(self, register: Register) -> bool {
        self.0 & register.bit() != 0
    }

    /// Its members.
    pub fn iter(self) -> impl Iterator<Item = Register> {
        Register::all().filter(move |&register| self.contains(register))
    }

    /// A bit for each of its general registers.
    pub fn general(self) -> u32 {
        self.0 as u32
    }

    /// A bit for each of its float registers.
    pub fn floats(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub(crate) fn set(&mut self, register: Register, wanted: bool) {
        self.0 |= register.bit() * u128::from(wanted);
    }
}

pub(crate) fn index(number: u8) -> usize {
    usize::from(number % 32)
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Gpr(n) => f.write_str(GPR_NAMES[index(n)]),
            Self::Fpr(n) => write!(f, "f{n}"),
            Self::Vf(n) => write!(f, "vf{n}"),
            Self::Vi(16) => f.write_str("status"),
            Self::Vi(17) => f.write_str("mac"),
            Self::Vi(18) => f.write_str("clip"),
            Self::Gte(n) => write!(f, "gte{n}"),
            Self::Q => f.write_str("q"),
            Self::Vi(n) => write!(f, "vi{n}"),
            other => f.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}
