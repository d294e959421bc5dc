//! Registers as small numbers, and sets of them.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

use serde::{Deserialize, Serialize};
use shakedown_machine::Register;

/// What follows the general, float, vector and VU0 integer registers.
const OTHERS: [Register; 11] = [
    Register::Hi,
    Register::Lo,
    Register::Hi1,
    Register::Lo1,
    Register::Acc,
    Register::VuAcc,
    Register::Q,
    Register::Vi(20),
    Register::Vi(21),
    Register::Sa,
    Register::Fcr31,
];
const FIRST_OTHER: u8 = 112;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub(crate) struct Reg(pub u8);

impl Reg {
    pub const COUNT: usize = 128;
    pub const ZERO: Self = Self(0);
    pub const V0: Self = Self(2);
    pub const T9: Self = Self(25);
    pub const GP: Self = Self(28);
    pub const SP: Self = Self(29);
    pub const FP: Self = Self(30);
    pub const RA: Self = Self(31);
    pub const F0: Self = Self(32);
    /// Stands for every flag and control register.
    pub const FLAGS: Self = Self(FIRST_OTHER + OTHERS.len() as u8 - 1);
    /// Takes the results that an instruction does not have.
    pub const NONE: Self = Self(127);

    pub fn of(register: Register) -> Self {
        match register {
            Register::Gpr(n) => Self(n),
            Register::Fpr(n) => Self(32 + n),
            Register::Vf(n) => Self(64 + n),
            Register::Vi(n @ 0..16) => Self(96 + n),
            other => (OTHERS.iter().position(|it| *it == other))
                .map_or(Self::FLAGS, |index| Self(FIRST_OTHER + index as u8)),
        }
    }

    #[inline]
    pub fn register(self) -> Register {
        match self.0 {
            n @ 0..32 => Register::Gpr(n),
            n @ 32..64 => Register::Fpr(n - 32),
            n @ 64..96 => Register::Vf(n - 64),
            n @ 96..FIRST_OTHER => Register::Vi(n - 96),
            n => OTHERS[usize::from(n - FIRST_OTHER).min(OTHERS.len() - 1)],
        }
    }

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }

    pub fn is_general(self) -> bool {
        self.0 < 32
    }

    pub fn is_float(self) -> bool {
        Regs::FLOATS.has(self)
    }

    pub fn is_vector(self) -> bool {
        matches!(self.register(), Register::Vf(_) | Register::VuAcc)
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.register().fmt(f)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Regs(u128);

impl Regs {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(!0);
    pub const GENERAL: Self = Self(0xffff_fffe);
    pub const FLOATS: Self = Self(0xffff_ffff << 32);
    /// VU0's vectors and integers, but for the constant first of each. No convention covers them,
    /// and games keep values there from one function to the next.
    pub const VU0: Self = Self(0xfffe_ffff_fffe << 64);

    /// From a bit for each general register, and one for each float register.
    pub fn of_banks(general: u32, floats: u32) -> Self {
        Self(u128::from(floats) << 32 | u128::from(general))
    }

    #[inline]
    pub const fn one(reg: Reg) -> Self {
        Self(1 << (reg.0 % 128))
    }

    #[inline]
    pub fn has(self, reg: Reg) -> bool {
        self.meets(Self::one(reg))
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || {
            let lowest = (self.0 != 0).then(|| Reg(self.0.trailing_zeros() as u8))?;
            self.0 &= self.0 - 1;
            Some(lowest)
        })
    }
}

impl FromIterator<Reg> for Regs {
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> Self {
        regs.into_iter()
            .fold(Self::NONE, |set, reg| set | Self::one(reg))
    }
}

impl BitOr for Regs {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Regs {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Regs {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOrAssign for Regs {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl SubAssign for Regs {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
