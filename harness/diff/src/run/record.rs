//! Records the original.

use std::ops::ControlFlow::Continue;
use std::path::Path;

use shakedown_machine::Program;

use super::comparison::Comparison;
use super::{audit, schedule};
use crate::files::{Recorder, pack};
use crate::scenario::{self, Case, Searched};
use crate::side::{Observed, Player};
use crate::suite::Generator;
use crate::{Error, Event, Executable, Observations, Options, Recording, Result, Shard};

type Job<'a, E> = Box<dyn FnOnce() -> Result<Case<E>> + Send + 'a>;

pub(super) fn record<E: Event>(
    comparison: &Comparison<E>,
    generator: &dyn Generator<E>,
    program: &Program,
    path: &Path,
) -> Result<Recording> {
    let options = &Options {
        shard: Shard::WHOLE,
        ..comparison.options.clone()
    };
    let hire = || {
        comparison
            .original
            .make(comparison.model, comparison.options)
    };
    let mut original = hire()?;
    let mut recording = Recording {
        suite: comparison.rules.name().into(),
        executable: Executable::from(program).without_folder(),
        float: comparison.model,
        seed: options.seed,
        runs: options.runs,
        frames: options.frames,
        search: options.search,
        found: 0,
        waived: original.waived(),
    };
    if let Ok(earlier) = Recording::open(path)
        && (&earlier.suite, &earlier.executable.sha256)
            != (&recording.suite, &recording.executable.sha256)
        && !options.replace
    {
        let cause = format!(
            "it is left alone, since it is of another suite or executable ({earlier}); to replace \
             it, give --replace or the option `replace`, or set SHAKEDOWN_RECORD=replace in a test"
        );
        return Err(Error::file(path, cause));
    }
    let Searched { tally, finds } = comparison.search_alone(None)?;
    if tally.played.interrupted {
        return Err(Error::Interrupted);
    }
    // A find on which the original faults does so again below, after the seeds.
    let finds: Vec<_> = finds.into_iter().chain(tally.failed).collect();
    recording.found = finds.len() as u64;
    let mut recorder = Recorder::create(path, &recording)?;
    let seeds = scenario::seeds(generator, options).map(|draw| Box::new(draw) as Job<E>);
    let finds = finds
        .into_iter()
        .map(|case| Box::new(|| Ok(case)) as Job<E>);
    let mut numbers = 0;
    schedule::in_order(
        (
            seeds.chain(finds),
            options.runs.saturating_add(recording.found),
        ),
        options,
        (&mut original, hire),
        |original, case| play(&mut **original, case()?, options),
        |(block, count)| {
            numbers += count;
            recorder.add(&block).map(Continue)
        },
    )?;
    if numbers == 0 {
        let cause = "the original observed nothing, so nothing was recorded";
        return Err(Error::invalid(cause));
    }
    recorder.finish().map(|()| recording)
}

/// One scenario as the file holds it, and how many numbers its layouts have.
fn play<E: Event>(
    original: &mut dyn Player<E>,
    case: Case<E>,
    options: &Options,
) -> Result<(Vec<u8>, usize)> {
    let (mut observed, nothing) = (Observed::default(), Observations::default());
    audit::start(original.machine(), &case);
    original.start(&case.scenario)?;
    for (frame, events) in case.scenario.frames().enumerate() {
        let located = |error: Error| match error.exit_status() {
            3 => Error::Fault(match &case.source {
                Some(seed) => {
                    format!("the original faulted at seed {seed}, frame {frame}: {error}")
                }
                None => format!(
                    "the original faulted in a scenario that search found, which `run` saves: {error}"
                ),
            }),
            _ => error,
        };
        if options.cancel.is_raised() {
            return Err(Error::Interrupted);
        }
        for event in events {
            original.apply(event, &nothing).map_err(located)?;
            observed.push(original.observed());
        }
    }
    original.finish()?;
    audit::stop(original.machine());
    let (numbers, mut account) = (
        observed.numbers(),
        original.take_findings(&case.scenario).account,
    );
    account.reasons.retain(|_| !case.is_cut);
    let effects = original.recorded_calls().map(|calls| (account, calls));
    Ok((
        pack(original.opening(), case.scenario, observed, effects)?,
        numbers,
    ))
}
