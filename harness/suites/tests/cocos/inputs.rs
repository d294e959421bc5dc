//! Scenario files and executables that the suite cannot use.

use std::fs;

use serde_json::{Value, json};
use shakedown_diff::prelude::*;
use shakedown_diff::{Report, Side, Source, View};
use shakedown_suites::cocos::harness;

fn replay(frames: Value) -> Result<Report> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let contents = json!({"version": 1, "suite": "cocos", "float": "console", "frames": frames});
    fs::write(&file, contents.to_string()).unwrap();
    harness().replay(
        &Source::File(file.path().into()),
        View::default(),
        &Options::default(),
    )
}

#[test]
fn a_scenario_that_makes_no_sense_is_refused() {
    let step = json!({"step": {"dt": 0.5}});
    let turn = |angle| json!({"type": "rotate_by", "duration": 1, "angle": angle});
    let eased = |rate, inner| json!({"run": {"type": "ease_in_out", "rate": rate, "inner": inner}});
    let far = json!({"scene": {"position": [0, 3e38], "rotation": 0, "rand_state": 1}});
    let sound = eased(2, turn(json!(90)));
    assert_eq!(
        replay(json!([[sound, step]])).unwrap().status,
        Status::Equal
    );
    for (frames, cause) in [
        (json!([[sound]]), "there is no `step`"),
        (
            json!([[step], [step, far]]),
            "`frames[1][1]`: `position` must be",
        ),
        (
            json!([[eased(-1, turn(json!(90))), step]]),
            "`rate` must be from 0",
        ),
        (
            json!([[eased(2, turn(json!("0x7fc00000"))), step]]),
            "`angle` must be",
        ),
    ] {
        let error = replay(frames).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

fn run_on(executable: &[u8]) -> Result<Report> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("libgame.so");
    fs::write(&path, executable).unwrap();
    harness().run(&Options {
        elf: Some(path),
        save_in: folder.path().into(),
        ..Options::default()
    })
}

/// The stand-in, with the last letter of an import's name changed to `q`.
fn misspelling(import: &str) -> Vec<u8> {
    let (mut library, name) = (shakedown_fixtures::COCOS.to_vec(), format!("{import}\0"));
    while let Some(at) = (library.windows(name.len())).position(|it| it == name.as_bytes()) {
        library[at + import.len() - 1] = b'q';
    }
    library
}

#[test]
fn an_import_that_nobody_serves_is_named() {
    let fault = run_on(&misspelling("rand")).unwrap().fault.unwrap();
    assert_eq!(fault.side, Side::Original);
    let in_set_up = run_on(&misspelling("powf")).unwrap_err();
    assert_eq!(in_set_up.exit_status(), 3);
    for (message, name) in [(fault.message, "ranq"), (in_set_up.to_string(), "powq")] {
        assert!(
            message.contains("import") && message.contains(name),
            "{message}"
        );
    }
}

#[test]
fn another_game_is_refused_for_the_symbol_that_it_lacks() {
    let error = run_on(shakedown_fixtures::CAMERA).unwrap_err();
    assert!(error.to_string().contains("CCScheduler::update"), "{error}");
    assert_eq!(error.exit_status(), 2);
}
