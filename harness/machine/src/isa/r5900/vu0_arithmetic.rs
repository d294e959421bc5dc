//! VU0's floating-point macro instructions.

use std::array::from_fn;

use shakedown_float::{self as float, Arithmetic, Flags, Lanes, Outcome, SIGN};

use super::vu0::{DEST, Vu0, merge, with_fd, without_fd, zeros_and_signs};
use crate::cpu::Cpu;
use crate::isa::word::{FD, FS, FT, Operands, Word};
use crate::isa::{Row, row};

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

pub fn rows<A: Arithmetic>() -> Vec<Row> {
    // The opcodes of the vector, broadcast, Q and I forms. The forms into ACC have the same.
    let mut rows = [
        forms::<A, ADD>([0x28, 0x00, 0x20, 0x22]),
        forms::<A, SUB>([0x2c, 0x04, 0x24, 0x26]),
        forms::<A, MUL>([0x2a, 0x18, 0x1c, 0x1e]),
        forms::<A, MADD>([0x29, 0x08, 0x21, 0x23]),
        forms::<A, MSUB>([0x2d, 0x0c, 0x25, 0x27]),
    ]
    .concat();
    rows.extend(others::<A>());
    rows
}

fn forms<A: Arithmetic, const OP: u8>([vector, broadcast, q, i]: [u32; 4]) -> Vec<Row> {
    fn pair<A: Arithmetic, const OP: u8, const SOURCE: u8>(opcode: u32) -> [Row; 2] {
        [
            row(
                with_fd(opcode),
                operands(SOURCE) | FD,
                arithmetic::<A, OP, SOURCE, false>,
            ),
            row(
                without_fd(opcode),
                operands(SOURCE),
                arithmetic::<A, OP, SOURCE, true>,
            ),
        ]
    }
    [
        pair::<A, OP, VECTOR>(vector),
        pair::<A, OP, BROADCAST>(broadcast),
        pair::<A, OP, Q>(q),
        pair::<A, OP, I>(i),
    ]
    .concat()
}

#[rustfmt::skip]
fn others<A: Arithmetic>() -> Vec<Row> {
    let two = |index, extra: Operands, handler| row(without_fd(index), DEST | FS | FT | extra, handler);
    vec![
        /* vopmula */ row(without_fd(0x2e) | XYZ, FS | FT, arithmetic::<A, MUL, OUTER, true>),
        /* vopmsub */ row(with_fd(0x2e) | XYZ, FS | FT | FD, arithmetic::<A, MSUB, OUTER, false>),
        /* vmax    */ row(with_fd(0x2b), operands(VECTOR) | FD, |c, w| choose::<VECTOR>(c, w, float::max)),
        /* vmaxbc  */ row(with_fd(0x10), operands(BROADCAST) | FD, |c, w| choose::<BROADCAST>(c, w, float::max)),
        /* vmaxi   */ row(with_fd(0x1d), operands(I) | FD, |c, w| choose::<I>(c, w, float::max)),
        /* vmini   */ row(with_fd(0x2f), operands(VECTOR) | FD, |c, w| choose::<VECTOR>(c, w, float::min)),
        /* vminibc */ row(with_fd(0x14), operands(BROADCAST) | FD, |c, w| choose::<BROADCAST>(c, w, float::min)),
        /* vminii  */ row(with_fd(0x1f), operands(I) | FD, |c, w| choose::<I>(c, w, float::min)),
        /* vitof   */ two(0x10, 3, |c, w| convert(c, w, |s| float::from_int(s as i32, fraction_bits(w)))),
        /* vftoi   */ two(0x14, 3, |c, w| convert(c, w, |s| float::to_int(s, fraction_bits(w)) as u32)),
        /* vabs    */ two(0x1d, 0, |c, w| convert(c, w, |s| s & !SIGN)),
        /* vclipw  */ two(0x1f, 0, clip),
        /* vdiv    */ two(0x38, 0, |c, w| c.vu0.set_quotient(A::div(fsf(&c.vu0, w), ftf(&c.vu0, w)))),
        /* vsqrt   */ two(0x39, 0, |c, w| c.vu0.set_quotient(A::sqrt(ftf(&c.vu0, w)))),
        /* vrsqrt  */ two(0x3a, 0, |c, w| c.vu0.set_quotient(A::rsqrt(fsf(&c.vu0, w), ftf(&c.vu0, w)))),
    ]
}

fn operands(source: u8) -> Operands {
    DEST | FS | [FT, FT | 3, 0, 0][usize::from(source)]
}

/// The lane of fs that a scalar instruction names.
pub fn fsf(vu: &Vu0, w: Word) -> u32 {
    vu.vf[w.fs()][w.field(21) & 3]
}

fn ftf(vu: &Vu0, w: Word) -> u32 {
    vu.vf[w.ft()][w.field(23) & 3]
}

fn fraction_bits(w: Word) -> u32 {
    [0, 4, 12, 15][w.field(0) & 3]
}

#[inline(always)]
fn sources<const SOURCE: u8>(vu: &Vu0, w: Word) -> ([u32; 4], [u32; 4]) {
    let (s, t) = (vu.vf[w.fs()], &vu.vf[w.ft()]);
    match SOURCE {
        VECTOR => (s, *t),
        BROADCAST => (s, [t[w.field(0) & 3]; 4]),
        Q => (s, [vu.q; 4]),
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
    let vu = &mut cpu.vu0;
    let selected = w.field(21) as u16 & 15;
    // Whatever the other lanes hold must not force the slow way.
    let used = |lanes| merge(w, lanes, [0; 4]);
    let (s, t) = sources::<SOURCE>(vu, w);
    let (s, t) = (used(s), used(t));
    let flip = |lanes: Lanes| {
        if matches!(OP, SUB | MSUB) {
            lanes.map(|bits| bits ^ SIGN)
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
            vu.sticky_mac |= mac(products);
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
    vu.mac = mac(results);
    vu.sticky_mac |= vu.mac;
    if TO_ACC {
        vu.acc = merge(w, results.0, vu.acc);
        vu.acc_overflowed = vu.acc_overflowed & !selected | vu.mac >> 12;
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
    let (s, t) = sources::<SOURCE>(&cpu.vu0, w);
    cpu.vu0
        .set_lanes(w.fd(), w, from_fn(|lane| pick(s[lane], t[lane])));
}

fn convert(cpu: &mut Cpu, w: Word, operation: impl Fn(u32) -> u32) {
    cpu.vu0
        .set_lanes(w.ft(), w, cpu.vu0.vf[w.fs()].map(operation));
}

fn clip(cpu: &mut Cpu, w: Word) {
    let vu = &mut cpu.vu0;
    let bound = vu.vf[w.ft()][3] & !SIGN;
    let judge = |lane: usize| {
        let s = vu.vf[w.fs()][lane];
        let (above, below) = (
            float::compare(s, bound).is_gt(),
            float::compare(s, bound | SIGN).is_lt(),
        );
        (u32::from(above) | u32::from(below) << 1) << (2 * lane)
    };
    vu.clip = (vu.clip << 6 | judge(0) | judge(1) | judge(2)) & 0x00ff_ffff;
}
