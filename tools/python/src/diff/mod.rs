//! Differential runs, of the built-in suites and of those written in Python.

mod c_function;
mod command;
mod draw;
mod event;
mod function;
mod hang;
mod layout;
mod observations;
mod one_thread;
mod options;
mod port_values;
mod report;
mod stop;
mod suite;

use pyo3::prelude::*;

pub use c_function::CFunction;
pub use command::{Command, recorded_suite, saved_suite};
pub use function::{Original, Signature};
pub use layout::Layout;
pub use observations::Observations;
pub use report::RawReport;
pub use stop::Stop;

/// The suite that a command line names as `FILE.py:NAME` or `MODULE:NAME`.
pub fn find_suite(name: &str) -> shakedown_diff::Result<Box<dyn shakedown_diff::Harness>> {
    Python::attach(|py| {
        let module = py.import("shakedown._finder");
        (module.and_then(|it| it.call_method1("find", (name,))))
            .and_then(|suite| suite::harness(&suite, &stop::Stop::default()))
            .map_err(|error| one_thread::with_traceback(py, &error))
    })
}

/// The deepest event or observation. A list that contains itself would overflow the stack.
const MAX_DEPTH: usize = 32;
