//! VU0's floating-point macro instructions.

use std::array::from_fn;
use std::cmp::Ordering;

use shakedown_float::{Arithmetic, Flags, Lanes, Outcome, SIGN};

use super::vu;
use super::vu0::{LANES, Vu0, merge, with_fd, without_fd, zeros_and_signs};
use crate::cpu::Cpu;
use crate::isa::word::Word;
use crate::isa::{Handler, Row, row};

// Operations.
const ADD: u8 = 0;
const SUB: u8 = 1;
const MUL: u8 = 2;
const MADD: u8 = 3;
const MSUB: u8 = 4;

// Where the second operand comes from.
const VECTOR: u8 = 0;
const BROADCAST: u8 = 1;
const Q: u8 = 2;
const I: u8 = 3;
/// The rotated lanes of an outer product, which also rotates the first operand.
const OUTER: u8 = 4;

const XYZ: u32 = 14 << 21;
const FRACTION_BITS: [u32; 4] = [0, 4, 12, 15];

pub fn rows<A: Arithmetic>() -> Vec<Row> {
    // The opcodes of the vector, broadcast, Q and I forms. The forms into ACC have the same.
    [
        forms::<A, ADD>("vadd", [0x28, 0x00, 0x20, 0x22]),
        forms::<A, SUB>("vsub", [0x2c, 0x04, 0x24, 0x26]),
        forms::<A, MUL>("vmul", [0x2a, 0x18, 0x1c, 0x1e]),
        forms::<A, MADD>("vmadd", [0x29, 0x08, 0x21, 0x23]),
        forms::<A, MSUB>("vmsub", [0x2d, 0x0c, 0x25, 0x27]),
        choices::<A>(),
        others::<A>(),
    ]
    .concat()
}

fn forms<A: Arithmetic, const OP: u8>(name: &str, [vector, broadcast, q, i]: [u32; 4]) -> Vec<Row> {
    fn pair<A: Arithmetic, const OP: u8, const SOURCE: u8>(name: &str, opcode: u32) -> Vec<Row> {
        let mut rows = form(
            name,
            false,
            SOURCE,
            opcode,
            arithmetic::<A, OP, SOURCE, false>,
        );
        rows.extend(form(
            name,
            true,
            SOURCE,
            opcode,
            arithmetic::<A, OP, SOURCE, true>,
        ));
        rows
    }
    [
        pair::<A, OP, VECTOR>(name, vector),
        pair::<A, OP, BROADCAST>(name, broadcast),
        pair::<A, OP, Q>(name, q),
        pair::<A, OP, I>(name, i),
    ]
    .concat()
}

/// One row, or for a broadcast one for each lane.
fn form(name: &str, to_acc: bool, source: u8, opcode: u32, handler: Handler) -> Vec<Row> {
    let spellings = match source {
        VECTOR => vec![("", "vt".into())],
        BROADCAST => LANES.map(|lane| (lane, format!("vt~{lane}"))).into(),
        Q => vec![("q", "Q".into())],
        _ => vec![("i", "I".into())],
    };
    let one = |((suffix, second), opcode): ((&str, String), u32)| match to_acc {
        true => row(
            format!("{name}a{suffix}.dest ACC, vs, {second}"),
            without_fd(opcode),
            handler,
        ),
        false => row(
            format!("{name}{suffix}.dest >vd, vs, {second}"),
            with_fd(opcode),
            handler,
        ),
    };
    spellings.into_iter().zip(opcode..).map(one).collect()
}

#[rustfmt::skip]
fn choices<A: Arithmetic>() -> Vec<Row> {
    [
        form("vmax", false, VECTOR, 0x2b, |c, w| choose::<VECTOR>(c, w, A::max)),
        form("vmax", false, BROADCAST, 0x10, |c, w| choose::<BROADCAST>(c, w, A::max)),
        form("vmax", false, I, 0x1d, |c, w| choose::<I>(c, w, A::max)),
        form("vmini", false, VECTOR, 0x2f, |c, w| choose::<VECTOR>(c, w, A::min)),
        form("vmini", false, BROADCAST, 0x14, |c, w| choose::<BROADCAST>(c, w, A::min)),
        form("vmini", false, I, 0x1f, |c, w| choose::<I>(c, w, A::min)),
    ].concat()
}

