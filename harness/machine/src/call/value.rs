//! Arguments and results.

use crate::pointer::Ptr;
use crate::register::Register;

/// An argument or a result. Floats are bit patterns, since a PS2 float need not be an IEEE one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// An integer of up to 32 bits, or a pointer.
    Int(i32),
    /// A 64-bit integer.
    Long(i64),
    /// A `float`.
    Float(u32),
    /// A `double`.
    Double(u64),
    /// A 128-bit integer or vector, on the PS2.
    Quad(u128),
    /// For a function with a convention of its own: this value in this register. It takes no
    /// other argument's place.
    In(Register, u128),
    /// The `...` of a variadic function. Floats after it are passed as doubles, as C does.
    Ellipsis,
}

macro_rules! values_from {
    ($($($source:ty),+ => |$x:ident| $value:expr;)+) => {$($(
        impl From<$source> for Value {
            fn from($x: $source) -> Self {
                $value
            }
        }
    )+)+};
}

values_from! {
    bool, i8, u8, i16, u16 => |x| Value::Int(x.into());
    i32 => |x| Value::Int(x);
    u32 => |x| Value::Int(x as i32);
    i64 => |x| Value::Long(x);
    u64 => |x| Value::Long(x as i64);
    u128 => |x| Value::Quad(x);
    f32 => |x| Value::Float(x.to_bits());
    f64 => |x| Value::Double(x.to_bits());
}

impl<T> From<Ptr<T>> for Value {
    fn from(pointer: Ptr<T>) -> Self {
        pointer.address().into()
    }
}

/// Builds the arguments of a call: `args![1, 2.5f32, pointer]`.
#[macro_export]
macro_rules! args {
    ($($argument:expr),* $(,)?) => { &[$($crate::Value::from($argument)),*] };
}

impl Value {
    /// Its size in bytes.
    pub(crate) fn size(self) -> u32 {
        match self {
            Self::Int(_) | Self::Float(_) | Self::Ellipsis => 4,
            Self::Long(_) | Self::Double(_) => 8,
            Self::Quad(_) | Self::In(..) => 16,
        }
    }

    /// As a register holds it.
    pub(crate) fn bits(self) -> u128 {
        match self {
            Self::Int(value) => (value as u64).into(),
            Self::Float(bits) => (bits as i32 as u64).into(),
            Self::Long(value) => (value as u64).into(),
            Self::Double(bits) => bits.into(),
            Self::Quad(bits) | Self::In(_, bits) => bits,
            Self::Ellipsis => 0,
        }
    }
}

/// What a function left in its result registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Returned {
    pub(super) int: u32,
    pub(super) long: u64,
    pub(super) float: u32,
    pub(super) double: u64,
    pub(super) quad: u128,
}

impl Returned {
    /// The result as an `int`.
    pub fn int(self) -> i32 {
        self.int as i32
    }

    /// The result as a pointer.
    pub fn pointer<T>(self) -> Ptr<T> {
        Ptr::new(self.int)
    }

    /// The result as a 64-bit integer.
    pub fn long(self) -> i64 {
        self.long as i64
    }

    /// The result as a 128-bit integer or vector.
    pub fn quad(self) -> u128 {
        self.quad
    }

    /// The result as a `float`, with its bits unchanged.
    pub fn float(self) -> f32 {
        f32::from_bits(self.float)
    }

    /// The result as a `double`.
    pub fn double(self) -> f64 {
        f64::from_bits(self.double)
    }
}
