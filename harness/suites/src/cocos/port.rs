//! The port's side.

use shakedown_camera::Rand;
use shakedown_cocos as port;
use shakedown_cocos::{ActionId, Bezier, EaseInOut, Manager, Node, RotateBy, Shake, Spawn};
use shakedown_diff::prelude::*;

use super::{Action, Cosine, Cue, Event, NODES, Point, names};

/// Gives another implementation of an action, or `None` to leave it to `shakedown-cocos`.
pub type Replace = fn(&Action) -> Option<Box<dyn port::Action>>;

/// `shakedown-cocos` with the suite's nodes.
pub struct CocosPort {
    scene: Scene,
    cosine: Cosine,
    replace: Replace,
}

/// All that the event `scene` begins afresh.
#[derive(Default)]
struct Scene {
    manager: Manager,
    nodes: [Node; NODES],
    /// The actions that each node was given.
    given: [Vec<ActionId<usize>>; NODES],
    rand: Rand,
    cued: bool,
}

impl CocosPort {
    /// The port with some actions replaced, however deep they are nested.
    pub fn replacing(replace: Replace) -> Self {
        Self {
            scene: Scene::default(),
            cosine: Cosine::default(),
            replace,
        }
    }

    fn run(&mut self, key: usize, action: &Action) {
        let (scene, action) = (&mut self.scene, action.build(self.cosine, self.replace));
        scene.given[key].push(scene.manager.run(key, &scene.nodes[key], action));
    }

    fn follow(&mut self, cue: &Cue) {
        self.scene.cued = true;
        let Scene {
            manager,
            nodes,
            given,
            ..
        } = &mut self.scene;
        match *cue {
            Cue::Place {
                node,
                position,
                rotation,
            } => {
                nodes[node.get()] = Node {
                    paused: nodes[node.get()].paused,
                    ..Node::new(position.into(), rotation.get())
                };
            }
            Cue::Run { node, ref action } => self.run(node.get(), action),
            Cue::Cancel { node, later } => {
                if let Some(&id) = given[node.get()].iter().nth_back(later.get()) {
                    manager.cancel(id);
                }
            }
            Cue::CancelAll { node } => manager.cancel_all(node.get()),
            Cue::Pause { node } => manager.pause(node.get()),
            Cue::Resume { node } => manager.resume(node.get()),
            Cue::Enter { node } => manager.enter(node.get(), &mut nodes[node.get()]),
            Cue::Exit { node } => manager.exit(node.get(), &mut nodes[node.get()]),
            Cue::TimeScale { scale } => manager.time_scale = scale.get(),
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
            Event::Library { cosine } => self.cosine = cosine,
            Event::Scene {
                position,
                rotation,
                rand_state,
            } => {
                self.scene = Scene::default();
                self.scene.nodes[0] = Node::new(position.into(), rotation.get());
                self.scene.rand.state = rand_state;
            }
            Event::Run(ref action) => self.run(0, action),
            Event::Cue(ref cue) => self.follow(cue),
            Event::Step { dt } => self.scene.step(dt.get(), out),
        }
        Ok(())
    }
}

impl Scene {
    fn step(&mut self, dt: f32, out: &mut Observations) {
        let mut draws = 0;
        self.manager.step(dt, &mut self.nodes, &mut || {
            draws += 1;
            self.rand.draw()
        });
        for (key, names) in names::of_nodes(self.cued).iter().enumerate() {
            let node = self.nodes[key];
            out.add(names.position, Point::from(node.position));
            out.add(names.rotation_x, node.rotation_x);
            out.add(names.rotation_y, node.rotation_y);
            out.add(names.running, self.manager.running(key));
        }
        out.add(names::RAND_STATE, self.rand.state);
        out.calls("rand", draws);
    }
}

impl Action {
    /// The port's action. `replace` is asked first, for this action and each inside it.
    pub fn build(&self, cosine: Cosine, replace: Replace) -> Box<dyn port::Action> {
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
            } => Box::new(port::parabola_to_with(
                cosine,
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
                Box::new(EaseInOut::new(inner.build(cosine, replace), rate.get()))
            }
            Self::Spawn {
                ref first,
                ref second,
            } => Box::new(Spawn::new(
                first.build(cosine, replace),
                second.build(cosine, replace),
            )),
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
