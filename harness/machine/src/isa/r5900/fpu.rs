//! COP1: the R5900's single-precision unit and its flags.

use std::cmp::Ordering;

use shakedown_float::{self as float, Arithmetic, Flags, Outcome, SIGN};

use crate::cpu::Cpu;
use crate::isa::branch::{on_coprocessor, wanted};
use crate::isa::word::{FD, FS, FT, RT, Word, primary};
use crate::isa::{Row, row};

const COP1: u32 = primary(0x11);
const SINGLE: u32 = COP1 | 16 << 21;
const REVISION: u32 = 0x2e30;

/// The accumulator, and FCR31 in the parts that instructions replace. Flags are [`Flags::bits`].
#[derive(Clone, Default)]
pub struct Fpu {
    pub acc: u32,
    pub acc_overflowed: bool,
    condition: bool,
    range_causes: u8,
    divide_causes: u8,
    sticky: u8,
}

impl Fpu {
    pub fn control(&self) -> u32 {
        let causes = u32::from(self.range_causes | self.divide_causes);
        0x0100_0001 | u32::from(self.condition) << 23 | causes << 14 | u32::from(self.sticky) << 3
    }

    pub fn set_control(&mut self, value: u32) {
        self.condition = value >> 23 & 1 == 1;
        self.range_causes = (value >> 14) as u8 & (Flags::UNDERFLOW | Flags::OVERFLOW).bits();
        self.divide_causes = (value >> 14) as u8 & (Flags::DIVIDE | Flags::INVALID).bits();
        self.sticky = (value >> 3) as u8 & 15;
    }

    fn stick(&mut self, flags: Flags) {
        if !flags.is_empty() {
            self.sticky |= flags.bits();
        }
    }
}

#[rustfmt::skip]
pub fn rows<A: Arithmetic>() -> Vec<Row> {
    let three = |function, handler| row(SINGLE | function, FS | FT | FD, handler);
    let sources = |function, handler| row(SINGLE | function, FS | FT, handler);
    let unary = |function, handler| row(SINGLE | function, FS | FD, handler);
    let mut rows = vec![
        /* mfc1    */ row(COP1, RT | FS, |c, w| c.set32(w.rt(), c.fpr[w.fs()])),
        /* cfc1    */ row(COP1 | 2 << 21, RT | FS, |c, w| c.set32(w.rt(), if w.fs() < 16 { REVISION } else { c.fpu.control() })),
        /* mtc1    */ row(COP1 | 4 << 21, RT | FS, |c, w| c.fpr[w.fs()] = c.get32(w.rt())),
        /* ctc1    */ row(COP1 | 6 << 21, RT | FS, |c, w| if w.fs() == 31 { c.fpu.set_control(c.core.gpr[w.rt()] as u32) }),
        /* add.s   */ three(0x00, |c, w| binary(c, w, A::quick_add, A::add)),
        /* sub.s   */ three(0x01, |c, w| binary(c, w, |s, t| A::quick_add(s, t ^ SIGN), A::sub)),
        /* mul.s   */ three(0x02, |c, w| binary(c, w, A::quick_mul, A::mul)),
        /* div.s   */ three(0x03, |c, w| quotient(c, w, A::div(c.fpr[w.fs()], c.fpr[w.ft()]))),
        /* sqrt.s  */ three(0x04, |c, w| quotient(c, w, A::sqrt(c.fpr[w.ft()]))),
        /* abs.s   */ unary(0x05, |c, w| to_fd(c, w, exact(c.fpr[w.fs()] & !SIGN))),
        /* mov.s   */ unary(0x06, |c, w| c.fpr[w.fd()] = c.fpr[w.fs()]),
        /* neg.s   */ unary(0x07, |c, w| to_fd(c, w, exact(c.fpr[w.fs()] ^ SIGN))),
        /* rsqrt.s */ three(0x16, |c, w| quotient(c, w, A::rsqrt(c.fpr[w.fs()], c.fpr[w.ft()]))),
        /* adda.s  */ sources(0x18, |c, w| to_acc(c, A::add(c.fpr[w.fs()], c.fpr[w.ft()]))),
        /* suba.s  */ sources(0x19, |c, w| to_acc(c, A::sub(c.fpr[w.fs()], c.fpr[w.ft()]))),
        /* mula.s  */ sources(0x1a, |c, w| to_acc(c, A::mul(c.fpr[w.fs()], c.fpr[w.ft()]))),
        /* madd.s  */ three(0x1c, |c, w| { let sum = accumulate::<A>(c, w, 0); to_fd(c, w, sum) }),
        /* msub.s  */ three(0x1d, |c, w| { let sum = accumulate::<A>(c, w, SIGN); to_fd(c, w, sum) }),
        /* madda.s */ sources(0x1e, |c, w| { let sum = accumulate::<A>(c, w, 0); to_acc(c, sum) }),
        /* msuba.s */ sources(0x1f, |c, w| { let sum = accumulate::<A>(c, w, SIGN); to_acc(c, sum) }),
        /* cvt.w.s */ unary(0x24, |c, w| c.fpr[w.fd()] = float::to_int(c.fpr[w.fs()], 0) as u32),
        /* max.s   */ three(0x28, |c, w| to_fd(c, w, exact(float::max(c.fpr[w.fs()], c.fpr[w.ft()])))),
        /* min.s   */ three(0x29, |c, w| to_fd(c, w, exact(float::min(c.fpr[w.fs()], c.fpr[w.ft()])))),
        /* c.f.s   */ sources(0x30, |c, w| compare(c, w, |_| false)),
        /* c.eq.s  */ sources(0x32, |c, w| compare(c, w, Ordering::is_eq)),
        /* c.lt.s  */ sources(0x34, |c, w| compare(c, w, Ordering::is_lt)),
        /* c.le.s  */ sources(0x36, |c, w| compare(c, w, Ordering::is_le)),
        /* cvt.s.w */ row(COP1 | 20 << 21 | 0x20, FS | FD, |c, w| c.fpr[w.fd()] = float::from_int(c.fpr[w.fs()] as i32, 0)),
    ];
    rows.extend(on_coprocessor(0x11, 0, |c, w| c.fpu.condition == wanted(w)));
    rows
}

