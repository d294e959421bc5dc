//! The functions that make actions.

use shakedown_diff::prelude::*;

use crate::cocos::{Action, Point};

/// `CCShake`'s factory with two strengths: as published, and as copies in the wild name it.
const SHAKES: [&str; 3] = [
    "CCShake::actionWithDuration(float, float, float)",
    "CCShake::createWithStrength(float, float, float)",
    "CCShake::create(float, float, float)",
];

/// The address of each factory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Factories {
    /// Room for the points that a factory takes by address.
    points: Ptr<[Point; 3]>,
    shake: u32,
    parabola_to: u32,
    rotate_by: u32,
    bezier_by: u32,
    bezier_to: u32,
    ease_in_out: u32,
    spawn: u32,
}

impl Factories {
    pub fn find(m: &mut Machine) -> Result<Self> {
        let program = m.program().clone();
        let shake = SHAKES.iter().find_map(|name| program.address(name).ok());
        Ok(Self {
            points: m.alloc()?,
            // The error is the one for the published name.
            shake: shake.map_or_else(|| program.address(SHAKES[0]), Ok)?,
            parabola_to: program.address("ParabolaTo::create")?,
            rotate_by: program.address("CCRotateBy::create(float, float)")?,
            bezier_by: program.address("CCBezierBy::create")?,
            bezier_to: program.address("CCBezierTo::create")?,
            ease_in_out: program.address("CCEaseInOut::create")?,
            spawn: program.address("CCSpawn::createWithTwoActions")?,
        })
    }

    /// Makes `action`. It belongs to the autorelease pool.
    pub fn create(&self, m: &mut Machine, action: &Action) -> Result<Ptr<()>> {
        let created = match *action {
            Action::Shake {
                duration,
                strength_x,
                strength_y,
            } => m.call(self.shake, args![duration, strength_x, strength_y]),
            Action::ParabolaTo {
                duration,
                start,
                end,
                height,
                angle,
            } => {
                m.write(self.points.cast(), [start, end])?;
                let [start, end] = [0, 1].map(|index| self.points.cast::<Point>().at(index));
                m.call(self.parabola_to, args![duration, start, end, height, angle])
            }
            Action::RotateBy { duration, angle } => m.call(self.rotate_by, args![duration, angle]),
            Action::BezierBy {
                duration,
                control_1,
                control_2,
                end,
            }
            | Action::BezierTo {
                duration,
                control_1,
                control_2,
                end,
            } => {
                let factory = match action {
                    Action::BezierBy { .. } => self.bezier_by,
                    _ => self.bezier_to,
                };
                // The order of `ccBezierConfig`.
                m.write(self.points, [end, control_1, control_2])?;
                m.call(factory, args![duration, self.points])
            }
            Action::EaseInOut { rate, ref inner } => {
                let inner = self.create(m, inner)?;
                m.call(self.ease_in_out, args![inner, rate])
            }
            Action::Spawn {
                ref first,
                ref second,
            } => {
                let (first, second) = (self.create(m, first)?, self.create(m, second)?);
                m.call(self.spawn, args![first, second])
            }
        };
        Ok(created?.pointer())
    }
}
