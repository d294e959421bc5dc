//! The progress bar of a long command.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use shakedown_diff::Progress;

/// A command that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(500);
const TEMPLATE: &str = "{wide_bar} {human_pos}/{human_len} {msg}, {eta} left";

/// Draws on standard error if that is a terminal. Dropping it clears the bar.
pub(crate) fn bar() -> Option<Progress> {
    bar_of("runs")
}

/// The same for work that is counted in `things`.
pub(crate) fn bar_of(things: &'static str) -> Option<Progress> {
    if !io::stderr().is_terminal() {
        return None;
    }
    let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
    let bar = ProgressBar::hidden()
        .with_style(style)
        .with_message(things)
        .with_finish(ProgressFinish::AndClear);
    Some(Arc::new(move |done, planned| {
        if bar.is_hidden() && bar.elapsed() > DELAY {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.set_length(planned);
        bar.set_position(done);
    }))
}
