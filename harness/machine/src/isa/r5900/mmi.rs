//! The multimedia instructions that leave HI and LO alone.

use bytemuck::Pod;

use super::lanes::{each, mmi, shuffle, whole};
use super::scalar::MMI;
use crate::cpu::Cpu;
use crate::isa::integer::{REGISTERS, SHIFT};
use crate::isa::word::{RD, RS, RT, Word};
use crate::isa::{Row, row};

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    let three = |bits, handler| row(bits, REGISTERS, handler);
    let two = |bits, handler| row(bits, RT | RD, handler);
    vec![
        /* paddw  */ three(mmi(0, 0x00), |c, w| each::<_, 4>(c, w, u32::wrapping_add)),
        /* psubw  */ three(mmi(0, 0x01), |c, w| each::<_, 4>(c, w, u32::wrapping_sub)),
        /* pcgtw  */ three(mmi(0, 0x02), |c, w| each::<i32, 4>(c, w, |s, t| -i32::from(s > t))),
        /* pmaxw  */ three(mmi(0, 0x03), |c, w| each::<_, 4>(c, w, i32::max)),
        /* paddh  */ three(mmi(0, 0x04), |c, w| each::<_, 8>(c, w, u16::wrapping_add)),
        /* psubh  */ three(mmi(0, 0x05), |c, w| each::<_, 8>(c, w, u16::wrapping_sub)),
        /* pcgth  */ three(mmi(0, 0x06), |c, w| each::<i16, 8>(c, w, |s, t| -i16::from(s > t))),
        /* pmaxh  */ three(mmi(0, 0x07), |c, w| each::<_, 8>(c, w, i16::max)),
        /* paddb  */ three(mmi(0, 0x08), |c, w| each::<_, 16>(c, w, u8::wrapping_add)),
        /* psubb  */ three(mmi(0, 0x09), |c, w| each::<_, 16>(c, w, u8::wrapping_sub)),
        /* pcgtb  */ three(mmi(0, 0x0a), |c, w| each::<i8, 16>(c, w, |s, t| -i8::from(s > t))),
        /* paddsw */ three(mmi(0, 0x10), |c, w| each::<_, 4>(c, w, i32::saturating_add)),
        /* psubsw */ three(mmi(0, 0x11), |c, w| each::<_, 4>(c, w, i32::saturating_sub)),
        /* pextlw */ three(mmi(0, 0x12), |c, w| interleave::<u32, 4>(c, w, 0)),
        /* ppacw  */ three(mmi(0, 0x13), |c, w| shuffle::<u32, 4>(c, w, |i| 2 * i)),
        /* paddsh */ three(mmi(0, 0x14), |c, w| each::<_, 8>(c, w, i16::saturating_add)),
        /* psubsh */ three(mmi(0, 0x15), |c, w| each::<_, 8>(c, w, i16::saturating_sub)),
        /* pextlh */ three(mmi(0, 0x16), |c, w| interleave::<u16, 8>(c, w, 0)),
        /* ppach  */ three(mmi(0, 0x17), |c, w| shuffle::<u16, 8>(c, w, |i| 2 * i)),
        /* paddsb */ three(mmi(0, 0x18), |c, w| each::<_, 16>(c, w, i8::saturating_add)),
        /* psubsb */ three(mmi(0, 0x19), |c, w| each::<_, 16>(c, w, i8::saturating_sub)),
        /* pextlb */ three(mmi(0, 0x1a), |c, w| interleave::<u8, 16>(c, w, 0)),
        /* ppacb  */ three(mmi(0, 0x1b), |c, w| shuffle::<u8, 16>(c, w, |i| 2 * i)),
        /* pext5  */ two(mmi(0, 0x1e), |c, w| each::<_, 4>(c, w, |_, t| widen_colour(t))),
        /* ppac5  */ two(mmi(0, 0x1f), |c, w| each::<_, 4>(c, w, |_, t| narrow_colour(t))),

        /* pabsw  */ two(mmi(1, 0x01), |c, w| each::<i32, 4>(c, w, |_, t| t.saturating_abs())),
        /* pceqw  */ three(mmi(1, 0x02), |c, w| each::<i32, 4>(c, w, |s, t| -i32::from(s == t))),
        /* pminw  */ three(mmi(1, 0x03), |c, w| each::<_, 4>(c, w, i32::min)),
        /* padsbh */ three(mmi(1, 0x04), |c, w| whole(c, w, subtract_low_add_high)),
        /* pabsh  */ two(mmi(1, 0x05), |c, w| each::<i16, 8>(c, w, |_, t| t.saturating_abs())),
        /* pceqh  */ three(mmi(1, 0x06), |c, w| each::<i16, 8>(c, w, |s, t| -i16::from(s == t))),
        /* pminh  */ three(mmi(1, 0x07), |c, w| each::<_, 8>(c, w, i16::min)),
        /* pceqb  */ three(mmi(1, 0x0a), |c, w| each::<i8, 16>(c, w, |s, t| -i8::from(s == t))),
        /* padduw */ three(mmi(1, 0x10), |c, w| each::<_, 4>(c, w, u32::saturating_add)),
        /* psubuw */ three(mmi(1, 0x11), |c, w| each::<_, 4>(c, w, u32::saturating_sub)),
        /* pextuw */ three(mmi(1, 0x12), |c, w| interleave::<u32, 4>(c, w, 2)),
        /* padduh */ three(mmi(1, 0x14), |c, w| each::<_, 8>(c, w, u16::saturating_add)),
        /* psubuh */ three(mmi(1, 0x15), |c, w| each::<_, 8>(c, w, u16::saturating_sub)),
        /* pextuh */ three(mmi(1, 0x16), |c, w| interleave::<u16, 8>(c, w, 4)),
        /* paddub */ three(mmi(1, 0x18), |c, w| each::<_, 16>(c, w, u8::saturating_add)),
        /* psubub */ three(mmi(1, 0x19), |c, w| each::<_, 16>(c, w, u8::saturating_sub)),
        /* pextub */ three(mmi(1, 0x1a), |c, w| interleave::<u8, 16>(c, w, 8)),
        /* qfsrv  */ three(mmi(1, 0x1b), funnel),

        /* psllvw */ three(mmi(2, 0x02), |c, w| each::<i64, 2>(c, w, |s, t| (t as i32).wrapping_shl(s as u32).into())),
        /* psrlvw */ three(mmi(2, 0x03), |c, w| each::<i64, 2>(c, w, |s, t| ((t as u32).wrapping_shr(s as u32) as i32).into())),
        /* pinth  */ three(mmi(2, 0x0a), |c, w| shuffle::<u16, 8>(c, w, |i| [0, 12, 1, 13, 2, 14, 3, 15][i])),
        /* pcpyld */ three(mmi(2, 0x0e), |c, w| shuffle::<u64, 2>(c, w, |i| [0, 2][i])),
        /* pand   */ three(mmi(2, 0x12), |c, w| each::<u64, 2>(c, w, |s, t| s & t)),
        /* pxor   */ three(mmi(2, 0x13), |c, w| each::<u64, 2>(c, w, |s, t| s ^ t)),
        /* pexeh  */ two(mmi(2, 0x1a), |c, w| shuffle::<u16, 8>(c, w, |i| [2, 1, 0, 3, 6, 5, 4, 7][i])),
        /* prevh  */ two(mmi(2, 0x1b), |c, w| shuffle::<u16, 8>(c, w, |i| i ^ 3)),
        /* pexew  */ two(mmi(2, 0x1e), |c, w| shuffle::<u32, 4>(c, w, |i| [2, 1, 0, 3][i])),
        /* prot3w */ two(mmi(2, 0x1f), |c, w| shuffle::<u32, 4>(c, w, |i| [1, 2, 0, 3][i])),

        /* psravw */ three(mmi(3, 0x03), |c, w| each::<i64, 2>(c, w, |s, t| (t as i32).wrapping_shr(s as u32).into())),
        /* pinteh */ three(mmi(3, 0x0a), |c, w| shuffle::<u16, 8>(c, w, |i| [0, 8, 2, 10, 4, 12, 6, 14][i])),
        /* pcpyud */ three(mmi(3, 0x0e), |c, w| shuffle::<u64, 2>(c, w, |i| [3, 1][i])),
        /* por    */ three(mmi(3, 0x12), |c, w| each::<u64, 2>(c, w, |s, t| s | t)),
        /* pnor   */ three(mmi(3, 0x13), |c, w| each::<u64, 2>(c, w, |s, t| !(s | t))),
        /* pexch  */ two(mmi(3, 0x1a), |c, w| shuffle::<u16, 8>(c, w, |i| [0, 2, 1, 3, 4, 6, 5, 7][i])),
        /* pcpyh  */ two(mmi(3, 0x1b), |c, w| shuffle::<u16, 8>(c, w, |i| i & 4)),
        /* pexcw  */ two(mmi(3, 0x1e), |c, w| shuffle::<u32, 4>(c, w, |i| [0, 2, 1, 3][i])),

        /* plzcw  */ row(MMI | 0x04, RS | RD, leading_sign_bits),
        /* psllh  */ row(MMI | 0x34, SHIFT, |c, w| each::<u16, 8>(c, w, |_, t| t.wrapping_shl(w.sa()))),
        /* psrlh  */ row(MMI | 0x36, SHIFT, |c, w| each::<u16, 8>(c, w, |_, t| t.wrapping_shr(w.sa()))),
        /* psrah  */ row(MMI | 0x37, SHIFT, |c, w| each::<i16, 8>(c, w, |_, t| t.wrapping_shr(w.sa()))),
        /* psllw  */ row(MMI | 0x3c, SHIFT, |c, w| each::<u32, 4>(c, w, |_, t| t << w.sa())),
        /* psrlw  */ row(MMI | 0x3e, SHIFT, |c, w| each::<u32, 4>(c, w, |_, t| t >> w.sa())),
        /* psraw  */ row(MMI | 0x3f, SHIFT, |c, w| each::<i32, 4>(c, w, |_, t| t >> w.sa())),
    ]
}

