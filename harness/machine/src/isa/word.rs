//! An instruction word and its fields.

use crate::cpu::Cpu;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word(pub u32);

impl Word {
    /// The five bits from `shift` up.
    pub fn field(self, shift: u32) -> usize {
        (self.0 >> shift & 31) as usize
    }

    pub fn rs(self) -> usize {
        self.field(21)
    }

    pub fn rt(self) -> usize {
        self.field(16)
    }

    pub fn rd(self) -> usize {
        self.field(11)
    }

    pub fn sa(self) -> u32 {
        self.field(6) as u32
    }

    pub fn ft(self) -> usize {
        self.field(16)
    }

    pub fn fs(self) -> usize {
        self.field(11)
    }

    pub fn fd(self) -> usize {
        self.field(6)
    }

    /// The immediate, sign-extended.
    pub fn signed(self) -> u64 {
        self.0 as i16 as u64
    }

    /// The immediate, zero-extended.
    pub fn unsigned(self) -> u64 {
        u64::from(self.0 as u16)
    }

    /// The address of a load or store.
    pub fn address(self, cpu: &Cpu) -> u32 {
        cpu.get32(self.rs()).wrapping_add(self.signed() as u32)
    }
}

/// The fixed bits of an instruction that its primary opcode identifies.
pub const fn primary(opcode: u32) -> u32 {
    opcode << 26
}

/// The fixed bits of an instruction that REGIMM selects through its rt field.
pub const fn regimm(selector: u32) -> u32 {
    primary(1) | selector << 16
}
