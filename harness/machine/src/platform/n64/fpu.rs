//! The VR4300's FPU. It leaves subnormal numbers, quiet NaNs and oversized integers to software, by
//! an exception that cannot be masked, and no game has that software.

use rustc_apfloat::Round::{self, NearestTiesToEven, TowardNegative, TowardPositive, TowardZero};

use crate::cpu::Cpu;
use crate::fault::FaultKind;
use crate::isa::syntax::Field;
use crate::isa::word::Word;
use crate::isa::{Row, row};
use crate::platform::common::ieee::arithmetic::{
    self, Causes, INEXACT, INVALID, UNDERFLOW, UNIMPLEMENTED,
};
use crate::platform::common::ieee::{self, COP1, Format, Unit, Variant, finish, mode, raise, with};

const LONG: u32 = COP1 | 21 << 21;
const IMPLEMENTATION: u32 = 0x0a00;
/// The bits of the control register that exist.
const CONTROL_BITS: u32 = 0x0183_ffff;
/// The lowest bit of each register field of an arithmetic instruction.
const ODD_REGISTERS: u32 = 1 << 16 | 1 << 11 | 1 << 6;

/// It has one condition bit, which no instruction names.
pub const FIELDS: [Field; 2] = [Field::ignored("tested", 0), Field::ignored("set", 0)];

struct Vr4300;

impl Variant for Vr4300 {
    const IS_BIG_ENDIAN: bool = true;
    const OUT_OF_RANGE: Causes = UNIMPLEMENTED;

    #[inline(always)]
    fn takes<F: Format>(number: F) -> bool {
        !number.is_subnormal() && (!number.is_nan() || number.signals())
    }

    /// While registers are paired, the manual leaves arithmetic on an odd one undefined.
    #[inline(always)]
    fn knows(unit: &Unit, w: Word) -> bool {
        w.0 & ODD_REGISTERS == 0 || unit.is_wide()
    }

    fn deliver<F: Format>(unit: &Unit, (result, causes): (F, Causes)) -> (F, Causes) {
        if causes & UNDERFLOW == 0 && !result.is_subnormal() {
            return (result, causes);
        }
        if !unit.flushes() || unit.traps(UNDERFLOW | INEXACT) {
            return (result, UNIMPLEMENTED);
        }
        let size = match (unit.mode(), result.is_sign_negative()) {
            (TowardPositive, false) | (TowardNegative, true) => F::min_positive_value(),
            _ if result.is_normal() => result,
            _ => F::zero(),
        };
        (size.copysign(result), UNDERFLOW | INEXACT)
    }
}

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    let own = vec![
        row("dmfc1 >rt, ds", COP1 | 1 << 21, |c, w| c.set(w.rt(), f64::get(c, w.fs()).to_bits())),
        row("dmtc1 rt, >ds", COP1 | 5 << 21, |c, w| f64::from_bits(c.get(w.rt())).set(c, w.fs())),
        row("cfc1 >rt, cs", COP1 | 2 << 21, read_control),
        row("ctc1 rt, cs", COP1 | 6 << 21, write_control),
        row("cvt.s.l >fd, ds", LONG | 0x20, from_long::<f32>),
        row("cvt.d.l >dd, ds", LONG | 0x21, from_long::<f64>),
    ];
    [own, in_format::<f32>(), in_format::<f64>(), ieee::rows::<Vr4300>()].concat()
}

#[rustfmt::skip]
fn in_format<F: Format>() -> Vec<Row> {
    vec![
        with::<F>("abs.* >?d, ?s", 0x05, |c, w| set_sign(c, w, F::abs)),
        with::<F>("mov.* >?d, ?s", 0x06, copy::<F>),
        with::<F>("neg.* >?d, ?s", 0x07, |c, w| set_sign(c, w, |s: F| -s)),
        with::<F>("round.l.* >dd, ?s", 0x08, |c, w| to_long::<F>(c, w, NearestTiesToEven)),
        with::<F>("trunc.l.* >dd, ?s", 0x09, |c, w| to_long::<F>(c, w, TowardZero)),
        with::<F>("ceil.l.* >dd, ?s", 0x0a, |c, w| to_long::<F>(c, w, TowardPositive)),
        with::<F>("floor.l.* >dd, ?s", 0x0b, |c, w| to_long::<F>(c, w, TowardNegative)),
        with::<F>("cvt.l.* >dd, ?s", 0x25, |c, w| to_long::<F>(c, w, mode(c))),
    ]
}

fn copy<F: Format>(cpu: &mut Cpu, w: Word) {
    match Vr4300::knows(cpu.state(), w) {
        true => F::get(cpu, w.fs()).set(cpu, w.fd()),
        false => _ = raise::<Vr4300>(cpu, w, 0),
    }
}

/// It counts as arithmetic here.
fn set_sign<F: Format>(cpu: &mut Cpu, w: Word, change: impl Fn(F) -> F) {
    let outcome = match F::get(cpu, w.fs()) {
        s if !Vr4300::takes(s) => (F::zero(), UNIMPLEMENTED),
        s if s.is_nan() => (F::DEFAULT_NAN, INVALID),
        s => (change(s), 0),
    };
    finish::<Vr4300, F>(cpu, w, outcome);
}

fn to_long<F: Format>(cpu: &mut Cpu, w: Word, mode: Round) {
    const LIMIT: f64 = (1_u64 << 53) as f64;
    let s = F::get(cpu, w.fs());
    let (value, whole) = (s.into(), arithmetic::whole(s.into(), mode));
    let causes = match Vr4300::takes(s) && f64::abs(value) < LIMIT {
        true => Causes::from(whole != value),
        false => UNIMPLEMENTED,
    };
    if raise::<Vr4300>(cpu, w, causes) {
        f64::from_bits(whole as i64 as u64).set(cpu, w.fd());
    }
}

fn from_long<F: Format>(cpu: &mut Cpu, w: Word) {
    let outcome = match f64::get(cpu, w.fs()).to_bits() as i64 {
        long if matches!(long >> 55, -1 | 0) => arithmetic::from_long(long, mode(cpu)),
        _ => (F::zero(), UNIMPLEMENTED),
    };
    finish::<Vr4300, F>(cpu, w, outcome);
}

pub fn set_control(unit: &mut Unit, value: u32) {
    unit.set_control(value & CONTROL_BITS);
    unit.set_flushing(value);
}

fn read_control(cpu: &mut Cpu, w: Word) {
    match w.fs() {
        0 => cpu.set32(w.rt(), IMPLEMENTATION),
        31 => cpu.set32(w.rt(), cpu.state::<Unit>().control()),
        _ => cpu.raise(FaultKind::UnknownInstruction),
    }
}

fn write_control(cpu: &mut Cpu, w: Word) {
    let (value, mut unit) = (cpu.get32(w.rt()), *cpu.state::<Unit>());
    set_control(&mut unit, value);
    match w.fs() {
        31 if unit.traps(value >> 12 & 63) => cpu.raise(FaultKind::FloatException),
        31 => *cpu.state_mut() = unit,
        _ => cpu.raise(FaultKind::UnknownInstruction),
    }
}
