//! Actions as plain data, and the numbers that they may hold.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use shakedown_diff::{F32, observe};

/// Keeps the arithmetic from overflowing. What follows an overflow is a NaN, whose bits are the
/// processor's choice and not the engine's.
const LARGEST: f32 = 1e9;

/// `CCPoint`. In JSON it is `[x, y]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[serde(from = "[F32; 2]", into = "[F32; 2]")]
#[repr(C)]
pub struct Point {
    /// To the right.
    pub x: F32,
    /// Upward.
    pub y: F32,
}

observe!(Point { x, y });

impl<T: Into<F32>> From<[T; 2]> for Point {
    fn from(coordinates: [T; 2]) -> Self {
        let [x, y] = coordinates.map(Into::into);
        Self { x, y }
    }
}

impl From<Point> for [F32; 2] {
    fn from(Point { x, y }: Point) -> Self {
        [x, y]
    }
}

/// An action, as the arguments of its factory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs, reason = "the fields are the factories' parameters")]
pub enum Action {
    /// `CCShake`.
    Shake {
        duration: F32,
        strength_x: F32,
        strength_y: F32,
    },
    /// `ParabolaTo`.
    ParabolaTo {
        duration: F32,
        start: Point,
        end: Point,
        height: F32,
        angle: F32,
    },
    /// `CCRotateBy`.
    RotateBy { duration: F32, angle: F32 },
    /// `CCBezierBy`.
    BezierBy {
        duration: F32,
        control_1: Point,
        control_2: Point,
        end: Point,
    },
    /// `CCBezierTo`.
    BezierTo {
        duration: F32,
        control_1: Point,
        control_2: Point,
        end: Point,
    },
    /// `CCEaseInOut`.
    EaseInOut { rate: F32, inner: Box<Action> },
    /// `CCSpawn`.
    Spawn {
        first: Box<Action>,
        second: Box<Action>,
    },
}

impl Action {
    pub(super) fn validate(&self) -> Result<(), String> {
        match *self {
            Self::Shake {
                strength_x,
                strength_y,
                ..
            } => check([("strength_x", strength_x), ("strength_y", strength_y)]),
            Self::ParabolaTo {
                start,
                end,
                height,
                angle,
                ..
            } => {
                check_points([("start", start), ("end", end)])?;
                check([("height", height), ("angle", angle)])
            }
            Self::RotateBy { angle, .. } => check([("angle", angle)]),
            Self::BezierBy {
                control_1,
                control_2,
                end,
                ..
            }
            | Self::BezierTo {
                control_1,
                control_2,
                end,
                ..
            } => check_points([
                ("control_1", control_1),
                ("control_2", control_2),
                ("end", end),
            ]),
            Self::EaseInOut { rate, ref inner } => {
                check_from(0.0, "rate", rate).and_then(|()| inner.validate())
            }
            Self::Spawn {
                ref first,
                ref second,
            } => first.validate().and_then(|()| second.validate()),
        }
    }
}

/// Checks where a node is put.
pub(super) fn check_place(position: Point, rotation: F32) -> Result<(), String> {
    check_points([("position", position)])?;
    check([("rotation", rotation)])
}

fn check_points<const N: usize>(points: [(&str, Point); N]) -> Result<(), String> {
    (points.into_iter()).try_for_each(|(name, Point { x, y })| check([(name, x), (name, y)]))
}

fn check<const N: usize>(numbers: [(&str, F32); N]) -> Result<(), String> {
    (numbers.into_iter()).try_for_each(|(name, number)| check_from(-LARGEST, name, number))
}

fn check_from(least: f32, name: &str, number: F32) -> Result<(), String> {
    match number.get() {
        number if (least..=LARGEST).contains(&number) => Ok(()),
        number => Err(format!(
            "`{name}` must be from {least} to {LARGEST}, not {number:?}"
        )),
    }
}
