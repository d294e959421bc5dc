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

/// The results of an instruction, and the underflow and overflow nibbles of their MAC flags.
type Results = (Lanes, u16);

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
    let selected = w.field(21) as u16 & 15;
    // Whatever the other lanes hold must not force the slow way.
    let used = |lanes| merge(w, lanes, [0; 4]);
    let (s, t) = sources::<SOURCE>(vu, w);
    let (s, t) = (used(s), used(t));
    let flip = |lanes: Lanes| {
        if matches!(OP, SUB | MSUB) {
            lanes.map(A::subtrahend)
        } else {
            lanes
        }
    };
    let mac = |(lanes, range): Results| (zeros_and_signs(lanes) | range) & (selected * 0x1111);
    let quiet = |lanes| (lanes, 0);

    let results = if matches!(OP, ADD | SUB) {
        let t = flip(t);
        A::add_lanes(s, t).map_or_else(|| lane_by_lane(|i| A::add(s[i], t[i])), quiet)
    } else {
        let products =
            A::mul_lanes(s, t).map_or_else(|| lane_by_lane(|i| A::mul(s[i], t[i])), quiet);
        if OP == MUL {
            products
        } else {
            vu.flags.sticky_mac |= mac(products);
            let (acc, terms) = (used(vu.acc), flip(products.0));
            let overflows = products.1 >> 12;
            let at_once = if (overflows | vu.acc_overflowed) == 0 {
                A::add_lanes(acc, terms)
            } else {
                None
            };
            at_once.map_or_else(
                || accumulate::<A>(acc, vu.acc_overflowed, terms, overflows),
                quiet,
            )
        }
    };
    vu.flags.mac = mac(results);
    vu.flags.sticky_mac |= vu.flags.mac;
    if TO_ACC {
        vu.acc = merge(w, results.0, vu.acc);
        vu.acc_overflowed = vu.acc_overflowed & !selected | vu.flags.mac >> 12;
    } else {
        vu.set_lanes(w.fd(), w, results.0);
    }
}

#[cold]
#[inline(never)]
fn lane_by_lane(operation: impl Fn(usize) -> Outcome) -> Results {
    let outcomes: [Outcome; 4] = from_fn(operation);
    let nibble = |flag| {
        outcomes.iter().fold(0, |bits, outcome| {
            bits << 1 | u16::from(outcome.flags.contains(flag))
        })
    };
    (
        outcomes.map(|outcome| outcome.bits),
        nibble(Flags::UNDERFLOW) << 8 | nibble(Flags::OVERFLOW) << 12,
    )
}

/// Adds finished products to ACC. The nibbles say which lanes of each have overflowed.
fn accumulate<A: Arithmetic>(
    acc: Lanes,
    acc_overflows: u16,
    products: Lanes,
    overflows: u16,
) -> Results {
    lane_by_lane(|lane| {
        let flags = if overflows & 8 >> lane != 0 {
            Flags::OVERFLOW
        } else {
            Flags::NONE
        };
        A::accumulate(
            acc[lane],
            acc_overflows & 8 >> lane != 0,
            Outcome {
                bits: products[lane],
                flags,
            },
        )
    })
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
    vu.flags.clip = (vu.flags.clip << 6 | judge(0) | judge(1) | judge(2)) & 0x00ff_ffff;
}
