//! Turns what was played into a report, explained and shrunk.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::files::{readable, shown};
use crate::play::{Cause, Failure, Player};
use crate::run::Tally;
use crate::shrink::Shrinker;
use crate::sides::Emulated;
use crate::{
    Divergence, Executable, Fault, Report, Result, Scenario, ScenarioFile, Shrunk, Side, Site,
    Source, Status, Suite, View, command, explain,
};

impl<'a, S: Suite> Player<'a, S> {
    /// The report of `tally`, still without its failure or coverage.
    pub fn report(&self, executable: Executable, tally: &Tally) -> Report {
        let played = &tally.played;
        let status = match &played.failure {
            Some(Failure {
                cause: Cause::Mismatch(_),
                ..
            }) => Status::Diverged,
            Some(_) => Status::Fault,
            None if played.interrupted => Status::Interrupted,
            None if played.values == 0 => Status::Empty,
            None => Status::Equal,
        };
        Report {
            status,
            suite: self.suite.name().into(),
            executable,
            float: self.model,
            port_cmd: self.options.port_cmd.clone(),
            seed: None,
            file: None,
            recording: None,
            runs: tally.runs,
            frames: played.frames,
            values: played.values,
            regressions: 0,
            other_suites: BTreeMap::new(),
            plan: None,
            not_compared: self.omitted().iter().map(|&name| name.into()).collect(),
            stats: tally.stats.clone(),
            divergence: None,
            fault: None,
            coverage: Vec::new(),
            timeline: Vec::new(),
        }
    }

    /// The whole report of `tally`. If it has a failure, `last` gives that scenario.
    pub fn conclude(
        &mut self,
        original: &mut Emulated<'a, S>,
        tally: &Tally,
        last: impl FnOnce() -> (Source, Scenario<S::Event>),
    ) -> Report {
        let mut report = self.report(original.machine.program().into(), tally);
        report.coverage = tally
            .coverage
            .functions(&original.machine)
            .into_iter()
            .map(Into::into)
            .collect();
        let Some(failure) = &tally.played.failure else {
            return report;
        };

        let (source, scenario) = last();
        let frame = View::needed(scenario.frames().len(), failure.at.frame);
        let replay = command::replay(self.suite, self.options, self.model, &source, frame);
        let mut site = site(source, &scenario, failure, replay);
        // A process that dies or hangs would use up the budget in a few attempts.
        let external =
            self.options.port_cmd.is_some() && matches!(failure.cause, Cause::Fault(Side::Port, _));
        if let Some(budget) = self.options.shrink.filter(|_| !external)
            && let Err(error) = self.shrink(original, &scenario, failure, budget, &mut site)
        {
            site.notes
                .push(format!("the shrunk scenario was not saved: {error}"));
        }
        add_failure(&mut report, site, failure);
        if let (Some(divergence), Cause::Mismatch(mismatch)) =
            (&mut report.divergence, &failure.cause)
        {
            explain::explain(self, original, &scenario, mismatch, divergence);
        }
        report
    }

    fn shrink(
        &mut self,
        original: &mut Emulated<'a, S>,
        scenario: &Scenario<S::Event>,
        failure: &Failure,
        budget: Duration,
        site: &mut Site,
    ) -> Result {
        let Some(smallest) = Shrinker::shrink(self, original, scenario, failure, budget) else {
            return Ok(());
        };
        let frames = smallest.scenario.frames();
        let shrunk = site.shrunk.insert(Shrunk {
            frames: frames.len(),
            events: smallest.scenario.events().len(),
            file: None,
            replay: None,
            scenario: frames
                .map(|events| events.iter().map(shown).collect())
                .collect(),
            outcome: match smallest.cause {
                Cause::Mismatch(mismatch) => mismatch.fields[0].to_string(),
                Cause::Fault(_, message) => message,
            },
            minimal: smallest.minimal,
        });
        smallest
            .scenario
            .events()
            .iter()
            .try_for_each(|event| readable(event).map(drop))?;
        let (folder, name) = (&self.options.save_in, self.suite.name());
        let file = ScenarioFile::save(folder, name, self.model, &shrunk.outcome, &shrunk.scenario)?;
        let source = Source::File(file.clone());
        shrunk.replay = Some(command::replay(
            self.suite,
            self.options,
            self.model,
            &source,
            View::needed(shrunk.frames, shrunk.frames - 1),
        ));
        shrunk.file = Some(file);
        Ok(())
    }
}

pub(crate) fn site<E: crate::Event>(
    source: Source,
    scenario: &Scenario<E>,
    failure: &Failure,
    replay: String,
) -> Site {
    let (seed, file) = source.split();
    let (at, event) = (
        failure.at,
        scenario.event(failure.at).map(shown).unwrap_or_default(),
    );
    Site {
        seed,
        file,
        frame: at.frame,
        index: at.index,
        event,
        replay,
        shrunk: None,
        notes: Vec::new(),
    }
}

pub(crate) fn add_failure(report: &mut Report, site: Site, failure: &Failure) {
    match &failure.cause {
        Cause::Fault(side, message) => {
            report.fault = Some(Fault {
                site,
                side: *side,
                message: message.clone(),
            });
        }
        Cause::Mismatch(mismatch) => {
            report.divergence = mismatch
                .fields
                .split_first()
                .map(|(first, others)| Divergence {
                    site,
                    field: first.name.clone(),
                    original: first.original,
                    port: first.port,
                    ulps: first.ulps(),
                    others: others.to_vec(),
                    writer: None,
                    hooked_calls: None,
                    vanishes: None,
                });
        }
    }
}
