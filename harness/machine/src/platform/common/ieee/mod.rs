//! The rows of an IEEE floating-point unit.

pub mod arithmetic;
mod format;
mod unit;
mod variant;

use rustc_apfloat::Round::{self, NearestTiesToEven, TowardNegative, TowardPositive, TowardZero};

use self::arithmetic::Operation::{self, Add, Divide, Multiply, SquareRoot, Subtract};
use self::arithmetic::{Causes, INVALID, UNIMPLEMENTED, compute, ordinary, quickly, round, widen};
pub use self::format::Format;
pub use self::unit::{Unit, set_wide};
pub use self::variant::{Variant, Whole};
use super::branches::{on_coprocessor, wanted};
use super::integer::move_if;
use crate::cpu::Cpu;
use crate::fault::FaultKind;
use crate::isa::Native::As;
use crate::isa::syntax::Field;
use crate::isa::word::{Word, primary};
use crate::isa::{Handler, Row, native, row};
use crate::memory::ComparisonKind::Equal;
use crate::memory::in_order;

pub const COP1: u32 = primary(0x11);
const COP1X: u32 = primary(0x13);
const WORD: u32 = COP1 | 20 << 21;
const CONDITIONS: [&str; 16] = [
    "f", "un", "eq", "ueq", "olt", "ult", "ole", "ule", "sf", "ngle", "seq", "ngl", "lt", "nge",
    "le", "ngt",
];

/// Which of the eight condition bits is tested, and which is set.
pub const TESTED: Field = Field::text("tested", 7 << 18, |w| format!("$fcc{}", w.field(18) & 7));
pub const SET: Field = Field::text("set", 7 << 8, |w| format!("$fcc{}", w.field(8) & 7));

/// What MIPS II has, but for the control registers.
#[rustfmt::skip]
pub fn rows<V: Variant>() -> Vec<Row> {
    let rows = vec![
        row("mfc1 >rt, fs", COP1, |c, w| c.set32(w.rt(), c.fpr[w.fs()])),
        row("mtc1 rt, >fs", COP1 | 4 << 21, |c, w| c.fpr[w.fs()] = c.get32(w.rt())),
        row("cvt.s.d >fd, ds", COP1 | 17 << 21 | 0x20, |c, w| { let s = f64::get(c, w.fs()); convert::<V, _, _>(c, w, s, s as f32) }),
        row("cvt.d.s >dd, fs", COP1 | 16 << 21 | 0x21, |c, w| { let s = f32::get(c, w.fs()); convert::<V, _, _>(c, w, s, f64::from(s)) }),
        row("cvt.s.w >fd, fs", WORD | 0x20, |c, w| { let s = f64::from(c.fpr[w.fs()] as i32); convert::<V, _, _>(c, w, s, s as f32) }),
        row("cvt.d.w >dd, fs", WORD | 0x21, |c, w| finish::<V, _>(c, w, (f64::from(c.fpr[w.fs()] as i32), 0))),
        row("ldc1 >dt, imm(rs) | mem8", primary(0x35), |c, w| c.load(w.address(c), move |c, bits| f64::from_bits(in_order(V::IS_BIG_ENDIAN, bits)).set(c, w.ft()))),
        row("sdc1 dt, imm(rs) | >mem8", primary(0x3d), |c, w| c.store(w.address(c), in_order(V::IS_BIG_ENDIAN, f64::get(c, w.ft()).to_bits()))),
    ];
    [rows, in_format::<V, f32>(), in_format::<V, f64>(), on_coprocessor(1, "tested, ", holds)].concat()
}

