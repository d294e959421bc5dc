//! The steps that the GTE's commands are made of, with the flags that each sets.

use super::registers::*;

// The flags' bits. Of three, this is the first; the others lie below it.
const MAC_TOO_HIGH: usize = 30;
const MAC_TOO_LOW: usize = 27;
const IR_SATURATED: usize = 24;
const COLOUR_SATURATED: usize = 21;
const DEPTH_SATURATED: usize = 18;
const DIVIDE_OVERFLOW: usize = 17;
const MAC0_TOO_HIGH: usize = 16;
const MAC0_TOO_LOW: usize = 15;
const SCREEN_SATURATED: usize = 14;
const IR0_SATURATED: usize = 12;

/// A command in progress.
pub struct Command<'a> {
    pub gte: &'a mut Gte,
    /// The fraction bits that results drop: 0 or 12.
    pub shift: u32,
    /// The least value of IR1 to IR3.
    floor: i64,
}

impl<'a> Command<'a> {
    #[inline(always)]
    pub fn new(gte: &'a mut Gte, word: u32) -> Self {
        gte.0[FLAG] = 0;
        let shift = (word >> 19 & 1) * 12;
        let floor = if word >> 10 & 1 == 1 { 0 } else { -0x8000 };
        Self { gte, shift, floor }
    }

    fn flag(&mut self, bit: usize, is_set: bool) {
        self.gte.0[FLAG] |= u32::from(is_set) << bit;
    }

    fn saturate(&mut self, value: i64, least: i64, most: i64, bit: usize) -> u32 {
        self.flag(bit, value < least || value > most);
        value.clamp(least, most) as u32
    }

    /// What an accumulator's 44 bits keep of `value`.
    fn accumulate(&mut self, lane: usize, value: i64) -> i64 {
        self.flag(MAC_TOO_HIGH - lane, value >= 1 << 43);
        self.flag(MAC_TOO_LOW - lane, value < -(1 << 43));
        value << 20 >> 20
    }

    /// Sets MAC1, MAC2 or MAC3, and gives it.
    fn set_mac(&mut self, lane: usize, value: i64) -> i64 {
        self.gte.0[MAC1 + lane] = (self.accumulate(lane, value) >> self.shift) as u32;
        self.gte.word(MAC1 + lane)
    }

    fn set_lane(&mut self, lane: usize, value: i64, floor: i64) {
        let mac = self.set_mac(lane, value);
        self.gte.0[IR1 + lane] = self.saturate(mac, floor, 0x7fff, IR_SATURATED - lane);
    }

    /// Sets MAC1 to MAC3, and IR1 to IR3 from them.
    #[inline(always)]
    pub fn set(&mut self, values: Vector) {
        (0..3).for_each(|lane| self.set_lane(lane, values[lane], self.floor));
    }

    /// Gives `value` back with all its bits, which is how later steps use it.
    pub fn set_mac0(&mut self, value: i64) -> i64 {
        self.flag(MAC0_TOO_HIGH, value > i32::MAX.into());
        self.flag(MAC0_TOO_LOW, value < i32::MIN.into());
        self.gte.0[MAC0] = value as u32;
        value
    }

    pub fn ir(&self) -> Vector {
        self.gte.words(IR1)
    }

    /// `offset` plus `matrix` times `vector`. Each partial sum may overflow.
    #[inline(always)]
    fn sums(&mut self, offset: Vector, matrix: [Vector; 3], vector: Vector) -> Vector {
        let mut sums = offset.map(|it| it << 12);
        for (lane, sum) in sums.iter_mut().enumerate() {
            for (factor, value) in matrix[lane].into_iter().zip(vector) {
                *sum = self.accumulate(lane, *sum + factor * value);
            }
        }
        sums
    }

    #[inline(always)]
    pub fn transform(&mut self, offset: Vector, matrix: [Vector; 3], vector: Vector) {
        let sums = self.sums(offset, matrix, vector);
        self.set(sums);
    }

