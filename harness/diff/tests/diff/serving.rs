//! Serving a side in the default protocol, and reading such replies.

use shakedown_diff::prelude::*;
use shakedown_diff::{Side, Source, View};

use crate::support::*;
use crate::tank::{Bug, WARMTH, tank};

fn serve(side: Side, requests: &str) -> Result<String> {
    let mut replies = Vec::new();
    tank(Bug::None).probe(side, &mut requests.as_bytes(), &mut replies, &sized(1, 1))?;
    Ok(String::from_utf8(replies).unwrap())
}

#[test]
fn both_sides_answer_each_event_with_their_observations() {
    let requests =
        "\u{feff}{\"fill\": {\"amount\": 3}}\r\n\r\n{\"warm\": {\"factor\": 0}}\n\"drain\"";
    let heat = WARMTH.to_bits();
    let expected =
        format!("{{\"tank\":[3,0]}}\n{{\"tank\":[3,{heat}]}}\n{{\"tank\":[-10,{heat}]}}\n");
    assert_eq!(serve(Side::Original, requests).unwrap(), expected);
    assert_eq!(serve(Side::Port, requests).unwrap(), expected);
}

#[test]
fn a_wrong_request_or_a_fault_names_the_request() {
    assert_refused(serve(Side::Port, "\"drain\"\nleak\n"), "request 2, `leak`");
    let fault = serve(Side::Original, "{\"peek\": 1610612736}").unwrap_err();
    assert_eq!(fault.exit_status(), 3);
}

#[test]
fn a_float_in_a_reply_is_its_bits_and_nothing_else() {
    let scratch = Scratch::new();
    let source = Source::File(scratch.scenario("warm.json", r#"[[{"warm": {"factor": 0}}]]"#));
    for (value, status) in [
        ("[0, 1066192076]", Status::Equal),
        (r#"[0, "3f8ccccc"]"#, Status::Equal),
        (r#"{"heat": 1066192076, "level": 0}"#, Status::Equal),
        ("[0, 1066192077]", Status::Diverged),
        ("[0, 1.1]", Status::Fault),
        ("[0, 5361159372]", Status::Fault),
        ("[0]", Status::Fault),
        ("[0, 1066192076, 0]", Status::Fault),
        (r#"{"heat": 1066192076}"#, Status::Fault),
        (
            r#"{"heat": 1066192076, "level": 0, "spare": 0}"#,
            Status::Fault,
        ),
    ] {
        let options = Options {
            port_cmd: Some(format!("echo '{{\"tank\": {value}}}'")),
            ..sized(1, 1)
        };
        let report = tank(Bug::None)
            .replay(&source, View::default(), &options)
            .unwrap();
        assert_eq!(report.status, status, "{value}: {report}");
    }
}
