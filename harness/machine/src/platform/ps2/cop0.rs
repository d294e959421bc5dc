//! COP0, as far as code outside the kernel uses it.

use bytemuck::{Pod, Zeroable};

use super::{state, state_mut};
use crate::cpu::Cpu;
use crate::fault::FaultKind::Unsupported;
use crate::isa::word::{Word, primary};
use crate::isa::{Row, row};

const COP0: u32 = primary(0x10);
const COUNT: usize = 9;
const STATUS: usize = 12;
const PROCESSOR_ID: usize = 15;
const INTERRUPTS_ENABLED: u32 = 1 << 16;
/// Random, Count and Cause change by themselves.
const MOVING: u32 = 1 << 1 | 1 << COUNT | 1 << 13;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Cop0 {
    registers: [u32; 32],
    /// A bit for each register whose value we know.
    known: u32,
}

impl Cop0 {
    /// The state in which the kernel starts a game.
    pub fn start(&mut self) {
        self.write(STATUS, 0x7003_0c11);
        self.write(PROCESSOR_ID, 0x2e20);
    }

    fn write(&mut self, register: usize, value: u32) {
        self.registers[register] = value;
        self.known |= 1 << register & !MOVING;
    }
}

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    let kernel = |name, function: u32| row(name, COP0 | 1 << 25 | function, |c, _| c.raise(Unsupported("a kernel's TLB or exception instruction")));
    let mut rows = vec![
        row("mfbpc >rt | selector", COP0 | 24 << 11, |c, _| c.raise(Unsupported("a read of a debug register"))),
        row("mfpc >rt | selector", COP0 | 25 << 11, |c, _| c.raise(Unsupported("a read of a performance counter"))),
        row("mtbpc rt | selector", COP0 | 4 << 21 | 24 << 11, |_, _| ()),
        row("mtpc rt | selector", COP0 | 4 << 21 | 25 << 11, |_, _| ()),
        row("mfc0 >rt, cs", COP0, read),
        row("mtc0 rt, cs", COP0 | 4 << 21, |c, w| { let value = c.get32(w.rt()); state_mut(c).cop0.write(w.fs(), value) }),
        kernel("tlbr", 0x01),
        kernel("tlbwi", 0x02),
        kernel("tlbwr", 0x06),
        kernel("tlbp", 0x08),
        kernel("eret", 0x18),
        row("ei", COP0 | 1 << 25 | 0x38, |c, _| state_mut(c).cop0.registers[STATUS] |= INTERRUPTS_ENABLED),
        row("di", COP0 | 1 << 25 | 0x39, |c, _| state_mut(c).cop0.registers[STATUS] &= !INTERRUPTS_ENABLED),
    ];
    for (name, kind) in ["bc0f | imm", "bc0t | imm", "bc0fl | imm", "bc0tl | imm"].into_iter().zip(0..) {
        rows.push(row(name, COP0 | 8 << 21 | kind << 16, |c, _| c.raise(Unsupported("a wait for the DMA controller"))));
    }
    rows
}

fn read(cpu: &mut Cpu, w: Word) {
    let Cop0 { registers, known } = &state(cpu).cop0;
    match w.fs() {
        register if known >> register & 1 == 1 => cpu.set32(w.rt(), registers[register]),
        COUNT => cpu.raise(Unsupported("a read of the cycle counter")),
        _ => cpu.raise(Unsupported("a read of the kernel's COP0 state")),
    }
}
