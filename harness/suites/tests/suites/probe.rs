//! The probe protocol, as a server and as a client.

use serde_json::{Value, json};
use shakedown_diff::prelude::*;
use shakedown_diff::{Side, Suite};
use shakedown_suites::camera::CameraSuite;
use shakedown_suites::field::FieldSuite;

use crate::support::{run, unshrunk};

fn serve(suite: &str, side: Side, requests: &str) -> Result<String> {
    let (harness, mut output) = (shakedown_suites::by_name(suite)?, Vec::new());
    harness.probe(side, &mut requests.as_bytes(), &mut output, &unshrunk())?;
    Ok(String::from_utf8(output).unwrap())
}

/// The replies, on which both sides must agree.
#[track_caller]
fn ask(suite: &str, requests: &[&str]) -> Vec<Value> {
    let requests = requests.join("\n") + "\n";
    let replies = serve(suite, Side::Original, &requests).unwrap();
    assert_eq!(replies, serve(suite, Side::Port, &requests).unwrap());
    replies.lines().map(|line| line.parse().unwrap()).collect()
}

fn request(word: &str, floats: &[f32]) -> String {
    let numbers = floats.iter().map(|float| format!(" {}", float.to_bits()));
    word.to_owned() + &numbers.collect::<String>()
}

#[test]
fn the_state_has_the_keys_and_forms_of_shake_probe() {
    let still = request("set", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let requests = ["", "anything else", &still, "seed 18446744073709551615"];
    let more = ["  shake\t2 1 5 1\r", "absorb"];
    for suite in ["camera", "field"] {
        let replies = ask(suite, &[&requests[..], &more].concat());
        let (free, zeros) = ([[-1, 0, 0, 0, 0]; 8], [0; 16]);
        let start = json!({
            "sf": free, "force": 0, "cycle": 0, "rotate": 0,
            "matrix": zeros, "z": 0, "osc": 0, "rand": 1,
        });
        assert_eq!(replies[..2], [start.clone(), start]);
        let points = [[1_f32, 2.0, 3.0, 1.0], [4.0, 5.0, 6.0, 1.0]];
        assert_eq!(replies[2], json!(points.map(|it| it.map(f32::to_bits))));
        assert_eq!(replies[3]["rand"], u64::MAX);
        assert_eq!(replies[4]["sf"][0], json!([2, 1, 0, 5, 0x4000]));
        let state = ["force", "cycle", "rotate", "osc"].map(|key| replies[5][key].clone());
        assert_eq!(json!(state), json!([30_f32.to_bits(), 6, -1, 10922]));
    }
}

#[test]
fn range_is_answered_true_or_false_and_changes_nothing() {
    let range = |[x, y]: [f32; 2]| {
        let (view, player) = ([0.0, 0.0, 0.0, 500.0, 0.0, 0.0], [9000.5, 0.0, 0.0]);
        let map = [-24000.0, -24000.0, 24000.0, 24000.0];
        request("range", &[&[x, y, 0.0], &view[..], &player, &map].concat())
    };
    let points = [[1999.0, 0.0], [2000.0, 0.0], [100.0, 240.0], [100.0, 243.0]].map(range);
    let set = request("set", &[0.1; 6]);
    let requests = [&set].into_iter().chain(&points).chain([&set]);
    let replies = ask("field", &requests.map(|it| &**it).collect::<Vec<_>>());
    assert_eq!(replies[1..5], [true, false, true, false]);
    assert_eq!(replies[0], replies[5]);
}

#[test]
fn a_malformed_request_is_refused() {
    for (suite, request, cause) in [
        ("camera", "shake 1 2 3", "needs 4 numbers, and has 3"),
        ("camera", "seed -1", "`-1` is not a decimal u64"),
        ("camera", "set 1.5 0 0 0 0 0", "`1.5` is not a decimal u32"),
        ("field", "range 0", "needs 16 numbers, and has 1"),
        ("field", "effects 0 0 0", "7 numbers for each effect"),
    ] {
        let error = serve(suite, Side::Port, request).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

/// Compares the original with a program that prints the port's replies to the first scenario.
fn through_a_command(suite: &impl Suite, edit: fn(String) -> String) -> Status {
    let scenario = Scenario::draw(suite, 0, 400);
    let requests = suite.protocol().requests(&scenario).unwrap().join("\n");
    let file = tempfile::NamedTempFile::new().unwrap();
    let replies = serve(suite.name(), Side::Port, &requests).unwrap();
    std::fs::write(&file, edit(replies)).unwrap();
    let options = Options {
        port_cmd: Some(format!("cat '{}'; cat >/dev/null", file.path().display())),
        runs: 1,
        search: 0,
        ..unshrunk()
    };
    let report = run(suite.name(), &options).unwrap();
    assert_eq!(report.not_compared, [""; 0]);
    report.status
}

#[test]
#[cfg(unix)]
fn every_event_survives_the_protocol() {
    assert_eq!(through_a_command(&CameraSuite, |same| same), Status::Equal);
    assert_eq!(through_a_command(&FieldSuite, |same| same), Status::Equal);
    let flipped = |replies: String| replies.replacen("true", "false", 1);
    assert_eq!(through_a_command(&FieldSuite, flipped), Status::Diverged);
    let longer = |replies: String| replies.replacen("\n[[", "\n[0,[", 1);
    assert_eq!(through_a_command(&CameraSuite, longer), Status::Fault);
}
