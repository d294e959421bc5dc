//! A suite joined to a port, and the commands on them.

use std::io::{Read, Write};
use std::path::Path;

use shakedown_machine::{Model, Program};

use crate::play::Player;
use crate::replay::Timeline;
use crate::run::Tally;
use crate::sides::{Local, MakePort};
use crate::{
    Harness, Options, Plan, Port, Recording, Report, Result, Scenario, ScenarioFile, See, Side,
    Source, Status, Suite, View, external, record, run, watch,
};

/// A suite and the port to compare with it. Its commands are those of [`Harness`].
pub struct Diff<S: Suite> {
    pub(crate) suite: S,
    make_port: Box<MakePort<S::Event>>,
}

impl<S: Suite> Diff<S> {
    /// `port` makes the port in its start state, for a float model that it may ignore.
    pub fn new<P: Port<S::Event> + 'static>(
        suite: S,
        port: impl Fn(Model) -> P + Send + Sync + 'static,
    ) -> Self {
        Self {
            suite,
            make_port: Box::new(move |model| Box::new(port(model))),
        }
    }

    /// The options' float model comes before that of a file.
    pub(crate) fn player<'a>(
        &'a self,
        options: &'a Options,
        file: Option<Model>,
    ) -> Result<Player<'a, S>> {
        options.validate()?;
        let model = options.float.or(file).unwrap_or_default();
        Ok(Player::new(&self.suite, &*self.make_port, options, model))
    }

    /// A scenario, and a player with its float model.
    pub(crate) fn load<'a>(
        &'a self,
        source: &Source,
        options: &'a Options,
    ) -> Result<(Player<'a, S>, Scenario<S::Event>)> {
        Ok(match source {
            Source::Seed(seed) => {
                let player = self.player(options, None)?;
                (player, Scenario::draw(&self.suite, *seed, options.frames))
            }
            Source::File(path) => {
                let file = ScenarioFile::open(path)?;
                let player = self.player(options, Some(file.float))?;
                (player, file.scenario(&self.suite)?)
            }
        })
    }

    pub(crate) fn program(&self, options: &Options) -> Result<Program> {
        let program = match &options.elf {
            Some(path) => Program::open(path)?,
            None => self.suite.program()?,
        };
        self.suite.prepare(
            options
                .symbols
                .iter()
                .try_fold(program, Program::with_symbols)?,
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
        let mut player = self.player(options, None)?;
        let program = self.program(options)?;
        let regressions = self.regressions(&program, options)?;
        let report = match regressions.stopped {
            Some(report) => report,
            None => {
                let range = options.shard.range(options.runs);
                let first = options.seed.wrapping_add(range.start);
                let mut original = player.emulate(&program)?;
                let tally = run::run(&mut player, &mut original, range)?;
                let failing = || {
                    let seed = first.wrapping_add(tally.runs - 1);
                    let scenario = Scenario::draw(&self.suite, seed, options.frames);
                    (Source::Seed(seed), scenario)
                };
                Report {
                    seed: Some(first),
                    ..player.conclude(&mut original, &tally, failing)
                }
            }
        };
        Ok(Report {
            regressions: regressions.equal,
            other_suites: regressions.other_suites,
            plan: Some(Plan {
                seed: options.seed,
                runs: options.runs,
                frames: options.frames,
                shard: options.shard,
            }),
            ..report
        })
    }

    fn replay(&self, source: &Source, view: View, options: &Options) -> Result<Report> {
        let (mut player, scenario) = self.load(source, options)?;
        view.validate(scenario.frames().len())?;
        let mut original = player.emulate(&self.program(options)?)?;
        let mut timeline = Timeline::new(view);
        let tally = Tally::of(
            player.play(&mut original, &scenario, &mut timeline)?,
            &mut original,
        );
        let report = player.conclude(&mut original, &tally, || (source.clone(), scenario.clone()));
        timeline.trace(&mut original, &scenario, &options.cancel);
        let status = match report.status {
            // The trace may be cut short.
            Status::Equal if options.cancel.is_raised() => Status::Interrupted,
            status => status,
        };
        let (seed, file) = source.clone().split();
        Ok(Report {
            seed,
            file,
            status,
            timeline: timeline.frames,
            ..report
        })
    }

    fn watch(&self, report: &Report, options: &Options, see: &mut See) -> Result {
        watch::watch(self, report, options, see)
    }

    fn record(&self, path: &Path, options: &Options) -> Result<Recording> {
        record::record(self, path, options)
    }

    fn check(&self, path: &Path, options: &Options) -> Result<Report> {
        record::check(self, path, options)
    }

    fn probe(
        &self,
        side: Side,
        input: &mut dyn Read,
        output: &mut dyn Write,
        options: &Options,
    ) -> Result {
        let (player, protocol) = (self.player(options, None)?, self.suite.protocol());
        match side {
            Side::Port => external::serve(
                protocol,
                &mut Local::new(&*self.make_port, player.model),
                input,
                output,
            ),
            Side::Original => external::serve(
                protocol,
                &mut player.emulate(&self.program(options)?)?,
                input,
                output,
            ),
        }
    }
}
