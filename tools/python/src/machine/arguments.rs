//! Python's values as a guest's arguments, and its results as Python's values.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyInt, PyString};
use shakedown_machine::{Machine, Model, Register, Result, Returned, Value};

use super::state::Core;
use crate::float::{Bits, Float};
use crate::number::{DOUBLE, QUAD, Wrapped, is_integer};

/// A guest address, or a name for one.
pub enum Place {
    Address(u32),
    Name(String),
}

impl Place {
    #[inline]
    pub fn resolve(&self, machine: &Machine) -> Result<u32> {
        self.of_size(machine, 0)
    }

    /// The address of `size` bytes, which must end within the global that is named.
    #[inline]
    pub fn of_size(&self, machine: &Machine, size: usize) -> Result<u32> {
        match self {
            Self::Address(address) => Ok(*address),
            Self::Name(name) if size == 0 => Ok(machine.program().address(name)?),
            Self::Name(name) => Ok(machine.program().global(name, size)?),
        }
    }
}

impl FromPyObject<'_, '_> for Place {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        if !object.is_exact_instance_of::<PyInt>() && object.is_instance_of::<PyString>() {
            return object.extract().map(Self::Name);
        }
        Ok(Self::Address(object.extract::<Wrapped>()?.word()))
    }
}

/// The arguments of a call, where a name stands for its address.
#[inline]
pub fn arguments(core: &Bound<Core>, given: &Bound<PyAny>) -> PyResult<Vec<Value>> {
    let (mut values, mut is_variadic, wraps) = (Vec::new(), false, core.get().is_scripted());
    for object in given.try_iter()? {
        let object = object?;
        values.push(if object.is_exact_instance_of::<PyInt>() {
            word(&object, wraps)?
        } else if object.is_instance_of::<PyString>() {
            address(core, &object)?.into()
        } else if object.is(core.py().Ellipsis()) {
            is_variadic = true;
            Value::Ellipsis
        } else if is_variadic && object.is_instance_of::<PyFloat>() {
            object.extract::<f64>()?.into()
        } else {
            let wanted = "a number or a name: `alloc` gives an address for data";
            let explain = || format!("the argument {object:?} is not {wanted}");
            value(&object).map_err(|error| reworded(core.py(), error, explain))?
        });
    }
    Ok(values)
}

/// Registers by name, each with an integer, a float, a name, or up to 16 bytes of data.
pub fn registers(core: &Bound<Core>, given: &Bound<PyDict>) -> PyResult<Vec<Value>> {
    let pair = |(name, object): (Bound<PyAny>, Bound<PyAny>)| {
        let register = match name.extract::<u8>() {
            Ok(number @ ..32) => Register::Gpr(number),
            _ => register(&name.to_string())?,
        };
        let bits = if is_integer(&object)? {
            quad(&object)?
        } else if object.is_instance_of::<PyString>() {
            (address(core, &object)? as i32 as u64).into()
        } else {
            match value(&object) {
                Ok(Value::Int(word)) => (word as u64).into(),
                Ok(Value::Long(long)) => (long as u64).into(),
                Ok(Value::Float(bits)) => bits.into(),
                Ok(Value::Double(bits)) => bits.into(),
                _ => {
                    let mut data = bytes(&object)?;
                    if Core::with(core, |it| Ok(it.machine.platform().byte_order()))?
                        == shakedown_machine::ByteOrder::Big
                    {
                        return Err(PyValueError::new_err(
                            "the guest is big-endian, so give a register a number rather than bytes",
                        ));
                    }
                    data.resize(data.len().max(16), 0);
                    let refuse = |_| PyValueError::new_err("a register holds at most 16 bytes");
                    u128::from_le_bytes(data.try_into().map_err(refuse)?)
                }
            }
        };
        Ok(Value::In(register, bits))
    };
    given.copy()?.iter().map(pair).collect()
}

