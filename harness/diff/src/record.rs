//! Recording the original, and checking a port against a recording.

use std::path::Path;

use crate::files::{Recorded, Recorder};
use crate::run::Tally;
use crate::{
    Diff, Error, Options, Plan, Recording, Report, Result, Scenario, Shard, Side, Source, Suite,
    command, conclude, explain,
};

pub(crate) fn record<S: Suite>(
    diff: &Diff<S>,
    path: &Path,
    options: &Options,
) -> Result<Recording> {
    let player = diff.player(options, None)?;
    let program = diff.program(options)?;
    let mut original = player.emulate(&program)?;
    let recording = Recording {
        suite: diff.suite.name().into(),
        executable: (&program).into(),
        float: player.model,
        seed: options.seed,
        runs: options.runs,
        frames: options.frames,
    };
    let mut recorder = Recorder::create(path, &recording)?;
    let mut observed = false;
    for number in 0..options.runs {
        if options.cancel.is_raised() {
            return Err(Error::Interrupted);
        }
        let seed = options.seed.wrapping_add(number);
        let failed = |frame, error: Error| match error.exit_status() {
            3 => Error::Fault(format!(
                "the original faulted at seed {seed}, frame {frame}: {error}"
            )),
            _ => error,
        };
        let scenario = Scenario::draw(&diff.suite, seed, options.frames);
        observed |= recorder.add(&mut original, scenario, failed)?;
        options.tell_progress(number + 1, options.runs);
    }
    if !observed {
        let cause = "the original observed nothing, so nothing was recorded";
        return Err(Error::invalid(cause));
    }
    recorder.finish()?;
    Ok(recording)
}

pub(crate) fn check<S: Suite>(diff: &Diff<S>, path: &Path, options: &Options) -> Result<Report> {
    let (recording, mut original) = Recorded::open(path)?;
    let mut player = diff.player(options, Some(recording.float))?;
    let (suite, float) = (diff.suite.name(), recording.float);
    if recording.suite != suite {
        let cause = format!("it records the suite `{}`, not `{suite}`", recording.suite);
        return Err(Error::file(path, cause));
    } else if player.model != float {
        let cause = format!("it records {float} floats, not {}", player.model);
        return Err(Error::file(path, cause));
    }
    let plan = Plan {
        seed: recording.seed,
        runs: recording.runs,
        frames: recording.frames,
        shard: Shard::WHOLE,
    };
    let (mut tally, mut scenario) = (Tally::default(), Scenario::from(Vec::new()));
    while tally.runs < plan.runs && tally.played.passed() {
        scenario = original.next()?;
        tally.add(player.play(&mut original, &scenario, &mut ())?.into());
        options.tell_progress(tally.runs, plan.runs);
    }
    let mut report = Report {
        seed: Some(plan.seed),
        recording: Some(path.into()),
        plan: Some(plan),
        ..player.report(recording.executable, &tally)
    };
    if let Some(failure) = &tally.played.failure {
        let source = Source::Seed(plan.seed.wrapping_add(tally.runs - 1));
        let site = conclude::site(source, &scenario, failure, command::check(options, path));
        conclude::add_failure(&mut report, site, failure);
    }
    if let (Some(divergence), None) = (&mut report.divergence, &options.port_cmd) {
        let mut other = player.with_model(float.other());
        divergence.vanishes =
            explain::float_hint(&mut other, &mut original, &scenario, Some(Side::Port));
    }
    Ok(report)
}
