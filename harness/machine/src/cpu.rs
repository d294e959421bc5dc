//! The state that instructions work on.

use bytemuck::{Pod, bytes_of, cast};

use crate::fault::{Access, FaultKind};
use crate::isa::r5900::{Cop0, Fpu, Vu0};
use crate::isa::word::Word;
use crate::memory::Memory;
use crate::unicorn::{Core, SharedCore};

pub const V0: usize = 2;
pub const V1: usize = 3;
pub const A0: usize = 4;
pub const T9: usize = 25;
pub const GP: usize = 28;
pub const SP: usize = 29;
pub const RA: usize = 31;

pub struct Cpu {
    /// The registers that Unicorn has too, in Unicorn's own storage.
    pub core: SharedCore,
    /// Bits 64 to 127 of the general registers.
    pub upper: [u64; 32],
    pub fpr: [u32; 32],
    /// The funnel shift's amount, in bytes.
    pub sa: u32,
    pub fpu: Fpu,
    pub vu0: Vu0,
    pub cop0: Cop0,
    /// The float condition bits of MIPS32.
    pub conditions: [bool; 8],
    pub memory: Memory,
    /// Why the last instruction failed.
    pub fault: Option<FaultKind>,
}

/// A copy of every register.
pub struct Snapshot(General, u32, Fpu, Vu0, Cop0, [bool; 8]);

/// A copy of the registers that a calling convention speaks of.
pub struct General(Core, [u64; 32], [u32; 32]);

impl Cpu {
    pub fn new(core: SharedCore, memory: Memory) -> Self {
        Self {
            core,
            upper: [0; 32],
            fpr: [0; 32],
            sa: 0,
            fpu: Fpu::default(),
            vu0: Vu0::default(),
            cop0: Cop0::default(),
            conditions: [false; 8],
            memory,
            fault: None,
        }
    }

    pub fn general(&self) -> General {
        General(*self.core, self.upper, self.fpr)
    }

    pub fn restore_general(&mut self, saved: &General) {
        (*self.core, self.upper, self.fpr) = (saved.0, saved.1, saved.2);
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot(
            self.general(),
            self.sa,
            self.fpu.clone(),
            self.vu0.clone(),
            self.cop0.clone(),
            self.conditions,
        )
    }

    pub fn restore(&mut self, Snapshot(general, sa, fpu, vu0, cop0, conditions): &Snapshot) {
        self.restore_general(general);
        (self.sa, self.conditions) = (*sa, *conditions);
        (self.fpu, self.vu0, self.cop0) = (fpu.clone(), vu0.clone(), cop0.clone());
    }

    pub fn get(&self, register: usize) -> u64 {
        self.core.gpr[register]
    }

    pub fn get32(&self, register: usize) -> u32 {
        self.get(register) as u32
    }

    pub fn get128(&self, register: usize) -> u128 {
        cast([self.get(register), self.upper[register]])
    }

    /// Writes the low 64 bits and keeps the rest.
    pub fn set(&mut self, register: usize, value: u64) {
        if register != 0 {
            self.core.gpr[register] = value;
        }
    }

    pub fn set32(&mut self, register: usize, value: u32) {
        self.set(register, value as i32 as u64);
    }

    pub fn set128(&mut self, register: usize, value: u128) {
        if register != 0 {
            [self.core.gpr[register], self.upper[register]] = cast(value);
        }
    }

    /// The low word of a multiplier's HI above the low word of its LO.
    pub fn halves(&self, unit: usize) -> u64 {
        self.core.hi[unit] << 32 | u64::from(self.core.lo[unit] as u32)
    }

    pub fn set_halves(&mut self, unit: usize, value: u64) {
        self.core.hi[unit] = (value as i64 >> 32) as u64;
        self.core.lo[unit] = value as i32 as u64;
    }

    pub fn fpr_pair(&self, register: usize) -> u64 {
        cast([self.fpr[register & !1], self.fpr[register | 1]])
    }

    pub fn set_fpr_pair(&mut self, register: usize, bits: u64) {
        [self.fpr[register & !1], self.fpr[register | 1]] = cast(bits);
    }

    #[cold]
    pub fn raise(&mut self, kind: FaultKind) {
        self.fault = Some(kind);
    }

    /// The address of a load or store.
    pub fn address(&self, w: Word) -> u32 {
        self.get32(w.rs()).wrapping_add(w.signed() as u32)
    }

    /// Reads a value and hands it to `then`, unless the read faults.
    ///
    /// Here and in `store`, the rare way is a last call, so the usual way needs no stack frame.
    #[inline(always)]
    pub fn load<T: Pod>(&mut self, address: u32, then: impl FnOnce(&mut Self, T)) {
        match self.memory.plain_offset::<T>(address) {
            Some(offset) => then(self, self.memory.value_at(offset)),
            None => self.load_elsewhere(address, then),
        }
    }

    #[inline(never)]
    fn load_elsewhere<T: Pod>(&mut self, address: u32, then: impl FnOnce(&mut Self, T)) {
        match self
            .memory
            .locate_aligned(address, size_of::<T>(), Access::Read)
        {
            Ok(offset) => then(self, self.memory.value_at(offset)),
            Err(kind) => self.raise(kind),
        }
    }

    #[inline(always)]
    pub fn store<T: Pod>(&mut self, address: u32, value: T) {
        if !self.memory.store_plainly(address, value) {
            self.store_elsewhere(address, value);
        }
    }

    #[inline(never)]
    fn store_elsewhere<T: Pod>(&mut self, address: u32, value: T) {
        self.store_aligned(address, size_of::<T>(), bytes_of(&value));
    }

    /// Stores bytes that lie within one aligned doubleword.
    pub fn store_bytes(&mut self, address: u32, bytes: &[u8]) {
        self.store_aligned(address, 1, bytes);
    }

    #[inline(always)]
    fn store_aligned(&mut self, address: u32, alignment: usize, bytes: &[u8]) {
        match self
            .memory
            .locate_aligned(address, alignment, Access::Write)
        {
            Ok(offset) => self
                .memory
                .at_mut(offset..offset + bytes.len())
                .copy_from_slice(bytes),
            Err(kind) => self.raise(kind),
        }
    }
}
