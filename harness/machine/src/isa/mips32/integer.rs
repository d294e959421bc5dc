//! The integer instructions that MIPS32 has and the R5900 lacks or encodes otherwise.

use crate::cpu::Cpu;
use crate::isa::Native::Same;
use crate::isa::access::load;
use crate::isa::integer::{CONSTANT, REGISTERS, SHIFT, multiply, multiply_unsigned, words};
use crate::isa::word::{FS, RD, RS, RT, SA, Word, primary};
use crate::isa::{Row, native, row};

const SPECIAL2: u32 = primary(0x1c);
const SPECIAL3: u32 = primary(0x1f);

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    let unary = |selector: u32, handler| native(Same, SPECIAL3 | selector << 6 | 0x20, RT | RD, handler);
    vec![
        /* rotr  */ native(Same, 1 << 21 | 0x02, SHIFT, |c, w| words(c, w, |_, t| t.rotate_right(w.sa()))),
        /* rotrv */ row(1 << 6 | 0x06, REGISTERS, |c, w| words(c, w, |s, t| t.rotate_right(s))),
        /* mult  */ native(Same, 0x18, RS | RT, |c, w| product(c, w, |_, s, t| multiply(s, t))),
        /* multu */ native(Same, 0x19, RS | RT, |c, w| product(c, w, |_, s, t| multiply_unsigned(s, t))),
        /* madd  */ native(Same, SPECIAL2, RS | RT, |c, w| product(c, w, |sum, s, t| sum.wrapping_add(multiply(s, t)))),
        /* maddu */ native(Same, SPECIAL2 | 0x01, RS | RT, |c, w| product(c, w, |sum, s, t| sum.wrapping_add(multiply_unsigned(s, t)))),
        /* mul   */ native(Same, SPECIAL2 | 0x02, REGISTERS, |c, w| words(c, w, u32::wrapping_mul)),
        /* msub  */ row(SPECIAL2 | 0x04, RS | RT, |c, w| product(c, w, |sum, s, t| sum.wrapping_sub(multiply(s, t)))),
        /* msubu */ row(SPECIAL2 | 0x05, RS | RT, |c, w| product(c, w, |sum, s, t| sum.wrapping_sub(multiply_unsigned(s, t)))),
        /* clz   */ row(SPECIAL2 | 0x20, REGISTERS, |c, w| words(c, w, |s, _| s.leading_zeros())),
        /* clo   */ row(SPECIAL2 | 0x21, REGISTERS, |c, w| words(c, w, |s, _| s.leading_ones())),
        /* ext   */ row(SPECIAL3, RS | RT | FS | SA, |c, w| c.set32(w.rt(), c.get32(w.rs()) >> w.sa() & up_to(w))),
        /* ins   */ row(SPECIAL3 | 0x04, RS | RT | FS | SA, insert),
        /* wsbh  */ row(SPECIAL3 | 2 << 6 | 0x20, RT | RD, |c, w| words(c, w, |_, t| t.swap_bytes().rotate_right(16))),
        /* seb   */ unary(0x10, |c, w| words(c, w, |_, t| t as i8 as u32)),
        /* seh   */ unary(0x18, |c, w| words(c, w, |_, t| t as i16 as u32)),
        /* ll    */ row(primary(0x30), CONSTANT, load::<i32>),
        /* sc    */ row(primary(0x38), CONSTANT, store_conditional),
    ]
}

fn product(cpu: &mut Cpu, w: Word, operation: impl Fn(u64, u32, u32) -> u64) {
    cpu.set_halves(
        0,
        operation(cpu.halves(0), cpu.get32(w.rs()), cpu.get32(w.rt())),
    );
}

/// Ones from bit 0 through the bit that the rd field gives.
fn up_to(w: Word) -> u32 {
    u32::MAX >> (31 - w.rd())
}

fn insert(cpu: &mut Cpu, w: Word) {
    let mask = up_to(w) & u32::MAX << w.sa();
    cpu.set32(
        w.rt(),
        cpu.get32(w.rt()) & !mask | cpu.get32(w.rs()) << w.sa() & mask,
    );
}

/// There is one thread, so nothing can break the link.
fn store_conditional(cpu: &mut Cpu, w: Word) {
    cpu.store(cpu.address(w), cpu.get32(w.rt()));
    if cpu.fault.is_none() {
        cpu.set(w.rt(), 1);
    }
}
