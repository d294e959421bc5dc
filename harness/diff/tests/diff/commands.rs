//! The commands that reports print, and the variables that steer a test.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use shakedown_diff::Recording;
use shakedown_diff::prelude::*;

use crate::external::{assert_sleeper_ends, port, start_sleeper, wait_until};
use crate::support::*;

const ODD: &str = "it's \"odd\" $(touch hit) `touch hit`; *\n\\ é";

/// The tests below run this one in another process, where `LIMIT` can make its port wrong.
#[test]
fn subject() {
    let diff = filling_to(std::env::var("LIMIT").map_or(200, |limit| limit.parse().unwrap()));
    match std::env::var("RECORDING") {
        Ok(path) => diff.test_recording(&path),
        Err(_) => diff.test_with(Options {
            frames: 30,
            ..Options::default()
        }),
    }
}

const SUBJECT: &str = "cargo test -- --nocapture --exact commands::subject";

/// A shell in `scratch`, whose `cargo` runs this binary.
fn shell(scratch: &Scratch, line: &str) -> Command {
    let functions = r#"
        cargo() { until [ "$1" = -- ]; do shift; done; shift; "$BINARY" "$@"; }"#;
    let mut shell = Command::new("bash");
    shell
        .args(["-c", &format!("{functions}\n{line}")])
        .current_dir(scratch.path(""));
    shell
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap());
    shell
        .env("BINARY", std::env::current_exe().unwrap())
        .env("TMPDIR", scratch.path(""));
    shell
}

