//! Reduces a failing scenario to a minimal one that fails in the same way.

mod drawn;
mod signature;
mod simpler;
mod steered;

use std::time::{Duration, Instant};

use serde_json::Value;

use self::drawn::Drawn;
use self::signature::signature;
use crate::panic::catch;
use crate::play::{Case, Cause, Failure, Pair};
use crate::scenario::{Generator, Tape};
use crate::{Event, Scenario, Source};

/// A failing scenario, on its way to a smaller one.
pub(crate) struct Shrinker<'s, 'a, E: Event> {
    pair: &'s mut Pair<'a, E>,
    generator: &'s dyn Generator<E>,
    signature: String,
    /// What edited events keep to, unless the suite shrinks freely.
    drawn: Option<Drawn>,
    started: Instant,
    budget: Duration,
    frames: Vec<Vec<E>>,
    /// While steering: the choices, the seed of those that they lack, and the frames that they
    /// give, of which the last goes on past the failure.
    tape: Tape,
    seed: u64,
    whole: Scenario<E>,
    /// How many attempts have succeeded.
    successes: u64,
    /// The latest failure, once an attempt has failed like the first.
    last: Option<Cause>,
}

/// What shrinking arrived at.
pub(crate) struct Smallest<E> {
    pub scenario: Scenario<E>,
    pub cause: Cause,
    /// Whether every reduction was tried within the budget.
    pub minimal: bool,
}

impl<'s, 'a, E: Event> Shrinker<'s, 'a, E> {
    /// Returns `None` if the scenario does not fail again.
    pub fn shrink(
        pair: &'s mut Pair<'a, E>,
        generator: &'s dyn Generator<E>,
        case: &Case<E>,
        failure: &Failure,
        budget: Duration,
    ) -> Option<Smallest<E>> {
        let (signature, started) = (signature(&failure.cause), Instant::now());
        let mut shrinker = Self {
            drawn: None,
            pair,
            generator,
            signature,
            started,
            budget,
            frames: Vec::new(),
            tape: Tape::new(),
            seed: case.seed_and_file().0.unwrap_or_default(),
            whole: Vec::new().into(),
            successes: 0,
            last: None,
        };
        let is_steered = !generator.shrinks_freely() && shrinker.start_steering(case, failure);
        if !is_steered {
            if !shrinker.play(case.scenario.clone()) {
                return None;
            }
            shrinker.drawn =
                (!generator.shrinks_freely()).then(|| Drawn::sample(generator, &case.scenario));
        }
        let mut before = 0;
        while shrinker.successes > before && shrinker.in_time() {
            before = shrinker.successes;
            if is_steered {
                shrinker.steer();
            } else {
                shrinker.edit();
            }
        }
        shrinker.frames.retain(|events| !events.is_empty());
        let minimal = shrinker.in_time();
        Some(Smallest {
            scenario: shrinker.frames.into(),
            cause: shrinker.last?,
            minimal,
        })
    }

    /// Says whether the scenario comes from choices that can be steered, and fails again.
    fn start_steering(&mut self, case: &Case<E>, failure: &Failure) -> bool {
        let mut tape = match (&case.tape, &case.source) {
            (Some(tape), _) => tape.clone(),
            (_, Some(Source::Seed(_))) => vec![Vec::new(); failure.at.frame + 1],
            _ => return false,
        };
        let drawn = Scenario::from_tape(self.generator, self.seed, &mut tape);
        tape.iter().any(|choices| !choices.is_empty())
            && drawn.is_some_and(|drawn| self.play_drawn((drawn, tape)))
    }

    /// One pass of every reduction that edits events.
    fn edit(&mut self) {
        self.drop_frames();
        self.drop_events();
        self.merge_frames();
        self.merge_events();
        self.simplify_events();
    }

    fn in_time(&self) -> bool {
        self.started.elapsed() < self.budget && !self.pair.is_cancelled()
    }

    /// Tries an edit of the frames, and keeps it if the failure stays.
    fn attempt(&mut self, edit: impl FnOnce(&mut Vec<Vec<E>>)) -> bool {
        if !self.in_time() {
            return false;
        }
        let mut frames = self.frames.clone();
        edit(&mut frames);
        frames.retain(|events| !events.is_empty());
        let scenario = frames.into();
        self.generator.validate(&scenario).is_ok() && self.play(scenario)
    }

