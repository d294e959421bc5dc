//! A suite in Python is one object, so its scenarios must not overlap.

use std::io::{Read, Write};
use std::path::Path;

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use serde_json::Value;
use shakedown_diff::{
    Checker, Error, Harness, Options, Recording, Report, Result, ShowValues, Side, Source, View,
};

use super::stop::Stop;

/// Runs each command with one job. An exception that stopped it is its error.
pub struct OneThread<H>(pub H, pub Stop);

impl<H> OneThread<H> {
    fn alone<T>(&self, options: &Options, work: impl FnOnce(&Options) -> Result<T>) -> Result<T> {
        let outcome = work(&Options {
            jobs: Some(1),
            ..options.clone()
        });
        Python::attach(|py| match self.1.cause(py) {
            Some(cause) if !cause.is_instance_of::<PyKeyboardInterrupt>(py) => {
                Err(with_traceback(py, &cause))
            }
            _ => outcome,
        })
    }
}

/// An exception as the command line shows it.
pub fn with_traceback(py: Python, error: &PyErr) -> Error {
    if error.is_instance_of::<crate::error::Error>(py) {
        return Error::invalid(error.value(py));
    }
    let traceback = error.traceback(py).and_then(|it| it.format().ok());
    Error::invalid(format!("{error}\n{}", traceback.unwrap_or_default()).trim_end())
}

impl<H: Harness> Checker for OneThread<H> {
    fn check(&self, path: &Path, options: &Options) -> Result<Report> {
        self.alone(options, |it| self.0.check(path, it))
    }

    fn watch(&self, report: &Report, options: &Options, show: &mut ShowValues) -> Result {
        self.alone(options, |it| self.0.watch(report, it, show))
    }

    fn unrelated_calls(&self, report: &Report, options: &Options) -> Result<Vec<Value>> {
        self.alone(options, |it| self.0.unrelated_calls(report, it))
    }
}

impl<H: Harness> Harness for OneThread<H> {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn elf_variable(&self) -> &str {
        self.0.elf_variable()
    }

    fn run(&self, options: &Options) -> Result<Report> {
        self.alone(options, |it| self.0.run(it))
    }

    fn replay(&self, source: &Source, view: View, options: &Options) -> Result<Report> {
        self.alone(options, |it| self.0.replay(source, view, it))
    }

    fn record(&self, path: &Path, options: &Options) -> Result<Recording> {
        self.alone(options, |it| self.0.record(path, it))
    }

    fn check_current(&self, path: &Path, options: &Options) -> Result<Report> {
        self.alone(options, |it| self.0.check_current(path, it))
    }

    fn probe(
        &self,
        side: Side,
        input: &mut dyn Read,
        output: &mut dyn Write,
        options: &Options,
    ) -> Result {
        self.alone(options, |it| self.0.probe(side, input, output, it))
    }
}
