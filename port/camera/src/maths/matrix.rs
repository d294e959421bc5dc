//! libvu0's matrices.

use std::f32::consts::FRAC_PI_2;
use std::ops::Mul;

use shakedown_float::{Arithmetic, Float};

use super::{Vector, negate_if};

/// The coefficients of t^3, t^5, t^7 and t^9 in libvu0's sine (`S5432`, backwards).
const SINE: [u32; 4] = [0xbe2a_aaa4, 0x3c08_873e, 0xb94f_b21f, 0x362e_9c14];

/// What a rotation turns about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// Turns y toward z.
    X,
    /// Turns z toward x.
    Y,
    /// Turns x toward y.
    Z,
}

/// Four rows, each the image of one axis. The default is all +0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Matrix<A>(pub [Vector<A>; 4]);

impl<A: Arithmetic> Matrix<A> {
    /// The rotation by an angle between -pi and pi.
    ///
    /// `sceVu0RotMatrixZ(m, r)` is `rotation(Axis::Z, r) * m`, and likewise for X and Y. When `m`
    /// is the unit matrix, that product changes no bit.
    pub fn rotation(axis: Axis, radians: Float<A>) -> Self {
        let (from, to) = match axis {
            Axis::X => (1, 2),
            Axis::Y => (2, 0),
            Axis::Z => (0, 1),
        };
        let (sine, cosine) = sin_cos(radians);
        let mut rows = [[Float::ZERO; 4]; 4];
        for (index, row) in rows.iter_mut().enumerate() {
            row[index] = Float::ONE;
        }
        (rows[from][from], rows[from][to]) = (cosine, sine);
        (rows[to][from], rows[to][to]) = (Float::ZERO - sine, cosine);
        Self(rows.map(Vector::from))
    }

    /// The rows' bit patterns.
    pub fn to_bits(self) -> [[u32; 4]; 4] {
        self.0.map(Vector::to_bits)
    }
}

/// `_sceVu0ecossin`. It gets the sine from the cosine, so small angles are very coarse.
fn sin_cos<A: Arithmetic>(radians: Float<A>) -> (Float<A>, Float<A>) {
    let t = Float::new(FRAC_PI_2) - radians.abs();
    let square = t * t;
    let mut cosine = t;
    for (squarings, coefficient) in (1..).zip(SINE) {
        cosine += (0..squarings).fold(Float::from_bits(coefficient) * t, |term, _| term * square);
    }
    let sine = (Float::ONE - cosine * cosine).sqrt();
    // Adding to +0 keeps a zero sine positive.
    (Float::ZERO + negate_if(radians < Float::ZERO, sine), cosine)
}

/// `sceVu0ApplyMatrix`, for products that do not overflow.
impl<A: Arithmetic> Mul<Vector<A>> for Matrix<A> {
    type Output = Vector<A>;

    fn mul(self, vector: Vector<A>) -> Vector<A> {
        let [x, y, z, w] = self.0;
        x * vector.x + y * vector.y + z * vector.z + w * vector.w
    }
}

/// `sceVu0MulMatrix`: the right-hand matrix acts first.
impl<A: Arithmetic> Mul for Matrix<A> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(other.0.map(|row| self * row))
    }
}
