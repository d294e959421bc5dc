//! PS2 arithmetic: on bit patterns, and on a number type with operators.

use pyo3::basic::CompareOp;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyString};
use shakedown_float::{self as ps2, Arithmetic, Model, with_model};

use crate::number::{PATTERN, Wrapped};

macro_rules! compute {
    ($model:expr, $operation:ident($($operand:expr),+)) => {
        with_model!($model, A => A::$operation($($operand),+).bits)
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

    /// `console`, `truncate` or `ieee`.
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

    /// The square root, which on a PS2 is that of the magnitude.
    fn sqrt(&self, py: Python, a: Wrapped) -> PyResult<Py<PyAny>> {
        PATTERN.make(py, compute!(self.0, sqrt(a.word())))
    }

    /// `a / sqrt(b)`.
    fn rsqrt(&self, py: Python, a: Wrapped, b: Wrapped) -> PyResult<Py<PyAny>> {
        PATTERN.make(py, compute!(self.0, rsqrt(a.word(), b.word())))
    }

    /// `cvt.s.w` of the low 32 bits.
    #[expect(clippy::wrong_self_convention, reason = "the name is Python's to see")]
    fn from_int(&self, py: Python, value: Wrapped) -> PyResult<Py<PyAny>> {
        PATTERN.make(
            py,
            with_model!(self.0, A => A::from_int(value.word() as i32, 0)),
        )
    }

    /// `cvt.w.s`, as an unsigned pattern.
    fn to_int(&self, a: Wrapped) -> u32 {
        with_model!(self.0, A => A::to_int(a.word(), 0)) as u32
    }

    /// The exact value, which is always finite on a PS2.
    fn exact(&self, a: Wrapped) -> f64 {
        with_model!(self.0, A => A::to_f64(a.word()))
    }

    /// -1, 0 or 1. All zeros are equal. Under `ieee` a NaN is refused, since it has no order.
    fn compare(&self, a: Wrapped, b: Wrapped) -> PyResult<i8> {
        let order = with_model!(self.0, A => A::compare(a.word(), b.word()));
        Ok(order.ok_or_else(|| PyValueError::new_err("a NaN has no order"))? as i8)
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

    /// The square root, which on a PS2 is that of the magnitude.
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
        let order = with_model!(self.model, A => A::compare(self.bits, other.0));
        order.map_or(matches!(operator, CompareOp::Ne), |it| operator.matches(it))
    }

    fn __hash__(&self, py: Python) -> PyResult<isize> {
        let value = FloatModel(self.model).exact(Wrapped(self.bits.into()));
        // Python hashes a NaN by its address.
        PyFloat::new(py, if value.is_nan() { 0.0 } else { value }).hash()
    }

    fn __bool__(&self) -> bool {
        self.__richcmp__(Bits(0), CompareOp::Ne)
    }

    fn __int__(&self) -> i32 {
        with_model!(self.model, A => A::to_int(self.bits, 0))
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
