//! The builds of `guest/consoles.c` for the PS1 and the N64.

use shakedown_compare::{Compare, Verdict};

use crate::{Bench, assert_has, difference, verdict};

#[test]
fn optimised_builds_are_equal_and_wrong_ones_diverge() {
    let bench = Bench::new();
    for console in ["ps1", "n64"] {
        for (build, expected) in [("plain", Verdict::Equal), ("wrong", Verdict::Diverged)] {
            let files = bench.files(format!("{console}.o"), format!("{console}-{build}.o"));
            let report = files.run().unwrap();
            for name in ["heal", "share", "blend", "is_last"] {
                assert_eq!(verdict(&report, name), expected, "{console} {name}");
            }
        }
    }
}

#[test]
fn a_square_root_may_be_a_call_or_an_instruction() {
    let bench = Bench::new();
    for (build, expected) in [
        ("n64.o", Verdict::Equal),
        ("n64-wrong.o", Verdict::Diverged),
    ] {
        let files = bench.files("n64-plain.o", build).function("length");
        assert_eq!(
            verdict(&files.run().unwrap(), "length"),
            expected,
            "{build}"
        );
    }
}

#[test]
fn a_missing_nop_diverges() {
    let report = Bench::new().files("ps1.o", "ps1-wrong.o").run().unwrap();
    assert_eq!(verdict(&report, "late"), Verdict::Diverged);
}

#[test]
fn the_registers_of_the_gte_are_inputs_and_effects() {
    let bench = Bench::new();
    let [plain, wrong] =
        ["ps1-plain.o", "ps1-wrong.o"].map(|it| bench.files("ps1.o", it).run().unwrap());
    for (name, effect) in [
        ("set_depth", "gte39 on return"),
        ("set_late", "gte39 when draw() is called"),
        ("project", "gte"),
    ] {
        assert_eq!(verdict(&plain, name), Verdict::Equal, "{name}");
        assert_eq!(verdict(&wrong, name), Verdict::Diverged, "{name}");
        assert_has(&difference(wrong.function(name).unwrap()).effect, &[effect]);
    }
    assert_eq!(verdict(&wrong, "borrow"), Verdict::Equal);

    let settings = Some(bench.write("shakedown.toml", r#"accept = ["gte38", "gte39"]"#));
    let accepted = Compare {
        settings,
        ..bench.files("ps1.o", "ps1-wrong.o")
    }
    .run()
    .unwrap();
    assert_eq!(verdict(&accepted, "set_depth"), Verdict::Equal);
}
