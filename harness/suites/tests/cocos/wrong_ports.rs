//! Plausible mistakes. A default run has to catch each, and shrink it to a line or two.

use std::f64::consts::PI;
use std::time::Duration;

use shakedown_cocos::{self as port, Bezier, EaseInOut, Node, Point};
use shakedown_diff::prelude::*;
use shakedown_diff::{Divergence, Source, View};
use shakedown_suites::cocos::{Action, Cocos, CocosPort, Cosine, Replace, harness};

/// Expects a divergence that shrinks to one action and at most `frames` frames.
fn caught(frames: usize, replace: Replace) -> Divergence {
    let folder = tempfile::tempdir().unwrap();
    let options = Options {
        save_in: folder.path().into(),
        shrink: Some(Duration::MAX),
        ..Options::default()
    };
    let wrong = Diff::new(Cocos, move |_| CocosPort::replacing(replace));
    let report = wrong.run(&options).unwrap();
    println!("{report}");
    let divergence = report.divergence.expect("the mistake went unnoticed");
    let shrunk = divergence.site.shrunk.as_ref().unwrap();
    let actions = shrunk
        .scenario
        .iter()
        .flatten()
        .filter_map(|event| event.get("run"));
    assert!(shrunk.frames <= frames && actions.count() == 1);

    let file = Source::File(shrunk.file.clone().unwrap());
    let status = |port: &dyn Harness| {
        port.replay(&file, View::default(), &options)
            .unwrap()
            .status
    };
    assert_eq!(
        [status(&wrong), status(&*harness())],
        [Status::Diverged, Status::Equal]
    );
    divergence
}

type Rand<'a> = &'a mut dyn FnMut() -> i32;
type Update = fn(&mut dyn port::Action, Point, f32, &mut Node, Rand);

/// The right action with another `update`, which is also given the position at the start.
struct Altered(Box<dyn port::Action>, Point, Update);

fn altered(action: &Action, update: Update) -> Box<dyn port::Action> {
    Box::new(Altered(
        action.build(Cosine::Double, |_| None),
        Point::default(),
        update,
    ))
}

impl port::Action for Altered {
    fn duration(&self) -> f32 {
        self.0.duration()
    }

    fn start(&mut self, node: &Node) {
        self.1 = node.position;
        self.0.start(node);
    }

    fn update(&mut self, t: f32, node: &mut Node, rand: Rand) {
        self.2(&mut *self.0, self.1, t, node, rand);
    }

    fn stop(&mut self, node: &mut Node) {
        self.0.stop(node);
    }
}

/// `ParabolaTo`, with `rise(degrees, base, x)` for the y of a control point.
fn parabola(action: &Action, rise: fn(f64, f32, f32) -> f32) -> Option<Box<dyn port::Action>> {
    let &Action::ParabolaTo {
        duration,
        start,
        end,
        height,
        angle,
    } = action
    else {
        return None;
    };
    let [start, end]: [Point; 2] = [start.into(), end.into()];
    let [first, second] = [4.0, 2.0].map(|parts| {
        let x = start.x + (end.x - start.x) / parts;
        Point::new(x, rise(angle.get().into(), height.get() + start.y, x))
    });
    let curve = Bezier::to(duration.get(), first, second, end);
    Some(Box::new(EaseInOut::new(curve, 0.5)))
}

fn radians(degrees: f64, pi: f64) -> f64 {
    ((degrees * pi / 180.0) as f32).into()
}

fn in_doubles(radians: f64, base: f32, x: f32) -> f32 {
    (f64::from(base) + port::maths::cos(radians) * f64::from(x)) as f32
}

#[expect(clippy::approx_constant, reason = "the original's constant")]
const ROUGH_PI: f64 = 3.14159;

/// Without this, the tests below could pass on a mistake in their own scaffolding.
#[test]
fn the_replacements_are_equal_until_a_mistake_is_put_in() {
    let replace: Replace = |action| {
        parabola(action, |degrees, base, x| {
            in_doubles(radians(degrees, ROUGH_PI), base, x)
        })
        .or_else(|| {
            Some(altered(action, |right, _, t, node, rand| {
                right.update(t, node, rand)
            }))
        })
    };
    let report = Diff::new(Cocos, move |_| CocosPort::replacing(replace)).run(&Options::default());
    assert_eq!(report.unwrap().status, Status::Equal);
}

#[test]
fn a_shake_relative_to_the_start_position() {
    let divergence = caught(1, |action| {
        matches!(action, Action::Shake { .. }).then(|| {
            altered(action, |shake, home, t, node, rand| {
                shake.update(t, node, rand);
                node.position = home + node.position;
            })
        })
    });
    assert!(divergence.field.starts_with("position."));
    assert!(divergence.writer.unwrap().by.contains("setPosition"));
}

#[test]
fn a_shake_that_draws_nothing_in_its_last_frame() {
    let divergence = caught(2, |action| {
        matches!(action, Action::Shake { .. }).then(|| {
            altered(action, |shake, _, t, node, rand| {
                if t < 1.0 {
                    shake.update(t, node, rand);
                }
            })
        })
    });
    let calls = divergence.hooked_calls.unwrap();
    assert!(calls.original.len() > calls.port.len());
}

#[test]
fn pi_for_its_first_six_digits() {
    caught(2, |action| {
        parabola(action, |degrees, base, x| {
            in_doubles(radians(degrees, PI), base, x)
        })
    });
}

#[test]
fn a_parabola_in_single_precision() {
    caught(2, |action| {
        parabola(action, |degrees, base, x| {
            base + port::maths::cos(radians(degrees, ROUGH_PI)) as f32 * x
        })
    });
}

#[test]
fn a_rotation_that_wraps() {
    let divergence = caught(2, |action| {
        matches!(action, Action::RotateBy { .. }).then(|| {
            altered(action, |rotate, _, t, node, rand| {
                rotate.update(t, node, rand);
                node.rotation_x %= 360.0;
            })
        })
    });
    assert!(divergence.writer.unwrap().by.contains("setRotationX"));
}
