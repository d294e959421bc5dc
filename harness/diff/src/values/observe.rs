//! The types that can be observed.

use shakedown_machine::{Origin, Ptr, Sample};

use super::{F32, NumberKind, Shape};

/// A value made of a fixed list of numbers: an integer, a float, an array of such values, or a
/// struct named in [`observe!`](crate::observe).
pub trait Observe {
    /// Names the numbers that [`push`](Self::push) adds.
    fn shape() -> Shape;

    /// Adds the bits of each number. Signed integers are sign-extended.
    fn push(&self, bits: &mut Vec<u64>);

    /// Adds the bits of several values. Numbers do that in one step.
    #[inline]
    fn push_all(values: &[Self], bits: &mut Vec<u64>)
    where
        Self: Sized,
    {
        values.iter().for_each(|value| value.push(bits));
    }

    /// Where in guest memory the value was read, if it was.
    #[inline]
    fn origin(&self) -> Option<Origin> {
        None
    }
}

macro_rules! numbers {
    ($kind:ident: $($type:ty),+ => |$value:ident| $bits:expr) => {$(
        impl Observe for $type {
            fn shape() -> Shape {
                Shape::Number { kind: NumberKind::$kind, size: size_of::<Self>() as u32 }
            }

            #[inline]
            fn push(&self, bits: &mut Vec<u64>) {
                let $value = *self;
                bits.push($bits);
            }

            #[inline]
            fn push_all(values: &[Self], bits: &mut Vec<u64>) {
                bits.extend(values.iter().map(|&$value| $bits));
            }
        }
    )+};
}

numbers!(Int: bool, i8, u8, i16, u16, i32, u32 => |value| i64::from(value) as u64);
// A length or an index fits an `i64`, and then has the same kind as the guest's 32-bit one.
numbers!(Int: i64, usize => |value| value as u64);
numbers!(Unsigned: u64 => |value| value);
numbers!(F32: f32 => |value| u64::from(value.to_bits()));
numbers!(F32: F32 => |value| u64::from(value.0));
numbers!(F64: f64 => |value| value.to_bits());

impl<T> Observe for Ptr<T> {
    fn shape() -> Shape {
        u32::shape()
    }

    #[inline]
    fn push(&self, bits: &mut Vec<u64>) {
        self.address().push(bits);
    }
}

impl<T: Observe, const N: usize> Observe for [T; N] {
    fn shape() -> Shape {
        Shape::List {
            item: Box::new(T::shape()),
            count: N,
            stride: size_of::<T>() as u32,
        }
    }

    #[inline]
    fn push(&self, bits: &mut Vec<u64>) {
        T::push_all(self, bits);
    }

    #[inline]
    fn push_all(values: &[Self], bits: &mut Vec<u64>) {
        T::push_all(values.as_flattened(), bits);
    }
}

impl<T: Observe> Observe for Sample<T> {
    fn shape() -> Shape {
        T::shape()
    }

    #[inline]
    fn push(&self, bits: &mut Vec<u64>) {
        self.value.push(bits);
    }

    #[inline]
    fn origin(&self) -> Option<Origin> {
        Some(self.origin)
    }
}

impl<T: Observe> Observe for &T {
    fn shape() -> Shape {
        T::shape()
    }

    #[inline]
    fn push(&self, bits: &mut Vec<u64>) {
        T::push(self, bits);
    }

    #[inline]
    fn origin(&self) -> Option<Origin> {
        T::origin(self)
    }
}

/// Makes a struct observable through the listed fields, which must be `Copy`.
///
/// `name() in field` observes what a method returns, such as a bit-field, and says which field
/// stores it, so that a report can name the instruction that wrote it. The bits of that field that no
/// such method looks at are not observed.
///
/// ```
/// struct Slot { flags: u8, padding: u8, time: i16 }
///
/// impl Slot {
///     fn power(&self) -> u8 { self.flags & 15 }
/// }
///
/// shakedown_diff::observe!(Slot { power() in flags, time });
/// ```
#[macro_export]
macro_rules! observe {
    ($type:ty { $($name:ident $(() in $field:ident)?),+ $(,)? }) => {
        impl $crate::Observe for $type {
            fn shape() -> $crate::Shape {
                $crate::Shape::Struct(vec![$($crate::observe!(@member $name $($field)?)),+])
            }

            #[inline]
            fn push(&self, bits: &mut Vec<u64>) {
                $($crate::Observe::push(&$crate::observe!(@get self $name $($field)?), bits);)+
            }
        }
    };
    (@get $value:tt $name:ident) => { $value.$name };
    (@get $value:tt $name:ident $field:ident) => { $value.$name() };
    (@member $name:ident) => { $crate::observe!(@member $name $name |value| value.$name) };
    (@member $name:ident $field:ident) => {
        $crate::observe!(@member $name $field |value| value.$name()).probed(|order| {
            #[allow(unused_imports)]
            use $crate::NoProbe as _;
            let offset = ::std::mem::offset_of!(Self, $field);
            let (get, storage) = (|it: &Self| it.$name(), |it: &Self| it.$field);
            $crate::Probe::<Self>(::std::marker::PhantomData).masks(order, offset, get, storage)
        })
    };
    (@member $name:ident $field:ident $get:expr) => {
        $crate::Member::new::<Self, _, _>(
            stringify!($name),
            ::std::mem::offset_of!(Self, $field),
            $get,
            |value| value.$field,
        )
    };
}
