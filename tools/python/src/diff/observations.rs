//! Python values as observations. Nothing is rounded on the way.

use std::collections::HashMap;
use std::sync::Arc;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyFloat, PyList, PyTuple};
use shakedown_diff::{Member, NumberKind, Observe, Shape};
use shakedown_machine::Origin;

use super::{Layout, MAX_DEPTH};
use crate::error::invalid;
use crate::float::Float;
use crate::number::{DOUBLE, QUAD, is_integer};

/// What one side reports after an event.
#[pyclass(module = "shakedown")]
#[derive(Default)]
pub struct Observations {
    /// The harness's own, while a side's `apply` runs.
    lent: Option<shakedown_diff::Observations>,
    /// Each name's last shape. Comparing is quick while the very same one is given.
    shapes: HashMap<String, Arc<Shape>>,
}

/// One value, ready to be added.
struct Observed {
    name: String,
    shape: Arc<Shape>,
    length: Option<usize>,
    bits: Vec<u64>,
    origin: Option<Origin>,
}

impl Observations {
    /// Lets `work` add to `out` through `this`.
    pub fn fill(
        this: &Bound<Self>,
        out: &mut shakedown_diff::Observations,
        work: impl FnOnce(&Bound<Self>) -> PyResult<()>,
    ) -> PyResult<()> {
        this.borrow_mut().lent = Some(std::mem::take(out));
        let outcome = work(this);
        *out = this.borrow_mut().lent.take().unwrap_or_default();
        outcome
    }

    pub(super) fn open(&mut self) -> PyResult<&mut shakedown_diff::Observations> {
        let refuse = || PyRuntimeError::new_err("observations can be added only during `apply`");
        self.lent.as_mut().ok_or_else(refuse)
    }

    fn insert(
        &mut self,
        Observed {
            name,
            shape,
            length,
            bits,
            origin,
        }: Observed,
    ) -> PyResult<()> {
        let shape = match self.shapes.get(&name) {
            Some(known) if *known == shape => known.clone(),
            _ => self
                .shapes
                .entry(name.clone())
                .insert_entry(shape)
                .get()
                .clone(),
        };
        self.open()
            .map(|out| out.add_shaped(name, shape, length, &bits, origin))
    }
}

#[pymethods]
impl Observations {
    /// Adds a value as it is at this moment. Both sides must add the same names.
    fn add(this: &Bound<Self>, name: String, value: &Bound<PyAny>) -> PyResult<()> {
        let mut observed = Vec::new();
        split(name, value, &mut observed)?;
        observed
            .into_iter()
            .try_for_each(|it| this.borrow_mut().insert(it))
    }

    /// For a port: says that it has just called its counterpart of a hooked function so often.
    fn calls(&mut self, symbol: String, times: usize) -> PyResult<()> {
        self.open().map(|out| out.calls(symbol, times))
    }

    /// For a suite: adds to one of the report's `stats`.
    #[pyo3(signature = (name, amount = 1))]
    fn count(&mut self, name: String, amount: u64) -> PyResult<()> {
        self.open().map(|out| out.count(name, amount))
    }
}

/// Makes one entry of `value`, or one for each part if it holds a list of unlike items.
fn split(name: String, value: &Bound<PyAny>, observed: &mut Vec<Observed>) -> PyResult<()> {
    let mut reader = Reader {
        name: &name,
        bits: Vec::new(),
        origin: None,
    };
    if let Some(shape) = reader.read(value, 0)? {
        let (shape, length) = match &*shape {
            // A Python list may differ in length between the sides.
            Shape::List {
                item,
                count,
                stride: 0,
            } => (Arc::new(Shape::clone(item)), Some(*count)),
            _ => (shape, None),
        };
        let Reader { bits, origin, .. } = reader;
        observed.push(Observed {
            name,
            shape,
            length,
            bits,
            origin,
        });
    } else if let Ok(members) = value.cast::<PyDict>() {
        for (key, member) in members.copy()? {
            split(format!("{name}.{}", text(&key)?), &member, observed)?;
        }
    } else {
        for (index, item) in value.try_iter()?.enumerate() {
            split(format!("{name}[{index}]"), &item?, observed)?;
        }
    }
    Ok(())
}

struct Reader<'a> {
    name: &'a str,
    bits: Vec<u64>,
    origin: Option<Origin>,
}

