//! The 32-bit integer instructions that both CPUs have.

use super::Native::{As, Same};
use super::word::{IMMEDIATE, Operands, RD, RS, RT, SA, Word, primary, regimm};
use super::{Action, Row, SCRATCH, native, row};
use crate::cpu::Cpu;
use crate::fault::FaultKind;

pub const REGISTERS: Operands = RS | RT | RD;
pub const SHIFT: Operands = RT | RD | SA;
pub const CONSTANT: Operands = RS | RT | IMMEDIATE;
const TRAP: Operands = RS | RT | 0xffc0;
const CODE: Operands = 0x03ff_ffc0;

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    vec![
        /* sll   */ native(Same, 0x00, SHIFT, |c, w| c.set32(w.rd(), c.get32(w.rt()) << w.sa())),
        /* srl   */ native(Same, 0x02, SHIFT, |c, w| c.set32(w.rd(), c.get32(w.rt()) >> w.sa())),
        /* sra   */ native(As(narrow_first), 0x03, SHIFT, |c, w| shift_arithmetic(c, w, w.sa())),
        /* sllv  */ native(Same, 0x04, REGISTERS, |c, w| words(c, w, |s, t| t.wrapping_shl(s))),
        /* srlv  */ native(Same, 0x06, REGISTERS, |c, w| words(c, w, |s, t| t.wrapping_shr(s))),
        /* srav  */ native(As(narrow_first), 0x07, REGISTERS, |c, w| shift_arithmetic(c, w, c.get32(w.rs()))),
        /* movz  */ native(Same, 0x0a, REGISTERS, |c, w| move_if(c, w, c.get(w.rt()) == 0)),
        /* movn  */ native(Same, 0x0b, REGISTERS, |c, w| move_if(c, w, c.get(w.rt()) != 0)),
        /* syscall */ Row::new(0x0c, CODE, Action::Syscall),
        /* break */ row(0x0d, CODE, |c, _| c.raise(FaultKind::Break)),
        /* sync  */ native(As(|_| [0; 3]), 0x0f, SA, |_, _| ()),
        /* mfhi  */ native(Same, 0x10, RD, |c, w| c.set(w.rd(), c.core.hi[0])),
        /* mthi  */ native(Same, 0x11, RS, |c, w| c.core.hi[0] = c.get(w.rs())),
        /* mflo  */ native(Same, 0x12, RD, |c, w| c.set(w.rd(), c.core.lo[0])),
        /* mtlo  */ native(Same, 0x13, RS, |c, w| c.core.lo[0] = c.get(w.rs())),
        /* div   */ row(0x1a, RS | RT, |c, w| c.set_halves(0, divide(c.get32(w.rs()), c.get32(w.rt())))),
        /* divu  */ row(0x1b, RS | RT, |c, w| c.set_halves(0, divide_unsigned(c.get32(w.rs()), c.get32(w.rt())))),
        /* add   */ row(0x20, REGISTERS, |c, w| checked32(c, w.rd(), w, c.get(w.rt()), i32::checked_add)),
        /* addu  */ native(As(add_and_extend), 0x21, REGISTERS, |c, w| words(c, w, u32::wrapping_add)),
        /* sub   */ row(0x22, REGISTERS, |c, w| checked32(c, w.rd(), w, c.get(w.rt()), i32::checked_sub)),
        /* subu  */ native(As(|w| add_negated(w, 0x09)), 0x23, REGISTERS, |c, w| words(c, w, u32::wrapping_sub)),
        /* and   */ native(Same, 0x24, REGISTERS, |c, w| longs(c, w, |s, t| s & t)),
        /* or    */ native(Same, 0x25, REGISTERS, |c, w| longs(c, w, |s, t| s | t)),
        /* xor   */ native(Same, 0x26, REGISTERS, |c, w| longs(c, w, |s, t| s ^ t)),
        /* nor   */ native(Same, 0x27, REGISTERS, |c, w| longs(c, w, |s, t| !(s | t))),
        /* slt   */ native(Same, 0x2a, REGISTERS, |c, w| longs(c, w, |s, t| less(s, t).into())),
        /* sltu  */ native(Same, 0x2b, REGISTERS, |c, w| longs(c, w, |s, t| (s < t).into())),
        /* tge   */ row(0x30, TRAP, |c, w| trap_if(c, !less(c.get(w.rs()), c.get(w.rt())))),
        /* tgeu  */ row(0x31, TRAP, |c, w| trap_if(c, c.get(w.rs()) >= c.get(w.rt()))),
        /* tlt   */ row(0x32, TRAP, |c, w| trap_if(c, less(c.get(w.rs()), c.get(w.rt())))),
        /* tltu  */ row(0x33, TRAP, |c, w| trap_if(c, c.get(w.rs()) < c.get(w.rt()))),
        /* teq   */ row(0x34, TRAP, |c, w| trap_if(c, c.get(w.rs()) == c.get(w.rt()))),
        /* tne   */ row(0x36, TRAP, |c, w| trap_if(c, c.get(w.rs()) != c.get(w.rt()))),
        /* tgei  */ row(regimm(0x08), RS | IMMEDIATE, |c, w| trap_if(c, !less(c.get(w.rs()), w.signed()))),
        /* tgeiu */ row(regimm(0x09), RS | IMMEDIATE, |c, w| trap_if(c, c.get(w.rs()) >= w.signed())),
        /* tlti  */ row(regimm(0x0a), RS | IMMEDIATE, |c, w| trap_if(c, less(c.get(w.rs()), w.signed()))),
        /* tltiu */ row(regimm(0x0b), RS | IMMEDIATE, |c, w| trap_if(c, c.get(w.rs()) < w.signed())),
        /* teqi  */ row(regimm(0x0c), RS | IMMEDIATE, |c, w| trap_if(c, c.get(w.rs()) == w.signed())),
        /* tnei  */ row(regimm(0x0e), RS | IMMEDIATE, |c, w| trap_if(c, c.get(w.rs()) != w.signed())),
        /* addi  */ row(primary(0x08), CONSTANT, |c, w| checked32(c, w.rt(), w, w.signed(), i32::checked_add)),
        /* addiu */ native(Same, primary(0x09), CONSTANT, |c, w| c.set32(w.rt(), c.address(w))),
        /* slti  */ native(Same, primary(0x0a), CONSTANT, |c, w| c.set(w.rt(), less(c.get(w.rs()), w.signed()).into())),
        /* sltiu */ native(Same, primary(0x0b), CONSTANT, |c, w| c.set(w.rt(), (c.get(w.rs()) < w.signed()).into())),
        /* andi  */ native(Same, primary(0x0c), CONSTANT, |c, w| c.set(w.rt(), c.get(w.rs()) & w.unsigned())),
        /* ori   */ native(Same, primary(0x0d), CONSTANT, |c, w| c.set(w.rt(), c.get(w.rs()) | w.unsigned())),
        /* xori  */ native(Same, primary(0x0e), CONSTANT, |c, w| c.set(w.rt(), c.get(w.rs()) ^ w.unsigned())),
        /* lui   */ native(Same, primary(0x0f), RT | IMMEDIATE, |c, w| c.set32(w.rt(), w.0 << 16)),
    ]
}

