//! The source of randomness that generators draw from, and the tape that steers it.

use std::convert::Infallible;

use rand::{Rng, SeedableRng, TryRng};
use rand_chacha::ChaCha8Rng;

/// What scenarios are drawn from. A seed gives the same stream on every host.
///
/// Search and shrinking steer it: they decide what it gives, and the generator makes events of
/// that. So a generator should take all of its randomness from here.
#[derive(Clone, Debug)]
pub struct Random {
    stream: ChaCha8Rng,
    steering: Option<Steering>,
}

/// One thing that a generator drew: a number from 0 to `most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Choice {
    pub value: u64,
    pub most: u64,
}

/// The choices of each frame. They are kept by frame, so that a frame which draws more or less
/// than it did leaves the later ones as they were.
pub(crate) type Tape = Vec<Vec<Choice>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Steering {
    /// This frame's choices: those that were made, and then those that are planned.
    choices: Vec<Choice>,
    made: usize,
    is_rejected: bool,
}

impl Random {
    /// Whether its choices are being kept or steered. If not, [`choose`](Self::choose) does nothing.
    pub fn is_steered(&self) -> bool {
        self.steering.is_some()
    }

    /// For a generator with a stream of its own, as Python's have: a seed for that stream.
    pub fn seed_for_another(&mut self) -> u64 {
        self.stream.next_u64()
    }

    /// Lets a number from 0 to `most` be steered. Gives `drawn`, or the number to use in its place.
    #[inline]
    pub fn choose(&mut self, drawn: u64, most: u64) -> u64 {
        match &mut self.steering {
            Some(steering) => steering.choose(drawn, most),
            None => drawn,
        }
    }

    /// Says that the generator can make nothing of steered choices. The scenario is dropped.
    pub fn reject(&mut self) {
        if let Some(steering) = &mut self.steering {
            steering.is_rejected = true;
        }
    }

    /// Goes on with the stream of `seed`. What steers it stays.
    pub fn reseed(&mut self, seed: u64) {
        self.stream = ChaCha8Rng::seed_from_u64(seed);
    }

    /// Lets the stream through as it is, until the steering is resumed.
    pub(crate) fn pause_steering(&mut self) -> Option<Steering> {
        self.steering.take()
    }

    pub(crate) fn resume_steering(&mut self, steering: Option<Steering>) {
        self.steering = steering;
    }

    /// Runs `draw` on the planned `choices`, and leaves in them those that it made. Past the end
    /// of the plan it gets the stream's own. Says whether the generator accepted them.
    pub(super) fn follow(
        &mut self,
        choices: &mut Vec<Choice>,
        draw: impl FnOnce(&mut Self),
    ) -> bool {
        self.steering = Some(Steering {
            choices: std::mem::take(choices),
            ..Steering::default()
        });
        draw(self);
        let steering = self.steering.take().unwrap_or_default();
        *choices = steering.choices;
        choices.truncate(steering.made);
        !steering.is_rejected
    }
}

impl Steering {
    fn choose(&mut self, drawn: u64, most: u64) -> u64 {
        let at = self.made;
        self.made += 1;
        let Some(planned) = self.choices.get_mut(at) else {
            self.choices.push(Choice { value: drawn, most });
            return drawn;
        };
        if planned.most != most {
            // An index keeps its place in a count that has changed, and the last stays the last.
            let scaled = u128::from(planned.value) * u128::from(most);
            let whole = u128::from(planned.most.max(1));
            let value = ((scaled + whole / 2) / whole) as u64;
            *planned = Choice { value, most };
        }
        planned.value
    }
}

impl TryRng for Random {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        let drawn = self.stream.next_u32();
        Ok(self.choose(drawn.into(), u32::MAX.into()) as u32)
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        let drawn = self.stream.next_u64();
        Ok(self.choose(drawn, u64::MAX))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.stream.fill_bytes(bytes);
        for byte in bytes {
            *byte = self.choose((*byte).into(), u8::MAX.into()) as u8;
        }
        Ok(())
    }
}

impl SeedableRng for Random {
    type Seed = <ChaCha8Rng as SeedableRng>::Seed;

    fn from_seed(seed: Self::Seed) -> Self {
        Self {
            stream: ChaCha8Rng::from_seed(seed),
            steering: None,
        }
    }
}
