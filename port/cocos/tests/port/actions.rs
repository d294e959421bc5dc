//! The engine's quirks, and the order in which actions are called.

use std::sync::mpsc::{Sender, channel};

use shakedown_cocos::{Action, Bezier, Manager, Node, Point, RotateBy, Shake, Spawn};

const HOME: Point = Point::new(240.0, 160.0);

/// Reports each call that it gets.
struct Spy(&'static str, f32, Sender<String>);

impl Action for Spy {
    fn duration(&self) -> f32 {
        self.1
    }

    fn start(&mut self, _: &Node) {
        self.2.send(format!("+{}", self.0)).unwrap();
    }

    fn update(&mut self, t: f32, _: &mut Node, _: &mut dyn FnMut() -> i32) {
        self.2.send(format!("{}{t}", self.0)).unwrap();
    }

    fn stop(&mut self, _: &mut Node) {
        self.2.send(format!("-{}", self.0)).unwrap();
    }
}

/// The calls that spies get, with `|` before each frame.
fn calls<A: Action + 'static>(
    steps: &[f32],
    build: impl Fn(&dyn Fn(&'static str, f32) -> Spy) -> A,
) -> String {
    let (sender, log) = channel();
    let (mut manager, mut nodes) = (Manager::new(), [Node::default()]);
    manager.run(
        0,
        &nodes[0],
        build(&|name, duration| Spy(name, duration, sender.clone())),
    );
    for &dt in steps {
        sender.send("|".into()).unwrap();
        manager.step(dt, &mut nodes, &mut || 0);
    }
    log.try_iter().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_clock_skips_the_first_step_and_clamps() {
    assert_eq!(
        calls(&[9.0, -1.0, 1.5, 9.0, 1.0], |spy| spy("a", 1.0)),
        "+a | a0 | a0 | a0.5 | a1 -a |"
    );
    assert_eq!(
        calls(&[1.0, 0.0, 1.0], |spy| spy("a", 0.0)),
        "+a | a0 | a0 | a1 -a"
    );
    assert_eq!(calls(&[1.0], |spy| spy("a", -1.0)), "+a | a0 -a");
    assert_eq!(calls(&[1.0, f32::NAN], |spy| spy("a", 1.0)), "+a | a0 | a1");
}

#[test]
fn a_shorter_child_starts_late_ends_early_and_restarts_if_time_goes_back() {
    assert_eq!(
        calls(&[0.0, 1.0, 0.5, -1.0, 9.0], |spy| Spawn::new(
            spy("a", 2.0),
            spy("b", 1.0)
        )),
        "+a | a0 +b b0 | a0.5 b1 -b | a0.75 | a0.25 +b b0.5 | a1 b1 -b -a"
    );
}

#[test]
fn a_spawn_of_negative_durations_stops_its_shorter_child_itself() {
    assert_eq!(
        calls(&[0.0], |spy| Spawn::new(spy("a", -2.0), spy("b", -1.0))),
        "+b | +a a0 b0 -a -b"
    );
}

#[test]
fn a_shorter_child_of_negative_duration_is_done_after_one_update() {
    assert_eq!(
        calls(&[0.0, 0.0], |spy| Spawn::new(
            spy("endless", f32::NAN),
            Spawn::new(spy("a", -1.0), spy("b", -2.0))
        )),
        "+endless +a | endless1 a1 +b b0.5 | endless1 a1"
    );
}

#[test]
fn a_shake_is_about_the_origin_and_cancelling_leaves_it_there() {
    let (mut manager, mut nodes) = (Manager::new(), [Node::new(HOME, 0.0)]);
    let shake = manager.run(0, &nodes[0], Shake::new(1.0, 10.0, 3.0));
    manager.run(0, &nodes[0], RotateBy::new(1.0, 90.0));
    let mut draws = [i32::MAX - 63, 0].into_iter();
    manager.step(0.0, &mut nodes, &mut || draws.next().unwrap());
    manager.cancel(shake);
    manager.cancel(shake);
    manager.step(1.0, &mut nodes, &mut || unreachable!());
    assert_eq!(nodes[0], Node::new(Point::new(10.0, -3.0), 90.0));
}

#[test]
fn nodes_take_turns_in_the_order_that_they_got_their_actions() {
    let (mut manager, mut nodes) = (Manager::new(), [Node::default(); 3]);
    let ids = [1, 2, 0].map(|key| manager.run(key, &nodes[key], Shake::new(1.0, 4.0, 0.0)));
    manager.cancel(ids[0]);
    manager.run(1, &nodes[1], Shake::new(1.0, 4.0, 0.0));
    manager.run(2, &nodes[2], RotateBy::new(1.0, 90.0));
    let mut draws = (0..).map(|eighths| eighths << 28);
    manager.step(0.0, &mut nodes, &mut || draws.next().unwrap());
    assert_eq!(nodes.map(|node| node.position.x), [-2.0, 0.0, -4.0]);
}

#[test]
fn time_is_scaled_and_stands_still_for_a_paused_node() {
    let (mut manager, mut nodes) = (Manager::new(), [Node::default(); 2]);
    manager.time_scale = 0.25;
    nodes[1].paused = true;
    for key in [0, 1] {
        manager.run(key, &nodes[key], RotateBy::new(1.0, 100.0));
    }
    for _ in 0..2 {
        manager.step(1.0, &mut nodes, &mut || 0);
    }
    assert_eq!(nodes.map(|node| node.rotation_x), [25.0, 0.0]);
}

#[test]
fn a_pause_lasts_only_while_the_node_has_actions() {
    for (calls, moves) in [
        ("run pause", false),
        ("run pause run", false),
        ("run pause resume", true),
        ("pause run", true),
        ("run pause cancel run", true),
        ("run pause enter", true),
        ("run exit", false),
        ("exit run", false),
        ("exit resume run", false),
        ("exit run resume", true),
        ("exit run resume exit", false),
        ("exit run resume cancel run", false),
        ("exit run enter", true),
    ] {
        let (mut manager, mut nodes) = (Manager::new(), [Node::default()]);
        for call in calls.split(' ') {
            match call {
                "run" => _ = manager.run(0, &nodes[0], RotateBy::new(1.0, 90.0)),
                "cancel" => manager.cancel_all(0),
                "pause" => manager.pause(0),
                "resume" => manager.resume(0),
                "enter" => manager.enter(0, &mut nodes[0]),
                _ => manager.exit(0, &mut nodes[0]),
            }
        }
        for _ in 0..2 {
            manager.step(0.5, &mut nodes, &mut || 0);
        }
        assert_eq!(nodes[0].rotation_x == 45.0, moves, "{calls}");
    }
}

#[test]
fn a_curve_carries_other_movement_along() {
    let (mut manager, mut nodes) = (Manager::new(), [Node::default()]);
    manager.run(0, &nodes[0], Bezier::to(1.0, HOME, HOME, HOME));
    manager.step(0.0, &mut nodes, &mut || 0);
    nodes[0].position.x += 5.0;
    manager.step(1.0, &mut nodes, &mut || 0);
    assert_eq!(nodes[0].position, Point::new(245.0, 160.0));
}