pub fn words(cpu: &mut Cpu, w: Word, operation: impl Fn(u32, u32) -> u32) {
    cpu.set32(w.rd(), operation(cpu.get32(w.rs()), cpu.get32(w.rt())));
}

pub fn longs(cpu: &mut Cpu, w: Word, operation: impl Fn(u64, u64) -> u64) {
    cpu.set(w.rd(), operation(cpu.get(w.rs()), cpu.get(w.rt())));
}

pub fn move_if(cpu: &mut Cpu, w: Word, condition: bool) {
    cpu.set(w.rd(), cpu.get(if condition { w.rs() } else { w.rd() }));
}

fn less(s: u64, t: u64) -> bool {
    (s as i64) < t as i64
}

fn shift_arithmetic(cpu: &mut Cpu, w: Word, amount: u32) {
    cpu.set32(
        w.rd(),
        (cpu.get32(w.rt()) as i32).wrapping_shr(amount) as u32,
    );
}

fn trap_if(cpu: &mut Cpu, condition: bool) {
    if condition {
        cpu.raise(FaultKind::Trap);
    }
}

fn checked32(cpu: &mut Cpu, to: usize, w: Word, t: u64, operation: fn(i32, i32) -> Option<i32>) {
    match operation(cpu.get(w.rs()) as i32, t as i32) {
        Some(result) => cpu.set32(to, result as u32),
        None => cpu.raise(FaultKind::Overflow),
    }
}

pub fn multiply(s: u32, t: u32) -> u64 {
    (i64::from(s as i32) * i64::from(t as i32)) as u64
}

pub fn multiply_unsigned(s: u32, t: u32) -> u64 {
    u64::from(s) * u64::from(t)
}

/// The remainder above the quotient. Dividing by zero does not trap: the dividend is left over.
pub fn divide(s: u32, t: u32) -> u64 {
    let (s, t) = (s as i32, t as i32);
    let (remainder, quotient) = match t {
        0 => (s, if s < 0 { 1 } else { -1 }),
        _ => (s.wrapping_rem(t), s.wrapping_div(t)),
    };
    u64::from(remainder as u32) << 32 | u64::from(quotient as u32)
}

pub fn divide_unsigned(s: u32, t: u32) -> u64 {
    u64::from(s.checked_rem(t).unwrap_or(s)) << 32 | u64::from(s.checked_div(t).unwrap_or(u32::MAX))
}

/// Unicorn's 32-bit arithmetic shifts assume a sign-extended operand, so `sll` makes it one.
fn narrow_first(w: Word) -> [u32; 3] {
    let rt = RT as u32;
    [w.0 & rt | SCRATCH << 11, w.0 & !rt | SCRATCH << 16, 0]
}

/// Unicorn makes `addu` with register 0 a plain move, which would not extend the sign.
fn add_and_extend(w: Word) -> [u32; 3] {
    let other = (w.rs() | w.rt()) as u32;
    [
        if w.rs() == 0 || w.rt() == 0 {
            other << 16 | w.0 & RD as u32
        } else {
            w.0
        },
        0,
        0,
    ]
}

/// A subtraction would fire the hook that calls Rust, so this adds the complement and one.
/// `add_one` is the opcode of `addiu` or `daddiu`.
pub fn add_negated(w: Word, add_one: u32) -> [u32; 3] {
    [
        w.0 & RT as u32 | SCRATCH << 11 | 0x27,
        w.0 & RS as u32 | SCRATCH << 16 | SCRATCH << 11 | 0x2d,
        primary(add_one) | SCRATCH << 21 | (w.rd() as u32) << 16 | 1,
    ]
}
