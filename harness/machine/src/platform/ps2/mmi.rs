//! The multimedia instructions that leave HI and LO alone.

use bytemuck::Pod;

use super::lanes::{each, mmi, shuffle, whole};
use super::scalar::MMI;
use crate::cpu::Cpu;
use crate::isa::word::Word;
use crate::isa::{Row, row};

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    vec![
        row("paddw >rd, rs, rt", mmi(0, 0x00), |c, w| each::<_, 4>(c, w, u32::wrapping_add)),
        row("psubw >rd, rs, rt", mmi(0, 0x01), |c, w| each::<_, 4>(c, w, u32::wrapping_sub)),
        row("pcgtw >rd, rs, rt", mmi(0, 0x02), |c, w| each::<i32, 4>(c, w, |s, t| -i32::from(s > t))),
        row("pmaxw >rd, rs, rt", mmi(0, 0x03), |c, w| each::<_, 4>(c, w, i32::max)),
        row("paddh >rd, rs, rt", mmi(0, 0x04), |c, w| each::<_, 8>(c, w, u16::wrapping_add)),
        row("psubh >rd, rs, rt", mmi(0, 0x05), |c, w| each::<_, 8>(c, w, u16::wrapping_sub)),
        row("pcgth >rd, rs, rt", mmi(0, 0x06), |c, w| each::<i16, 8>(c, w, |s, t| -i16::from(s > t))),
        row("pmaxh >rd, rs, rt", mmi(0, 0x07), |c, w| each::<_, 8>(c, w, i16::max)),
        row("paddb >rd, rs, rt", mmi(0, 0x08), |c, w| each::<_, 16>(c, w, u8::wrapping_add)),
        row("psubb >rd, rs, rt", mmi(0, 0x09), |c, w| each::<_, 16>(c, w, u8::wrapping_sub)),
        row("pcgtb >rd, rs, rt", mmi(0, 0x0a), |c, w| each::<i8, 16>(c, w, |s, t| -i8::from(s > t))),
        row("paddsw >rd, rs, rt", mmi(0, 0x10), |c, w| each::<_, 4>(c, w, i32::saturating_add)),
        row("psubsw >rd, rs, rt", mmi(0, 0x11), |c, w| each::<_, 4>(c, w, i32::saturating_sub)),
        row("pextlw >rd, rs, rt", mmi(0, 0x12), |c, w| interleave::<u32, 4>(c, w, 0)),
        row("ppacw >rd, rs, rt", mmi(0, 0x13), |c, w| shuffle::<u32, 4>(c, w, |i| 2 * i)),
        row("paddsh >rd, rs, rt", mmi(0, 0x14), |c, w| each::<_, 8>(c, w, i16::saturating_add)),
        row("psubsh >rd, rs, rt", mmi(0, 0x15), |c, w| each::<_, 8>(c, w, i16::saturating_sub)),
        row("pextlh >rd, rs, rt", mmi(0, 0x16), |c, w| interleave::<u16, 8>(c, w, 0)),
        row("ppach >rd, rs, rt", mmi(0, 0x17), |c, w| shuffle::<u16, 8>(c, w, |i| 2 * i)),
        row("paddsb >rd, rs, rt", mmi(0, 0x18), |c, w| each::<_, 16>(c, w, i8::saturating_add)),
        row("psubsb >rd, rs, rt", mmi(0, 0x19), |c, w| each::<_, 16>(c, w, i8::saturating_sub)),
        row("pextlb >rd, rs, rt", mmi(0, 0x1a), |c, w| interleave::<u8, 16>(c, w, 0)),
        row("ppacb >rd, rs, rt", mmi(0, 0x1b), |c, w| shuffle::<u8, 16>(c, w, |i| 2 * i)),
        row("pext5 >rd, rt", mmi(0, 0x1e), |c, w| each::<_, 4>(c, w, |_, t| widen_colour(t))),
        row("ppac5 >rd, rt", mmi(0, 0x1f), |c, w| each::<_, 4>(c, w, |_, t| narrow_colour(t))),

        row("pabsw >rd, rt", mmi(1, 0x01), |c, w| each::<i32, 4>(c, w, |_, t| t.saturating_abs())),
        row("pceqw >rd, rs, rt", mmi(1, 0x02), |c, w| each::<i32, 4>(c, w, |s, t| -i32::from(s == t))),
        row("pminw >rd, rs, rt", mmi(1, 0x03), |c, w| each::<_, 4>(c, w, i32::min)),
        row("padsbh >rd, rs, rt", mmi(1, 0x04), |c, w| whole(c, w, subtract_low_add_high)),
        row("pabsh >rd, rt", mmi(1, 0x05), |c, w| each::<i16, 8>(c, w, |_, t| t.saturating_abs())),
        row("pceqh >rd, rs, rt", mmi(1, 0x06), |c, w| each::<i16, 8>(c, w, |s, t| -i16::from(s == t))),
        row("pminh >rd, rs, rt", mmi(1, 0x07), |c, w| each::<_, 8>(c, w, i16::min)),
        row("pceqb >rd, rs, rt", mmi(1, 0x0a), |c, w| each::<i8, 16>(c, w, |s, t| -i8::from(s == t))),
        row("padduw >rd, rs, rt", mmi(1, 0x10), |c, w| each::<_, 4>(c, w, u32::saturating_add)),
        row("psubuw >rd, rs, rt", mmi(1, 0x11), |c, w| each::<_, 4>(c, w, u32::saturating_sub)),
        row("pextuw >rd, rs, rt", mmi(1, 0x12), |c, w| interleave::<u32, 4>(c, w, 2)),
        row("padduh >rd, rs, rt", mmi(1, 0x14), |c, w| each::<_, 8>(c, w, u16::saturating_add)),
        row("psubuh >rd, rs, rt", mmi(1, 0x15), |c, w| each::<_, 8>(c, w, u16::saturating_sub)),
        row("pextuh >rd, rs, rt", mmi(1, 0x16), |c, w| interleave::<u16, 8>(c, w, 4)),
        row("paddub >rd, rs, rt", mmi(1, 0x18), |c, w| each::<_, 16>(c, w, u8::saturating_add)),
        row("psubub >rd, rs, rt", mmi(1, 0x19), |c, w| each::<_, 16>(c, w, u8::saturating_sub)),
        row("pextub >rd, rs, rt", mmi(1, 0x1a), |c, w| interleave::<u8, 16>(c, w, 8)),
        row("qfsrv >rd, rs, rt", mmi(1, 0x1b), funnel),

        row("psllvw >rd, rt, rs", mmi(2, 0x02), |c, w| each::<i64, 2>(c, w, |s, t| (t as i32).wrapping_shl(s as u32).into())),
        row("psrlvw >rd, rt, rs", mmi(2, 0x03), |c, w| each::<i64, 2>(c, w, |s, t| ((t as u32).wrapping_shr(s as u32) as i32).into())),
        row("pinth >rd, rs, rt", mmi(2, 0x0a), |c, w| shuffle::<u16, 8>(c, w, |i| [0, 12, 1, 13, 2, 14, 3, 15][i])),
        row("pcpyld >rd, rs, rt", mmi(2, 0x0e), |c, w| shuffle::<u64, 2>(c, w, |i| [0, 2][i])),
        row("pand >rd, rs, rt", mmi(2, 0x12), |c, w| each::<u64, 2>(c, w, |s, t| s & t)),
        row("pxor >rd, rs, rt", mmi(2, 0x13), |c, w| each::<u64, 2>(c, w, |s, t| s ^ t)),
        row("pexeh >rd, rt", mmi(2, 0x1a), |c, w| shuffle::<u16, 8>(c, w, |i| [2, 1, 0, 3, 6, 5, 4, 7][i])),
        row("prevh >rd, rt", mmi(2, 0x1b), |c, w| shuffle::<u16, 8>(c, w, |i| i ^ 3)),
        row("pexew >rd, rt", mmi(2, 0x1e), |c, w| shuffle::<u32, 4>(c, w, |i| [2, 1, 0, 3][i])),
        row("prot3w >rd, rt", mmi(2, 0x1f), |c, w| shuffle::<u32, 4>(c, w, |i| [1, 2, 0, 3][i])),

        row("psravw >rd, rt, rs", mmi(3, 0x03), |c, w| each::<i64, 2>(c, w, |s, t| (t as i32).wrapping_shr(s as u32).into())),
        row("pinteh >rd, rs, rt", mmi(3, 0x0a), |c, w| shuffle::<u16, 8>(c, w, |i| [0, 8, 2, 10, 4, 12, 6, 14][i])),
        row("pcpyud >rd, rs, rt", mmi(3, 0x0e), |c, w| shuffle::<u64, 2>(c, w, |i| [3, 1][i])),
        row("por >rd, rs, rt", mmi(3, 0x12), |c, w| each::<u64, 2>(c, w, |s, t| s | t)),
        row("pnor >rd, rs, rt", mmi(3, 0x13), |c, w| each::<u64, 2>(c, w, |s, t| !(s | t))),
        row("pexch >rd, rt", mmi(3, 0x1a), |c, w| shuffle::<u16, 8>(c, w, |i| [0, 2, 1, 3, 4, 6, 5, 7][i])),
        row("pcpyh >rd, rt", mmi(3, 0x1b), |c, w| shuffle::<u16, 8>(c, w, |i| i & 4)),
        row("pexcw >rd, rt", mmi(3, 0x1e), |c, w| shuffle::<u32, 4>(c, w, |i| [0, 2, 1, 3][i])),

        row("plzcw >rd, rs", MMI | 0x04, leading_sign_bits),
        row("psllh >rd, rt, sa", MMI | 0x34, |c, w| each::<u16, 8>(c, w, |_, t| t.wrapping_shl(w.sa()))),
        row("psrlh >rd, rt, sa", MMI | 0x36, |c, w| each::<u16, 8>(c, w, |_, t| t.wrapping_shr(w.sa()))),
        row("psrah >rd, rt, sa", MMI | 0x37, |c, w| each::<i16, 8>(c, w, |_, t| t.wrapping_shr(w.sa()))),
        row("psllw >rd, rt, sa", MMI | 0x3c, |c, w| each::<u32, 4>(c, w, |_, t| t << w.sa())),
        row("psrlw >rd, rt, sa", MMI | 0x3e, |c, w| each::<u32, 4>(c, w, |_, t| t >> w.sa())),
        row("psraw >rd, rt, sa", MMI | 0x3f, |c, w| each::<i32, 4>(c, w, |_, t| t >> w.sa())),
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
    let bits = super::state(cpu).sa * 8;
    whole(cpu, w, |s: u128, t| t >> bits | s.unbounded_shl(128 - bits));
}

/// For both low words, how many bits after the sign bit repeat it.
fn leading_sign_bits(cpu: &mut Cpu, w: Word) {
    let count = |word: i32| u64::from((word ^ word >> 31).leading_zeros() - 1);
    let s = cpu.get(w.rs());
    cpu.set(w.rd(), count((s >> 32) as i32) << 32 | count(s as i32));
}
