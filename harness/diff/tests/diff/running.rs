//! Runs: their verdicts, their threads, and stopping them.

use std::sync::Arc;

use shakedown_diff::prelude::*;
use shakedown_diff::{Cancel, MAX_FRAMES, Report, Side, Source, Timeline, View};

use crate::support::*;
use crate::tank::{Bug, Event, TankSuite, tank};

#[test]
fn a_right_port_is_equal_under_every_model() {
    for model in Model::ALL {
        let options = Options {
            float: Some(model),
            ..Options::default()
        };
        let report = tank(Bug::None).run(&options).unwrap();
        assert_eq!(
            (report.status, report.float),
            (Status::Equal, model),
            "{report}"
        );
        assert_eq!(
            (report.runs, report.frames, report.values),
            (12, 4800, 4800 * 4)
        );
        let drawn = (0..12).map(|seed| Scenario::draw(&TankSuite, seed, 400));
        let drains = drawn.map(|scenario| {
            scenario
                .events()
                .iter()
                .filter(|&event| *event == Event::Drain)
                .count()
        });
        assert_eq!(report.stats["drains"], drains.sum::<usize>() as u64);
        assert_says(
            report,
            "EQUAL: 12 runs from seed 0, 4,800 frames, 19,200 values",
        );
    }
}

#[test]
fn the_report_is_the_same_at_any_job_count() {
    for bug in [Bug::None, Bug::NoLimit, Bug::Panics] {
        let run = |jobs| {
            tank(bug)
                .run(&Options {
                    jobs: Some(jobs),
                    ..sized(700, 22)
                })
                .unwrap()
        };
        let alone = run(1);
        assert_eq!(alone.status == Status::Equal, bug == Bug::None);
        assert!(alone.runs > 8, "the workers should race past the failure");
        [2, 3, 8]
            .into_iter()
            .for_each(|jobs| assert_eq!(run(jobs), alone));
    }
}

#[test]
fn a_seed_alone_replays_the_divergence() {
    let options = Options {
        seed: 1000,
        ..sized(100, 30)
    };
    let run = tank(Bug::NoLimit).run(&options).unwrap();
    let found = run.divergence.unwrap();
    let seed = found.site.seed.unwrap();
    assert_eq!(seed, 1000 + run.runs - 1);
    let replayed = tank(Bug::NoLimit)
        .replay(&Source::Seed(seed), View::default(), &sized(1, 30))
        .unwrap();
    assert_eq!(replayed.divergence, Some(found));
    assert_eq!(replayed.timeline.frames().unwrap().len(), 30);
}

#[test]
fn seeds_wrap_around() {
    let options = Options {
        seed: u64::MAX,
        ..sized(3, 5)
    };
    assert_eq!(tank(Bug::None).run(&options).unwrap().frames, 15);
}

#[test]
fn impossible_sizes_are_refused() {
    let run = |options| tank(Bug::None).run(&options);
    assert_refused(run(sized(0, 1)), "nothing would be compared");
    assert_refused(run(sized(1, 0)), "nothing would be compared");
    assert_refused(run(sized(1, MAX_FRAMES + 1)), "too many");
    assert_refused(
        run(Options {
            jobs: Some(0),
            ..sized(1, 1)
        }),
        "jobs",
    );
}

