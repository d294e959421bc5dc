//! What a report says about the built-in suites.

use std::time::Duration;

use shakedown_diff::prelude::*;
use shakedown_diff::{Side, Source, View};
use shakedown_float::Console;
use shakedown_suites::camera::{CameraSuite, Event, Shake};

use crate::scaled_target::ScaledTarget;
use crate::support::{SUITES, diverges, run, unshrunk};
use crate::wrong_camera::twisted;

fn scaled_target() -> Diff<CameraSuite> {
    Diff::new(CameraSuite, |_| ScaledTarget::<Console>::default())
}

/// With time enough to finish shrinking on any machine.
fn saving_in(folder: &tempfile::TempDir) -> Options {
    Options {
        save_in: folder.path().into(),
        shrink: Some(Duration::from_secs(600)),
        ..Options::default()
    }
}

#[test]
fn every_name_gives_its_suite() {
    for &name in shakedown_suites::NAMES {
        let harness = shakedown_suites::by_name(&name.to_uppercase()).unwrap();
        assert_eq!(harness.name(), name);
    }
    let error = shakedown_suites::by_name("camra").err().unwrap();
    assert!(error.to_string().contains("camera, field"), "{error}");
}

#[test]
fn the_scaled_target_shrinks_to_one_shake_and_names_its_writer() {
    let folder = tempfile::tempdir().unwrap();
    for seed in [0, 1000, 2000] {
        let options = Options {
            seed,
            ..saving_in(&folder)
        };
        let divergence = diverges(&scaled_target(), &options);
        let writer = divergence.writer.unwrap();
        assert!(writer.by.starts_with("sceVu0AddVector+"), "{writer:?}");
        assert!(writer.instruction.unwrap().starts_with("sqc2"));

        let shrunk = divergence.site.shrunk.unwrap();
        let events = shrunk.scenario.iter().flatten();
        let shakes = events.filter(|event| event.get("shake").is_some()).count();
        assert!(shrunk.frames <= 2 && shakes <= 1, "{shrunk:?}");

        let file = Source::File(shrunk.file.unwrap());
        let status = |harness: &dyn Harness| {
            let report = harness.replay(&file, View::default(), &unshrunk());
            report.unwrap().status
        };
        assert_eq!(status(&scaled_target()), Status::Diverged);
        assert_eq!(status(&*shakedown_suites::camera::harness()), Status::Equal);
    }
}

#[test]
fn regressions_are_replayed_first() {
    let options = Options {
        regressions: Some(crate::regression::FOLDER.into()),
        runs: 1,
        ..unshrunk()
    };
    for suite in SUITES {
        assert!(run(suite, &options).unwrap().regressions >= 3);
    }
    assert!(diverges(&scaled_target(), &options).site.file.is_some());
}

#[test]
fn the_job_count_changes_nothing() {
    // Most scenarios never meet this bug, so the jobs race for the first that does.
    let rare = twisted(|port, event, out| {
        if matches!(event, Event::Seed(state) if state % 8 == 0) {
            port.shake.oscillator = 1;
        }
        port.apply(event, out)
    });
    let [camera, field] = SUITES.map(|suite| shakedown_suites::by_name(suite).unwrap());
    for (harness, status) in [
        (&*camera, Status::Equal),
        (&*field, Status::Equal),
        (&rare, Status::Diverged),
    ] {
        let [one, two, five] = [1, 2, 5].map(|jobs| {
            let options = Options {
                jobs: Some(jobs),
                runs: 40,
                frames: 100,
                ..unshrunk()
            };
            harness.run(&options).unwrap()
        });
        assert!(one.status == status && one.runs > 1, "{one}");
        assert!(one == two && one == five, "{one}\n{two}\n{five}");
    }
}

#[test]
fn a_panic_is_reported_and_shrunk() {
    let diff = twisted(|port, event, out| match event {
        Event::Shake(Shake { dirc: 3, .. }) => panic!("inheriting a direction"),
        _ => port.apply(event, out),
    });
    let folder = tempfile::tempdir().unwrap();
    let report = diff.run(&saving_in(&folder)).unwrap();
    assert_eq!(report.status.exit_status(), 3);
    let fault = report.fault.unwrap();
    assert_eq!(fault.side, Side::Port);
    assert!(fault.message.contains("inheriting a direction"));

    let scenario = Scenario::draw(&CameraSuite, fault.site.seed.unwrap(), 400);
    let event = scenario.frames().nth(fault.site.frame).unwrap()[fault.site.index];
    assert!(matches!(event, Event::Shake(Shake { dirc: 3, .. })));
    assert_eq!(fault.site.shrunk.unwrap().events, 1);
}

#[test]
fn a_missing_call_of_rand_is_named() {
    let diff = twisted(|port, event, out| match *event {
        Event::Shake(shake) if shake.dirc == 2 => {
            port.apply(&Event::Shake(Shake { dirc: 1, ..shake }), out)
        }
        _ => port.apply(event, out),
    });
    let calls = diverges(&diff, &unshrunk()).hooked_calls.unwrap();
    assert_eq!((calls.original, calls.port), (vec!["rand".into()], vec![]));
}

#[test]
fn stats_count_what_the_scenarios_hold() {
    let stats = run("camera", &unshrunk()).unwrap().stats;
    let (mut shakes, mut shaking) = (0, 0);
    for seed in 0..12 {
        let mut shake = shakedown_camera::Shake::<Console>::default();
        for event in Scenario::draw(&CameraSuite, seed, 400).events() {
            if let Event::Shake(request) = *event {
                shake.start(request.into(), &mut Default::default());
                shakes += 1;
            } else if *event == Event::Absorb {
                shake.absorb();
                shaking += u64::from(shake.force.to_f32() > 0.0);
            }
        }
    }
    assert_eq!(
        (stats["shakes"], stats["shaking_frames"]),
        (shakes, shaking)
    );
    assert!(stats["shakes_on_a_full_table"] > 0);
}
