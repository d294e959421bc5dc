//! The harness's test of one function, for a port in Python.

use std::collections::BTreeMap;
use std::ops::Bound::Included;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyTuple};
use shakedown_diff::function::{self, Callable, Fixed, Limit, Parameter, Passing, Places};
use shakedown_diff::rand::SeedableRng;
use shakedown_diff::{Random, Scenario};
use shakedown_machine::Model;

use super::draw::Chooser;
use super::port_values::Class;
use super::{CFunction, Layout, Observations, event};
use crate::error::from_diff;
use crate::float::Named;
use crate::machine::arguments::{Place, arguments};
use crate::machine::{Core, call};

/// A value's name, its layout, how it travels with the names that this takes, and the name of the
/// Python class that the port has for it.
type Declared<'py> = (String, Bound<'py, Layout>, (String, Vec<String>), String);

#[pyclass(module = "shakedown._native")]
pub struct Signature {
    pub(super) signature: function::Signature,
    /// For each input, and then the result.
    classes: Vec<Class>,
}

fn passing((way, names): &(String, Vec<String>)) -> PyResult<Passing> {
    Ok(match (way.as_str(), names.as_slice()) {
        ("number", _) => Passing::Number,
        ("quad", _) => Passing::Quad,
        ("global", [symbol]) => Passing::Global(symbol.clone()),
        ("index", [array]) => Passing::Index(array.clone()),
        ("registers", _) => {
            Passing::registers(names.iter().map(String::as_str)).map_err(from_diff)?
        }
        _ => Passing::Pointer,
    })
}

fn parameter((name, layout, way, _): &Declared) -> PyResult<Parameter> {
    Parameter::new(name, &layout.get().layout, passing(way)?).map_err(from_diff)
}

#[pymethods]
impl Signature {
    #[new]
    fn new(inputs: Vec<Declared>, result: Option<Declared>) -> PyResult<Self> {
        let classes = inputs.iter().chain(&result).map(|it| match it.3.as_str() {
            "float" => Class::PlainFloat,
            "Quad" => Class::Quad,
            _ => Class::Other,
        });
        let signature = function::Signature {
            parameters: inputs.iter().map(parameter).collect::<PyResult<_>>()?,
            result: result.as_ref().map(parameter).transpose()?,
            fixed: Vec::new(),
        };
        let classes = classes.collect();
        Ok(Self { signature, classes })
    }

    /// That of a prototype, in which the values named travel in other ways.
    #[staticmethod]
    fn of_c(port: &CFunction, ways: BTreeMap<String, (String, Vec<String>)>) -> PyResult<Self> {
        let mut signature = port.function.signature().map_err(from_diff)?;
        for (name, way) in &ways {
            signature.parameter(name).map_err(from_diff)?.passing = passing(way)?;
        }
        let classes = Vec::new();
        Ok(Self { signature, classes })
    }

    fn limit(&mut self, pattern: &str, low: &Bound<PyAny>, high: &Bound<PyAny>) -> PyResult<()> {
        let limit = |it: &Bound<PyAny>| match it.is_instance_of::<PyInt>() {
            true => it.extract().map(Limit::Int),
            false => it.extract().map(Limit::Float),
        };
        let limits = (Included(limit(low)?), Included(limit(high)?));
        self.signature.limit(pattern, limits).map_err(from_diff)
    }

    fn waived(&self) -> Vec<String> {
        self.signature.waived()
    }

    fn max_calls(&self) -> usize {
        self.signature.max_calls()
    }

    /// One call.
    fn draw(
        &self,
        py: Python,
        seed: u64,
        chooser: Option<PyRefMut<Chooser>>,
    ) -> PyResult<Py<PyAny>> {
        let call = match chooser {
            Some(mut chooser) => {
                chooser.0.reseed(seed);
                self.signature.draw(&mut chooser.0)
            }
            None => self.signature.draw(&mut Random::seed_from_u64(seed)),
        };
        event::from_json(py, &call, Model::default())
    }

    fn validate(&self, frames: Vec<Vec<Bound<PyAny>>>) -> PyResult<Option<String>> {
        let calls = frames.iter().flatten().map(|it| event::to_json(it, 0));
        let scenario = Scenario::from(vec![calls.collect::<PyResult<Vec<_>>>()?]);
        Ok(self.signature.validate(&scenario).err())
    }

    /// Makes room in a machine. Each of `fixed` goes before the input with its index.
    fn place(
        &self,
        core: &Bound<Core>,
        address: u32,
        indices: Vec<usize>,
        fixed: &Bound<PyAny>,
    ) -> PyResult<Original> {
        let fixed = arguments(core, fixed)?.into_iter().map(Fixed::Value);
        let signature = function::Signature {
            fixed: indices.into_iter().zip(fixed).collect(),
            ..self.signature.clone()
        };
        let places = Core::with(core, |state| Ok(signature.place(&mut state.machine)))?;
        let places = places.map_err(from_diff)?;
        Ok(Original {
            address,
            signature,
            places,
        })
    }

    /// Calls the port, and adds what it did.
    fn apply(
        &self,
        port: &Bound<PyAny>,
        model: Named,
        call: &Bound<PyAny>,
        out: &Bound<Observations>,
    ) -> PyResult<()> {
        let (py, signature) = (port.py(), &self.signature);
        let mut inputs = signature
            .inputs(&event::to_json(call, 0)?)
            .map_err(from_diff)?;
        let all = || signature.parameters.iter().zip(&self.classes);
        let values = (all().zip(&inputs))
            .map(|((it, class), bytes)| class.load(py, &it.outline, bytes, model.0));
        let values = PyTuple::new(py, values.collect::<PyResult<Vec<_>>>()?)?;
        let returned = port.call1(&values)?;
        for (((it, class), bytes), value) in all().zip(&mut inputs).zip(values) {
            if it.is_in_memory() {
                class.store(it, &value, bytes)?;
            }
        }
        let mut result = vec![0; signature.result.as_ref().map_or(0, Parameter::size)];
        match signature.result.as_ref().zip(self.classes.last()) {
            Some((it, class)) => class.store(it, &returned, &mut result)?,
            None if returned.is_none() => {}
            None => {
                return Err(PyTypeError::new_err(format!(
                    "it is `-> None`, but gave {returned:?}"
                )));
            }
        }
        signature.observe_port(&inputs, &result, out.borrow_mut().open()?);
        Ok(())
    }
}

/// The function in one machine.
#[pyclass(frozen, module = "shakedown._native")]
pub struct Original {
    address: u32,
    signature: function::Signature,
    places: Places,
}

#[pymethods]
impl Original {
    /// Calls it, and adds what it did.
    fn apply(
        &self,
        core: &Bound<Core>,
        call: &Bound<PyAny>,
        out: &Bound<Observations>,
    ) -> PyResult<()> {
        let (
            Self {
                signature, places, ..
            },
            call,
        ) = (self, event::to_json(call, 0)?);
        let values = Core::with(core, |it| {
            Ok(signature.arguments(&mut it.machine, places, &call))
        })?;
        let (returned, _) = call::call(
            core,
            &Place::Address(self.address),
            &values.map_err(from_diff)?,
            None,
        )?;
        let mut out = out.borrow_mut();
        let out = out.open()?;
        let observed = Core::with(core, |it| {
            Ok(signature.observe_original(&it.machine, places, returned, out))
        })?;
        observed.map_err(from_diff)
    }
}
