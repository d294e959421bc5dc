//! One command on a suite, from its options to its exit status.

use std::path::Path;

use serde::Serialize;
use shakedown_diff::{Checker, Error, Options, Report, Status};

use crate::failure::{Failure, Result};
use crate::flags::Style;
use crate::{interrupt, output, progress, suites};

/// Does `work` with Ctrl-C caught and a progress bar, which is gone by the time this returns.
pub(crate) fn watched<T>(
    options: &mut Options,
    work: impl FnOnce(&Options) -> shakedown_diff::Result<T>,
) -> Result<T> {
    (options.cancel, options.progress) = (interrupt::catch()?, progress::bar());
    let outcome = work(options);
    options.progress = None;
    Ok(outcome?)
}

/// Makes a report, writes its page if one is wanted, prints it, and gives the exit status.
pub(crate) fn compare(
    harness: &dyn Checker,
    suite: Option<&str>,
    mut options: Options,
    page: Option<&Path>,
    style: &Style,
    work: impl FnOnce(&Options) -> shakedown_diff::Result<Report>,
) -> Result<u8> {
    page.map(shakedown_diff::Draft::check_page).transpose()?;
    let mut report = watched(&mut options, work)?;
    crate::name_replays(&mut report, suite.filter(|it| suites::is_own(it)), &options);
    let written = page.map_or(Ok(()), |path| {
        shakedown_html::write(path, harness, &report, &options)?;
        output::note(format_args!("wrote {}", path.display()));
        Ok(())
    });
    // Ctrl-C may have come after the verdict, and cut a trace short.
    let cut_short = options.cancel.is_raised() && report.status == Status::Equal;
    let later = written
        .err()
        .or(cut_short.then(|| Error::Interrupted.into()));
    Ok(present(&report, style, later))
}

/// Prints a report and gives the exit status. A later failure never hides a verdict other than
/// "equal", and never leaves the status 0.
pub(crate) fn present(report: &Report, style: &Style, later: Option<Failure>) -> u8 {
    #[derive(Serialize)]
    struct Object<'a> {
        #[serde(flatten)]
        report: &'a Report,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
    }

    let printed = if style.format.json {
        let error = later.as_ref().map(Failure::to_string);
        output::json(&Object { report, error })
    } else if style.unreached {
        output::print(|out| writeln!(out, "{report:#}"))
    } else if style.coverage {
        output::print(|out| writeln!(out, "{report:+}"))
    } else {
        output::print(|out| writeln!(out, "{report}"))
    };
    let failures = later.into_iter().chain(printed.err());
    failures.fold(report.status.exit_status(), |status, failure| {
        let own = failure.report(false);
        if status == 0 { own } else { status }
    })
}
