//! Reducing a failure, and saving what is left.

use std::os::unix::fs::symlink;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use shakedown_diff::prelude::*;
use shakedown_diff::{Report, Shrunk, Side};

use crate::support::*;
use crate::tank::{Bug, tank};

fn shrunk(report: &Report) -> &Shrunk {
    report.site().unwrap().shrunk.as_ref().unwrap()
}

fn events(report: &Report) -> Vec<Value> {
    shrunk(report).scenario.concat()
}

#[test]
fn a_divergence_shrinks_to_its_cause() {
    let scratch = Scratch::new();
    let report = tank(Bug::RollsTwice).run(&scratch.options()).unwrap();
    assert_eq!(shrunk(&report).scenario, [["drain"]]);
    assert!(shrunk(&report).minimal);
    assert_says(&report, "Shrunk to 1 frame, 1 event:");
    assert_says(&report, "tank.level: original -13, port -26");
}

#[test]
fn the_saved_scenario_is_minimal_valid_and_fails_again() {
    let scratch = Scratch::new();
    let report = tank(Bug::NoLimit).run(&scratch.options()).unwrap();
    let amount = |event: &Value| event["fill"]["amount"].as_i64().unwrap();
    let amounts: Vec<_> = events(&report).iter().map(amount).collect();
    assert_eq!(amounts.iter().sum::<i64>(), 201, "{amounts:?}");
    assert!(
        amounts.iter().all(|amount| (1..40).contains(amount)),
        "{amounts:?}"
    );

    let file = shrunk(&report).file.clone().unwrap();
    let again = replay_file(&tank(Bug::NoLimit), &file).unwrap();
    assert_eq!(
        again.divergence.unwrap().site.frame,
        shrunk(&report).frames - 1
    );
    assert_eq!(
        replay_file(&tank(Bug::None), &file).unwrap().status,
        Status::Equal
    );
}

#[test]
fn a_panic_is_reported_and_shrunk_like_any_failure() {
    let scratch = Scratch::new();
    let report = tank(Bug::Panics).run(&scratch.options()).unwrap();
    let diverged = tank(Bug::NoLimit)
        .run(&sized(12, 400))
        .unwrap()
        .divergence
        .unwrap()
        .site;
    let fault = report.fault.as_ref().unwrap();
    assert_eq!(
        (fault.side, fault.site.seed, fault.site.frame),
        (Side::Port, diverged.seed, diverged.frame)
    );
    assert_says(&fault.message, "tank.rs:");
    assert_says(&shrunk(&report).outcome, "spilt 201");
}

#[test]
fn a_spent_budget_leaves_a_scenario_that_still_fails() {
    let scratch = Scratch::new();
    let options = Options {
        shrink: Some(Duration::ZERO),
        ..scratch.options()
    };
    let report = tank(Bug::NoLimit).run(&options).unwrap();
    assert_eq!(shrunk(&report).frames, report.site().unwrap().frame + 1);
    assert_says(&report, "when time ran out");
    let again = replay_file(&tank(Bug::NoLimit), shrunk(&report).file.clone().unwrap());
    assert_eq!(again.unwrap().status, Status::Diverged);
}

#[test]
fn a_suite_from_closures_keeps_to_the_numbers_that_it_draws() {
    let scratch = Scratch::new();
    let wrong = filling().port((), |_, _, out| out.add("level", -1));
    assert_eq!(events(&wrong.run(&scratch.options()).unwrap()), [10]);
}

/// Events without a Rust type, as a suite in another language has.
struct Untyped;

impl Suite for Untyped {
    type Event = Value;
    type Guest = ();

    fn name(&self) -> &str {
        "untyped"
    }

    fn program(&self) -> Result<Program> {
        Ok(Program::open(GUEST)?)
    }

    fn set_up(&self, _: &mut Machine) -> Result {
        Ok(())
    }

    fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<Value>) {
        |random, _, events| {
            let at = random.random::<[f64; 3]>().map(|unit| unit * 8.0 - 4.0);
            let tags = vec![5; random.random_range(1..5)];
            let (size, divisor) = ([16, 32, 64].choose(random), random.random_range(1..500));
            events
                .push(json!({"move": {"at": at, "size": size, "divisor": divisor, "tags": tags}}));
            events.push(json!(["wait", random.random_range(100..900)]));
        }
    }

    fn apply(&self, _: &mut (), _: &mut Machine, _: &Value, out: &mut Observations) -> Result {
        out.add("x", 0);
        Ok(())
    }
}

