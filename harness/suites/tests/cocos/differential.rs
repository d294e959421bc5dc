//! The port against the stand-in, and how much of the stand-in that reaches.

use std::path::Path;

use shakedown_diff::prelude::*;
use shakedown_suites::cocos::harness;

#[test]
fn the_port_equals_the_original() {
    let regressions = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/regressions");
    harness().test_with(Options {
        runs: 200,
        regressions: Some(regressions),
        ..Options::default()
    });
}

#[test]
fn a_default_run_is_busy_and_takes_every_branch_both_ways() {
    let report = harness().run(&Options::default()).unwrap();
    println!("{report:#}");
    assert_eq!((report.status, report.frames), (Status::Equal, 4800));
    assert!(report.stats["busy_frames"] > 4800 * 3 / 4);
    // No direction is unreachable, so there is no list of exceptions.
    for function in &report.coverage {
        let (directions, name) = (function.directions, &function.name);
        assert_eq!(directions.reached, directions.total, "{name}");
    }
    // A function that is never entered has no row, so it could not fail the check above.
    let program = shakedown_suites::cocos::Cocos.program().unwrap();
    for pattern in [
        "::update(",
        "::step(",
        "::stop(",
        "::startWithTarget(",
        "ParabolaTo::",
    ] {
        let symbols = program.search(pattern);
        assert!(!symbols.is_empty(), "{pattern}");
        for symbol in symbols {
            let mut starts = report.coverage.iter().map(|row| row.lines[0].address);
            assert!(starts.any(|start| start == symbol.address), "{symbol:?}");
        }
    }
}

#[test]
fn a_recording_of_one_node_holds() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cocos/samples/one-node.rec");
    let report = harness().check(&path, &Options::default()).unwrap();
    assert_eq!((report.status, report.frames), (Status::Equal, 400));
}
