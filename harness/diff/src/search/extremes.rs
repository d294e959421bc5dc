//! Tries the values that uniform draws never meet. They need no comparison to lead the way.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::lab::{Lab, Step};
use super::tracer::Log;
use crate::scenario::knob::Knob;
use crate::scenario::{Choice, Tape};

/// How many choices of one frame are set.
const KNOBS: usize = 32;
/// How many frames are played as one scenario.
const BATCH: usize = 24;

/// Variations on the last frame of a tape, which are yet to be played.
#[derive(Default)]
pub(super) struct Extremes {
    before: Tape,
    frames: Tape,
    /// How many frames have been varied.
    pub rounds: u64,
}

impl Extremes {
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    /// Plans each extreme of each choice in the last frame, and mixes of them: `most` in all.
    pub fn plan(&mut self, lab: &mut Lab, mut tape: Tape, most: usize) {
        self.rounds += 1;
        let Some(frame) = tape.len().checked_sub(1) else {
            return;
        };
        let mut indices: Vec<_> = (0..tape[frame].len()).collect();
        indices.retain(|&index| tape[frame][index].most > 0);
        indices.shuffle(&mut lab.random);
        let knobs: Vec<_> = (indices.into_iter().take(KNOBS))
            .map(|index| lab.knob(&tape, (frame, index)))
            .map(|knob| (knob, knob.extremes(), knob.ends()))
            .collect();
        let usual = tape.remove(frame);
        let singles: Vec<_> = (knobs.iter())
            .flat_map(|(knob, extremes, _)| extremes.iter().map(move |&step| (knob, step)))
            .collect();
        let mixes = if knobs.len() > 1 {
            singles.len().min(most) / 2
        } else {
            0
        };
        for &(knob, step) in singles.sample(&mut lab.random, most) {
            let mut choices = usual.clone();
            knob.set(&mut choices, step);
            self.frames.push(choices);
        }
        for _ in 0..mixes {
            self.frames.push(mix(lab, &usual, &knobs));
        }
        self.frames.shuffle(&mut lab.random);
        self.before = tape;
    }

    /// Plays some of what is planned, and gives its tape.
    pub fn play(&mut self, lab: &mut Lab) -> Step<Tape> {
        let room = lab.frames.saturating_sub(self.before.len()).clamp(1, BATCH);
        let batch = self.frames.drain(self.frames.len().saturating_sub(room)..);
        let tape = self.before.iter().cloned().chain(batch).collect();
        Ok(lab.play(tape, Log::Nothing)?.tape)
    }
}

/// Several extremes at once, and choices that give one number.
fn mix(lab: &mut Lab, usual: &[Choice], knobs: &[(Knob, Vec<u64>, Vec<u64>)]) -> Vec<Choice> {
    let (mut choices, random) = (usual.to_vec(), &mut lab.random);
    let mut number = None;
    for (knob, extremes, ends) in knobs.sample(random, knobs.len()) {
        let step = match random.random_range(0..8) {
            0..3 => ends.choose(random).copied(),
            3 | 4 => extremes.choose(random).copied(),
            5 | 6 => number.and_then(|number| knob.step_for(number)),
            _ => Some(random.random_range(0..=knob.last)),
        };
        if let Some(step) = step.filter(|_| knobs.len() <= 4 || random.random()) {
            knob.set(&mut choices, step);
            number = Some(knob.number_at(step));
        }
    }
    choices
}
