//! The R3000A's load delay: the instruction after a load still sees the register's old value.
//!
//! A load writes its register at once, so that whoever stops the guest sees the result. The old
//! value is kept, and put back for as long as the next instruction runs.

use super::instruction::{self, Flow};
use crate::cpu::{Cpu, Late};
use crate::isa::Row;
use crate::isa::word::Word;
use crate::register::Register;

/// As [`instruction::run`], on a CPU whose rows may be late.
#[inline(always)]
pub fn run(cpu: &mut Cpu, row: &Row, word: Word) -> Flow {
    // Only these two fields can name a general register that is read.
    let is_named = |late: &Late| late.register == word.rs() || late.register == word.rt();
    let mut old = cpu.get(word.rt());
    let flow = match cpu.late.take().filter(is_named) {
        None => instruction::run(cpu, row, word),
        Some(late) => {
            // A second load to the register keeps the first from ever arriving.
            if late.register == word.rt() {
                old = late.old;
            }
            run_before_arrival(cpu, row, word, late)
        }
    };
    if row.is_late && word.rt() != 0 && cpu.fault.is_none() {
        let register = word.rt();
        cpu.late = Some(Late { register, old });
    }
    flow
}

#[inline(never)]
fn run_before_arrival(cpu: &mut Cpu, row: &Row, word: Word, Late { register, old }: Late) -> Flow {
    let (reads, writes) = row.syntax.registers(word);
    let is_written = writes.contains(Register::Gpr(register as u8));
    let merges = is_written && row.is_late && row.syntax.updates_a_register();
    if merges && word.rs() == register {
        // `lwl` and `lwr` merge into the value that is on its way, but their base is the old one.
        let spare = register % 31 + 1;
        let kept = std::mem::replace(&mut cpu.core.gpr[spare], old);
        let word = Word(word.0 & !(31 << 21) | (spare as u32) << 21);
        let flow = instruction::run(cpu, row, word);
        cpu.set(spare, kept);
        return flow;
    }
    let new = cpu.get(register);
    if !merges && reads.contains(Register::Gpr(register as u8)) {
        cpu.set(register, old);
    }
    let flow = instruction::run(cpu, row, word);
    if !is_written || cpu.fault.is_some() {
        cpu.set(register, new);
    }
    flow
}
