//! The integer instructions that MIPS32 adds.

use crate::cpu::Cpu;
use crate::isa::Native::{As, Same};
use crate::isa::word::{Word, primary, regimm};
use crate::isa::{Row, native, row};
use crate::platform::common::access::load;
use crate::platform::common::integer::{RD, multiply, multiply_unsigned, product, words};

const SPECIAL2: u32 = primary(0x1c);
const SPECIAL3: u32 = primary(0x1f);

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    vec![
        native(Same, "ror >rd, rt, sa", 1 << 21 | 0x02, |c, w| words(c, w, |_, t| t.rotate_right(w.sa()))),
        row("rorv >rd, rt, rs", 1 << 6 | 0x06, |c, w| words(c, w, |s, t| t.rotate_right(s))),
        native(Same, "madd rs, rt | +hi +lo", SPECIAL2, |c, w| product(c, w, |sum, s, t| sum.wrapping_add(multiply(s, t)))),
        native(Same, "maddu rs, rt | +hi +lo", SPECIAL2 | 0x01, |c, w| product(c, w, |sum, s, t| sum.wrapping_add(multiply_unsigned(s, t)))),
        native(Same, "mul >rd, rs, rt", SPECIAL2 | 0x02, |c, w| words(c, w, u32::wrapping_mul)),
        row("msub rs, rt | +hi +lo", SPECIAL2 | 0x04, |c, w| product(c, w, |sum, s, t| sum.wrapping_sub(multiply(s, t)))),
        row("msubu rs, rt | +hi +lo", SPECIAL2 | 0x05, |c, w| product(c, w, |sum, s, t| sum.wrapping_sub(multiply_unsigned(s, t)))),
        row("clz >rd, rs | anyt", SPECIAL2 | 0x20, |c, w| words(c, w, |s, _| s.leading_zeros())),
        row("clo >rd, rs | anyt", SPECIAL2 | 0x21, |c, w| words(c, w, |s, _| s.leading_ones())),
        native(As(within_word), "ext >rt, rs, sa, size", SPECIAL3, |c, w| c.set32(w.rt(), c.get32(w.rs()) >> w.sa() & up_to(w))),
        native(As(|w| [if w.sa() as usize > w.rd() { 0 } else { w.0 }, 0, 0]), "ins +rt, rs, sa, end", SPECIAL3 | 0x04, insert),
        native(Same, "wsbh >rd, rt", SPECIAL3 | 2 << 6 | 0x20, |c, w| words(c, w, |_, t| t.swap_bytes().rotate_right(16))),
        native(Same, "seb >rd, rt", SPECIAL3 | 0x10 << 6 | 0x20, |c, w| words(c, w, |_, t| t as i8 as u32)),
        native(Same, "seh >rd, rt", SPECIAL3 | 0x18 << 6 | 0x20, |c, w| words(c, w, |_, t| t as i16 as u32)),
        row("ll >rt, imm(rs) | mem4", primary(0x30), load::<i32, false>),
        row("sc +rt, imm(rs) | >mem4", primary(0x38), store_conditional),
        // New code takes effect at once, so there is nothing to flush and no hazard to clear.
        native(As(|_| [0; 3]), "synci imm(rs)", regimm(0x1f), |_, _| ()),
        row("rdhwr >rt, $29", SPECIAL3 | 29 << 11 | 0x3b, |c, w| c.set32(w.rt(), c.state::<super::State>().user_local)),
        // The step of `synci`, where zero says that none is needed.
        row("rdhwr >rt, $1", SPECIAL3 | 1 << 11 | 0x3b, |c, w| c.set(w.rt(), 0)),
    ]
}

/// Ones from bit 0 through the bit that the rd field gives.
fn up_to(w: Word) -> u32 {
    u32::MAX >> (31 - w.rd())
}

/// Unicorn refuses an `ext` whose field passes bit 31.
fn within_word(w: Word) -> [u32; 3] {
    [w.0 & !RD | (w.rd() as u32).min(31 - w.sa()) << 11, 0, 0]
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
    cpu.store(w.address(cpu), cpu.get32(w.rt()));
    if cpu.fault.is_none() {
        cpu.set(w.rt(), 1);
    }
}
