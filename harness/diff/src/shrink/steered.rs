//! Shrinks by steering the generator, so that every attempt is a scenario that it can draw.

use std::ops::Range;

use super::{Shrinker, simpler};
use crate::scenario::Tape;
use crate::scenario::knob::{Knob, Scale};
use crate::scenario::number::Number;
use crate::{Event, Scenario};

/// How many evenly spaced steps are tried of a choice that picks among unlike things.
const ALTERNATIVES: u64 = 16;

/// Orders scenarios from simple to complex: by frames, events and numbers, then by the digits of
/// those numbers, and last by their size.
type Weight = ([usize; 4], f64);

impl<E: Event> Shrinker<'_, '_, E> {
    /// One pass of every reduction.
    pub(super) fn steer(&mut self) {
        self.drop_runs(
            |it| it.tape.len(),
            |it, run| {
                let tape = [&it.tape[..run.start], &it.tape[run.end..]].concat();
                it.draw(tape).is_some_and(|drawn| it.play_drawn(drawn))
            },
        );
        self.for_each_knob(Self::add_to_next);
        self.for_each_knob(|it, knob| it.shorten(knob) || it.simplify(knob));
    }

    /// Stays at a choice for as long as `reduce` succeeds.
    fn for_each_knob(&mut self, reduce: impl Fn(&mut Self, Knob) -> bool) {
        let (mut frame, mut index) = (0, 0);
        while frame < self.tape.len() && self.in_time() {
            if index >= self.tape[frame].len() {
                (frame, index) = (frame + 1, 0);
                continue;
            }
            let knob = Knob::learn(&self.tape, (frame, index), |tape| {
                Some(Number::all_in(self.draw(tape)?.0.frames().last()?))
            });
            index += usize::from(!reduce(self, knob));
        }
    }

    /// Drops a frame and adds its number to those of the frames that follow, as far as each has
    /// room. So many steps of time become a few long ones.
    fn add_to_next(&mut self, mut knob: Knob) -> bool {
        let mut tape = self.tape.clone();
        let (own, zero) = (tape.remove(knob.frame), i128::from(knob.simplest()));
        let mut carry = i128::from(knob.get(&self.tape)) - zero;
        if carry == 0 || knob.scale == Scale::Unknown {
            return false;
        }
        while carry != 0
            && tape
                .get(knob.frame)
                .is_some_and(|next| next.len() == own.len())
        {
            let sum = i128::from(knob.get(&tape)) + carry;
            let step = sum.clamp(0, knob.last.into());
            knob.set(&mut tape[knob.frame], step as u64);
            (carry, knob.frame) = (sum - step, knob.frame + 1);
        }
        carry == 0 && self.attempt_tape(tape)
    }

    /// If the knob is the length of a list or a text, takes out one item. Turning it down would
    /// only ever take out the last.
    fn shorten(&mut self, knob: Knob) -> bool {
        let Some(step) = knob.get(&self.tape).checked_sub(1) else {
            return false;
        };
        let mut shorter = self.tape.clone();
        knob.set(&mut shorter[knob.frame], step);
        let choices = shorter[knob.frame].len();
        let made = (self.draw(shorter.clone())).map_or(choices, |it| it.1[knob.frame].len());
        let item = choices.saturating_sub(made);
        let without = |run: Range<usize>| {
            let mut tape = shorter.clone();
            tape[knob.frame].drain(run);
            tape
        };
        let mut starts = knob.index + 1..=made;
        item > 0 && starts.any(|start| self.attempt_tape(without(start..start + item)))
    }

    fn simplify(&mut self, knob: Knob) -> bool {
        let now = knob.get(&self.tape);
        let mut steps = vec![knob.simplest()];
        if knob.scale == Scale::Unknown {
            let stride = (knob.last / ALTERNATIVES).max(1);
            steps.extend((1..=ALTERNATIVES.min(knob.last)).map(|it| it * stride));
        }
        let numbers = simpler::numbers(knob.number_at(now));
        steps.extend(numbers.into_iter().filter_map(|it| knob.step_for(it)));
        steps.into_iter().filter(|&step| step != now).any(|step| {
            let mut tape = self.tape.clone();
            knob.set(&mut tape[knob.frame], step);
            self.attempt_tape(tape)
        })
    }

    fn draw(&self, mut tape: Tape) -> Option<(Scenario<E>, Tape)> {
        let draw = || Scenario::from_tape(self.generator, self.seed, &mut tape);
        Some((self.in_time().then(draw)??, tape))
    }

    /// Keeps what `tape` gives, if that is simpler and still fails.
    fn attempt_tape(&mut self, tape: Tape) -> bool {
        let Some(drawn) = self.draw(tape) else {
            return false;
        };
        // Frames that stay as they are need not be weighed.
        let is_changed = |frame: &usize| drawn.1.get(*frame) != self.tape.get(*frame);
        let from = (0..self.tape.len()).find(is_changed).unwrap_or(usize::MAX);
        let now = self.whole.frames().skip(from);
        weigh(drawn.0.frames().skip(from)) < weigh(now) && self.play_drawn(drawn)
    }

    pub(super) fn play_drawn(&mut self, (scenario, mut tape): (Scenario<E>, Tape)) -> bool {
        if self.generator.validate(&scenario).is_err() || !self.play(scenario.clone()) {
            return false;
        }
        tape.truncate(self.frames.len());
        self.whole = scenario
            .frames()
            .take(tape.len())
            .map(<[E]>::to_vec)
            .collect();
        self.tape = tape;
        true
    }
}

fn weigh<'e, E: Event>(frames: impl Iterator<Item = &'e [E]>) -> Weight {
    let (mut counts, mut size) = ([0; 4], 0.0);
    for events in frames {
        let numbers = Number::all_in(events);
        let own = [
            1,
            events.len(),
            numbers.len(),
            numbers.iter().map(digits).sum(),
        ];
        counts = std::array::from_fn(|at| counts[at] + own[at]);
        // Logarithms keep a huge seed from hiding a change in a small number beside it.
        size += numbers
            .iter()
            .map(|it| it.real().abs().ln_1p())
            .sum::<f64>();
    }
    (counts, size)
}

/// A range of floats has only so many values, so one that is all but round counts as round.
fn digits(number: &Number) -> usize {
    match *number {
        Number::Whole(number) => number.to_string().len(),
        Number::Real(number) => {
            let round: f64 = format!("{number:.4e}").parse().unwrap_or(number);
            round.to_string().len() + usize::from(round as f32 != number as f32)
        }
    }
}
