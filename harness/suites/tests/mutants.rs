//! What `ci/mutants` runs on each mutant: default-sized differential runs, and nothing else.

use std::path::{Path, PathBuf};

use shakedown_diff::prelude::*;
use shakedown_suites::{camera, cocos, field};

fn equal(harness: &dyn Harness, model: Model, elf: Option<PathBuf>) {
    let options = Options {
        elf,
        float: Some(model),
        jobs: Some(1),
        shrink: None,
        ..Options::default()
    };
    let report = harness.run(&options).unwrap();
    assert_eq!(report.status, Status::Equal, "{report}");
}

#[test]
fn camera() {
    for model in Model::ALL {
        equal(&*field::harness(), model, None);
        equal(&*camera::harness(), model, None);
    }
}

#[test]
fn cocos() {
    let with_cosf =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/built/cocos/libother.so");
    for elf in [None, Some(with_cosf)] {
        equal(&*cocos::harness(), Model::default(), elf);
    }
}
