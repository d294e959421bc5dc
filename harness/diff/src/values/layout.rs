//! A C type, laid out as the guest's compiler would.
//!
//! The rules are those of GCC for MIPS, which are the same in each ABI and byte order once bits
//! are counted as they are handed out: from the lowest of the first byte if it is little-endian,
//! and from the highest if it is big-endian.

use std::collections::HashSet;

use super::{Member, Number, NumberKind, Shape, Slot};
use crate::{Error, Result};

/// A number, an array, a struct or a union. It has no byte order of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    size: u32,
    align: u32,
    pub(crate) form: Form,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Number(Number),
    Array(Box<Layout>, u32),
    /// Each member, with its first bit.
    Record(Vec<(Declaration, u64)>),
}

/// A member of a struct or a union.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    /// One that starts with `_` is not compared. With none, a struct or a union lends its members
    /// to its parent, and a bit-field is padding.
    pub name: String,
    /// Its type.
    pub layout: Layout,
    /// The number of bits, if it is a bit-field.
    pub width: Option<u32>,
}

/// How members are placed. The default is a plain struct.
#[derive(Clone, Copy, Debug, Default)]
pub struct Packing {
    /// Whether all members start at 0.
    pub is_union: bool,
    /// The limit of `#pragma pack`.
    pub pack: Option<u32>,
    /// The argument of `__attribute__((aligned))`.
    pub align: Option<u32>,
}

impl Layout {
    /// A number of 1, 2, 4 or 8 bytes.
    pub fn number(number: Number, size: u32) -> Result<Self> {
        if !matches!(size, 1 | 2 | 4 | 8) || (number == Number::Float && size < 4) {
            return Err(Error::invalid(format!("no such number has {size} bytes")));
        }
        Self::new(size.into(), size, Form::Number(number))
    }

    /// `count` of `item`, side by side.
    pub fn array(item: Self, count: u32) -> Result<Self> {
        let size = u64::from(item.size) * u64::from(count);
        Self::new(size, item.align, Form::Array(Box::new(item), count))
    }

    /// A struct or a union.
    pub fn record(members: Vec<Declaration>, packing: Packing) -> Result<Self> {
        let (mut end, mut align, mut placed) = (0, packing.align.unwrap_or(1).max(1), Vec::new());
        for member in members {
            let (own, whole) = (member.layout.align, 8 * u64::from(member.layout.size));
            let packed = own.min(packing.pack.unwrap_or(own).max(1));
            let next: u64 = if packing.is_union { 0 } else { end };
            let bit = match member.checked_width()? {
                None => next.next_multiple_of(8 * u64::from(packed)),
                Some(0) => next.next_multiple_of(whole),
                // Unless it is packed, a bit-field stays within one unit of its own type.
                Some(width) if packing.pack.is_none() && next % whole + width > whole => {
                    next.next_multiple_of(whole)
                }
                Some(_) => next,
            };
            end = end.max(bit + member.width.map_or(whole, u64::from));
            if member.width.is_none() || !member.name.is_empty() {
                align = align.max(packed);
            }
            placed.push((member, bit));
        }
        let size = end.div_ceil(8).next_multiple_of(align.into());
        Self::new(size, align, Form::Record(placed))
    }

    /// A Rust type of `size` bytes, which is laid out already. `ones` are its numbers when all of
    /// its bits are set, and show which have a sign.
    pub(crate) fn of_shape(shape: &Shape, size: u32, ones: &[u64]) -> Result<Self> {
        match shape {
            Shape::Number {
                kind: NumberKind::F32 | NumberKind::F64,
                size,
            } => Self::number(Number::Float, *size),
            Shape::Number {
                kind: NumberKind::Int,
                size,
            } if ones[0] == u64::MAX => Self::number(Number::Signed, *size),
            Shape::Number { size, .. } => Self::number(Number::Unsigned, *size),
            Shape::List { count: 0, .. } => Self::array(Self::number(Number::Unsigned, 1)?, 0),
            Shape::Unobserved { size } => Self::array(Self::number(Number::Unsigned, 1)?, *size),
            Shape::List {
                item,
                count,
                stride,
            } => Self::array(Self::of_shape(item, *stride, ones)?, *count as u32),
            Shape::Struct(members) => {
                let (mut rest, mut placed) = (ones, Vec::new());
                for member in members {
                    let declaration = Declaration {
                        name: member.name().into(),
                        layout: Self::of_shape(member.shape(), 0, rest)?,
                        width: None,
                    };
                    placed.push((declaration, 8 * u64::from(member.offset())));
                    rest = &rest[member.shape().numbers()..];
                }
                let end = placed
                    .iter()
                    .map(|(it, bit)| bit / 8 + u64::from(it.layout.size));
                Self::new(end.fold(size.into(), u64::max), 1, Form::Record(placed))
            }
        }
    }