/// What MIPS IV and MIPS32 add.
#[rustfmt::skip]
pub fn mips32_rows() -> Vec<Row> {
    let rows = vec![
        row("cfc1 >rt, cs", COP1 | 2 << 21, unit::read_control),
        row("ctc1 rt, cs", COP1 | 6 << 21, unit::write_control),
        row("movf +rd, rs, tested", 0x01, |c, w| move_if(c, w, holds(c, w))),
        row("movt +rd, rs, tested", 1 << 16 | 0x01, |c, w| move_if(c, w, holds(c, w))),
        row("mfhc1 >rt, ds", COP1 | 3 << 21, |c, w| c.set32(w.rt(), c.fpr[w.fs() | 1])),
        row("mthc1 rt, +ds", COP1 | 7 << 21, |c, w| c.fpr[w.fs() | 1] = c.get32(w.rt())),
        row("lwxc1 >fd, rt(rs) | mem4", COP1X, |c, w| c.load(indexed(c, w), move |c, bits| c.fpr[w.fd()] = bits)),
        row("ldxc1 >dd, rt(rs) | mem8", COP1X | 0x01, |c, w| c.load(indexed(c, w), move |c, bits| c.set_fpr_pair(w.fd(), bits))),
        row("swxc1 fs, rt(rs) | >mem4", COP1X | 0x08, |c, w| c.store(indexed(c, w), c.fpr[w.fs()])),
        row("sdxc1 ds, rt(rs) | >mem8", COP1X | 0x09, |c, w| c.store(indexed(c, w), c.fpr_pair(w.fs()))),
        native(As(|_| [0; 3]), "prefx cs, rt(rs)", COP1X | 0x0f, |_, _| ()),
    ];
    [rows, later_in_format::<f32>(), later_in_format::<f64>()].concat()
}

/// In `syntax`, `*` stands for the format's suffix and `?` for the first letter of its operands.
fn spelt<F: Format>(syntax: &str) -> String {
    (syntax.replace('*', &F::SUFFIX.to_string())).replace('?', &F::OPERAND.to_string())
}

pub fn with<F: Format>(syntax: &str, function: u32, handler: Handler) -> Row {
    row(
        spelt::<F>(syntax),
        COP1 | (16 + F::INDEX) << 21 | function,
        handler,
    )
}

#[rustfmt::skip]
fn in_format<V: Variant, F: Format>() -> Vec<Row> {
    let mut rows = vec![
        with::<F>("add.* >?d, ?s, ?t", 0x00, |c, w| binary::<V, F>(c, w, Add, w.ft())),
        with::<F>("sub.* >?d, ?s, ?t", 0x01, |c, w| binary::<V, F>(c, w, Subtract, w.ft())),
        with::<F>("mul.* >?d, ?s, ?t", 0x02, |c, w| binary::<V, F>(c, w, Multiply, w.ft())),
        with::<F>("div.* >?d, ?s, ?t", 0x03, |c, w| binary::<V, F>(c, w, Divide, w.ft())),
        with::<F>("sqrt.* >?d, ?s", 0x04, |c, w| binary::<V, F>(c, w, SquareRoot, w.fs())),
        with::<F>("abs.* >?d, ?s", 0x05, |c, w| F::get(c, w.fs()).abs().set(c, w.fd())),
        with::<F>("mov.* >?d, ?s", 0x06, |c, w| copy_if::<F>(c, w, true)),
        with::<F>("neg.* >?d, ?s", 0x07, |c, w| (-F::get(c, w.fs())).set(c, w.fd())),
        with::<F>("round.w.* >fd, ?s", 0x0c, |c, w| to_word::<V, F>(c, w, NearestTiesToEven)),
        with::<F>("trunc.w.* >fd, ?s", 0x0d, |c, w| to_word::<V, F>(c, w, TowardZero)),
        with::<F>("ceil.w.* >fd, ?s", 0x0e, |c, w| to_word::<V, F>(c, w, TowardPositive)),
        with::<F>("floor.w.* >fd, ?s", 0x0f, |c, w| to_word::<V, F>(c, w, TowardNegative)),
        with::<F>("cvt.w.* >fd, ?s", 0x24, |c, w| to_word::<V, F>(c, w, mode(c))),
    ];
    rows.extend(CONDITIONS.iter().zip(0x30..).map(|(name, function)| {
        with::<F>(&format!("c.{name}.* set, ?s, ?t"), function, compare::<V, F>)
            .alias(spelt::<F>(&format!("c.{name}.* ?s, ?t")))
            .comparing(|c, w| F::COMPARED_AS.of(F::get(c, w.fs()).bits(), F::get(c, w.ft()).bits()))
    }));
    rows
}

