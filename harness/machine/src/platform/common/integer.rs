//! The 32-bit integer instructions that every MIPS has.

use crate::cpu::Cpu;
use crate::fault::FaultKind;
use crate::isa::Native::{As, Fallible, Same};
use crate::isa::word::{Word, primary, regimm};
use crate::isa::{Action, Row, SCRATCH, native, row};
use crate::memory::ComparisonKind::{Equal, Signed, Unsigned};

const RS: u32 = 31 << 21;
const RT: u32 = 31 << 16;
pub const RD: u32 = 31 << 11;

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    vec![
        native(Same, "sll >rd, rt, sa", 0x00, |c, w| c.set32(w.rd(), c.get32(w.rt()) << w.sa())).alias("nop"),
        native(Same, "srl >rd, rt, sa", 0x02, |c, w| c.set32(w.rd(), c.get32(w.rt()) >> w.sa())),
        native(As(narrow_first), "sra >rd, rt, sa", 0x03, |c, w| shift_arithmetic(c, w, w.sa())),
        native(Same, "sllv >rd, rt, rs", 0x04, |c, w| words(c, w, |s, t| t.wrapping_shl(s))),
        native(Same, "srlv >rd, rt, rs", 0x06, |c, w| words(c, w, |s, t| t.wrapping_shr(s))),
        native(As(narrow_first), "srav >rd, rt, rs", 0x07, |c, w| shift_arithmetic(c, w, c.get32(w.rs()))),
        Row::new("syscall | code", 0x0c, Action::Syscall),
        row("break | code", 0x0d, |c, _| c.raise(FaultKind::Break)),
        native(Same, "mfhi >rd | hi", 0x10, |c, w| c.set(w.rd(), c.core.hi[0])),
        native(Same, "mthi rs | >hi", 0x11, |c, w| c.core.hi[0] = c.get(w.rs())),
        native(Same, "mflo >rd | lo", 0x12, |c, w| c.set(w.rd(), c.core.lo[0])),
        native(Same, "mtlo rs | >lo", 0x13, |c, w| c.core.lo[0] = c.get(w.rs())),
        row("div rs, rt | >hi >lo", 0x1a, |c, w| c.set_halves(0, divide(c.get32(w.rs()), c.get32(w.rt())))),
        row("divu rs, rt | >hi >lo", 0x1b, |c, w| c.set_halves(0, divide_unsigned(c.get32(w.rs()), c.get32(w.rt())))),
        row("add >rd, rs, rt", 0x20, |c, w| checked32(c, w.rd(), w, c.get(w.rt()), i32::overflowing_add)),
        native(As(add_and_extend), "addu >rd, rs, rt", 0x21, |c, w| words(c, w, u32::wrapping_add)).alias("move rd, rs"),
        row("sub >rd, rs, rt", 0x22, |c, w| checked32(c, w.rd(), w, c.get(w.rt()), i32::overflowing_sub)),
        native(As(|w| add_negated(w, 0x09)), "subu >rd, rs, rt", 0x23, |c, w| words(c, w, u32::wrapping_sub)).alias("negu rd, rt"),
        native(Same, "and >rd, rs, rt", 0x24, |c, w| longs(c, w, |s, t| s & t)),
        native(Same, "or >rd, rs, rt", 0x25, |c, w| longs(c, w, |s, t| s | t)).alias("move rd, rs"),
        native(Same, "xor >rd, rs, rt", 0x26, |c, w| longs(c, w, |s, t| s ^ t)),
        native(Same, "nor >rd, rs, rt", 0x27, |c, w| longs(c, w, |s, t| !(s | t))).alias("not rd, rs"),
        native(Same, "slt >rd, rs, rt", 0x2a, |c, w| longs(c, w, |s, t| less(s, t).into()))
            .comparing(|c, w| Signed.of(c.get(w.rs()), c.get(w.rt()))),
        native(Same, "sltu >rd, rs, rt", 0x2b, |c, w| longs(c, w, |s, t| (s < t).into()))
            .comparing(|c, w| Unsigned.of(c.get(w.rs()), c.get(w.rt()))),
        row("addi >rt, rs, imm", primary(0x08), |c, w| checked32(c, w.rt(), w, w.signed(), i32::overflowing_add)),
        native(Same, "addiu >rt, rs, imm", primary(0x09), |c, w| c.set32(w.rt(), w.address(c))),
        native(Same, "slti >rt, rs, imm", primary(0x0a), |c, w| c.set(w.rt(), less(c.get(w.rs()), w.signed()).into()))
            .comparing(|c, w| Signed.of(c.get(w.rs()), w.signed())),
        native(Same, "sltiu >rt, rs, imm", primary(0x0b), |c, w| c.set(w.rt(), (c.get(w.rs()) < w.signed()).into()))
            .comparing(|c, w| Unsigned.of(c.get(w.rs()), w.signed())),
        native(Same, "andi >rt, rs, uimm", primary(0x0c), |c, w| c.set(w.rt(), c.get(w.rs()) & w.unsigned())),
        native(Same, "ori >rt, rs, uimm", primary(0x0d), |c, w| c.set(w.rt(), c.get(w.rs()) | w.unsigned())),
        native(Same, "xori >rt, rs, uimm", primary(0x0e), |c, w| c.set(w.rt(), c.get(w.rs()) ^ w.unsigned())),
        native(Same, "lui >rt, uimm", primary(0x0f), |c, w| c.set32(w.rt(), w.0 << 16)),
    ]
}

