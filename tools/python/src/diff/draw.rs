//! Draws frames from a generator in Python, whose `random` the harness can steer.

use pyo3::exceptions::PyException;
use pyo3::intern;
use pyo3::prelude::*;
use serde_json::Value;
use shakedown_diff::Random;

use super::event;

/// One scenario's generator, once it has begun.
#[derive(Default)]
pub struct Frames(Option<(Py<PyAny>, Option<Py<Chooser>>)>);

/// Holds the harness's `Random` while Python draws a frame.
#[pyclass]
pub struct Chooser(pub Random);

#[pymethods]
impl Chooser {
    fn choose(&mut self, drawn: u64, most: u64) -> u64 {
        self.0.choose(drawn, most)
    }
}

impl Frames {
    pub fn next(&mut self, session: &Bound<PyAny>, random: &mut Random) -> PyResult<Vec<Value>> {
        let py = session.py();
        let (frames, chooser) = match &mut self.0 {
            Some(begun) => begun,
            none => none.insert(begin(session, random)?),
        };
        let next = || {
            let frame = frames.bind(py).call_method0(intern!(py, "__next__"))?;
            frame
                .try_iter()?
                .map(|it| event::to_json(&it?, 0))
                .collect()
        };
        let Some(chooser) = chooser else {
            return next();
        };
        std::mem::swap(random, &mut chooser.borrow_mut(py).0);
        let drawn: PyResult<_> = next();
        std::mem::swap(random, &mut chooser.borrow_mut(py).0);
        match drawn {
            // `1 / random.random()` is a fair generator, though it fails on a zero.
            Err(error) if error.is_instance_of::<PyException>(py) => {
                random.reject();
                Ok(Vec::new())
            }
            drawn => drawn,
        }
    }
}

fn begin(
    session: &Bound<PyAny>,
    random: &mut Random,
) -> PyResult<(Py<PyAny>, Option<Py<Chooser>>)> {
    let py = session.py();
    let chooser = random
        .is_steered()
        .then(|| Py::new(py, Chooser(random.clone())));
    let chooser = chooser.transpose()?;
    let choose = chooser
        .as_ref()
        .map(|it| it.getattr(py, intern!(py, "choose")));
    let arguments = (random.seed_for_another(), choose.transpose()?);
    let frames = session.call_method1(intern!(py, "frames"), arguments)?;
    Ok((frames.unbind(), chooser))
}
