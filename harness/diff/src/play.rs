//! Plays one scenario on both sides. Every command that compares goes through here.

use std::ops::ControlFlow::{self, Break, Continue};

use shakedown_machine::{Model, Program};

use crate::scenario::Position;
use crate::sides::{Emulated, Local, MakePort, Original, PortSide};
use crate::values::{Comparer, Mismatch};
use crate::{Error, Observations, Options, Replies, Result, Scenario, Side, Suite};

/// A suite, its port and the options: all that a command needs besides the original.
pub(crate) struct Player<'a, S: Suite> {
    pub suite: &'a S,
    pub options: &'a Options,
    make_port: &'a MakePort<S::Event>,
    /// The float model of a port in this process.
    pub model: Model,
    comparer: Comparer,
}

/// How far a scenario came.
#[derive(Debug, Default)]
pub(crate) struct Played {
    /// The frames in which something was compared.
    pub frames: u64,
    pub values: u64,
    pub failure: Option<Failure>,
    pub interrupted: bool,
}

#[derive(Debug)]
pub(crate) struct Failure {
    pub at: Position,
    pub cause: Cause,
}

#[derive(Debug)]
pub(crate) enum Cause {
    Mismatch(Mismatch),
    Fault(Side, String),
}

/// Looks on while a scenario is played.
pub(crate) trait Watcher<O, E> {
    /// Whether to play on after a mismatch.
    const PLAYS_ON: bool = false;

    fn before(&mut self, _original: &mut O, _at: Position) {}

    /// Called even if a side faulted, with nothing for that side.
    fn after(&mut self, _original: &O, _at: Position, _event: &E, _seen: [&Observations; 2]) {}
}

impl<O, E> Watcher<O, E> for () {}

impl<'a, S: Suite> Player<'a, S> {
    pub fn new(
        suite: &'a S,
        make_port: &'a MakePort<S::Event>,
        options: &'a Options,
        model: Model,
    ) -> Self {
        Self {
            suite,
            options,
            make_port,
            model,
            comparer: Comparer::default(),
        }
    }

    /// Another player, for another thread or another float model.
    pub fn with_model(&self, model: Model) -> Self {
        Self::new(self.suite, self.make_port, self.options, model)
    }

    /// The original in a new machine with this player's float model.
    pub fn emulate(&self, program: &Program) -> Result<Emulated<'a, S>> {
        Emulated::new(self.suite, program, self.model, &self.options.cancel)
    }

    /// The observations that cannot be compared with this port.
    pub fn omitted(&self) -> &'a [&'a str] {
        if self.options.port_cmd.is_some() {
            self.suite.protocol().omits()
        } else {
            &[]
        }
    }

    /// Plays `scenario` from the start state, and compares after every event.
    pub fn play<O: Original<S::Event>, W: Watcher<O, S::Event>>(
        &mut self,
        original: &mut O,
        scenario: &Scenario<S::Event>,
        watcher: &mut W,
    ) -> Result<Played> {
        original.restart();
        let mut port = self.start_port(scenario)?;
        let (mut played, mut at) = (Played::default(), Position::default());
        let (mut out, nothing) = (Observations::default(), Observations::default());
        let (omitted, mut next_uncounted) = (self.omitted(), 0);

        for (frame, events) in scenario.frames().enumerate() {
            if self.options.cancel.is_raised() {
                played.interrupted = true;
                return Ok(played);
            }
            for (index, event) in events.iter().enumerate() {
                at = Position { frame, index };
                watcher.before(original, at);
                if let Err(error) = original.apply(event) {
                    watcher.after(original, at, event, [&nothing, &nothing]);
                    return played.stopped(at, Side::Original, error);
                }
                let reduced = (!omitted.is_empty()).then(|| original.observed().without(omitted));
                let expected = reduced.as_ref().unwrap_or(original.observed());
                if let Err(error) = port.apply(event, expected, &mut out) {
                    watcher.after(original, at, event, [expected, &nothing]);
                    return played.stopped(at, Side::Port, error);
                }
                watcher.after(original, at, event, [expected, &out]);

                if !expected.bits().is_empty() {
                    played.values += expected.bits().len() as u64;
                    played.frames += u64::from(frame >= next_uncounted);
                    next_uncounted = frame + 1;
                }
                if self
                    .judge(&mut played, at, event, [expected, &out])?
                    .is_break()
                    && !W::PLAYS_ON
                {
                    return Ok(played);
                }
            }
        }
        match port.finish() {
            Ok(()) => Ok(played),
            Err(error) => played.stopped(at, Side::Port, error),
        }
    }

    /// Compares one event's observations, and notes the scenario's first mismatch.
    #[inline]
    fn judge(
        &mut self,
        played: &mut Played,
        at: Position,
        event: &S::Event,
        [original, port]: [&Observations; 2],
    ) -> Result<ControlFlow<()>> {
        if played.failure.is_some() {
            return Ok(Break(()));
        }
        if let Some(mismatch) = self.comparer.compare(original, port) {
            played.failure = Some(Failure {
                at,
                cause: Cause::Mismatch(mismatch),
            });
            return Ok(Break(()));
        }
        if original.entries().is_empty() && !self.suite.is_silent(event) {
            return Err(Error::invalid(format!(
                "neither side observes anything after {}, so it cannot be compared: add a value, \
                 or declare the event silent",
                serde_json::to_string(event)?
            )));
        }
        Ok(Continue(()))
    }

    fn start_port(&self, scenario: &Scenario<S::Event>) -> Result<PortSide<'a, S::Event>> {
        let Some(command) = &self.options.port_cmd else {
            return Ok(PortSide::Local(Local::new(self.make_port, self.model)));
        };
        let protocol = self.suite.protocol();
        let replies = Replies::start(command, protocol.requests(scenario)?, self.options)?;
        Ok(PortSide::External(Box::new(replies), protocol))
    }
}

impl Played {
    /// Whether the scenario was played to its end and found equal.
    pub fn passed(&self) -> bool {
        self.failure.is_none() && !self.interrupted
    }

    /// Ends the scenario on an error from `side`. An earlier mismatch stands.
    fn stopped(mut self, at: Position, side: Side, error: Error) -> Result<Self> {
        match error {
            Error::Interrupted => self.interrupted = true,
            // An unknown symbol is wrong input, whenever it is looked up.
            Error::Machine(shakedown_machine::Error::Program(_)) => return Err(error),
            _ => {
                let cause = Cause::Fault(side, error.to_string());
                self.failure.get_or_insert(Failure { at, cause });
            }
        }
        Ok(self)
    }
}
