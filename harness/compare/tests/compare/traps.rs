//! Each function of `traps.c` is one way to a false alarm or to a miss.

use shakedown_compare::{Compare, Files, Report, Verdict};

use crate::{Bench, assert_has, difference, verdict};

fn run(original: &str, rebuilt: &str) -> Report {
    Bench::new().files(original, rebuilt).run().unwrap()
}

/// `others` have a verdict that their name does not say.
#[track_caller]
fn assert_named_verdicts(report: &Report, others: &[(&str, Verdict)]) {
    assert!(report.functions.len() > 50);
    let is_wrong = |it: &&shakedown_compare::Function| {
        let found = it.finding.verdict;
        match (
            others.iter().find(|other| other.0 == it.name),
            it.name.split('_').next(),
        ) {
            (Some((_, wanted)), _) => found != *wanted,
            (_, Some("bad")) => found != Verdict::Diverged,
            (_, Some("doubt")) => found != Verdict::Inconclusive,
            _ => found > Verdict::Equal,
        }
    };
    let wrong: Vec<_> = report
        .functions
        .iter()
        .filter(is_wrong)
        .map(ToString::to_string)
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn two_objects() {
    let report = run("original.o", "wrong.o");
    assert_named_verdicts(&report, &[]);
    let order = report.functions.iter().filter(|it| {
        it.finding
            .difference
            .as_ref()
            .is_some_and(|it| it.is_operand_order)
    });
    assert_eq!(
        Vec::from_iter(order.map(|it| &it.name)),
        ["bad_order", "doubt_product"]
    );
    for (name, parts) in [
        (
            "bad_roll",
            &[
                "roll() returned 2",
                "difficulty = 3",
                "a0->0x4 = 5",
                "10 against 11",
            ][..],
        ),
        (
            "bad_string",
            &[r#"argument a0 of print(): "ready" against "reedy""#],
        ),
        ("bad_alias", &["a1 = a0"]),
        (
            "bad_edge",
            &["a0->0x0 = 0x1e240", "calls roll() against returns"],
        ),
        (
            "bad_zero_over_zero",
            &["a0->0x4 on return: 0 against unchanged"],
        ),
        ("bad_null_check", &["uses a null pointer, with a0 = 0"]),
        (
            "ok_addresses",
            &["100% of the original and 100% of the rebuilt"],
        ),
        ("doubt_coverage", &["of the original's instructions ran"]),
        ("doubt_sharing", &["a0->0xc", "reach one object"]),
        ("doubt_overrun", &["seems to overrun its array"]),
        ("doubt_unread", &["other bytes, in the word at 0x20"]),
        ("bad_exported", &["7 against 8, with a0 = 211"]),
        ("doubt_slow", &["may only be slow"]),
        ("bad_beside_slow", &["lives = 78"]),
        ("doubt_product", &["not known for __mulsc3"]),
        ("doubt_between", &["between two items"]),
        (
            "doubt_change",
            &["differ in few instructions", "never took effect"],
        ),
        ("bad_beside_sharing", &["lives = 78"]),
        ("bad_changed_field", &["aim().a0->0x4 = 1"]),
        ("bad_unset_case", &["a0->0x8 as aim() gets it"]),
        ("doubt_think", &["a1 differs at a call of a0->0x4"]),
        ("doubt_last_field", &["only if a callee changes"]),
        ("doubt_bound", &["never took effect"]),
        ("bad_overshoot_index", &["with a0 = 0x1388"]),
        ("doubt_spill", &["may belong to another local"]),
    ] {
        assert_has(report.function(name).unwrap().summary(), parts);
    }
    let spill = difference(report.function("doubt_spill").unwrap());
    assert_has(&spill.original.value, &["aim().a0->0xc->0x0"]);
    assert_has(&spill.rebuilt.value, &["aim().a0->0x0"]);
    let store = difference(report.function("bad_field").unwrap());
    assert_has(&store.original.location, &["bad_field+0x"]);
    assert!(
        store.original.instruction.starts_with('s') && store.rebuilt.instruction.starts_with('s')
    );
}

#[test]
fn an_executable_shows_what_its_callees_take() {
    // A callee that both files have is followed.
    for (original, rebuilt, last_field) in [
        ("game.elf", "wrong.o", Verdict::Inconclusive),
        ("game.elf", "wrong.elf", Verdict::Diverged),
        ("mirrored.elf", "wrong.o", Verdict::Inconclusive),
    ] {
        assert_named_verdicts(
            &run(original, rebuilt),
            &[
                ("doubt_argument", Verdict::Equal),
                ("bad_unseen_reader", Verdict::Equal),
                ("doubt_last_field", last_field),
                ("doubt_spill", Verdict::Equal),
            ],
        );
    }
}

#[test]
fn position_independent_mips32_code() {
    // It has IEEE's floats, and no devices.
    let others = [
        ("bad_order", Verdict::Equal),
        ("doubt_product", Verdict::Equal),
        ("bad_hardware", Verdict::Inconclusive),
    ];
    assert_named_verdicts(&run("pic.o", "pic-wrong.o"), &others);
}

#[test]
fn dwarf_names_fields_and_settles_doubts() {
    let report = run("original.o", "typed.o");
    let settled = [
        ("doubt_result", Verdict::Equal),
        ("doubt_argument", Verdict::Equal),
        ("doubt_think", Verdict::Equal),
        ("doubt_callback", Verdict::Equal),
        ("doubt_hurt", Verdict::Diverged),
        ("doubt_bool", Verdict::Diverged),
        ("doubt_sharing", Verdict::Diverged),
        ("bad_types", Verdict::Inconclusive),
        ("doubt_between", Verdict::Equal),
    ];
    assert_named_verdicts(&report, &settled);
    assert_has(
        report.function("bad_roll").unwrap().summary(),
        &["e->flags = 5"],
    );
    assert_has(
        report.function("bad_third_node").unwrap(),
        &["e->next->next->hp"],
    );
}

#[test]
fn other_optimisation_raises_no_alarm() {
    for (original, rebuilt) in [
        ("original.o", "small.o"),
        ("original.o", "plain.o"),
        ("plain.o", "original.o"),
        ("game.elf", "small.o"),
    ] {
        let report = run(original, rebuilt);
        assert_eq!(
            report.count(Verdict::Diverged),
            0,
            "{original} {rebuilt}: {report}"
        );
        // Two of these have an empty loop, which only `plain.o` keeps.
        assert!(
            report.count(Verdict::Inconclusive) <= 10,
            "{original} {rebuilt}: {report}"
        );
    }
}

#[test]
fn the_same_code_at_other_addresses_is_identical() {
    for (original, rebuilt) in [
        ("original.o", "original.o"),
        ("game.elf", "original.o"),
        ("original.o", "game.elf"),
        ("game.elf", "moved.elf"),
        ("pic.o", "pic.o"),
    ] {
        let report = run(original, rebuilt);
        assert!(
            report.functions.len() > 50 && report.passed(),
            "{original} {rebuilt}: {report}"
        );
        let other: Vec<_> = report
            .functions
            .iter()
            .filter(|it| it.finding.verdict != Verdict::Identical)
            .map(|it| &it.name)
            .collect();
        assert!(other.is_empty(), "{original} {rebuilt}: {other:?}");
    }
}

#[test]
fn a_ram_dump_gives_the_first_values() {
    let bench = Bench::new();
    let program = shakedown_program::Program::open(crate::guest("game.elf")).unwrap();
    let mut ram = vec![0; 32 << 20];
    for (at, bytes) in program.segments() {
        ram[at as usize..][..bytes.len()].copy_from_slice(bytes);
    }
    // An enemy on the game's own heap, in the one state that shows the fault.
    ram[program.address("difficulty").unwrap() as usize] = 3;
    ram[0x80_0004] = 5;
    let files = Files {
        ram: Some(bench.write("eeMemory.bin", ram)),
        ..Files::default()
    };
    let settings = Some(bench.write("shakedown.toml", "ranges = { a0 = 0x800000 }"));
    let report = Compare {
        files: files.clone(),
        settings,
        ..bench.files("game.elf", "wrong.o")
    }
    .function("bad_roll")
    .run()
    .unwrap();
    assert_eq!(verdict(&report, "bad_roll"), Verdict::Diverged);
    let names = Vec::from_iter(
        difference(&report.functions[0])
            .input
            .iter()
            .map(|it| &it.name),
    );
    assert_eq!(names, ["a0", "roll()"]);
    let error = Compare {
        files,
        ..bench.files("original.o", "wrong.o")
    }
    .run()
    .unwrap_err();
    assert_has(error, &["eeMemory.bin", "executable"]);
}

#[test]
fn a_stripped_executable_with_constants_among_its_variables() {
    let files = Files {
        symbols: vec![crate::guest("retail.txt")],
        ..Files::default()
    };
    let bench = Bench::new();
    let run = |rebuilt| {
        Compare {
            files: files.clone(),
            ..bench.files("retail.elf", rebuilt)
        }
        .run()
        .unwrap()
    };
    let same = run("small.o");
    assert!(
        same.count(Verdict::Identical) > 45 && same.count(Verdict::Diverged) == 0,
        "{same}"
    );
    let wrong = run("wrong.o");
    for function in &wrong.functions {
        let is_bad = function.name.starts_with("bad_") && function.name != "bad_unseen_reader";
        let forbidden = if is_bad {
            [Verdict::Identical, Verdict::Equal]
        } else {
            [Verdict::Diverged; 2]
        };
        assert!(!forbidden.contains(&function.finding.verdict), "{function}");
    }
    assert!(wrong.count(Verdict::Diverged) > 28, "{wrong}");
}

#[test]
fn a_table_is_not_taken_for_the_variable_before_it() {
    let report = run("bias.o", "bias-wrong.o");
    for name in ["passed", "passed_by_other_code", "loaded"] {
        assert_eq!(verdict(&report, name), Verdict::Diverged, "{name}");
    }
}
