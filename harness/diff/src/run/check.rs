//! Compares a port with a recording.

use std::ops::ControlFlow::Continue;
use std::path::Path;

use serde_json::Value;
use shakedown_machine::Program;

use super::comparison::Comparison;
use super::{Checker, ShowValues, replay, schedule};
use crate::play::Case;
use crate::scenario::Generator;
use crate::side::{Maker, Original};
use crate::suite::Rules;
use crate::{
    Error, Event, Executable, JsonLines, Options, Plan, Protocol, Recording, Report, Result,
    Scenario, Source,
};

pub(super) fn check<E: Event>(mut comparison: Comparison<E>, path: &Path) -> Result<Report> {
    let (options, suite) = (comparison.options, comparison.rules.name());
    options.validate()?;
    let (recording, cases) = Recording::read(path)?;
    comparison.model = options.model(Some(recording.float));
    comparison.is_ieee = recording.executable.ieee;
    if recording.suite != suite {
        let cause = format!("it records the suite `{}`, not `{suite}`", recording.suite);
        return Err(Error::file(path, cause));
    } else if comparison.model != recording.float {
        let cause = format!(
            "it records {} floats, not {}",
            recording.float, comparison.model
        );
        return Err(Error::file(path, cause));
    }
    let numbers = options.shard.range(recording.runs);
    // What the search found comes after the seeds, and goes to the last shard.
    let end = (numbers.end).saturating_add(recording.found * u64::from(options.shard.is_last()));
    let cases = cases.take(end as usize).skip(numbers.start as usize);
    let mut pair = comparison.pair()?;
    let tally = comparison.play_all(&mut pair, cases, end - numbers.start)?;
    Ok(Report {
        executable: recording.executable,
        waived: recording.waived,
        seed: Some(recording.seed.wrapping_add(numbers.start)),
        recording: Some(path.into()),
        plan: Some(Plan {
            seed: recording.seed,
            runs: recording.runs,
            frames: recording.frames,
            search: recording.search,
            shard: options.shard,
        }),
        ..comparison.conclude(&mut pair, tally)
    })
}

pub(super) fn watch<E: Event>(
    mut comparison: Comparison<E>,
    report: &Report,
    show: &mut ShowValues,
) -> Result {
    let (Some(path), Some(Source::Seed(seed))) = (&report.recording, report.source()) else {
        return Ok(());
    };
    let (recording, mut cases) = Recording::read(path)?;
    (comparison.model, comparison.is_ieee) = (recording.float, recording.executable.ieee);
    let case = cases.nth(seed.wrapping_sub(recording.seed) as usize);
    case.map_or(Ok(()), |case| replay::watch(&comparison, &case()?, show))
}

/// Refuses a recording that the suite would not make today. Gives its executable, if that is here.
pub(super) fn require_current<E: Event>(
    original: &dyn Original<E>,
    generator: &dyn Generator<E>,
    path: &Path,
    options: &Options,
) -> Result<Option<Program>> {
    let (recording, cases) = Recording::read::<E>(path)?;
    let program = match &options.elf {
        Some(elf) if elf.exists() => Some(original.load(options)?),
        Some(_) => None,
        // The suite's own may be absent, or a built-in stand-in for the one that was recorded.
        None => original.load(options).ok().filter(|program| {
            program.sha256() == recording.executable.sha256 || Path::new(program.name()).exists()
        }),
    };
    if let Some(own) = program.as_ref().map(Executable::from)
        && own.sha256 != recording.executable.sha256
    {
        let cause = format!("it records {}, not {own}", recording.executable);
        return Err(Recording::out_of_date(path, cause, "replace"));
    }
    if let Some(program) = &program {
        let waived = original
            .emulate(program, recording.float, options)?
            .waived();
        if let Some(name) = recording.waived.iter().find(|name| !waived.contains(name)) {
            let cause = format!("it waives `{name}`, and the suite does not");
            return Err(Recording::out_of_date(path, cause, "1"));
        }
    }
    let mut hooks = options.hooks.iter().map(ToString::to_string);
    if let Some(hook) = hooks.find(|hook| !recording.waived.contains(hook)) {
        return Err(Recording::out_of_date(
            path,
            format!("it lacks the hook {hook}"),
            "1",
        ));
    }
    let bytes = |scenario: &Scenario<E>| rmp_serde::to_vec_named(scenario).ok();
    let is_drawn = |case: Case<E>| match case.source {
        Some(Source::Seed(seed)) => {
            let drawn = Scenario::from_seed(generator, seed, recording.frames);
            // An unordered map gives other bytes each time, but the same JSON value.
            let json = |scenario| serde_json::to_value(scenario).ok();
            if bytes(&drawn) == bytes(&case.scenario) || json(&drawn) == json(&case.scenario) {
                return Ok(());
            }
            let cause = format!("the suite draws another scenario from seed {seed}");
            Err(Recording::out_of_date(path, cause, "1"))
        }
        _ => Ok(()),
    };
    schedule::in_order(
        (cases, recording.runs),
        options,
        (&mut (), || Ok(())),
        |(), case| is_drawn(case()?),
        |()| Ok(Continue(())),
    )?;
    Ok(program)
}

/// The port that [`Options::port_cmd`] names, for a recording of any suite. It speaks JSON lines.
pub struct ExternalPort {
    /// The name of the suite.
    pub suite: String,
}

impl ExternalPort {
    fn comparison<'a>(&'a self, options: &'a Options) -> Result<Comparison<'a, Value>> {
        let command = options.port_cmd.as_deref();
        let command = command.ok_or_else(|| Error::invalid("no command is given for the port"))?;
        Ok(Comparison {
            rules: self,
            generator: None,
            original: Maker::Recorded,
            port: Maker::External(command, self),
            model: options.model(None),
            is_ieee: false,
            options,
        })
    }
}

impl Checker for ExternalPort {
    fn check(&self, path: &Path, options: &Options) -> Result<Report> {
        check(self.comparison(options)?, path)
    }

    fn watch(&self, report: &Report, options: &Options, show: &mut ShowValues) -> Result {
        watch(self.comparison(options)?, report, show)
    }
}

impl Rules<Value> for ExternalPort {
    fn name(&self) -> &str {
        &self.suite
    }

    /// Which events may be silent is not recorded. A check that compares nothing still fails.
    fn is_silent(&self, _: &Value) -> bool {
        true
    }

    fn protocol(&self) -> &dyn Protocol<Value> {
        &JsonLines
    }
}
