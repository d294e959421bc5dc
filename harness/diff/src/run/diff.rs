//! A suite joined to a port. Each command chooses two sides and a source of scenarios.

use std::io::{Read, Write};
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shakedown_machine::{Model, Program};

use super::comparison::Comparison;
use super::{Checker, ShowValues, check, record, replay, unrelated};
use crate::files::Regressions;
use crate::play::{Case, Tally};
use crate::side::{self, LocalPort, Maker, Original};
use crate::{
    Error, Executable, Harness, Interrupt, Options, Plan, Port, Reason, Recording, Report, Result,
    ScenarioFile, Side, Source, Suite, View,
};

/// A suite and the port to compare with it. Its commands are those of [`Harness`].
pub struct Diff<S: Suite> {
    suite: S,
    port: LocalPort<S::Event>,
}

/// What became of the regression files.
#[derive(Default)]
struct Replayed {
    equal: u64,
    reasons: Vec<Reason>,
    /// The report of the first file that failed, or was interrupted.
    stopped: Option<Report>,
}

impl<S: Suite> Diff<S> {
    /// `port` makes the port in its start state, for a float model that it may ignore.
    #[track_caller]
    pub fn new<P: Port<S::Event> + 'static>(
        suite: S,
        port: impl Fn(Model) -> P + Send + Sync + 'static,
    ) -> Self {
        let (name, place) = (std::any::type_name::<P>(), Location::caller());
        let identity = match name.contains("<dyn ") {
            true => format!("the port in {}", place.file()),
            false => format!("{name} at {place}"),
        };
        let port = LocalPort {
            make: Arc::new(move |model| Box::new(port(model))),
            identity,
            interrupt: None,
            works_ahead: false,
        };
        Self { suite, port }
    }

    /// For a port in an interpreter, whose Rust type says nothing. `identity` tells it from other
    /// ports, and `interrupt` is called on each thread that is going to run it.
    #[must_use]
    pub fn interpreted(
        mut self,
        identity: String,
        interrupt: impl Fn() -> Interrupt + Send + Sync + 'static,
    ) -> Self {
        self.port.identity = identity;
        self.port.interrupt = Some(Box::new(interrupt));
        self
    }

    /// For a port in C, whose process is given its calls before they are needed.
    #[doc(hidden)]
    #[must_use]
    pub fn working_ahead(mut self, works_ahead: bool) -> Self {
        self.port.works_ahead = works_ahead;
        self
    }

    /// The port and the executable, or else a recording. `file` is the float model of a file.
    fn comparison<'a>(
        &'a self,
        program: Option<&'a Program>,
        options: &'a Options,
        file: Option<Model>,
    ) -> Comparison<'a, S::Event> {
        let command = options.port_cmd.as_deref();
        Comparison {
            rules: &self.suite,
            generator: program.map(|_| &self.suite as _),
            original: program.map_or(Maker::Recorded, |it| Maker::Emulated(&self.suite, it)),
            port: command.map_or(Maker::Local(&self.port), |it| {
                Maker::External(it, &self.suite)
            }),
            model: options.model(file),
            is_ieee: program.is_some_and(|it| Executable::from(it).ieee),
            options,
        }
    }

    fn program(&self, options: &Options) -> Result<Program> {
        options.validate()?;
        self.suite.load(options)
    }

    fn require_room(&self, Options { frames, .. }: &Options) -> Result {
        match self.suite.max_frames() {
            most if *frames > most => Err(Error::invalid(format!(
                "{frames} frames of `{}` would take too much memory, since its inputs are large: \
                 ask for at most {most} frames, and for more runs",
                self.suite.name()
            ))),
            _ => Ok(()),
        }
    }

    /// One scenario, and the float model of its file.
    fn case(&self, source: &Source, options: &Options) -> Result<(Case<S::Event>, Option<Model>)> {
        options.validate()?;
        Ok(match source {
            Source::Seed(seed) => {
                self.require_room(options)?;
                (Case::drawn(&self.suite, *seed, options.frames), None)
            }
            Source::File(path) => {
                let file = ScenarioFile::open(path)?;
                let case = Case::new(source.clone(), file.scenario(&self.suite)?);
                (case, Some(file.float))
            }
        })
    }

    /// Replays the regressions, if there is an executable, and then does the `rest`.
    fn after_regressions(
        &self,
        program: Option<&Program>,
        options: &Options,
        rest: impl FnOnce() -> Result<Report>,
    ) -> Result<Report> {
        let Regressions { own, mut others } = Regressions::find(self.name(), options)?;
        let replayed = match program {
            Some(program) => self.replay_all(&own, program, options)?,
            None => {
                others.extend((!own.is_empty()).then(|| (self.name().into(), own.len() as u64)));
                Replayed::default()
            }
        };
        let mut report = replayed.stopped.map_or_else(rest, Ok)?;
        (report.regressions, report.other_suites) = (replayed.equal, others);
        report.add_reasons(replayed.reasons);
        Ok(report)
    }

    fn replay_all(
        &self,
        files: &[PathBuf],
        program: &Program,
        options: &Options,
    ) -> Result<Replayed> {
        let mut replayed = Replayed::default();
        for path in files {
            let (case, model) = self.case(&Source::File(path.clone()), options)?;
            let comparison = self.comparison(Some(program), options, model);
            let mut pair = comparison.pair()?;
            let tally = Tally::play(&mut pair, case, &mut ())?;
            if !tally.played.passed() {
                replayed.stopped = Some(comparison.conclude(&mut pair, tally));
                break;
            } else if tally.played.values == 0 {
                let cause = "none of its events leaves anything to compare";
                return Err(Error::file(path, cause));
            }
            replayed.equal += 1;
            Reason::merge(&mut replayed.reasons, tally.findings.account.reasons);
        }
        Ok(replayed)
    }

    fn run_seeds(&self, program: &Program, options: &Options) -> Result<Report> {
        let comparison = self.comparison(Some(program), options, None);
        let (mut pair, numbers) = (comparison.pair()?, options.shard.range(options.runs));
        let tally = comparison.run(&mut pair, &self.suite)?;
        Ok(Report {
            seed: Some(options.seed.wrapping_add(numbers.start)),
            ..comparison.conclude(&mut pair, tally)
        })
    }
}

