//! A report, which `shakedown.Report` wraps.

use std::path::PathBuf;

use pyo3::prelude::*;
use pythonize::pythonize;
use shakedown_diff::Report;

use crate::error::{from_diff, invalid};

#[pyclass(frozen, eq, module = "shakedown._native")]
#[derive(PartialEq)]
pub struct RawReport(pub Report);

impl RawReport {
    /// Words the line that waives the reasons of an inconclusive report as Python.
    pub fn with_waiver(mut report: Report) -> Self {
        report.name_waiver(|names| format!("ignore = {names:?}"));
        Self(report)
    }
}

#[pymethods]
impl RawReport {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        serde_json::from_str(json).map(Self).map_err(invalid)
    }

    #[staticmethod]
    fn open(path: PathBuf) -> PyResult<Self> {
        Report::open(path).map(Self).map_err(from_diff)
    }

    #[staticmethod]
    fn merge(reports: Vec<Bound<Self>>) -> PyResult<Self> {
        Report::merge(reports.iter().map(|it| it.get().0.clone()))
            .map(Self::with_waiver)
            .map_err(from_diff)
    }

    fn json(&self) -> PyResult<String> {
        serde_json::to_string(&self.0).map_err(invalid)
    }

    fn text(&self, coverage: bool, unreached: bool) -> String {
        match (coverage, unreached) {
            (_, true) => format!("{:#}", self.0),
            (true, _) => format!("{:+}", self.0),
            _ => self.0.to_string(),
        }
    }

    fn brief(&self) -> String {
        self.0.brief()
    }

    fn exit_status(&self) -> u8 {
        self.0.status.exit_status()
    }

    /// The JSON form as dicts and lists, without the two long parts.
    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(
            py,
            &Report {
                coverage: Vec::new(),
                timeline: Default::default(),
                ..self.0.clone()
            },
        )?)
    }

    fn coverage<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.0.coverage)?)
    }

    fn timeline<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(
            py,
            &self.0.timeline.frames().map_err(from_diff)?,
        )?)
    }

    fn __getnewargs__(&self) -> PyResult<(String,)> {
        Ok((self.json()?,))
    }
}
