//! `probe`, and ports in another process.

use shakedown_suites::NAMES;

use crate::shell::{Shell, assert_has, text};

#[test]
fn either_side_of_every_suite_serves_as_the_port() {
    let shell = Shell::new();
    assert_eq!(NAMES, ["camera", "field", "cocos"]);
    for suite in NAMES {
        for side in ["port", "original"] {
            let port = format!("--port-cmd 'shakedown probe {suite} --side {side}'");
            let report = shell.json(&format!("run {suite} --runs 2 --frames 60 {port}"), 0);
            assert_eq!(report["frames"], 120);
        }
    }
}

#[test]
fn the_probe_answers_each_line() {
    let shell = Shell::new();
    let ask = |side| shell.line(&format!("echo seed 42 | shakedown probe --side {side}"), 0);
    assert_eq!(ask("port").json()["rand"], 42);
    assert_eq!(ask("original").out, ask("port").out);
    let refused = shell.line("printf 'absorb\\nshake 1 x\\n' | shakedown probe", 2);
    assert_has(&refused.err, &["request 2", "shake 1 x"]);
}

#[test]
fn a_port_with_one_wrong_value_diverges_there() {
    let shell = Shell::new();
    shell.write(
        "port.sh",
        r#"shakedown probe | sed '9,$s/"osc":[-0-9]*/"osc":12345/'"#,
    );
    let report = shell.json("run --port-cmd 'sh port.sh' --no-shrink", 1);
    assert_eq!(report["status"], "diverged");
    assert_eq!(report["divergence"]["field"], "osc");
    assert_eq!(report["divergence"]["port"], 12345);
}

#[test]
fn a_port_that_dies_hangs_or_babbles_is_a_fault() {
    let shell = Shell::new();
    for (port, cause) in [
        (
            "'shakedown probe | head -5; echo oh no >&2; exit 7'",
            "oh no",
        ),
        ("'shakedown probe; exit 7'", "exit status: 7"),
        ("no-such-program", "not found"),
        ("true", "without an answer"),
        ("cat", "not JSON"),
        ("'yes {}'", "request 1"),
        ("'sleep 600' --port-timeout 0.05", "did not answer"),
    ] {
        let report = shell.json(&format!("run --runs 2 --frames 20 --port-cmd {port}"), 3);
        assert_eq!(
            [&report["status"], &report["fault"]["side"]],
            ["fault", "port"]
        );
        assert_has(text(&report["fault"]["message"]), &[cause]);
        assert_has(
            &shell.line(text(&report["fault"]["replay"]), 3).out,
            &[cause],
        );
    }
}
