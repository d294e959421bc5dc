//! Plays one scenario on both sides. Every command that compares goes through here.

mod audit;
mod calls;
mod case;
mod tally;

use shakedown_machine::Machine;

use self::calls::{Declared, with_calls};
pub(crate) use self::case::{Case, seeds};
pub(crate) use self::tally::Tally;
use crate::scenario::Position;
use crate::side::{Findings, Player};
use crate::suite::Rules;
use crate::values::{Comparer, Mismatch};
use crate::{Cancel, Error, Event, Observations, Result, Scenario, Side};

/// Both sides, ready to play on one thread.
pub(crate) struct Pair<'a, E> {
    pub original: Box<dyn Player<E> + 'a>,
    pub port: Box<dyn Player<E> + 'a>,
    rules: &'a dyn Rules<E>,
    cancel: &'a Cancel,
    comparer: Comparer,
}

/// How far a scenario came.
#[derive(Debug, Default)]
pub(crate) struct Played {
    /// The frames in which something was compared.
    pub frames: u64,
    pub values: u64,
    /// What the port did not give, if any event was not compared for that.
    pub declined: Option<&'static str>,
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
pub(crate) trait Watcher<E> {
    /// Whether to play on after a mismatch.
    const PLAYS_ON: bool = false;

    fn before(&mut self, _original: &mut dyn Player<E>, _at: Position) {}

    /// Called even if a side faulted, with nothing for that side.
    fn after(&mut self, _at: Position, _event: &E, _seen: [&Observations; 2]) {}

    /// Called after [`after`](Self::after), unless a side faulted.
    fn inspect(&mut self, _original: &mut dyn Player<E>, _at: Position) {}
}

impl<E> Watcher<E> for () {}

impl<'a, E: Event> Pair<'a, E> {
    pub fn new(
        original: Box<dyn Player<E> + 'a>,
        port: Box<dyn Player<E> + 'a>,
        rules: &'a dyn Rules<E>,
        cancel: &'a Cancel,
    ) -> Self {
        Self {
            original,
            port,
            rules,
            cancel,
            comparer: Comparer::default(),
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_raised()
    }

    /// The original's machine, if it is emulated.
    pub fn machine(&mut self) -> Option<&mut Machine> {
        self.original.machine()
    }

    /// As [`play`](Self::play). A recorded case brings its own original.
    pub fn play_case(&mut self, case: &Case<E>, watcher: &mut impl Watcher<E>) -> Result<Played> {
        if let Some(recorded) = &case.recorded {
            self.original = Box::new(recorded.clone());
        }
        self.play(&case.scenario, watcher)
    }

    /// The same, with all that the original found out.
    pub fn play_in_full(
        &mut self,
        case: &Case<E>,
        watcher: &mut impl Watcher<E>,
    ) -> Result<(Played, Findings)> {
        audit::start(self.machine(), case);
        let played = self.play_case(case, watcher)?;
        audit::stop(self.machine());
        let mut findings = self.original.take_findings(&case.scenario);
        findings.account.reasons.retain(|_| !case.is_cut);
        Ok((played, findings))
    }

    /// Plays `scenario` from the start state, and compares after every event.
    pub fn play(
        &mut self,
        scenario: &Scenario<E>,
        watcher: &mut impl Watcher<E>,
    ) -> Result<Played> {
        self.original.start(scenario)?;
        let played = match self.start_port(scenario)? {
            Ok(()) => self.play_events(scenario, watcher),
            Err(error) => Played::default().stopped(Position::default(), Side::Port, error),
        };
        self.original.stop();
        self.port.stop();
        played
    }

    /// The inner error is the port's own, on the original's opening.
    fn start_port(&mut self, scenario: &Scenario<E>) -> Result<Result> {
        let Some(opening) = self.original.opening() else {
            return self.port.start(scenario).map(Ok);
        };
        let frames = [std::slice::from_ref(&opening)]
            .into_iter()
            .chain(scenario.frames());
        self.port
            .start(&frames.map(|events| events.iter().cloned()).collect())?;
        Ok(self.port.apply(&opening, &Observations::default()))
    }

    fn play_events<W: Watcher<E>>(
        &mut self,
        scenario: &Scenario<E>,
        watcher: &mut W,
    ) -> Result<Played> {
        let (mut played, mut at) = (Played::default(), Position::default());
        let (nothing, mut next_uncounted) = (Observations::default(), 0);
        let (omits, mut declared) = (!self.port.omits().is_empty(), Declared::default());
        let agrees = self.port.always_agrees();

        for (frame, events) in scenario.frames().enumerate() {
            for (index, event) in events.iter().enumerate() {
                at = Position { frame, index };
                if self.is_cancelled() {
                    return played.stopped(at, Side::Original, Error::Interrupted);
                }
                watcher.before(&mut *self.original, at);
                if let Err(error) = self.original.apply(event, &nothing) {
                    watcher.after(at, event, [&nothing, &nothing]);
                    return played.stopped(at, Side::Original, error);
                }
                let ours = self.original.observed();
                let reduced = omits.then(|| ours.without(self.port.omits()));
                let ours = reduced.as_ref().unwrap_or(ours);
                if let Err(error) = self.port.apply(event, ours) {
                    watcher.after(at, event, [ours, &nothing]);
                    return played.stopped(at, Side::Port, error);
                }
                if let Some(lacking) = self.port.declined() {
                    played.declined = Some(lacking);
                    watcher.after(at, event, [&nothing, &nothing]);
                    watcher.inspect(&mut *self.original, at);
                    continue;
                }
                let theirs = self.port.observed();
                let differing = declared.compare(&mut *self.original, theirs);
                let ours = reduced.as_ref().unwrap_or(self.original.observed());
                let theirs = if agrees { ours } else { theirs };
                let with_calls =
                    (!differing.is_empty()).then(|| with_calls([ours, theirs], differing));
                let [ours, theirs] = with_calls
                    .as_ref()
                    .map_or([ours, theirs], |it| it.each_ref());
                watcher.after(at, event, [ours, theirs]);

                if !ours.bits().is_empty() {
                    played.values += ours.bits().len() as u64;
                    played.frames += u64::from(frame >= next_uncounted);
                    next_uncounted = frame + 1;
                }
                if played.failure.is_none() {
                    if let Some(mismatch) = self.comparer.compare(ours, theirs) {
                        let cause = Cause::Mismatch(mismatch);
                        played.failure = Some(Failure { at, cause });
                    } else if ours.entries().is_empty() && !self.rules.is_silent(event) {
                        return Err(nothing_observed(event));
                    }
                }
                watcher.inspect(&mut *self.original, at);
                if played.failure.is_some() && !W::PLAYS_ON {
                    return Ok(played);
                }
            }
        }
        match (self.original.finish(), self.port.finish()) {
            (Err(error), _) => played.stopped(at, Side::Original, error),
            (_, Err(error)) => played.stopped(at, Side::Port, error),
            _ => Ok(played),
        }
    }
}

#[cold]
fn nothing_observed(event: &impl Event) -> Error {
    Error::invalid(format!(
        "neither side observes anything after {}, so it cannot be compared: add a value, or \
         declare the event silent",
        crate::scenario::shown(event)
    ))
}

impl Played {
    /// Whether the scenario was played to its end and nothing differed.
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
