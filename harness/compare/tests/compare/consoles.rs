//! The builds of `guest/consoles.c` for the PS1 and the N64.

use shakedown_compare::Verdict;

use crate::{Bench, assert_has, verdict};

#[test]
fn optimised_builds_are_equal_and_wrong_ones_diverge() {
    let bench = Bench::new();
    for console in ["ps1", "n64"] {
        for (build, expected) in [("plain", Verdict::Equal), ("wrong", Verdict::Diverged)] {
            let files = bench.files(format!("{console}.o"), format!("{console}-{build}.o"));
            let report = files.run().unwrap();
            for name in ["heal", "share", "blend"] {
                // With soft floats it ends in a call, so nothing shows that it has a result.
                let is_unsure = (console, build, name) == ("ps1", "wrong", "blend");
                let expected = if is_unsure {
                    Verdict::Inconclusive
                } else {
                    expected
                };
                assert_eq!(verdict(&report, name), expected, "{console} {name}");
            }
        }
    }
}

#[test]
fn a_missing_nop_diverges_and_the_gte_is_not_vouched_for() {
    let report = Bench::new().files("ps1.o", "ps1-wrong.o").run().unwrap();
    assert_eq!(verdict(&report, "late"), Verdict::Diverged);
    assert_eq!(verdict(&report, "set_depth"), Verdict::Inconclusive);
    assert_has(report, &["the GTE"]);
}