/// The multiplications of all but the R5900, which gives them a third operand.
#[rustfmt::skip]
pub fn products() -> Vec<Row> {
    vec![
        native(Same, "mult rs, rt | >hi >lo", 0x18, |c, w| product(c, w, |_, s, t| multiply(s, t))),
        native(Same, "multu rs, rt | >hi >lo", 0x19, |c, w| product(c, w, |_, s, t| multiply_unsigned(s, t))),
    ]
}

/// What MIPS II adds.
#[rustfmt::skip]
pub fn traps() -> Vec<Row> {
    vec![
        native(As(|_| [0; 3]), "sync.p", 0x40f, |_, _| ()),
        native(As(|_| [0; 3]), "sync | anyd", 0x0f, |_, _| ()),
        native(Fallible, "tge rs, rt | trapcode", 0x30, |c, w| trap_if(c, !less(c.get(w.rs()), c.get(w.rt())))),
        native(Fallible, "tgeu rs, rt | trapcode", 0x31, |c, w| trap_if(c, c.get(w.rs()) >= c.get(w.rt()))),
        native(Fallible, "tlt rs, rt | trapcode", 0x32, |c, w| trap_if(c, less(c.get(w.rs()), c.get(w.rt())))),
        native(Fallible, "tltu rs, rt | trapcode", 0x33, |c, w| trap_if(c, c.get(w.rs()) < c.get(w.rt()))),
        native(Fallible, "teq rs, rt | trapcode", 0x34, |c, w| trap_if(c, c.get(w.rs()) == c.get(w.rt()))),
        native(Fallible, "tne rs, rt | trapcode", 0x36, |c, w| trap_if(c, c.get(w.rs()) != c.get(w.rt()))),
        native(Fallible, "tgei rs, imm", regimm(0x08), |c, w| trap_if(c, !less(c.get(w.rs()), w.signed()))),
        native(Fallible, "tgeiu rs, imm", regimm(0x09), |c, w| trap_if(c, c.get(w.rs()) >= w.signed())),
        native(Fallible, "tlti rs, imm", regimm(0x0a), |c, w| trap_if(c, less(c.get(w.rs()), w.signed()))),
        native(Fallible, "tltiu rs, imm", regimm(0x0b), |c, w| trap_if(c, c.get(w.rs()) < w.signed())),
        native(Fallible, "teqi rs, imm", regimm(0x0c), |c, w| trap_if(c, c.get(w.rs()) == w.signed())),
        native(Fallible, "tnei rs, imm", regimm(0x0e), |c, w| trap_if(c, c.get(w.rs()) != w.signed())),
    ]
}

/// What MIPS IV adds.
#[rustfmt::skip]
pub fn conditional_moves() -> Vec<Row> {
    vec![
        native(Same, "movz +rd, rs, rt", 0x0a, |c, w| move_if(c, w, c.get(w.rt()) == 0)).comparing(|c, w| Equal.of(c.get(w.rt()), 0)),
        native(Same, "movn +rd, rs, rt", 0x0b, |c, w| move_if(c, w, c.get(w.rt()) != 0)).comparing(|c, w| Equal.of(c.get(w.rt()), 0)),
    ]
}

pub fn words(cpu: &mut Cpu, w: Word, operation: impl Fn(u32, u32) -> u32) {
    cpu.set32(w.rd(), operation(cpu.get32(w.rs()), cpu.get32(w.rt())));
}

pub fn longs(cpu: &mut Cpu, w: Word, operation: impl Fn(u64, u64) -> u64) {
    cpu.set(w.rd(), operation(cpu.get(w.rs()), cpu.get(w.rt())));
}

/// Sets HI and LO to `operation` of them and the two operands.
pub fn product(cpu: &mut Cpu, w: Word, operation: impl Fn(u64, u32, u32) -> u64) {
    let result = operation(cpu.halves(0), cpu.get32(w.rs()), cpu.get32(w.rt()));
    cpu.set_halves(0, result);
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

fn checked32(cpu: &mut Cpu, to: usize, w: Word, t: u64, operation: fn(i32, i32) -> (i32, bool)) {
    match operation(cpu.get(w.rs()) as i32, t as i32) {
        (_, true) if cpu.strict => cpu.raise(FaultKind::Overflow),
        (result, _) => cpu.set32(to, result as u32),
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
    [w.0 & RT | SCRATCH << 11, w.0 & !RT | SCRATCH << 16, 0]
}

/// Unicorn makes `addu` with register 0 a plain move, which would not extend the sign.
fn add_and_extend(w: Word) -> [u32; 3] {
    let other = (w.rs() | w.rt()) as u32;
    [
        if w.rs() == 0 || w.rt() == 0 {
            other << 16 | w.0 & RD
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
        w.0 & RT | SCRATCH << 11 | 0x27,
        w.0 & RS | SCRATCH << 16 | SCRATCH << 11 | 0x2d,
        primary(add_one) | SCRATCH << 21 | (w.rd() as u32) << 16 | 1,
    ]
}
