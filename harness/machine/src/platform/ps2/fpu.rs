//! COP1: the R5900's single-precision unit and its flags.

use std::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use shakedown_float::{Arithmetic, Flags, Outcome, SIGN};

use super::{state, state_mut};
use crate::cpu::Cpu;
use crate::isa::word::{Word, primary};
use crate::isa::{Row, row};
use crate::memory::{Comparison, ComparisonKind};
use crate::platform::common::branches::{on_coprocessor, wanted};

const COP1: u32 = primary(0x11);
const SINGLE: u32 = COP1 | 16 << 21;
const REVISION: u32 = 0x2e30;

/// The accumulator, and FCR31 in the parts that instructions replace. Flags are [`Flags::bits`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Fpu {
    pub acc: u32,
    pub acc_overflowed: u32,
    condition: u8,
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
        self.condition = (value >> 23 & 1) as u8;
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
    let mut rows = vec![
        row("mfc1 >rt, fs", COP1, |c, w| c.set32(w.rt(), c.fpr[w.fs()])),
        row("cfc1 >rt, cs", COP1 | 2 << 21, |c, w| c.set32(w.rt(), if w.fs() < 16 { REVISION } else { state(c).fpu.control() })),
        row("mtc1 rt, >fs", COP1 | 4 << 21, |c, w| c.fpr[w.fs()] = c.get32(w.rt())),
        row("ctc1 rt, cs", COP1 | 6 << 21, |c, w| if w.fs() == 31 { let value = c.get32(w.rt()); state_mut(c).fpu.set_control(value) }),
        row("add.s >fd, fs, ft", SINGLE, |c, w| binary(c, w, A::quick_add, A::add)),
        row("sub.s >fd, fs, ft", SINGLE | 0x01, |c, w| binary(c, w, |s, t| A::quick_add(s, A::subtrahend(t)), A::sub)),
        row("mul.s >fd, fs, ft", SINGLE | 0x02, |c, w| binary(c, w, A::quick_mul, A::mul)),
        row("div.s >fd, fs, ft", SINGLE | 0x03, |c, w| quotient(c, w, A::div(c.fpr[w.fs()], c.fpr[w.ft()]))),
        row("sqrt.s >fd, ft | anys", SINGLE | 0x04, |c, w| quotient(c, w, A::sqrt(c.fpr[w.ft()]))),
        row("abs.s >fd, fs", SINGLE | 0x05, |c, w| to_fd(c, w, exact(c.fpr[w.fs()] & !SIGN))),
        row("mov.s >fd, fs", SINGLE | 0x06, |c, w| c.fpr[w.fd()] = c.fpr[w.fs()]),
        row("neg.s >fd, fs", SINGLE | 0x07, |c, w| to_fd(c, w, exact(c.fpr[w.fs()] ^ SIGN))),
        row("rsqrt.s >fd, fs, ft", SINGLE | 0x16, |c, w| quotient(c, w, A::rsqrt(c.fpr[w.fs()], c.fpr[w.ft()]))),
        row("adda.s fs, ft", SINGLE | 0x18, |c, w| to_acc(c, A::add(c.fpr[w.fs()], c.fpr[w.ft()]))),
        row("suba.s fs, ft", SINGLE | 0x19, |c, w| to_acc(c, A::sub(c.fpr[w.fs()], c.fpr[w.ft()]))),
        row("mula.s fs, ft", SINGLE | 0x1a, |c, w| to_acc(c, A::mul(c.fpr[w.fs()], c.fpr[w.ft()]))),
        row("madd.s >fd, fs, ft", SINGLE | 0x1c, |c, w| { let sum = accumulate::<A>(c, w, false); to_fd(c, w, sum) }),
        row("msub.s >fd, fs, ft", SINGLE | 0x1d, |c, w| { let sum = accumulate::<A>(c, w, true); to_fd(c, w, sum) }),
        row("madda.s fs, ft", SINGLE | 0x1e, |c, w| { let sum = accumulate::<A>(c, w, false); to_acc(c, sum) }),
        row("msuba.s fs, ft", SINGLE | 0x1f, |c, w| { let sum = accumulate::<A>(c, w, true); to_acc(c, sum) }),
        row("cvt.w.s >fd, fs", SINGLE | 0x24, |c, w| c.fpr[w.fd()] = A::to_int(c.fpr[w.fs()], 0) as u32),
        row("max.s >fd, fs, ft", SINGLE | 0x28, |c, w| to_fd(c, w, exact(A::max(c.fpr[w.fs()], c.fpr[w.ft()])))).comparing(operands),
        row("min.s >fd, fs, ft", SINGLE | 0x29, |c, w| to_fd(c, w, exact(A::min(c.fpr[w.fs()], c.fpr[w.ft()])))).comparing(operands),
        row("c.f.s fs, ft", SINGLE | 0x30, |c, w| compare::<A>(c, w, |_| false)),
        row("c.eq.s fs, ft", SINGLE | 0x32, |c, w| compare::<A>(c, w, Ordering::is_eq)).comparing(operands),
        row("c.lt.s fs, ft", SINGLE | 0x34, |c, w| compare::<A>(c, w, Ordering::is_lt)).comparing(operands),
        row("c.le.s fs, ft", SINGLE | 0x36, |c, w| compare::<A>(c, w, Ordering::is_le)).comparing(operands),
        row("cvt.s.w >fd, fs", COP1 | 20 << 21 | 0x20, |c, w| c.fpr[w.fd()] = A::from_int(c.fpr[w.fs()] as i32, 0)),
    ];
    rows.extend(on_coprocessor(1, "", |c, w| (state(c).fpu.condition == 1) == wanted(w)));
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
    state_mut(cpu).fpu.range_causes = result.flags.bits();
    state_mut(cpu).fpu.stick(result.flags);
}

fn to_acc(cpu: &mut Cpu, result: Outcome) {
    state_mut(cpu).fpu.acc = result.bits;
    state_mut(cpu).fpu.acc_overflowed = result.flags.contains(Flags::OVERFLOW).into();
    state_mut(cpu).fpu.range_causes = result.flags.bits();
    state_mut(cpu).fpu.stick(result.flags);
}

fn quotient(cpu: &mut Cpu, w: Word, result: Outcome) {
    cpu.fpr[w.fd()] = result.bits;
    state_mut(cpu).fpu.divide_causes = result.flags.bits();
    state_mut(cpu).fpu.stick(result.flags);
}

/// ACC plus or minus the product. The product's flags are only sticky.
fn accumulate<A: Arithmetic>(cpu: &mut Cpu, w: Word, minus: bool) -> Outcome {
    let mut product = A::mul(cpu.fpr[w.fs()], cpu.fpr[w.ft()]);
    if minus {
        product.bits = A::subtrahend(product.bits);
    }
    state_mut(cpu).fpu.stick(product.flags);
    let Fpu {
        acc,
        acc_overflowed,
        ..
    } = state(cpu).fpu;
    A::accumulate(acc, acc_overflowed != 0, product)
}

fn compare<A: Arithmetic>(cpu: &mut Cpu, w: Word, holds: impl Fn(Ordering) -> bool) {
    let order = A::compare(cpu.fpr[w.fs()], cpu.fpr[w.ft()]);
    state_mut(cpu).fpu.condition = order.is_some_and(holds).into();
}

fn operands(cpu: &Cpu, w: Word) -> Comparison {
    ComparisonKind::Float.of(cpu.fpr[w.fs()].into(), cpu.fpr[w.ft()].into())
}
