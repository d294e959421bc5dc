//! COP0, as far as code outside the kernel uses it.

use bytemuck::{Pod, Zeroable};

use crate::cpu::Cpu;
use crate::fault::FaultKind::Unsupported;
use crate::isa::word::{Word, primary};
use crate::isa::{Row, row};

pub const COP0: u32 = primary(0x10);
pub const MTC0: u32 = COP0 | 4 << 21;
pub const STATUS: usize = 12;
pub const PROCESSOR_ID: usize = 15;
const COUNT: usize = 9;
/// Random, Count and Cause change by themselves.
const MOVING: u32 = 1 << 1 | 1 << COUNT | 1 << 13;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Cop0 {
    pub registers: [u32; 32],
    /// A bit for each register whose value we know.
    known: u32,
}

impl Cop0 {
    pub fn write(&mut self, register: usize, value: u32) {
        self.registers[register] = value;
        self.known |= 1 << register & !MOVING;
    }

    pub fn known(&self, register: usize) -> Option<u32> {
        (self.known >> register & 1 == 1).then_some(self.registers[register])
    }

    /// `mfc0`.
    pub fn read(self, cpu: &mut Cpu, w: Word) {
        match self.known(w.fs()) {
            Some(value) => cpu.set32(w.rt(), value),
            None if w.fs() == COUNT => cpu.raise(Unsupported("a read of the cycle counter")),
            None => cpu.raise(Unsupported("a read of the kernel's COP0 state")),
        }
    }
}

/// Instructions that only a kernel runs, by name and function.
pub fn for_kernels(names: &[(&'static str, u32)]) -> Vec<Row> {
    let refuse = |c: &mut Cpu, _| c.raise(Unsupported("a kernel's TLB or exception instruction"));
    let row =
        |&(name, function): &(&'static str, u32)| row(name, COP0 | 1 << 25 | function, refuse);
    names.iter().map(row).collect()
}

/// Those of MIPS III.
pub fn tlb_rows() -> Vec<Row> {
    for_kernels(&[
        ("tlbr", 0x01),
        ("tlbwi", 0x02),
        ("tlbwr", 0x06),
        ("tlbp", 0x08),
        ("eret", 0x18),
    ])
}
