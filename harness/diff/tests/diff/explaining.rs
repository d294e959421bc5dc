//! The last writer, hooked calls, the float model, traces and coverage.

use shakedown_diff::prelude::*;
use shakedown_diff::{
    Divergence, FloatHint, JsonLines, Protocol, Report, Side, Source, Trace, View,
};

use crate::support::*;
use crate::tank::{Bug, Tank, TankSuite, tank};

fn divergence(harness: impl Harness) -> Divergence {
    harness.run(&sized(12, 400)).unwrap().divergence.unwrap()
}

#[test]
fn the_report_names_the_instruction_that_wrote_the_value() {
    let found = divergence(tank(Bug::NoLimit));
    let writer = found.writer.as_ref().unwrap();
    assert_eq!(
        (writer.by.as_str(), writer.frame),
        ("fill+0x30", Some(found.site.frame))
    );
    assert!(writer.instruction.as_ref().unwrap().starts_with("sw "));
    assert_eq!((found.hooked_calls.as_ref(), found.vanishes), (None, None));
    assert_says(found, "written by    fill+0x30: sw");

    let heat = divergence(tank(Bug::WarmsUnderConsole));
    assert_eq!(
        (heat.field.as_str(), heat.writer.unwrap().by.as_str()),
        ("tank.heat", "warm+0x20")
    );
}

/// The writer of the level, when the guest calls `function` in frame 1 and the port errs in frame 3.
fn writer_after(function: &'static str) -> String {
    let suite = SuiteBuilder::new("writers", GUEST)
        .set_up(|m| Ok(m.hook("beep", |m| m.write(m.global("tank")?, 0))?))
        .draw_frames(|_, frame, events| events.push(frame))
        .original(move |_, m, &frame, out| {
            match (frame, function) {
                (1, "suite") => m.set("tank", 0)?,
                (1, _) => drop(m.call(function, args![0])?),
                _ => {}
            }
            out.add("level", m.get::<i32>("tank")?);
            Ok(())
        });
    let found = divergence(suite.port((), |_, &frame, out| out.add("level", frame / 3)));
    found.writer.unwrap().to_string()
}

#[test]
fn the_writer_may_be_an_earlier_frame_a_hook_the_suite_or_nobody() {
    assert_says(writer_after("fill"), "fill+0x1c");
    assert_says(writer_after("fill"), "in frame 1");
    assert_says(writer_after("beep"), "the hook on beep");
    assert_says(writer_after("suite"), "the suite");
    assert_says(writer_after("warm"), "keeps its start value");
}

#[test]
fn the_writer_is_found_behind_a_pointer_and_before_a_later_write() {
    let suite = SuiteBuilder::new("mix", GUEST)
        .draw(|_| ())
        .original(|_, m, (), out| {
            let other = m.alloc_with(Tank::default())?;
            m.call("mix", args![other])?;
            out.add("other", m.sample(other)?);
            Ok(m.write(other, Tank::default())?)
        });
    let found = divergence(suite.port((), |_, (), out| {
        out.add(
            "other",
            Tank {
                level: 1,
                heat: 0.0,
            },
        )
    }));
    assert_eq!(found.writer.unwrap().by, "mix+0x14");
}

#[test]
fn a_result_has_no_writer_so_the_next_difference_gives_one() {
    let suite = SuiteBuilder::new("result", GUEST).draw(|_| ());
    let suite = suite.original(|_, m, (), out| {
        out.add("rolled", m.call("roll", &[])?.int());
        out.add("state", m.get::<u32>("state")?);
        Ok(())
    });
    let found = divergence(suite.port((), |_, (), out| {
        out.add("rolled", 0);
        out.add("state", 0);
    }));
    assert_eq!(found.field, "rolled");
    assert_says(&found, "roll+0x18: sw");
    assert_says(&found, "in frame 0), for state");
}

#[test]
fn hooked_calls_that_differ_in_count_or_order_are_listed() {
    let count = divergence(tank(Bug::RollsTwice)).hooked_calls.unwrap();
    assert_says(count, "original: beep, roll\nport:     beep, roll x2");
    let order = divergence(tank(Bug::RollsFirst)).hooked_calls.unwrap();
    assert_says(order, "original: beep, roll\nport:     roll, beep");
}

#[test]
fn a_difference_that_vanishes_under_the_other_model_says_so() {
    let hint = |only| {
        Some(FloatHint {
            model: Model::Truncate,
            only,
        })
    };
    assert_eq!(
        divergence(tank(Bug::WarmsUnderConsole)).vanishes,
        hint(None)
    );
    assert_says(
        divergence(tank(Bug::Always(Model::Truncate))),
        "vanishes under truncate floats",
    );

    let scratch = Scratch::new();
    let (path, options) = (scratch.path("tank.rec"), sized(1, 1));
    tank(Bug::None).record(&path, &options).unwrap();
    let checked = tank(Bug::WarmsUnderConsole).check(&path, &options).unwrap();
    assert_eq!(checked.divergence.unwrap().vanishes, hint(Some(Side::Port)));
}

