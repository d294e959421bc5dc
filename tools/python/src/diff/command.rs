//! One command on one suite.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt};
use pythonize::pythonize;
use shakedown_diff::{
    Harness, Options, Recording, Report, Result, ScenarioFile, Side, Source, Trace, View,
};

use super::stop::Stop;
use super::{RawReport, options, suite};
use crate::error::from_diff;

/// How often a waiting thread looks for Ctrl-C.
const SIGNAL_PERIOD: Duration = Duration::from_millis(20);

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
        let mut options = Options {
            cancel: stop.cancel.clone(),
            ..options::read(keywords)?
        };
        let harness = match name {
            Some(name) => shakedown_suites::by_name(name).map_err(from_diff)?,
            None => {
                // Threads would only take turns at the GIL.
                options.jobs = Some(1);
                suite::harness(suite, &stop)?
            }
        };
        if options.test_command.is_some() {
            // The page must be written with the options that really gave the report.
            options = options
                .with_environment(harness.elf_variable())
                .map_err(from_diff)?;
        }
        html.as_deref()
            .map_or(Ok(()), shakedown_html::check_path)
            .map_err(from_diff)?;
        Ok(Self {
            harness,
            options,
            html,
            stop,
            describe_replay,
            is_python: name.is_none(),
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
    fn test(&self, py: Python, recording: Option<PathBuf>) -> PyResult<RawReport> {
        self.report(py, || match &recording {
            Some(path) => self.harness.check_test(path, self.options.clone()),
            None => self.harness.run_test(self.options.clone()),
        })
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
        let outcome = self.execute(py, work);
        if let (Some(cause), Ok(report)) = (self.stop.cause(py), &outcome)
            && cause.is_instance_of::<PyKeyboardInterrupt>(py)
        {
            cause.add_note(py, report.to_string())?;
        }
        let mut report = self.unless_stopped(py, outcome)?;
        if let Some(describe) = &self.describe_replay {
            reword_replays(&mut report, describe.bind(py))?;
        }
        if let Some(path) = &self.html {
            let write = || shakedown_html::write(path, &*self.harness, &report, &self.options);
            self.unless_stopped(py, self.execute(py, write))?;
        }
        Ok(RawReport(report))
    }

    fn unless_stopped<T>(&self, py: Python, outcome: Result<T>) -> PyResult<T> {
        self.stop
            .cause(py)
            .map_or_else(|| outcome.map_err(from_diff), Err)
    }

    /// A Python suite runs on this thread, where its code meets Ctrl-C. Any other runs on a
    /// thread of its own, without the GIL, while this one watches for signals.
    fn execute<T: Send>(&self, py: Python, work: impl FnOnce() -> T + Send) -> T {
        if self.is_python {
            // Taking the GIL back from a busy thread would cost milliseconds at every event. But
            // a port command is waited for, and so are the jobs that a test's environment asks for.
            let may_wait = self.options.port_cmd.is_some() || self.options.jobs != Some(1);
            return if may_wait { py.detach(work) } else { work() };
        }
        py.detach(|| {
            std::thread::scope(|scope| {
                let (working, watch) = mpsc::channel::<()>();
                let worker = scope.spawn(move || (work(), drop(working)).0);
                while watch.recv_timeout(SIGNAL_PERIOD) == Err(RecvTimeoutError::Timeout) {
                    if let Some(Err(signal)) = Python::try_attach(|py| py.check_signals()) {
                        self.stop.raise(signal);
                    }
                }
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }
}

fn reword_replays(report: &mut Report, describe: &Bound<PyAny>) -> PyResult<()> {
    let divergence = report.divergence.as_mut().map(|it| &mut it.site);
    let Some(site) = divergence.or(report.fault.as_mut().map(|it| &mut it.site)) else {
        return Ok(());
    };
    site.replay = describe.call1((site.seed, &site.file))?.extract()?;
    if let Some(shrunk) = site.shrunk.as_mut().filter(|shrunk| shrunk.file.is_some()) {
        shrunk.replay = describe.call1((None::<u64>, &shrunk.file))?.extract()?;
    }
    Ok(())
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