/// Gives `x`, or fails.
struct UntypedPort<F>(F);

impl<F: Fn(&Value) -> Result<i32, String>> Port<Value> for UntypedPort<F> {
    fn apply(&mut self, event: &Value, out: &mut Observations) -> Result {
        out.add("x", (self.0)(event).map_err(Error::Fault)?);
        Ok(())
    }
}

fn run_untyped(
    port: impl Fn(&Value) -> Result<i32, String> + Clone + Send + Sync + 'static,
) -> Report {
    let diff = Diff::new(Untyped, move |_| UntypedPort(port.clone()));
    diff.run(&Options {
        jobs: Some(1),
        ..Scratch::new().options()
    })
    .unwrap()
}

#[test]
fn untyped_events_keep_the_shapes_that_are_drawn() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let report = run_untyped(move |event| {
        log.lock().unwrap().push(event.clone());
        Ok((event["move"]["tags"]
            .as_array()
            .is_some_and(|tags| tags.len() > 1))
        .into())
    });
    let simplest = &events(&report)[0]["move"];
    assert_eq!(simplest["tags"], json!([5, 5]));
    assert_eq!(simplest["at"], json!([0.0, 0.0, 0.0]));
    for event in seen.lock().unwrap().iter() {
        if let Some(wait) = event.as_array() {
            assert!(
                wait.len() == 2 && wait[0] == "wait" && wait[1].as_i64() >= Some(100),
                "{event}"
            );
            continue;
        }
        let fields = event["move"].as_object().unwrap();
        assert_eq!(fields.len(), 4, "{event}");
        assert_eq!(
            fields["at"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|x| x.is_f64())
                .count(),
            3,
            "{event}"
        );
        assert!(
            [16, 32, 64].contains(&fields["size"].as_i64().unwrap()),
            "{event}"
        );
        assert!(fields["divisor"].as_i64() >= Some(1), "{event}");
        assert_ne!(fields["tags"], json!([]));
    }
}

#[test]
fn another_error_on_a_shrunk_event_is_not_taken_for_the_failure() {
    let is_at_zero = |event: &Value| event["move"]["at"][0] == 0.0;
    let diverged = run_untyped(move |event| match is_at_zero(event) {
        true => Err("division by zero".into()),
        false => Ok(event.is_object().into()),
    });
    assert_eq!(diverged.status, Status::Diverged);
    assert_eq!(shrunk(&diverged).outcome, "x: original 0, port 1");

    let faulted = run_untyped(move |event| {
        let (line, at) = (if is_at_zero(event) { 7 } else { 9 }, &event["move"]["at"]);
        Err(format!(
            "Traceback:\n  port.py, line {line}\nValueError: {at}"
        ))
    });
    assert_eq!(
        shrunk(&faulted).outcome,
        "Traceback:\n  port.py, line 9\nValueError: [1.0,0.0,0.0]"
    );
}

#[test]
fn an_event_that_json_would_change_is_not_saved() {
    let scratch = Scratch::new();
    let suite = SuiteBuilder::new("nan", GUEST)
        .draw(|_| f32::NAN)
        .original(|_, _, &x, out| {
            out.add("x", x.is_nan());
            Ok(())
        });
    let report = suite
        .port((), |_, _, out| out.add("x", false))
        .run(&scratch.options())
        .unwrap();
    assert_eq!(shrunk(&report).file, None);
    assert_says(&report, "does not survive JSON");
}

#[test]
fn saving_replaces_nothing_and_follows_no_link() {
    let scratch = Scratch::new();
    let save = || {
        shrunk(&tank(Bug::RollsTwice).run(&scratch.options()).unwrap())
            .file
            .clone()
            .unwrap()
    };
    let first = save();
    assert_eq!(save(), first);

    let elsewhere = scratch.path("elsewhere");
    std::fs::rename(&first, &elsewhere).unwrap();
    symlink(&elsewhere, &first).unwrap();
    let second = save();
    assert_ne!(second, first);

    std::fs::write(&second, "edited").unwrap();
    assert!(![&first, &second].contains(&&save()));
    assert_eq!(std::fs::read(second).unwrap(), b"edited");
}

#[test]
fn a_folder_that_cannot_be_saved_in_costs_only_the_file() {
    let scratch = Scratch::new();
    scratch.write("saved", "a file");
    let report = tank(Bug::RollsTwice).run(&scratch.options()).unwrap();
    assert_eq!(
        (report.status, shrunk(&report).events),
        (Status::Diverged, 1)
    );
    assert_says(report, "was not saved");
}
