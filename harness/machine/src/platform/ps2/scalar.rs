//! The R5900's own scalar instructions: quadword accesses, two multipliers and SA.

use super::{state, state_mut};
use crate::cpu::Cpu;
use crate::isa::Native::As;
use crate::isa::word::{Word, primary, regimm};
use crate::isa::{Row, native, row};
use crate::platform::common::integer::{RD, divide, divide_unsigned, multiply, multiply_unsigned};

/// The primary opcode of the multimedia instructions and the second multiplier.
pub const MMI: u32 = primary(0x1c);

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    vec![
        row("lq >rt, imm(rs) | mem16", primary(0x1e), |c, w| c.load(w.address(c) & !15, move |c, value| c.set128(w.rt(), value))),
        row("sq rt, imm(rs) | >mem16", primary(0x1f), |c, w| c.store(w.address(c) & !15, c.get128(w.rt()))),

        native(As(then_mflo), "mult >rd, rs, rt | >hi >lo", 0x18, |c, w| product(c, w, 0, 0, multiply)).alias("mult rs, rt"),
        native(As(then_mflo), "multu >rd, rs, rt | >hi >lo", 0x19, |c, w| product(c, w, 0, 0, multiply_unsigned)).alias("multu rs, rt"),
        row("madd >rd, rs, rt | +hi +lo", MMI, |c, w| product(c, w, 0, c.halves(0), multiply)).alias("madd rs, rt"),
        row("maddu >rd, rs, rt | +hi +lo", MMI | 0x01, |c, w| product(c, w, 0, c.halves(0), multiply_unsigned)).alias("maddu rs, rt"),
        row("mfhi1 >rd", MMI | 0x10, |c, w| c.set(w.rd(), c.core.hi[1])),
        row("mthi1 rs", MMI | 0x11, |c, w| c.core.hi[1] = c.get(w.rs())),
        row("mflo1 >rd", MMI | 0x12, |c, w| c.set(w.rd(), c.core.lo[1])),
        row("mtlo1 rs", MMI | 0x13, |c, w| c.core.lo[1] = c.get(w.rs())),
        row("mult1 >rd, rs, rt", MMI | 0x18, |c, w| product(c, w, 1, 0, multiply)).alias("mult1 rs, rt"),
        row("multu1 >rd, rs, rt", MMI | 0x19, |c, w| product(c, w, 1, 0, multiply_unsigned)).alias("multu1 rs, rt"),
        row("div1 rs, rt", MMI | 0x1a, |c, w| c.set_halves(1, divide(c.get32(w.rs()), c.get32(w.rt())))),
        row("divu1 rs, rt", MMI | 0x1b, |c, w| c.set_halves(1, divide_unsigned(c.get32(w.rs()), c.get32(w.rt())))),
        row("madd1 >rd, rs, rt", MMI | 0x20, |c, w| product(c, w, 1, c.halves(1), multiply)).alias("madd1 rs, rt"),
        row("maddu1 >rd, rs, rt", MMI | 0x21, |c, w| product(c, w, 1, c.halves(1), multiply_unsigned)).alias("maddu1 rs, rt"),

        row("mfsa >rd", 0x28, |c, w| c.set32(w.rd(), state(c).sa)),
        row("mtsa rs", 0x29, |c, w| state_mut(c).sa = c.get32(w.rs()) & 15),
        row("mtsab rs, imm", regimm(0x18), |c, w| state_mut(c).sa = (c.get32(w.rs()) ^ w.0) & 15),
        row("mtsah rs, imm", regimm(0x19), |c, w| state_mut(c).sa = ((c.get32(w.rs()) ^ w.0) & 7) * 2),
    ]
}

/// Unlike other MIPS CPUs, the R5900 also copies the product's low word to rd.
fn product(cpu: &mut Cpu, w: Word, unit: usize, addend: u64, multiply: impl Fn(u32, u32) -> u64) {
    let sum = multiply(cpu.get32(w.rs()), cpu.get32(w.rt())).wrapping_add(addend);
    cpu.set_halves(unit, sum);
    cpu.set32(w.rd(), sum as u32);
}

fn then_mflo(w: Word) -> [u32; 3] {
    [w.0 & !RD, w.0 & RD | 0x12, 0]
}
