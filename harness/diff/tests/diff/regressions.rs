//! Folders of saved scenarios.

use shakedown_diff::Report;
use shakedown_diff::prelude::*;

use crate::support::*;
use crate::tank::{Bug, tank};

const PASSES: &str = r#"[[{"fill": {"amount": 1}}]]"#;
const FAILS: &str = r#"[["drain"]]"#;

fn run(scratch: &Scratch, bug: Bug) -> Result<Report> {
    tank(bug).run(&Options {
        regressions: Some(scratch.path("saved")),
        ..sized(2, 2)
    })
}

#[test]
fn files_are_replayed_first_wherever_and_however_they_are_named() {
    for name in [
        "saved/b.json",
        "saved/b.JSON",
        "saved/b.json.txt",
        "saved/deeper/b",
    ] {
        let scratch = Scratch::new();
        scratch.scenario("saved/a.json", PASSES);
        let failing = scratch.scenario(name, FAILS);
        let report = run(&scratch, Bug::RollsTwice).unwrap();
        assert_eq!((report.status, report.regressions), (Status::Diverged, 1));
        assert_eq!(report.site().unwrap().file, Some(failing));
        let fixed = run(&scratch, Bug::None).unwrap();
        assert_eq!(
            (fixed.status, fixed.regressions, fixed.runs),
            (Status::Equal, 2, 2)
        );
    }
}

#[test]
fn files_of_other_suites_are_counted_in_the_report() {
    let scratch = Scratch::new();
    scratch.write("saved/pump.json", scenario_text("pump", FAILS));
    scratch.write("saved/README.md", "What these are.");
    scratch.write("saved/.gitkeep", "");
    assert_says(
        run(&scratch, Bug::None).unwrap(),
        "not replayed  1 file of `pump`",
    );
}

#[test]
fn a_file_that_cannot_be_replayed_stops_the_run() {
    for (text, expected) in [
        (scenario_text("Tank ", PASSES), "`suite` is `Tank `"),
        (
            scenario_text("tank", r#"[["rest"]]"#),
            "leaves anything to compare",
        ),
        (
            scenario_text("tank", r#"[["leak"]]"#),
            "unknown variant `leak`",
        ),
        (String::new(), "a.json"),
    ] {
        let scratch = Scratch::new();
        scratch.write("saved/a.json", text);
        assert_refused(run(&scratch, Bug::None), expected);
    }
    assert_refused(run(&Scratch::new(), Bug::None), "saved");
}
