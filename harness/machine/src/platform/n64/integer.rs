//! The integer instructions that the VR4300 has and the other consoles lack, or run otherwise.

use bytemuck::Pod;

use super::State;
use crate::cpu::Cpu;
use crate::isa::Native::{As, Same};
use crate::isa::word::{Word, primary};
use crate::isa::{Row, SCRATCH, native, row};
use crate::memory::in_order;
use crate::platform::common::access::load;
use crate::platform::common::integer::RD;

const LINKED_ADDRESS: usize = 17;

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    vec![
        // It shifts all 64 bits, so the upper word comes in from the left.
        native(As(|w| then_narrow(w.0 | 0x38)), "sra >rd, rt, sa", 0x03, |c, w| shift(c, w, w.sa())),
        native(As(shift_by_register), "srav >rd, rt, rs", 0x07, |c, w| shift(c, w, c.get32(w.rs()) & 31)),
        native(Same, "dmult rs, rt | >hi >lo", 0x1c, |c, w| signed(c, w, |s, t| ((s * t) >> 64, s * t))),
        native(Same, "dmultu rs, rt | >hi >lo", 0x1d, |c, w| unsigned(c, w, |s, t| ((s * t) >> 64, s * t))),
        // Dividing by zero does not trap: the dividend is left over.
        row("ddiv rs, rt | >hi >lo", 0x1e, |c, w| signed(c, w, |s, t| if t == 0 { (s, if s < 0 { 1 } else { -1 }) } else { (s % t, s / t) })),
        row("ddivu rs, rt | >hi >lo", 0x1f, |c, w| unsigned(c, w, |s, t| (s.checked_rem(t).unwrap_or(s), s.checked_div(t).unwrap_or(u128::MAX)))),
        row("ll >rt, imm(rs) | mem4", primary(0x30), load_linked::<i32>),
        row("lld >rt, imm(rs) | mem8", primary(0x34), load_linked::<i64>),
        row("sc +rt, imm(rs) | >mem4", primary(0x38), |c, w| store_if_linked(c, w, c.get32(w.rt()))),
        row("scd +rt, imm(rs) | >mem8", primary(0x3c), |c, w| store_if_linked(c, w, c.get(w.rt()))),
    ]
}

fn shift(cpu: &mut Cpu, w: Word, amount: u32) {
    cpu.set32(w.rd(), (cpu.get(w.rt()) >> amount) as u32);
}

/// A 64-bit instruction, and an `sll` that extends the sign of its low word.
fn then_narrow(word: u32) -> [u32; 3] {
    [word, word & RD | (word & RD) << 5, 0]
}

fn shift_by_register(w: Word) -> [u32; 3] {
    let amount = /* andi */ primary(0x0c) | w.0 & 31 << 21 | SCRATCH << 16 | 31;
    let [shift, narrow, _] = then_narrow(w.0 & !(31 << 21) | SCRATCH << 21 | 0x10);
    [amount, shift, narrow]
}

fn signed(cpu: &mut Cpu, w: Word, operation: impl Fn(i128, i128) -> (i128, i128)) {
    let [s, t] = [w.rs(), w.rt()].map(|at| i128::from(cpu.get(at) as i64));
    let (hi, lo) = operation(s, t);
    (cpu.core.hi[0], cpu.core.lo[0]) = (hi as u64, lo as u64);
}

fn unsigned(cpu: &mut Cpu, w: Word, operation: impl Fn(u128, u128) -> (u128, u128)) {
    let (hi, lo) = operation(cpu.get(w.rs()).into(), cpu.get(w.rt()).into());
    (cpu.core.hi[0], cpu.core.lo[0]) = (hi as u64, lo as u64);
}

fn load_linked<T: Pod + Into<i64>>(cpu: &mut Cpu, w: Word) {
    let physical = w.address(cpu) & 0x1fff_ffff;
    load::<T, true>(cpu, w);
    if cpu.fault.is_none() {
        let state = cpu.state_mut::<State>();
        state.cop0.write(LINKED_ADDRESS, physical >> 4);
        state.is_linked = 1;
    }
}

/// Only the return from an exception breaks the link.
fn store_if_linked<T: Pod>(cpu: &mut Cpu, w: Word, value: T) {
    let is_linked = cpu.state::<State>().is_linked;
    if is_linked == 1 {
        cpu.store(w.address(cpu), in_order(true, value));
    }
    if cpu.fault.is_none() {
        cpu.set(w.rt(), is_linked.into());
    }
}
