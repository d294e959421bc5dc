//! Where a search's tapes become scenarios and are played. Nothing else in it knows of events.

use shakedown_machine::Machine;

use super::tracer::Tracer;
use crate::play::{Case, Pair, Tally, Watcher};
use crate::scenario::number::Number;
use crate::scenario::{Generator, Position, Tape};
use crate::side::{Player, sharing_processes};
use crate::{Event, Reason, Result, Scenario};

/// Each method draws `tape`, with the choices that it lacks from `seed`.
pub(super) trait Stage {
    fn machine(&mut self) -> &mut Machine;

    /// The numbers in its last frame.
    fn numbers(&self, seed: u64, tape: &mut Tape) -> Option<Vec<Number>>;

    fn play(&mut self, seed: u64, tape: &mut Tape) -> Result<Outcome>;

    /// Adds it to the finds, if the suite takes it.
    fn keep(&mut self, seed: u64, tape: Tape);
}

pub(super) enum Outcome {
    /// The generator failed on it, or the suite does not take it.
    Refused,
    Equal {
        events: u64,
        instructions: u64,
        values: u64,
    },
    /// It failed, or was interrupted.
    Stopped,
}

/// Two sides, and what has been played on them.
pub(super) struct Sides<'s, 'a, E> {
    pub pair: &'s mut Pair<'a, E>,
    pub generator: &'s dyn Generator<E>,
    /// The number of frames that a seed's scenario has.
    pub frames: usize,
    pub tally: Tally<E>,
    pub finds: Vec<Case<E>>,
    /// Whether a port in C may keep its process. That ends once something is seen to linger there.
    pub shares_processes: bool,
}

impl<E: Event> Stage for Sides<'_, '_, E> {
    fn machine(&mut self) -> &mut Machine {
        self.pair.machine().expect("the original is emulated")
    }

    fn numbers(&self, seed: u64, tape: &mut Tape) -> Option<Vec<Number>> {
        let scenario = Scenario::from_tape(self.generator, seed, tape)?;
        Some(Number::all_in(scenario.frames().last()?))
    }

    fn play(&mut self, seed: u64, tape: &mut Tape) -> Result<Outcome> {
        let Some(scenario) = Scenario::from_tape(self.generator, seed, tape) else {
            return Ok(Outcome::Refused);
        };
        let (events, mut meter) = (scenario.events().len() as u64, Meter::default());
        let mut play = || self.pair.play(&scenario, &mut meter);
        let (played, was_shared) = match self.shares_processes {
            true => sharing_processes(&mut play),
            false => (play(), false),
        };
        let mut played = played?;
        if was_shared && played.failure.is_some() {
            played = play()?;
            self.shares_processes = played.failure.is_some();
        }
        let mut account = self.pair.original.take_account(&scenario);
        if played.failure.is_some() {
            // Asking costs a suite in Python as much as playing, so only a failure is checked.
            if self.generator.validate(&scenario).is_err() {
                return Ok(Outcome::Refused);
            }
            self.tally.failed = Some(Case {
                tape: Some(tape.clone()),
                ..Case::searched(scenario)
            });
        }
        // An effect counts as unobserved only if it stays so in a scenario as long as a seed's.
        if !std::mem::take(&mut account.reasons).is_empty() && self.finds.len() < Reason::MOST {
            let mut longer = tape.clone();
            longer.resize(self.frames, Vec::new());
            self.keep(seed, longer);
        }
        self.tally.findings.account.add(account);
        self.tally.searched.scenarios += 1;
        self.tally.searched.frames += played.frames;
        (self.tally.played.failure, self.tally.played.interrupted) =
            (played.failure, played.interrupted);
        Ok(match self.tally.played.passed() {
            true => Outcome::Equal {
                events,
                instructions: meter.instructions,
                values: played.values,
            },
            false => Outcome::Stopped,
        })
    }

    fn keep(&mut self, seed: u64, mut tape: Tape) {
        let scenario = Scenario::from_tape(self.generator, seed, &mut tape);
        let valid = scenario.filter(|it| self.generator.validate(it).is_ok());
        self.finds.extend(valid.map(|scenario| Case {
            is_cut: tape.len() < self.frames,
            tape: Some(tape),
            ..Case::searched(scenario)
        }));
    }
}

/// Tells the tracer where each event begins and ends, and counts the guest's instructions.
#[derive(Default)]
struct Meter {
    instructions: u64,
    sampled: Vec<u32>,
}

impl<E> Watcher<E> for Meter {
    fn before(&mut self, original: &mut dyn Player<E>, at: Position) {
        if let Some(tracer) = original
            .machine()
            .and_then(|it| it.tracing().observer_mut::<Tracer>())
        {
            tracer.begin_event(at.frame, at.index == 0);
        }
    }

    fn inspect(&mut self, original: &mut dyn Player<E>, _: Position) {
        self.sampled.extend(original.observed().sampled_addresses());
        if let Some(machine) = original.machine() {
            self.instructions = machine.inspect().instructions_run();
            if let Some(tracer) = machine.tracing().observer_mut::<Tracer>() {
                tracer.is_on = false;
                tracer.reads.add_observed(self.sampled.drain(..));
            }
        }
    }
}