#[test]
fn a_port_in_plain_floats_is_told_whether_its_logic_is_right() {
    let ieee = |seed| Options {
        float: Some(Model::Ieee),
        seed,
        ..sized(1, 400)
    };
    let right = || tank(Bug::Always(Model::Ieee));
    assert_says(divergence(right()), "vanishes under ieee floats");
    let report = right().run(&ieee(0)).unwrap();
    assert_eq!(report.status, Status::Equal);
    assert_says(report, "not the console's arithmetic");

    let rounding = divergence(tank(Bug::PlainWithNoLimit));
    assert_eq!((&*rounding.field, rounding.vanishes), ("tank.heat", None));
    let report = tank(Bug::PlainWithNoLimit).run(&ieee(rounding.site.seed.unwrap()));
    let mistake = report.unwrap().divergence.unwrap();
    assert_eq!(mistake.field, "tank.level");
    assert_says(
        rounding,
        &format!("another comes in frame {};", mistake.site.frame),
    );
}

#[test]
fn a_port_in_another_process_gets_the_hint_too() {
    let (scratch, mut replies) = (Scratch::new(), Vec::new());
    let seed = divergence(tank(Bug::Always(Model::Truncate)))
        .site
        .seed
        .unwrap();
    let scenario = Scenario::draw(&TankSuite, seed, 400);
    let requests = JsonLines.requests(&scenario).unwrap().join("\n");
    let truncating = tank(Bug::Always(Model::Truncate));
    truncating
        .probe(
            Side::Port,
            &mut requests.as_bytes(),
            &mut replies,
            &sized(1, 1),
        )
        .unwrap();
    let port_cmd = Some(format!(
        "cat '{}'",
        scratch.write("replies", replies).display()
    ));
    let report = tank(Bug::None)
        .run(&Options {
            port_cmd,
            seed,
            ..sized(1, 400)
        })
        .unwrap();
    assert_says(
        report,
        "vanishes under truncate floats in the original alone",
    );
}

#[test]
fn a_port_that_is_not_deterministic_is_pointed_out() {
    let once = std::sync::Once::new();
    let port = move |level: &mut i32, amount: &i32, out: &mut Observations| {
        *level = 200.min(*level + amount);
        once.call_once(|| *level = -1);
        out.add("level", *level);
    };
    let options = Options {
        jobs: Some(1),
        ..Scratch::new().options()
    };
    let report = filling().port(0, port).run(&options).unwrap();
    assert_eq!(report.status, Status::Diverged);
    assert_says(report, "not deterministic");
}

fn traced(bug: Bug, frame: Option<usize>, trace: Trace) -> Result<Report> {
    tank(bug).replay(&Source::Seed(3), View { frame, trace }, &sized(1, 40))
}

#[test]
fn tracing_changes_no_result() {
    for bug in [Bug::None, Bug::RollsTwice, Bug::Always(Model::Truncate)] {
        let plain = traced(bug, None, Trace::Off).unwrap();
        for trace in [Trace::Calls, Trace::Instructions] {
            let mut report = traced(bug, None, trace).unwrap();
            let mut frames = report.timeline.frames().unwrap();
            for step in frames.iter_mut().flat_map(|frame| &mut frame.steps) {
                assert!(!std::mem::take(&mut step.trace).is_empty());
            }
            assert_eq!(frames, plain.timeline.frames().unwrap());
            report.timeline = plain.timeline.clone();
            assert_eq!(report, plain);
        }
    }
}

#[test]
fn a_trace_shows_one_frames_calls_and_instructions() {
    let scratch = Scratch::new();
    let source = Source::File(scratch.scenario("two.json", r#"[["drain"], ["drain"]]"#));
    let lines = |trace| {
        let view = View {
            frame: Some(1),
            trace,
        };
        let report = tank(Bug::None).replay(&source, view, &sized(1, 1)).unwrap();
        let mut frames = report.timeline.frames().unwrap();
        assert_eq!((report.frames, frames.len()), (2, 1));
        frames.remove(0).steps.remove(0).trace
    };
    assert_eq!(
        lines(Trace::Calls),
        [
            "call drain",
            "  call beep from drain+0x8 (hooked)",
            "  call roll from drain+0x10 (hooked)"
        ]
    );
    assert_says(
        lines(Trace::Instructions).join("\n"),
        "v0 = 0xffffffffffffffe6",
    );
    assert_refused(traced(Bug::None, Some(40), Trace::Calls), "the last is 39");
}

#[test]
fn coverage_lists_what_was_never_reached() {
    let report = filling_to(200).run(&sized(2, 2)).unwrap();
    let [fill] = &report.coverage[..] else {
        panic!("{report}")
    };
    assert_eq!(
        (fill.name.as_str(), fill.directions.to_string().as_str()),
        ("fill", "2/4")
    );
    assert_says(
        &report,
        "+0x18 never taken, +0x2c never taken, +0x30 1 not run, and 1 more",
    );
    assert_says(format!("{report:#}"), "00100198  jal");

    let longer = filling_to(200).run(&sized(2, 30)).unwrap();
    assert_eq!(longer.coverage[0].directions.reached, 3);
    assert_eq!(
        longer.coverage[0].instructions.reached,
        fill.instructions.reached + 1
    );
}

#[test]
fn two_nans_are_explained_only_where_they_are_nans() {
    let diff = SuiteBuilder::new("nans", GUEST)
        .draw(|_| ())
        .original(|_, _, (), out| {
            out.add("x", F32(0x7fc0_0000));
            Ok(())
        })
        .port((), |_, (), out| out.add("x", F32(0x7fc0_0001)));
    for float in [Model::Ieee, Model::Console] {
        let options = Options {
            float: Some(float),
            ..brief()
        };
        let text = diff.run(&options).unwrap().to_string();
        assert_eq!(
            text.contains("both are NaNs"),
            float == Model::Ieee,
            "{text}"
        );
    }
}