#[rustfmt::skip]
fn later_in_format<F: Format>() -> Vec<Row> {
    let four = |name, function: u32, handler| row(spelt::<F>(&format!("{name}.* >?d, ?r, ?s, ?t")), COP1X | function | F::INDEX, handler);
    let with_zero = |row: Row| row.comparing(|c, w| Equal.of(c.get(w.rt()), 0));
    vec![
        with::<F>("movf.* +?d, ?s, tested", 0x11, |c, w| copy_if::<F>(c, w, holds(c, w))),
        with::<F>("movt.* +?d, ?s, tested", 1 << 16 | 0x11, |c, w| copy_if::<F>(c, w, holds(c, w))),
        with_zero(with::<F>("movz.* +?d, ?s, rt", 0x12, |c, w| copy_if::<F>(c, w, c.get(w.rt()) == 0))),
        with_zero(with::<F>("movn.* +?d, ?s, rt", 0x13, |c, w| copy_if::<F>(c, w, c.get(w.rt()) != 0))),
        // A CPU may be a unit off in these two. We give what two exact steps do, as qemu does.
        with::<F>("recip.* >?d, ?s", 0x15, |c, w| reciprocal(c, w, (F::get(c, w.fs()), 0))),
        with::<F>("rsqrt.* >?d, ?s", 0x16, |c, w| { let s = F::get(c, w.fs()); reciprocal(c, w, compute(SquareRoot, s, s, mode(c))) }),
        four("madd", 0x20, |c, w| unfused::<F>(c, w, Add, false)),
        four("msub", 0x28, |c, w| unfused::<F>(c, w, Subtract, false)),
        four("nmadd", 0x30, |c, w| unfused::<F>(c, w, Add, true)),
        four("nmsub", 0x38, |c, w| unfused::<F>(c, w, Subtract, true)),
    ]
}

pub fn mode(cpu: &Cpu) -> Round {
    cpu.state::<Unit>().mode()
}

/// Notes `causes`, and gives whether the result may be written.
#[inline(always)]
pub fn raise<V: Variant>(cpu: &mut Cpu, w: Word, causes: Causes) -> bool {
    if !V::knows(cpu.state(), w) {
        cpu.raise(FaultKind::Unsupported(
            "arithmetic on an odd float register",
        ));
        return false;
    }
    let traps = cpu.state::<Unit>().traps(causes);
    match traps {
        true if causes & UNIMPLEMENTED != 0 => cpu.raise(FaultKind::UnimplementedFloat),
        true => cpu.raise(FaultKind::FloatException),
        false => cpu.state_mut::<Unit>().record(causes),
    }
    !traps
}

#[inline(always)]
pub fn finish<V: Variant, F: Format>(cpu: &mut Cpu, w: Word, outcome: (F, Causes)) {
    let (result, causes) = V::deliver(cpu.state(), outcome);
    if raise::<V>(cpu, w, causes) {
        result.set(cpu, w.fd());
    }
}

/// The rare way is a function of its own, so that the usual way needs no stack frame.
#[inline(always)]
fn binary<V: Variant, F: Format>(cpu: &mut Cpu, w: Word, operation: Operation, second: usize) {
    #[cold]
    #[inline(never)]
    fn in_full<V: Variant, F: Format>(cpu: &mut Cpu, w: Word, operation: Operation, s: F, t: F) {
        let outcome = match V::takes(s) && V::takes(t) {
            true => compute(operation, s, t, mode(cpu)),
            false => (F::zero(), UNIMPLEMENTED),
        };
        finish::<V, F>(cpu, w, outcome);
    }
    let (s, t) = (F::get(cpu, w.fs()), F::get(cpu, second));
    let unit = cpu.state::<Unit>();
    let is_usual = unit.is_default() && V::knows(unit, w) && V::takes(s) && V::takes(t);
    match quickly(operation, s, t).filter(|it| is_usual && V::takes(it.0)) {
        Some((result, causes)) => {
            cpu.state_mut::<Unit>().record(causes);
            result.set(cpu, w.fd());
        }
        None => in_full::<V, F>(cpu, w, operation, s, t),
    }
}

