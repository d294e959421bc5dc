//! The 64-bit arithmetic, loads and stores of MIPS III.

use super::access::{load, load_left, load_right, store_left, store_right};
use super::integer::{add_negated, longs};
use crate::cpu::Cpu;
use crate::fault::FaultKind;
use crate::isa::Native::{As, Fallible, Same};
use crate::isa::word::{Word, primary};
use crate::isa::{Row, native, row};
use crate::memory::in_order;

#[rustfmt::skip]
pub fn rows<const BIG: bool>() -> Vec<Row> {
    vec![
        native(Same, "dsllv >rd, rt, rs", 0x14, |c, w| longs(c, w, |s, t| t << (s & 63))),
        native(Same, "dsrlv >rd, rt, rs", 0x16, |c, w| longs(c, w, |s, t| t >> (s & 63))),
        native(Same, "dsrav >rd, rt, rs", 0x17, |c, w| longs(c, w, |s, t| (t as i64 >> (s & 63)) as u64)),
        row("dadd >rd, rs, rt", 0x2c, |c, w| checked(c, w.rd(), w, c.get(w.rt()), i64::overflowing_add)),
        native(Same, "daddu >rd, rs, rt", 0x2d, |c, w| longs(c, w, u64::wrapping_add)).alias("move rd, rs"),
        row("dsub >rd, rs, rt", 0x2e, |c, w| checked(c, w.rd(), w, c.get(w.rt()), i64::overflowing_sub)),
        native(As(|w| add_negated(w, 0x19)), "dsubu >rd, rs, rt", 0x2f, |c, w| longs(c, w, u64::wrapping_sub)),
        native(Same, "dsll >rd, rt, sa", 0x38, |c, w| longs(c, w, |_, t| t << w.sa())),
        native(Same, "dsrl >rd, rt, sa", 0x3a, |c, w| longs(c, w, |_, t| t >> w.sa())),
        native(Same, "dsra >rd, rt, sa", 0x3b, |c, w| longs(c, w, |_, t| (t as i64 >> w.sa()) as u64)),
        native(Same, "dsll32 >rd, rt, sa", 0x3c, |c, w| longs(c, w, |_, t| t << (w.sa() + 32))),
        native(Same, "dsrl32 >rd, rt, sa", 0x3e, |c, w| longs(c, w, |_, t| t >> (w.sa() + 32))),
        native(Same, "dsra32 >rd, rt, sa", 0x3f, |c, w| longs(c, w, |_, t| (t as i64 >> (w.sa() + 32)) as u64)),
        row("daddi >rt, rs, imm", primary(0x18), |c, w| checked(c, w.rt(), w, w.signed(), i64::overflowing_add)),
        native(Same, "daddiu >rt, rs, imm", primary(0x19), |c, w| c.set(w.rt(), c.get(w.rs()).wrapping_add(w.signed()))),
        row("ldl +rt, imm(rs) | mem8", primary(0x1a), load_left::<8, BIG>),
        row("ldr +rt, imm(rs) | mem8", primary(0x1b), load_right::<8, BIG>),
        native(Fallible, "lwu >rt, imm(rs) | mem4", primary(0x27), load::<u32, BIG>),
        row("sdl rt, imm(rs) | >mem8", primary(0x2c), store_left::<8, BIG>),
        row("sdr rt, imm(rs) | >mem8", primary(0x2d), store_right::<8, BIG>),
        native(Fallible, "ld >rt, imm(rs) | mem8", primary(0x37), load::<i64, BIG>),
        native(Fallible, "sd rt, imm(rs) | >mem8", primary(0x3f), |c, w| c.store(w.address(c), in_order(BIG, c.get(w.rt())))),
    ]
}

fn checked(cpu: &mut Cpu, to: usize, w: Word, t: u64, operation: fn(i64, i64) -> (i64, bool)) {
    match operation(cpu.get(w.rs()) as i64, t as i64) {
        (_, true) if cpu.strict => cpu.raise(FaultKind::Overflow),
        (result, _) => cpu.set(to, result as u64),
    }
}
