//! The GTE's registers: 32 of data and then 32 of control.

use bytemuck::{Pod, Zeroable};

pub const V0: usize = 0;
pub const RGBC: usize = 6;
pub const OTZ: usize = 7;
pub const IR0: usize = 8;
pub const IR1: usize = 9;
pub const SXY0: usize = 12;
const SXY2: usize = 14;
const SXYP: usize = 15;
pub const SZ0: usize = 16;
pub const RGB0: usize = 20;
pub const MAC0: usize = 24;
pub const MAC1: usize = 25;
const IRGB: usize = 28;
const ORGB: usize = 29;
const LZCS: usize = 30;
const LZCR: usize = 31;
/// Each matrix takes five registers, and is followed by a vector of three words.
pub const ROTATION: usize = 32;
pub const TRANSLATION: usize = 37;
pub const LIGHT: usize = 40;
pub const BACKGROUND: usize = 45;
pub const COLOUR: usize = 48;
pub const FAR_COLOUR: usize = 53;
pub const OFX: usize = 56;
pub const H: usize = 58;
pub const DQA: usize = 59;
pub const DQB: usize = 60;
pub const ZSF3: usize = 61;
pub const ZSF4: usize = 62;
pub const FLAG: usize = 63;

/// The flags that bit 31 sums up.
const ERRORS: u32 = 0x7f87_e000;

pub type Vector = [i64; 3];

/// Each register as it reads back, but for those that [`read`](Self::read) works out.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Gte(pub [u32; 64]);

impl Gte {
    pub fn read(&self, register: usize) -> u32 {
        let value = self.0[register];
        match register {
            SXYP => self.0[SXY2],
            IRGB | ORGB => (self.words(IR1).into_iter())
                .rfold(0, |high, ir| high << 5 | (ir >> 7).clamp(0, 31) as u32),
            LZCR => self.0[LZCS]
                .leading_zeros()
                .max(self.0[LZCS].leading_ones()),
            FLAG => value | u32::from(value & ERRORS != 0) << 31,
            _ => value,
        }
    }

    pub fn write(&mut self, register: usize, value: u32) {
        match register {
            SXYP => self.push::<3>(SXY0, value),
            IRGB => (0..3).for_each(|at| self.0[IR1 + at] = (value >> (5 * at) & 31) << 7),
            _ => self.restore(register, value),
        }
    }

    /// A write that changes no other register.
    pub fn restore(&mut self, register: usize, value: u32) {
        self.0[register] = match register {
            // The last number of each vector and matrix has a register to itself. H has no sign,
            // but reads back as if it had.
            1 | 3 | 5 | IR0..SXY0 | 36 | 44 | 52 | H | DQA | ZSF3 | ZSF4 => value as i16 as u32,
            OTZ | SZ0..RGB0 => value & 0xffff,
            FLAG => value & 0x7fff_f000,
            _ => value,
        };
    }

    /// Adds `value` to the queue of `N` registers that starts at `first`.
    pub fn push<const N: usize>(&mut self, first: usize, value: u32) {
        self.0.copy_within(first + 1..first + N, first);
        self.0[first + N - 1] = value;
    }

    pub fn word(&self, register: usize) -> i64 {
        (self.0[register] as i32).into()
    }

    pub fn words(&self, first: usize) -> Vector {
        [0, 1, 2].map(|at| self.word(first + at))
    }

    /// One of the 16-bit numbers that are packed from `first` on.
    pub fn half(&self, first: usize, index: usize) -> i64 {
        ((self.0[first + index / 2] >> (index % 2 * 16)) as i16).into()
    }

    /// V0, V1 or V2.
    pub fn vertex(&self, number: usize) -> Vector {
        [0, 1, 2].map(|at| self.half(V0 + 2 * number, at))
    }

    pub fn matrix(&self, first: usize) -> [Vector; 3] {
        [0, 3, 6].map(|row| [0, 1, 2].map(|column| self.half(first, row + column)))
    }

    pub fn colour(&self, register: usize) -> Vector {
        [0, 8, 16].map(|shift| (self.0[register] >> shift & 0xff).into())
    }
}
