//! The probe protocol, as a server and as a client.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use shakedown_diff::Side;
use shakedown_diff::prelude::*;
use shakedown_suites::cocos::{Cocos, harness};

pub fn probe(side: Side, requests: &str) -> Result<Vec<Value>> {
    let mut output = Vec::new();
    harness().probe(
        side,
        &mut requests.as_bytes(),
        &mut output,
        &Options::default(),
    )?;
    let lines = str::from_utf8(&output).unwrap().lines();
    Ok(lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect())
}

fn lines(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

#[test]
#[cfg_attr(not(reference), ignore = "needs SHAKEDOWN_REFERENCE")]
fn both_sides_give_every_frame_of_the_real_engine() {
    let folder = std::env::var("SHAKEDOWN_REFERENCE").unwrap();
    let text = fs::read_to_string(Path::new(&folder).join("cocos-values.json")).unwrap();
    let values: Value = serde_json::from_str(&text).unwrap();
    let scenarios = values["scenarios"].as_array().unwrap();
    let recorded: Vec<_> = scenarios.iter().map(|it| it["frames"].clone()).collect();
    assert_eq!(
        recorded.iter().flat_map(Value::as_array).flatten().count(),
        568
    );
    for side in [Side::Original, Side::Port] {
        assert_eq!(probe(side, &lines(scenarios)).unwrap(), recorded, "{side}");
    }
}

/// From (1, 2), turns by 90 degrees in a second from the second frame, and by 1 from the first.
fn request() -> Value {
    let turn = |frame: u32, angle| {
        let action = json!({"type": "rotate_by", "duration": "3F800000", "angle": angle});
        json!({"before_frame": frame, "action": action})
    };
    json!({
        "position": ["3f800000", "40000000"],
        "rotation": "00000000",
        "rand_state": "0000000000000001",
        "actions": [turn(1, "42b40000"), turn(0, "3f800000"), turn(9, "3f800000")],
        "dt": ["3f000000", "00000000", "3f000000"],
    })
}

#[test]
fn each_request_begins_afresh_and_takes_its_actions_in_any_order() {
    let frames = json!([
        ["3f800000", "40000000", "00000000", 1],
        ["3f800000", "40000000", "00000000", 2],
        ["3f800000", "40000000", "42340000", 2],
    ]);
    for side in [Side::Original, Side::Port] {
        let replies = probe(side, &lines(&[request(), request()])).unwrap();
        assert_eq!(replies, [frames.clone(), frames.clone()]);
    }
}

#[test]
fn a_wrong_request_is_refused_with_its_cause() {
    for (pointer, value, cause) in [
        ("", json!("ball"), "expected a scenario object"),
        ("/dt/1", json!(0.5), "8 hex digits, found 0.5"),
        ("/rotation", json!("+0000000"), "8 hex digits"),
        (
            "/rand_state",
            json!("1"),
            "`rand_state` should be 16 hex digits",
        ),
        ("/position", json!(["00000000"]), "invalid length 1"),
        (
            "/actions/0/action/type",
            json!("jump"),
            "unknown variant `jump`",
        ),
        (
            "/actions/0/action/type",
            json!("shake"),
            "unknown field `angle`",
        ),
    ] {
        let mut wrong = request();
        *wrong.pointer_mut(pointer).unwrap() = value;
        let error = probe(Side::Port, &lines(&[wrong])).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(error.exit_status(), 2);
    }
}

#[test]
fn a_port_in_another_process_is_judged_by_its_replies() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("replies");
    let judge = |seed, replies: &[Value]| {
        fs::write(&file, lines(replies)).unwrap();
        let options = Options {
            seed,
            runs: 1,
            search: 0,
            port_cmd: Some(format!("cat '{}'", file.display())),
            shrink: None,
            ..Options::default()
        };
        harness().run(&options).unwrap()
    };
    for seed in 0..6 {
        let requests = Cocos
            .protocol()
            .requests(&Scenario::draw(&Cocos, seed, 400));
        let mut replies = probe(Side::Port, &requests.unwrap().join("\n")).unwrap();
        let report = judge(seed, &replies);
        assert_eq!((report.status, report.frames), (Status::Equal, 400));
        assert_eq!(report.not_compared, ["rotation_y", "rand_state"]);

        replies[1][0][1] = json!("12345678");
        let divergence = judge(seed, &replies).divergence.unwrap();
        let first_scene = replies[0].as_array().unwrap().len();
        assert_eq!(
            (divergence.site.frame, &*divergence.field),
            (first_scene, "position.y")
        );

        replies[0][3].as_array_mut().unwrap().pop();
        assert_eq!(judge(seed, &replies).status, Status::Fault);
    }
}

#[test]
fn a_port_that_ignores_cues_is_compared_in_the_frames_without_them() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("replies");
    let options = Options {
        runs: 1,
        frames: 1000,
        search: 0,
        port_cmd: Some(format!("cat '{}'", file.display())),
        ..Options::default()
    };
    let scenario = Scenario::draw(&Cocos, options.seed, options.frames);
    let (mut requests, mut solo_frames) = (Vec::new(), 0);
    for line in Cocos.protocol().requests(&scenario).unwrap() {
        let mut request: Value = serde_json::from_str(&line).unwrap();
        if request.as_object_mut().unwrap().remove("cues").is_none() {
            solo_frames += request["dt"].as_array().unwrap().len() as u64;
        }
        requests.push(request);
    }
    assert!((1..1000).contains(&solo_frames), "{solo_frames}");
    fs::write(&file, lines(&probe(Side::Port, &lines(&requests)).unwrap())).unwrap();
    let report = harness().run(&options).unwrap();
    assert_eq!((report.status, report.frames), (Status::Equal, solo_frames));
    assert_eq!(report.not_compared[2..], ["events that observe nodes*"]);
}
