//! Drawing a number by its type, and keeping it to the ranges that were asked for.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};
use std::ops::{Bound, RangeInclusive};

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::{Number, Random, Slot};

/// Where maths libraries and conversions change their way.
const FLOAT_EDGES: [f64; 16] = [
    0.0,
    0.0,
    1.0,
    0.5,
    2.0,
    FRAC_PI_4,
    FRAC_PI_2,
    PI,
    TAU,
    32768.0,
    8388608.0,
    16777216.0,
    2147483648.0,
    4294967296.0,
    f64::INFINITY,
    f64::NAN,
];

/// An end of a range of inputs.
#[derive(Clone, Copy, Debug)]
pub enum Limit {
    /// An integer.
    Int(i128),
    /// A float. For a 32-bit input, it is the nearest one.
    Float(f64),
}

macro_rules! limits {
    ($variant:ident as $wide:ty: $($type:ty),+) => {$(
        impl From<$type> for Limit {
            fn from(value: $type) -> Self {
                Self::$variant(value as $wide)
            }
        }
    )+};
}

limits!(Int as i128: i8, u8, i16, u16, i32, u32, i64, u64, isize, usize);
limits!(Float as f64: f32, f64);

/// Values by their rank: an integer's is itself, and neighbouring floats' are one apart.
pub(super) type Ranks = RangeInclusive<i128>;

/// The values of `slot` between two limits. It is empty if there is none.
pub(super) fn ranks(slot: Slot, (start, end): (Bound<Limit>, Bound<Limit>)) -> Ranks {
    // The highest rank that is not above a limit, and the lowest that is not below it.
    let around = |limit| match (slot.number, limit) {
        (Number::Float, Limit::Int(value)) => around_float(slot, value as f64),
        (Number::Float, Limit::Float(value)) => around_float(slot, value),
        (_, Limit::Int(value)) => (value, value),
        (_, Limit::Float(value)) => (value.floor() as i128, value.ceil() as i128),
    };
    let (least, most) = match slot.number {
        Number::Signed => (-1 << (slot.width - 1), (1 << (slot.width - 1)) - 1),
        Number::Unsigned => (0, (1 << slot.width) - 1),
        Number::Bool => (0, 1),
        Number::Float => {
            let infinity = around_float(slot, f64::INFINITY).0;
            (!infinity, infinity)
        }
    };
    // An open end stops at the last finite float.
    let open = i128::from(slot.number == Number::Float);
    let start = match start {
        Bound::Included(limit) => around(limit).1,
        Bound::Excluded(limit) => around(limit).0.saturating_add(1),
        Bound::Unbounded => least + open,
    };
    let end = match end {
        Bound::Included(limit) => around(limit).0,
        Bound::Excluded(limit) => around(limit).1.saturating_sub(1),
        Bound::Unbounded => most - open,
    };
    start.max(least)..=end.min(most)
}

fn around_float(slot: Slot, value: f64) -> (i128, i128) {
    match rank(slot, float(slot, value)) {
        -1 | 0 => (0, -1),
        rank => (rank, rank),
    }
}

pub(super) fn rank(slot: Slot, bits: u64) -> i128 {
    match slot.number {
        Number::Signed => (bits as i64).into(),
        Number::Float if bits & sign(slot) != 0 => !i128::from(bits ^ sign(slot)),
        _ => bits.into(),
    }
}

fn of_rank(slot: Slot, rank: i128) -> u64 {
    match slot.number {
        Number::Float if rank < 0 => !rank as u64 | sign(slot),
        _ => rank as u64,
    }
}

fn sign(slot: Slot) -> u64 {
    1 << (slot.width - 1)
}

