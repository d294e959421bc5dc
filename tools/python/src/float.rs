//! PS2 arithmetic: on bit patterns, and on a number type with operators.

use pyo3::basic::CompareOp;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyString};
use shakedown_float::{self as ps2, Arithmetic, Console, Model, Truncate};

use crate::number::{PATTERN, Wrapped};

macro_rules! compute {
    ($model:expr, $operation:ident($($operand:expr),+)) => {
        match $model {
            Model::Console => Console::$operation($($operand),+).bits,
            Model::Truncate => Truncate::$operation($($operand),+).bits,
        }
    };
}

/// A float model, given as a [`FloatModel`] or by name.
#[derive(Clone, Copy, Default)]
pub struct Named(pub Model);

impl FromPyObject<'_, '_> for Named {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        if let Ok(model) = object.cast::<FloatModel>() {
            return Ok(Self(model.get().0));
        }
        let model = object.cast::<PyString>()?.to_str()?.parse::<Model>();
        model
            .map(Self)
            .map_err(|error| PyValueError::new_err(error.to_string()))
    }
}

/// A pattern from a model's method, that of a [`Float`], or that of the 32-bit float nearest to any other number.
#[derive(Clone, Copy)]
pub struct Bits(pub u32);

impl FromPyObject<'_, '_> for Bits {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        match object.cast::<Float>() {
            Ok(float) => Ok(Self(float.get().bits)),
            Err(_) if PATTERN.has(&object)? => object.extract().map(Self),
            Err(_) => Ok(Self((object.extract::<f64>()? as f32).to_bits())),
        }
    }
}

/// A way to compute with PS2 floats. Its methods take and give 32-bit patterns.
#[pyclass(frozen, eq, hash, module = "shakedown")]
#[derive(PartialEq, Hash)]
pub struct FloatModel(pub Model);

#[pymethods]
impl FloatModel {
    #[new]
    fn new(name: Named) -> Self {
        Self(name.0)
    }

    /// `console` or `truncate`.
    #[getter]
    fn name(&self) -> &'static str {
        self.0.name()
    }

    /// The nearest `Float`, which computes by this model.
    fn __call__(&self, value: Bits) -> Float {
        Float::new(value, Named(self.0))
    }

    /// The `Float` with this pattern.
    #[expect(clippy::wrong_self_convention, reason = "the name is Python's to see")]
    fn from_bits(&self, bits: Wrapped) -> Float {
        self.__call__(Bits(bits.word()))
    }

    /// `a + b`.
    fn add(&self, py: Python, a: Wrapped, b: Wrapped) -> PyResult<Py<PyAny>> {
        PATTERN.make(py, compute!(self.0, add(a.word(), b.word())))
    }

    /// `a - b`.
    fn sub(&self, py: Python, a: Wrapped, b: Wrapped) -> PyResult<Py<PyAny>> {
        PATTERN.make(py, compute!(self.0, sub(a.word(), b.word())))
    }

    /// `a * b`. On the console the order matters.
    fn mul(&self, py: Python, a: Wrapped, b: Wrapped) -> PyResult<Py<PyAny>> {
        PATTERN.make(py, compute!(self.0, mul(a.word(), b.word())))
    }

    /// `a / b`.
    fn div(&self, py: Python, a: Wrapped, b: Wrapped) -> PyResult<Py<PyAny>> {
        PATTERN.make(py, compute!(self.0, div(a.word(), b.word())))
    }

    /// The square root of the magnitude.
    fn sqrt(&self, py: Python, a: Wrapped) -> PyResult<Py<PyAny>> {
        PATTERN.make(py, compute!(self.0, sqrt(a.word())))
    }

    /// `a / sqrt(b)`.
    fn rsqrt(&self, py: Python, a: Wrapped, b: Wrapped) -> PyResult<Py<PyAny>> {
        PATTERN.make(py, compute!(self.0, rsqrt(a.word(), b.word())))
    }

    /// `cvt.s.w` of the low 32 bits.
    #[staticmethod]
    fn from_int(py: Python, value: Wrapped) -> PyResult<Py<PyAny>> {
        PATTERN.make(py, ps2::from_int(value.word() as i32, 0))
    }

    /// `cvt.w.s`, as an unsigned pattern.
    #[staticmethod]
    fn to_int(a: Wrapped) -> u32 {
        ps2::to_int(a.word(), 0) as u32
    }

    /// The exact value, which is always finite.
    #[staticmethod]
    fn exact(a: Wrapped) -> f64 {
        ps2::Float::<Console>::from_bits(a.word()).to_f64()
    }

    /// -1, 0 or 1. All zeros are equal.
    #[staticmethod]
    fn compare(a: Wrapped, b: Wrapped) -> i8 {
        ps2::compare(a.word(), b.word()) as i8
    }

    fn __getnewargs__(&self) -> (&'static str,) {
        (self.name(),)
    }

    fn __repr__(&self) -> String {
        format!("FloatModel('{}')", self.0)
    }
}

