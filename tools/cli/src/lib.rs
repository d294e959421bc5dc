//! The `shakedown` command, as a function that the Python package can call too.
//!
//! This crate only reads arguments and prints. `cmd` has a file for each subcommand, and `flags`
//! the options that several share. `docs/cli.md` is the manual.

mod arguments;
mod cmd;
mod failure;
mod flags;
mod guest;
mod interrupt;
mod output;
mod progress;
mod replays;
mod session;
mod suites;

use std::ffi::OsString;

use clap::Parser;

use crate::cmd::Cli;
use crate::failure::Failure;
pub use crate::replays::name_replays;
pub use crate::suites::FindSuite;

/// Runs one command line, whose first word is the program's name, and gives its exit status.
///
/// It uses the process's standard streams, and takes over SIGINT and SIGTERM, so it should be
/// the last thing that a process does.
pub fn main(args: impl IntoIterator<Item = OsString>) -> u8 {
    main_with(args, &suites::none)
}

/// As [`main`], for a program that can load the user's own suites.
pub fn main_with(args: impl IntoIterator<Item = OsString>, own: &FindSuite) -> u8 {
    let mut args: Vec<_> = args.into_iter().collect();
    arguments::shield_negative_numbers(&mut args);
    // Read by hand, so that a line that does not parse is answered in JSON too.
    let json = (args.iter().take_while(|&arg| arg != "--")).any(|arg| arg == "--json");
    let outcome = match Cli::try_parse_from(args) {
        Ok(cli) => cli.run(own),
        Err(help) if !help.use_stderr() => output::finished(help.print()).map(|()| 0),
        Err(usage) => Err(Failure::Usage(usage)),
    };
    outcome.unwrap_or_else(|failure| failure.report(json))
}
