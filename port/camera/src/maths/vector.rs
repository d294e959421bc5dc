//! libvu0's vectors.

use std::array::from_fn;
use std::ops::{Add, Mul, Sub};

use shakedown_float::{Arithmetic, Float, Lanes, Outcome};

/// Four lanes. Sums and products use all of them, w too. The default is all +0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vector<A> {
    /// The first horizontal axis.
    pub x: Float<A>,
    /// The second horizontal axis.
    pub y: Float<A>,
    /// Height.
    pub z: Float<A>,
    /// 1 for a point, 0 for a direction.
    pub w: Float<A>,
}

impl<A: Arithmetic> Vector<A> {
    /// The point with these coordinates.
    pub fn point(x: f32, y: f32, z: f32) -> Self {
        Self::from_bits([x, y, z, 1.0].map(f32::to_bits))
    }

    /// The vector with these bit patterns.
    pub fn from_bits(bits: [u32; 4]) -> Self {
        bits.map(Float::from_bits).into()
    }

    /// The lanes' bit patterns.
    pub fn to_bits(self) -> [u32; 4] {
        [self.x, self.y, self.z, self.w].map(Float::to_bits)
    }

    /// `sceVu0InnerProduct`, which leaves w out.
    pub fn dot(self, other: Self) -> Float<A> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The length in three dimensions, by newlib's `sqrtf`. Unlike `sqrt.s`, it rounds to nearest.
    pub fn length(self) -> Float<A> {
        // A double is wide enough that rounding its root again is the same as rounding once.
        Float::new(self.dot(self).to_f64().sqrt() as f32)
    }

    /// Applies `at_once`, or `lane` to each pair of lanes where that gives nothing.
    #[inline(always)]
    fn zip(
        self,
        other: Self,
        at_once: impl Fn(Lanes, Lanes) -> Option<Lanes>,
        lane: fn(u32, u32) -> Outcome,
    ) -> Self {
        let (s, t) = (self.to_bits(), other.to_bits());
        Self::from_bits(at_once(s, t).unwrap_or_else(|| from_fn(|i| lane(s[i], t[i]).bits)))
    }
}

impl<A> From<[Float<A>; 4]> for Vector<A> {
    fn from([x, y, z, w]: [Float<A>; 4]) -> Self {
        Self { x, y, z, w }
    }
}

/// `sceVu0AddVector`.
impl<A: Arithmetic> Add for Vector<A> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, A::add_lanes, A::add)
    }
}

/// `sceVu0SubVector`.
impl<A: Arithmetic> Sub for Vector<A> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, |_, _| None, A::sub)
    }
}

/// `sceVu0ScaleVector`.
impl<A: Arithmetic> Mul<Float<A>> for Vector<A> {
    type Output = Self;

    fn mul(self, factor: Float<A>) -> Self {
        self.zip([factor; 4].into(), A::mul_lanes, A::mul)
    }
}