impl<S: Suite> Checker for Diff<S> {
    fn check(&self, path: &Path, options: &Options) -> Result<Report> {
        check::check(self.comparison(None, options, None), path)
    }

    fn watch(&self, report: &Report, options: &Options, show: &mut ShowValues) -> Result {
        match (&report.recording, report.source()) {
            (None, Some(source)) => {
                let ((case, model), program) =
                    (self.case(&source, options)?, self.program(options)?);
                replay::watch(
                    &self.comparison(Some(&program), options, model),
                    &case,
                    show,
                )
            }
            _ => check::watch(self.comparison(None, options, None), report, show),
        }
    }

    fn unrelated_calls(
        &self,
        report: &Report,
        options: &Options,
    ) -> Result<Vec<serde_json::Value>> {
        let (None, Some(source)) = (&report.recording, report.source()) else {
            return Ok(Vec::new());
        };
        let ((case, model), program) = (self.case(&source, options)?, self.program(options)?);
        unrelated::calls(
            &self.comparison(Some(&program), options, model),
            &case.scenario,
        )
    }
}

impl<S: Suite> Harness for Diff<S> {
    fn name(&self) -> &str {
        self.suite.name()
    }

    fn elf_variable(&self) -> &str {
        self.suite.elf_variable()
    }

    fn run(&self, options: &Options) -> Result<Report> {
        let program = self.program(options)?;
        self.require_room(options)?;
        let seeds = || self.run_seeds(&program, options);
        Ok(Report {
            plan: Some(Plan {
                seed: options.seed,
                runs: options.runs,
                frames: options.frames,
                search: options.search,
                shard: options.shard,
            }),
            ..self.after_regressions(Some(&program), options, seeds)?
        })
    }

    fn replay(&self, source: &Source, view: View, options: &Options) -> Result<Report> {
        let ((case, model), program) = (self.case(source, options)?, self.program(options)?);
        replay::replay(&self.comparison(Some(&program), options, model), case, view)
    }

    fn record(&self, path: &Path, options: &Options) -> Result<Recording> {
        let program = self.program(options)?;
        self.require_room(options)?;
        let comparison = self.comparison(Some(&program), options, None);
        record::record(&comparison, &self.suite, &program, path)
    }

    fn check_current(&self, path: &Path, options: &Options) -> Result<Report> {
        let program = check::require_current(&self.suite, &self.suite, path, options)?;
        self.after_regressions(program.as_ref(), options, || self.check(path, options))
    }

    fn probe(
        &self,
        side: Side,
        input: &mut dyn Read,
        output: &mut dyn Write,
        options: &Options,
    ) -> Result {
        let program = (side == Side::Original)
            .then(|| self.program(options))
            .transpose()?;
        let emulated = |program| Maker::Emulated(&self.suite, program);
        let maker = program.as_ref().map_or(Maker::Local(&self.port), emulated);
        let mut player = maker.make(options.model(None), options)?;
        side::serve(self.suite.protocol(), &mut *player, input, output)
    }
}
