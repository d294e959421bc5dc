//! The multimedia instructions on the 128-bit HI and LO.

use std::array::from_fn;

use bytemuck::cast;

use super::lanes::mmi;
use super::scalar::MMI;
use crate::cpu::Cpu;
use crate::isa::integer::{REGISTERS, divide, divide_unsigned, multiply, multiply_unsigned};
use crate::isa::word::{RD, RS, RT, Word};
use crate::isa::{Row, row};

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    let pmfhl = |format: u32, handler| row(MMI | format << 6 | 0x30, RD, handler);
    vec![
        /* pmaddw  */ row(mmi(2, 0x00), REGISTERS, |c, w| word_products(c, w, |sum, s, t| sum.wrapping_add(multiply(s, t)))),
        /* pmsubw  */ row(mmi(2, 0x04), REGISTERS, |c, w| word_products(c, w, |sum, s, t| sum.wrapping_sub(multiply(s, t)))),
        /* pmfhi   */ row(mmi(2, 0x08), RD, |c, w| c.set128(w.rd(), cast([c.core.hi[0], c.core.hi[1]]))),
        /* pmflo   */ row(mmi(2, 0x09), RD, |c, w| c.set128(w.rd(), cast([c.core.lo[0], c.core.lo[1]]))),
        /* pmultw  */ row(mmi(2, 0x0c), REGISTERS, |c, w| word_products(c, w, |_, s, t| multiply(s, t))),
        /* pdivw   */ row(mmi(2, 0x0d), RS | RT, |c, w| { both_units(c, w, |_, s, t| divide(s, t)); }),
        /* pmaddh  */ row(mmi(2, 0x10), REGISTERS, |c, w| half_products(c, w, |sum, p, i| sum.wrapping_add(p[i]))),
        /* phmadh  */ row(mmi(2, 0x11), REGISTERS, |c, w| half_products(c, w, |_, p, i| if i % 2 == 0 { p[i + 1].wrapping_add(p[i]) } else { p[i] })),
        /* pmsubh  */ row(mmi(2, 0x14), REGISTERS, |c, w| half_products(c, w, |sum, p, i| sum.wrapping_sub(p[i]))),
        /* phmsbh  */ row(mmi(2, 0x15), REGISTERS, |c, w| half_products(c, w, |_, p, i| if i % 2 == 0 { p[i + 1].wrapping_sub(p[i]) } else { !p[i] })),
        /* pmulth  */ row(mmi(2, 0x1c), REGISTERS, |c, w| half_products(c, w, |_, p, i| p[i])),
        /* pdivbw  */ row(mmi(2, 0x1d), RS | RT, divide_by_halfword),
        /* pmadduw */ row(mmi(3, 0x00), REGISTERS, |c, w| word_products(c, w, |sum, s, t| sum.wrapping_add(multiply_unsigned(s, t)))),
        /* pmthi   */ row(mmi(3, 0x08), RS, |c, w| [c.core.hi[0], c.core.hi[1]] = cast(c.get128(w.rs()))),
        /* pmtlo   */ row(mmi(3, 0x09), RS, |c, w| [c.core.lo[0], c.core.lo[1]] = cast(c.get128(w.rs()))),
        /* pmultuw */ row(mmi(3, 0x0c), REGISTERS, |c, w| word_products(c, w, |_, s, t| multiply_unsigned(s, t))),
        /* pdivuw  */ row(mmi(3, 0x0d), RS | RT, |c, w| { both_units(c, w, |_, s, t| divide_unsigned(s, t)); }),
        /* pmfhl.lw  */ pmfhl(0, |c, w| c.set128(w.rd(), every_other(sums(c), 0))),
        /* pmfhl.uw  */ pmfhl(1, |c, w| c.set128(w.rd(), every_other(sums(c), 1))),
        /* pmfhl.slw */ pmfhl(2, |c, w| c.set128(w.rd(), cast([0, 1].map(|unit| (c.halves(unit) as i64).clamp(i32::MIN.into(), i32::MAX.into()))))),
        /* pmfhl.lh  */ pmfhl(3, |c, w| c.set128(w.rd(), cast(sums(c).map(|sum| sum as i16)))),
        /* pmfhl.sh  */ pmfhl(4, |c, w| c.set128(w.rd(), cast(sums(c).map(|sum| sum.clamp(i16::MIN.into(), i16::MAX.into()) as i16)))),
        /* pmthl.lw  */ row(MMI | 0x31, RS, move_to_low_words),
    ]
}

/// HI and LO as the eight accumulators of the halfword multiplies.
fn sums(cpu: &Cpu) -> [i32; 8] {
    cast([
        cpu.core.lo[0],
        cpu.core.hi[0],
        cpu.core.lo[1],
        cpu.core.hi[1],
    ])
}

fn set_sums(cpu: &mut Cpu, sums: [i32; 8]) {
    [
        cpu.core.lo[0],
        cpu.core.hi[0],
        cpu.core.lo[1],
        cpu.core.hi[1],
    ] = cast(sums);
}

fn every_other(sums: [i32; 8], first: usize) -> u128 {
    cast(from_fn::<_, 4, _>(|i| sums[2 * i + first]))
}

/// Gives each multiplier its HI and LO and the low words of its half of rs and rt.
fn both_units(cpu: &mut Cpu, w: Word, operation: impl Fn(u64, u32, u32) -> u64) -> [u64; 2] {
    let [s, t]: [[u32; 4]; 2] = cast([cpu.get128(w.rs()), cpu.get128(w.rt())]);
    from_fn(|unit| {
        let result = operation(cpu.halves(unit), s[2 * unit], t[2 * unit]);
        cpu.set_halves(unit, result);
        result
    })
}

fn word_products(cpu: &mut Cpu, w: Word, operation: impl Fn(u64, u32, u32) -> u64) {
    let results = both_units(cpu, w, operation);
    cpu.set128(w.rd(), cast(results));
}

/// Sets accumulator `i` to `combine(its value, all eight products, i)`.
fn half_products(cpu: &mut Cpu, w: Word, combine: impl Fn(i32, [i32; 8], usize) -> i32) {
    let [s, t]: [[i16; 8]; 2] = cast([cpu.get128(w.rs()), cpu.get128(w.rt())]);
    let products = from_fn(|i| i32::from(s[i]) * i32::from(t[i]));
    let old = sums(cpu);
    let new = from_fn(|i| combine(old[i], products, i));
    set_sums(cpu, new);
    cpu.set128(w.rd(), every_other(new, 0));
}

fn divide_by_halfword(cpu: &mut Cpu, w: Word) {
    let divisor = cpu.get(w.rt()) as i16 as u32;
    let results = cast::<_, [u32; 4]>(cpu.get128(w.rs())).map(|s| divide(s, divisor));
    [cpu.core.lo[0], cpu.core.lo[1]] = cast(results.map(|result| result as u32));
    [cpu.core.hi[0], cpu.core.hi[1]] = cast(results.map(|result| (result >> 32) as u32));
}

fn move_to_low_words(cpu: &mut Cpu, w: Word) {
    let (s, old): ([i32; 4], _) = (cast(cpu.get128(w.rs())), sums(cpu));
    set_sums(cpu, from_fn(|i| if i % 2 == 0 { s[i / 2] } else { old[i] }));
}
