//! A `shakedown.Suite` and its port as the harness's traits.

use std::sync::Arc;

use pyo3::exceptions::PyException;
use pyo3::intern;
use pyo3::prelude::*;
use serde_json::Value;
use shakedown_diff::{Diff, Error, Harness, Port, Random, Result, Scenario, Suite};
use shakedown_machine::{Machine, Model, Program};
use shakedown_program::{Console, Files};

use super::c_function::CPort;
use super::draw::Frames;
use super::one_thread::OneThread;
use super::stop::Stop;
use super::{Observations, event, hang};
use crate::float::FloatModel;
use crate::image::Image;
use crate::machine::Core;

pub fn harness(suite: &Bound<PyAny>, stop: &Stop) -> PyResult<Box<dyn Harness>> {
    let class = suite
        .py()
        .import("shakedown._session")?
        .getattr("Session")?;
    let session = class.call1((suite,))?;
    let identity = session.call_method0("port_identity")?.extract()?;
    let scripted = Scripted {
        name: suite.getattr("name")?.extract()?,
        shrinks_freely: suite.getattr("_shrinks_freely")?.extract()?,
        max_frames: suite.getattr("_max_frames")?.extract()?,
        session: Arc::new(session.unbind()),
        stop: stop.clone(),
    };
    let maker = scripted.clone();
    let port = move |model| ScriptedPort {
        maker: maker.clone(),
        model,
        made: None,
    };
    let diff = Diff::new(scripted, port)
        .interpreted(identity, hang::interrupt)
        .working_ahead(suite.getattr("_works_ahead")?.extract()?);
    Ok(Box::new(OneThread(diff, stop.clone())))
}

#[derive(Clone)]
struct Scripted {
    session: Arc<Py<PyAny>>,
    name: String,
    shrinks_freely: bool,
    max_frames: Option<usize>,
    stop: Stop,
}

