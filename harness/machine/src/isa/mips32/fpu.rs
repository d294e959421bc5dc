//! The IEEE unit of MIPS32, with 32-bit registers, rounding to nearest and the original NaNs.

use std::cmp::Ordering;

use num_traits::Float;

use crate::cpu::Cpu;
use crate::fault::FaultKind;
use crate::isa::access::COPROCESSOR;
use crate::isa::branch::{on_coprocessor, wanted};
use crate::isa::integer::move_if;
use crate::isa::word::{FD, FS, FT, Operands, RD, RS, RT, Word, primary};
use crate::isa::{Row, row};

const COP1: u32 = primary(0x11);
const COP1X: u32 = primary(0x13);
const WORD: u32 = COP1 | 20 << 21;
/// Which of the eight condition bits is tested, and the value wanted.
const CONDITION: Operands = 7 << 18;
const WANTED: Operands = 1 << 16;

/// A format: `f32` in one register, or `f64` in an even and odd pair, low word first.
trait Format: Float + Into<f64> {
    const INDEX: u32;
    /// Before release 6 a NaN is quiet when its top fraction bit is clear.
    const DEFAULT_NAN: Self;
    fn signals(self) -> bool;
    fn get(cpu: &Cpu, register: usize) -> Self;
    fn set(self, cpu: &mut Cpu, register: usize);
}

impl Format for f32 {
    const INDEX: u32 = 0;
    const DEFAULT_NAN: Self = f32::from_bits(0x7fbf_ffff);

    fn signals(self) -> bool {
        self.is_nan() && self.to_bits() >> 22 & 1 == 1
    }

    fn get(cpu: &Cpu, register: usize) -> Self {
        f32::from_bits(cpu.fpr[register])
    }

    fn set(self, cpu: &mut Cpu, register: usize) {
        cpu.fpr[register] = self.to_bits();
    }
}

impl Format for f64 {
    const INDEX: u32 = 1;
    const DEFAULT_NAN: Self = f64::from_bits(0x7ff7_ffff_ffff_ffff);

    fn signals(self) -> bool {
        self.is_nan() && self.to_bits() >> 51 & 1 == 1
    }

    fn get(cpu: &Cpu, register: usize) -> Self {
        f64::from_bits(cpu.fpr_pair(register))
    }

    fn set(self, cpu: &mut Cpu, register: usize) {
        cpu.set_fpr_pair(register, self.to_bits());
    }
}

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    let control = |selector: u32| row(COP1 | selector << 21, RT | FS, |c, _| c.raise(FaultKind::Unsupported("an access to the IEEE rounding mode or flags")));
    let rows = vec![
        /* movf    */ row(0x01, RS | RD | CONDITION | WANTED, |c, w| move_if(c, w, holds(c, w))),
        /* mfc1    */ row(COP1, RT | FS, |c, w| c.set32(w.rt(), c.fpr[w.fs()])),
        /* cfc1    */ control(2),
        /* mfhc1   */ row(COP1 | 3 << 21, RT | FS, |c, w| c.set32(w.rt(), c.fpr[w.fs() | 1])),
        /* mtc1    */ row(COP1 | 4 << 21, RT | FS, |c, w| c.fpr[w.fs()] = c.get32(w.rt())),
        /* ctc1    */ control(6),
        /* mthc1   */ row(COP1 | 7 << 21, RT | FS, |c, w| c.fpr[w.fs() | 1] = c.get32(w.rt())),
        /* cvt.s.d */ row(COP1 | 17 << 21 | 0x20, FS | FD, |c, w| settle(f64::get(c, w.fs()) as f32, []).set(c, w.fd())),
        /* cvt.d.s */ row(COP1 | 16 << 21 | 0x21, FS | FD, |c, w| settle(f64::from(f32::get(c, w.fs())), []).set(c, w.fd())),
        /* cvt.s.w */ row(WORD | 0x20, FS | FD, |c, w| (c.fpr[w.fs()] as i32 as f32).set(c, w.fd())),
        /* cvt.d.w */ row(WORD | 0x21, FS | FD, |c, w| f64::from(c.fpr[w.fs()] as i32).set(c, w.fd())),
        /* ldc1    */ row(primary(0x35), COPROCESSOR, |c, w| c.load(c.address(w), move |c, bits| c.set_fpr_pair(w.ft(), bits))),
        /* sdc1    */ row(primary(0x3d), COPROCESSOR, |c, w| c.store(c.address(w), c.fpr_pair(w.ft()))),
        /* lwxc1   */ row(COP1X, RS | RT | FD, |c, w| c.load(indexed(c, w), move |c, bits| c.fpr[w.fd()] = bits)),
        /* ldxc1   */ row(COP1X | 0x01, RS | RT | FD, |c, w| c.load(indexed(c, w), move |c, bits| c.set_fpr_pair(w.fd(), bits))),
        /* swxc1   */ row(COP1X | 0x08, RS | RT | FS, |c, w| c.store(indexed(c, w), c.fpr[w.fs()])),
        /* sdxc1   */ row(COP1X | 0x09, RS | RT | FS, |c, w| c.store(indexed(c, w), c.fpr_pair(w.fs()))),
    ];
    [rows, in_format::<f32>(), in_format::<f64>(), on_coprocessor(0x11, CONDITION, holds)].concat()
}

