//! Scenarios, which are frames of events, and the randomness that they are drawn from.

mod event;
mod generator;
pub(crate) mod knob;
pub(crate) mod number;
mod random;
mod source;

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

pub use self::event::Event;
pub(crate) use self::event::{readable, shown, unknown_field};
pub(crate) use self::generator::{Draw, Generator};
pub use self::random::Random;
pub(crate) use self::random::{Choice, Tape};
pub use self::source::Source;
use crate::panic::catch;

/// The events of every frame, in order. Build one by collecting a list of events per frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Vec<E>>", into = "Vec<Vec<E>>")]
#[serde(bound(serialize = "E: Clone + Serialize"))]
pub struct Scenario<E> {
    events: Vec<E>,
    /// For each frame, the index after its last event. One flat list saves an allocation a frame.
    ends: Vec<usize>,
}

/// Where an event stands in a scenario. Both numbers count from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub frame: usize,
    pub index: usize,
}

impl<E> Scenario<E> {
    pub(crate) fn from_seed(generator: &dyn Generator<E>, seed: u64, frames: usize) -> Self {
        let (mut random, mut draw) = (Random::seed_from_u64(seed), generator.start());
        Self::from_frames(frames, |frame, events| draw(&mut random, frame, events))
    }

    /// What the generator makes of the choices on `tape`, unless it fails on them. Those that the
    /// tape lacks come from `seed`. Afterwards it holds just the choices that were made.
    pub(crate) fn from_tape(
        generator: &dyn Generator<E>,
        seed: u64,
        tape: &mut Tape,
    ) -> Option<Self> {
        let (mut random, mut is_taken) = (Random::seed_from_u64(seed), true);
        let drawn = catch(|| {
            let mut draw = generator.start();
            Ok(Self::from_frames(tape.len(), |frame, events| {
                is_taken =
                    is_taken && random.follow(&mut tape[frame], |it| draw(it, frame, events));
            }))
        });
        drawn.ok().filter(|_| is_taken)
    }

    fn from_frames(frames: usize, mut draw: impl FnMut(usize, &mut Vec<E>)) -> Self {
        let mut scenario = Self {
            events: Vec::new(),
            ends: Vec::with_capacity(frames),
        };
        let mut events = Vec::new();
        for frame in 0..frames {
            draw(frame, &mut events);
            scenario.events.append(&mut events);
            scenario.ends.push(scenario.events.len());
        }
        scenario
    }

    /// All events, frame after frame.
    pub fn events(&self) -> &[E] {
        &self.events
    }

    /// The events of each frame.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = &[E]> {
        (0..self.ends.len()).map(|frame| self.frame(frame))
    }

    fn frame(&self, frame: usize) -> &[E] {
        let start = frame.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.events[start..self.ends[frame]]
    }

    /// The frame of the event with this number.
    pub(crate) fn frame_of(&self, event: usize) -> usize {
        self.ends.partition_point(|&end| end <= event)
    }

    pub(crate) fn event(&self, at: Position) -> Option<&E> {
        (at.frame < self.ends.len()).then(|| self.frame(at.frame).get(at.index))?
    }

    /// The scenario as far as the event at `at`, that one included.
    pub(crate) fn up_to(&self, at: Position) -> Self
    where
        E: Clone,
    {
        let frames = self.frames().take(at.frame + 1).enumerate();
        frames
            .map(|(frame, events)| {
                let count = if frame == at.frame {
                    at.index + 1
                } else {
                    events.len()
                };
                events.iter().take(count).cloned()
            })
            .collect()
    }
}

impl<E, F: IntoIterator<Item = E>> FromIterator<F> for Scenario<E> {
    fn from_iter<I: IntoIterator<Item = F>>(frames: I) -> Self {
        let mut scenario = Self {
            events: Vec::new(),
            ends: Vec::new(),
        };
        for frame in frames {
            scenario.events.extend(frame);
            scenario.ends.push(scenario.events.len());
        }
        scenario
    }
}

impl<E> From<Vec<Vec<E>>> for Scenario<E> {
    fn from(frames: Vec<Vec<E>>) -> Self {
        frames.into_iter().collect()
    }
}

impl<E> From<Scenario<E>> for Vec<Vec<E>> {
    fn from(scenario: Scenario<E>) -> Self {
        let mut events = scenario.events.into_iter();
        let mut start = 0;
        let take = |end| {
            events
                .by_ref()
                .take(end - std::mem::replace(&mut start, end))
                .collect()
        };
        scenario.ends.into_iter().map(take).collect()
    }
}
