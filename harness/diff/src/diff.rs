//! A suite joined to a port, and the commands on them.

use std::io::{Read, Write};
use std::path::Path;

use shakedown_machine::{Model, Program};

use crate::files::{Recorded, Recorder};
use crate::play::Player;
use crate::replay::Timeline;
use crate::run::Tally;
use crate::sides::{Local, MakePort};
use crate::{
    Error, Harness, Options, Plan, Port, Recording, Report, Result, Scenario, ScenarioFile, Shard,
    Side, Source, Suite, View, command, conclude, explain, external, run,
};

/// A suite and the port to compare with it. Its commands are those of [`Harness`].
pub struct Diff<S: Suite> {
    suite: S,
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
    fn player<'a>(&'a self, options: &'a Options, file: Option<Model>) -> Result<Player<'a, S>> {
        options.validate()?;
        let model = options.float.or(file).unwrap_or_default();
        Ok(Player::new(&self.suite, &*self.make_port, options, model))
    }

    fn program(&self, options: &Options) -> Result<Program> {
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

    /// Replays the suite's regression files. Returns how many were equal, and the report of the
    /// first that was not.
    fn regressions(&self, program: &Program, options: &Options) -> Result<(u64, Option<Report>)> {
        let files = options
            .regressions
            .as_deref()
            .map(ScenarioFile::open_all)
            .transpose()?;
        let mut equal = 0;
        for file in files
            .into_iter()
            .flatten()
            .filter(|file| file.suite == self.name())
        {
            let scenario = file.scenario(&self.suite)?;
            let mut player = self.player(options, Some(file.float))?;
            let mut original = player.emulate(program)?;
            let played = player.play(&mut original, &scenario, &mut ())?;
            if played.passed() && played.values == 0 {
                return Err(Error::file(
                    &file.path,
                    "none of its events leaves anything to compare",
                ));
            } else if !played.passed() {
                let tally = Tally::of(played, &mut original);
                let report = player.conclude(&mut original, &tally, || {
                    (Source::File(file.path), scenario)
                });
                return Ok((equal, Some(report)));
            }
            equal += 1;
        }
        Ok((equal, None))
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
        let Options {
            seed,
            runs,
            frames,
            shard,
            ..
        } = *options;
        let plan = Some(Plan {
            seed,
            runs,
            frames,
            shard,
        });
        let (regressions, failed) = self.regressions(&program, options)?;
        if let Some(report) = failed {
            return Ok(Report {
                regressions,
                plan,
                ..report
            });
        }
        let range = shard.range(runs);
        let first = seed.wrapping_add(range.start);
        let mut original = player.emulate(&program)?;
        let tally = run::run(&mut player, &mut original, range)?;
        let report = player.conclude(&mut original, &tally, || {
            let seed = first.wrapping_add(tally.runs - 1);
            (
                Source::Seed(seed),
                Scenario::draw(&self.suite, seed, frames),
            )
        });
        Ok(Report {
            seed: Some(first),
            regressions,
            plan,
            ..report
        })
    }

    fn replay(&self, source: &Source, view: View, options: &Options) -> Result<Report> {
        let (mut player, scenario, seed) = match *source {
            Source::Seed(seed) => (
                self.player(options, None)?,
                Scenario::draw(&self.suite, seed, options.frames),
                Some(seed),
            ),
            Source::File(ref path) => {
                let file = ScenarioFile::open(path)?;
                (
                    self.player(options, Some(file.float))?,
                    file.scenario(&self.suite)?,
                    None,
                )
            }
        };
        let last = scenario.frames().len() - 1;
        if let Some(frame) = view.frame.filter(|&frame| frame > last) {
            return Err(Error::invalid(format!(
                "there is no frame {frame}: the last is {last}"
            )));
        }
        let mut original = player.emulate(&self.program(options)?)?;
        let mut timeline = Timeline::new(view);
        let tally = Tally::of(
            player.play(&mut original, &scenario, &mut timeline)?,
            &mut original,
        );
        let report = player.conclude(&mut original, &tally, || (source.clone(), scenario.clone()));
        timeline.trace(&mut original, &scenario);
        Ok(Report {
            seed,
            timeline: timeline.frames,
            ..report
        })
    }

    fn record(&self, path: &Path, options: &Options) -> Result<Recording> {
        let player = self.player(options, None)?;
        let program = self.program(options)?;
        let mut original = player.emulate(&program)?;
        let Options {
            seed, runs, frames, ..
        } = *options;
        let (suite, executable) = (self.name().into(), (&program).into());
        let recording = Recording {
            suite,
            executable,
            float: player.model,
            seed,
            runs,
            frames,
        };
        let mut recorder = Recorder::create(path, &recording)?;
        let mut numbers = 0;
        for number in 0..runs {
            if options.cancel.is_raised() {
                return Err(Error::Interrupted);
            }
            let seed = seed.wrapping_add(number);
            let failed = |frame, error: Error| match error.exit_status() {
                3 => Error::Fault(format!(
                    "the original faulted at seed {seed}, frame {frame}: {error}"
                )),
                _ => error,
            };
            numbers += recorder.add(
                &mut original,
                Scenario::draw(&self.suite, seed, frames),
                failed,
            )?;
            options.tell_progress(number + 1, runs);
        }
        if numbers == 0 {
            return Err(Error::invalid(
                "the original observed nothing, so nothing was recorded",
            ));
        }
        recorder.finish()?;
        Ok(recording)
    }

    fn check(&self, path: &Path, options: &Options) -> Result<Report> {
        let (
            Recording {
                suite,
                executable,
                float,
                seed,
                runs,
                frames,
            },
            mut original,
        ) = Recorded::open(path)?;
        let mut player = self.player(options, Some(float))?;
        if suite != self.name() {
            return Err(Error::file(
                path,
                format!("it records the suite `{suite}`, not `{}`", self.name()),
            ));
        } else if player.model != float {
            return Err(Error::file(
                path,
                format!("it records {float} floats, not {}", player.model),
            ));
        }
        let (mut tally, mut scenario) = (Tally::default(), Scenario::from(Vec::new()));
        while tally.runs < runs && tally.played.passed() {
            scenario = original.next()?;
            tally.add(player.play(&mut original, &scenario, &mut ())?.into());
            options.tell_progress(tally.runs, runs);
        }
        let plan = Some(Plan {
            seed,
            runs,
            frames,
            shard: Shard::WHOLE,
        });
        let mut report = Report {
            seed: Some(seed),
            plan,
            ..player.report(executable, &tally)
        };
        if let Some(failure) = &tally.played.failure {
            let source = Source::Seed(seed.wrapping_add(tally.runs - 1));
            let site = conclude::site(source, &scenario, failure, command::check(options, path));
            conclude::add_failure(&mut report, site, failure);
        }
        if let Some(divergence) = report
            .divergence
            .as_mut()
            .filter(|_| options.port_cmd.is_none())
        {
            let mut other = player.with_model(float.other());
            divergence.vanishes =
                explain::float_hint(&mut other, &mut original, &scenario, Some(Side::Port));
        }
        Ok(report)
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
