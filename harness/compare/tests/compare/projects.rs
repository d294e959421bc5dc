//! Units, the cache, baselines and saved inputs.

use std::fs;

use serde_json::json;
use shakedown_compare::{Compare, Report, Status, Verdict};

use crate::{Bench, assert_has, difference, guest, verdict};

fn project(bench: &Bench, names: &[&str]) -> Compare {
    Compare {
        functions: names.iter().map(|it| it.to_string()).collect(),
        search: 100,
        ..Compare::project(bench.path(""))
    }
}

fn one_unit(rebuilt: &str) -> Bench {
    let bench = Bench::new();
    bench.copy("original.o", "target.o");
    bench.copy(rebuilt, "base.o");
    let units = json!([{"name": "traps", "target_path": "target.o", "base_path": "base.o"}, {"target_path": "target.o", "base_path": null}]);
    bench.write("objdiff.json", json!({"units": units}).to_string());
    bench
}

/// Changes the bytes of a file that are `old`.
fn patch(bench: &Bench, name: &str, old: &[u8], new: &[u8]) {
    let mut bytes = fs::read(bench.path(name)).unwrap();
    let at = bytes.windows(old.len()).position(|it| it == old).unwrap();
    bytes[at..][..new.len()].copy_from_slice(new);
    bench.write(name, bytes);
}

fn cached(report: &Report) -> Vec<&str> {
    report
        .functions
        .iter()
        .filter(|it| it.is_cached)
        .map(|it| &*it.name)
        .collect()
}

#[test]
fn the_cache_serves_only_what_has_not_changed() {
    let bench = one_unit("small.o");
    let compare = project(
        &bench,
        &[
            "ok_addresses",
            "bad_constant",
            "ok_constant_table",
            "ok_expanded",
        ],
    );
    bench.copy("plain.o", "base.o");
    let first = compare.run().unwrap();
    assert!(first.passed() && cached(&first).is_empty(), "{first}");
    assert_eq!(cached(&compare.run().unwrap()).len(), 4);

    patch(&bench, "base.o", b"hello", b"jello");
    patch(&bench, "base.o", &[27, 0, 81, 0], &[28]);
    let edited = compare.run().unwrap();
    assert_eq!(cached(&edited), ["ok_expanded", "bad_constant"]);
    assert_eq!(edited.count(Verdict::Diverged), 2);

    assert!(
        cached(
            &Compare {
                seed: 1,
                ..compare.clone()
            }
            .run()
            .unwrap()
        )
        .is_empty()
    );
    bench.write(
        "shakedown.toml",
        "[function.ok_expanded]\naccept = ['result']",
    );
    assert!(!cached(&compare.run().unwrap()).contains(&"ok_expanded"));
    for file in fs::read_dir(bench.path(".shakedown/cache")).unwrap() {
        fs::write(file.unwrap().path(), "{damaged").unwrap();
    }
    assert!(cached(&compare.run().unwrap()).is_empty());
}

#[test]
fn a_change_to_a_followed_callee_is_noticed() {
    let bench = one_unit("original.o");
    bench.copy("wrong.o", "target.o");
    let compare = project(&bench, &["ok_expanded"]);
    assert_has(compare.run().unwrap(), &["equal", "followed: triple"]);
    // The start of `triple`: sll v0, a0, 1; jr ra; addu v0, v0, a0.
    let triple = [0x0004_1040_u32, 0x03e0_0008, 0x0044_1021]
        .map(u32::to_le_bytes)
        .concat();
    patch(&bench, "base.o", &triple, &[0x80]);
    assert_eq!(
        verdict(&compare.run().unwrap(), "ok_expanded"),
        Verdict::Diverged
    );
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    let bench = one_unit("wrong.o");
    let run = |jobs| {
        json!(
            Compare {
                jobs,
                uses_cache: false,
                search: 30,
                ..project(&bench, &[])
            }
            .run()
            .unwrap()
        )
    };
    assert_eq!(run(1), run(3));
}

