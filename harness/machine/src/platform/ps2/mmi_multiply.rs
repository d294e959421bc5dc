//! The multimedia instructions on the 128-bit HI and LO.

use std::array::from_fn;

use bytemuck::cast;

use super::lanes::mmi;
use super::scalar::MMI;
use crate::cpu::Cpu;
use crate::isa::word::Word;
use crate::isa::{Row, row};
use crate::platform::common::integer::{divide, divide_unsigned, multiply, multiply_unsigned};

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    let pmfhl = |name, format: u32, handler| row(format!("pmfhl.{name} >rd | hi lo"), MMI | format << 6 | 0x30, handler);
    vec![
        row("pmaddw >rd, rs, rt | +hi +lo", mmi(2, 0x00), |c, w| word_products(c, w, |sum, s, t| sum.wrapping_add(multiply(s, t)))),
        row("pmsubw >rd, rs, rt | +hi +lo", mmi(2, 0x04), |c, w| word_products(c, w, |sum, s, t| sum.wrapping_sub(multiply(s, t)))),
        row("pmfhi >rd | hi", mmi(2, 0x08), |c, w| c.set128(w.rd(), cast([c.core.hi[0], c.core.hi[1]]))),
        row("pmflo >rd | lo", mmi(2, 0x09), |c, w| c.set128(w.rd(), cast([c.core.lo[0], c.core.lo[1]]))),
        row("pmultw >rd, rs, rt | >hi >lo", mmi(2, 0x0c), |c, w| word_products(c, w, |_, s, t| multiply(s, t))),
        row("pdivw rs, rt | >hi >lo", mmi(2, 0x0d), |c, w| { both_units(c, w, |_, s, t| divide(s, t)); }),
        row("pmaddh >rd, rs, rt | +hi +lo", mmi(2, 0x10), |c, w| half_products(c, w, |sum, p, i| sum.wrapping_add(p[i]))),
        row("phmadh >rd, rs, rt | >hi >lo", mmi(2, 0x11), |c, w| half_products(c, w, |_, p, i| if i % 2 == 0 { p[i + 1].wrapping_add(p[i]) } else { p[i] })),
        row("pmsubh >rd, rs, rt | +hi +lo", mmi(2, 0x14), |c, w| half_products(c, w, |sum, p, i| sum.wrapping_sub(p[i]))),
        row("phmsbh >rd, rs, rt | >hi >lo", mmi(2, 0x15), |c, w| half_products(c, w, |_, p, i| if i % 2 == 0 { p[i + 1].wrapping_sub(p[i]) } else { !p[i] })),
        row("pmulth >rd, rs, rt | >hi >lo", mmi(2, 0x1c), |c, w| half_products(c, w, |_, p, i| p[i])),
        row("pdivbw rs, rt | >hi >lo", mmi(2, 0x1d), divide_by_halfword),
        row("pmadduw >rd, rs, rt | +hi +lo", mmi(3, 0x00), |c, w| word_products(c, w, |sum, s, t| sum.wrapping_add(multiply_unsigned(s, t)))),
        row("pmthi rs | >hi", mmi(3, 0x08), |c, w| [c.core.hi[0], c.core.hi[1]] = cast(c.get128(w.rs()))),
        row("pmtlo rs | >lo", mmi(3, 0x09), |c, w| [c.core.lo[0], c.core.lo[1]] = cast(c.get128(w.rs()))),
        row("pmultuw >rd, rs, rt | >hi >lo", mmi(3, 0x0c), |c, w| word_products(c, w, |_, s, t| multiply_unsigned(s, t))),
        row("pdivuw rs, rt | >hi >lo", mmi(3, 0x0d), |c, w| { both_units(c, w, |_, s, t| divide_unsigned(s, t)); }),
        pmfhl("lw", 0, |c, w| c.set128(w.rd(), every_other(sums(c), 0))),
        pmfhl("uw", 1, |c, w| c.set128(w.rd(), every_other(sums(c), 1))),
        pmfhl("slw", 2, |c, w| c.set128(w.rd(), cast([0, 1].map(|unit| (c.halves(unit) as i64).clamp(i32::MIN.into(), i32::MAX.into()))))),
        pmfhl("lh", 3, |c, w| c.set128(w.rd(), cast(sums(c).map(|sum| sum as i16)))),
        pmfhl("sh", 4, |c, w| c.set128(w.rd(), cast(sums(c).map(|sum| sum.clamp(i16::MIN.into(), i16::MAX.into()) as i16)))),
        row("pmthl.lw rs | +hi +lo", MMI | 0x31, move_to_low_words),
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
