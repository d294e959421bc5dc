//! Turns Ctrl-C into a request to stop, so that a command can report and end its port process.

use std::io::{self, IsTerminal};
use std::thread;
use std::time::Duration;

use shakedown_diff::Cancel;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::failure::{Failure, Result};

/// How long a command has to stop by itself. One that waits on a pipe never sees the flag.
const GRACE: Duration = Duration::from_secs(3);

/// A flag that Ctrl-C, SIGTERM or closing the terminal raises.
pub(crate) fn catch() -> Result<Cancel> {
    let failed = |error| Failure::invalid(format_args!("cannot catch Ctrl-C: {error}"));
    // Catching SIGHUP would undo `nohup`, under which standard error is never a terminal.
    let hang_up = io::stderr().is_terminal().then_some(SIGHUP);
    let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up)).map_err(failed)?;
    let cancel = Cancel::default();
    let flag = cancel.clone();
    let watch = move || {
        if let Some(signal) = signals.forever().next() {
            flag.raise();
            thread::sleep(GRACE);
            _ = emulate_default_handler(signal);
        }
    };
    thread::Builder::new().spawn(watch).map_err(failed)?;
    Ok(cancel)
}
