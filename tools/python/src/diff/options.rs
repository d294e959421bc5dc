//! Keyword arguments as the harness's options.

use std::time::Duration;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};
use shakedown_diff::{Options, Shard};

use crate::error::{from_diff, invalid};
use crate::float::Named;

/// A value of `None` leaves the default.
pub fn read(keywords: &Bound<PyDict>) -> PyResult<Options> {
    let mut options = Options::default();
    for (name, value) in keywords.iter().filter(|(_, value)| !value.is_none()) {
        if let Err(error) = set(&mut options, name.extract()?, &value) {
            error.add_note(keywords.py(), format!("in the option {name}={value:?}"))?;
            return Err(error);
        }
    }
    Ok(options)
}

fn set(options: &mut Options, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
    match name {
        "seed" => options.seed = value.extract()?,
        "runs" => options.runs = value.extract()?,
        "frames" => options.frames = value.extract()?,
        "search" => options.search = value.extract()?,
        "jobs" => options.jobs = value.extract()?,
        "shard" => {
            let shard = match value.extract::<&str>() {
                Ok(text) => text.parse(),
                Err(_) => value
                    .extract()
                    .map(|(part, parts)| Shard::new(part, parts))?,
            };
            options.shard = shard.map_err(from_diff)?;
        }
        "float" => options.float = Some(value.extract::<Named>()?.0),
        "elf" => options.elf = value.extract()?,
        "console" => options.console = Some(value.extract::<&str>()?.parse().map_err(invalid)?),
        "symbols" => options.symbols = value.extract()?,
        "overlay" => options.overlays = value.extract()?,
        "library" => options.libraries = value.extract()?,
        "ram" => options.ram = value.extract()?,
        "ignore" => options.ignore = value.extract()?,
        "hooks" => {
            let requests = value.extract::<Vec<String>>()?;
            let hooks = requests
                .iter()
                .map(|request| request.parse().map_err(invalid));
            options.hooks = hooks.collect::<PyResult<_>>()?;
        }
        "port_cmd" => options.port_cmd = value.extract()?,
        "port_timeout" => options.port_timeout = seconds(value)?,
        "shrink" if !value.is_truthy()? => options.shrink = None,
        "shrink" if value.is_instance_of::<PyBool>() => (),
        "shrink" => options.shrink = Some(seconds(value)?),
        "save_in" => options.save_in = value.extract()?,
        "regressions" => options.regressions = value.extract()?,
        "replace" => options.replace = value.extract()?,
        _ => return Err(PyTypeError::new_err("unknown option")),
    }
    Ok(())
}

fn seconds(value: &Bound<PyAny>) -> PyResult<Duration> {
    Duration::try_from_secs_f64(value.extract()?)
        .map_err(|error| PyValueError::new_err(error.to_string()))
}
