//! Shows what a divergence looks like, on a port with a known bug.
//!
//! With no argument it prints the report and saves the shrunk scenario. With `probe` it serves
//! that port, for `shakedown run --port-cmd`.

mod port;

use std::io::{stdin, stdout};

use shakedown_diff::Side;
use shakedown_diff::prelude::*;
use shakedown_float::Console;
use shakedown_suites::camera::CameraSuite;

fn main() -> Result {
    let diff = Diff::new(CameraSuite, |_| port::ScaledTarget::<Console>::default());
    let options = Options::default();
    match std::env::args().nth(1).as_deref() {
        None => println!("{}", diff.run(&options)?),
        Some("probe") => diff.probe(Side::Port, &mut stdin(), &mut stdout(), &options)?,
        Some(other) => return Err(Error::invalid(format!("expected `probe`, not `{other}`"))),
    }
    Ok(())
}
