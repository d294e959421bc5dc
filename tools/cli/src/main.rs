//! The `shakedown` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    shakedown::main(std::env::args_os()).into()
}
