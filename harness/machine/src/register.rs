//! The guest's registers by name.

use std::fmt;

use bytemuck::cast;

use crate::cpu::Cpu;

const GPR_NAMES: [&str; 32] = [
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6",
    "t7", "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp",
    "ra",
];

/// A register. Numbers count modulo 32, and a vector has x in its lowest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    /// Every register.
    pub fn all() -> impl Iterator<Item = Self> {
        let scalars = (0..32).map(Self::Gpr).chain((0..32).map(Self::Fpr));
        let numbered = scalars
            .chain((0..32).map(Self::Vf))
            .chain((0..32).map(Self::Vi));
        numbered.chain([
            Self::Hi,
            Self::Lo,
            Self::Hi1,
            Self::Lo1,
            Self::Sa,
            Self::Acc,
            Self::Fcr31,
            Self::VuAcc,
        ])
    }

    /// The value of each of [`all`](Self::all).
    pub(crate) fn values(cpu: &Cpu) -> Vec<u128> {
        let mut values = Vec::with_capacity(Self::all().size_hint().0);
        // Unlike `collect`, this compiles to a plain loop for each bank.
        Self::all().for_each(|register| values.push(register.get(cpu)));
        values
    }

    #[inline(always)]
    pub(crate) fn get(self, cpu: &Cpu) -> u128 {
        match self {
            Self::Gpr(n) => cpu.get128(index(n)),
            Self::Hi => cpu.core.hi[0].into(),
            Self::Lo => cpu.core.lo[0].into(),
            Self::Hi1 => cpu.core.hi[1].into(),
            Self::Lo1 => cpu.core.lo[1].into(),
            Self::Sa => cpu.sa.into(),
            Self::Fpr(n) => cpu.fpr[index(n)].into(),
            Self::Acc => cpu.fpu.acc.into(),
            Self::Fcr31 => cpu.fpu.control().into(),
            Self::Vf(n) => cast(cpu.vu0.vf[index(n)]),
            Self::Vi(n) => cpu.vu0.control(index(n)).into(),
            Self::VuAcc => cast(cpu.vu0.acc),
        }
    }

    #[inline]
    pub(crate) fn set(self, cpu: &mut Cpu, value: u128) {
        match self {
            Self::Gpr(n) => cpu.set128(index(n), value),
            Self::Hi => cpu.core.hi[0] = value as u64,
            Self::Lo => cpu.core.lo[0] = value as u64,
            Self::Hi1 => cpu.core.hi[1] = value as u64,
            Self::Lo1 => cpu.core.lo[1] = value as u64,
            Self::Sa => cpu.sa = value as u32 & 15,
            Self::Fpr(n) => cpu.fpr[index(n)] = value as u32,
            Self::Acc => (cpu.fpu.acc, cpu.fpu.acc_overflowed) = (value as u32, false),
            Self::Fcr31 => cpu.fpu.set_control(value as u32),
            Self::Vf(n) if index(n) == 0 => (),
            Self::Vf(n) => cpu.vu0.vf[index(n)] = cast(value),
            Self::Vi(n) => cpu.vu0.set_control(index(n), value as u32),
            Self::VuAcc => (cpu.vu0.acc, cpu.vu0.acc_overflowed) = (cast(value), 0),
        }
    }
}

fn index(number: u8) -> usize {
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
            Self::Q => f.write_str("q"),
            Self::Vi(n) => write!(f, "vi{n}"),
            other => f.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}
