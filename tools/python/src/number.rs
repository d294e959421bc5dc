//! Python's unbounded integers as machine words, and the classes of `shakedown._numbers`.

use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyInt, PyType};

/// Any integer modulo 2^128, so that a negative one is its two's complement.
#[derive(Clone, Copy)]
pub struct Wrapped(pub u128);

impl Wrapped {
    pub fn word(self) -> u32 {
        self.0 as u32
    }
}

impl FromPyObject<'_, '_> for Wrapped {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        // The stable ABI reads 128 bits only through Python's own arithmetic, which is slow.
        match object.extract::<i64>() {
            Ok(small) => Ok(Self(small as u128)),
            Err(error) if !error.is_instance_of::<PyOverflowError>(object.py()) => Err(error),
            Err(_) => {
                let integer = object.call_method0("__index__")?;
                integer.bitand(u128::MAX)?.extract().map(Self)
            }
        }
    }
}

#[inline]
pub fn unsigned(py: Python, value: u128) -> Bound<PyInt> {
    match u64::try_from(value) {
        Ok(small) => PyInt::new(py, small),
        Err(_) => PyInt::new(py, value),
    }
}

#[inline]
pub fn signed(py: Python, value: i128) -> Bound<PyInt> {
    match i64::try_from(value) {
        Ok(small) => PyInt::new(py, small),
        Err(_) => PyInt::new(py, value),
    }
}

/// A class that is defined in Python, as the stable ABI demands of a subclass of `int` or `float`.
pub struct Class(&'static str, PyOnceLock<Py<PyType>>);

pub static DOUBLE: Class = Class("Double", PyOnceLock::new());
pub static QUAD: Class = Class("Quad", PyOnceLock::new());
pub static PATTERN: Class = Class("Pattern", PyOnceLock::new());

impl Class {
    fn get<'py>(&self, py: Python<'py>) -> PyResult<&Bound<'py, PyType>> {
        self.1.import(py, "shakedown._numbers", self.0)
    }

    pub fn make<'py>(&self, py: Python<'py>, value: impl IntoPyObject<'py>) -> PyResult<Py<PyAny>> {
        self.get(py)?.call1((value,)).map(Bound::unbind)
    }

    #[inline]
    pub fn has(&self, object: &Bound<PyAny>) -> PyResult<bool> {
        Ok(object.is_exact_instance(self.get(object.py())?))
    }
}

/// Whether it is an `int`, or a float's pattern, which counts as one where bits are wanted.
#[inline]
pub fn is_integer(object: &Bound<PyAny>) -> PyResult<bool> {
    Ok(object.is_instance_of::<PyInt>() || PATTERN.has(object)?)
}

/// As `int.from_bytes` spells it.
pub fn order_name(order: shakedown_machine::ByteOrder) -> &'static str {
    match order {
        shakedown_machine::ByteOrder::Little => "little",
        shakedown_machine::ByteOrder::Big => "big",
    }
}
