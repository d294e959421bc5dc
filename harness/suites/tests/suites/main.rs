//! The suites `camera` and `field`, as a user runs them.

mod builds;
mod coverage;
mod probe;
mod regression;
mod reports;
mod retail_values;
#[path = "../../examples/scaled_target/port.rs"]
mod scaled_target;
mod sine;
mod support;
mod wrong_camera;
mod wrong_field;
