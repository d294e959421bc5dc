//! A function's inputs as Python objects for its port, and what the port made of them as bytes.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyOverflowError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat};
use shakedown_diff::function::{HOST, Outline, Parameter};
use shakedown_diff::{Number, Slot};
use shakedown_machine::Model;

use crate::float::{Bits, Float};
use crate::machine::arguments::quad;
use crate::number::{DOUBLE, QUAD};

/// What the port has for a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    PlainFloat,
    Quad,
    /// Whatever its outline says, with a `Float` for each 32-bit float.
    Other,
}

impl Class {
    pub fn load(
        self,
        py: Python,
        outline: &Outline,
        bytes: &[u8],
        model: Model,
    ) -> PyResult<Py<PyAny>> {
        match outline {
            _ if self == Self::Quad => QUAD.make(py, bytemuck::pod_read_unaligned::<u128>(bytes)),
            Outline::Number(slot) => match (slot.number, slot.width, slot.read(bytes, HOST)) {
                (Number::Signed, _, bits) => (bits as i64).into_py_any(py),
                (Number::Unsigned, _, bits) => bits.into_py_any(py),
                (Number::Bool, _, bits) => (bits != 0).into_py_any(py),
                (Number::Float, 64, bits) => DOUBLE.make(py, f64::from_bits(bits)),
                (_, _, bits) if self == Self::PlainFloat => widen(bits as u32).into_py_any(py),
                (_, _, bits) => Float {
                    bits: bits as u32,
                    model,
                }
                .into_py_any(py),
            },
            Outline::List(items) => {
                let items = items.iter().map(|it| self.load(py, it, bytes, model));
                items.collect::<PyResult<Vec<_>>>()?.into_py_any(py)
            }
            Outline::Struct(members) => {
                let fields = PyDict::new(py);
                for (name, member) in members {
                    fields.set_item(name, self.load(py, member, bytes, model)?)?;
                }
                let class = py.import("types")?.getattr("SimpleNamespace")?;
                class.call((), Some(&fields)).map(Bound::unbind)
            }
        }
    }

    pub fn store(
        self,
        parameter: &Parameter,
        value: &Bound<PyAny>,
        bytes: &mut [u8],
    ) -> PyResult<()> {
        let stored = match self {
            Self::Quad => quad(value).map(|it| bytes.copy_from_slice(&it.to_ne_bytes())),
            _ => store(&parameter.outline, value, bytes),
        };
        let note = format!("in the port's `{}`", parameter.name);
        stored.or_else(|error| error.add_note(value.py(), note).and(Err(error)))
    }
}

fn store(outline: &Outline, value: &Bound<PyAny>, bytes: &mut [u8]) -> PyResult<()> {
    match outline {
        Outline::Number(slot) => slot.write(bytes, HOST, bits(*slot, value)?),
        Outline::List(items) if value.len()? != items.len() => {
            let (given, wanted) = (value.len()?, items.len());
            return Err(PyValueError::new_err(format!(
                "{given} items stand for {wanted}"
            )));
        }
        Outline::List(items) => {
            for (item, value) in items.iter().zip(value.try_iter()?) {
                store(item, &value?, bytes)?;
            }
        }
        Outline::Struct(members) => {
            for (name, member) in members {
                let field = match value.is_instance_of::<PyDict>() {
                    true => value.get_item(name)?,
                    false => value.getattr(name.as_str())?,
                };
                store(member, &field, bytes)?;
            }
        }
    }
    Ok(())
}

/// A float is rounded to its type, as in C. An integer must fit, since Python's do not wrap.
fn bits(slot: Slot, value: &Bound<PyAny>) -> PyResult<u64> {
    match (slot.number, slot.width) {
        (Number::Float, 64) => Ok(value.extract::<f64>()?.to_bits()),
        (Number::Float, _) => Ok(match value.cast::<PyFloat>() {
            Ok(plain) => narrow(plain.value()).into(),
            Err(_) => value.extract::<Bits>()?.0.into(),
        }),
        (number, width) => {
            let whole = value
                .extract::<i64>()
                .map(i128::from)
                .or_else(|_| value.extract())?;
            let (bits, is_signed) = (slot.extend(whole as u64), number == Number::Signed);
            if whole
                != if is_signed {
                    i128::from(bits as i64)
                } else {
                    i128::from(bits)
                }
            {
                let sign = if is_signed { "signed" } else { "unsigned" };
                return Err(PyOverflowError::new_err(format!(
                    "{whole} does not fit {width} {sign} bits"
                )));
            }
            Ok(bits)
        }
    }
}

/// A cast would change the pattern of a NaN that the port only passes on.
fn widen(bits: u32) -> f64 {
    let moved = u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29;
    match f32::from_bits(bits) {
        float if float.is_nan() => f64::from_bits(moved),
        float => float.into(),
    }
}

fn narrow(double: f64) -> u32 {
    let (bits, fraction) = (
        double.to_bits(),
        (double.to_bits() >> 29) as u32 & 0x7f_ffff,
    );
    match double.is_nan() && fraction != 0 {
        true => ((bits >> 63) as u32) << 31 | 0xff << 23 | fraction,
        false => (double as f32).to_bits(),
    }
}
