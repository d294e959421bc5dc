//! The harness's layout of a C type, for `ctypes` declarations to be turned into.

use std::sync::{Arc, OnceLock};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use shakedown_diff::{ByteOrder, Declaration, Number, Packing, Shape, Slot, Tiling};

#[pyclass(frozen, module = "shakedown._native")]
pub struct Layout {
    pub(super) layout: shakedown_diff::Layout,
    compared: OnceLock<(Arc<Shape>, Vec<Slot>)>,
    tiling: OnceLock<Tiling>,
}

fn refuse(error: shakedown_diff::Error) -> PyErr {
    PyTypeError::new_err(error.to_string())
}

impl Layout {
    fn new(made: shakedown_diff::Result<shakedown_diff::Layout>) -> PyResult<Self> {
        Ok(Self {
            layout: made.map_err(refuse)?,
            compared: OnceLock::new(),
            tiling: OnceLock::new(),
        })
    }

    /// Adds the bits of each number in `bytes`, which must be a whole value, and gives their shape.
    pub(super) fn push(&self, bytes: &[u8], bits: &mut Vec<u64>) -> PyResult<Arc<Shape>> {
        let (shape, slots) = match self.compared.get() {
            Some(known) => known,
            None => {
                let shape = Arc::new(self.layout.shape().map_err(refuse)?);
                self.compared.get_or_init(|| (shape, self.layout.slots()))
            }
        };
        bits.extend(slots.iter().map(|it| it.read(bytes, ByteOrder::Little)));
        Ok(shape.clone())
    }
}

#[pymethods]
impl Layout {
    /// A number with the `struct` module's `code`.
    #[staticmethod]
    fn number(code: char, size: u32) -> PyResult<Self> {
        let number = match code {
            'f' | 'd' => Number::Float,
            'b' | 'h' | 'i' | 'l' | 'q' => Number::Signed,
            '?' => Number::Bool,
            _ => Number::Unsigned,
        };
        Self::new(shakedown_diff::Layout::number(number, size))
    }

    #[staticmethod]
    fn array(item: &Self, count: u32) -> PyResult<Self> {
        Self::new(shakedown_diff::Layout::array(item.layout.clone(), count))
    }

    /// Each member is a name, a layout and, for a bit-field, a width.
    #[staticmethod]
    fn record(
        members: Vec<(String, Bound<Self>, Option<u32>)>,
        is_union: bool,
        pack: Option<u32>,
        align: Option<u32>,
    ) -> PyResult<Self> {
        let members = members.into_iter().map(|(name, it, width)| Declaration {
            name,
            layout: it.get().layout.clone(),
            width,
        });
        let packing = Packing {
            is_union,
            pack,
            align,
        };
        Self::new(shakedown_diff::Layout::record(members.collect(), packing))
    }

    /// A big-endian guest's bytes from the host's, or the reverse.
    fn convert(&self, data: &[u8], for_guest: bool) -> PyResult<Vec<u8>> {
        if data.len() != self.layout.size() as usize {
            return Err(PyTypeError::new_err("the bytes are not one whole value"));
        }
        let tiling = match self.tiling.get() {
            Some(known) => known,
            None => {
                let tiling = Tiling::new(&self.layout).map_err(refuse)?;
                self.tiling.get_or_init(|| tiling)
            }
        };
        let (from, to) = match for_guest {
            true => (ByteOrder::Little, ByteOrder::Big),
            false => (ByteOrder::Big, ByteOrder::Little),
        };
        let mut converted = vec![0; data.len()];
        tiling.convert(data, from, &mut converted, to);
        Ok(converted)
    }

    #[getter]
    fn size(&self) -> u32 {
        self.layout.size()
    }

    /// The first bit of each member.
    #[getter]
    fn places(&self) -> Vec<u64> {
        self.layout.places()
    }
}
