//! Records the original.

use std::ops::ControlFlow::Continue;
use std::path::Path;

use shakedown_machine::Program;

use super::comparison::Comparison;
use super::schedule;
use crate::files::{Recorder, pack};
use crate::play::{Case, Cause, Failure, Pair, Watcher, seeds};
use crate::scenario::{Generator, Position};
use crate::search::Searched;
use crate::side::Observed;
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
    let alone = comparison.alone();
    let mut pair = alone.pair()?;
    let mut recording = Recording {
        suite: comparison.rules.name().into(),
        executable: Executable::from(program).without_folder(),
        float: comparison.model,
        seed: options.seed,
        runs: options.runs,
        frames: options.frames,
        search: options.search,
        found: 0,
        waived: pair.original.waived(),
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
    let seeds = seeds(generator, options).map(|draw| Box::new(draw) as Job<E>);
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
        (&mut pair, || alone.pair()),
        |pair, case| play(pair, case()?),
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
fn play<E: Event>(pair: &mut Pair<E>, case: Case<E>) -> Result<(Vec<u8>, usize)> {
    let mut observed = Observed::default();
    let (played, findings) = pair.play_in_full(&case, &mut observed)?;
    if let Some(Failure {
        at,
        cause: Cause::Fault(_, error),
    }) = played.failure
    {
        let place = match &case.source {
            Some(seed) => format!("at seed {seed}, frame {}", at.frame),
            None => "in a scenario that search found, which `run` saves".into(),
        };
        return Err(Error::Fault(format!(
            "the original faulted {place}: {error}"
        )));
    }
    if !played.passed() {
        return Err(Error::Interrupted);
    }
    let (numbers, original) = (observed.numbers(), &pair.original);
    let effects = (original.recorded_calls()).map(|calls| (findings.account, calls));
    let block = pack(original.opening(), case.scenario, observed, effects)?;
    Ok((block, numbers))
}

impl<E> Watcher<E> for Observed {
    fn after(&mut self, _: Position, _: &E, [original, _]: [&Observations; 2]) {
        self.push(original);
    }
}
