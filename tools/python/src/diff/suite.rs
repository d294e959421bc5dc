//! A `shakedown.Suite` and its port as the harness's traits.

use std::sync::Arc;

use pyo3::exceptions::PyException;
use pyo3::intern;
use pyo3::prelude::*;
use pythonize::pythonize;
use rand::RngExt;
use serde_json::Value;
use shakedown_diff::{Diff, Error, Harness, Port, Random, Result, Scenario, Suite};
use shakedown_machine::{Machine, Model, Program};

use super::stop::Stop;
use super::{Observations, event, hang};
use crate::float::FloatModel;
use crate::image::Image;
use crate::machine::Core;

pub fn harness(suite: &Bound<PyAny>, stop: &Stop) -> PyResult<Box<dyn Harness>> {
    let scripted = Scripted {
        name: suite.getattr("name")?.extract()?,
        suite: Arc::new(suite.clone().unbind()),
        stop: stop.clone(),
    };
    let maker = scripted.clone();
    let port = move |model| ScriptedPort {
        maker: maker.clone(),
        model,
        made: None,
    };
    let identity = suite.call_method0("_port_identity")?.extract()?;
    Ok(Box::new(
        Diff::new(scripted, port).interpreted(identity, hang::interrupt),
    ))
}

#[derive(Clone)]
struct Scripted {
    suite: Arc<Py<PyAny>>,
    name: String,
    stop: Stop,
}

/// What belongs to one machine.
#[derive(Clone)]
struct Guest {
    /// The copy of the suite that set it up.
    suite: Arc<Py<PyAny>>,
    core: Arc<Py<Core>>,
    out: Arc<Py<Observations>>,
    /// Whether this scenario has had an event.
    is_started: bool,
}

impl Scripted {
    /// Runs `work`, in which any exception ends the command and reaches its caller unchanged.
    fn strictly<T>(&self, work: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> Result<T> {
        if self.stop.cancel.is_raised() {
            return Err(Error::Interrupted);
        }
        Python::attach(|py| work(self.suite.bind(py))).map_err(|error| self.stop.raise(error))
    }

    /// An ordinary exception in a side is that side's fault, to be reported and shrunk.
    fn judge(&self, py: Python, outcome: PyResult<()>) -> PyResult<Result> {
        match outcome {
            Err(error) if error.is_instance_of::<PyException>(py) => {
                let text = self
                    .suite
                    .call_method1(py, "_explain", (error.into_value(py),))?;
                Ok(Err(Error::Fault(text.extract(py)?)))
            }
            other => other.map(Ok),
        }
    }
}

impl Suite for Scripted {
    type Event = Value;
    type Guest = Guest;

    fn name(&self) -> &str {
        &self.name
    }

    /// A check does without an executable, so an exception here does not end the command.
    fn program(&self) -> Result<Program> {
        let load = |py: Python| -> PyResult<_> {
            let image = self.suite.bind(py).call_method0("_image")?;
            Ok(image.cast::<Image>()?.get().0.clone())
        };
        Python::attach(load).map_err(|error| Error::Other(error.into()))
    }

    fn prepare(&self, program: Program) -> Result<Program> {
        match self.strictly(|suite| suite.getattr("overlay")?.extract::<Option<String>>())? {
            Some(overlay) => Ok(program.with_overlay(&overlay)?),
            None => Ok(program),
        }
    }

    fn set_up(&self, machine: &mut Machine) -> Result<Guest> {
        self.strictly(|suite| {
            let (py, image) = (suite.py(), Image(machine.program().clone()));
            let made = suite.call_method1("_for_machine", (image, FloatModel(machine.model())))?;
            let (own, core): (Bound<PyAny>, Bound<Core>) = made.extract()?;
            core.get()
                .lend(machine, || own.call_method1("_set_up", (&core,)))??;
            Ok(Guest {
                suite: Arc::new(own.unbind()),
                core: Arc::new(core.unbind()),
                out: Arc::new(Py::new(py, Observations::default())?),
                is_started: false,
            })
        })
    }

    fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<Value>) {
        let mut frames: Option<Py<PyAny>> = None;
        move |random, _, events| {
            let drawn = self.strictly(|suite| {
                let py = suite.py();
                let frames = match &mut frames {
                    Some(frames) => frames,
                    none => none.insert(
                        suite
                            .call_method1("_frames", (random.random::<u64>(),))?
                            .unbind(),
                    ),
                };
                let frame = frames.bind(py).call_method0(intern!(py, "__next__"))?;
                frame
                    .try_iter()?
                    .map(|it| event::to_json(&it?, 0))
                    .collect()
            });
            // After an exception any event will do, since `apply` then ends the command.
            *events = drawn.unwrap_or_else(|_| vec![Value::Null]);
        }
    }

    fn apply(
        &self,
        guest: &mut Guest,
        machine: &mut Machine,
        event: &Value,
        out: &mut shakedown_diff::Observations,
    ) -> Result {
        self.strictly(|suite| {
            let (py, is_started) = (suite.py(), std::mem::replace(&mut guest.is_started, true));
            let (own, core) = (guest.suite.bind(py), guest.core.bind(py));
            let apply = |out: &Bound<Observations>| {
                if !is_started {
                    own.call_method1("restart", (core,))?;
                }
                own.call_method1(intern!(py, "apply"), (core, pythonize(py, event)?, out))
                    .map(drop)
            };
            // Judging inside the loan drops the traceback, and any buffer that its frames hold.
            core.get().lend(machine, || {
                self.judge(py, Observations::fill(guest.out.bind(py), out, apply))
            })?
        })?
    }

    fn validate(&self, scenario: &Scenario<Value>) -> Result<(), String> {
        let objection = self.strictly(|suite| {
            let frames = pythonize(suite.py(), &scenario.frames().collect::<Vec<_>>())?;
            suite
                .call_method1("validate", (frames,))?
                .extract::<Option<String>>()
        });
        objection
            .unwrap_or_else(|error| Some(error.to_string()))
            .map_or(Ok(()), Err)
    }

    fn is_silent(&self, event: &Value) -> bool {
        let ask = |suite: &Bound<PyAny>| {
            suite
                .call_method1("is_silent", (pythonize(suite.py(), event)?,))?
                .is_truthy()
        };
        self.strictly(ask).unwrap_or(false)
    }
}

struct ScriptedPort {
    maker: Scripted,
    model: Model,
    /// It is made at its first event, so that an exception there has a frame.
    made: Option<(Py<PyAny>, Py<Observations>)>,
}

impl Port<Value> for ScriptedPort {
    fn apply(&mut self, event: &Value, out: &mut shakedown_diff::Observations) -> Result {
        self.maker.strictly(|suite| {
            let py = suite.py();
            let apply = || {
                let (port, own) = match &mut self.made {
                    Some(made) => made,
                    none => {
                        let port = suite.call_method1("port", (FloatModel(self.model),))?;
                        none.insert((port.unbind(), Py::new(py, Observations::default())?))
                    }
                };
                Observations::fill(own.bind(py), out, |out| {
                    port.call_method1(py, intern!(py, "apply"), (pythonize(py, event)?, out))
                        .map(drop)
                })
            };
            self.maker.judge(py, hang::stoppable(py, apply))
        })?
    }
}
