//! Draws times, actions and their numbers.

use shakedown_diff::prelude::*;

use crate::cocos::{Action, Point};
use crate::pick;

/// How many actions may lie around an innermost one.
const MAX_DEPTH: u32 = 3;

/// The kind of time in a stretch of frames. Its steps and its durations are drawn to match.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tempo {
    /// The usual length of a frame.
    tick: f32,
    /// Whether all times are whole ticks. If a tick is a power of two, ties are then exact.
    regular: bool,
    /// Whether time often runs backwards.
    rewinds: bool,
}

impl Tempo {
    /// A random kind.
    pub fn draw(random: &mut Random) -> Self {
        // The last makes durations that lie on both sides of the engine's least divisor.
        let ticks = [
            1.0 / 60.0,
            1.0 / 60.0,
            1.0 / 30.0,
            1.0 / 64.0,
            1.0 / 64.0,
            f32::EPSILON / 16.0,
        ];
        Self {
            tick: pick(random, ticks),
            regular: random.random(),
            rewinds: random.random_ratio(2, 5),
        }
    }

    /// The length of a frame.
    pub fn dt(self, random: &mut Random) -> F32 {
        match random.random_range(0..1000) {
            // A NaN holds whatever is running at its end, for ever.
            0 => pick(random, [f32::NAN, f32::INFINITY, f32::NEG_INFINITY]).into(),
            1..20 => pick(random, [0.0, -0.0, f32::EPSILON, f32::EPSILON / 2.0]).into(),
            20..40 => self.time(random, 30),
            40..190 if self.rewinds => (-self.time(random, 20).get()).into(),
            190..340 if self.rewinds => self.time(random, 20),
            _ if self.regular => self.tick.into(),
            _ => (self.tick * random.random_range(0.2..2.0)).into(),
        }
    }

    /// An action, and about how many frames it lasts.
    pub fn action(self, random: &mut Random) -> (Action, usize) {
        if random.random_ratio(1, 8) {
            return (tree(random, MAX_DEPTH, &odd_duration), 0);
        }
        let longest = self.time(random, 64);
        let frames = (longest.get() / self.tick).ceil() as u32;
        let duration = |random: &mut Random| match random.random_range(0..20) {
            0 => odd_duration(random),
            1..10 => self.time(random, frames.div_ceil(2)),
            _ => longest,
        };
        (tree(random, MAX_DEPTH, &duration), frames as usize / 2)
    }

    /// A time of up to `ticks`.
    fn time(self, random: &mut Random, ticks: u32) -> F32 {
        let ticks = if self.regular {
            random.random_range(1..=ticks) as f32
        } else {
            random.random_range(0.1..ticks as f32)
        };
        (self.tick * ticks).into()
    }
}

/// A duration that ends an action at once, or seldom never.
fn odd_duration(random: &mut Random) -> F32 {
    let tiny = f32::EPSILON * random.random_range(0.0..2.0);
    let negative = random.random_range(-3.0..0.0);
    match random.random_range(0..40) {
        0 => pick(random, [f32::NAN, f32::INFINITY, f32::NEG_INFINITY]),
        1..20 => negative,
        _ => pick(random, [0.0, 0.0, -0.0, f32::EPSILON, tiny, tiny]),
    }
    .into()
}

fn tree(random: &mut Random, depth: u32, duration: &impl Fn(&mut Random) -> F32) -> Action {
    let child = |random: &mut Random| Box::new(tree(random, depth - 1, duration));
    match random.random_range(0..10) {
        0..4 if depth > 0 => Action::Spawn {
            first: child(random),
            second: child(random),
        },
        4 if depth > 0 => {
            let any = random.random_range(0.0..5.0);
            let rate = pick(random, [0.0, 0.5, 1.0, 2.0, 3.0, any, any, any]).into();
            Action::EaseInOut {
                rate,
                inner: child(random),
            }
        }
        _ => {
            let duration = duration(random);
            leaf(random, duration)
        }
    }
}

pub(super) fn leaf(random: &mut Random, duration: F32) -> Action {
    let [control_1, control_2, end] = std::array::from_fn(|_| point(random));
    // A shake hides all other movement while it lasts, so curves outnumber it.
    match random.random_range(0..12) {
        0..2 => Action::Shake {
            duration,
            strength_x: number(random, 40.0),
            strength_y: number(random, 40.0),
        },
        2..6 => Action::ParabolaTo {
            duration,
            start: control_1,
            end,
            height: number(random, 300.0),
            angle: number(random, 180.0),
        },
        6..8 => Action::RotateBy {
            duration,
            angle: number(random, 720.0),
        },
        8..10 => Action::BezierBy {
            duration,
            control_1,
            control_2,
            end,
        },
        _ => Action::BezierTo {
            duration,
            control_1,
            control_2,
            end,
        },
    }
}

pub(super) fn point(random: &mut Random) -> Point {
    [number(random, 480.0), number(random, 320.0)].into()
}

/// Mostly within `size` either way.
pub(super) fn number(random: &mut Random, size: f32) -> F32 {
    let any = random.random_range(-size..size);
    match random.random_range(0..40) {
        0..3 => 0.0_f32.copysign(any),
        3 => any * pick(random, [1e-42, 1e-6, 1e3]),
        4..14 => any.round(),
        _ => any,
    }
    .into()
}