#[rustfmt::skip]
fn others<A: Arithmetic>() -> Vec<Row> {
    let mut rows = vec![
        row("vopmula.xyz ACC, vs, vt", without_fd(0x2e) | XYZ, arithmetic::<A, MUL, OUTER, true>),
        row("vopmsub.xyz >vd, vs, vt", with_fd(0x2e) | XYZ, arithmetic::<A, MSUB, OUTER, false>),
        row("vabs.dest >vt, vs", without_fd(0x1d), |c, w| convert(c, w, |s| s & !SIGN)),
        row("vclipw.dest vs, vt~w", without_fd(0x1f), clip::<A>),
        row("vdiv Q, vs~fsf, vt~ftf", without_fd(0x38), |c, w| divide(c, w, 7, A::div)),
        row("vsqrt Q, vt~ftf | anys fsf", without_fd(0x39), |c, w| divide(c, w, 7, |_, t| A::sqrt(t))),
        row("vrsqrt Q, vs~fsf, vt~ftf", without_fd(0x3a), |c, w| divide(c, w, 13, A::rsqrt)),
        row("vwaitq", without_fd(0x3b), |c, _| vu(c).wait_for_quotient()),
    ];
    for (bits, index) in FRACTION_BITS.into_iter().zip(0..) {
        rows.extend([
            row(format!("vitof{bits}.dest >vt, vs"), without_fd(0x10 + index), |c, w| convert(c, w, |s| A::from_int(s as i32, fraction_bits(w)))),
            row(format!("vftoi{bits}.dest >vt, vs"), without_fd(0x14 + index), |c, w| convert(c, w, |s| A::to_int(s, fraction_bits(w)) as u32)),
        ]);
    }
    rows
}

/// Whether control register `register` can be read now. If not, that is a fault.
pub fn is_ready(cpu: &mut Cpu, register: usize) -> bool {
    let now = cpu.now;
    let fault = vu(cpu).early_read(register, now).filter(|_| cpu.strict);
    fault.map(|kind| cpu.raise(kind)).is_none()
}

fn divide(cpu: &mut Cpu, w: Word, latency: u32, operation: impl Fn(u32, u32) -> Outcome) {
    let (now, vu) = (cpu.now, vu(cpu));
    vu.set_quotient(now, latency, operation(fsf(vu, w), ftf(vu, w)));
}

/// The lane of fs that a scalar instruction names.
pub fn fsf(vu: &Vu0, w: Word) -> u32 {
    vu.vf[w.fs()][w.field(21) & 3]
}

fn ftf(vu: &Vu0, w: Word) -> u32 {
    vu.vf[w.ft()][w.field(23) & 3]
}

fn fraction_bits(w: Word) -> u32 {
    FRACTION_BITS[w.field(0) & 3]
}

#[inline(always)]
fn sources<const SOURCE: u8>(vu: &Vu0, w: Word) -> ([u32; 4], [u32; 4]) {
    let (s, t) = (vu.vf[w.fs()], &vu.vf[w.ft()]);
    match SOURCE {
        VECTOR => (s, *t),
        BROADCAST => (s, [t[w.field(0) & 3]; 4]),
        Q => (s, [vu.q(); 4]),
        I => (s, [vu.i; 4]),
        _ => ([s[1], s[2], s[0], 0], [t[2], t[0], t[1], 0]),
    }
}

#[inline(always)]
fn arithmetic<A: Arithmetic, const OP: u8, const SOURCE: u8, const TO_ACC: bool>(
    cpu: &mut Cpu,
    w: Word,
) {
    if SOURCE == Q && !is_ready(cpu, 22) {
        return;
    }
    let (now, vu) = (cpu.now, vu(cpu));
    vu.remember_flags(now);
    match at_once::<A, OP, SOURCE>(vu, w) {
        Some(results) => finish(vu, w, TO_ACC, results),
        None => lane_by_lane::<A, SOURCE>(vu, w, OP, TO_ACC),
    }
}

/// What an instruction gives. The flags are MAC flags, of unselected lanes too.
struct Results {
    lanes: Lanes,
    flags: u16,
    /// Those of the products that it added, which are only sticky.
    product_flags: u16,
}

