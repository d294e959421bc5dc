//! The progress bar of a long command.

use std::io::{self, IsTerminal};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use shakedown_diff::Progress;

/// A command that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(500);
const TEMPLATE: &str = "{wide_bar} {human_pos}/{human_len} runs, {eta} left";

/// Draws on standard error if that is a terminal. Dropping it clears the bar.
pub(crate) fn bar() -> Option<Progress> {
    let (start, bar) = (Instant::now(), OnceLock::new());
    let show = move |done, planned| {
        if start.elapsed() > DELAY {
            let new = || {
                let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
                let bar = ProgressBar::new(planned).with_position(done);
                bar.reset_eta();
                bar.with_style(style).with_finish(ProgressFinish::AndClear)
            };
            bar.get_or_init(new).set_position(done);
        }
    };
    io::stderr().is_terminal().then(|| Arc::new(show) as _)
}
