//! `shakedown._native`: the Rust half of the Python package.
//!
//! It only converts between the two languages. What users see is in `../package`, with the stubs.

mod compare;
mod diff;
mod eemu;
mod error;
mod float;
mod image;

mod machine;
mod number;
mod port;

use pyo3::prelude::*;

// Buffers of guest memory rely on the GIL to keep Python and the guest apart.
#[pymodule(gil_used = true)]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::compare::compare;
    #[pymodule_export]
    use crate::diff::{
        CFunction, Command, Layout, Observations, Original, RawReport, Signature, recorded_suite,
        saved_suite,
    };
    #[pymodule_export]
    use crate::eemu::{f_add, f_div, f_from_int, f_mul, f_rsqrt, f_sqrt, f_sub};
    #[pymodule_export]
    use crate::error::{Error, Fault};
    #[pymodule_export]
    use crate::float::{Float, FloatModel};
    #[pymodule_export]
    use crate::image::Image;
    #[pymodule_export]
    use crate::machine::{Core, Ram, Registers, StringFunction};
    #[pymodule_export]
    use crate::port::{Action, ActionId, FieldWorld, Manager, Node, Shake};

    #[pymodule_export]
    const RAM_SIZE: u32 = shakedown_machine::RAM_SIZE;
    #[pymodule_export]
    const STACK_TOP: u32 = shakedown_machine::STACK_TOP;
    #[pymodule_export]
    const RETURN_ADDRESS: u32 = shakedown_machine::RETURN_ADDRESS;
    #[pymodule_export]
    const SUITES: &[&str] = shakedown_suites::NAMES;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `shakedown` command, and gives its exit status.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| shakedown::main_with(arguments, &crate::diff::find_suite))
    }
}
