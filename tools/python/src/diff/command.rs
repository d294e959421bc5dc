//! One command on one suite.

use std::io;
use std::path::PathBuf;

use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt};
use pythonize::pythonize;
use shakedown_diff::{
    Error, Harness, Options, Recording, Report, Result, ScenarioFile, Side, Source, Test, Trace,
    View,
};

use super::stop::Stop;
use super::{RawReport, options, suite};
use crate::error::from_diff;

#[pyclass(frozen, unsendable, module = "shakedown._native")]
pub struct Command {
    harness: Box<dyn Harness>,
    options: Options,
    html: Option<PathBuf>,
    stop: Stop,
    /// For a suite in Python, which `shakedown replay` does not know: gives the call that
    /// replays a seed or a file.
    describe_replay: Option<Py<PyAny>>,
    is_python: bool,
    /// The names of the options that are not left to their defaults.
    given: Vec<String>,
}

#[pymethods]
impl Command {
    #[new]
    fn new(
        suite: &Bound<PyAny>,
        keywords: &Bound<PyDict>,
        html: Option<PathBuf>,
        describe_replay: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let (stop, name) = (Stop::default(), suite.extract::<&str>().ok());
        let options = Options {
            cancel: stop.cancel.clone(),
            ..options::read(keywords)?
        };
        let harness = match name {
            Some(name) => shakedown_suites::by_name(name).map_err(from_diff)?,
            None => suite::harness(suite, &stop)?,
        };
        let given = keywords.iter().filter(|(_, value)| !value.is_none());
        html.as_deref()
            .map_or(Ok(()), shakedown_diff::Draft::check_page)
            .map_err(from_diff)?;
        Ok(Self {
            harness,
            options,
            html,
            stop,
            describe_replay,
            is_python: name.is_none(),
            given: given.map(|(name, _)| name.to_string()).collect(),
        })
    }

    fn run(&self, py: Python) -> PyResult<RawReport> {
        self.report(py, || self.harness.run(&self.options))
    }

    fn replay(
        &self,
        source: &Bound<PyAny>,
        frame: Option<usize>,
        trace: Option<&str>,
    ) -> PyResult<RawReport> {
        let trace = match trace {
            None => Trace::Off,
            Some("calls") => Trace::Calls,
            Some("instructions") => Trace::Instructions,
            Some(other) => {
                return Err(PyValueError::new_err(format!(
                    "trace={other:?}: expected calls or instructions"
                )));
            }
        };
        let scenario = match source.is_instance_of::<PyInt>() {
            true => Source::Seed(source.extract()?),
            false => Source::File(source.extract()?),
        };
        self.report(source.py(), || {
            self.harness
                .replay(&scenario, View { frame, trace }, &self.options)
        })
    }

    fn record<'py>(&self, py: Python<'py>, path: PathBuf) -> PyResult<Bound<'py, PyAny>> {
        let recording = self.execute(py, || self.harness.record(&path, &self.options));
        Ok(pythonize(py, &self.unless_stopped(py, recording)?)?)
    }

    fn check(&self, py: Python, path: PathBuf) -> PyResult<RawReport> {
        self.report(py, || self.harness.check(&path, &self.options))
    }

    /// A run, a replay or a check, as the `SHAKEDOWN_` variables say.
    fn test(&self, py: Python, command: String, recording: Option<PathBuf>) -> PyResult<RawReport> {
        let mut test = Test {
            command,
            options: self.options.clone(),
            given: self.given.clone(),
            recording,
        };
        let report = self.outcome(py, || test.run(&*self.harness))?;
        self.with_page(py, report, &test.options)
    }

    /// Serves a Python suite's port on standard input and output.
    fn serve(&self, py: Python) -> PyResult<()> {
        let serve = || {
            self.harness.probe(
                Side::Port,
                &mut io::stdin(),
                &mut io::stdout(),
                &self.options,
            )
        };
        self.unless_stopped(py, py.detach(serve))
    }
}

impl Command {
    fn report(
        &self,
        py: Python,
        work: impl FnOnce() -> Result<Report> + Send,
    ) -> PyResult<RawReport> {
        let mut report = self.outcome(py, work)?;
        if let Some(describe) = &self.describe_replay {
            let mut failed = Ok(());
            report.name_replays(|source, _| {
                let text = match source {
                    Source::Seed(seed) => describe.call1(py, (seed,)),
                    Source::File(file) => describe.call1(py, (file,)),
                };
                let text = text.and_then(|text| text.extract(py));
                text.map_err(|error| failed = Err(error))
                    .unwrap_or_default()
            });
            failed?;
        } else {
            shakedown::name_replays(&mut report, None, &self.options);
        }
        self.with_page(py, report, &self.options)
    }

    fn outcome(
        &self,
        py: Python,
        work: impl FnOnce() -> Result<Report> + Send,
    ) -> PyResult<Report> {
        let outcome = self.execute(py, work);
        if let (Some(cause), Ok(report)) = (self.stop.cause(py), &outcome)
            && cause.is_instance_of::<PyKeyboardInterrupt>(py)
        {
            cause.add_note(py, report.to_string())?;
        }
        self.unless_stopped(py, outcome)
    }

    /// `options` are those that gave the report.
    fn with_page(&self, py: Python, report: Report, options: &Options) -> PyResult<RawReport> {
        let RawReport(report) = RawReport::with_waiver(report);
        if let Some(path) = &self.html {
            let write = || shakedown_html::write(path, &*self.harness, &report, options);
            self.unless_stopped(py, self.execute(py, write))?;
        }
        Ok(RawReport(report))
    }

    fn unless_stopped<T>(&self, py: Python, outcome: Result<T>) -> PyResult<T> {
        let exception = |error| match error {
            Error::Other(own) => own
                .downcast()
                .map_or_else(|own| from_diff(Error::Other(own)), |it| *it),
            other => from_diff(other),
        };
        self.stop
            .cause(py)
            .map_or_else(|| outcome.map_err(exception), Err)
    }

    /// A Python suite runs on this thread, where its code meets Ctrl-C. Any other runs on a
    /// thread of its own, without the GIL, while this one watches for signals.
    fn execute<T: Send>(&self, py: Python, work: impl FnOnce() -> T + Send) -> T {
        if self.is_python {
            // Taking the GIL back from a busy thread would cost milliseconds at every event. But
            // a port command is waited for.
            let may_wait =
                self.options.port_cmd.is_some() || std::env::var_os("SHAKEDOWN_PORT_CMD").is_some();
            return if may_wait { py.detach(work) } else { work() };
        }
        self.stop.watch(py, work)
    }
}

/// The suite that a recording names.
#[pyfunction]
pub fn recorded_suite(path: PathBuf) -> PyResult<String> {
    Recording::open(path)
        .map(|recording| recording.suite)
        .map_err(from_diff)
}

/// The suite that a scenario file names.
#[pyfunction]
pub fn saved_suite(path: PathBuf) -> PyResult<String> {
    ScenarioFile::open(&path)
        .map(|file| file.suite)
        .map_err(from_diff)
}