/// A 32-bit float that keeps its pattern and computes as a PS2 does.
#[pyclass(frozen, module = "shakedown")]
#[derive(Clone, Copy)]
pub struct Float {
    /// Its pattern.
    #[pyo3(get)]
    pub bits: u32,
    pub model: Model,
}

impl Float {
    fn with(&self, bits: u32) -> Self {
        Self { bits, ..*self }
    }
}

#[pymethods]
impl Float {
    #[new]
    #[pyo3(signature = (value, float = Named::default()))]
    pub fn new(value: Bits, float: Named) -> Self {
        Self {
            bits: value.0,
            model: float.0,
        }
    }

    /// The square root of the magnitude.
    fn sqrt(&self) -> Self {
        self.with(compute!(self.model, sqrt(self.bits)))
    }

    fn __add__(&self, other: Bits) -> Self {
        self.with(compute!(self.model, add(self.bits, other.0)))
    }

    fn __sub__(&self, other: Bits) -> Self {
        self.with(compute!(self.model, sub(self.bits, other.0)))
    }

    fn __mul__(&self, other: Bits) -> Self {
        self.with(compute!(self.model, mul(self.bits, other.0)))
    }

    fn __truediv__(&self, other: Bits) -> Self {
        self.with(compute!(self.model, div(self.bits, other.0)))
    }

    fn __radd__(&self, other: Bits) -> Self {
        self.with(other.0).__add__(Bits(self.bits))
    }

    fn __rsub__(&self, other: Bits) -> Self {
        self.with(other.0).__sub__(Bits(self.bits))
    }

    fn __rmul__(&self, other: Bits) -> Self {
        self.with(other.0).__mul__(Bits(self.bits))
    }

    fn __rtruediv__(&self, other: Bits) -> Self {
        self.with(other.0).__truediv__(Bits(self.bits))
    }

    fn __neg__(&self) -> Self {
        self.with(self.bits ^ ps2::SIGN)
    }

    fn __abs__(&self) -> Self {
        self.with(self.bits & ps2::MAX)
    }

    fn __richcmp__(&self, other: Bits, operator: CompareOp) -> bool {
        operator.matches(ps2::compare(self.bits, other.0))
    }

    fn __hash__(&self, py: Python) -> PyResult<isize> {
        PyFloat::new(py, FloatModel::exact(Wrapped(self.bits.into()))).hash()
    }

    fn __bool__(&self) -> bool {
        ps2::compare(self.bits, 0).is_ne()
    }

    fn __int__(&self) -> i32 {
        ps2::to_int(self.bits, 0)
    }

    /// The host's reading of the pattern, so that storing it in a `c_float` keeps the bits.
    fn __float__(&self) -> f64 {
        f32::from_bits(self.bits).into()
    }

    /// A format such as `.2f` applies to the number.
    fn __format__(&self, py: Python, spec: &str) -> PyResult<String> {
        if spec.is_empty() {
            return Ok(self.__repr__());
        }
        let number = PyFloat::new(py, self.__float__());
        number.call_method1("__format__", (spec,))?.extract()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (u32,))> {
        let model = Bound::new(py, FloatModel(self.model))?;
        Ok((model.getattr("from_bits")?, (self.bits,)))
    }

    fn __repr__(&self) -> String {
        format!(
            "<Float {:?} {:#010x}>",
            f32::from_bits(self.bits),
            self.bits
        )
    }
}