fn exact(bits: u32) -> Outcome {
    Outcome {
        bits,
        flags: Flags::NONE,
    }
}

/// The rare way is a function of its own, so that the usual way needs no stack frame.
#[inline(always)]
fn binary(
    cpu: &mut Cpu,
    w: Word,
    quick: impl Fn(u32, u32) -> Option<u32>,
    full: fn(u32, u32) -> Outcome,
) {
    #[cold]
    #[inline(never)]
    fn in_full(cpu: &mut Cpu, w: Word, full: fn(u32, u32) -> Outcome) {
        to_fd(cpu, w, full(cpu.fpr[w.fs()], cpu.fpr[w.ft()]));
    }
    match quick(cpu.fpr[w.fs()], cpu.fpr[w.ft()]) {
        Some(bits) => to_fd(cpu, w, exact(bits)),
        None => in_full(cpu, w, full),
    }
}

fn to_fd(cpu: &mut Cpu, w: Word, result: Outcome) {
    cpu.fpr[w.fd()] = result.bits;
    cpu.fpu.range_causes = result.flags.bits();
    cpu.fpu.stick(result.flags);
}

fn to_acc(cpu: &mut Cpu, result: Outcome) {
    cpu.fpu.acc = result.bits;
    cpu.fpu.acc_overflowed = result.flags.contains(Flags::OVERFLOW);
    cpu.fpu.range_causes = result.flags.bits();
    cpu.fpu.stick(result.flags);
}

fn quotient(cpu: &mut Cpu, w: Word, result: Outcome) {
    cpu.fpr[w.fd()] = result.bits;
    cpu.fpu.divide_causes = result.flags.bits();
    cpu.fpu.stick(result.flags);
}

/// ACC plus the product with `flip` applied to its sign. The product's flags are only sticky.
fn accumulate<A: Arithmetic>(cpu: &mut Cpu, w: Word, flip: u32) -> Outcome {
    let mut product = A::mul(cpu.fpr[w.fs()], cpu.fpr[w.ft()]);
    product.bits ^= flip;
    cpu.fpu.stick(product.flags);
    A::accumulate(cpu.fpu.acc, cpu.fpu.acc_overflowed, product)
}

fn compare(cpu: &mut Cpu, w: Word, holds: impl Fn(Ordering) -> bool) {
    cpu.fpu.condition = holds(float::compare(cpu.fpr[w.fs()], cpu.fpr[w.ft()]));
}