#[test]
fn a_run_that_compares_nothing_is_not_equal() {
    let no_events = SuiteBuilder::new("idle", GUEST).draw_frames::<i32>(|_, _, _| {});
    let report = no_events
        .original(|_, _, _, _| Ok(()))
        .port((), |_, _, _| {})
        .run(&sized(3, 3))
        .unwrap();
    assert_eq!(
        (report.status, report.status.exit_status()),
        (Status::Empty, 2)
    );
    assert_says(report, "NOTHING COMPARED");

    let no_values = SuiteBuilder::new("blind", GUEST)
        .draw(|_| 7)
        .original(|_, _, _, _| Ok(()));
    assert_refused(
        no_values.port((), |_, _, _| {}).run(&sized(3, 3)),
        "neither side observes anything after 7",
    );

    let scratch = Scratch::new();
    let silent = replay_file(
        &tank(Bug::None),
        scratch.scenario("rest.json", r#"[["rest"]]"#),
    );
    assert_eq!(silent.unwrap().status, Status::Empty);
}

#[test]
fn a_guest_fault_is_reported_with_its_place() {
    let scratch = Scratch::new();
    let file = scratch.scenario(
        "wild.json",
        r#"[["drain"], ["drain", {"peek": 1610612736}]]"#,
    );
    let report = replay_file(&tank(Bug::None), file).unwrap();
    assert_eq!(report.status.exit_status(), 3);
    let fault = report.fault.unwrap();
    assert_eq!(
        (fault.side, fault.site.frame, fault.site.index),
        (Side::Original, 1, 1)
    );
    assert_says(fault, "peek+0x4");
}

#[test]
fn an_unknown_symbol_is_bad_input_and_no_fault() {
    let suite = SuiteBuilder::new("typo", GUEST)
        .draw(|_| 0)
        .original(|_, m, _, _| Ok(m.call("fil", &[]).map(drop)?));
    assert_refused(suite.port((), |_, _, _| {}).run(&sized(2, 2)), "fill");
}

#[test]
fn cancelling_reports_what_was_compared() {
    for jobs in [1, 3] {
        let cancel = Cancel::default();
        let flag = cancel.clone();
        let options = Options {
            jobs: Some(jobs),
            cancel,
            progress: Some(Arc::new(move |done, planned| {
                assert_eq!(planned, u64::MAX);
                if done >= 5 {
                    flag.raise();
                }
            })),
            ..sized(u64::MAX, 10)
        };
        let report = tank(Bug::None).run(&options).unwrap();
        assert_eq!(
            (report.status, report.status.exit_status()),
            (Status::Interrupted, 130)
        );
        assert!(report.runs >= 5 && report.frames >= report.runs * 10);
        assert_says(report, "INTERRUPTED");
    }
}

#[test]
fn cancelling_ends_an_endless_guest_call() {
    let (scratch, options) = (Scratch::new(), sized(1, 1));
    let source = Source::File(scratch.scenario("spin.json", r#"[["drain", "spin"]]"#));
    let cancel = options.cancel.clone();
    let suite = SuiteBuilder::new("tank", GUEST)
        .draw(|_| Event::Spin)
        .original(move |_, m, _, _| {
            m.set_limit(u64::MAX);
            cancel.raise();
            Ok(m.call("spin", &[]).map(drop)?)
        });
    let report = suite
        .port((), |_, _, _| {})
        .replay(&source, View::default(), &options);
    assert_eq!(report.unwrap().status, Status::Interrupted);
}

#[test]
fn a_report_survives_json_as_people_save_it() {
    let scratch = Scratch::new();
    for bug in [
        Bug::None,
        Bug::RollsTwice,
        Bug::Panics,
        Bug::Always(Model::Truncate),
    ] {
        let options = scratch.options();
        let report = tank(bug).run(&options).unwrap();
        let text = serde_json::to_string_pretty(&report)
            .unwrap()
            .replace('\n', "\r\n");
        let text = format!("\u{feff}{text}");
        let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.into_bytes(), utf16] {
            assert_eq!(
                Report::open(scratch.write("report.json", bytes)).unwrap(),
                report
            );
        }
    }
    assert_refused(
        Report::open(scratch.write("cut.json", "{\n\"status\": \"equal\"}")),
        "line 2",
    );
}

#[test]
fn a_replay_that_outgrows_memory_reads_back_as_it_was_seen() {
    let suite = SuiteBuilder::new("wide", GUEST)
        .draw(|random| random.random::<u64>())
        .original(|_, m, &n, out| {
            m.call("peek", args![0x10_0000])?;
            out.add_list("n", &vec![n; 300 + n as usize % 2]);
            Ok(())
        });
    let diff = suite.port((), |_, &n, out| out.add_list("n", &[n; 300]));
    let (options, mut seen) = (sized(1, 200), Vec::new());
    let report = diff
        .replay(&Source::Seed(0), View::default(), &options)
        .unwrap();
    diff.watch(&report, &options, &mut |_, _, fields| {
        seen.push(fields.to_vec())
    })
    .unwrap();
    let frames = report.timeline.frames().unwrap();
    assert!(frames.iter().map(|frame| &frame.steps[0].fields).eq(&seen));
    let json = serde_json::to_string(&report.timeline).unwrap();
    assert_eq!(json, serde_json::to_string(&frames).unwrap());
    assert!(serde_json::from_str::<Timeline>(&json).unwrap() == report.timeline);
    assert_says(report, "and 44 more");
}