/// Declines if any selected lane is near the ends of the range.
#[inline(always)]
fn at_once<A: Arithmetic, const OP: u8, const SOURCE: u8>(vu: &Vu0, w: Word) -> Option<Results> {
    // Whatever the other lanes hold must not force the slow way.
    let used = |lanes| merge(w, lanes, [0; 4]);
    let (s, t) = sources::<SOURCE>(vu, w);
    let (s, t, mut product_flags) = (used(s), used(t), 0);
    let lanes = match OP {
        ADD => A::add_lanes(s, t)?,
        SUB => A::add_lanes(s, t.map(A::subtrahend))?,
        MUL => A::mul_lanes(s, t)?,
        _ if vu.acc_overflowed != 0 => return None,
        _ => {
            let products = A::mul_lanes(s, t)?;
            product_flags = zeros_and_signs(products);
            let flip = |lane| {
                if OP == MSUB {
                    A::subtrahend(lane)
                } else {
                    lane
                }
            };
            A::add_lanes(used(vu.acc), products.map(flip))?
        }
    };
    Some(Results {
        lanes,
        flags: zeros_and_signs(lanes),
        product_flags,
    })
}

#[cold]
#[inline(never)]
fn lane_by_lane<A: Arithmetic, const SOURCE: u8>(vu: &mut Vu0, w: Word, op: u8, to_acc: bool) {
    let ((s, t), mut product_flags) = (sources::<SOURCE>(vu, w), 0);
    let outcomes = match op {
        ADD => from_fn(|lane| A::add(s[lane], t[lane])),
        SUB => from_fn(|lane| A::sub(s[lane], t[lane])),
        MUL => from_fn(|lane| A::mul(s[lane], t[lane])),
        _ => {
            let products = from_fn(|lane| A::mul(s[lane], t[lane]));
            product_flags = mac_flags(products);
            from_fn(|lane| {
                let mut term = products[lane];
                if op == MSUB {
                    term.bits = A::subtrahend(term.bits);
                }
                A::accumulate(vu.acc[lane], vu.acc_overflowed & 8 >> lane != 0, term)
            })
        }
    };
    let results = Results {
        lanes: outcomes.map(|outcome| outcome.bits),
        flags: mac_flags(outcomes),
        product_flags,
    };
    finish(vu, w, to_acc, results);
}

fn mac_flags(outcomes: [Outcome; 4]) -> u16 {
    let nibble = |flag| {
        outcomes.iter().fold(0, |bits, outcome| {
            bits << 1 | u16::from(outcome.flags.contains(flag))
        })
    };
    zeros_and_signs(outcomes.map(|outcome| outcome.bits))
        | nibble(Flags::UNDERFLOW) << 8
        | nibble(Flags::OVERFLOW) << 12
}

#[inline(always)]
fn finish(vu: &mut Vu0, w: Word, to_acc: bool, results: Results) {
    let selected = w.field(21) as u16 & 15;
    let [mac, passing] = [results.flags, results.product_flags].map(|it| it & (selected * 0x1111));
    vu.flags.set_mac(mac, passing);
    if to_acc {
        vu.acc = merge(w, results.lanes, vu.acc);
        vu.acc_overflowed = vu.acc_overflowed & !selected | mac >> 12;
    } else {
        vu.set_lanes(w.fd(), w, results.lanes);
    }
}

fn choose<const SOURCE: u8>(cpu: &mut Cpu, w: Word, pick: impl Fn(u32, u32) -> u32) {
    let (s, t) = sources::<SOURCE>(vu(cpu), w);
    vu(cpu).set_lanes(w.fd(), w, from_fn(|lane| pick(s[lane], t[lane])));
}

fn convert(cpu: &mut Cpu, w: Word, operation: impl Fn(u32) -> u32) {
    let vu = vu(cpu);
    vu.set_lanes(w.ft(), w, vu.vf[w.fs()].map(operation));
}

fn clip<A: Arithmetic>(cpu: &mut Cpu, w: Word) {
    let (now, vu) = (cpu.now, vu(cpu));
    vu.remember_flags(now);
    let bound = vu.vf[w.ft()][3] & !SIGN;
    let judge = |lane: usize| {
        let s = vu.vf[w.fs()][lane];
        let (above, below) = (
            A::compare(s, bound) == Some(Ordering::Greater),
            A::compare(s, bound | SIGN) == Some(Ordering::Less),
        );
        (u32::from(above) | u32::from(below) << 1) << (2 * lane)
    };
    let clip = vu.flags.clip() << 6 | judge(0) | judge(1) | judge(2);
    vu.flags.set_clip(clip);
}
