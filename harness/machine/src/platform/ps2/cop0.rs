//! What the R5900 adds to COP0.

use super::{state, state_mut};
use crate::fault::FaultKind::Unsupported;
use crate::isa::{Row, row};
use crate::platform::common::cop0::{COP0, Cop0, PROCESSOR_ID, STATUS, tlb_rows};

const INTERRUPTS_ENABLED: u32 = 1 << 16;

/// The state in which the kernel starts a game.
pub fn start(cop0: &mut Cop0) {
    cop0.write(STATUS, 0x7003_0c11);
    cop0.write(PROCESSOR_ID, 0x2e20);
}

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    let mut rows = vec![
        row("mfbpc >rt | selector", COP0 | 24 << 11, |c, _| c.raise(Unsupported("a read of a debug register"))),
        row("mfpc >rt | selector", COP0 | 25 << 11, |c, _| c.raise(Unsupported("a read of a performance counter"))),
        row("mtbpc rt | selector", COP0 | 4 << 21 | 24 << 11, |_, _| ()),
        row("mtpc rt | selector", COP0 | 4 << 21 | 25 << 11, |_, _| ()),
        row("mfc0 >rt, cs", COP0, |c, w| state(c).cop0.read(c, w)),
        row("mtc0 rt, cs", COP0 | 4 << 21, |c, w| { let value = c.get32(w.rt()); state_mut(c).cop0.write(w.fs(), value) }),
        row("ei", COP0 | 1 << 25 | 0x38, |c, _| state_mut(c).cop0.registers[STATUS] |= INTERRUPTS_ENABLED),
        row("di", COP0 | 1 << 25 | 0x39, |c, _| state_mut(c).cop0.registers[STATUS] &= !INTERRUPTS_ENABLED),
    ];
    for (name, kind) in ["bc0f | imm", "bc0t | imm", "bc0fl | imm", "bc0tl | imm"].into_iter().zip(0..) {
        rows.push(row(name, COP0 | 8 << 21 | kind << 16, |c, _| c.raise(Unsupported("a wait for the DMA controller"))));
    }
    [rows, tlb_rows()].concat()
}
