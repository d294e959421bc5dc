//! Turns what was played into a report, explained and shrunk.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use rustc_hash::FxHasher;
use shakedown_machine::{Model, Program};

use super::comparison::Comparison;
use crate::play::{Case, Cause, Failure, Pair, Tally};
use crate::scenario::{readable, shown};
use crate::shrink::Shrinker;
use crate::side::Maker;
use crate::{
    Divergence, Event, Reason, Report, Result, Scalar, Scenario, ScenarioFile, Shrunk, Side,
    SideFault, Site, Status, Timeline,
};

const TWO_NANS: &str = "both are NaNs, whose bits depend on the order in which a compiler put the \
                        operands; if the game has no NaNs, give the inputs a range";

impl<'a, E: Event> Comparison<'a, E> {
    /// The report of `tally`, which `pair` played or helped to play. It still lacks what only the
    /// command knows: its seed or file, its plan, and a recording's executable.
    pub fn conclude(&self, pair: &mut Pair<'a, E>, tally: Tally<E>) -> Report {
        let Tally {
            runs,
            played,
            searched,
            findings,
            failed,
        } = tally;
        let status = match played.failure.as_ref().map(|failure| &failure.cause) {
            Some(Cause::Mismatch(_)) => Status::Diverged,
            Some(Cause::Fault(..)) => Status::Fault,
            None if played.interrupted => Status::Interrupted,
            None if played.values == 0 => Status::Empty,
            None => Status::Equal,
        };
        let mut report = Report {
            status,
            suite: self.rules.name().into(),
            executable: Default::default(),
            symbols: String::new(),
            float: self.model,
            port: self.port.identity().map(Into::into),
            port_cmd: self.options.port_cmd.clone(),
            seed: None,
            file: None,
            recording: None,
            runs,
            frames: played.frames,
            values: played.values,
            searched,
            regressions: 0,
            other_suites: Default::default(),
            plan: None,
            not_compared: (pair.port.omits().iter().map(|&name| name.into()))
                .chain(
                    played
                        .declined
                        .map(|prefix| format!("events that observe {prefix}*")),
                )
                .collect(),
            waived: pair.original.waived(),
            unset: findings.account.unset(),
            stubs: findings.account.stubs,
            reasons: Vec::new(),
            waiver: None,
            stats: findings.stats,
            divergence: None,
            fault: None,
            coverage: Vec::new(),
            timeline: Timeline::default(),
        };
        report.add_reasons(findings.account.reasons);
        report.add_reasons(Vec::from_iter(
            (!findings.account.ran_code).then(Reason::no_code),
        ));
        if let Some(machine) = pair.machine() {
            let functions = findings.coverage.functions(machine);
            report.coverage = functions.into_iter().map(Into::into).collect();
            report.executable = machine.program().into();
            report.symbols = digest_symbols(machine.program());
        }
        if let Some((failure, case)) = played.failure.zip(failed) {
            self.add_failure(&mut report, pair, &case, &failure);
        }
        report
    }

    /// Shrinking comes last, since a port may hang in it.
    fn add_failure(
        &self,
        report: &mut Report,
        pair: &mut Pair<'a, E>,
        case: &Case<E>,
        failure: &Failure,
    ) {
        let ((seed, file), at) = (case.seed_and_file(), failure.at);
        let mut site = Site {
            seed,
            file,
            frame: at.frame,
            index: at.index,
            event: case.scenario.event(at).map(shown).unwrap_or_default(),
            replay: String::new(),
            shrunk: None,
            notes: Vec::new(),
        };
        if case.source.is_none() {
            self.save_find(case, failure, &mut site);
        }
        let site = match &failure.cause {
            Cause::Fault(side, message) => {
                let (side, message) = (*side, message.clone());
                &mut report
                    .fault
                    .insert(SideFault {
                        site,
                        side,
                        message,
                    })
                    .site
            }
            Cause::Mismatch(mismatch) => {
                let divergence = report
                    .divergence
                    .insert(Divergence::new(site, &mismatch.fields));
                self.explain(pair, case, mismatch, divergence);
                // On a PS2 the same bits are numbers.
                let is_nan = |value: Option<Scalar>| value.is_some_and(|it| it.to_f64().is_nan());
                if (self.is_ieee || self.model == Model::Ieee)
                    && is_nan(divergence.original)
                    && is_nan(divergence.port)
                {
                    divergence.site.notes.push(TWO_NANS.into());
                }
                &mut divergence.site
            }
        };
        if let Err(error) = self.shrink(pair, case, failure, site) {
            let note = format!("the shrunk scenario was not saved: {error}");
            site.notes.push(note);
        }
    }

    fn shrink(
        &self,
        pair: &mut Pair<'a, E>,
        case: &Case<E>,
        failure: &Failure,
        site: &mut Site,
    ) -> Result {
        // A process that dies or hangs would use up the budget in a few attempts.
        let dies = matches!(
            (self.port, &failure.cause),
            (Maker::External(..), Cause::Fault(Side::Port, _))
        );
        let (Some(budget), Some(generator), false) = (self.options.shrink, self.generator, dies)
        else {
            return Ok(());
        };
        let wary = self.port.wary().make(self.model, self.options)?;
        let usual = std::mem::replace(&mut pair.port, wary);
        let smallest = Shrinker::shrink(pair, generator, case, failure, budget);
        if std::mem::replace(&mut pair.port, usual).has_hung() {
            let note = "shrinking stopped at a scenario from which the port did not return";
            site.notes.push(note.into());
        }
        let Some(smallest) = smallest else {
            return Ok(());
        };
        let (frames, events) = (smallest.scenario.frames(), smallest.scenario.events());
        let shrunk = site.shrunk.insert(Shrunk {
            frames: frames.len(),
            events: events.len(),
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
        shrunk.file = Some(self.save(&smallest.scenario, &shrunk.outcome)?);
        Ok(())
    }

    /// A scenario that a search found has no seed to be replayed by.
    fn save_find(&self, case: &Case<E>, failure: &Failure, site: &mut Site) {
        let frames = case.scenario.frames().take(failure.at.frame + 1);
        match self.save(&frames.map(<[E]>::to_vec).collect(), "found by search") {
            Ok(file) => site.file = Some(file),
            Err(error) => site
                .notes
                .push(format!("the scenario was not saved: {error}")),
        }
        site.notes
            .push("search found this scenario; the seeded ones were equal".into());
    }

    fn save(&self, scenario: &Scenario<E>, note: &str) -> Result<PathBuf> {
        let frames = (scenario.frames())
            .map(|events| events.iter().map(readable).collect())
            .collect::<Result<Vec<_>>>()?;
        let (folder, name) = (&self.options.save_in, self.rules.name());
        ScenarioFile::save(folder, name, self.model, note, &frames)
    }
}

/// The same in whichever order the symbols were read.
fn digest_symbols(program: &Program) -> String {
    let digest = program.symbols().fold(0_u64, |sum, symbol| {
        let mut hasher = FxHasher::default();
        (&symbol.name, symbol.address, symbol.size).hash(&mut hasher);
        sum.wrapping_add(hasher.finish())
    });
    format!("{digest:016x}")
}
