//! Scenario files, as they are saved and as people edit them.

use shakedown_diff::ScenarioFile;
use shakedown_diff::prelude::*;

use crate::support::*;
use crate::tank::{Bug, Event, TankSuite, tank};

const SAMPLE: &str = include_str!("../samples/version-1.json");

fn load(bytes: impl AsRef<[u8]>) -> Result<Scenario<Event>> {
    ScenarioFile::open(Scratch::new().write("edited.json", bytes))?.scenario(&TankSuite)
}

#[test]
fn version_1_loads() {
    let first = vec![Event::Fill { amount: 30 }, Event::Warm { factor: 0.1 }];
    assert_eq!(
        load(SAMPLE).unwrap(),
        vec![first, vec![], vec![Event::Drain]].into()
    );
    let report = replay_file(&tank(Bug::None), "tests/samples/version-1.json").unwrap();
    assert_eq!(
        (report.status, report.float, report.frames),
        (Status::Equal, Model::Truncate, 2)
    );
}

#[test]
fn a_file_saved_another_way_loads_the_same() {
    let reordered = r#"{"frames": [[{"fill": {"amount": 30}}, {"warm": {"factor": 1e-1}}], [], ["drain"]],
        "float": "truncate", "suite": "tank", "version": 1}"#;
    let marked = format!("\u{feff}{SAMPLE}");
    let utf16: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        marked.into(),
        SAMPLE.replace('\n', "\r\n").into(),
        reordered.into(),
        utf16,
    ] {
        assert_eq!(load(bytes).unwrap(), load(SAMPLE).unwrap());
    }
}

#[test]
fn a_wrong_file_is_refused_with_its_line_or_field() {
    for (right, wrong, expected) in [
        ("\"version\": 1", "\"version\": 2", "`version` is 2"),
        ("\"version\": 1,", "", "missing field `version`"),
        ("\"tank\"", "\"pump\"", "`suite` is `pump`"),
        ("truncate", "nearest", "line 4"),
        ("\"note\"", "\"notes\"", "unknown field `notes`"),
        ("30", "\"30\"", "line 7"),
        ("30", "30.5", "line 7"),
        ("30", "30,\"amount\":31", "duplicate field `amount`"),
        ("30", "30,\"amont\":31", "`frames[0][0].fill.amont`"),
        ("30", "99", "an amount is below 40"),
        ("drain", "drian", "line 9"),
        ("[],", "[]", "line 9"),
        ("  ]\n}\n", "", "line 10"),
    ] {
        let text = SAMPLE.replace(right, wrong);
        assert_refused(load(&text), expected);
        assert_refused(load(&text), "edited.json: ");
    }
    assert_refused(
        load(scenario_text("tank", "[[], []]")),
        "must hold an event",
    );
    assert_refused(load(scenario_text("tank", &"[".repeat(100_000))), "line 1");
    assert_refused(load(""), "line 1");
    assert_refused(ScenarioFile::open("absent.json"), "absent.json");
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let scratch = Scratch::new();
    let file = std::fs::File::create(scratch.path("huge.json")).unwrap();
    file.set_len(1 << 32).unwrap();
    assert_refused(ScenarioFile::open(scratch.path("huge.json")), "over 64 MB");
}

#[test]
fn every_float_pattern_survives_json() {
    let edges = [
        0,
        1,
        0x8000_0000,
        0x7f7f_ffff,
        0x7f80_0000,
        0x7fff_ffff,
        u32::MAX,
    ];
    for bits in edges.into_iter().chain((0..u32::MAX).step_by(999_983)) {
        let text = serde_json::to_string(&F32(bits)).unwrap();
        assert_eq!(
            serde_json::from_str::<F32>(&text).unwrap(),
            F32(bits),
            "{text}"
        );
    }
}