/// What belongs to one machine.
#[derive(Clone)]
struct Guest {
    /// The session's store for the attributes that `set_up` assigned.
    attributes: Arc<Py<PyAny>>,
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
        Python::attach(|py| work(self.session.bind(py))).map_err(|error| self.stop.raise(error))
    }

    /// An ordinary exception in a side is that side's fault, to be reported and shrunk.
    fn judge(&self, py: Python, outcome: PyResult<()>) -> PyResult<Result> {
        match outcome {
            Err(error) if error.is_instance_of::<PyException>(py) => {
                let text = self
                    .session
                    .call_method1(py, "explain", (error.into_value(py),))?;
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

    fn program(&self) -> Result<Program> {
        self.program_for(None)
    }

    /// A check does without an executable, so an exception here does not end the command.
    fn program_for(&self, console: Option<Console>) -> Result<Program> {
        let console = console.map(|it| it.to_string());
        let load = |py: Python| -> PyResult<_> {
            let image = self.session.bind(py).call_method1("image", (console,))?;
            Ok(image.cast::<Image>()?.get().0.clone())
        };
        Python::attach(load).map_err(|error| Error::Other(error.into()))
    }

    fn prepare(&self, program: Program) -> Result<Program> {
        let (overlays, libraries) = self.strictly(|it| it.call_method0("files")?.extract())?;
        let files = Files {
            overlays,
            libraries,
            ..Files::default()
        };
        Ok(files.add_to(program)?)
    }

    fn set_up(&self, machine: &mut Machine) -> Result<Guest> {
        self.strictly(|session| {
            let (py, image) = (session.py(), Image(machine.program().clone()));
            let made = session.call_method1("new_machine", (image, FloatModel(machine.model())))?;
            let core = made.cast_into::<Core>()?;
            let set_up = || session.call_method1("set_up", (&core,));
            Ok(Guest {
                attributes: Arc::new(core.get().lend(machine, set_up)??.unbind()),
                core: Arc::new(core.unbind()),
                out: Arc::new(Py::new(py, Observations::default())?),
                is_started: false,
            })
        })
    }

    fn ignore(&self, _: &Guest) -> Vec<String> {
        let names = self.strictly(|session| session.call_method0("ignored")?.extract());
        names.unwrap_or_default()
    }

    fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<Value>) {
        let mut frames = Frames::default();
        move |random, _, events| {
            let drawn = self.strictly(|session| frames.next(session, random));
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
        self.strictly(|session| {
            let (py, is_started) = (session.py(), std::mem::replace(&mut guest.is_started, true));
            let (own, core, model) = (
                guest.attributes.bind(py),
                guest.core.bind(py),
                machine.model(),
            );
            let apply = |out: &Bound<Observations>| {
                let arguments = (
                    own,
                    !is_started,
                    core,
                    event::from_json(py, event, model)?,
                    out,
                );
                session
                    .call_method1(intern!(py, "apply"), arguments)
                    .map(drop)
            };
            // Judging inside the loan drops the traceback, and any buffer that its frames hold.
            core.get().lend(machine, || {
                self.judge(py, Observations::fill(guest.out.bind(py), out, apply))
            })?
        })?
    }

    fn validate(&self, scenario: &Scenario<Value>) -> Result<(), String> {
        let objection = self.strictly(|session| {
            let frames = scenario.frames().map(Value::from).collect();
            match event::from_json(session.py(), &frames, Model::default()) {
                Ok(frames) => session
                    .getattr("suite")?
                    .call_method1("validate", (frames,))?
                    .extract(),
                Err(damaged) => Ok(Some(damaged.value(session.py()).to_string())),
            }
        });
        objection
            .unwrap_or_else(|error| Some(error.to_string()))
            .map_or(Ok(()), Err)
    }

    fn shrinks_freely(&self) -> bool {
        self.shrinks_freely
    }

    fn max_frames(&self) -> usize {
        self.max_frames.unwrap_or(shakedown_diff::MAX_FRAMES)
    }

    fn is_silent(&self, event: &Value) -> bool {
        let ask = |session: &Bound<PyAny>| {
            let event = event::from_json(session.py(), event, Model::default())?;
            session
                .getattr("suite")?
                .call_method1("is_silent", (event,))?
                .is_truthy()
        };
        self.strictly(ask).unwrap_or(false)
    }
}

struct ScriptedPort {
    maker: Scripted,
    model: Model,
    /// It is made at its first event, so that an exception there has a frame.
    made: Option<Made>,
}

type Made = (Py<PyAny>, Py<Observations>);

impl ScriptedPort {
    fn made<'a>(
        made: &'a mut Option<Made>,
        session: &Bound<PyAny>,
        model: Model,
    ) -> PyResult<&'a Made> {
        match made {
            Some(made) => Ok(made),
            none => {
                let port = session.call_method1("new_port", (FloatModel(model),))?;
                let out = Py::new(session.py(), Observations::default())?;
                Ok(none.insert((port.unbind(), out)))
            }
        }
    }
}

impl Port<Value> for ScriptedPort {
    fn foresee(&mut self, events: &[Value]) {
        // An error ends the command at the first event.
        _ = self.maker.strictly(|session| {
            let (py, (port, _)) = (
                session.py(),
                Self::made(&mut self.made, session, self.model)?,
            );
            if let Ok(port) = port.bind(py).cast::<CPort>() {
                port.borrow_mut().foresee(py, events);
            }
            Ok(())
        });
    }

    fn apply(&mut self, event: &Value, out: &mut shakedown_diff::Observations) -> Result {
        self.maker.strictly(|session| {
            let py = session.py();
            let apply = || {
                let (port, own) = Self::made(&mut self.made, session, self.model)?;
                Observations::fill(own.bind(py), out, |out| {
                    port.call_method1(
                        py,
                        intern!(py, "apply"),
                        (event::from_json(py, event, self.model)?, out),
                    )
                    .map(drop)
                })
            };
            self.maker.judge(py, hang::stoppable(py, apply))
        })?
    }
}