fn register(name: &str) -> PyResult<Register> {
    let found = Register::named(name);
    found.ok_or_else(|| PyValueError::new_err(format!("no register is named `{name}`")))
}

fn address(core: &Bound<Core>, name: &Bound<PyAny>) -> PyResult<u32> {
    let place: Place = name.extract()?;
    Core::with(core, |state| place.resolve(&state.machine))
}

fn bytes(object: &Bound<PyAny>) -> PyResult<Vec<u8>> {
    object
        .py()
        .get_type::<PyBytes>()
        .call1((object,))?
        .extract()
}

/// An `int` or an `unsigned`. Only `eemu` scripts expect a larger one to be cut.
#[inline]
pub fn word(object: &Bound<PyAny>, wraps: bool) -> PyResult<Value> {
    if wraps {
        return Ok(object.extract::<Wrapped>()?.word().into());
    }
    match object.extract::<i64>() {
        Ok(fits @ -0x8000_0000..=0xffff_ffff) => Ok((fits as u32).into()),
        Err(error) if !error.is_instance_of::<PyOverflowError>(object.py()) => Err(error),
        _ => Err(PyOverflowError::new_err(format!(
            "{object} has more than 32 bits: give a c_int64, a c_uint64 or a Quad"
        ))),
    }
}

/// An integer that fits 128 bits, with or without a sign.
pub fn quad(object: &Bound<PyAny>) -> PyResult<u128> {
    let signed = |_| object.extract::<i128>().map(|it| it as u128);
    let refuse = |_| PyOverflowError::new_err(format!("{object:?} is no integer of 128 bits"));
    object.extract().or_else(signed).map_err(refuse)
}

/// An argument, or a hook's result.
#[inline]
pub fn value(object: &Bound<PyAny>) -> PyResult<Value> {
    if is_integer(object)? {
        return match QUAD.has(object)? {
            true => quad(object).map(Value::Quad),
            false => word(object, false),
        };
    } else if DOUBLE.has(object)? {
        return Ok(object.extract::<f64>()?.into());
    } else if object.is_instance_of::<PyFloat>() || object.is_instance_of::<Float>() {
        return Ok(Value::Float(object.extract::<Bits>()?.0));
    }
    // A `ctypes` number has a type code, as in the `struct` module.
    let code = object.getattr_opt("_type_")?;
    let Some(code) = code.filter(PyAnyMethods::is_instance_of::<PyString>) else {
        return word(object, false);
    };
    let number = object.getattr("value")?;
    Ok(match code.extract()? {
        // Its value is a double, in which a pattern may have changed.
        'f' => Value::Float(bytemuck::pod_read_unaligned(&bytes(object)?)),
        'd' => number.extract::<f64>()?.into(),
        'l' | 'L' | 'q' | 'Q' => Value::Long(number.extract::<Wrapped>()?.0 as i64),
        _ => word(&number, false)?,
    })
}

/// Gives a `TypeError` another message.
pub fn reworded(py: Python, error: PyErr, message: impl FnOnce() -> String) -> PyErr {
    match error.is_instance_of::<PyTypeError>(py) {
        true => PyTypeError::new_err(message()),
        false => error,
    }
}

type Reader = fn(Python, Returned, Model) -> PyResult<Py<PyAny>>;

/// How to read a function's result.
pub fn reader(returns: &str) -> PyResult<Reader> {
    Ok(match returns {
        "unsigned" => |py, result, _| (result.int() as u32).into_py_any(py),
        "int" => |py, result, _| result.int().into_py_any(py),
        "long" => |py, result, _| result.long().into_py_any(py),
        "quad" => |py, result, _| QUAD.make(py, result.quad()),
        "double" => |py, result, _| DOUBLE.make(py, result.double()),
        "float" => |py, result, model| {
            let bits = result.float().to_bits();
            Float { bits, model }.into_py_any(py)
        },
        _ => {
            return Err(PyValueError::new_err(format!(
                "returns={returns:?}: expected unsigned, int, long, quad, float or double"
            )));
        }
    })
}
