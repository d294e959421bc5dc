//! A default-sized run takes every branch of the original both ways, unless it cannot.

use crate::support::{run, unshrunk};

/// The functions that must be entered, and those with directions never taken, with their number.
#[track_caller]
fn reaches(suite: &str, under_test: &[&str], unreachable: &[(&str, usize)]) {
    let report = run(suite, &unshrunk()).unwrap();
    for name in under_test {
        let entered = report.coverage.iter().any(|it| it.name.contains(name));
        assert!(entered, "{name} was never entered");
    }
    let missed: Vec<_> = (report.coverage.iter())
        .map(|it| (&*it.name, it.directions.total - it.directions.reached))
        .filter(|&(_, missed)| missed > 0)
        .collect();
    assert_eq!(missed, unreachable, "{report:#}");
}

#[test]
fn camera() {
    let functions = ["cameraShake", "cameraShockAbsorber", "cameraSet", "atan2"];
    // The shake_probe protocol has neither another camera nor a player. `field` has both.
    reaches("camera", &functions, &[("cameraSet", 2)]);
}

#[test]
fn field() {
    let functions = [
        "cameraShake",
        "cameraShockAbsorber",
        "cameraSet",
        "checkCameraShakeRange",
        "ccCheckCameraDeg",
        "ccEnemyCheckNote",
        "ccTransPosFW2LW",
        "W2PPos",
        "P2WPos",
        "atanf",
    ];
    reaches("field", &functions, &[]);
}
