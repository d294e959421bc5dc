//! The R5900's own scalar instructions: 64-bit arithmetic, wide accesses, two multipliers and SA.

use crate::cpu::Cpu;
use crate::fault::FaultKind;
use crate::isa::Native::{Access, As, Same};
use crate::isa::access::{load, load_left, load_right, store_left, store_right};
use crate::isa::integer::{
    CONSTANT, REGISTERS, SHIFT, add_negated, divide, divide_unsigned, longs, multiply,
    multiply_unsigned,
};
use crate::isa::word::{IMMEDIATE, RD, RS, RT, Word, primary, regimm};
use crate::isa::{Row, native, row};

/// The primary opcode of the multimedia instructions and the second multiplier.
pub const MMI: u32 = primary(0x1c);

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    vec![
        /* dsllv  */ native(Same, 0x14, REGISTERS, |c, w| longs(c, w, |s, t| t << (s & 63))),
        /* dsrlv  */ native(Same, 0x16, REGISTERS, |c, w| longs(c, w, |s, t| t >> (s & 63))),
        /* dsrav  */ native(Same, 0x17, REGISTERS, |c, w| longs(c, w, |s, t| (t as i64 >> (s & 63)) as u64)),
        /* dadd   */ row(0x2c, REGISTERS, |c, w| checked(c, w.rd(), w, c.get(w.rt()), i64::checked_add)),
        /* daddu  */ native(Same, 0x2d, REGISTERS, |c, w| longs(c, w, u64::wrapping_add)),
        /* dsub   */ row(0x2e, REGISTERS, |c, w| checked(c, w.rd(), w, c.get(w.rt()), i64::checked_sub)),
        /* dsubu  */ native(As(|w| add_negated(w, 0x19)), 0x2f, REGISTERS, |c, w| longs(c, w, u64::wrapping_sub)),
        /* dsll   */ native(Same, 0x38, SHIFT, |c, w| longs(c, w, |_, t| t << w.sa())),
        /* dsrl   */ native(Same, 0x3a, SHIFT, |c, w| longs(c, w, |_, t| t >> w.sa())),
        /* dsra   */ native(Same, 0x3b, SHIFT, |c, w| longs(c, w, |_, t| (t as i64 >> w.sa()) as u64)),
        /* dsll32 */ native(Same, 0x3c, SHIFT, |c, w| longs(c, w, |_, t| t << (w.sa() + 32))),
        /* dsrl32 */ native(Same, 0x3e, SHIFT, |c, w| longs(c, w, |_, t| t >> (w.sa() + 32))),
        /* dsra32 */ native(Same, 0x3f, SHIFT, |c, w| longs(c, w, |_, t| (t as i64 >> (w.sa() + 32)) as u64)),
        /* daddi  */ row(primary(0x18), CONSTANT, |c, w| checked(c, w.rt(), w, w.signed(), i64::checked_add)),
        /* daddiu */ native(Same, primary(0x19), CONSTANT, |c, w| c.set(w.rt(), c.get(w.rs()).wrapping_add(w.signed()))),

        /* ldl    */ row(primary(0x1a), CONSTANT, load_left::<8>),
        /* ldr    */ row(primary(0x1b), CONSTANT, load_right::<8>),
        /* lq     */ row(primary(0x1e), CONSTANT, |c, w| c.load(c.address(w) & !15, move |c, value| c.set128(w.rt(), value))),
        /* sq     */ row(primary(0x1f), CONSTANT, |c, w| c.store(c.address(w) & !15, c.get128(w.rt()))),
        /* lwu    */ native(Access, primary(0x27), CONSTANT, load::<u32>),
        /* sdl    */ row(primary(0x2c), CONSTANT, store_left::<8>),
        /* sdr    */ row(primary(0x2d), CONSTANT, store_right::<8>),
        /* ld     */ native(Access, primary(0x37), CONSTANT, load::<i64>),
        /* sd     */ native(Access, primary(0x3f), CONSTANT, |c, w| c.store(c.address(w), c.get(w.rt()))),

        /* mult   */ native(As(then_mflo), 0x18, REGISTERS, |c, w| product(c, w, 0, 0, multiply)),
        /* multu  */ native(As(then_mflo), 0x19, REGISTERS, |c, w| product(c, w, 0, 0, multiply_unsigned)),
        /* madd   */ row(MMI, REGISTERS, |c, w| product(c, w, 0, c.halves(0), multiply)),
        /* maddu  */ row(MMI | 0x01, REGISTERS, |c, w| product(c, w, 0, c.halves(0), multiply_unsigned)),
        /* mfhi1  */ row(MMI | 0x10, RD, |c, w| c.set(w.rd(), c.core.hi[1])),
        /* mthi1  */ row(MMI | 0x11, RS, |c, w| c.core.hi[1] = c.get(w.rs())),
        /* mflo1  */ row(MMI | 0x12, RD, |c, w| c.set(w.rd(), c.core.lo[1])),
        /* mtlo1  */ row(MMI | 0x13, RS, |c, w| c.core.lo[1] = c.get(w.rs())),
        /* mult1  */ row(MMI | 0x18, REGISTERS, |c, w| product(c, w, 1, 0, multiply)),
        /* multu1 */ row(MMI | 0x19, REGISTERS, |c, w| product(c, w, 1, 0, multiply_unsigned)),
        /* div1   */ row(MMI | 0x1a, RS | RT, |c, w| c.set_halves(1, divide(c.get32(w.rs()), c.get32(w.rt())))),
        /* divu1  */ row(MMI | 0x1b, RS | RT, |c, w| c.set_halves(1, divide_unsigned(c.get32(w.rs()), c.get32(w.rt())))),
        /* madd1  */ row(MMI | 0x20, REGISTERS, |c, w| product(c, w, 1, c.halves(1), multiply)),
        /* maddu1 */ row(MMI | 0x21, REGISTERS, |c, w| product(c, w, 1, c.halves(1), multiply_unsigned)),

        /* mfsa   */ row(0x28, RD, |c, w| c.set32(w.rd(), c.sa)),
        /* mtsa   */ row(0x29, RS, |c, w| c.sa = c.get32(w.rs()) & 15),
        /* mtsab  */ row(regimm(0x18), RS | IMMEDIATE, |c, w| c.sa = (c.get32(w.rs()) ^ w.0) & 15),
        /* mtsah  */ row(regimm(0x19), RS | IMMEDIATE, |c, w| c.sa = ((c.get32(w.rs()) ^ w.0) & 7) * 2),
    ]
}

fn checked(cpu: &mut Cpu, to: usize, w: Word, t: u64, operation: fn(i64, i64) -> Option<i64>) {
    match operation(cpu.get(w.rs()) as i64, t as i64) {
        Some(result) => cpu.set(to, result as u64),
        None => cpu.raise(FaultKind::Overflow),
    }
}

/// Unlike other MIPS CPUs, the R5900 also copies the product's low word to rd.
fn product(cpu: &mut Cpu, w: Word, unit: usize, addend: u64, multiply: impl Fn(u32, u32) -> u64) {
    let sum = multiply(cpu.get32(w.rs()), cpu.get32(w.rt())).wrapping_add(addend);
    cpu.set_halves(unit, sum);
    cpu.set32(w.rd(), sum as u32);
}

fn then_mflo(w: Word) -> [u32; 3] {
    let rd = RD as u32;
    [w.0 & !rd, w.0 & rd | 0x12, 0]
}
