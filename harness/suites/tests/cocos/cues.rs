//! Several nodes, cancelling, pausing and the time scale.

use serde_json::{Value, json};
use shakedown_diff::Side;
use shakedown_diff::prelude::*;
use shakedown_suites::cocos::{Cocos, CocosPort, Cue, Event};

use crate::probe::probe;

/// The port, with each cue turned into other events first.
struct Misread(CocosPort, fn(Cue) -> Vec<Cue>);

impl Port<Event> for Misread {
    fn apply(&mut self, event: &Event, out: &mut Observations) -> Result {
        match event {
            Event::Cue(cue) => (self.1(cue.clone()).into_iter())
                .try_for_each(|cue| self.0.apply(&Event::Cue(cue), out)),
            other => self.0.apply(other, out),
        }
    }
}

fn status(misread: fn(Cue) -> Vec<Cue>) -> Status {
    let options = Options {
        shrink: None,
        ..Options::default()
    };
    let diff = Diff::new(Cocos, move |_| Misread(CocosPort::default(), misread));
    diff.run(&options).unwrap().status
}

#[test]
fn a_default_run_tells_each_cue_from_its_neighbours() {
    assert_eq!(status(|cue| vec![cue]), Status::Equal);
    macro_rules! caught {
        ($($cue:pat => [$($instead:expr),*];)+) => {$(
            let found = status(|cue| match cue {
                $cue => vec![$($instead),*],
                other => vec![other],
            });
            assert_eq!(found, Status::Diverged, "{}", stringify!($cue => $($instead),*));
        )+};
    }
    caught! {
        // A pause that belongs to the node, and so outlasts its actions.
        Cue::Pause { node } => [Cue::Exit { node }];
        Cue::Resume { node } => [Cue::Enter { node }];
        Cue::Exit { node } => [Cue::Pause { node }];
        Cue::Enter { node } => [Cue::Resume { node }];
        Cue::Pause { .. } => [];
        Cue::Resume { .. } => [];
        Cue::Cancel { node, .. } => [Cue::CancelAll { node }];
        Cue::Cancel { node, .. } => [Cue::Cancel { node, later: Default::default() }];
        Cue::CancelAll { node } => [Cue::CancelAll { node }, Cue::Enter { node }];
        Cue::TimeScale { .. } => [];
        Cue::TimeScale { scale } => [Cue::TimeScale { scale: scale.get().abs().into() }];
    }
}

/// Turns the last node by 90 degrees in a second at twice the speed, and pauses it halfway.
fn request() -> Value {
    let turn = json!({"type": "rotate_by", "duration": "3f800000", "angle": "42b40000"});
    json!({
        "position": ["3f800000", "40000000"],
        "rotation": "00000000",
        "rand_state": "0000000000000001",
        "actions": [],
        "dt": vec!["3e800000"; 4],
        "cues": [
            {"before_frame": 3, "cue": {"type": "pause", "node": 2}},
            {"before_frame": 1, "cue": {"type": "run", "node": 2, "action": turn}},
            {"before_frame": 1, "cue": {"type": "time_scale", "scale": "40000000"}},
        ],
    })
}

#[test]
fn a_reply_has_the_other_nodes_from_the_first_cue_on() {
    let zero = "00000000";
    let frame = |angle| {
        let (idle, turning) = (
            json!([zero, zero, zero, zero, 0]),
            json!([zero, zero, angle, angle, 1]),
        );
        json!(["3f800000", "40000000", zero, 0, idle, turning])
    };
    let alone = json!(["3f800000", "40000000", zero, 0]);
    let reply = json!([alone, frame(zero), frame("42340000"), frame("42340000")]);
    for side in [Side::Original, Side::Port] {
        assert_eq!(probe(side, &request().to_string()).unwrap()[0], reply);
    }
}

#[test]
fn a_node_that_does_not_exist_is_refused() {
    let mut wrong = request();
    wrong["cues"][0]["cue"]["node"] = json!(3);
    let error = probe(Side::Original, &wrong.to_string()).unwrap_err();
    assert!(
        error.to_string().contains("from 0 to 2, found 3"),
        "{error}"
    );
}
