//! Draws scenarios. A frame follows the game's tasks: the camera, the player, enemies, effects.

use std::array::from_fn;

use shakedown_diff::prelude::*;

use super::places::Area;
use super::{Effect, Event, Note, Range};
use crate::camera::draw::{Exact, around, flood, rounded, shake};
use crate::camera::{Shake, View};
use crate::pick;

const SHAKE_EVENT: u32 = shakedown_camera::Note::SHAKE;

/// What the game's criticals, shock waves and spells ask for.
const EFFECTS: [[i32; 4]; 7] = [
    [0, 2, 2, 0],
    [0, 2, 10, 0],
    [0, 1, 10, 0],
    [0, 2, 20, 0],
    [0, 2, 20, 2],
    [2, 2, 20, 2],
    [2, 2, 30, 2],
];

/// The patterns at which `atanf` changes its formula.
const ATAN_STEPS: [u32; 6] = [
    0x3100_0000,
    0x3ee0_0000,
    0x3f30_0000,
    0x3f98_0000,
    0x401c_0000,
    0x5080_0000,
];

pub(super) fn generator() -> impl FnMut(&mut Random, usize, &mut Vec<Event>) {
    let (mut area, mut player) = (Area::TOWN, None);
    move |random, frame, events| {
        if frame == 0 {
            events.push(Event::Seed(random.random()));
        }
        let new_map = frame == 0 || random.random_bool(0.02);
        if new_map {
            area = Area::draw(random);
            events.push(Event::Map(area.bounds()));
        }
        if random.random_bool(0.05) {
            events.push(Event::Camera(pick(random, [0, 1, 1, 1, 1, 1, 2, 3])));
        }
        events.push(Event::Absorb);

        if new_map || random.random_bool(0.3) {
            player = random.random_bool(0.9).then(|| area.player(random));
            events.push(Event::Player(player.map(rounded)));
        }
        let view = area.view(random, player.unwrap_or_default());
        events.push(Event::Set(view));

        battle(random, events);
        if let Some(player) = player {
            in_sight(random, area, player, view, events);
        }
        events.extend([Event::Range(range(random)), maths(random)]);
    }
}

/// Direct shakes, and other callers of `rand`.
fn battle(random: &mut Random, events: &mut Vec<Event>) {
    match random.random_range(0..500) {
        0 => events.extend(flood(random).map(Event::Shake)),
        1..20 => events.push(Event::Shake(any_shake(random))),
        20..50 => events.push(Event::Rand),
        _ => {}
    }
}

/// What needs a player: notes, effects and the conversions.
fn in_sight(random: &mut Random, area: Area, player: Exact, view: View, events: &mut Vec<Event>) {
    while random.random_bool(0.1) {
        let stray = SHAKE_EVENT ^ 1 << random.random_range(0..32);
        events.push(Event::Note(Note {
            enemy: area.point(random, view),
            event: pick(random, [SHAKE_EVENT, SHAKE_EVENT, SHAKE_EVENT, stray]),
            parameter: pick(random, [0, 0, 1, 1, 2, 2, 3, 16, u32::MAX]),
        }));
    }
    if random.random_bool(0.06) {
        let count = random.random_range(1..=4);
        let effects = (0..count).map(|_| Effect {
            position: area.point(random, view),
            shake: pick(random, EFFECTS).into(),
        });
        events.push(Event::Effects(effects.collect()));
    }
    if random.random_bool(0.3) {
        // One conversion wraps half a map from the player, the other half a map from zero.
        let origin = pick(random, [player, Exact::default()]);
        events.push(Event::Convert(rounded(area.by_the_seam(random, origin))));
    }
}

/// A usual shake, in which each argument may be replaced by one that overflows its field or table.
fn any_shake(random: &mut Random) -> Shake {
    let arguments = shake(random).arguments();
    let stray = |usual| match random.random_range(0..12) {
        0 => random.random_range(-9..=17),
        1 => random.random(),
        2 => usual + 0x1_0000,
        _ => usual,
    };
    arguments.map(stray).into()
}

fn range(random: &mut Random) -> Range {
    let area = Area::draw(random);
    let player = area.player(random);
    let view = area.view(random, player);
    Range {
        point: area.point(random, view),
        view,
        player: rounded(player),
        map: area.bounds(),
    }
}

/// A call of a library routine. Its callers show little of its result.
fn maths(random: &mut Random) -> Event {
    match random.random_range(0..8) {
        0..3 => Event::Sine(angle(random)),
        3 => Event::Turn {
            angles: from_fn(|_| angle(random)),
            point: rounded(around(random, 1000.0)),
        },
        _ => Event::Atan2f(sides(random).map(|size| F32(size ^ pick(random, [0, 1 << 31])))),
    }
}

/// Often at or beside a multiple of 45 degrees, where the sine changes its formula.
fn angle(random: &mut Random) -> i16 {
    let any: i16 = random.random();
    let by_an_eighth = (any & !0x1fff).wrapping_add(random.random_range(-1..=1));
    pick(random, [any, any, by_an_eighth])
}

/// The magnitudes of y and x for `atan2f`, as patterns.
fn sides(random: &mut Random) -> [u32; 2] {
    let one = 1_f32.to_bits();
    let usual = |random: &mut Random| random.random_range(one - (4 << 23)..one + (4 << 23));
    let [y, x] = [usual(random), usual(random)];
    let apart = random.random_range(58..64) << 23;
    match random.random_range(0..10) {
        0 => [
            pick(random, ATAN_STEPS) + random.random_range(0..3) - 1,
            one,
        ],
        1 => [pick(random, [0, 1, y]), pick(random, [0, 1, one, x])],
        // Past a ratio of 2^60 either way, it does not divide.
        2 => pick(random, [[y + apart, y], [x, x + apart]]),
        3 => [random.random(), random.random()],
        _ => [y, x],
    }
}
