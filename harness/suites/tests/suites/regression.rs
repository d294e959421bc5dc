//! The regression suite. `SHAKEDOWN_ELF` and `SHAKEDOWN_RUNS` point it at another executable and
//! a longer run.

use shakedown_diff::prelude::*;

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/regressions");

#[track_caller]
fn equal(suite: &str, model: Model) {
    shakedown_suites::by_name(suite)
        .unwrap()
        .test_with(Options {
            runs: 50,
            float: Some(model),
            regressions: Some(FOLDER.into()),
            ..Options::default()
        });
}

#[test]
fn camera_console() {
    equal("camera", Model::Console);
}

#[test]
fn camera_truncate() {
    equal("camera", Model::Truncate);
}

#[test]
fn camera_ieee() {
    equal("camera", Model::Ieee);
}

#[test]
fn field_ieee() {
    equal("field", Model::Ieee);
}

#[test]
fn field_console() {
    equal("field", Model::Console);
}

#[test]
fn field_truncate() {
    equal("field", Model::Truncate);
}