    fn play(&mut self, scenario: Scenario<E>) -> bool {
        // An edited event can be one that the suite's own code was never meant to see.
        let played = catch(|| self.pair.play(&scenario, &mut ()));
        if played.as_ref().is_ok_and(|played| played.interrupted) {
            self.budget = Duration::ZERO;
        }
        let failure = played.ok().and_then(|played| played.failure);
        let Some(failure) = failure.filter(|failure| signature(&failure.cause) == self.signature)
        else {
            return false;
        };
        let cut = scenario.up_to(failure.at);
        self.frames = if self.generator.validate(&cut).is_ok() {
            cut
        } else {
            scenario
        }
        .into();
        self.last = Some(failure.cause);
        self.successes += 1;
        true
    }

    fn drop_frames(&mut self) {
        self.drop_runs(
            |it| it.frames.len(),
            |it, run| it.attempt(|frames| drop(frames.drain(run))),
        );
    }

    fn drop_events(&mut self) {
        self.drop_runs(
            |it| it.frames.iter().map(Vec::len).sum(),
            |it, run| {
                let mut numbers = 0..;
                let mut keep = |_: &E| numbers.next().is_some_and(|n| !run.contains(&n));
                it.attempt(|frames| {
                    frames
                        .iter_mut()
                        .for_each(|events| events.retain(&mut keep))
                })
            },
        );
    }

    /// Removes ever shorter runs of whatever `count` counts.
    fn drop_runs(
        &mut self,
        count: impl Fn(&Self) -> usize,
        remove: impl Fn(&mut Self, std::ops::Range<usize>) -> bool,
    ) {
        let mut length = count(self).next_power_of_two();
        while length > 0 {
            let mut start = 0;
            while start < count(self) && self.in_time() {
                let end = count(self).min(start + length);
                if !remove(self, start..end) {
                    start = end;
                }
            }
            length /= 2;
        }
    }

    /// Joins neighbouring frames that have no kind of event in common. Joining any two would
    /// always succeed, and would hide how many frames the failure takes.
    fn merge_frames(&mut self) {
        let mut frame = 1;
        while frame < self.frames.len() && self.in_time() {
            let kinds = |frame: usize| self.frames[frame].iter().map(kind).collect::<Vec<_>>();
            let earlier = kinds(frame - 1);
            let distinct = kinds(frame).iter().all(|kind| !earlier.contains(kind));
            let join = |frames: &mut Vec<Vec<_>>| {
                let later = frames.remove(frame);
                frames[frame - 1].extend(later);
            };
            if !(distinct && self.attempt(join)) {
                frame += 1;
            }
        }
    }

    /// Replaces two events in a row by their sum, as two steps of time by one longer step.
    fn merge_events(&mut self) {
        let mut number = 0;
        while let Some(((frame, index), (next_frame, next_index))) =
            self.locate(number).zip(self.locate(number + 1))
            && self.in_time()
        {
            let first = json(&self.frames[frame][index]);
            let second = json(&self.frames[next_frame][next_index]);
            let sums = simpler::sums(&first, &second);
            let merged = sums.into_iter().filter_map(event).any(|sum| {
                self.allows(&second, &sum)
                    && self.attempt(|frames| {
                        frames[next_frame][next_index] = sum;
                        frames[frame].remove(index);
                    })
            });
            number += usize::from(!merged);
        }
    }

    fn simplify_events(&mut self) {
        let mut number = 0;
        while let Some((frame, index)) = self.locate(number)
            && self.in_time()
        {
            let current = json(&self.frames[frame][index]);
            let weight = simpler::weight(&current);
            let simplified = simpler::variants(&current)
                .filter_map(event)
                .filter(|event| simpler::weight(&json(event)) < weight)
                .any(|event| {
                    let allowed = self.allows(&current, &event);
                    allowed && self.attempt(|frames| frames[frame][index] = event)
                        || !self.in_time()
                });
            number += usize::from(!simplified);
        }
    }

    fn allows(&self, event: &Value, edited: &E) -> bool {
        let drawn = self.drawn.as_ref();
        drawn.is_none_or(|drawn| drawn.allows(event, &json(edited)))
    }

    /// The frame and index of the event with this number.
    fn locate(&self, number: usize) -> Option<(usize, usize)> {
        let frames = self.frames.iter().enumerate();
        frames
            .flat_map(|(frame, events)| (0..events.len()).map(move |index| (frame, index)))
            .nth(number)
    }
}

fn json<E: Event>(event: &E) -> Value {
    crate::scenario::readable(event).unwrap_or_default()
}

fn event<E: Event>(value: Value) -> Option<E> {
    serde_json::from_value(value).ok()
}

fn kind<E: Event>(event: &E) -> Vec<String> {
    simpler::kind(&json(event))
}
