//! A function in a shared library, as the port of a `Function`.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use shakedown_diff::CScenario;
use shakedown_diff::function::{Call, Parameter};

use super::{Observations, Signature, event};
use crate::error::from_diff;
use crate::float::Named;

/// The C or C++ function of `library` that `prototype` declares, as the port of a `Function`.
/// Typedefs, structs and globals may come before the prototype.
#[pyclass(frozen, module = "shakedown")]
pub struct CFunction {
    pub function: Arc<shakedown_diff::CFunction>,
    library: PathBuf,
    prototype: String,
}

#[pymethods]
impl CFunction {
    #[new]
    fn new(py: Python, library: PathBuf, prototype: String) -> PyResult<Self> {
        let function = py.detach(|| shakedown_diff::CFunction::open(&library, &prototype));
        Ok(Self {
            function: Arc::new(function.map_err(from_diff)?),
            library: std::path::absolute(library)?,
            prototype,
        })
    }

    /// The port as a scenario begins. Reports tell ports apart by plain arguments such as `name`.
    #[expect(unused_variables)]
    fn _begin(&self, signature: Py<Signature>, name: &str, model: Named) -> CPort {
        let scenario = self.function.clone().begin(model.0);
        CPort {
            signature,
            scenario,
        }
    }

    fn __getnewargs__(&self) -> (&PathBuf, &str) {
        (&self.library, &self.prototype)
    }

    fn __repr__(&self) -> String {
        format!("<CFunction {}>", self.function)
    }
}

#[pyclass(module = "shakedown._native")]
pub(super) struct CPort {
    signature: Py<Signature>,
    scenario: CScenario,
}

impl CPort {
    pub(super) fn foresee(&mut self, py: Python, calls: &[serde_json::Value]) {
        (self.scenario).foresee(&self.signature.borrow(py).signature, calls);
    }
}

#[pymethods]
impl CPort {
    fn apply(&mut self, call: &Bound<PyAny>, out: &Bound<Observations>) -> PyResult<()> {
        let signature = &self.signature.borrow(call.py()).signature;
        let inputs = signature.inputs(&event::to_json(call, 0)?);
        let mut inputs = inputs.map_err(from_diff)?;
        let mut result = vec![0; signature.result.as_ref().map_or(0, Parameter::size)];
        let called = (call.py()).detach(|| self.scenario.call(&mut inputs, &mut result));
        called.map_err(from_diff)?;
        signature.observe_port(&inputs, &result, out.borrow_mut().open()?);
        Ok(())
    }
}
