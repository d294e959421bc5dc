//! The port's side.

use shakedown_camera::Rand;
use shakedown_cocos as port;
use shakedown_cocos::{Bezier, EaseInOut, Manager, Node, RotateBy, Shake, Spawn, parabola_to};
use shakedown_diff::prelude::*;

use super::{Action, Event, Point, names};

/// Gives another implementation of an action, or `None` to leave it to `shakedown-cocos`.
pub type Replace = fn(&Action) -> Option<Box<dyn port::Action>>;

/// `shakedown-cocos` with one node.
pub struct CocosPort {
    manager: Manager,
    nodes: [Node; 1],
    rand: Rand,
    replace: Replace,
}

impl CocosPort {
    /// The port with some actions replaced, however deep they are nested.
    pub fn replacing(replace: Replace) -> Self {
        Self {
            manager: Manager::new(),
            nodes: [Node::default()],
            rand: Rand::default(),
            replace,
        }
    }
}

impl Default for CocosPort {
    fn default() -> Self {
        Self::replacing(|_| None)
    }
}

impl Port<Event> for CocosPort {
    fn apply(&mut self, event: &Event, out: &mut Observations) -> Result {
        match *event {
            Event::Scene {
                position,
                rotation,
                rand_state,
            } => {
                self.manager.cancel_all(0);
                self.nodes[0] = Node::new(position.into(), rotation.get());
                self.rand.state = rand_state;
            }
            Event::Run(ref action) => {
                self.manager
                    .run(0, &self.nodes[0], action.build(self.replace));
            }
            Event::Step { dt } => {
                let mut draws = 0;
                self.manager.step(dt.get(), &mut self.nodes, &mut || {
                    draws += 1;
                    self.rand.draw()
                });
                let [node] = self.nodes;
                out.add(names::POSITION, Point::from(node.position));
                out.add(names::ROTATION_X, node.rotation_x);
                out.add(names::ROTATION_Y, node.rotation_y);
                out.add(names::RUNNING, self.manager.running(0));
                out.add(names::RAND_STATE, self.rand.state);
                out.calls("rand", draws);
            }
        }
        Ok(())
    }
}

impl Action {
    /// The port's action. `replace` is asked first, for this action and each inside it.
    pub fn build(&self, replace: Replace) -> Box<dyn port::Action> {
        replace(self).unwrap_or_else(|| match *self {
            Self::Shake {
                duration,
                strength_x,
                strength_y,
            } => Box::new(Shake::new(
                duration.get(),
                strength_x.get(),
                strength_y.get(),
            )),
            Self::ParabolaTo {
                duration,
                start,
                end,
                height,
                angle,
            } => Box::new(parabola_to(
                duration.get(),
                start.into(),
                end.into(),
                height.get(),
                angle.get(),
            )),
            Self::RotateBy { duration, angle } => {
                Box::new(RotateBy::new(duration.get(), angle.get()))
            }
            Self::BezierBy {
                duration,
                control_1,
                control_2,
                end,
            } => Box::new(Bezier::by(
                duration.get(),
                control_1.into(),
                control_2.into(),
                end.into(),
            )),
            Self::BezierTo {
                duration,
                control_1,
                control_2,
                end,
            } => Box::new(Bezier::to(
                duration.get(),
                control_1.into(),
                control_2.into(),
                end.into(),
            )),
            Self::EaseInOut { rate, ref inner } => {
                Box::new(EaseInOut::new(inner.build(replace), rate.get()))
            }
            Self::Spawn {
                ref first,
                ref second,
            } => Box::new(Spawn::new(first.build(replace), second.build(replace))),
        })
    }
}

impl From<Point> for port::Point {
    fn from(Point { x, y }: Point) -> Self {
        Self::new(x.get(), y.get())
    }
}

impl From<port::Point> for Point {
    fn from(port::Point { x, y }: port::Point) -> Self {
        [x, y].into()
    }
}
