//! Comparing two builds.

use std::path::PathBuf;

use pyo3::prelude::*;
use shakedown_compare::{Compare, Files};

use crate::diff::Stop;
use crate::error::from_diff;
use crate::float::Named;

/// The arguments of `shakedown.compare`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Request {
    original: PathBuf,
    rebuilt: Option<PathBuf>,
    functions: Vec<String>,
    symbols: Vec<PathBuf>,
    overlay: Vec<String>,
    ram: Option<PathBuf>,
    console: Option<String>,
    context: Option<PathBuf>,
    settings: Option<PathBuf>,
    baseline: Option<PathBuf>,
    replay: Option<PathBuf>,
    html: Option<PathBuf>,
    float: Option<Named>,
    search: Option<u64>,
    seed: u64,
    jobs: Option<usize>,
    cache: bool,
}

/// Gives the report as its JSON has it, as text, and the text of each function.
#[pyfunction]
pub fn compare(py: Python, request: Request) -> PyResult<(Bound<PyAny>, String, Vec<String>)> {
    let console = request
        .console
        .map(|it| it.parse())
        .transpose()
        .map_err(crate::error::invalid)?;
    let stop = Stop::default();
    let defaults = match request.rebuilt {
        Some(rebuilt) => Compare::files(request.original, rebuilt),
        None => Compare::project(request.original),
    };
    let comparison = Compare {
        functions: request.functions,
        files: Files {
            console,
            symbols: request.symbols,
            overlays: request.overlay,
            ram: request.ram,
            ..Files::default()
        },
        context: request.context,
        settings: request.settings,
        baseline: request.baseline,
        replay: request.replay,
        uses_cache: request.cache,
        has_listings: request.html.is_some(),
        model: request.float.map_or(defaults.model, |it| it.0),
        search: request.search.unwrap_or(defaults.search),
        seed: request.seed,
        jobs: request.jobs.unwrap_or(0),
        cancel: stop.cancel.clone(),
        ..defaults
    };
    let report = stop.watch(py, || {
        request
            .html
            .iter()
            .try_for_each(|it| shakedown_diff::Draft::check_page(it))?;
        let report = comparison.run()?;
        request
            .html
            .iter()
            .try_for_each(|it| report.write_page(it))
            .map(|()| report)
    });
    let report = stop
        .cause(py)
        .map_or_else(|| report.map_err(from_diff), Err)?;
    let texts = report.functions.iter().map(ToString::to_string).collect();
    Ok((
        pythonize::pythonize(py, &report)?,
        report.to_string(),
        texts,
    ))
}
