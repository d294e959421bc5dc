//! The built-in string hooks as values, so that they are ordinary entries of `hooks`.

use pyo3::prelude::*;
use shakedown_hooks::STRING_FUNCTIONS;
use shakedown_machine::{Machine, Result};

use super::call::{ARGUMENTS, V0};
use super::state::{Core, State};
use crate::number::Wrapped;

/// A C string function. As a hook it runs without Python, and a script's own hook may call it.
#[pyclass(frozen, module = "shakedown._native")]
pub struct StringFunction {
    #[pyo3(get)]
    name: &'static str,
    pub(super) body: fn(&mut Machine) -> Result<()>,
}

#[pymethods]
impl StringFunction {
    #[staticmethod]
    fn all() -> [Self; STRING_FUNCTIONS.len()] {
        STRING_FUNCTIONS.map(|(name, body)| Self { name, body })
    }

    #[pyo3(signature = (machine, *arguments))]
    fn __call__(&self, machine: &Bound<Core>, arguments: Vec<Wrapped>) -> PyResult<i32> {
        Core::with(machine, |State { machine, .. }| {
            let saved: Vec<_> = ARGUMENTS
                .iter()
                .chain([&V0])
                .map(|&it| (it, machine.register(it)))
                .collect();
            for (&register, argument) in ARGUMENTS.iter().zip(&arguments) {
                machine.set_register(register, argument.word().into());
            }
            let result = (self.body)(machine).map(|()| machine.register(V0) as i32);
            saved
                .into_iter()
                .for_each(|(register, value)| machine.set_register(register, value));
            result
        })
    }

    fn __repr__(&self) -> String {
        format!("<built-in hook {}>", self.name)
    }
}