/// Alternates the lanes of rt and rs, from lane `first` up.
fn interleave<T: Pod, const N: usize>(cpu: &mut Cpu, w: Word, first: usize) {
    shuffle::<T, N>(cpu, w, |i| i % 2 * N + first + i / 2);
}

/// 1-5-5-5 to 8-8-8-8.
fn widen_colour(t: u32) -> u32 {
    (t & 0x1f) << 3 | (t & 0x3e0) << 6 | (t & 0x7c00) << 9 | (t & 0x8000) << 16
}

fn narrow_colour(t: u32) -> u32 {
    t >> 3 & 0x1f | t >> 6 & 0x3e0 | t >> 9 & 0x7c00 | t >> 16 & 0x8000
}

fn subtract_low_add_high(s: [u16; 8], t: [u16; 8]) -> [u16; 8] {
    std::array::from_fn(|i| {
        if i < 4 {
            s[i].wrapping_sub(t[i])
        } else {
            s[i].wrapping_add(t[i])
        }
    })
}

/// Shifts the 256 bits of rs above rt right by SA bytes.
fn funnel(cpu: &mut Cpu, w: Word) {
    let bits = cpu.sa * 8;
    whole(cpu, w, |s: u128, t| t >> bits | s.unbounded_shl(128 - bits));
}

/// For both low words, how many bits after the sign bit repeat it.
fn leading_sign_bits(cpu: &mut Cpu, w: Word) {
    let count = |word: i32| u64::from((word ^ word >> 31).leading_zeros() - 1);
    let s = cpu.get(w.rs());
    cpu.set(w.rd(), count((s >> 32) as i32) << 32 | count(s as i32));
}
