//! An event as JSON, and back. Whatever a saved scenario would not give back exactly is refused.
//!
//! A number that JSON lacks is an object with one key, which names its class: `{"$Float": 1.5}`.
//! If it is not finite, the value is its pattern as text.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyList, PyString, PyTuple};
use pythonize::pythonize;
use serde::Deserialize;
use serde_json::{Value, json};
use shakedown_diff::F32;
use shakedown_machine::Model;

use super::MAX_DEPTH;
use crate::float::Float;
use crate::number::{DOUBLE, is_integer};

const CLASSES: [&str; 3] = ["$Float", "$Double", "$float"];

pub fn to_json(part: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    let refuse = |why: &str| PyTypeError::new_err(format!("an event cannot hold {part:?}: {why}"));
    let inner = |part: &Bound<PyAny>| to_json(part, depth + 1);
    if depth > MAX_DEPTH {
        Err(refuse("it is nested too deep"))
    } else if let Ok(float) = part.cast::<PyFloat>() {
        let value = match float.value() {
            finite if finite.is_finite() => Value::from(finite),
            other => format!("{:#x}", other.to_bits()).into(),
        };
        Ok(match DOUBLE.has(part)? {
            true => json!({"$Double": value}),
            false if value.is_string() => json!({"$float": value}),
            false => value,
        })
    } else if part.is_none() {
        Ok(Value::Null)
    } else if let Ok(flag) = part.cast::<PyBool>() {
        Ok(flag.is_true().into())
    } else if is_integer(part)? {
        let signed = part.extract::<i64>().map(Value::from);
        let either = signed.or_else(|_| part.extract::<u64>().map(Value::from));
        either.map_err(|_| refuse("it has more than 64 bits"))
    } else if let Ok(float) = part.cast::<Float>() {
        Ok(json!({"$Float": F32(float.get().bits)}))
    } else if let Ok(text) = part.cast::<PyString>() {
        Ok(text.to_str()?.into())
    } else if part.is_instance_of::<PyList>() || part.is_instance_of::<PyTuple>() {
        part.try_iter()?.map(|item| inner(&item?)).collect()
    } else if let Ok(fields) = part.cast::<PyDict>() {
        let name = |key: Bound<PyAny>| {
            key.extract::<String>()
                .map_err(|_| refuse("keys must be strings"))
        };
        fields
            .iter()
            .map(|(key, field)| Ok((name(key)?, inner(&field)?)))
            .collect()
    } else {
        Err(refuse(
            "use Floats and what JSON has: numbers, strings, lists and dicts",
        ))
    }
}

/// Each `Float` computes by `model`.
pub fn from_json(py: Python, part: &Value, model: Model) -> PyResult<Py<PyAny>> {
    match part {
        Value::Array(items) => {
            let items = items.iter().map(|item| from_json(py, item, model));
            items.collect::<PyResult<Vec<_>>>()?.into_py_any(py)
        }
        Value::Object(fields) => {
            let dict = PyDict::new(py);
            for (name, value) in fields {
                if fields.len() == 1 && CLASSES.contains(&name.as_str()) {
                    let refuse = || PyValueError::new_err(format!("{part} is no float"));
                    return number(py, name, value, model).ok_or_else(refuse)?;
                }
                dict.set_item(name, from_json(py, value, model)?)?;
            }
            dict.into_py_any(py)
        }
        plain => Ok(pythonize(py, plain)?.unbind()),
    }
}

fn number(py: Python, class: &str, value: &Value, model: Model) -> Option<PyResult<Py<PyAny>>> {
    if class == "$Float" {
        let bits = F32::deserialize(value).ok()?.0;
        return Some(Float { bits, model }.into_py_any(py));
    }
    let double = match value.as_str() {
        Some(text) => f64::from_bits(u64::from_str_radix(text.strip_prefix("0x")?, 16).ok()?),
        None => value.as_f64()?,
    };
    Some(match class {
        "$Double" => DOUBLE.make(py, double),
        _ => double.into_py_any(py),
    })
}
