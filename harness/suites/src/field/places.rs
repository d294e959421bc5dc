//! Draws maps, players, cameras and points, with weight on the edges where a verdict turns.

use std::array::from_fn;
use std::f64::consts::TAU;

use shakedown_diff::prelude::*;

use super::Bounds;
use crate::camera::draw::{Exact, around, look, nudge, rounded, sight, sign, sum, view};
use crate::camera::{Point, View};
use crate::pick;

const RANGE: f64 = 2000.0;
/// Half of the cone, in the game's angle units.
const CONE: f64 = 12288.0;
const RADIANS_PER_UNIT: f64 = TAU / 65536.0;

/// The map along x and y. Its numbers are whole, so that a point can lie exactly on an edge.
#[derive(Clone, Copy)]
pub(super) struct Area {
    middle: [f64; 2],
    half: [f64; 2],
}

impl Area {
    pub const TOWN: Self = Self {
        middle: [0.0; 2],
        half: [24000.0; 2],
    };

    /// A town, or a map that is off centre, not square, and perhaps smaller than the range.
    pub fn draw(random: &mut Random) -> Self {
        match pick(random, [0, 0, 1500, 30000, 30000]) {
            0 => Self::TOWN,
            most => Self {
                middle: from_fn(|_| random.random_range(-most..=most).into()),
                half: from_fn(|_| random.random_range(100..=most).into()),
            },
        }
    }

    pub fn bounds(self) -> Bounds {
        let corner = |side: f64| {
            from_fn(|axis| F32::from((self.middle[axis] + side * self.half[axis]) as f32))
        };
        Bounds {
            min: corner(-1.0),
            max: corner(1.0),
        }
    }

    /// Anywhere on the map, by an edge, or on the middle line where `P2WPos` changes sides.
    pub fn player(self, random: &mut Random) -> Exact {
        level(random, |random, axis| {
            let (middle, half) = (self.middle[axis], self.half[axis]);
            match random.random_range(0..5) {
                0 => nudge(random, middle),
                1 => middle + sign(random) * (half - f64::from(random.random_range(0..100))),
                2 => (middle + random.random_range(-half..half)).round(),
                _ => middle + random.random_range(-half..half),
            }
        })
    }

    /// A point at which a conversion wraps or just does not: half a map from `origin`, or so far
    /// off that one wrap does not bring it back.
    pub fn by_the_seam(self, random: &mut Random, origin: Exact) -> Exact {
        level(random, |random, axis| {
            let half = self.half[axis];
            match random.random_range(0..3) {
                0 => origin[axis] + random.random_range(-4.0..4.0) * half,
                _ => {
                    let edge = origin[axis] + sign(random) * half;
                    nudge(random, edge)
                }
            }
        })
    }

    /// Mostly a camera that follows the player, who may be across the seam.
    pub fn view(self, random: &mut Random, player: Exact) -> View {
        let near = sum(player, around(random, 1500.0));
        let eye = match random.random_range(0..10) {
            0 => return view(random),
            1 => self.by_the_seam(random, player),
            2 => self.copy(random, near),
            3..6 => near.map(f64::round),
            _ => near,
        };
        look(eye, sight(random))
    }

    /// A point for the range test of this camera.
    pub fn point(self, random: &mut Random, view: View) -> Point {
        let [eye, target] = [view.eye, view.target].map(|at| at.map(|part| part.get().into()));
        let [x, y, _]: Exact = from_fn(|axis| target[axis] - eye[axis]);
        let heading = libm::atan2(y, x);
        let turn = match random.random_range(0..4) {
            0 => random.random_range(-32768.0..32768.0),
            1 => sign(random) * CONE + random.random_range(-2.0..2.0),
            _ => random.random_range(-CONE..CONE),
        };
        let distance = match random.random_range(0..4) {
            0 => RANGE + random.random_range(-0.01..0.01),
            _ => random.random_range(0.0..1.2 * RANGE),
        };
        let (sine, cosine) = libm::sincos(heading + turn * RADIANS_PER_UNIT);
        let (rise, run) = libm::sincos(random.random_range(-1.0..1.0));
        let way = [cosine * run, sine * run, rise].map(|part| part * distance);
        rounded(match random.random_range(0..12) {
            0 => self.copy(random, sum(eye, way)),
            1 => sum(eye, from_fn(|_| random.random_range(-1..=1).into())),
            2 => {
                // Along the axis nearest the line of sight, the distance can be exact.
                let (axis, toward) = if x.abs() > y.abs() { (0, x) } else { (1, y) };
                let mut point = eye;
                point[axis] = nudge(random, eye[axis] + RANGE.copysign(toward));
                point
            }
            _ => sum(eye, way),
        })
    }

    /// The same place, on this map or one of the eight copies round it.
    fn copy(self, random: &mut Random, point: Exact) -> Exact {
        let [x, y] = self
            .half
            .map(|half| 2.0 * half * f64::from(random.random_range(-1..=1)));
        sum(point, [x, y, 0.0])
    }
}

/// A point with these x and y, at some height.
fn level(random: &mut Random, along: impl Fn(&mut Random, usize) -> f64) -> Exact {
    let [x, y] = from_fn(|axis| along(random, axis));
    [x, y, random.random_range(-100.0..600.0)]
}