#[test]
fn a_damaged_unit_is_named_and_fails_the_rest() {
    let bench = Bench::new();
    for folder in ["expected", "build"] {
        fs::create_dir(bench.path(folder)).unwrap();
        bench.copy("original.o", &format!("{folder}/sound.o"));
        bench.copy("original.o", &format!("{folder}/cut.o"));
    }
    bench.write(
        "build/cut.o",
        &fs::read(guest("original.o")).unwrap()[..900],
    );
    let objects = json!([{"path": "sound.o"}, {"path": "cut.o"}, {"path": "not-started.o"}]);
    bench.write(
        "objdiff.json",
        format!(
            "\u{feff}{}",
            json!({"target_dir": "expected", "base_dir": "build", "objects": objects})
        ),
    );
    let report = project(&bench, &[]).run().unwrap();
    assert_eq!(
        (report.status, report.skipped.len()),
        (Status::Inconclusive, 1)
    );
    assert_eq!(report.count(Verdict::Identical), report.functions.len());
    assert_has(report, &["SKIPPED", "cut.o", "truncated"]);

    bench.write("objdiff.json", r#"{"units": []}"#);
    assert_eq!(
        project(&bench, &[]).run().unwrap().status,
        Status::Inconclusive
    );
}

#[test]
fn mappings_pair_names_that_differ() {
    let bench = one_unit("original.o");
    patch(&bench, "base.o", b"\0play\0", b"\0sing\0");
    assert_eq!(
        verdict(
            &project(&bench, &["bad_argument"]).run().unwrap(),
            "bad_argument"
        ),
        Verdict::Diverged
    );
    let unit = json!({"target_path": "target.o", "base_path": "base.o", "symbol_mappings": {"play": "sing"}});
    bench.write("objdiff.json", json!({"units": [unit]}).to_string());
    assert_eq!(
        verdict(
            &project(&bench, &["bad_argument"]).run().unwrap(),
            "bad_argument"
        ),
        Verdict::Identical
    );
}

#[test]
fn a_baseline_fails_only_what_is_new() {
    let bench = one_unit("wrong.o");
    let path = bench.path("baseline.json");
    let mut report = project(&bench, &["bad_sign", "doubt_result"])
        .run()
        .unwrap();
    assert!(report.save_baseline(&bench.path("objdiff.json")).is_err());
    report.save_baseline(&path).unwrap();
    assert_has(&report, &["NO WORSE: 2 functions"]);
    let status = |names| {
        Compare {
            baseline: Some(path.clone()),
            ..project(&bench, names)
        }
        .run()
        .unwrap()
        .status
    };
    assert_eq!(status(&["bad_sign", "doubt_result"]), Status::Equal);
    assert_eq!(status(&["bad_sign", "bad_string"]), Status::Diverged);
    bench.write("shakedown.toml", "declare = 'int doubt_result(int);'");
    assert_eq!(status(&["doubt_result"]), Status::Diverged);
}

#[test]
fn a_saved_input_shows_the_difference_with_no_search() {
    let bench = Bench::new();
    let found = bench
        .files("original.o", "wrong.o")
        .function("bad_roll")
        .run()
        .unwrap();
    let replay = difference(&found.functions[0])
        .replay
        .as_ref()
        .map(Into::into);
    // The game has other addresses than the object had.
    let again = Compare {
        replay: replay.clone(),
        search: 0,
        ..bench.files("game.elf", "wrong.o")
    }
    .run()
    .unwrap();
    assert_eq!(again.functions[0].summary(), found.functions[0].summary());
    assert!(
        Compare {
            replay,
            ..bench.files("game.elf", "small.o")
        }
        .run()
        .unwrap()
        .passed()
    );
}

#[test]
fn units_are_reported_in_the_order_of_the_project() {
    let bench = one_unit("original.o");
    let names = Vec::from_iter((0..12).rev().map(|it| format!("unit {it}")));
    let unit = |name| json!({"name": name, "target_path": "target.o", "base_path": "base.o"});
    let units = Vec::from_iter(names.iter().map(unit));
    bench.write("objdiff.json", json!({"units": units}).to_string());
    let compare = Compare {
        jobs: 4,
        ..project(&bench, &["ok_expanded"])
    };
    let functions = compare.run().unwrap().functions;
    let found = Vec::from_iter(functions.into_iter().filter_map(|it| it.unit));
    assert_eq!(found, names);
}

#[test]
fn a_change_to_the_table_after_a_variable_is_noticed() {
    let bench = one_unit("bias-wrong.o");
    bench.copy("bias.o", "target.o");
    let compare = project(&bench, &["loaded"]);
    compare.run().unwrap();
    assert_eq!(cached(&compare.run().unwrap()), ["loaded"]);
    patch(&bench, "base.o", &[3; 64], &[2; 64]);
    assert!(cached(&compare.run().unwrap()).is_empty());
}
