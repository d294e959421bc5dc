//! The instructions by which compilers make a stack frame. They come before the general rows, and
//! fault when sp passes the stack's floor. Code that moves to a stack of its own does not add to sp.

use crate::cpu::{Cpu, SP};
use crate::fault::FaultKind;
use crate::isa::Native::Frame;
use crate::isa::word::primary;
use crate::isa::{Row, native, row};

const IMMEDIATE: u32 = (SP as u32) << 21 | (SP as u32) << 16;
const REGISTER: u32 = (SP as u32) << 21 | (SP as u32) << 11;

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    fn narrow(cpu: &mut Cpu, by: u64) {
        move_to(cpu, cpu.get(SP).wrapping_add(by) as i32 as u64);
    }
    vec![
        native(Frame, "addiu >sp, sp, imm", primary(0x09) | IMMEDIATE, |c, w| narrow(c, w.signed())),
        row("addu >sp, sp, rt", 0x21 | REGISTER, |c, w| narrow(c, c.get(w.rt()))),
        row("subu >sp, sp, rt", 0x23 | REGISTER, |c, w| narrow(c, c.get(w.rt()).wrapping_neg())),
    ]
}

#[rustfmt::skip]
pub fn wide_rows() -> Vec<Row> {
    vec![
        native(Frame, "daddiu >sp, sp, imm", primary(0x19) | IMMEDIATE, |c, w| move_to(c, c.get(SP).wrapping_add(w.signed()))),
        row("daddu >sp, sp, rt", 0x2d | REGISTER, |c, w| move_to(c, c.get(SP).wrapping_add(c.get(w.rt())))),
        row("dsubu >sp, sp, rt", 0x2f | REGISTER, |c, w| move_to(c, c.get(SP).wrapping_sub(c.get(w.rt())))),
    ]
}

fn move_to(cpu: &mut Cpu, new: u64) {
    let (old, floor) = (cpu.get32(SP), cpu.stack_floor);
    let growth = old.wrapping_sub(new as u32) as i32;
    if floor != 0 && growth > 0 && old.wrapping_sub(floor) < growth as u32 {
        cpu.raise(FaultKind::StackOverflow { floor });
    } else {
        cpu.set(SP, new);
    }
}
