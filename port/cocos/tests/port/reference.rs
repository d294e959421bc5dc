//! Frames recorded from the real Cocos2d-x 2.2.6.

use std::path::Path;

use serde_json::{Value, json};
use shakedown_cocos::{
    Action, Bezier, EaseInOut, Manager, Node, Point, RotateBy, Shake, Spawn, parabola_to,
};

fn float(value: &Value) -> f32 {
    f32::from_bits(u32::from_str_radix(value.as_str().unwrap(), 16).unwrap())
}

fn point(value: &Value) -> Point {
    Point::new(float(&value[0]), float(&value[1]))
}

fn action(value: &Value) -> Box<dyn Action> {
    let (f, p) = (
        |key: &str| float(&value[key]),
        |key: &str| point(&value[key]),
    );
    match value["type"].as_str().unwrap() {
        "shake" => Box::new(Shake::new(f("duration"), f("strength_x"), f("strength_y"))),
        "parabola_to" => Box::new(parabola_to(
            f("duration"),
            p("start"),
            p("end"),
            f("height"),
            f("angle"),
        )),
        "rotate_by" => Box::new(RotateBy::new(f("duration"), f("angle"))),
        "bezier_by" => Box::new(Bezier::by(
            f("duration"),
            p("control_1"),
            p("control_2"),
            p("end"),
        )),
        "bezier_to" => Box::new(Bezier::to(
            f("duration"),
            p("control_1"),
            p("control_2"),
            p("end"),
        )),
        "ease_in_out" => Box::new(EaseInOut::new(action(&value["inner"]), f("rate"))),
        "spawn" => Box::new(Spawn::new(
            action(&value["first"]),
            action(&value["second"]),
        )),
        other => panic!("unknown action {other}"),
    }
}

/// Returns the number of frames compared.
fn check(scenario: &Value) -> usize {
    let list = |key: &str| scenario[key].as_array().unwrap();
    let mut state = u64::from_str_radix(scenario["rand_state"].as_str().unwrap(), 16).unwrap();
    let mut newlib_rand = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 32) as i32 & i32::MAX
    };
    let mut nodes = [Node::new(
        point(&scenario["position"]),
        float(&scenario["rotation"]),
    )];
    let mut manager = Manager::new();
    for (frame, dt) in list("dt").iter().enumerate() {
        for entry in list("actions")
            .iter()
            .filter(|entry| entry["before_frame"] == frame)
        {
            manager.run(0, &nodes[0], action(&entry["action"]));
        }
        manager.step(float(dt), &mut nodes, &mut newlib_rand);

        let Node {
            position,
            rotation_x,
            rotation_y,
            ..
        } = nodes[0];
        let [x, y, rotation] =
            [position.x, position.y, rotation_x].map(|f| format!("{:08x}", f.to_bits()));
        let seen = json!([x, y, rotation, manager.running(0)]);
        assert_eq!(
            seen, scenario["frames"][frame],
            "{} frame {frame}",
            scenario["name"]
        );
        assert_eq!(rotation_y.to_bits(), rotation_x.to_bits());
    }
    assert_eq!(format!("{state:016x}"), scenario["final_rand_state"]);
    list("dt").len()
}

#[test]
#[cfg_attr(not(reference), ignore = "needs SHAKEDOWN_REFERENCE")]
fn every_recorded_frame_is_equal() {
    let folder = std::env::var("SHAKEDOWN_REFERENCE").unwrap();
    let text = std::fs::read_to_string(Path::new(&folder).join("cocos-values.json")).unwrap();
    let values: Value = serde_json::from_str(&text).unwrap();
    let scenarios = values["scenarios"].as_array().unwrap();
    assert_eq!(scenarios.iter().map(check).sum::<usize>(), 568);
}
