//! Writes a report as one self-contained web page.
//!
//! The page has no script and loads nothing. Its curves come from playing the report's scenario
//! again, and their size does not grow with the number of frames.

mod axis;
mod calls;
mod chart;
mod coverage;
mod page;
mod plane;
mod samples;
mod series;

use std::path::Path;

use askama::Template;
use shakedown_diff::{Checker, Draft, Options, Report, Result};

/// Writes the page of `report`, which `harness` gave for these `options`.
///
/// The file appears whole or not at all, and replaces only an earlier page.
pub fn write(path: &Path, harness: &dyn Checker, report: &Report, options: &Options) -> Result {
    Draft::check_page(path)?;
    let mut samples = samples::Samples::new(report);
    let mut options = options.clone();
    // Without a failure, only the start of a scenario is drawn.
    if report.site().is_none() {
        options.frames = options.frames.min(samples::NEAR_FRAMES);
    }
    // What stops this stops the watching too, and the page tells of that.
    let events = harness.unrelated_calls(report, &options);
    let mut calls = calls::Calls::new(events.unwrap_or_default());
    let played = harness.watch(report, &options, &mut |frame, index, fields| {
        samples.add(frame, index, fields);
        calls.add(frame, fields);
    });
    let stopped = played.err().map(|error| error.to_string());
    let page = page::Page::new(report, &samples, calls, stopped);
    Draft::save_page(path, |file| Template::write_into(&page, file))
}
