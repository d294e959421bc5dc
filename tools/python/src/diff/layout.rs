//! Where the numbers of a `ctypes` value lie in its bytes.

use std::sync::Arc;

use pyo3::prelude::*;
use shakedown_diff::{Kind, Member, Shape};

/// One number: `width` bits, which start `shift` bits into the bytes at `offset`.
#[derive(Clone, Copy)]
struct Number {
    offset: usize,
    size: usize,
    shift: u32,
    width: u32,
    is_signed: bool,
}

#[pyclass(frozen, module = "shakedown._native")]
pub struct Layout {
    pub(super) shape: Arc<Shape>,
    numbers: Vec<Number>,
}

impl Layout {
    fn moved(&self, by: usize) -> impl Iterator<Item = Number> {
        self.numbers.iter().map(move |&it| Number {
            offset: it.offset + by,
            ..it
        })
    }

    /// Adds the bits of each number in `bytes`, which must be a whole value.
    pub(super) fn push(&self, bytes: &[u8], bits: &mut Vec<u64>) {
        bits.extend(self.numbers.iter().map(|number| {
            let mut word = [0; 8];
            word[..number.size].copy_from_slice(&bytes[number.offset..][..number.size]);
            let spare = 64 - number.width;
            let raised = u64::from_le_bytes(word) >> number.shift << spare;
            if number.is_signed {
                (raised as i64 >> spare) as u64
            } else {
                raised >> spare
            }
        }));
    }
}

#[pymethods]
impl Layout {
    /// A number with the `struct` module's `code`, held in the bits of `mask`.
    #[staticmethod]
    fn number(code: char, size: usize, mask: u64) -> Self {
        let (is_signed, width) = ("bhilq".contains(code), mask.count_ones());
        let kind = match code {
            'f' => Kind::F32,
            'd' => Kind::F64,
            _ if width == 64 && !is_signed => Kind::Unsigned,
            _ => Kind::Int,
        };
        Self {
            shape: Arc::new(Shape::Number {
                kind,
                size: size as u32,
            }),
            numbers: vec![Number {
                offset: 0,
                size,
                shift: mask.trailing_zeros(),
                width,
                is_signed,
            }],
        }
    }

    #[staticmethod]
    fn array(item: &Self, count: usize, stride: u32) -> Self {
        Self {
            shape: Arc::new(Shape::List {
                item: Box::new(Shape::clone(&item.shape)),
                count,
                stride,
            }),
            numbers: (0..count)
                .flat_map(|index| item.moved(index * stride as usize))
                .collect(),
        }
    }

    /// Each member is a name, an offset and a layout.
    #[staticmethod]
    fn structure(members: Vec<(String, u32, Bound<Self>)>) -> Self {
        let shapes = members
            .iter()
            .map(|(name, offset, it)| Member::at(name, *offset, Shape::clone(&it.get().shape)));
        Self {
            shape: Arc::new(Shape::Struct(shapes.collect())),
            numbers: members
                .iter()
                .flat_map(|(_, offset, it)| it.get().moved(*offset as usize))
                .collect(),
        }
    }
}
