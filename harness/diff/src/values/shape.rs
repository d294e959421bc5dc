//! The structure of an observed value. It is built only when names are needed.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::bits::{Bits, Probing};
use super::{ByteOrder, NumberKind, Observe};

/// How the numbers of a value are named, and which of its bytes each comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// One number of `size` bytes.
    Number {
        /// How to read it.
        kind: NumberKind,
        /// Its size in memory.
        size: u32,
    },
    /// Items named `[0]`, `[1]` and so on.
    List {
        /// The shape of each item.
        item: Box<Shape>,
        /// The number of items.
        count: usize,
        /// The distance between items in memory.
        stride: u32,
    },
    /// Members named `.name`.
    Struct(Vec<Member>),
    /// A member that holds no number to compare, such as padding. A report may name it.
    Unobserved {
        /// Its size in memory.
        size: u32,
    },
}

/// A field of a [`Shape::Struct`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    name: String,
    offset: u32,
    shape: Shape,
    #[serde(skip)]
    bits: Bits,
}

impl Member {
    /// A member with the value that `_get` returns, kept in the field that `_storage` returns.
    /// The functions are there to name the types for [`observe!`](crate::observe).
    pub fn new<S, T: Observe, U>(
        name: &str,
        offset: usize,
        _get: fn(&S) -> T,
        _storage: fn(&S) -> U,
    ) -> Self {
        let shape = match T::shape() {
            Shape::Number { kind, .. } => Shape::Number {
                kind,
                size: size_of::<U>() as u32,
            },
            shape => shape,
        };
        Self::at(name, offset as u32, shape)
    }

    /// A member that lies `offset` bytes into its struct.
    pub fn at(name: impl Into<String>, offset: u32, shape: Shape) -> Self {
        Self {
            name: name.into(),
            offset,
            shape,
            bits: Bits::All,
        }
    }

    /// Says how to find the bits of its field that it is read from.
    #[doc(hidden)]
    pub fn probed(self, probe: Probing) -> Self {
        let bits = Bits::Probed(probe);
        Self { bits, ..self }
    }

    /// Makes it a bit-field, if it has a `width`. It starts at `bit` of its struct.
    pub(super) fn with_width(self, bit: u64, width: Option<u32>) -> Self {
        let bits = width.map_or(Bits::All, |width| Bits::Field(bit as u32 % 8, width));
        Self { bits, ..self }
    }

    /// Its bits in each of its bytes, unless it has them all.
    pub(super) fn masks(&self, order: ByteOrder) -> Option<Vec<u8>> {
        self.bits.masks(order)
    }

    pub(super) fn is_observed(&self) -> bool {
        !matches!(self.shape, Shape::Unobserved { .. })
    }

    pub(super) fn offset(&self) -> u32 {
        self.offset
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn shape(&self) -> &Shape {
        &self.shape
    }
}

impl Shape {
    /// Calls `visit` with the full name, kind and bytes of each number, in order.
    pub(super) fn walk(
        &self,
        name: String,
        offset: u32,
        visit: &mut impl FnMut(String, NumberKind, Range<u32>),
    ) {
        match self {
            Self::Number { kind, size } => visit(name, *kind, offset..offset + size),
            Self::Unobserved { .. } => {}
            Self::List {
                item,
                count,
                stride,
            } => {
                for index in 0..*count {
                    item.walk(
                        format!("{name}[{index}]"),
                        offset + index as u32 * stride,
                        visit,
                    );
                }
            }
            Self::Struct(members) => {
                for member in members {
                    let name = format!("{name}.{}", member.name);
                    member.shape.walk(name, offset + member.offset, visit);
                }
            }
        }
    }

    /// The lists and structs in the value that hold nothing, each as the end of its name.
    pub(super) fn empty_parts(&self) -> Vec<String> {
        match self {
            Self::Number { .. } | Self::Unobserved { .. } => Vec::new(),
            Self::List { count: 0, .. } => vec![String::new()],
            Self::Struct(members) if members.is_empty() => vec![String::new()],
            Self::List { item, count, .. } => (item.empty_parts().iter())
                .flat_map(|part| (0..*count).map(move |index| format!("[{index}]{part}")))
                .collect(),
            Self::Struct(members) => (members.iter())
                .flat_map(|Member { name, shape, .. }| {
                    let parts = shape.empty_parts().into_iter();
                    parts.map(move |part| format!(".{name}{part}"))
                })
                .collect(),
        }
    }

    /// How many numbers the value has.
    pub(super) fn numbers(&self) -> usize {
        match self {
            Self::Number { .. } => 1,
            Self::Unobserved { .. } => 0,
            Self::List { item, count, .. } => item.numbers().saturating_mul(*count),
            Self::Struct(members) => members.iter().map(|member| member.shape.numbers()).sum(),
        }
    }
}