#[rustfmt::skip]
fn in_format<F: Format>() -> Vec<Row> {
    let with = |function: u32, operands, handler| row(COP1 | (16 + F::INDEX) << 21 | function, FS | FD | operands, handler);
    let four = |function: u32, handler| row(COP1X | function | F::INDEX, 31 << 21 | FT | FS | FD, handler);
    vec![
        /* add     */ with(0x00, FT, |c, w| binary::<F>(c, w, |s, t| s + t).set(c, w.fd())),
        /* sub     */ with(0x01, FT, |c, w| binary::<F>(c, w, |s, t| s - t).set(c, w.fd())),
        /* mul     */ with(0x02, FT, |c, w| binary::<F>(c, w, |s, t| s * t).set(c, w.fd())),
        /* div     */ with(0x03, FT, |c, w| binary::<F>(c, w, |s, t| s / t).set(c, w.fd())),
        /* sqrt    */ with(0x04, 0, |c, w| { let s = F::get(c, w.fs()); settle(s.sqrt(), [s]).set(c, w.fd()) }),
        /* abs     */ with(0x05, 0, |c, w| F::get(c, w.fs()).abs().set(c, w.fd())),
        /* mov     */ with(0x06, 0, |c, w| copy_if::<F>(c, w, true)),
        /* neg     */ with(0x07, 0, |c, w| (-F::get(c, w.fs())).set(c, w.fd())),
        /* round.w */ with(0x0c, 0, |c, w| to_word::<F>(c, w, f64::round_ties_even)),
        /* trunc.w */ with(0x0d, 0, |c, w| to_word::<F>(c, w, f64::trunc)),
        /* ceil.w  */ with(0x0e, 0, |c, w| to_word::<F>(c, w, f64::ceil)),
        /* floor.w */ with(0x0f, 0, |c, w| to_word::<F>(c, w, f64::floor)),
        /* movf    */ with(0x11, CONDITION | WANTED, |c, w| copy_if::<F>(c, w, holds(c, w))),
        /* movz    */ with(0x12, RT, |c, w| copy_if::<F>(c, w, c.get(w.rt()) == 0)),
        /* movn    */ with(0x13, RT, |c, w| copy_if::<F>(c, w, c.get(w.rt()) != 0)),
        /* cvt.w   */ with(0x24, 0, |c, w| to_word::<F>(c, w, f64::round_ties_even)),
        /* c.cond  */ row(COP1 | (16 + F::INDEX) << 21 | 0x30, FS | FT | 7 << 8 | 15, compare::<F>),
        /* madd    */ four(0x20, |c, w| unfused::<F>(c, w, |p, r| p + r).set(c, w.fd())),
        /* msub    */ four(0x28, |c, w| unfused::<F>(c, w, |p, r| p - r).set(c, w.fd())),
        /* nmadd   */ four(0x30, |c, w| unfused::<F>(c, w, |p, r| -(p + r)).set(c, w.fd())),
        /* nmsub   */ four(0x38, |c, w| unfused::<F>(c, w, |p, r| -(p - r)).set(c, w.fd())),
    ]
}

/// Replaces the host's NaN by the one that MIPS gives: the first quiet operand, unless one signals.
fn settle<F: Format, const N: usize>(result: F, operands: [F; N]) -> F {
    if !result.is_nan() {
        return result;
    }
    let quiet = !operands.iter().any(|operand| operand.signals());
    operands
        .into_iter()
        .find(|operand| quiet && operand.is_nan())
        .unwrap_or(F::DEFAULT_NAN)
}

fn binary<F: Format>(cpu: &Cpu, w: Word, operation: impl Fn(F, F) -> F) -> F {
    let (s, t) = (F::get(cpu, w.fs()), F::get(cpu, w.ft()));
    settle(operation(s, t), [s, t])
}

/// The product is rounded before it meets the third operand.
fn unfused<F: Format>(cpu: &Cpu, w: Word, operation: impl Fn(F, F) -> F) -> F {
    let (product, addend) = (binary::<F>(cpu, w, |s, t| s * t), F::get(cpu, w.rs()));
    settle(operation(product, addend), [product, addend])
}

fn copy_if<F: Format>(cpu: &mut Cpu, w: Word, condition: bool) {
    if condition {
        F::get(cpu, w.fs()).set(cpu, w.fd());
    }
}

/// Whatever does not fit gives the largest integer, even if it is negative.
fn to_word<F: Format>(cpu: &mut Cpu, w: Word, round: impl Fn(f64) -> f64) {
    let value = round(F::get(cpu, w.fs()).into());
    let fits = (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&value);
    cpu.fpr[w.fd()] = if fits { value as i32 } else { i32::MAX } as u32;
}

/// The low three bits of the word say which of unordered, equal and less make it true.
fn compare<F: Format>(cpu: &mut Cpu, w: Word) {
    let relation = match F::get(cpu, w.fs()).partial_cmp(&F::get(cpu, w.ft())) {
        None => 1,
        Some(Ordering::Equal) => 2,
        Some(Ordering::Less) => 4,
        Some(Ordering::Greater) => 0,
    };
    cpu.conditions[w.field(8) & 7] = w.0 & relation != 0;
}

fn holds(cpu: &Cpu, w: Word) -> bool {
    cpu.conditions[w.field(18) & 7] == wanted(w)
}

fn indexed(cpu: &Cpu, w: Word) -> u32 {
    cpu.get32(w.rs()).wrapping_add(cpu.get32(w.rt()))
}
