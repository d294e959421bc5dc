//! Draws scenarios: the mix that Toyz/piney_apples published, and what that mix never meets.
//!
//! Power, cycle and dirc stay within what has been compared with the retail code.

use std::array::from_fn;

use shakedown_diff::prelude::*;

use super::{Event, Point, Shake, View};
use crate::pick;

/// A point before it is rounded to floats.
pub(crate) type Exact = [f64; 3];

/// From this distance on, the target moves by the whole shake a second time.
const FAR: f64 = 280.0;

pub(super) fn generator() -> impl FnMut(&mut Random, usize, &mut Vec<Event>) {
    let mut first_shake = 0;
    move |random, frame, events| {
        if frame == 0 {
            events.push(Event::Seed(random.random()));
            // Absorbing before any shake divides by zero, and turns slot 0.
            first_shake = random.random_range(-20..20_i32).max(0) as usize;
        }
        if frame == first_shake || frame > first_shake && random.random_bool(0.08) {
            if random.random_bool(0.06) {
                events.extend(flood(random).map(Event::Shake));
            } else {
                let count = random.random_range(1..=3);
                events.extend((0..count).map(|_| Event::Shake(shake(random))));
            }
        }
        events.extend([Event::Absorb, Event::Set(view(random))]);
    }
}

pub(crate) fn shake(random: &mut Random) -> Shake {
    Shake {
        power: random.random_range(0..3),
        cycle: random.random_range(0..3),
        time: match random.random_range(0..20) {
            // 0 never expires, 1 expires at once, and a negative time holds a slot to no effect.
            0 | 1 => random.random_range(-1..=1),
            _ => random.random_range(0..=40),
        },
        dirc: random.random_range(0..4),
    }
}

/// More shakes than there are slots. With one power and falling times, none replaces another.
pub(crate) fn flood(random: &mut Random) -> impl Iterator<Item = Shake> {
    let (power, longest) = (random.random_range(0..3), random.random_range(10..=40));
    (0..10).map(move |shorter| Shake {
        power,
        time: longest - shorter,
        ..shake(random)
    })
}

pub(crate) fn view(random: &mut Random) -> View {
    // Large coordinates round away most of the shake, so half of the eyes are near the origin.
    let eye = match random.random_range(0..8) {
        0..4 => within(random, [0.0, 0.0, -100.0], [48000.0, 48000.0, 600.0]),
        4 => around(random, 300.0),
        5 => from_fn(|_| small(random)),
        _ => from_fn(|_| 0.0 * sign(random)),
    };
    look(eye, sight(random))
}

/// The way from an eye to its target.
pub(crate) fn sight(random: &mut Random) -> Exact {
    match random.random_range(0..20) {
        0..10 => within(random, [-1500.0, -1500.0, -400.0], [1500.0, 1500.0, 100.0]),
        10 | 11 => within(random, [-150.0, -150.0, -400.0], [150.0, 150.0, 100.0]),
        12 | 13 => from_fn(|_| small(random)),
        // Along an axis or a diagonal, straight up or down, or nowhere.
        14..17 => {
            let any = random.random_range(0.0..1500.0);
            let length = pick(random, [FAR, any]);
            let length = nudge(random, length);
            from_fn(|_| length * f64::from(random.random_range(0..2)) * sign(random))
        }
        _ => {
            let way = around(random, 1.0);
            let length = way.iter().map(|part| part * part).sum::<f64>().sqrt();
            let wanted = FAR + small(random);
            way.map(|part| part * wanted / length.max(f64::MIN_POSITIVE))
        }
    }
}

pub(crate) fn look(eye: Exact, sight: Exact) -> View {
    View {
        eye: rounded(eye),
        target: rounded(sum(eye, sight)),
    }
}

pub(crate) fn sum(a: Exact, b: Exact) -> Exact {
    from_fn(|axis| a[axis] + b[axis])
}

pub(crate) fn rounded(point: Exact) -> Point {
    point.map(|part| (part as f32).into())
}

/// A point in the cube that reaches so far from the origin.
pub(crate) fn around(random: &mut Random, reach: f64) -> Exact {
    within(random, [-reach; 3], [reach; 3])
}

fn within(random: &mut Random, low: Exact, high: Exact) -> Exact {
    from_fn(|axis| low[axis] + (high[axis] - low[axis]) * random.random::<f64>())
}

/// Of either sign and below 16, and as likely in one octave as in the next.
fn small(random: &mut Random) -> f64 {
    random.random_range(-16.0..16.0) / f64::from(1 << random.random_range(0..24))
}

pub(crate) fn sign(random: &mut Random) -> f64 {
    pick(random, [1.0, -1.0])
}

/// The float nearest to `value`, or one of that float's two neighbours.
pub(crate) fn nudge(random: &mut Random, value: f64) -> f64 {
    let float = value as f32;
    pick(random, [float.next_down(), float, float.next_up()]).into()
}
