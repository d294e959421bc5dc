//! What `ci/mutants` runs on each mutant: default-sized differential runs, and nothing else.

use shakedown_diff::prelude::*;
use shakedown_suites::{camera, cocos, field};

fn equal(harness: &dyn Harness, model: Model) {
    let options = Options {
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
        equal(&*field::harness(), model);
        equal(&*camera::harness(), model);
    }
}

#[test]
fn cocos() {
    equal(&*cocos::harness(), Model::default());
}