impl Reader<'_> {
    /// Adds the bits of `value` and gives its shape, unless it holds a list of unlike items.
    fn read(&mut self, value: &Bound<PyAny>, depth: usize) -> PyResult<Option<Arc<Shape>>> {
        if depth > MAX_DEPTH {
            return Err(self.refuse(format_args!("is nested more than {MAX_DEPTH} deep")));
        }
        let shape = if QUAD.has(value)? {
            let bits = crate::machine::arguments::quad(value)?;
            self.bits.extend([bits as u64, (bits >> 64) as u64]);
            Some(<[u64; 2]>::shape())
        } else if let Some((kind, bits)) = self.number(value)? {
            self.bits.push(bits);
            Some(Shape::Number { kind, size: 0 })
        } else if let Ok(members) = value.cast::<PyDict>() {
            let mut shapes = Vec::new();
            for (key, member) in members.copy()? {
                let (name, shape) = (text(&key)?, self.read(&member, depth + 1)?);
                shapes.push(shape.map(|it| Member::at(name, 0, Arc::unwrap_or_clone(it))));
            }
            shapes.into_iter().collect::<Option<_>>().map(Shape::Struct)
        } else if is_list(value) {
            let shapes = value.try_iter()?.map(|item| self.read(&item?, depth + 1));
            list(&shapes.collect::<PyResult<Vec<_>>>()?)
        } else {
            return self.typed(value, depth).map(Some);
        };
        Ok(shape.map(Arc::new))
    }

    fn number(&self, value: &Bound<PyAny>) -> PyResult<Option<(NumberKind, u64)>> {
        Ok(Some(if is_integer(value)? {
            let signed = value.extract().map(|it: i64| (NumberKind::Int, it as u64));
            let either = signed.or_else(|_| value.extract().map(|it| (NumberKind::Unsigned, it)));
            either.map_err(|_| {
                self.refuse(format_args!("holds {value}, which has more than 64 bits"))
            })?
        } else if let Ok(float) = value.cast::<Float>() {
            (NumberKind::F32, float.get().bits.into())
        } else if DOUBLE.has(value)? {
            (NumberKind::F64, value.extract::<f64>()?.to_bits())
        } else if let Ok(float) = value.cast::<PyFloat>() {
            // No NaN passes: its pattern may have changed on the way through a double.
            let narrow = float.value() as f32;
            if f64::from(narrow) != float.value() {
                return Err(self.refuse(format_args!(
                    "holds {value}, which is not exactly a 32-bit float: give a Float or a Double"
                )));
            }
            (NumberKind::F32, narrow.to_bits().into())
        } else {
            return Ok(None);
        }))
    }

    /// A `ctypes` value. Python takes it apart, or refuses what is none.
    fn typed(&mut self, value: &Bound<PyAny>, depth: usize) -> PyResult<Arc<Shape>> {
        static SAMPLE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let sample = SAMPLE
            .import(value.py(), "shakedown._types", "sample")?
            .call1((self.name, value))?;
        let (layout, bytes, origin): (Bound<Layout>, PyBackedBytes, Option<_>) =
            sample.extract()?;
        if depth == 0 {
            self.origin = origin.map(|(address, moment)| Origin { address, moment });
        }
        let shape = layout.get().push(&bytes, &mut self.bits);
        let why = |error: PyErr| {
            format!(
                "`{}` cannot be compared: {}",
                self.name,
                error.value(value.py())
            )
        };
        shape.map_err(|error| invalid(why(error)))
    }

    fn refuse(&self, why: std::fmt::Arguments) -> PyErr {
        PyValueError::new_err(format!("`{}` {why}", self.name))
    }
}

/// `Display` would swallow an exception, such as Ctrl-C, and give another name.
fn text(key: &Bound<PyAny>) -> PyResult<String> {
    key.str()?.extract()
}

fn is_list(value: &Bound<PyAny>) -> bool {
    value.is_instance_of::<PyList>()
        || value.is_instance_of::<PyTuple>()
        || value.is_instance_of::<PyBytes>()
        || value.is_instance_of::<PyByteArray>()
}

fn list(items: &[Option<Arc<Shape>>]) -> Option<Shape> {
    let item = match items.first() {
        Some(first) => Shape::clone(
            first
                .as_ref()
                .filter(|_| items.iter().all(|it| it == first))?,
        ),
        None => Shape::Number {
            kind: NumberKind::Int,
            size: 0,
        },
    };
    Some(Shape::List {
        item: Box::new(item),
        count: items.len(),
        stride: 0,
    })
}