    fn new(size: u64, align: u32, form: Form) -> Result<Self> {
        let refuse = |_| Error::invalid(format!("a guest has no room for {size} bytes"));
        let size = size.try_into().map_err(refuse)?;
        Ok(Self { size, align, form })
    }

    /// Its `sizeof`.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// The first bit of each member, in the order of their declaration.
    pub fn places(&self) -> Vec<u64> {
        match &self.form {
            Form::Record(members) => members.iter().map(|(_, bit)| *bit).collect(),
            _ => Vec::new(),
        }
    }

    /// Names the numbers of the [`slots`](Self::slots). It refuses a struct that would equal
    /// any other, or in which a name means two things.
    pub fn shape(&self) -> Result<Shape> {
        Ok(match &self.form {
            Form::Number(number) => number.shape(8 * self.size, self.size),
            Form::Array(item, count) => Shape::List {
                item: Box::new(item.shape()?),
                count: *count as usize,
                stride: item.size,
            },
            Form::Record(_) => {
                let (mut names, mut members) = (HashSet::new(), Vec::new());
                for (member, bit) in self.compared() {
                    if !names.insert(&member.name) {
                        let name = &member.name;
                        return Err(Error::invalid(format!("two fields are named `{name}`")));
                    }
                    let shape = match (&member.layout.form, member.width) {
                        (Form::Number(number), Some(width)) => {
                            number.shape(width, (bit as u32 % 8 + width).div_ceil(8))
                        }
                        _ => member.layout.shape()?,
                    };
                    let placed = Member::at(&member.name, (bit / 8) as u32, shape);
                    members.push(placed.with_width(bit, member.width));
                }
                if members.is_empty() {
                    let why = "a struct compares nothing: all of its fields start with `_`";
                    return Err(Error::invalid(why));
                }
                Shape::Struct([members, self.unobserved()].concat())
            }
        })
    }

    /// The members whose names start with `_`.
    fn unobserved(&self) -> Vec<Member> {
        let Form::Record(members) = &self.form else {
            return Vec::new();
        };
        let hidden = members.iter().filter(|(it, _)| it.name.starts_with('_'));
        let member = |(it, bit): &(Declaration, u64)| {
            let size = it.width.map_or(it.layout.size, |width| {
                (*bit as u32 % 8 + width).div_ceil(8)
            });
            Member::at(&it.name, (bit / 8) as u32, Shape::Unobserved { size })
                .with_width(*bit, it.width)
        };
        hidden.map(member).collect()
    }

    /// The members that are compared, each with its first bit.
    pub(crate) fn compared(&self) -> Vec<(&Declaration, u64)> {
        let Form::Record(members) = &self.form else {
            return Vec::new();
        };
        let mut compared = Vec::with_capacity(members.len());
        for (member, start) in members {
            if member.name.is_empty() {
                let lent = member.layout.compared().into_iter();
                compared.extend(lent.map(|(inner, bit)| (inner, start + bit)));
            } else if !member.name.starts_with('_') {
                compared.push((member, *start));
            }
        }
        compared
    }

    /// Each number that is compared, in the order of the [`shape`](Self::shape).
    pub fn slots(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        self.add_slots(0, None, &mut slots);
        slots
    }

    fn add_slots(&self, bit: u64, width: Option<u32>, slots: &mut Vec<Slot>) {
        match &self.form {
            &Form::Number(number) => {
                let width = width.unwrap_or(8 * self.size);
                slots.push(Slot { bit, width, number });
            }
            Form::Array(item, count) => (0..u64::from(*count)).for_each(|index| {
                item.add_slots(bit + index * 8 * u64::from(item.size), None, slots)
            }),
            Form::Record(_) => (self.compared().into_iter())
                .for_each(|(it, start)| it.layout.add_slots(bit + start, it.width, slots)),
        }
    }
}

impl Declaration {
    fn checked_width(&self) -> Result<Option<u64>> {
        let most = match self.layout.form {
            Form::Number(Number::Bool) => 1,
            Form::Number(Number::Signed | Number::Unsigned) => 8 * self.layout.size,
            _ => 0,
        };
        let least = u32::from(!self.name.is_empty() || most == 0);
        match self.width {
            Some(width) if !(least..=most).contains(&width) => Err(Error::invalid(format!(
                "the bit-field `{}` cannot have {width} bits of its type",
                self.name
            ))),
            width => Ok(width.map(u64::from)),
        }
    }
}
