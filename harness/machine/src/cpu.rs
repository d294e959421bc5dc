//! The state that instructions work on.

use bytemuck::{Pod, bytes_of, bytes_of_mut, cast};

use crate::fault::FaultKind;
use crate::memory::Memory;
use crate::unicorn::{Core, Registers};

pub const V0: usize = 2;
pub const V1: usize = 3;
pub const A0: usize = 4;
pub const T9: usize = 25;
pub const GP: usize = 28;
pub const SP: usize = 29;
pub const RA: usize = 31;

/// Room for a platform's own registers, in whatever type it likes.
type Coprocessors = [u128; 64];

pub struct Cpu {
    /// The registers that Unicorn has too, in Unicorn's own storage.
    pub core: Registers,
    /// Bits 64 to 127 of the general registers.
    pub upper: [u64; 32],
    pub fpr: [u32; 32],
    coprocessors: Coprocessors,
    /// The running instruction.
    pub now: Moment,
    /// The load that has just run, if the next instruction does not see its result.
    pub late: Option<Late>,
    /// The stack must not grow past this address.
    pub stack_floor: u32,
    /// Whether misaligned accesses, overflows and early reads are faults, as they should be.
    pub strict: bool,
    pub memory: Memory,
    /// Why the last instruction failed.
    pub fault: Option<FaultKind>,
}

/// A general register, and the value that it still seems to have.
#[derive(Clone, Copy)]
pub struct Late {
    pub register: usize,
    pub old: u64,
}

/// An instruction's address, below a count of the instructions before it.
#[derive(Clone, Copy, Default, Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Moment(pub u64);

impl Moment {
    #[inline(always)]
    pub fn new(clock: u32, pc: u32) -> Self {
        Self(u64::from(clock) << 32 | u64::from(pc))
    }

    pub fn pc(self) -> u32 {
        self.0 as u32
    }

    pub fn clock(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// A copy of every register.
pub struct Snapshot(General, Coprocessors, Moment);

/// A copy of the registers that a calling convention speaks of.
pub struct General(Core, [u64; 32], [u32; 32]);

impl Cpu {
    pub fn new(core: Registers, memory: Memory) -> Self {
        Self {
            core,
            upper: [0; 32],
            fpr: [0; 32],
            coprocessors: [0; 64],
            now: Moment::default(),
            late: None,
            stack_floor: 0,
            strict: true,
            memory,
            fault: None,
        }
    }

    /// The platform's own registers. A `T` that comes first in their type can be had by itself.
    #[inline(always)]
    pub fn state<T: Pod>(&self) -> &T {
        bytemuck::from_bytes(&bytes_of(&self.coprocessors)[..size_of::<T>()])
    }

    #[inline(always)]
    pub fn state_mut<T: Pod>(&mut self) -> &mut T {
        bytemuck::from_bytes_mut(&mut bytes_of_mut(&mut self.coprocessors)[..size_of::<T>()])
    }

    pub fn general(&self) -> General {
        General(*self.core, self.upper, self.fpr)
    }

    pub fn restore_general(&mut self, saved: &General) {
        (*self.core, self.upper, self.fpr) = (saved.0, saved.1, saved.2);
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.general(), self.coprocessors, self.now)
    }

    pub fn restore(&mut self, Snapshot(general, coprocessors, now): &Snapshot) {
        self.restore_general(general);
        (self.coprocessors, self.now, self.late) = (*coprocessors, *now, None);
    }

    /// Lets `instructions` go by, as they do in a hook or between calls.
    pub fn wait(&mut self, instructions: u32) {
        self.late = None;
        self.now = Moment::new(self.now.clock().wrapping_add(instructions), self.now.pc());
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
        bytemuck::cast_ref::<_, [[u32; 2]; 16]>(&self.fpr)
            .get(register / 2)
            .map_or(0, |&pair| cast(pair))
    }

    pub fn set_fpr_pair(&mut self, register: usize, bits: u64) {
        bytemuck::cast_mut::<_, [[u32; 2]; 16]>(&mut self.fpr)[register / 2] = cast(bits);
    }

    #[cold]
    pub fn raise(&mut self, kind: FaultKind) {
        self.fault = Some(kind);
    }

    /// Reads a value and hands it to `then`, unless the read faults.
    ///
    /// Here and in `store`, the rare way is a last call, so the usual way needs no stack frame.
    #[inline(always)]
    pub fn load<T: Pod>(&mut self, address: u32, then: impl FnOnce(&mut Self, T)) {
        match self.memory.load_quickly(address) {
            Some(value) => then(self, value),
            None => self.load_slowly(address, then),
        }
    }

    #[inline(never)]
    fn load_slowly<T: Pod>(&mut self, address: u32, then: impl FnOnce(&mut Self, T)) {
        let mut value = T::zeroed();
        if self.load_bytes(address, size_of::<T>(), bytes_of_mut(&mut value)) {
            then(self, value);
        }
    }

    /// Loads bytes that lie within one aligned quadword, and gives whether it could.
    #[inline(never)]
    fn load_bytes(&mut self, address: u32, alignment: usize, bytes: &mut [u8]) -> bool {
        match self.memory.load(self.now.pc(), address, alignment, bytes) {
            Err(FaultKind::Misaligned { .. }) if !self.strict => (bytes.chunks_mut(1).zip(0..))
                .all(|(byte, by)| self.load_bytes(address.wrapping_add(by), 1, byte)),
            loaded => loaded.map_err(|kind| self.raise(kind)).is_ok(),
        }
    }

    #[inline(always)]
    pub fn store<T: Pod>(&mut self, address: u32, value: T) {
        if self
            .memory
            .store_quickly::<T>(address, bytes_of(&value))
            .is_none()
        {
            self.store_slowly(address, value);
        }
    }

    #[inline(never)]
    fn store_slowly<T: Pod>(&mut self, address: u32, value: T) {
        self.store_bytes(address, size_of::<T>(), bytes_of(&value));
    }

    /// Stores bytes that lie within one aligned doubleword.
    #[inline(always)]
    pub fn store_part(&mut self, address: u32, bytes: &[u8]) {
        if self.memory.store_quickly::<u8>(address, bytes).is_none() {
            self.store_bytes(address, 1, bytes);
        }
    }

    #[inline(never)]
    fn store_bytes(&mut self, address: u32, alignment: usize, bytes: &[u8]) {
        match self.memory.store(self.now.pc(), address, alignment, bytes) {
            Err(FaultKind::Misaligned { .. }) if !self.strict => {
                (bytes.chunks(1).zip(0..))
                    .for_each(|(byte, by)| self.store_bytes(address.wrapping_add(by), 1, byte));
            }
            stored => stored.unwrap_or_else(|kind| self.raise(kind)),
        }
    }
}
