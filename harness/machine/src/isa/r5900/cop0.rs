//! COP0, as far as code outside the kernel uses it.

use crate::cpu::Cpu;
use crate::fault::FaultKind;
use crate::isa::word::{FS, IMMEDIATE, RT, Word, primary};
use crate::isa::{Row, row};

const COP0: u32 = primary(0x10);
const COUNT: usize = 9;
const STATUS: usize = 12;
const PROCESSOR_ID: usize = 15;
const INTERRUPTS_ENABLED: u32 = 1 << 16;
/// No cycles are modelled. Count advances by this at each read, so that waits on it end.
const COUNT_STRIDE: u32 = 1000;

#[derive(Clone)]
pub struct Cop0([u32; 32]);

impl Default for Cop0 {
    /// The state in which the kernel starts a game.
    fn default() -> Self {
        let mut registers = [0; 32];
        registers[STATUS] = 0x7003_0c11;
        registers[PROCESSOR_ID] = 0x2e20;
        Self(registers)
    }
}

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    // The debug and performance registers take a selector in the low bits.
    const SELECTED: u64 = RT | 0x3f;
    let kernel = |function: u32| row(COP0 | 1 << 25 | function, 0, |c, _| c.raise(FaultKind::Unsupported("a kernel's TLB or exception instruction")));
    vec![
        /* mfbpc */ row(COP0 | 24 << 11, SELECTED, |c, w| c.set(w.rt(), 0)),
        /* mfpc  */ row(COP0 | 25 << 11, SELECTED, |c, w| c.set(w.rt(), 0)),
        /* mtbpc */ row(COP0 | 4 << 21 | 24 << 11, SELECTED, |_, _| ()),
        /* mtpc  */ row(COP0 | 4 << 21 | 25 << 11, SELECTED, |_, _| ()),
        /* mfc0  */ row(COP0, RT | FS, read),
        /* mtc0  */ row(COP0 | 4 << 21, RT | FS, |c, w| c.cop0.0[w.fs()] = c.get32(w.rt())),
        /* bc0   */ row(COP0 | 8 << 21, 3 << 16 | IMMEDIATE, |c, _| c.raise(FaultKind::Unsupported("a wait for the DMA controller"))),
        /* tlbr  */ kernel(0x01),
        /* tlbwi */ kernel(0x02),
        /* tlbwr */ kernel(0x06),
        /* tlbp  */ kernel(0x08),
        /* eret  */ kernel(0x18),
        /* ei    */ row(COP0 | 1 << 25 | 0x38, 0, |c, _| c.cop0.0[STATUS] |= INTERRUPTS_ENABLED),
        /* di    */ row(COP0 | 1 << 25 | 0x39, 0, |c, _| c.cop0.0[STATUS] &= !INTERRUPTS_ENABLED),
    ]
}

fn read(cpu: &mut Cpu, w: Word) {
    if w.fs() == COUNT {
        cpu.cop0.0[COUNT] = cpu.cop0.0[COUNT].wrapping_add(COUNT_STRIDE);
    }
    cpu.set32(w.rt(), cpu.cop0.0[w.fs()]);
}
