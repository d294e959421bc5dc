//! A drawn event as JSON. Whatever a saved scenario would not give back exactly is refused.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use serde_json::{Number, Value};

use super::MAX_DEPTH;

pub fn to_json(part: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    let refuse = |why: &str| PyTypeError::new_err(format!("an event cannot hold {part:?}: {why}"));
    let inner = |part: &Bound<PyAny>| to_json(part, depth + 1);
    if depth > MAX_DEPTH {
        Err(refuse("it is nested too deep"))
    } else if part.is_none() {
        Ok(Value::Null)
    } else if let Ok(flag) = part.cast::<PyBool>() {
        Ok(flag.is_true().into())
    } else if part.is_instance_of::<PyInt>() {
        let signed = part.extract::<i64>().map(Value::from);
        let either = signed.or_else(|_| part.extract::<u64>().map(Value::from));
        either.map_err(|_| refuse("it has more than 64 bits"))
    } else if let Ok(float) = part.cast::<PyFloat>() {
        let finite = Number::from_f64(float.value()).map(Value::from);
        finite.ok_or_else(|| refuse("JSON has no such number, so give its pattern as an int"))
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
            "use what JSON has: numbers, strings, lists and dicts",
        ))
    }
}