    /// Sets the flags of a step whose result is not saturated at zero, whatever the command says.
    pub fn set_signed(&mut self, values: Vector) {
        (0..3).for_each(|lane| self.set_lane(lane, values[lane], -0x8000));
    }

    /// Moves `colour` towards the far colour, as far as IR0 says.
    pub fn fade(&mut self, colour: Vector) {
        let far = self.gte.words(FAR_COLOUR);
        self.set_signed([0, 1, 2].map(|lane| (far[lane] << 12) - colour[lane]));
        let (distance, amount) = (self.ir(), self.gte.word(IR0));
        self.set([0, 1, 2].map(|lane| distance[lane] * amount + colour[lane]));
    }

    /// The light in IR1 to IR3, on a surface of the colour RGBC.
    pub fn tinted(&self) -> Vector {
        let (colour, light) = (self.gte.colour(RGBC), self.ir());
        [0, 1, 2].map(|lane| (colour[lane] * light[lane]) << 4)
    }

    pub fn push_colour(&mut self) {
        let mut colour = self.gte.0[RGBC] & 0xff00_0000;
        for (lane, mac) in self.gte.words(MAC1).into_iter().enumerate() {
            colour |= self.saturate(mac >> 4, 0, 0xff, COLOUR_SATURATED - lane) << (8 * lane);
        }
        self.gte.push::<3>(RGB0, colour);
    }

    pub fn depth(&mut self, value: i64) -> u32 {
        self.saturate(value >> 12, 0, 0xffff, DEPTH_SATURATED)
    }

    /// Puts a vertex on the screen, and gives the factor of its perspective.
    pub fn project(&mut self, vertex: usize) -> i64 {
        let (offset, matrix) = (self.gte.words(TRANSLATION), self.gte.matrix(ROTATION));
        let [x, y, z] = self.sums(offset, matrix, self.gte.vertex(vertex));
        self.set_lane(0, x, self.floor);
        self.set_lane(1, y, self.floor);
        // IR3's flag goes by the depth without its fraction, whatever the command says.
        self.gte.0[IR1 + 2] = self.set_mac(2, z).clamp(self.floor, 0x7fff) as u32;
        self.saturate(z >> 12, -0x8000, 0x7fff, IR_SATURATED - 2);
        let depth = self.depth(z);
        self.gte.push::<4>(SZ0, depth);

        let quotient = divide(self.gte.0[H] & 0xffff, depth);
        self.flag(DIVIDE_OVERFLOW, quotient.is_none());
        let factor = quotient.unwrap_or(u64::MAX).min(0x1_ffff) as i64;
        let [x, y] = [0, 1].map(|lane| {
            let place = factor * self.gte.word(IR1 + lane) + self.gte.word(OFX + lane);
            let place = self.set_mac0(place) >> 16;
            self.saturate(place, -0x400, 0x3ff, SCREEN_SATURATED - lane)
        });
        self.gte.push::<3>(SXY0, y << 16 | x & 0xffff);
        factor
    }

    /// Sets IR0 to how far a vertex with this perspective has faded.
    pub fn cue_depth(&mut self, factor: i64) {
        let amount = self.set_mac0(factor * self.gte.word(DQA) + self.gte.word(DQB));
        self.gte.0[IR0] = self.saturate(amount >> 12, 0, 0x1000, IR0_SATURATED);
    }
}

/// The quotient with 16 bits of fraction, unless it is 2 or more. The GTE takes a reciprocal from
/// a table and refines it once by Newton's method, so its last bits differ from a true division's.
fn divide(dividend: u32, divisor: u32) -> Option<u64> {
    (dividend < 2 * divisor).then(|| {
        let shift = (divisor as u16).leading_zeros();
        let (dividend, divisor) = (dividend << shift, divisor << shift);
        let row = 0x100 + ((divisor - 0x7fc0) >> 7);
        let guess = (0x4_0000 / row).div_ceil(2).max(0x101);
        let correction = (0x200_0080 - divisor * guess) >> 8;
        let reciprocal = (0x80 + correction * guess) >> 8;
        (u64::from(dividend) * u64::from(reciprocal) + 0x8000) >> 16
    })
}
