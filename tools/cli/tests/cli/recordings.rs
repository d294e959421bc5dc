//! `record` and `check`.

use std::fs;

use shakedown_suites::NAMES;

use crate::shell::{Shell, WRONG_PORT, assert_has, text};

#[test]
fn a_check_compares_what_the_run_would() {
    let shell = Shell::new();
    let options = "--seed 4 --runs 3 --frames 40 --float truncate";
    for suite in NAMES {
        let saved = shell.json(&format!("record {suite} a.rec --replace {options}"), 0);
        assert_eq!(saved["recording"]["suite"], *suite);
        let checked = shell.json("check a.rec", 0);
        let run = shell.json(&format!("run {suite} {options}"), 0);
        for key in ["suite", "executable", "float", "seed", "frames", "values"] {
            assert_eq!(checked[key], run[key], "{suite}: {key}");
        }
    }
}

#[test]
fn a_wrong_port_is_caught_without_the_executable() {
    let shell = Shell::new();
    shell.run("record camera a.rec --runs 2 --elf GAME.ELF", 0);
    fs::remove_file(shell.path("GAME.ELF")).unwrap();
    shell.run("check a.rec --port-cmd 'shakedown probe'", 0);
    let found = &shell.json(&format!("check a.rec {WRONG_PORT} --html a.html"), 1)["divergence"];
    let again = shell.line(text(&found["replay"]), 1);
    assert_has(&again.out, &["DIVERGED", text(&found["field"])]);
    assert!(shell.path("a.html").is_file());
    shell.run("check a.rec --port-cmd false", 3);
}

#[test]
fn a_damaged_recording_is_refused() {
    let shell = Shell::new();
    shell.run("record camera a.rec --runs 1", 0);
    let whole = shell.read("a.rec");
    shell.write("a.rec", &whole[..whole.len() - 1]);
    shell.fails("check a.rec", 2, &["a.rec", "truncated"]);
    shell.fails("check GAME.ELF", 2, &["GAME.ELF", "not a recording"]);
    shell.fails("check b.rec", 2, &["b.rec", "No such file"]);
}

#[test]
fn a_missing_folder_is_named_as_the_cause() {
    let parts = ["absent/a.rec: its folder does not exist"];
    Shell::new().fails("record camera absent/a.rec", 2, &parts);
}

#[test]
fn a_users_recording_is_checked_against_a_command() {
    use shakedown_diff::prelude::*;

    let shell = Shell::new();
    let suite = SuiteBuilder::new("mine", shell.path("GAME.ELF"))
        .draw(|rng| rng.random_range(-9..9))
        .original(|_, m, &n: &i32, out| {
            out.add("n", m.call("fptosi", args![n as f32])?.int());
            Ok(())
        });
    let diff = suite.port((), |_, _, _| ());
    diff.record(&shell.path("mine.rec"), &Options::default())
        .unwrap();

    shell.write("right.sed", r#"s/.*/{"n":&}/"#);
    shell.write("wrong.sed", r#"s/-//; s/.*/{"n":&}/"#);
    shell.run("check mine.rec --port-cmd 'sed -uf right.sed'", 0);
    shell.run(
        "check mine.rec --port-cmd 'sed -uf wrong.sed' --html page.html",
        1,
    );
    shell.fails("check mine.rec", 2, &["`mine`", "--port-cmd"]);
}

#[test]
fn another_suites_recording_is_kept_unless_it_is_to_be_replaced() {
    let shell = Shell::new();
    shell.run("record camera a.rec --runs 1", 0);
    let before = shell.read("a.rec");
    shell.fails("record cocos a.rec --runs 1", 2, &["left alone", "replace"]);
    assert_eq!(shell.read("a.rec"), before);
    shell.run("record camera a.rec --runs 2", 0);
    shell.run("record cocos a.rec --runs 1 --replace", 0);
}

#[test]
fn a_path_that_is_not_text_leaves_the_json_whole() {
    let (shell, odd) = (Shell::new(), r"$'\xff'");
    shell.json(&format!("record camera {odd}.rec --runs 1"), 0);
    shell.json(&format!("check {odd}.rec"), 0);
    shell.json(
        &format!("run {WRONG_PORT} --shrink-time 0.01 --save-in {odd}"),
        1,
    );
    shell.json(&format!("replay {odd}/*.json"), 0);
}
