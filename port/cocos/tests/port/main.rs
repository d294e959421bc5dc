//! The port alone. Its comparison with an original is in `harness/suites`.

mod actions;
mod maths;
mod reference;