fn float(slot: Slot, value: f64) -> u64 {
    match slot.width {
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// Draws the numbers of one call.
pub(super) struct Drawer<'a> {
    random: &'a mut Random,
    /// One huge input hides what a sum does with the others, so some calls have none.
    is_tame: bool,
    drawn: Vec<(Slot, u64)>,
}

impl<'a> Drawer<'a> {
    pub fn new(random: &'a mut Random) -> Self {
        let steering = random.pause_steering();
        let is_tame = random.random_ratio(1, 3);
        random.resume_steering(steering);
        Self {
            is_tame,
            random,
            drawn: Vec::new(),
        }
    }

    /// A value in one of `ranges`, or any value if there is none.
    pub fn draw(&mut self, slot: Slot, ranges: &[Ranks]) -> u64 {
        let range = ranges.get(if ranges.len() > 1 {
            self.random.random_range(0..ranges.len())
        } else {
            0
        });
        // Any value can come of the draws below, so a search steers the value and not the way to it.
        let steering = self.random.pause_steering();
        let bits = match range {
            Some(range) => self.within(slot, range),
            None => self.any(slot),
        };
        self.random.resume_steering(steering);
        let bits = match range {
            Some(range) => {
                let (start, end) = (*range.start(), *range.end());
                let above = self
                    .random
                    .choose((rank(slot, bits) - start) as u64, (end - start) as u64);
                of_rank(slot, start + i128::from(above))
            }
            None => {
                let width = if slot.number == Number::Bool {
                    1
                } else {
                    slot.width
                };
                let most = u64::MAX >> (64 - width);
                slot.extend(self.random.choose(bits & most, most))
            }
        };
        self.drawn.push((slot, bits));
        bits
    }

    fn within(&mut self, slot: Slot, range: &Ranks) -> u64 {
        let (start, end) = (*range.start(), *range.end());
        let value = |rank| match slot.width {
            32 => f32::from_bits(of_rank(slot, rank) as u32).into(),
            _ => f64::from_bits(of_rank(slot, rank)),
        };
        let evenly = |random: &mut Random| match slot.number {
            Number::Float => {
                let share = random.random::<f64>();
                let between = value(start) * (1.0 - share) + value(end) * share;
                rank(slot, float(slot, between)).clamp(start, end)
            }
            _ => random.random_range(start..=end),
        };
        let chosen = match self.random.random_range(0..16) {
            0 => start,
            1 => end,
            2..8 => Some(rank(slot, self.any(slot)))
                .filter(|rank| range.contains(rank))
                .unwrap_or_else(|| evenly(self.random)),
            _ => evenly(self.random),
        };
        of_rank(slot, chosen)
    }

    fn any(&mut self, slot: Slot) -> u64 {
        // Independent inputs would hardly ever be equal.
        if self.random.random_ratio(1, 12)
            && let Some(&(other, bits)) = self.drawn.choose(self.random)
            && (other.number, other.width) == (slot.number, slot.width)
        {
            return bits;
        }
        let roll = self
            .random
            .random_range(0..if self.is_tame { 4 } else { 10 });
        slot.extend(match slot.number {
            Number::Bool => self.random.random::<bool>().into(),
            Number::Float => {
                self.magnitude(slot, roll) | (self.random.random::<u64>() & sign(slot))
            }
            _ => self.integer(slot, roll),
        })
    }

    fn integer(&mut self, slot: Slot, roll: u32) -> u64 {
        let random = &mut *self.random;
        let (any, length) = (random.random::<u64>(), random.random_range(0..=slot.width));
        let size = match roll {
            0 | 1 => any % 17,
            2 | 3 => any % 1025,
            4 => [0, 1, sign(slot) - 1, sign(slot), u64::MAX][any as usize % 5],
            5 | 6 => 1_u64
                .unbounded_shl(length)
                .wrapping_add(any % 3)
                .wrapping_sub(1),
            7 | 8 => any.unbounded_shr(64 - length),
            _ => any,
        };
        match slot.number == Number::Signed && random.random_ratio(1, 3) {
            true => size.wrapping_neg(),
            false => size,
        }
    }

    fn magnitude(&mut self, slot: Slot, roll: u32) -> u64 {
        let random = &mut *self.random;
        let (any, fraction) = (
            random.random::<u64>(),
            if slot.width == 32 { 23 } else { 52 },
        );
        // Only exact arithmetic, so that a seed draws the same on every host.
        let mut scaled = |exponents: RangeInclusive<i64>| {
            let exponent = (1023 + random.random_range(exponents)) as u64;
            float(slot, f64::from_bits(exponent << 52 | any >> 12))
        };
        let bits = match roll {
            0 => float(slot, (any % 33) as f64 / 2.0),
            1..4 => scaled(-4..=6),
            4 => scaled(-32..=32),
            5 | 6 => {
                let edge = FLOAT_EDGES[any as usize % FLOAT_EDGES.len()];
                let bits = if edge.is_nan() {
                    float(slot, f64::INFINITY) | 1 << (fraction - 1)
                } else {
                    float(slot, edge)
                };
                bits.wrapping_add([0, 0, 1, u64::MAX][(any >> 32) as usize % 4])
            }
            // Any power of two, the smallest normal float among them, and those just below.
            7 => (any << fraction).wrapping_sub(any >> 63),
            _ => any,
        };
        bits & (sign(slot) - 1)
    }
}