/// Whether the line succeeded, and all that it printed.
fn run(scratch: &Scratch, line: &str) -> (bool, String) {
    let output = shell(scratch, line).output().unwrap();
    (
        output.status.success(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[track_caller]
fn assert_prints(scratch: &Scratch, variables: &str, succeeds: bool, expected: &str) {
    let (succeeded, text) = run(scratch, &format!("{variables} {SUBJECT}"));
    assert_says(&text, expected);
    assert_eq!(succeeded, succeeds, "{text}");
}

fn line_after<'a>(text: &'a str, start: &str) -> &'a str {
    let mut lines = text.lines().skip_while(|line| !line.starts_with(start));
    lines
        .nth(1)
        .unwrap_or_else(|| panic!("no `{start}` in:\n{text}"))
}

#[test]
fn odd_paths_and_commands_stay_text() {
    let scratch = Scratch::new();
    let elf = scratch.write(ODD, fs::read(GUEST).unwrap());
    let command = format!("{} # ' \"", port(30));
    let mut test = shell(&scratch, SUBJECT);
    test.env("SHAKEDOWN_ELF", elf)
        .env("SHAKEDOWN_PORT_CMD", command);
    let output = test
        .env("SHAKEDOWN_SAVE_IN", format!("{ODD} saved"))
        .output()
        .unwrap();
    let text = String::from_utf8(output.stderr).unwrap();
    let (_, replays) = text.split_once("Replay it:").unwrap();
    let (replays, _) = replays.split_once("\n\n").unwrap();
    for replay in replays.split("Replay the shrunk scenario:") {
        assert_says(run(&scratch, replay).1, "! level: original");
    }
    assert!(!scratch.path("hit").exists());
}

#[test]
fn a_failing_test_prints_commands_that_fail_in_the_same_way() {
    let scratch = Scratch::new();
    let variables = "SHAKEDOWN_SEED=0x20 SHAKEDOWN_FRAMES=400 SHAKEDOWN_SAVE_IN=\"it's \\$odd\"";
    let (passed, text) = run(&scratch, &format!("LIMIT=201 {variables} {SUBJECT}"));
    assert!(!passed);
    assert_says(&text, "DIVERGED: seed 32,");
    let (passed, again) = run(
        &scratch,
        &format!("LIMIT=201 {}", line_after(&text, "Replay it")),
    );
    assert!(!passed);
    assert_eq!(
        line_after(&again, "DIVERGED: seed 32,"),
        line_after(&text, "DIVERGED")
    );
    assert_says(again, "frame 399");

    let shrunk = line_after(&text, "Replay the shrunk");
    assert_says(
        run(&scratch, &format!("LIMIT=201 {shrunk}")).1,
        "! level: original 200, port 201",
    );
    assert_says(run(&scratch, shrunk).1, "EQUAL: 1 run,");
}

#[test]
fn a_test_replays_the_regressions_folder_whatever_its_options() {
    let scratch = Scratch::new();
    scratch.write("regressions/a.json", scenario_text("filling", "[[39]]"));
    assert_prints(&scratch, "", true, "regressions   1 file equal");
    assert_prints(&scratch, "LIMIT=38", false, "DIVERGED: regressions/a.json");
}

#[test]
fn variables_steer_a_test_and_wrong_ones_are_named() {
    let scratch = Scratch::new();
    fs::copy(GUEST, scratch.path("-x")).unwrap();
    for (variables, succeeds, expected) in [
        (
            "SHAKEDOWN_RUNS=3 SHAKEDOWN_JOBS=2 SHAKEDOWN_SEED=",
            true,
            "3 runs from seed 0, 90 frames",
        ),
        ("SHAKEDOWN_FLOAT=Truncate", true, "truncate floats"),
        (
            "SHAKEDOWN_REPLAY=4 SHAKEDOWN_FRAME=2 SHAKEDOWN_TRACE=calls",
            true,
            "| call fill",
        ),
        ("SHAKEDOWN_ELF=-x LIMIT=0", false, "SHAKEDOWN_ELF=-x"),
        ("SHAKEDOWN_ELF=absent.elf", false, "absent.elf"),
        ("SHAKEDOWN_SYMBOLS=absent.txt", false, "absent.txt"),
        (
            "SHAKEDOWN_PORT_CMD='sleep 600' SHAKEDOWN_PORT_TIMEOUT=0.1",
            false,
            "within 100ms",
        ),
        ("SHAKEDOWN_RUNS=0", false, "nothing would be compared"),
        ("SHAKEDOWN_RUNS=many", false, "SHAKEDOWN_RUNS=many"),
        ("SHAKEDOWN_TRACE=calls", false, "need SHAKEDOWN_REPLAY"),
    ] {
        assert_prints(&scratch, variables, succeeds, expected);
    }
}

#[test]
fn a_test_records_only_on_request() {
    let scratch = Scratch::new();
    assert_prints(&scratch, "RECORDING=a.rec", false, "SHAKEDOWN_RECORD=1");
    assert_prints(
        &scratch,
        "RECORDING=a.rec SHAKEDOWN_RECORD=1 SHAKEDOWN_RUNS=2",
        true,
        "EQUAL: 2 runs",
    );
    assert_prints(
        &scratch,
        "RECORDING=a.rec SHAKEDOWN_ELF=absent",
        true,
        "EQUAL: 2 runs",
    );
    assert_prints(&scratch, "RECORDING=a.rec LIMIT=201", false, "DIVERGED");
    assert_eq!(Recording::open(scratch.path("a.rec")).unwrap().runs, 2);

    scratch.write("other.elf", [fs::read(GUEST).unwrap(), vec![0]].concat());
    scratch.write("regressions/a.json", scenario_text("filling", "[[39]]"));
    for (variables, succeeds, expected) in [
        ("SHAKEDOWN_RUNS=3", false, "out of date"),
        ("SHAKEDOWN_SEED=2", false, "out of date"),
        ("SHAKEDOWN_FRAMES=401", false, "out of date"),
        ("SHAKEDOWN_SEED=1 SHAKEDOWN_RUNS=1", true, "1 file equal"),
        ("SHAKEDOWN_ELF=absent", true, "not replayed  1 file"),
        ("SHAKEDOWN_REPLAY=9", true, "EQUAL: 1 run from seed 9"),
        ("SHAKEDOWN_ELF=other.elf", false, "out of date"),
        (
            "SHAKEDOWN_ELF=other.elf SHAKEDOWN_RECORD=1",
            false,
            "left alone",
        ),
        (
            "SHAKEDOWN_ELF=other.elf SHAKEDOWN_RECORD=replace",
            true,
            "EQUAL",
        ),
    ] {
        assert_prints(
            &scratch,
            &format!("RECORDING=a.rec {variables}"),
            succeeds,
            expected,
        );
    }
}

#[test]
fn the_default_folder_is_this_users_alone() {
    let scratch = Scratch::new();
    let folder = scratch.path(
        Options::default()
            .save_in
            .file_name()
            .unwrap()
            .to_str()
            .unwrap(),
    );
    assert_prints(
        &scratch,
        "LIMIT=0",
        false,
        &format!("{}/filling-", folder.display()),
    );
    assert_eq!(
        folder.metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );

    fs::set_permissions(&folder, Permissions::from_mode(0o777)).unwrap();
    assert_prints(&scratch, "LIMIT=0", false, "others can write to it");
    fs::remove_dir_all(&folder).unwrap();
    symlink(scratch.path(""), &folder).unwrap();
    assert_prints(&scratch, "LIMIT=0", false, "it is a link");
}

#[test]
fn a_port_does_not_outlive_a_test_that_is_killed() {
    let scratch = Scratch::new();
    let file = scratch.path("id");
    let mut test = shell(&scratch, r#"exec "$BINARY" --exact commands::subject"#);
    test.env(
        "SHAKEDOWN_PORT_CMD",
        format!("{}; wait", start_sleeper(&file)),
    );
    test.envs([("SHAKEDOWN_RUNS", "1"), ("SHAKEDOWN_PORT_TIMEOUT", "600")]);
    let mut test = test.stdout(Stdio::null()).spawn().unwrap();
    wait_until("the port starts", || file.exists());
    test.kill().unwrap();
    test.wait().unwrap();
    assert_sleeper_ends(&file);
}
