//! VU0's registers, and the fields of its macro instructions.

use bytemuck::cast;
use shakedown_float::{Flags, Lanes, Outcome};
use wide::i32x4;

use crate::isa::word::{Operands, Word, primary};

pub const COP2: u32 = primary(0x12);
/// The destination mask, x at the top. Divides and `vmtir` keep their lane selectors here.
pub const DEST: Operands = 15 << 21;
pub const ONE: u32 = 0x3f80_0000;

/// The fixed bits of a macro instruction that has an fd field.
pub const fn with_fd(function: u32) -> u32 {
    COP2 | 1 << 25 | function
}

/// The fixed bits of a macro instruction whose fd field is part of its opcode.
pub const fn without_fd(index: u32) -> u32 {
    with_fd(0x3c | index & 3) | index >> 2 << 6
}

pub fn selects(w: Word, lane: usize) -> bool {
    w.0 >> (24 - lane) & 1 == 1
}

/// All ones in the lanes that `w` selects.
#[inline(always)]
pub fn lane_mask(w: Word) -> i32x4 {
    (i32x4::splat(w.0 as i32) & i32x4::from_array([8 << 21, 4 << 21, 2 << 21, 1 << 21]))
        .simd_gt(i32x4::ZERO)
}

/// `new` in the lanes that `w` selects, and `old` in the others.
#[inline(always)]
pub fn merge(w: Word, new: Lanes, old: Lanes) -> Lanes {
    cast(cast::<_, i32x4>(new) & lane_mask(w) | cast::<_, i32x4>(old) & !lane_mask(w))
}

#[derive(Clone)]
pub struct Vu0 {
    pub vf: [[u32; 4]; 32],
    pub vi: [u16; 16],
    pub acc: [u32; 4],
    /// The lanes of ACC that hold an overflow, x at bit 3.
    pub acc_overflowed: u16,
    pub q: u32,
    pub i: u32,
    /// The 23 bits of the random-number register.
    pub r: u32,
    pub clip: u32,
    pub mac: u16,
    /// Every MAC bit raised since the status register was written.
    pub sticky_mac: u16,
    divide_causes: u32,
    /// The status register's sticky half, less what `sticky_mac` adds.
    sticky: u32,
    start_address: u16,
    reset_control: u32,
}

impl Default for Vu0 {
    fn default() -> Self {
        let mut vf = [[0; 4]; 32];
        vf[0][3] = ONE;
        Self {
            vf,
            vi: [0; 16],
            acc: [0; 4],
            acc_overflowed: 0,
            q: 0,
            i: 0,
            r: 0,
            clip: 0,
            mac: 0,
            sticky_mac: 0,
            divide_causes: 0,
            sticky: 0,
            start_address: 0,
            reset_control: 0,
        }
    }
}

/// The zero and sign nibbles of the MAC flags for `lanes`, x at the top of each.
#[inline(always)]
pub fn zeros_and_signs([x, y, z, w]: Lanes) -> u16 {
    let lanes: i32x4 = cast([w, z, y, x]);
    let zeros = (lanes & i32x4::splat(0x7f80_0000)).simd_eq(i32x4::ZERO);
    (zeros.to_bitmask() | lanes.to_bitmask() << 4) as u16
}

/// One status bit for each nibble of a MAC value that is not zero.
fn summary(mac: u16) -> u32 {
    (0..4)
        .map(|nibble| u32::from(mac >> (4 * nibble) & 15 != 0) << nibble)
        .sum()
}

impl Vu0 {
    /// Writes the lanes that `w` selects. vf0 is constant.
    #[inline(always)]
    pub fn set_lanes(&mut self, register: usize, w: Word, lanes: [u32; 4]) {
        if register != 0 {
            self.vf[register] = merge(w, lanes, self.vf[register]);
        }
    }

    pub fn integer(&self, register: usize) -> u16 {
        self.vi[register & 15]
    }

    pub fn set_integer(&mut self, register: usize, value: u16) {
        if register & 15 != 0 {
            self.vi[register & 15] = value;
        }
    }

    pub fn set_quotient(&mut self, result: Outcome) {
        self.q = result.bits;
        self.divide_causes = u32::from(result.flags.contains(Flags::INVALID)) << 4
            | u32::from(result.flags.contains(Flags::DIVIDE)) << 5;
        self.sticky |= self.divide_causes;
    }

    /// A register as `cfc2` reads it.
    pub fn control(&self, register: usize) -> u32 {
        match register {
            0..16 => self.vi[register].into(),
            16 => {
                summary(self.mac)
                    | self.divide_causes
                    | (self.sticky | summary(self.sticky_mac)) << 6
            }
            17 => self.mac.into(),
            18 => self.clip,
            19 => 0x2e30,
            20 => self.r,
            21 => self.i,
            22 => self.q,
            24 | 28 => self.reset_control,
            27 | 31 => self.start_address.into(),
            _ => 0,
        }
    }

    /// Writes a register as `ctc2` does.
    pub fn set_control(&mut self, register: usize, value: u32) {
        match register {
            0..16 => self.set_integer(register, value as u16),
            16 => (self.sticky, self.sticky_mac) = (value >> 6 & 0x3f, 0),
            18 => self.clip = value & 0x00ff_ffff,
            20 => self.r = value & 0x007f_ffff,
            21 => self.i = value,
            22 => self.q = value,
            24 => self.reset_control = value & 0x0c0c,
            // Bits 1 and 9 reset a unit, which clears the two enable bits above each.
            28 => self.reset_control = value & 0x0c0c & !((value & 0x0202) * 6),
            // Register 31 also starts VU1. Its work can only be seen in its memory and registers,
            // and any access to those is a fault.
            27 | 31 => self.start_address = value as u16,
            _ => (),
        }
    }
}