/// `nearest` is the host's conversion of `from`.
#[inline(always)]
fn convert<V: Variant, From: Format, To: Format>(cpu: &mut Cpu, w: Word, from: From, nearest: To) {
    let exact = nearest.into() == from.into();
    let outcome = match ordinary(nearest, exact) {
        _ if !V::takes(from) => (To::zero(), UNIMPLEMENTED),
        Some(outcome) if exact || mode(cpu) == NearestTiesToEven => outcome,
        _ if from.is_nan() => (To::DEFAULT_NAN, Causes::from(from.signals()) * INVALID),
        _ => round(widen(from), mode(cpu)),
    };
    finish::<V, To>(cpu, w, outcome);
}

fn reciprocal<F: Format>(cpu: &mut Cpu, w: Word, (of, earlier): (F, Causes)) {
    let (result, causes) = compute(Divide, F::one(), of, mode(cpu));
    finish::<Whole, F>(cpu, w, (result, earlier | causes));
}

/// The product is rounded before it meets the third operand.
fn unfused<F: Format>(cpu: &mut Cpu, w: Word, operation: Operation, negated: bool) {
    let (product, earlier) = compute(
        Multiply,
        F::get(cpu, w.fs()),
        F::get(cpu, w.ft()),
        mode(cpu),
    );
    let (sum, causes) = compute(operation, product, F::get(cpu, w.rs()), mode(cpu));
    let result = if negated && !sum.is_nan() { -sum } else { sum };
    finish::<Whole, F>(cpu, w, (result, earlier | causes));
}

fn copy_if<F: Format>(cpu: &mut Cpu, w: Word, condition: bool) {
    if condition {
        F::get(cpu, w.fs()).set(cpu, w.fd());
    }
}

#[inline(always)]
fn to_word<V: Variant, F: Format>(cpu: &mut Cpu, w: Word, mode: Round) {
    let s = F::get(cpu, w.fs());
    let (word, causes) = match arithmetic::to_word(s.into(), mode) {
        _ if !V::takes(s) => (0, UNIMPLEMENTED),
        (word, INVALID) => (word, V::OUT_OF_RANGE),
        outcome => outcome,
    };
    if raise::<V>(cpu, w, causes) {
        cpu.fpr[w.fd()] = word as u32;
    }
}

/// The low three bits of the word say which of unordered, equal and less make it true. The fourth
/// makes any NaN invalid.
fn compare<V: Variant, F: Format>(cpu: &mut Cpu, w: Word) {
    let (s, t) = (F::get(cpu, w.fs()), F::get(cpu, w.ft()));
    // The order follows no pattern, so nothing branches on it.
    let (mut relation, mut causes) = (u32::from(s == t) << 1 | u32::from(s < t) << 2, 0);
    if s.is_nan() || t.is_nan() {
        std::hint::cold_path();
        let is_invalid = w.0 & 8 != 0 || s.signals() || t.signals();
        (relation, causes) = (1, Causes::from(is_invalid) * INVALID);
    }
    if raise::<V>(cpu, w, causes) {
        cpu.state_mut::<Unit>().conditions[w.field(8) & 7] = (w.0 & relation != 0).into();
    }
}

fn holds(cpu: &Cpu, w: Word) -> bool {
    (cpu.state::<Unit>().conditions[w.field(18) & 7] == 1) == wanted(w)
}

fn indexed(cpu: &Cpu, w: Word) -> u32 {
    cpu.get32(w.rs()).wrapping_add(cpu.get32(w.rt()))
}
